"""The column names and conventions of RevMan, MetaLab and Metapsy files."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from evidence.files.cells import to_text
from evidence.files.results.draft import Draft
from evidence.files.results.names import COMPUTED, ROLES, key

MEANS = ("n1", "mean1", "sd1", "n2", "mean2", "sd2")


@dataclass(frozen=True)
class Dialect:
    """`names` gives the column of each role, and no other column is taken for one.

    Roles that start with "_" are for `adjust` alone: "_#" for numbers, the rest for text.
    """

    title: str
    signature: tuple[str, ...]
    names: Mapping[str, list[str]] = field(default_factory=dict)
    adjust: Callable[[Draft], None] = lambda draft: None
    prefer: str | None = None  # A curated database stands by its own effect sizes.


def find_dialect(header: list[str]) -> Dialect | None:
    keys = set(map(key, header))
    return next((each for each in _DIALECTS if keys.issuperset(map(key, each.signature))), None)


def _names(pairs: str) -> dict[str, list[str]]:
    """From "role=header", with | between a role's headers. "role=" has none, not even its name."""
    parted = (pair.split("=") for pair in pairs.split())
    return {role: headers.split("|") if headers else [] for role, headers in parted}


_REVMAN_METRICS = {
    **dict.fromkeys(("or", "petoor", "oddsratio", "petooddsratio"), "log-odds"),
    **dict.fromkeys(("rr", "riskratio"), "log-rr"),
    **dict.fromkeys(("hr", "hazardratio"), "log-hr"),
    **dict.fromkeys(("rd", "riskdifference"), "risk-difference"),
    **dict.fromkeys(("smd", "stdmeandifference"), "g"),
}


def _revman(draft: Draft) -> None:
    """Each comparison, outcome and subgroup opens with a row of totals that carries its name."""
    heads: dict[tuple[object, ...], int] = {}
    comparisons = set(draft.column("_#comparison"))
    for at in range(draft.size):
        place = tuple(draft.get(f"_#{part}", at) for part in ("comparison", "outcome", "subgroup"))
        if draft.has(at, "_type") or not (
            place in heads or draft.has(at, "_#order") or draft.has(at, "date")
        ):
            heads[place] = at
            draft.skipped[at] = "a heading or total, not a study"
            continue
        outcome = heads.get((*place[:2], 0))
        if outcome is None:
            draft.broken[at] = "The row of its outcome, which gives the data type, is missing."
            continue
        names = [draft.get("study", outcome)]
        if len(comparisons) > 1:
            names.insert(0, draft.get("study", heads.get((place[0], 0, 0), outcome)))
        draft.column("_part")[at] = ": ".join(filter(None, names))
        if place[2] and place in heads:
            subgroup = draft.column("outcome")[at] = draft.get("study", heads[place])
            draft.moderators.setdefault("subgroup", [None] * draft.size)[at] = subgroup
        measure = key(draft.get("_measure", outcome) or "")
        swapped = "nonevent" in measure or key(draft.get("_swap", outcome) or "") in ("yes", "true")
        measure = measure.removesuffix("nonevent")
        metric = _REVMAN_METRICS.get(measure, "log-ratio" if measure.endswith("ratio") else "raw")
        _revman_row(draft, at, draft.get("_type", outcome), metric, swapped)


def _revman_row(draft: Draft, at: int, kind: str, metric: str, swapped: bool) -> None:
    """Keep the cells of the row's data type: RevMan writes 0 in the others."""
    draft.column("metric")[at] = metric
    estimate = draft.get("estimate", at)
    if metric.startswith("log") and estimate is not None:
        # A ratio is exported as it is, and its SE on the log scale.
        draft.values["estimate"][at] = math.log(estimate) if estimate > 0 else None
    if kind == "DIC":
        draft.clear(at, "mean1", "sd1", "mean2", "sd2", "se")
        for group in "12" if swapped else ():
            events, n = draft.get(f"events{group}", at), draft.get(f"n{group}", at)
            draft.column(f"events{group}")[at] = None if None in (events, n) else n - events
    elif kind == "CON":
        draft.clear(at, "events1", "events2", "se")
    else:
        draft.clear(at, *MEANS, "events1", "events2")


def _revman_web(draft: Draft) -> None:
    """The rows do not state their analysis's data type or measure, but their numbers show both."""
    analyses, places = defaultdict(list), defaultdict(set)
    for at in range(draft.size):
        number = tuple(to_text(draft.get(f"_#{part}", at) or "") for part in ("group", "analysis"))
        analyses[draft.get("_name", at), ".".join(filter(None, number))].append(at)
        places[draft.get("_name", at)].add(number)
    for (name, numbered), rows in analyses.items():
        metric, swapped, _ = measure_of_counts(draft, rows, logs=False)
        logged = all(
            abs(math.log(max(shown, 1e-300)) - (draft.get("_#giv", at) or 0)) < 0.02
            for at in rows
            if (shown := draft.get("estimate", at)) and draft.get("se", at)
        )
        for at in rows:
            draft.column("_part")[at] = f"{numbered} {name}" if len(places[name]) > 1 else name
            draft.column("outcome")[at] = draft.get("_subgroup", at)
            if draft.get("sd1", at) or draft.get("sd2", at):
                _revman_row(draft, at, "CON", "raw", swapped=False)
                draft.clear(at, "estimate")
            elif variance := draft.get("_#variance", at):  # Peto's O - E and its variance
                _revman_row(draft, at, "IV", "log-ratio", swapped=False)
                draft.column("estimate")[at] = (draft.get("_#oe", at) or 0) / variance
                draft.column("se")[at] = abs(variance) ** -0.5
            elif draft.get("se", at):
                _revman_row(draft, at, "IV", "log-ratio" if logged else "raw", swapped=False)
                draft.move(at, "_#giv", "estimate")
            else:
                _revman_row(draft, at, "DIC", metric, swapped)


def measure_of_counts(draft: Draft, rows: list[int], *, logs: bool) -> tuple[str, bool, float]:
    """The measure nearest to the file's estimates, whether it is of non-events, and its misfit."""
    misfit = defaultdict(float, {("log-odds", False): 0.0})
    for at in rows:
        a, n1, c, n2, own = cells = [
            draft.get(role, at) for role in ("events1", "n1", "events2", "n2", "estimate")
        ]
        if None not in cells and own and 0 < a < n1 and 0 < c < n2:
            for swapped, p, q in ((False, a / n1, c / n2), (True, 1 - a / n1, 1 - c / n2)):
                sizes = {
                    "log-odds": p * (1 - q) / q / (1 - p),
                    "log-rr": p / q,
                    "risk-difference": p - q,
                }
                for metric, size in sizes.items():
                    shown = math.log(size) if logs and metric.startswith("log") else size
                    misfit[metric, swapped] += abs(shown - own)
    best = min(misfit, key=misfit.__getitem__)
    return *best, misfit[best]


_METALAB_DESIGNS = {"between": "between", "within_two": "within", "within_one": "one-sample"}


def _one_citation_each(draft: Draft) -> None:
    """A study may be reported in several papers. The later ones go into the notes."""
    citations: dict[str, str] = {}
    for at in draft.filled("citation"):
        citation = draft.get("citation", at)
        if (first := citations.setdefault(draft.get("study", at), citation)) != citation:
            draft.values["citation"][at], draft.column("notes")[at] = first, citation


def _metalab(draft: Draft) -> None:
    _one_citation_each(draft)
    for at in range(draft.size):
        design = _METALAB_DESIGNS.get(draft.get("_design", at))
        if design is None:
            draft.broken[at] = "participant_design must be between, within_two or within_one."
        draft.column("design")[at] = design
        if design != "between":
            if not draft.has(at, "n"):
                draft.move(at, "n1", "n")
            draft.clear(at, "n2")
        if design == "one-sample":  # x_2 is the chance level
            for source, target in (("mean1", "mean"), ("sd1", "sd"), ("mean2", "null")):
                draft.move(at, source, target)
            if not draft.has(at, "null"):
                draft.clear(at, "mean")
        if draft.has(at, "f"):
            draft.column("df1")[at] = 1.0
        if not draft.has(at, "d", "d_var"):
            draft.move(at, "_#d", "d")
            draft.move(at, "_#d_var", "d_var")
        # Without their correlation, a paired test is on another scale than the database's d.
        has_r = draft.has(at, "r") or any(draft.has(at, *MEANS[1:3], *MEANS[4:], s) for s in "tf")
        if design == "within" and not has_r and draft.has(at, "d", "d_var"):
            draft.by_estimate.add(at)
        # The infants' label is unique only within its paper.
        if (sample := draft.get("sample", at)) and (study := draft.get("study", at)):
            draft.values["sample"][at] = sample if study in sample else f"{study} / {sample}"


_METAPSY_OUTCOME = ("_instrument", "_time", "_type", "_arm1", "_multi1", "_arm2", "_multi2")


def _metapsy(draft: Draft) -> None:
    """All rows of a trial stay one sample, since its arms share a control group."""
    _one_citation_each(draft)
    for at in range(draft.size):
        if not draft.has(at, *MEANS):
            for role in MEANS:
                draft.move(at, f"_#{role}", role)
        if not draft.has(at, *MEANS):
            draft.clear(at, *MEANS)
            if draft.has(at, "_#total1", "_#total2"):
                draft.move(at, "_#total1", "n1")
                draft.move(at, "_#total2", "n2")
        else:
            draft.clear(at, "events1", "events2")
        if "g" in draft.sources and not any(draft.has(at, r) for r in ("g", "mean1", "events1")):
            draft.skipped[at] = "the database has no effect size for it"
        if not draft.has(at, "outcome"):
            parts = (draft.get(role, at) for role in _METAPSY_OUTCOME)
            draft.column("outcome")[at] = ", ".join(filter(None, parts)) or None
    # The databases differ in whether g is positive or negative for a benefit. Each says which.
    for lead in ("mean", "events"):
        rows, votes = draft.filled(f"{lead}1"), 0.0
        for at in rows:
            a, n1, b, n2, g = cells = [
                draft.get(r, at) for r in (f"{lead}1", "n1", f"{lead}2", "n2", "g")
            ]
            if None not in cells and (
                agreement := (a - b if lead == "mean" else a * n2 - b * n1) * g
            ):
                votes += math.copysign(1, agreement)
        if votes < 0 or (votes == 0 and lead == "mean"):
            draft.opposed.update(rows)


EXPORT = Dialect("an export of a ledger", (f"{COMPUTED}form",), {role: [role] for role in ROLES})
_DIALECTS = (
    EXPORT,
    Dialect(
        "a RevMan 5 export",
        ("Comparison Number", "Outcome Number", "Subgroup Number", "Data Type"),
        _names(
            """study=Name date=Year_of_study events1=Events_1 mean1=Mean_1 sd1=SD_1 n1=Total_1
            events2=Events_2 mean2=Mean_2 sd2=SD_2 n2=Total_2 estimate=Effect_Estimate se=SE
            _#comparison=Comparison_Number _#outcome=Outcome_Number _#subgroup=Subgroup_Number
            _type=Data_Type _measure=Effect_Measure _#order=User_defined_order
            _swap=Swap_event_and_non-event"""
        ),
        _revman,
    ),
    Dialect(
        "RevMan's data rows",
        ("Analysis name", "Study", "CI start"),
        _names(
            """date=Study_year notes=Footnotes estimate=Mean se=GIV_SE _#giv=GIV_Mean _#oe=O-E
            n1=Experimental_N mean1=Experimental_mean sd1=Experimental_SD n2=Control_N
            mean2=Control_mean sd2=Control_SD events1=Experimental_cases events2=Control_cases
            _#variance=Variance _#group=Analysis_group _#analysis=Analysis_number
            _name=Analysis_name _#low=CI_start _#high=CI_end _subgroup=Subgroup"""
        ),
        _revman_web,
    ),
    Dialect(
        "a MetaLab data set",
        ("participant_design", "n_1", "n_2"),
        # MetaLab's r is an effect size worked out from the rest; corr is that of paired scores.
        _names(
            """effect=short_name study=study_ID|unique_ID citation=long_cite date=year
            sample=same_infant _design=participant_design
            n1=n_1 n2=n_2 mean1=x_1 mean2=x_2 sd1=SD_1 sd2=SD_2 r=corr t=t f=F d=d d_var=d_var
            _#d=d_calc _#d_var=d_var_calc"""
        ),
        _metalab,
        prefer="estimate",
    ),
    Dialect(
        "a Metapsy database",
        ("study", "condition_arm1", "outcome_type"),
        _names(
            """sample= date=year citation=full_ref g=.g g_se=.g_se n1=n_arm1
            mean1=mean_arm1 sd1=sd_arm1 n2=n_arm2 mean2=mean_arm2 sd2=sd_arm2
            _#n1=n_change_arm1 _#mean1=mean_change_arm1 _#sd1=sd_change_arm1
            _#n2=n_change_arm2 _#mean2=mean_change_arm2 _#sd2=sd_change_arm2
            events1=event_arm1 events2=event_arm2 _#total1=totaln_arm1 _#total2=totaln_arm2
            _instrument=instrument _time=time _type=outcome_type _arm1=condition_arm1
            _arm2=condition_arm2 _multi1=multi_arm1 _multi2=multi_arm2"""
        ),
        _metapsy,
        prefer="estimate",
    ),
)

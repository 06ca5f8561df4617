"""The column names and conventions of RevMan, MetaLab and Metapsy files."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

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
    names: Mapping[str, str] = field(default_factory=dict)
    adjust: Callable[[Draft], None] = lambda draft: None
    means_reversed: bool = False
    prefer: str | None = None  # A curated database stands by its own effect sizes.


def find_dialect(header: list[str]) -> Dialect | None:
    keys = set(map(key, header))
    return next((each for each in _DIALECTS if keys.issuperset(map(key, each.signature))), None)


def _names(pairs: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_REVMAN_UNUSED = {
    "DIC": ("mean1", "sd1", "mean2", "sd2"),
    "CON": ("events1", "events2"),
}
_REVMAN_METRICS = {"or": "log-odds", "petoor": "log-odds", "oddsratio": "log-odds", "smd": "g"}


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
            subgroup = draft.get("study", heads[place])
            draft.column("outcome")[at] = subgroup
            draft.moderators.setdefault("subgroup", [None] * draft.size)[at] = subgroup
        if unused := _REVMAN_UNUSED.get(draft.get("_type", outcome)):
            # RevMan writes 0 in unused cells, and the estimate follows from the rest.
            draft.clear(at, *unused, "estimate", "se")
        else:
            draft.clear(at, *MEANS, "events1", "events2")
            _revman_estimate(draft, at, key(draft.get("_measure", outcome) or ""))


def _revman_estimate(draft: Draft, at: int, measure: str) -> None:
    """A ratio is exported as it is, and its SE on the log scale."""
    is_ratio = measure in ("rr", "hr") or measure.endswith("ratio")
    metric = _REVMAN_METRICS.get(measure, "log-ratio" if is_ratio else "raw")
    draft.column("metric")[at] = "g" if measure.startswith("st") else metric
    estimate = draft.get("estimate", at)
    if metric.startswith("log") and estimate is not None:
        if estimate > 0:
            draft.values["estimate"][at] = math.log(estimate)
        else:
            draft.fault(at, "estimate", "A ratio must be greater than 0.")


_METALAB_DESIGNS = {"between": "between", "within_two": "within", "within_one": "one-sample"}


def _metalab(draft: Draft) -> None:
    for at in range(draft.size):
        design = _METALAB_DESIGNS.get(draft.get("_design", at))
        if design is None:
            draft.broken[at] = "participant_design must be between, within_two or within_one."
        draft.column("design")[at] = design
        if design != "between":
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
        # The infants' label is unique only within its paper.
        if (sample := draft.get("sample", at)) and (study := draft.get("study", at)):
            draft.values["sample"][at] = sample if study in sample else f"{study} / {sample}"


_METAPSY_OUTCOME = ("_instrument", "_time", "_type", "_arm1", "_multi1", "_arm2", "_multi2")


def _metapsy(draft: Draft) -> None:
    """All rows of a trial stay one sample, since its arms share a control group."""
    citations: dict[str, str] = {}
    for at in range(draft.size):
        if citation := draft.get("citation", at):
            first = citations.setdefault(draft.get("study", at), citation)
            if first != citation:  # A trial may be reported in several papers.
                draft.values["citation"][at], draft.column("notes")[at] = first, citation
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
        if not draft.has(at, "outcome"):
            parts = (draft.get(role, at) for role in _METAPSY_OUTCOME)
            draft.column("outcome")[at] = ", ".join(filter(None, parts)) or None


EXPORT = Dialect("an export of a ledger", (f"{COMPUTED}form",), {role: role for role in ROLES})
_DIALECTS = (
    EXPORT,
    Dialect(
        "a RevMan 5 export",
        ("Comparison Number", "Outcome Number", "Subgroup Number", "Data Type"),
        _names(
            """study=Name date=Year_of_study events1=Events_1 mean1=Mean_1 sd1=SD_1 n1=Total_1
            events2=Events_2 mean2=Mean_2 sd2=SD_2 n2=Total_2 estimate=Effect_Estimate se=SE
            _#comparison=Comparison_Number _#outcome=Outcome_Number _#subgroup=Subgroup_Number
            _type=Data_Type _measure=Effect_Measure _#order=User_defined_order"""
        ),
        _revman,
    ),
    Dialect(
        "a MetaLab data set",
        ("study_ID", "participant_design", "n_1"),
        # MetaLab's r is an effect size worked out from the rest; corr is that of paired scores.
        _names(
            """effect=short_name study=study_ID citation=long_cite date=year sample=same_infant
            n1=n_1 n2=n_2 mean1=x_1 mean2=x_2 sd1=SD_1 sd2=SD_2 r=corr t=t f=F d=d d_var=d_var
            _#d=d_calc _#d_var=d_var_calc _design=participant_design"""
        ),
        _metalab,
        prefer="estimate",
    ),
    Dialect(
        "a Metapsy database",
        ("study", "condition_arm1", "outcome_type"),
        _names(
            """effect=effect study=study date=year citation=full_ref g=.g g_se=.g_se n1=n_arm1
            mean1=mean_arm1 sd1=sd_arm1 n2=n_arm2 mean2=mean_arm2 sd2=sd_arm2
            _#n1=n_change_arm1 _#mean1=mean_change_arm1 _#sd1=sd_change_arm1
            _#n2=n_change_arm2 _#mean2=mean_change_arm2 _#sd2=sd_change_arm2
            events1=event_arm1 events2=event_arm2 _#total1=totaln_arm1 _#total2=totaln_arm2
            _instrument=instrument _time=time _type=outcome_type _arm1=condition_arm1
            _arm2=condition_arm2 _multi1=multi_arm1 _multi2=multi_arm2"""
        ),
        _metapsy,
        means_reversed=True,
        prefer="estimate",
    ),
)

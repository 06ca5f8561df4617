"""The file checks itself: a row's forms must agree with each other, and with its measure."""

import math

from evidence.errors import InputError
from evidence.files.reported_tests import Statistic, parse_statistic
from evidence.files.results.dialects import measure_of_counts
from evidence.files.results.draft import Draft
from evidence.records.metrics import LOG_ODDS, RATIOS, Z
from evidence.stats.effect_sizes import effective_n

PRECISIONS = ("se", "variance", "ci_low", "ci_high")
SIZES = ("n", "n1", "n2")

_LEADS = ("mean1", "mean", "events1", "stat", "r", "estimate")
_RAW = ("mean1", "mean2", "sd1", "sd2", "sd_diff", "mean", "sd", "events1", "events2", "stat", "r")

Span = tuple[float, float]
"""The least and the greatest size of d that a form could stand for."""


# Metrics to which means, a test and a correlation do not lead, with what counts are pooled as.
_APART = {
    **dict.fromkeys(("log-ratio", "log-hr", "hazard-ratio", "change")),
    **dict.fromkeys(("log-rr", "risk-ratio"), "risk-ratio"),
    "risk-difference": "risk-difference",
}


def check_intervals(draft: Draft) -> None:
    """An interval holds its estimate, and is symmetric on the scale on which it is read."""
    leaning, skews = [], [0.0, 0.0]
    for at in draft.counting(draft.filled("ci_low")):
        low, size, high = three = [
            draft.get(role, at) for role in ("ci_low", "estimate", "ci_high")
        ]
        if None in three or low >= high:
            continue
        # Beside a log and its SE, the interval is often that of the ratio.
        if not (
            low <= size <= high
            or (low > 0 and abs(math.log(low) + math.log(high) - 2 * size) < 0.2)
        ):
            draft.fault(at, "ci_low", f"The interval, {low:g} to {high:g}, does not hold {size:g}.")
        elif not draft.has(at, "metric"):
            leaning.append(at)
            logs = list(map(math.log, three)) if min(three) > 0 else [0, math.inf, 1]
            for scale, (a, middle, b) in enumerate((three, logs)):
                skews[scale] += abs(a + b - 2 * middle) / (b - a)
    if skews[0] > max(0.02 * len(leaning), 1.5 * skews[1]):
        column = draft.header_of("estimate", leaning[0])
        text = f'The intervals of "{column}" are symmetric on the log scale, like those of ratios.'
        choices = {name: f"They are {name.replace('-', ' ')}s" for name in RATIOS}
        choices["raw"] = "They are differences, in their own units"
        metric = draft.ask("ratio", text, choices, None, column=column, role="estimate")
        for at in leaning:
            draft.column("metric")[at] = metric or "risk-ratio"


def settle(draft: Draft) -> None:
    """Use the form that the file's measure calls for, and ask where a row's forms clash."""
    leads = [draft.values[role] for role in _LEADS if role in draft.values]
    _infer_measure(draft)
    for at in draft.filled("metric") if len(leads) > 1 or "events1" in draft.values else ():
        metric = draft.get("metric", at)
        if _APART.get(metric) and draft.has(at, "events1", "events2"):
            draft.column("effect_counts_as")[at] = _APART[metric]
        elif metric in _APART and has_full_estimate(draft, at) and not draft.has(at, "mean_pre"):
            draft.by_estimate.add(at)
    for at in draft.filled("estimate"):
        odd = [size for role in SIZES if (size := draft.get(role, at)) and size % 1]
        if odd and has_full_estimate(draft, at):
            draft.clear(at, *_RAW, *SIZES)
            reason = f"A sample size of {odd[0]:g} is not whole"
            draft.notes.append((at, f"{reason}, so the row's estimate and error are used instead."))
        elif at in draft.by_estimate:
            draft.put_aside(at, *_RAW, "direction")
        if (metric := draft.get("metric", at)) in ("log-rr", "log-hr", "change", "risk-difference"):
            draft.earlier[at]["metric"] = {"change": "g", "risk-difference": "raw"}.get(
                metric, "log-ratio"
            )
    clashes, opposite = {}, set()
    for at, cells in enumerate(zip(*leads, strict=True) if len(leads) > 1 else ()):
        if at in draft.skipped or len(cells) - cells.count(None) < 2:
            continue
        test = _test(draft, at)
        if clash := _size_clash(draft, at, test):
            clashes[at] = clash
        if not draft.has(at, "reverse") and (opposed := _sign_clash(draft, at, test)):
            if draft.signed_by_user:
                draft.notes.append((at, "The file's estimate has the opposite sign to the groups."))
            else:
                opposite |= set() if clash else {at}
                clashes[at] = opposed
    if clashes:
        _settle_clashes(draft, clashes, opposite)


def _settle_clashes(draft: Draft, clashes: dict[int, str], opposite: set[int]) -> None:
    prefer, (first, clash) = draft.prefer, next(iter(clashes.items()))
    stated = [at for at in clashes if draft.has(at, "estimate")]
    if not prefer:
        column = draft.header_of("estimate", stated[0]) if stated else None
        choices = {"numbers": "Use the most informative form, such as the means"}
        choices |= {"estimate": f'Use "{column}"'} if stated else {}
        if opposite == set(stated) == set(clashes):
            choices["flip"] = f'Use the most informative form, with the sign of "{column}"'
        text = (
            f"The numbers disagree in {draft.place(clashes)}. Row {draft.rows[first]}: {clash}. "
            'Mend one, leave out a column that is no result (`map` "mean=", say), or choose.'
        )
        # An r of the other sign may be the correlation of paired scores, and no result at all.
        best = "flip" if "flip" in choices and not draft.has(first, "r") else None
        prefer = draft.ask("prefer", text, choices, best, column=column, about="", rows=clashes)
    for at, clash in clashes.items():
        if prefer == "flip":
            draft.column("reverse")[at] = True
        elif prefer == "estimate" and draft.has(at, "estimate"):
            draft.clear(at, *_RAW)
            draft.notes.append((at, f"{clash}. The estimate is used."))
        elif prefer == "estimate":
            draft.broken[at] = f"{clash}, and the row has no estimate. Mend one."
        else:
            draft.notes.append((at, f"{clash}." + " The first is used." * bool(prefer)))


def _infer_measure(draft: Draft) -> None:
    """An estimate with no metric, beside counts, shows whether they are meant as risks."""
    if "metric" in draft.values or "estimate" not in draft.values:
        return
    rows = draft.counting(draft.filled("events1"))
    metric, swapped, misfit = measure_of_counts(draft, rows, logs=True)
    for at in rows if metric != "log-odds" and not swapped and misfit < 0.02 * len(rows) else ():
        draft.column("metric")[at] = metric


def has_full_estimate(draft: Draft, at: int) -> bool:
    return draft.has(at, "estimate") and any(draft.has(at, role) for role in PRECISIONS)


def mean_difference(draft: Draft, at: int) -> float | None:
    first, second = draft.get("mean1", at), draft.get("mean2", at)
    if first is None:
        first, second = draft.get("mean", at), draft.get("null", at) or 0
    return None if first is None or second is None else float(first - second)


def estimate_sign(draft: Draft, at: int) -> float:
    """The file's own estimate as a distance from no effect; 0 if that cannot be told."""
    estimate, metric = draft.get("estimate", at), draft.get("metric", at)
    if (
        estimate is None
        or metric == "logit"
        or (metric is None and estimate > 0 and draft.has(at, "events1"))
    ):
        return 0
    distance: float = estimate - (metric in RATIOS)
    return distance if abs(distance) > 0.005 else 0


def _test(draft: Draft, at: int) -> Statistic | None:
    try:
        return parse_statistic(text) if (text := draft.get("stat", at)) else None
    except InputError:
        return None  # The ledger reports it, if the row needs it.


def _log_odds(draft: Draft, at: int) -> float:
    """0 without counts, or with an empty cell, where it depends on what was added to that."""
    a, n1, c, n2 = counts = [draft.get(role, at) for role in ("events1", "n1", "events2", "n2")]
    if None in counts or not (0 < a < n1 and 0 < c < n2):
        return 0
    return math.log(a) - math.log(n1 - a) - math.log(c) + math.log(n2 - c)


def _correlation(draft: Draft, at: int) -> float:
    """The row's r as an effect size. Beside two means it may be that of paired scores."""
    paired = draft.get("design", at) == "within" or draft.has(at, "mean1", "mean2")
    return 0 if paired else draft.get("r", at) or 0


def _sign_clash(draft: Draft, at: int, test: Statistic | None) -> str | None:
    r, flip = _correlation(draft, at), -1 if at in draft.opposed else 1
    signs = {
        "the difference in means": (mean_difference(draft, at) or 0) * flip,
        "the difference in counts": _log_odds(draft, at) * flip,
        str(test): test.value if test and not test.df1 else 0,
        f"r = {r:.3g}": r,
    }
    name = next((name for name, sign in signs.items() if sign), None)
    # As an effect size, r is often given without its sign.
    own = estimate_sign(draft, at) or min(r, 0)
    if name is None or signs[name] * own >= 0:
        return None
    stated = f"estimate, {draft.get('estimate', at):.3g}" if estimate_sign(draft, at) else "r"
    return f"{name.replace('the', 'The', 1)} has the opposite sign to the file's {stated}"


def _size_clash(draft: Draft, at: int, test: Statistic | None) -> str | None:
    """A gap that no rounding, correction or choice of SD explains: over twofold, and 0.2 more."""
    r, design = abs(_correlation(draft, at)), draft.get("design", at)
    spans = {
        "the means": _of_paired_means(draft, at) if design == "within" else _of_means(draft, at),
        "the counts": _exactly(LOG_ODDS.to_d(_log_odds(draft, at)) or None),
        str(test): _of_test(draft, at, test) if test and design != "mixed" else None,
        f"r = {r:.3g}": (_d_of_r(r) / 2, _d_of_r(r)) if 0 < r < 1 else None,
    }
    # Paired scores are compared as dz. Their d could be on any of several scales.
    if design != "within" or draft.get("metric", at) == "dz":
        spans["the file's estimate"] = _exactly(_of_estimate(draft, at))
    known = [(name, span) for name, span in spans.items() if span]
    for other, (low, high) in known[1:]:
        best, (least, most) = known[0]
        if least > 2 * high + 0.2 or low > 2 * most + 0.2:
            return f"The size of d is about {most:.2f} from {best}, but {high:.2f} from {other}"
    return None


def _exactly(d: float | None) -> Span | None:
    return None if d is None else (abs(d), abs(d))


def _d_of_r(r: float) -> float:
    return float(Z.to_d(math.atanh(r)))


def _of_means(draft: Draft, at: int) -> Span | None:
    sds = [draft.get(role, at) for role in (("sd1", "sd2") if draft.has(at, "mean1") else ("sd",))]
    difference = mean_difference(draft, at)
    if difference is None or not all(sd and sd > 0 for sd in sds):
        return None
    return abs(difference) / max(sds), abs(difference) / min(sds)


def _of_paired_means(draft: Draft, at: int) -> Span | None:
    sd1, sd2, r, spread = (draft.get(role, at) for role in ("sd1", "sd2", "r", "sd_diff"))
    if spread is None and None not in (sd1, sd2, r):
        spread = math.sqrt(max(sd1 * sd1 + sd2 * sd2 - 2 * r * sd1 * sd2, 0))
    difference = mean_difference(draft, at)
    return _exactly(difference / spread) if spread and difference is not None else None


def _of_test(draft: Draft, at: int, test: Statistic) -> Span | None:
    if test.kind == "r":
        return _exactly(_d_of_r(test.value)) if abs(test.value) < 1 else None
    if not test.df2 or test.df1 not in (None, 1):
        return None
    t = math.sqrt(test.value) if test.df1 else abs(test.value)
    if draft.get("design", at) in ("within", "one-sample"):
        return _exactly(t / math.sqrt(test.df2 + 1))
    n1, n2 = draft.get("n1", at), draft.get("n2", at)
    if n1 and n2 and min(n1, n2) > 0:
        return _exactly(t / math.sqrt(effective_n(n1, n2)))
    return t / math.sqrt(test.df2 + 1), 2 * t / math.sqrt(test.df2)  # one sample, or two halves


def _of_estimate(draft: Draft, at: int) -> float | None:
    estimate: float | None = draft.get("estimate", at)
    if estimate is None:
        return None
    match draft.get("metric", at):
        case "d" | "g" | "dz":
            return estimate
        case "r" if abs(estimate) < 1:
            return _d_of_r(estimate)
        case "z" if abs(estimate) < 100:
            return float(Z.to_d(estimate))
        case "log-odds":
            return float(LOG_ODDS.to_d(estimate))
        case "odds-ratio" if estimate > 0:
            return float(LOG_ODDS.to_d(math.log(estimate)))
    return None

"""Fields that are made from other columns, and the checks that keep a row's sign right."""

import math

from evidence.errors import InputError
from evidence.files.results.dialects import MEANS
from evidence.files.results.draft import Draft
from evidence.files.results.names import ESTIMATES
from evidence.files.statistics import parse_statistic

_COUNTS = ("events1", "n1", "events2", "n2")
_SIZES = ("n", "n1", "n2")
_RAW = ("mean1", "mean2", "sd1", "sd2", "sd_diff", "mean", "sd", "events1", "events2", "stat", "r")
_PRECISIONS = ("se", "variance", "ci_low", "ci_high")


def complete(draft: Draft, *, means_reversed: bool, signed_by_user: bool) -> None:
    """Turn every helping role into the fields of a form."""
    for group in "12":
        for at in draft.filled(f"nonevents{group}"):
            _add_up(draft, at, group)
    for at in sorted({at for role in ESTIMATES for at in draft.filled(role)}):
        _choose_estimate(draft, at)
    for at in draft.filled("r"):
        # Beside means, r is their correlation or an effect size, and not a result of its own.
        beside_test = draft.has(at, "stat") or draft.has(at, "mean") or draft.has(at, "n1", "mean1")
        if beside_test and draft.get("design", at) != "within":
            draft.clear(at, "r")
    for role in ("t", "f"):
        for at in draft.filled(role):
            _compose_test(draft, at, role)
    for at in draft.filled("stat"):
        _check_test(draft, at)
    for at in draft.filled("estimate"):
        if at not in draft.skipped:
            _check_against_estimate(draft, at, means_reversed, signed_by_user)
    if means_reversed:
        for at in draft.filled("mean1"):
            draft.column("reverse")[at] = not draft.get("reverse", at)


def _add_up(draft: Draft, at: int, group: str) -> None:
    events, others = draft.get(f"events{group}", at), draft.get(f"nonevents{group}", at)
    if draft.has(at, f"n{group}"):
        return
    draft.move(at, f"nonevents{group}", f"n{group}")
    if others is not None:
        draft.values[f"n{group}"][at] = None if events is None else events + others


def _choose_estimate(draft: Draft, at: int) -> None:
    """Of a row's named estimates, take one that has its own error, or else the first."""
    if draft.has(at, "estimate"):
        return
    named = [role for role in ESTIMATES if draft.has(at, role)]
    precise = [r for r in named if draft.has(at, f"{r}_se") or draft.has(at, f"{r}_var")]
    role = (precise or named)[0]
    if precise or len(named) > 1:  # A plain "SE" could belong to any of them.
        draft.clear(at, *_PRECISIONS)
    for source, target in ((role, "estimate"), (f"{role}_se", "se"), (f"{role}_var", "variance")):
        if draft.has(at, source):
            draft.move(at, source, target)
    if not draft.has(at, "metric"):
        draft.column("metric")[at] = ESTIMATES[role]


def _has_full_estimate(draft: Draft, at: int) -> bool:
    return draft.has(at, "estimate") and any(draft.has(at, role) for role in _PRECISIONS)


def _compose_test(draft: Draft, at: int, role: str) -> None:
    """Write a t or F that stands in columns as a reported test."""
    design = draft.get("design", at)
    n, n1, n2 = (draft.get(size, at) for size in _SIZES)
    df = draft.get("df2", at) or draft.get("df", at)
    if df is None and not (draft.has(at, "df") or draft.has(at, "df2")):
        total = n1 + n2 if n1 and n2 else n
        if design in ("between", "correlation") and total:
            df = total - 2
        elif design in ("within", "one-sample") and (n or n1):
            df = (n or n1) - 1
        if role == "f" and draft.get("df1", at) != 1:
            df = None
    numerator = draft.get("df1", at) if role == "f" else 1
    has_other = _has_full_estimate(draft, at) or (draft.has(at, "r", "n") and design != "within")
    if draft.has(at, "stat") or (has_other and not (design and df and numerator)):
        return
    value = draft.get(role, at)
    draft.move(at, role, "stat")
    if value is None:
        return
    if not (df and numerator):
        needs = 'columns "df1" and "df2"' if role == "f" else 'a column "df", or `design` and n'
        draft.fault(at, "stat", f"The test needs readable degrees of freedom: {needs}.")
        return
    head = f"F({numerator:.15g}, {df:.15g})" if role == "f" else f"t({df:.15g})"
    draft.values["stat"][at] = f"{head} = {value!r}"
    if design != "within":
        draft.clear(at, "r")


def _check_test(draft: Draft, at: int) -> None:
    """Check a test's p, and give it the sign that the rest of its row shows."""
    text, difference = draft.get("stat", at), _mean_difference(draft, at)
    evidence = difference or _estimate_sign(draft, at)
    if text is None or not (evidence or "p" in text.lower() or "s" in text):
        return
    try:
        test = parse_statistic(text)
    except InputError:
        return  # The ledger reports it, if the row needs it.
    if test.p:
        from evidence.files.p_values import p_mismatch

        if mismatch := p_mismatch(test):
            draft.notes.append((at, mismatch))
    if test.df1 == 1 and evidence and not (draft.has(at, "direction") or draft.get("reverse", at)):
        draft.column("direction")[at] = "positive" if evidence > 0 else "negative"
    if not difference or test.kind not in "tF" or test.df1 not in (None, 1):
        return
    if _derive_paired_spread(draft, at, difference, abs(test.value) ** (0.5 if test.df1 else 1)):
        return
    if test.value * difference < 0 and test.kind == "t":
        draft.fault(at, "stat", f"{test} has the opposite sign to mean1 minus mean2. Mend one.")


def _derive_paired_spread(draft: Draft, at: int, difference: float, t: float) -> bool:
    """Paired means and their t give the SD of the differences, if the SDs allow that value."""
    sd1, sd2 = draft.get("sd1", at), draft.get("sd2", at)
    n = draft.get("n", at) or draft.get("n1", at)
    known = draft.has(at, "r") or draft.has(at, "sd_diff")
    if draft.get("design", at) != "within" or known or not (sd1 and sd2 and t and n and n > 0):
        return False
    spread = abs(difference) * math.sqrt(n) / t
    if not abs(sd1 - sd2) < spread < sd1 + sd2:
        return False
    draft.column("sd_diff")[at] = spread
    draft.notes.append((at, "The SD of the differences is worked out from the means and the test."))
    return True


def _mean_difference(draft: Draft, at: int) -> float | None:
    first, second = draft.get("mean1", at), draft.get("mean2", at)
    if first is None:
        first, second = draft.get("mean", at), draft.get("null", at) or 0
    return None if first is None or second is None else float(first - second)


def _estimate_sign(draft: Draft, at: int) -> float:
    """The file's own estimate as a distance from no effect; 0 if that cannot be told."""
    estimate, metric = draft.get("estimate", at), draft.get("metric", at)
    if estimate is None or (metric is None and estimate > 0 and draft.has(at, "events1")):
        return 0
    distance: float = estimate - (metric == "odds-ratio")
    return distance if abs(distance) > 0.005 else 0


def _raw_sign(draft: Draft, at: int, means_reversed: bool) -> float:
    if (difference := _mean_difference(draft, at)) is not None:
        return -difference if means_reversed else difference
    a, n1, c, n2 = (draft.get(role, at) for role in _COUNTS)
    if None not in (a, n1, c, n2):
        # With an empty cell the sign depends on what was added to it.
        return float(a * n2 - c * n1) if 0 < a < n1 and 0 < c < n2 else 0
    try:
        test = parse_statistic(draft.get("stat", at) or "")
    except InputError:
        return draft.get("r", at) or 0 if draft.get("design", at) != "within" else 0
    return 0 if test.df1 else test.value


def _check_against_estimate(draft: Draft, at: int, means_reversed: bool, by_user: bool) -> None:
    """Where a row's numbers cannot stand, fall back on the file's own estimate and say so."""
    usable = _has_full_estimate(draft, at)
    sizes = [size for role in _SIZES if (size := draft.get(role, at))]
    if usable and (odd := [size for size in sizes if size % 1]):
        draft.clear(at, *_RAW, *_SIZES)
        reason = f"A sample size of {odd[0]:g} is not whole"
        draft.notes.append((at, f"{reason}, so the row's estimate and error are used instead."))
        return
    own = _estimate_sign(draft, at)
    if draft.has(at, "reverse") and not means_reversed:
        return
    if not _raw_sign(draft, at, means_reversed) * own < 0:
        _check_size(draft, at, own)
        return
    clash = f"The file's estimate ({draft.get('estimate', at):.3g}) has the opposite sign to"
    if by_user:
        draft.notes.append(
            (at, "The file's estimate has the opposite sign to the groups as given.")
        )
    elif usable:
        draft.clear(at, *_RAW)
        draft.notes.append((at, f"{clash} the row's other numbers, and is used in their place."))
    else:
        draft.broken[at] = (
            f"{clash} the row's other numbers. Give `reverse`: yes to flip them, no to keep them."
        )


def _check_size(draft: Draft, at: int, own: float) -> None:
    """Point out a d or g so far from the means that one of them must be a slip."""
    numbers = [draft.get(role, at) for role in MEANS]
    if own and None not in numbers and draft.get("metric", at) in ("d", "g"):
        _, mean1, sd1, _, mean2, sd2 = numbers
        low, high = sorted(abs(mean1 - mean2) / sd if sd > 0 else math.inf for sd in (sd1, sd2))
        if not low / 2 - 0.2 < abs(own) < 2 * high + 0.2:
            note = (
                f"The file's estimate ({own:.3g}) is far from what the means give; they are used."
            )
            draft.notes.append((at, note))

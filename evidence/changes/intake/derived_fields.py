"""Fields that are derived from other columns, such as a test from its t and df."""

from evidence.changes.intake.disagreements import (
    PRECISIONS,
    SIZES,
    check_intervals,
    estimate_sign,
    has_full_estimate,
    mean_difference,
    settle,
)
from evidence.errors import InputError
from evidence.files.reported_tests import parse_statistic
from evidence.files.results.doubts import ask_if_paired
from evidence.files.results.draft import Draft
from evidence.files.results.names import ESTIMATES
from evidence.forms.reported_p import p_mismatch
from evidence.records.metrics import RATIOS
from evidence.records.notation import listed


def complete(draft: Draft) -> None:
    """Turn columns such as `t`, `d` and `nonevents1` into the fields of a form."""
    for group in "12":
        for at in draft.filled(f"nonevents{group}"):
            _add_up(draft, at, group)
    for at in draft.filled("n") if draft.values.keys() & {"mean1", "events1"} else ():
        n, n1, n2 = (draft.get(size, at) for size in SIZES)
        if n and n1 and n2 and n > n1 + n2 and draft.get("design", at) != "within":
            draft.clear(at, "n")  # It counts other arms too, or those who dropped out.
            note = (
                f'"{draft.header_of("n", at)}" is more than the two groups, whose sizes are used.'
            )
            draft.notes.append((at, note))
    named = [role for role in ESTIMATES if role in draft.values]
    _rival_estimates(draft)
    for role in named if len(named) == 1 and "estimate" not in draft.values else ():
        _rival_errors(draft, role)
    for at in sorted({at for role in named for at in draft.filled(role)}):
        _choose_estimate(draft, at, named)
    check_intervals(draft)
    for at in draft.filled("ci_low"):
        if draft.get("metric", at) in RATIOS:  # Its SE could be on either scale.
            draft.clear(at, "se", "variance")
    for role in ("t", "f"):
        for at in draft.filled(role):
            _compose_test(draft, at, role)
    if paired := draft.counting(at for at in draft.filled("stat") if _check_test(draft, at)):
        column = draft.header_of("stat", paired[0])
        ask_if_paired(draft, f'"{column}" has the df of a paired test', paired, column, "within")
    settle(draft)
    for at in draft.filled("r"):
        # Beside means, r is their correlation or an effect size, and not a result of its own.
        beside_test = draft.has(at, "stat") or draft.has(at, "mean") or draft.has(at, "n1", "mean1")
        before_and_after = draft.has(at, "mean_pre") or draft.has(at, "mean_pre1")
        if beside_test and draft.get("design", at) != "within" and not before_and_after:
            draft.clear(at, "r")
    for at in draft.opposed:
        if draft.has(at, "mean1") or draft.has(at, "events1"):
            draft.column("reverse")[at] = not draft.get("reverse", at)


def _ask_which(draft: Draft, roles: list[str], field: str) -> str:
    """The role whose column is to be used, of several that differ."""
    headers = {draft.sources.get(role, role): role for role in roles}
    names = listed([f'"{header}"' for header in headers])
    text = f"{names} could each be the `{field}`, and they differ."
    choices, first = {header: f'Use "{header}"' for header in headers}, next(iter(headers))
    answer = draft.ask(
        "column", text, choices, first, column=first, about=f"of {field}", role="estimate"
    )
    return headers[str(answer)]


def _rival_estimates(draft: Draft) -> None:
    """Columns of effect sizes that differ by more than a correction could explain."""
    roles: list[str] = [role for role in ("estimate", "g", "d") if role in draft.values]
    for at in draft.counting(range(draft.size)) if len(roles) > 1 else ():
        sizes = [size for role in roles if (size := draft.get(role, at)) is not None]
        gap = max(sizes) - min(sizes) - 0.25 * max(map(abs, sizes)) if sizes else 0
        if gap > 0.1 and draft.get("metric", at) in (None, "d", "g"):
            chosen = _ask_which(draft, roles, "estimate")
            # A plain SE belongs to the plain estimate.
            others = {*roles, *(PRECISIONS if "estimate" in roles else ())} - {chosen}
            for row in draft.filled(chosen) if chosen != roles[0] else ():
                draft.clear(row, *others)
            return


def _rival_errors(draft: Draft, named: str) -> None:
    """Such as `vi` beside `d.var`."""
    powers = {f"{named}_se": 1, f"{named}_var": 0.5, "se": 1, "variance": 0.5}
    own, plain = (
        [role for role in pair if role in draft.values]
        for pair in (list(powers)[:2], list(powers)[2:])
    )
    for at in draft.counting(range(draft.size)) if own and plain else ():
        errors = [abs(draft.get(role, at) or 0) ** powers[role] for role in (own[0], plain[0])]
        if 0 < 1.1 * min(errors) < max(errors):
            if _ask_which(draft, [own[0], plain[0]], "variance") == plain[0]:
                for row in draft.filled(plain[0]):
                    draft.clear(row, *own)
            return


def _add_up(draft: Draft, at: int, group: str) -> None:
    events, others = draft.get(f"events{group}", at), draft.get(f"nonevents{group}", at)
    if draft.has(at, f"n{group}"):
        return
    draft.move(at, f"nonevents{group}", f"n{group}")
    if others is not None:
        draft.values[f"n{group}"][at] = None if events is None else events + others


def _choose_estimate(draft: Draft, at: int, roles: list[str]) -> None:
    """Of a row's named estimates, take one that has its own error, or else the first."""
    if draft.has(at, "estimate"):
        return
    named = [role for role in roles if draft.has(at, role)]
    precise = [r for r in named if draft.has(at, f"{r}_se") or draft.has(at, f"{r}_var")]
    role = (precise or named)[0]
    if precise or len(named) > 1:  # A plain "SE" could belong to any of them.
        draft.clear(at, *PRECISIONS)
    for source, target in ((role, "estimate"), (f"{role}_se", "se"), (f"{role}_var", "variance")):
        if draft.has(at, source):
            draft.move(at, source, target)
    metric, own = draft.get("metric", at), ESTIMATES[role]
    if not draft.has(at, "metric"):
        draft.column("metric")[at] = own
    elif metric not in (None, own) and not {metric, own} <= {"d", "g", "dz"}:
        message = (
            f"The column's name says {own}, but the metric {metric}. If it is {own}, leave the "
            'metric out; if not, `map` "estimate=COLUMN".'
        )
        draft.fault(at, "estimate", message)


def _compose_test(draft: Draft, at: int, role: str) -> None:
    """Write a t or F that stands in columns as a reported test."""
    design = draft.get("design", at)
    n, n1, n2 = (draft.get(size, at) for size in SIZES)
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
    has_other = has_full_estimate(draft, at) or (draft.has(at, "r", "n") and design != "within")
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


def _check_test(draft: Draft, at: int) -> bool:
    """Check a test's p, and give it the sign of its row. True if it seems to be of paired means."""
    text, difference = draft.get("stat", at), mean_difference(draft, at)
    evidence = difference or estimate_sign(draft, at)
    if text is None or not (evidence or "p" in text.lower() or "s" in text):
        return False
    try:
        test = parse_statistic(text)
    except InputError:
        return False  # The ledger reports it, if the row needs it.
    if mismatch := p_mismatch(test):
        draft.notes.append((at, mismatch))
    if test.df1 == 1 and evidence and not (draft.has(at, "direction") or draft.get("reverse", at)):
        draft.column("direction")[at] = "positive" if evidence > 0 else "negative"
    if not difference or test.kind not in "tF" or test.df1 not in (None, 1):
        return False
    n1, n2 = draft.get("n1", at), draft.get("n2", at)
    if n1 and n1 == n2 and test.df2 == n1 - 1 and not draft.has(at, "design"):
        return True
    paired = draft.get("design", at) == "within" and (n1 or draft.has(at, "n"))
    spreads = [role for role in ("sd1", "sd2", "r", "sd_diff") if draft.has(at, role)]
    if paired and spreads == ["sd1", "sd2"]:
        return False  # The form of paired means compares them with their t.
    if test.value * difference < 0 and test.kind == "t":
        draft.fault(at, "stat", f"{test} has the opposite sign to mean1 minus mean2. Mend one.")
    return False

"""The list of forms, and the choice among them."""

from collections.abc import Callable
from dataclasses import dataclass

from evidence.forms import estimates, fits, reported, summaries
from evidence.forms.given import Derived, Given, UnusableError
from evidence.records.notation import listed

_ANY_FORM = frozenset({"design", "direction", "reverse", "complexity"})


@dataclass(frozen=True)
class Form:
    name: str
    derive: Callable[[Given], Derived]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def fields(self) -> frozenset[str]:
        return _ANY_FORM.union(self.required, self.optional)


def _form(name: str, derive: Callable[[Given], Derived], required: str, optional: str = "") -> Form:
    return Form(name, derive, tuple(required.split()), tuple(optional.split()))


TWO_GROUPS = _form("two groups", summaries.two_groups, "n1 mean1 sd1 n2 mean2 sd2", "n")
PAIRED = _form("paired means", summaries.paired, "mean1 mean2", "sd1 sd2 n n1 n2 r sd_diff")
CORRELATION = _form("correlation", summaries.correlation, "r n")
# The most informative first.
FORMS = (
    TWO_GROUPS,
    PAIRED,
    _form("one sample", summaries.one_sample, "n mean sd", "null"),
    _form("counts", summaries.counts, "events1 n1 events2 n2", "n"),
    _form("two fits", fits.sums_of_squares, "sse1 sse2 k1 k2 n", fits.OPTIONAL),
    _form("two R²", fits.r_squared, "rsq1 rsq2 k1 k2 n", fits.OPTIONAL),
    _form("reported test", reported.reported_test, "stat", "n n1 n2 r"),
    CORRELATION,
    _form(
        "estimate", estimates.estimate, "estimate", "se variance ci_low ci_high metric n n1 n2 r"
    ),
    _form("published ratio", estimates.published_ratio, "lr", "n"),
)


def choose_form(present: frozenset[str], design: str | None, *, spare_fields: bool) -> Form:
    """The most informative form that these fields complete.

    With `spare_fields`, as in a file's row, the fields of other forms are passed over.
    Without, a field that would go unused is refused.
    """
    forms = [form for form in FORMS if _suits(form, present, design)]
    complete = [form for form in forms if present.issuperset(form.required)]
    for form in complete:
        if spare_fields or present <= form.fields:
            return form
    closest = max(forms, key=lambda form: _closeness(form, present))
    if not present - _ANY_FORM - {"n"}:
        raise UnusableError(
            "",
            "There are no numbers of a result. Give means (`n1`, `mean1`, `sd1`, `n2`, `mean2`, "
            "`sd2`), a test (`stat`), a correlation (`r`, `n`), an `estimate`, or another form.",
        )
    if missing := [name for name in closest.required if name not in present]:
        names = listed([f"`{name}`" for name in missing])
        raise UnusableError(missing[0], f'The form "{closest.name}" also needs {names}.')
    spare = sorted(present - closest.fields)
    raise UnusableError(
        spare[0],
        f'The form "{closest.name}" has no use for {listed([f"`{name}`" for name in spare])}. '
        "Give a result in one form only.",
    )


def _closeness(form: Form, present: frozenset[str]) -> tuple[int, float]:
    """How many of the fields a form can use, and then what share it has of those it needs."""
    return len(present & form.fields), len(present.intersection(form.required)) / len(form.required)


def _suits(form: Form, present: frozenset[str], design: str | None) -> bool:
    if form is TWO_GROUPS:
        return design != "within"
    if form is CORRELATION:
        return design in (None, "correlation") or present <= form.fields
    if form is not PAIRED:
        return True
    # Paired means that lack their spread give way to a test or an estimate on the same row.
    has_spread = "sd_diff" in present or {"r", "sd1", "sd2"} <= present
    has_other = not present.isdisjoint({"stat", "estimate", "lr"})
    looks_paired = design == "within" or present.isdisjoint({"n1", "n2"})
    return looks_paired and (has_spread or not has_other)

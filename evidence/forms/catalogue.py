"""The list of summary forms, and the choice among them."""

from evidence.forms.form import ANY_FORM, Form
from evidence.forms.given import UnusableError
from evidence.forms.summaries import (
    coefficient,
    correlation,
    counts,
    estimate,
    eta_squared,
    exact_p,
    medians,
    one_sample,
    paired_means,
    pre_post,
    proportion,
    published_ratio,
    reported_test,
    two_fits,
    two_groups,
)
from evidence.records.notation import listed

# The most informative first.
FORMS = [
    two_groups.FORM,
    paired_means.FORM,
    one_sample.FORM,
    pre_post.WITH_CONTROL,
    pre_post.ALONE,
    counts.FORM,
    two_fits.SUMS_OF_SQUARES,
    two_fits.R_SQUARED,
    coefficient.FORM,
    reported_test.FORM,
    correlation.FORM,
    estimate.FORM,
    medians.FORM,
    eta_squared.PARTIAL,
    eta_squared.CLASSICAL,
    exact_p.FORM,
    published_ratio.FORM,
    proportion.FORM,  # Beside any comparison, `events` only describes it.
]


def form_named(name: str) -> Form:
    return {form.name: form for form in FORMS}[name]


def choose_form(present: frozenset[str], design: str | None, *, spare_fields: bool) -> Form:
    """The most informative form that these fields complete.

    With `spare_fields`, as in a file's row, the fields of other forms are passed over.
    Without, a field that would go unused is refused.
    """
    forms = [form for form in FORMS if form.suits(present, design)]
    complete = [form for form in forms if present.issuperset(form.needs)]
    for form in complete:
        if spare_fields or present == form.uses(present):
            return form
    closest = max(forms, key=lambda form: _closeness(form, present))
    if not present - ANY_FORM - {"n"}:
        raise UnusableError(
            "",
            "There are no numbers of a result. Give means (`n1`, `mean1`, `sd1`, `n2`, `mean2`, "
            "`sd2`), a test (`stat`), a correlation (`r`, `n`), an `estimate`, or another form.",
        )
    if missing := [name for name in closest.needs if name not in present]:
        names = listed([f"`{name}`" for name in missing])
        advice = "".join(f" {closest.advice[name]}" for name in missing if name in closest.advice)
        raise UnusableError(missing[0], f'The form "{closest.name}" also needs {names}.{advice}')
    spare = sorted(present - closest.uses(present))
    raise UnusableError(
        spare[0],
        f'The form "{closest.name}" has no use for {listed([f"`{name}`" for name in spare])}. '
        + closest.advice.get(spare[0], "Give a result in one form only."),
    )


def _closeness(form: Form, present: frozenset[str]) -> tuple[int, float]:
    """How many of the fields a form can use, and then what share it has of those it needs."""
    return len(present & form.fields), len(present.intersection(form.needs)) / len(form.needs)

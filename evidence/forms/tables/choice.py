"""The choice among an ANOVA table, condition means and raw data."""

from typing import Any

from evidence.errors import InputError
from evidence.forms.tables.mixed_size import in_score_sds, needs_score_sd
from evidence.forms.tables.model_comparison import Fields, Summary, TermTest
from evidence.records.fields import FIELDS, Group
from evidence.records.notation import listed

_SHARED = {"model1", "model2", "design", "direction", "fixed_size", "reverse", "complexity"}
_OF_A_FILE = {"sheet", "encoding", "delimiter", "decimal"}
_ANSWERS = {"missing", "same", "as_is"}
_TAKES = {
    "anova": {"subject", *_OF_A_FILE, "n", "n1", "n2", "r"},
    "data": {"model", "subject", "within", "where", "contrast", *_ANSWERS, *_OF_A_FILE},
    "means": {"sds", "ns", "n", "mse", "conditions", "contrast"},
}


def summarise(fields: Fields) -> Summary:
    """The fields of the summary form that these amount to."""
    summary = _two_fits(*_checked(fields))
    return in_score_sds(summary) if needs_score_sd(summary.fields, summary.details) else summary


def _two_fits(kind: str, given: Fields) -> Summary:
    """Only `data` pays for importing pandas."""
    if kind == "anova":
        from evidence.forms.tables.anova_table import summarise_anova

        return summarise_anova(given)
    if kind == "data":
        from evidence.forms.tables.raw_data import summarise_data

        return summarise_data(given)
    from evidence.forms.tables.condition_means import summarise_means

    return summarise_means(given)


def every_term(fields: Fields) -> tuple[list[TermTest], dict[str, Any]]:
    """Each term of a table or formula against the model without it, and the input's details."""
    kind, given = _checked(fields)
    if kind == "anova":
        from evidence.forms.tables.anova_table import anova_terms

        return anova_terms(given)
    from evidence.forms.tables.raw_data import data_terms

    return data_terms(given)


def _checked(fields: Fields) -> tuple[str, Fields]:
    read = {name: FIELDS[name].parse(v) if name in FIELDS else v for name, v in fields.items()}
    given = {name: value for name, value in read.items() if value is not None}
    kinds = [kind for kind in _TAKES if kind in given]
    if not kinds:
        orphans = [name for name in fields if name in FIELDS and FIELDS[name].group is Group.TABLE]
        raise InputError(f"`anova`, `data` or `means` is needed to go with {_named(orphans)}.")
    if len(kinds) > 1:
        raise InputError(f"Give only one of {_named(kinds)}.")
    if spare := sorted(given.keys() - _SHARED - _TAKES[kinds[0]] - {kinds[0]}):
        raise InputError(f"`{kinds[0]}` has no use for {_named(spare)}.")
    if given.get("reverse") and "direction" in given:
        raise InputError("`direction` already gives the sign. Leave out `reverse`.")
    return kinds[0], given


def _named(fields: list[str]) -> str:
    return listed([f"`{name}`" for name in fields])

"""Options as a form shows and sends them, and error messages in the form's words."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from flask import Blueprint, request
from markupsafe import Markup, escape

from evidence.errors import EvidenceError
from evidence.options import Option, field_option, keywords, options_of
from evidence.records import values
from evidence.records.fields import FIELDS
from evidence.records.notation import yes_or_no
from evidence.web.site import reader

blueprint = Blueprint("controls", __name__)

_FIVE_NUMBERS = {"min": "Lowest", "q1_": "Lower quartile", "median": "Median"}
_FIVE_NUMBERS |= {"q3_": "Upper quartile", "max": "Highest"}
# Where a field's name, capitalised, would not do.
_LABELS = {
    **{name: name for name in ("n", "n1", "n2", "r", "k1", "k2")},
    **{f"mean{group}": f"Mean {group}" for group in "12"},
    **{f"sd{group}": f"SD {group}" for group in "12"},
    **{f"events{group}": f"Events {group}" for group in "12"},
    **{f"sse{model}": f"SSE {model}" for model in "12"},
    **{f"rsq{model}": f"R² {model}" for model in "12"},
    **{
        f"{name}_{time}{group}": f"{label} {when} {group}".strip()
        for name, label in (("mean", "Mean"), ("sd", "SD"))
        for time, when in (("pre", "before"), ("post", "after"))
        for group in ("", "1", "2")
    },
    **{
        f"{name}{group}": f"{label} {group}"
        for name, label in _FIVE_NUMBERS.items()
        for group in "12"
    },
    "eta_squared": "η²",
    "partial_eta_squared": "Partial η²",
    "sd": "SD",
    "se": "SE",
    "sd_diff": "SD of differences",
    "stat": "Test",
    "ci_low": "Interval from",
    "ci_high": "Interval to",
    "lr": "Ratio",
    "n_effective": "Effective n",
    "author": "Your name",
    "rename": "Name",
    "description": "Claim",
    "positive": "Positive means",
    "smallest": "Smallest size, raw",
    "smallest_d": "Smallest size, as d",
    "unit": "One d in raw units",
    "prior": "Prior size, raw",
    "prior_d": "Prior size, as d",
    "against": "Prior from the study",
    "model1": "Model 1",
    "model2": "Model 2",
    "max_n": "Largest n",
    "by": "Site column",
    "as_of": "As of",
    "where": "Other conditions",
    "method": "Estimator",
    "knapp_hartung": "Knapp-Hartung",
    "robust": "Robust errors",
    "rho": "ρ",
    "raw": "Raw units",
    "d": "d",
    "dz": "d_z",
    "changed": "Results changed since",
    "map": "Columns",
    "set": "The same for every row",
    "sheet": "Sheets",
    "original": "Originals",
    "skip_row": "Rows to skip",
    "decimal": "Decimal mark",
    "skip_invalid": "Skip rows with problems",
    "update": "Amend what differs",
    "join": "The same study",
    "distinct": "Other participants",
    "confirm": "Confirm the tests",
}
_ON_THE_SERVER = re.compile("FILE|FOLDER|PATH|URL")
# The marks that messages use: a setting, the user's own text in quotes, and a field's name.
_PARTS = re.compile(r'(`set` "[^"=\n]+=[^"\n]*"|"[^"\n]*"|`\w+`)')


def page_options(method: Callable[..., Any], *without: str) -> dict[str, Option]:
    """A command's options for a form: not its argument, and none that names a server's file."""
    return {
        name: option
        for name, option in options_of(method).items()
        if not (option.positional or _ON_THE_SERVER.search(option.metavar) or name in without)
    }


def form_keywords(options: Iterable[Option], entered: Mapping[str, str]) -> dict[str, Any]:
    """The method's keywords from a form. A blank is not given; a repeatable has a value a line."""
    options, texts = list(options), {}
    for option in options:
        text = entered.get(option.name, "")
        lines = map(str.strip, text.splitlines() if option.repeatable else [text])
        texts[option.name] = list(filter(None, lines))
    return keywords(options, texts)


@blueprint.app_template_global()
def field(name: str) -> Option:
    return field_option(FIELDS[name])


blueprint.add_app_template_global(Option, "Option")


@blueprint.app_template_filter()
def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


@blueprint.app_template_filter()
def faulty(refusal: object) -> set[str]:
    """The fields that a message names."""
    return {part.split("`")[1] for part in _PARTS.findall(str(refusal or "")) if part[0] == "`"}


@blueprint.app_template_filter()
def explained(message: object) -> Markup:
    """A message with each field under its label."""
    parts = _PARTS.split(str(message))
    return Markup().join(_explained(part) if at % 2 else part for at, part in enumerate(parts))


@blueprint.app_template_filter()
def lines_of(refusal: object) -> list[str]:
    """What a page says of a refusal: nothing that is for the terminal."""
    if isinstance(refusal, EvidenceError):
        refusal = f"{refusal.cause} {refusal.remedy}"
    return str(refusal).strip().splitlines()


def _explained(part: str) -> Markup:
    if part[0] == '"':  # A column is chosen from a list here, not typed after the field's name.
        return escape(re.sub(r'^("\w+)=COLUMN"$', r'\1"', part))
    if part.startswith("`set` "):
        name, _, value = part.removeprefix("`set` ")[1:-1].partition("=")
        return Markup("the field “{}” as “{}” under <b>{}</b>").format(name, value, label("set"))
    return Markup("<b>{}</b>").format(label(part.strip("`")))


@blueprint.app_template_global()
def effect_names() -> list[str]:
    return list(reader().claims())


def typed() -> dict[str, str]:
    """What the form sent."""
    return {name: _tidy(value) for name, value in request.form.items()}


def as_typed(held: Mapping[str, object]) -> dict[str, str]:
    """Stored values as a form shows them, with every digit."""

    def written(value: object) -> str:
        if isinstance(value, bool):
            return yes_or_no(value)
        return "" if value is None else _tidy(values.text(value))

    return {name: written(value) for name, value in held.items()}


def typed_pairs(name: str) -> list[tuple[str, str]]:
    """The rows of a list of names and values that are not wholly blank."""
    names, cells = request.values.getlist(name), request.values.getlist(f"{name}_value")
    rows = [(_tidy(key), _tidy(cell)) for key, cell in zip(names, cells, strict=False)]
    return [row for row in rows if any(row)]


def _tidy(text: str) -> str:
    """Browsers send every line break as CR LF, which must not pass for a change."""
    return re.sub(r"\r\n?", "\n", text).strip()

"""Fields as a form shows them, and error messages in the form's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flask import Blueprint, request, url_for
from markupsafe import Markup, escape

from evidence.errors import InputError
from evidence.records import values
from evidence.records.fields import FIELDS, Field, Group
from evidence.records.notation import yes_or_no
from evidence.web.site import reader

fields = Blueprint("fields", __name__)

# Where a field's name, capitalised, would not do.
_LABELS = {
    **{name: name for name in ("n", "n1", "n2", "r", "k1", "k2")},
    **{f"mean{group}": f"Mean {group}" for group in "12"},
    **{f"sd{group}": f"SD {group}" for group in "12"},
    **{f"events{group}": f"Events {group}" for group in "12"},
    **{f"sse{model}": f"SSE {model}" for model in "12"},
    **{f"rsq{model}": f"R² {model}" for model in "12"},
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
    "changed": "Results changed since",
    "map": "Columns",
    "set": "The same for every row",
    "sheet": "Sheets",
    "original": "Originals",
    "skip_row": "Rows to skip",
    "decimal": "Decimal mark",
    "skip_invalid": "Skip rows with problems",
    "update": "Amend what differs",
    "confirm": "Confirm the tests",
}
# What a message says to those who type commands, and what a page says instead.
_ON_A_PAGE = {
    "evidence list shows their numbers.": "An effect's page lists its results.",
    "evidence history lists": "The history lists",
    "with evidence amend": "with Amend on its page",
    ', as in "mean1=COLUMN", "stat=COLUMN" or "estimate=COLUMN"': " below",
}
# A setting, the user's own text in quotes, a field's name, or a command.
_PARTS = re.compile(
    r'(`set` "[^"=\n]+=[^"\n]*"|"[^"\n]*"|`\w+`|evidence (?:amend|restore) \d{1,9}|'
    + "|".join(map(re.escape, _ON_A_PAGE))
    + ")"
)


@dataclass(frozen=True)
class Box:
    """One control of a form."""

    name: str
    help: str
    choices: tuple[str, ...] = ()
    long: bool = False
    tick: bool = False

    @classmethod
    def of(cls, field: Field) -> "Box":
        long = field.read is values.text and field.group is not Group.SUMMARY
        return cls(field.name, field.help, field.choices, long)


@fields.app_template_global()
def boxes(names: str | list[str]) -> list[Box]:
    return [Box.of(FIELDS[name]) for name in (names.split() if isinstance(names, str) else names)]


fields.add_app_template_global(Box, "Box")


@fields.app_template_filter()
def label(name: str) -> str:
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


@fields.app_template_filter()
def faulty(refusal: object) -> set[str]:
    """The fields that a message names."""
    return {part.split("`")[1] for part in _PARTS.findall(str(refusal or "")) if part[0] == "`"}


@fields.app_template_filter()
def explained(message: object) -> Markup:
    """A message with each field under its label, and a link in place of a command."""
    parts = _PARTS.split(str(message))
    return Markup().join(_explained(part) if at % 2 else part for at, part in enumerate(parts))


def _explained(part: str) -> Markup:
    if part[0] == '"' or part in _ON_A_PAGE:
        return escape(_ON_A_PAGE.get(part, part))
    if part.startswith("`set` "):
        name, _, value = part.removeprefix("`set` ")[1:-1].partition("=")
        return Markup("the field “{}” as “{}” under <b>{}</b>").format(name, value, label("set"))
    if part[0] == "`":
        return Markup("<b>{}</b>").format(label(part.strip("`")))
    page = url_for("reading.result", number=int(part.split()[-1]))
    return Markup('<a href="{}">that result\'s page</a>').format(page)


@fields.app_template_global()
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


def as_mapping(name: str, rows: Sequence[tuple[str, str]]) -> dict[str, str]:
    keys = [key for key, _ in rows]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f'`{name}` names "{key}" twice.')
    return dict(rows)

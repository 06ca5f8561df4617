"""A recipe: all the options of an import, from keywords or from a TOML file."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any, Self, TypeVar

from evidence.errors import InputError, nearest
from evidence.files.sources import load
from evidence.records import dates, values
from evidence.records.fields import checked
from evidence.records.transfers import Question

T = TypeVar("T")
SWITCHES = ("confirm", "skip_invalid", "update", "distinct")
_WORDS = {
    "dates": dates.ORDERS,
    "samples": ("per-study", "shared"),
    "prefer": ("numbers", "estimate"),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The keywords of `Ledger.import_`. A key of `map` or `set` may start with "SHEET:"."""

    effect: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    dates: str | None = None
    samples: str | None = None
    prefer: str | None = None
    sheet: Sequence[str] = ()
    fill_down: Sequence[str] = ()
    treatment: Sequence[str] = ()
    original: Sequence[str] = ()
    skip_row: Sequence[int] = ()
    confirm: bool = False
    skip_invalid: bool = False
    update: bool = False
    distinct: bool = False
    map: Mapping[str, str] = field(default_factory=dict)
    set: Mapping[str, object] = field(default_factory=dict)
    answer: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, *layers: Mapping[str, Any]) -> Self:
        """From keywords. A later layer overrides an earlier one, key by key within a mapping."""
        blank, merged = vars(cls()), dict[str, Any]()
        for name, value in (pair for layer in layers for pair in layer.items()):
            if name not in blank:
                raise InputError(f'A recipe has no setting "{name}".{nearest(name, blank)}')
            if value is None or value is False or (isinstance(value, str) and not value):
                continue
            if isinstance(blank[name], dict):
                if not isinstance(value, Mapping):
                    raise InputError(f'`{name}` takes names with values, not "{value}".')
                merged[name] = merged.get(name, {}) | {
                    key: each if isinstance(each, int | float) and name == "set" else str(each)
                    for key, given in value.items()
                    for each in ["" if given is None else given]
                }
            elif isinstance(blank[name], tuple):
                each = tuple(_single(name, one) for one in values.several(value))
                merged[name] = each or merged.get(name, ())
            else:
                merged[name] = _single(name, value)
        if effect := merged.get("set", {}).pop("effect", None):
            merged.setdefault("effect", str(effect))
        return cls(**merged)

    def keywords(self) -> dict[str, Any]:
        """Those that are given."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name))}

    def values_for(self, sheet: str | None) -> dict[str, object]:
        """The value that each field takes where a row has none."""
        return for_sheet(({"effect": self.effect} if self.effect else {}) | {**self.set}, sheet)


def _single(name: str, value: object) -> object:
    if name in ("header_row", "skip_row"):
        return checked(name, values.size, value)
    if name in _WORDS and value not in _WORDS[name]:
        raise InputError('`{}` is "{}" or "{}".'.format(name, *_WORDS[name]))
    return checked(name, values.flag, value) if name in SWITCHES else str(value)


def for_sheet(settings: Mapping[str, T], sheet: str | None) -> dict[str, T]:
    """The settings for all sheets, overridden by those for this one."""
    split = [(*key.rpartition(":")[::2], value) for key, value in settings.items()]
    own = (sheet or "").strip().casefold()
    return {
        name.strip().lower().replace("-", "_"): value
        for wanted in ("", own)
        for scope, name, value in split
        if scope.strip().casefold() == wanted
    }


def read_toml(path: str | PathLike[str]) -> dict[str, Any]:
    file = load(path)
    try:
        return tomllib.loads(file.text())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'The recipe "{file.name}" is not valid TOML: {error}.') from None


def to_toml(
    recipe: Recipe,
    file: str,
    header: Sequence[str],
    questions: Sequence[Question],
    faults: Sequence[str],
) -> str:
    """The recipe for the user to edit, with the best reading of each question filled in."""
    given = recipe.keywords()
    examples = {"effect": "NAME", "header_row": 1, "sheet": ["NAME"], "fill_down": ["COLUMN"]}
    lines = _comment(f"How to read {file}. Any option of evidence import can be set here.")
    lines += [_line(name, value) for name, value in given.items() if not isinstance(value, dict)]
    lines += [f"# {_line(name, value)}" for name, value in examples.items() if name not in given]
    if faults and not recipe.skip_invalid:
        lines += ["", *(line for each in faults[:20] for line in _comment(each.replace("`", "")))]
        lines += ["# skip_invalid = true  # Mend these, or remove the first # to leave them out."]
    lines += ["", "[answer]"]
    for question in questions:
        lines += _comment(question.text.replace("`", ""))
        for name, meaning in question.choices.items():
            lines += _comment(f'"{name}": {meaning}', indent="  ")
        guess = next(iter(question.choices)) if question.code == "result" else ""
        unsettled = f"# {_line(question.name, guess)}  # Choose one, and remove the first #."
        lines += [_line(question.name, question.best) if question.best else unsettled, ""]
    lines += [_line(*pair) for pair in recipe.answer.items() if pair[1]]
    lines += ["[map]", *_comment(f'FIELD = "COLUMN", from: {", ".join(header[:60])}')]
    lines += [_line(*pair) for pair in recipe.map.items()]
    lines += ["", "[set]", '# For the rows that lack a value, as in design = "between"']
    return "\n".join([*lines, *(_line(*pair) for pair in recipe.set.items()), ""])


def _line(name: str, value: object) -> str:
    def literal(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")

    return f"{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else literal(name)} = {literal(value)}"


def _comment(text: str, indent: str = "") -> list[str]:
    printable: Iterable[str] = (mark if mark.isprintable() else " " for mark in text)
    start = f"# {indent}"
    return textwrap.wrap(
        "".join(printable), 96, initial_indent=start, subsequent_indent=start + indent
    )

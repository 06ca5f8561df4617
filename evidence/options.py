"""A command's options, read from its `Ledger` method for the command line and the pages alike.

To add an option, give the method a keyword, and its docstring a line `name (METAVAR): Help.`
A `bool` is a switch and has no metavar, a `Sequence` can be repeated, a `Mapping` takes NAME=VALUE
pairs, and `Where` stands for all the filters. A metavar such as `ours|theirs` lists the choices.
Prose above these lines describes the command; prose below them is for Python's users only.
"""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from evidence.errors import InputError
from evidence.ledger import Ledger
from evidence.records.fields import ANALYSIS, FIELDS, Field, Group, fields_of

_LINE = re.compile(r"^(\w+)(?: \((\S+)\))?: (.+(?:\n    .+)*)", re.MULTILINE)


class Kind(Enum):
    VALUE = auto()
    SWITCH = auto()
    SEVERAL = auto()
    ONE_OR_MORE = auto()  # a value or, if it is repeated, a list
    PAIRS = auto()


@dataclass(frozen=True)
class Option:
    """`keyword` is the parameter that it fills, if not `name`. `prefix` goes before each value."""

    name: str
    help: str = ""
    metavar: str = "VALUE"
    kind: Kind = Kind.VALUE
    required: bool = False
    positional: bool = False
    keyword: str = ""
    prefix: str = ""

    @property
    def choices(self) -> list[str]:
        return self.metavar.split("|") if self.metavar.islower() else []

    @property
    def repeatable(self) -> bool:
        return self.kind in (Kind.SEVERAL, Kind.ONE_OR_MORE, Kind.PAIRS)


def field_option(field: Field) -> Option:
    metavar = "|".join(field.choices) or _FIELD_METAVARS.get(field.name, "VALUE")
    return Option(field.name, field.help, metavar)


def _fields(*groups: Group) -> list[Option]:
    return [field_option(field) for field in fields_of(*groups)]


def _filter(name: str, prefix: str, metavar: str, help: str) -> Option:
    return Option(name, help, metavar, Kind.SEVERAL, keyword="where", prefix=prefix)


_FIELD_METAVARS = {"anova": "FILE", "data": "FILE", "subject": "COLUMN", "decimal": "point|comma"}
_FIELD_METAVARS |= {"citation": "TEXT", "notes": "TEXT", "within": "TEXT", "sheet": "NAME"}
_FIELD_METAVARS |= dict.fromkeys(("missing", "same", "as_is"), "COLUMN=VALUES")
_FIELD_METAVARS |= {"encoding": "NAME", "delimiter": "MARK"}
_FILTERS = [
    _filter("lab", "lab=", "NAME", "Only this lab's studies."),
    _filter("role", "role=", "original|replication", "Only results with this role."),
    _filter("preregistered", "preregistered=", "yes|no", "Only studies that were, or were not."),
    _filter("published", "published=", "yes|no", "Only studies that are, or are not."),
    _filter("unselected", "unselected=", "yes|no", "Only unselected studies, or only the rest."),
    _filter("from_date", "date>=", "DATE", "Only studies dated this or later."),
    _filter("to_date", "date<=", "DATE", "Only studies dated this or earlier."),
    _filter("where", "", "NAME=VALUE", "Any column or moderator, with = != < <= > >=."),
]
# What may be asked about one result, besides what is always given.
_QUESTIONS = [
    Option("scale", "The Bayes factor's prior scale; 0.707, or 1 for an r.", "SIZE"),
    Option("prior_probability", "Of the effect, as 0.2 or 1/2000, to update.", "P"),
    Option("prior_odds", "The same as odds, such as 1:4.", "ODDS"),
    Option("curve", "Print the likelihood curve of the effect size.", kind=Kind.SWITCH),
]
_EXPLAIN = Option("explain", "Print each formula with its values filled in.", kind=Kind.SWITCH)
_DATA = Option(
    "data",
    "Participant-level data: a file, or a file for each site, or their folder.",
    "FILE",
    Kind.ONE_OR_MORE,
)


def _with_sites(options: list[Option]) -> list[Option]:
    return [_DATA if option.name == "data" else option for option in options]


# What each method takes through `**`.
_FURTHER: dict[Callable[..., Any], list[Option]] = {
    Ledger.log: [*_with_sites(_fields(*Group)), *_QUESTIONS, _EXPLAIN],
    Ledger.calc: [*_with_sites(_fields(Group.SUMMARY, Group.TABLE)), *_QUESTIONS, _EXPLAIN],
    Ledger.show: _QUESTIONS,
    Ledger.amend: _fields(*Group),
    Ledger.register: [
        *(field_option(FIELDS[n]) for n in (*ANALYSIS, "role")),
        *_fields(Group.STUDY),
    ],
}


def description(function: Callable[..., Any]) -> str:
    return _LINE.split(inspect.getdoc(function) or "")[0].strip()


def documented(function: Callable[..., Any]) -> dict[str, Option]:
    """Help by parameter: from the function's docstring, else `Ledger`'s, else the field's own."""
    fields = {name: field_option(field) for name, field in FIELDS.items()}
    return fields | _lines(Ledger) | _lines(function)


def _lines(function: Callable[..., Any]) -> dict[str, Option]:
    return {
        name: Option(name, " ".join(help.split()), metavar or "VALUE")
        for name, metavar, help in _LINE.findall(inspect.getdoc(function) or "")
    }


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """By name, in order. The first parameter is the command's argument, unless keyword-only."""
    found: dict[str, Option] = {}
    for option in _declared(function):
        found.setdefault(option.name, option)
    return found


def _declared(function: Callable[..., Any]) -> Iterator[Option]:
    known = documented(function)
    parameters = inspect.signature(function).parameters.values()
    for at, parameter in enumerate(p for p in parameters if p.name not in ("self", "console")):
        name, default, types = parameter.name, parameter.default, str(parameter.annotation)
        if parameter.kind is parameter.VAR_KEYWORD:
            own = _lines(function)
            yield from (own.get(each.name, each) for each in _FURTHER.get(function, ()))
        elif types == "Where":
            yield from _FILTERS
        elif "Callable" not in types:
            option = known.get(name, Option(name))
            if default not in (parameter.empty, None, False, ()):
                option = replace(option, help=f"{option.help[:-1]}; {default} unless given.")
            yield replace(
                option,
                name="moderator" if name == "moderators" else name,
                keyword=name,
                kind=_kind(types),
                required=default is parameter.empty,
                positional=at == 0 and parameter.kind != parameter.KEYWORD_ONLY and name != "db",
            )


def _kind(types: str) -> Kind:
    if "Mapping" in types:
        return Kind.PAIRS
    if "Sequence" in types or "Iterable" in types:
        return Kind.SEVERAL
    return Kind.SWITCH if "bool" in types else Kind.VALUE


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def with_flags(text: str, options: Collection[str]) -> str:
    """Write `sd_diff` as --sd-diff where it is one of these options."""
    return re.sub(r"`(\w+)`", lambda m: flag(m[1]) if m[1] in options else m[1], text)


def keywords(options: Iterable[Option], given: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """The method's keywords, from the texts that were given for each option."""
    found: dict[str, Any] = {}
    for option in options:
        if not (texts := given.get(option.name)):
            continue
        keyword = option.keyword or option.name
        if option.kind is Kind.SEVERAL:
            from evidence.records.filters import literal

            listed = [option.prefix + literal(text) for text in texts] if option.prefix else texts
            found.setdefault(keyword, []).extend(listed)
        elif option.kind is Kind.PAIRS:
            found[keyword] = as_mapping(option.name, [_pair(option.name, text) for text in texts])
        elif option.kind is Kind.ONE_OR_MORE:
            found[keyword] = list(texts) if len(texts) > 1 else texts[0]
        elif option.name in FIELDS and len(set(texts)) > 1:
            raise InputError(f"`{option.name}` is given more than once.")
        else:
            found[keyword] = True if option.kind is Kind.SWITCH else texts[-1]
    return found


def _pair(name: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f'`{name}` takes NAME=VALUE, not "{text}".')
    return key.strip(), value


def as_mapping(name: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f'`{name}` names "{key}" twice.')
        found[key] = value
    return found

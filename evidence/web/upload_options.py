"""How an uploaded file is to be read: from the form's controls to the keywords of an import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flask import request

from evidence.files.results import pairs
from evidence.files.results.names import ESTIMATES, FIELD_NAMES
from evidence.forms.catalogue import FORMS
from evidence.forms.form import ANY_FORM
from evidence.ledger import Ledger
from evidence.options import Kind, as_mapping
from evidence.records.fields import FIELDS, Group, fields_of
from evidence.records.transfers import Import, TableRead
from evidence.records.values import several
from evidence.web.controls import form_keywords, page_options, typed, typed_pairs

MOST_COLUMNS = 300
_OF_A_SHEET = ("effect", "reverse", "design", "metric")

_OF_A_PAIR = [
    "study",
    "date",
    "n",
    "r",
    "estimate",
    "metric",
    "se",
    "d",
    "stat",
    "n1",
    "mean1",
    "sd1",
    "n2",
    "mean2",
    "sd2",
]
_PARTS = {
    "d": "Cohen's d.",
    "g": "Hedges' g.",
    "dz": "A paired d_z.",
    "fisher_z": "Fisher's z.",
    **{name: f"A {name.replace('_', ' ')}, as printed." for name in ESTIMATES if "ratio" in name},
    **{name: "The natural log of such a ratio." for name in ESTIMATES if "log" in name},
    "t": "A t value alone.",
    "df": "The df of that t.",
    "f": "An F value alone.",
    "df1": "The effect's df of that F.",
    "df2": "The error df of that F.",
    **{f"nonevents{group}": f"Those in group {group} without the event." for group in "12"},
}

# These have controls of their own.
_OPTIONS = page_options(Ledger.import_, "map", "set", "answer", "sheet", "dry_run", "reason")
EFFECT = _OPTIONS["effect"]
SWITCHES = [_OPTIONS["skip_invalid"], _OPTIONS["update"]]  # Questions stand for the others.
FURTHER = [
    option for option in _OPTIONS.values() if option != EFFECT and option.kind is not Kind.SWITCH
]


@dataclass(frozen=True)
class Choices:
    """The options, fixed values and column mapping chosen so far. `upload` is the file's key."""

    upload: str
    typed: Mapping[str, str] = field(default_factory=dict)
    given: tuple[tuple[str, str], ...] = ()
    mapped: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    clash: str | None = None
    # Kept from one preview to the next, though it has no part in how the file is read.
    signed: Mapping[str, str] = field(default_factory=dict, compare=False)
    recipe_entry: int | None = field(default=None, compare=False)

    def keywords(self) -> dict[str, Any]:
        columns = {"map": self.mapped, "set": as_mapping("set", self.given)}
        return (
            form_keywords(_OPTIONS.values(), self.typed)
            | columns
            | {"answer": self.answers, "sheet": self.sheets}
        )

    def revised(self) -> "Choices":
        """With what the form now says. Only the columns that were changed are mapped."""
        entered = typed()
        controls = map(request.form.getlist, ("scope", "column", "was", "role"))
        changed = [row for row in zip(*controls, strict=False) if row[2] != row[3]]
        freed = {scope + was: "" for scope, _, was, _ in changed if was}
        chosen = [(scope + role, column) for scope, column, _, role in changed if role]
        roles = [role for role, _ in chosen]
        twice = next((role for role in roles if roles.count(role) > 1), None)
        # A page that could not read the file shows no answers, and one of them may be the cause.
        answers = dict(self.answers) if "column" in request.form else {}
        answers |= {n.removeprefix("answer-"): a for n, a in entered.items() if n[:7] == "answer-"}
        ticked = request.form.getlist("sheet")
        return Choices(
            self.upload,
            {name: entered[name] for name in _OPTIONS if entered.get(name)},
            tuple(typed_pairs("set")),
            {**self.mapped, **freed, **dict(chosen)},
            answers,
            self.sheets if ticked == request.form.getlist("sheet-was") else tuple(ticked),
            twice and f'Two columns were given as "{twice}". The later one was taken; check it.',
            {
                **self.signed,
                **{name: entered[name] for name in ("reason", "author") if name in entered},
            },
            self.recipe_entry,
        )

    def recalling(self, report: Import) -> "Choices":
        """With the stored recipe that a preview used, so that its settings can be changed."""
        options = report.options
        return replace(
            self,
            typed={n: "\n".join(map(str, several(v))) for n, v in options.items() if n in _OPTIONS},
            given=tuple((name, str(value)) for name, value in options.get("set", {}).items()),
            mapped=options.get("map", {}),
            answers={question.name: str(question.best) for question in report.answered},
            sheets=tuple(options.get("sheet", ())),
            recipe_entry=report.recipe_entry,
        )

    def columns(self, table: TableRead) -> Iterator[tuple[str, str, str]]:
        """Each column's position as `map` takes it, its header, and the field it is read as."""
        scope = scope_of(table)
        by_header = {header: role for role, header in reversed(dict(table.columns).items())}
        by_position = {
            column: key.removeprefix(scope)
            for key, column in self.mapped.items()
            if key.rpartition(":")[0] == scope[:-1]
        }
        for at, header in enumerate(table.header[:MOST_COLUMNS], 1):
            recognised = by_header.get(header, "") if table.header.count(header) == 1 else ""
            yield f"#{at}", header, by_position.get(f"#{at}", recognised)


def role_groups() -> dict[str, dict[str, str]]:
    """What a column can hold, under headings, each with its meaning."""
    groups = {
        "Names": [each.name for each in fields_of(Group.NAME)],
        "About the study or result": [each.name for each in fields_of(Group.STUDY, Group.RESULT)],
        "With any form": sorted(ANY_FORM),
    }
    free = [each.name for each in fields_of(Group.SUMMARY) if each.name not in ANY_FORM]
    for needed_only in (True, False):
        for form in FORMS:
            own = [name for name in free if name in (form.needs if needed_only else form.fields)]
            groups.setdefault(form.name.capitalize(), []).extend(own)
            free = [name for name in free if name not in own]
    described = {
        title: {n: FIELDS[n].help for n in names} for title, names in groups.items() if names
    }
    described["A named effect size, or part of a test"] = _PARTS
    described["The error of a named effect size"] = {
        f"{name}_{short}": f"The {what} of {name}."
        for name in ESTIMATES
        for short, what in (("se", "standard error"), ("var", "variance"))
        if "ratio" not in name
    }
    for side in pairs.ROLES:
        described[f"The {side}, where a row holds both"] = {
            f"{side}_{name}": _PARTS.get(name) or FIELDS[name].help for name in _OF_A_PAIR
        }
    return described


def settable(tables: Sequence[TableRead], given: Iterable[tuple[str, str]]) -> list[str]:
    """The fields that can be given for every row: of the file, or of one of its sheets."""
    names = [name for name in FIELD_NAMES if name != "effect"]
    sheets = [scope_of(table) for table in tables if len(tables) > 1]
    scoped = [sheet + name for sheet in sheets for name in _OF_A_SHEET]
    # What was given stays on offer even when it made the file unreadable.
    return list(dict.fromkeys([*names, *scoped, *(name for name, _ in given if name)]))


def scope_of(table: TableRead) -> str:
    return f"{table.sheet}:" if table.sheet else ""

"""How an uploaded file is to be read: from the form's controls to the keywords of an import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flask import request

from evidence.files.results.names import FIELD_NAMES
from evidence.ledger import Ledger
from evidence.options import Kind, as_mapping
from evidence.records.transfers import TableRead
from evidence.web.controls import form_keywords, page_options, typed, typed_pairs

MOST_COLUMNS = 300
_OF_A_SHEET = ("effect", "reverse", "design", "metric")

# The columns and the values for every row have controls of their own.
_OPTIONS = page_options(Ledger.import_, "map", "set", "dry_run", "reason")
EFFECT = _OPTIONS["effect"]
SWITCHES = [option for option in _OPTIONS.values() if option.kind is Kind.SWITCH]
FURTHER = [option for option in _OPTIONS.values() if option not in (EFFECT, *SWITCHES)]


@dataclass(frozen=True)
class Choices:
    """The options, fixed values and column mapping chosen so far. `upload` is the file's key."""

    upload: str
    typed: Mapping[str, str] = field(default_factory=dict)
    given: tuple[tuple[str, str], ...] = ()
    mapped: Mapping[str, str] = field(default_factory=dict)
    clash: str | None = None
    # Kept from one preview to the next, though it has no part in how the file is read.
    signed: Mapping[str, str] = field(default_factory=dict, compare=False)

    def keywords(self) -> dict[str, Any]:
        columns = {"map": self.mapped, "set": as_mapping("set", self.given)}
        return form_keywords(_OPTIONS.values(), self.typed) | columns

    def revised(self) -> "Choices":
        """With what the form now says. Only the columns that were changed are mapped."""
        entered = typed()
        controls = map(request.form.getlist, ("scope", "column", "was", "role"))
        changed = [row for row in zip(*controls, strict=False) if row[2] != row[3]]
        freed = {scope + was: "" for scope, _, was, _ in changed if was}
        chosen = [(scope + role, column) for scope, column, _, role in changed if role]
        roles = [role for role, _ in chosen]
        twice = next((role for role in roles if roles.count(role) > 1), None)
        return Choices(
            self.upload,
            {name: entered[name] for name in _OPTIONS if entered.get(name)},
            tuple(typed_pairs("set")),
            {**self.mapped, **freed, **dict(chosen)},
            twice and f'Two columns were given as "{twice}". The later one was taken; check it.',
            {
                **self.signed,
                **{name: entered[name] for name in ("reason", "author") if name in entered},
            },
        )

    def accepting(self, suggestion: Mapping[str, Any]) -> "Choices":
        entered = dict(self.typed)
        if "treatment" in suggestion:
            entered["treatment"] = "\n".join(suggestion["treatment"])
        return replace(self, typed=entered, mapped={**self.mapped, **suggestion.get("map", {})})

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


def settable(tables: Sequence[TableRead], given: Iterable[tuple[str, str]]) -> list[str]:
    """The fields that can be given for every row: of the file, or of one of its sheets."""
    names = [name for name in FIELD_NAMES if name != "effect"]
    sheets = [scope_of(table) for table in tables if len(tables) > 1]
    scoped = [sheet + name for sheet in sheets for name in _OF_A_SHEET]
    # What was given stays on offer even when it made the file unreadable.
    return list(dict.fromkeys([*names, *scoped, *(name for name, _ in given if name)]))


def scope_of(table: TableRead) -> str:
    return f"{table.sheet}:" if table.sheet else ""

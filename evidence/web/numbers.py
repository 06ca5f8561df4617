"""The part of a form that takes a result's numbers, made from the ledger's list of forms."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from evidence.forms.catalogue import FORMS
from evidence.forms.form import Form, Kind
from evidence.records.fields import Group, fields_of


@dataclass(frozen=True)
class Numbers:
    """One summary form. No form that names a file is offered: the path would be the server's."""

    form: Form

    @classmethod
    def named(cls, name: str | None) -> "Numbers":
        return cls(next((form for form in FORMS if form.name == name), FORMS[0]))

    @property
    def choices(self) -> dict[str, list[str]]:
        """The names of the forms, by kind."""
        return {kind: [form.name for form in FORMS if form.kind is kind] for kind in Kind}

    @property
    def rows(self) -> list[list[str]]:
        layout = self.form.layout or self.form.required
        return [row.split() for row in layout.split("|")]

    @property
    def further(self) -> list[str]:
        placed = {name for row in self.rows for name in row} | self.form.implies.keys()
        return [name for name in self._names() if name in self.form.fields - placed]

    @property
    def elsewhere(self) -> list[str]:
        """The fields of the other forms, which keep their text and count for nothing."""
        shown = self.form.fields - self.form.implies.keys()
        return [name for name in self._names() if name not in shown]

    def given(self, typed: Mapping[str, str]) -> dict[str, str]:
        names = [name for name in self._names() if name in self.form.fields]
        return {name: typed[name] for name in names if typed.get(name)} | dict(self.form.implies)

    def fingerprint(self, typed: Mapping[str, str]) -> str:
        """What tells whether the numbers to be saved are those whose ratio was shown."""
        return hashlib.sha256(repr(sorted(self.given(typed).items())).encode()).hexdigest()[:16]

    @staticmethod
    def _names() -> list[str]:
        return [field.name for field in fields_of(Group.SUMMARY)]

"""The part of a form that takes a result's numbers, made from the ledger's list of forms."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from evidence.forms.catalogue import FORMS, PAIRED, Form
from evidence.records.fields import Group, fields_of

# The fields to show at once, row by row, where the required ones alone would not do.
_IN_VIEW = {
    "two groups": "n1 mean1 sd1 | n2 mean2 sd2",
    "paired means": "mean1 sd1 | mean2 sd2 | n r sd_diff",
    "counts": "events1 n1 | events2 n2",
    "two fits": "sse1 k1 | sse2 k2 | n design direction",
    "two R²": "rsq1 k1 | rsq2 k2 | n design direction",
    "reported test": "stat design direction | n n1 n2",
    "estimate": "estimate metric se | ci_low ci_high | n n1 n2",
}


@dataclass(frozen=True)
class Numbers:
    """One summary form. No form that names a file is offered: the path would be the server's."""

    form: Form

    @classmethod
    def named(cls, name: str | None) -> "Numbers":
        return cls(next((form for form in FORMS if form.name == name), FORMS[0]))

    @property
    def choices(self) -> list[str]:
        return [form.name for form in FORMS]

    @property
    def rows(self) -> list[list[str]]:
        layout = _IN_VIEW.get(self.form.name, " ".join(self.form.required))
        return [row.split() for row in layout.split("|")]

    @property
    def further(self) -> list[str]:
        placed = {name for row in self.rows for name in row} | self._implied.keys()
        return [name for name in self._names() if name in self.form.fields - placed]

    @property
    def elsewhere(self) -> list[str]:
        """The fields of the other forms, which keep their text and count for nothing."""
        shown = self.form.fields - self._implied.keys()
        return [name for name in self._names() if name not in shown]

    def given(self, typed: Mapping[str, str]) -> dict[str, str]:
        names = [name for name in self._names() if name in self.form.fields]
        return {name: typed[name] for name in names if typed.get(name)} | self._implied

    def fingerprint(self, typed: Mapping[str, str]) -> str:
        """What tells whether the numbers to be saved are those whose ratio was shown."""
        return hashlib.sha256(repr(sorted(self.given(typed).items())).encode()).hexdigest()[:16]

    @property
    def _implied(self) -> dict[str, str]:
        return {"design": "within"} if self.form is PAIRED else {}

    @staticmethod
    def _names() -> list[str]:
        return [field.name for field in fields_of(Group.SUMMARY)]

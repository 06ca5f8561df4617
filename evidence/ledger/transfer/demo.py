"""`demo`: the sample ledger, built from the published figures that ship with the package."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import orjson

from evidence.errors import InputError
from evidence.ledger.contents.effects import Describing
from evidence.ledger.synthesis.reporting import LabReport, Report, Reporting
from evidence.ledger.transfer.importing import Importing
from evidence.records.base import Record
from evidence.records.resources import shipped_folder

DEMO_LEDGER = "evidence-demo.db"
_AUTHOR = "evidence demo"


@dataclass(frozen=True, repr=False)
class Demo(Record):
    """Where the sample ledger is, a report on each of its effects, and one of them in full."""

    rows_field: ClassVar[str] = "effects"

    ledger: str
    created: bool
    effects: tuple[Report, ...]
    example: Report

    @property
    def lab(self) -> LabReport:
        return LabReport(self.effects, self.example.provenance)


class Demonstrating(Describing, Reporting, Importing):
    @classmethod
    def demo(cls, db: str | os.PathLike[str] | None = None) -> Demo:
        """Build the sample ledger and report on it. EVIDENCE_DB is ignored, and a ledger that
        exists is never written to."""
        ledger = cls(db or DEMO_LEDGER, author=_AUTHOR)
        if created := not ledger._database.exists():
            folder = shipped_folder("sample_db")
            for file in sorted(folder.glob("*.csv")):
                ledger.import_(file)
            for effect, facts in orjson.loads(Path(folder, "effects.json").read_bytes()).items():
                ledger.effect(effect, **facts)
        with ledger._reading() as snapshot:
            if snapshot.entries([1])["author"] != [_AUTHOR]:
                raise InputError(
                    f"{ledger.location} is not the sample ledger, so the demo leaves it alone. "
                    "Name a new file with `db`."
                )
        return Demo(ledger.location, created, ledger.report().effects, ledger.report("brain-image"))

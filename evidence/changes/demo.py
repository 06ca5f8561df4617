"""`demo`: the sample ledger, built from the published figures that ship with the package."""

import os
from pathlib import Path

import orjson

from evidence.analysis.report import report_on
from evidence.changes.effect import effect
from evidence.changes.import_ import import_
from evidence.errors import InputError
from evidence.records.report import Demo
from evidence.records.resources import shipped_folder
from evidence.store.access import Store

DEMO_LEDGER = "evidence-demo.db"
_AUTHOR = "evidence demo"


def demo(db: str | os.PathLike[str] | None) -> Demo:
    store = Store(db or DEMO_LEDGER, _AUTHOR)
    if created := not store.database.exists():
        folder = shipped_folder("sample_db")
        for file in sorted(folder.glob("*.csv")):
            import_(store, file, {})
        for name, facts in orjson.loads(Path(folder, "effects.json").read_bytes()).items():
            effect(store, name, facts)
    with store.reading() as snapshot:
        if snapshot.entries([1])["author"] != [_AUTHOR]:
            raise InputError(
                f"{store.location} is not the sample ledger, so the demo leaves it alone. "
                "Name a new file with `db`."
            )
        effects = report_on(snapshot, None).effects
        [example] = report_on(snapshot, "brain-image", steps=True).effects
    return Demo(store.location, created, effects, example)

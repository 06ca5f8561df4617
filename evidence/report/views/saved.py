"""The view of `plot` and `report --output`."""

from pathlib import PurePath

from evidence.records.notation import counted
from evidence.records.saved import Saved
from evidence.report import parts
from evidence.report.blocks import Block


def saved_view(saved: Saved) -> list[Block]:
    beside = ""
    if saved.figures:
        beside = (
            f", and {counted(len(saved.figures), 'figure')} in {PurePath(saved.figures[0]).parent}"
        )
    return parts.notes(f"Wrote {saved.path}{beside}.", saved.caption, *saved.notes)

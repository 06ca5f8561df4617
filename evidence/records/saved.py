"""What `plot` and `report --output` wrote."""

from evidence.records.base import Record


class Saved(Record):
    """`figures` are the files that a document at `path` refers to."""

    path: str
    figures: tuple[str, ...]
    caption: str | None
    notes: tuple[str, ...]

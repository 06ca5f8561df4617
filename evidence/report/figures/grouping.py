"""An effect's samples divided by a column, for a forest with a section for each value."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from evidence.errors import InputError, nearest
from evidence.records import values
from evidence.records.base import Columns
from evidence.records.notation import yes_or_no
from evidence.records.report import Provenance, Report
from evidence.report.figures.subjects import steps_of

if TYPE_CHECKING:
    from evidence.ledger import Ledger

MOST_GROUPS = 20
_SIZES = ("effect", "yi", "vi", "sei", "ni", "metric")
_EXPOSURE = {"Unselected": True, "Open to selection": False}


@dataclass(frozen=True)
class Grouping:
    """`groups` has each group's title and its places among the report's steps."""

    column: str
    groups: dict[str, list[int]]


def by_column(ledger: "Ledger", report: Report, name: str) -> Grouping:
    """The samples that have a size, by a column or moderator on which their results agree."""
    steps = steps_of(report)
    sized = [at for at, step in enumerate(steps) if step.se]
    if (key := values.name_key(name)) == "unselected":
        found = {t: [at for at in sized if steps[at].unselected == v] for t, v in _EXPOSURE.items()}
        return Grouping(key, {title: places for title, places in found.items() if places})
    columns = sample_columns(ledger, report.effect, report.provenance)
    known = {values.name_key(column): column for column in columns}
    if key not in known:
        hint = nearest(name, known.values())
        raise InputError(f'No sample here has a column or moderator "{name}" for `by`.{hint}')
    column, places = known[key], dict[Any, list[int]]()
    for at, value in zip(sized, columns[column], strict=True):
        places.setdefault(value, []).append(at)
    titles: dict[str, list[int]] = {}
    spellings: dict[str, str] = {}
    for value in sorted(places, key=lambda v: (v is None, isinstance(v, str), v)):
        title = f"{column}: {_written(value)}"
        titles.setdefault(spellings.setdefault(values.name_key(title), title), []).extend(
            places[value]
        )
    if len(titles) > MOST_GROUPS:
        raise InputError(
            f'"{column}" has {len(titles):,} values here, and `by` draws at most {MOST_GROUPS}.'
        )
    return Grouping(column, {title: sorted(each) for title, each in titles.items()})


def sample_columns(ledger: "Ledger", effect: str, made: Provenance) -> Columns:
    """The columns and moderators that describe each sample that has a size."""
    table = ledger.export(effect, table="metafor", where=made.where, as_of=made.entry)
    return {name: cells for name, cells in table.columns.items() if name not in _SIZES}


def _written(value: object) -> str:
    if isinstance(value, bool):
        return yes_or_no(value)
    return "blank or mixed" if value is None else values.text(value)

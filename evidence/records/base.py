"""What all results share: they are frozen, and turn into JSON and data frames."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast, dataclass_transform, overload

import orjson

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item", bound="Record")
Row = dict[str, Any]
Columns = dict[str, list[Any]]


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Record:
    """The base of every result. A subclass is a frozen dataclass.

    None stands for what is undefined. A name that Python reserves ends in "_", which JSON and
    data frames drop. `rows_field` names the attribute that `to_frame` lays out, and
    `python_only` those that JSON leaves out; it leaves out `omitted_if_none` where they are None.
    """

    rows_field: ClassVar[str | None] = None
    python_only: ClassVar[tuple[str, ...]] = ()
    omitted_if_none: ClassVar[tuple[str, ...]] = ()
    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        # Comparison is inherited, since compiling it for each class would slow every command.
        dataclasses.dataclass(frozen=True, repr=False, eq=False, kw_only=kw_only)(cls)

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def to_json(self, *, indent: bool = False) -> str:
        return self._json_bytes(indent=indent).decode()

    def _json_bytes(self, *, indent: bool = False) -> bytes:
        options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_SERIALIZE_NUMPY
        return orjson.dumps(self, _plain, options | (orjson.OPT_INDENT_2 * indent))

    def to_dict(self) -> dict[str, Any]:
        """The same as `to_json`, as dicts and lists."""
        plain: dict[str, Any] = orjson.loads(self._json_bytes())
        return plain

    def to_frame(self) -> "pd.DataFrame":
        """The result's rows or, where it has none, the result as one row."""
        rows = getattr(self, self.rows_field) if self.rows_field else None
        return _frame([self] if rows is None else rows)

    def __repr__(self) -> str:
        shown = (
            f"{field.name}={brief(value)}"
            for field in dataclasses.fields(self)
            if field.repr and (value := getattr(self, field.name)) is not None
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    def __str__(self) -> str:
        # print and Jupyter ask the object itself, so these calls go up the layers, by name.
        return str(import_module("evidence.report.notebook").as_text(self))

    def _repr_html_(self) -> str:
        return str(import_module("evidence.report.notebook").as_html(self))


class Rows(Sequence[Item]):
    """Flat records kept as columns, and made into objects only when they are looked at.

    A column is a list or a NumPy array.
    """

    def __init__(self, kind: type[Item], columns: Mapping[str, Any]) -> None:
        self._kind = kind
        self._columns = [columns[name] for name in _names(kind)]
        self._span = range(len(self._columns[0]))

    def __len__(self) -> int:
        return len(self._span)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        if isinstance(index, slice):
            part = object.__new__(type(self))
            part._kind, part._columns, part._span = self._kind, self._columns, self._span[index]
            return part
        at = self._span[index]
        return self._kind(*(values[0] for values in self._cut(range(at, at + 1))))

    def __iter__(self) -> Iterator[Item]:
        return map(self._kind, *self._cut())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} × {self._kind.__name__}>"

    def _repr_html_(self) -> str:
        return str(import_module("evidence.report.notebook").rows_as_html(self))

    def columns(self) -> Columns:
        return dict(zip(_names(self._kind).values(), self._cut(), strict=True))

    def to_frame(self) -> "pd.DataFrame":
        return _frame(self)

    def _cut(self, span: range | None = None) -> list[list[Any]]:
        span = self._span if span is None else span
        # A reversed span ends at -1, which a slice would count from the other end.
        cut = (
            slice(span.start, span.stop if span.stop >= 0 else None, span.step)
            if span
            else slice(0)
        )
        parts = [column[cut] for column in self._columns]
        return [
            p if type(p) is list else list(p) if type(p) is range else p.tolist() for p in parts
        ]


def _public_names(kind: type[Record]) -> dict[str, str]:
    """Each attribute with its name outside Python."""
    return {field.name: field.name.rstrip("_") for field in dataclasses.fields(kind)}


_names = cast(Callable[[type[Record]], dict[str, str]], cache(_public_names))


def _plain(value: Any) -> object:
    if type(value) is Rows:
        return list(_dicts(tuple(_names(value._kind).values()), value._cut()))
    plain = vars(value).copy()
    for name in value.python_only:
        del plain[name]
    for name in value.omitted_if_none:
        if plain[name] is None:
            del plain[name]
    if _has_reserved_name(value.__class__):
        return {name.rstrip("_"): item for name, item in plain.items()}
    return plain


@cache
def _has_reserved_name(kind: Any) -> bool:
    return any(name != public for name, public in _names(kind).items())


def _frame(rows: Sequence[Record]) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(rows, Rows):
        return pd.DataFrame(rows.columns())
    return pd.json_normalize([row.to_dict() for row in rows], sep="_")


def brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple | list):
        if value and isinstance(value[0], Record):
            return f"<{len(value)} × {type(value[0]).__name__}>"
        return f"({', '.join(map(brief, value))})"
    return repr(value)


def rows_of(columns: Columns) -> Iterator[Row]:
    return _dicts(tuple(columns), columns.values())


def _dicts(names: tuple[str, ...], columns: Iterable[list[Any]]) -> Iterator[Row]:
    return map(dict, map(zip, repeat(names), zip(*columns, strict=True)))


def from_json(stored: str | None) -> dict[str, Any]:
    """A result's `input`, `details` or `moderators`."""
    return orjson.loads(stored) if stored else {}


def to_json(mapping: object) -> str | None:
    return orjson.dumps(mapping, option=orjson.OPT_SERIALIZE_NUMPY).decode() if mapping else None

"""The one loader: the results of one effect or of all, as arrays in the order of the steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.analysis import outdated, shared_groups
from evidence.analysis.counts import COUNT_COLUMNS, with_counts_as_asked
from evidence.analysis.exposure import with_exposure
from evidence.analysis.registered import Frozen, frozen_of, set_aside
from evidence.records.base import Columns
from evidence.records.fields import ACTIVE, DEFAULT_CORRECTION
from evidence.records.filters import Filter, Scope
from evidence.records.report import Provenance
from evidence.records.values import name_key, name_order
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.store import lookup
from evidence.store.snapshot import Snapshot
from evidence.version import __version__

Objects = NDArray[np.object_]
# Up to this many effects are read by index. More must be all that the ledger has.
FEW_EFFECTS = 50
_ALWAYS = (
    *("id", "effect_id", "study_id", "sample_id", "state", "study_state", "study", "date"),
    *("is_primary", "role", "metric", "participants", "n", "estimate", "variance"),
    *("g_raw_score", "g_raw_score_variance", "preregistered", "unselected"),
    *("design", *shared_groups.COLUMNS),
)
RAW_COLUMNS = ("difference", "difference_variance")
# What a test against a fixed size needs. They are always read where an effect has a smallest size.
PRIOR_COLUMNS = ("t", "df", "n_effective", "sd_error", "k2", *RAW_COLUMNS)
DEFAULT_SCOPE = Scope(DEFAULT_CORRECTION, (), None)


@dataclass(frozen=True)
class Reason:
    """Why a result is left out: a code for programs, and words for people."""

    code: str
    text: str

    def where(self, chosen: Bools, otherwise: Objects | None = None) -> Objects:
        return np.where(chosen, np.array(self), np.array(otherwise))


@dataclass(frozen=True)
class Holdings:
    """Effects in order of name; results by effect, then date (undated last), then entry."""

    effects: Columns
    provenance: Provenance
    effect: Ints  # each result's place in `effects`
    excluded: Objects  # the `Reason` that a result counts nowhere, or None
    _columns: Columns
    _order: Ints
    sharing: shared_groups.Sharing
    outdated: frozenset[int]  # ids of results that are stored as a wrong formula gave them
    as_stored: bool  # whether those have been left so, for a report of the past
    _merged_rows: Ints | None = None
    plans: Sequence[Frozen] = ()
    _merged: Mapping[str, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.effect)

    def __getitem__(self, name: str) -> Objects:
        column = self._columns[name]
        return np.fromiter(column, object, len(column))[self._order]

    def numbers(self, name: str) -> Floats:
        """A numeric or yes/no column, with NaN for a blank."""
        column = self._columns[name]
        values = np.fromiter(column, np.float64, len(column))[self._order]
        if name in self._merged:
            values[self._merged_rows] = self._merged[name]
        return values

    def with_merged(self, rows: Ints, numbers: Mapping[str, Floats]) -> "Holdings":
        """A copy whose `numbers` for these arms are those of the arms together."""
        return replace(self, _merged_rows=rows, _merged=numbers)

    @property
    def unmerged(self) -> "Holdings":
        return replace(self, _merged_rows=None, _merged={})

    @property
    def arms(self) -> Floats:
        """How many results each one's numbers were merged from."""
        counts = np.ones(len(self))
        if self._merged:
            counts[self._merged_rows] = self._merged["arms"]
        return counts

    @property
    def correction(self) -> str:
        return self.provenance.correction

    @cached_property
    def retracted(self) -> Bools:
        return np.asarray((self["state"] != ACTIVE) | (self["study_state"] != ACTIVE))

    @property
    def included(self) -> Bools:
        return ~self.excluded.astype(bool)

    @property
    def sample(self) -> Ints:
        """A number that results share when they have the same effect and sample.

        Samples that share a group are one. The column `logged_sample_id` tells them apart.
        """
        ids: Ints = self.numbers("sample_id").astype(np.int64)
        return self.effect << 32 | ids

    def without(self, where: Bools, reason: Reason) -> "Holdings":
        """A copy with these results excluded too. An earlier reason is kept."""
        return replace(self, excluded=reason.where(where & self.included, self.excluded))

    def passes(self, *filters: Filter) -> Bools:
        """Which results meet all these conditions."""
        each = (condition.passes(self._columns)[self._order] for condition in filters)
        return np.asarray(np.all([np.ones(len(self), bool), *each], axis=0))

    def filtered(self, filters: Iterable[Filter], sparing: Bools | bool = False) -> "Holdings":
        holdings = self
        for each in filters:
            reason = Reason("filtered", f"outside the filter {each.settled(self._columns)}")
            holdings = holdings.without(~(self.passes(each) | sparing), reason)
        return holdings


def load(
    snapshot: Snapshot,
    effect: str | Sequence[str] | None,
    scope: Scope,
    columns: Iterable[str] = (),
    *,
    filtered: bool = True,
) -> Holdings:
    """The results of one effect, several or all, with any further `columns` of `Snapshot.results`.

    Retracted results are held but excluded, and so are those outside the filters if `filtered`.
    """
    effects = read_effects(snapshot, effect)
    names = [*_ALWAYS, f"log_lr_{scope.correction}", *columns, *(f.column for f in scope.filters)]
    names += PRIOR_COLUMNS * any(effects["smallest"] + effects["smallest_d"])
    names += COUNT_COLUMNS * any(effects["counts_as"])
    few = effects["id"] if len(effects["id"]) <= FEW_EFFECTS else None
    results = snapshot.results(dict.fromkeys(names), effect_id=few)
    corrections = outdated.corrections(snapshot, results)
    as_stored = scope.as_of is not None or snapshot.entry < snapshot.last_entry
    if corrections and not as_stored:
        results = outdated.with_corrections(results, corrections)
    results = with_counts_as_asked(effects, with_exposure(snapshot, effects, results))
    places = {identity: at for at, identity in enumerate(effects["id"])}
    place = np.array([places[identity] for identity in results["effect_id"]], dtype=np.int64)
    order = np.lexsort(np.array([results["id"], _date_ranks(results["date"]), place], np.int64))
    scope = replace(scope, filters=tuple(each.settled(results) for each in scope.filters))
    nothing, provenance = np.full(len(order), None, object), provenance_of(snapshot, scope)
    results, sharing = shared_groups.find(snapshot, results, order)
    holdings = Holdings(
        effects,
        provenance,
        place[order],
        nothing,
        results,
        order,
        sharing,
        frozenset(corrections),
        as_stored,
    )
    holdings = holdings.without(holdings.retracted, Reason("retracted", "retracted"))
    holdings = holdings.filtered(scope.filters) if filtered else holdings
    if plans := frozen_of(snapshot, effects["id"]):
        aside = set_aside(snapshot, plans, set(holdings["id"][holdings.included]))
        reason = Reason("deviation", "a deviation from the registered analysis")
        holdings = holdings.without(np.isin(holdings.numbers("id"), aside), reason)
    return replace(holdings, plans=plans)


def read_effects(snapshot: Snapshot, effect: str | Sequence[str] | None) -> Columns:
    """The rows of one effect, or of several or all in order of name."""
    if isinstance(effect, str):
        return {name: [value] for name, value in lookup.find(snapshot, "effects", effect).items()}
    effects = snapshot.current("effects", name_key=effect and list(map(name_key, effect)))
    order = sorted(range(len(effects["id"])), key=lambda at: name_order(effects["name"][at]))
    return {name: [column[at] for at in order] for name, column in effects.items()}


def provenance_of(snapshot: Snapshot, scope: Scope) -> Provenance:
    [digest] = snapshot.entries([snapshot.entry])["hash"] or [None]
    where = tuple(map(str, scope.filters))
    return Provenance(snapshot.entry, digest, __version__, scope.correction, where)


def _date_ranks(dates: list[str | None]) -> list[int]:
    ranks: dict[Any, int] = {d: at for at, d in enumerate(sorted(filter(None, set(dates))))}
    return [ranks.get(date, len(ranks)) for date in dates]


def nulled(values: NDArray[Any]) -> list[Any]:
    """An array as a list for records, with None for NaN."""
    return with_none(values).tolist()  # type: ignore[no-any-return]


def with_none(values: NDArray[Any]) -> NDArray[Any]:
    """The same as an array, which stays compact if nothing is NaN."""
    if values.dtype.kind == "f" and (unknown := ~np.isfinite(values)).any():
        values = np.where(unknown, None, values)  # type: ignore[call-overload]
    return values

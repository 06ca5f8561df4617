"""What the ledger holds for one effect or for all, as arrays in the order of the steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidence.records.base import Columns
from evidence.records.fields import ACTIVE, RETRACTED
from evidence.records.filters import Filter
from evidence.records.report import Provenance
from evidence.records.values import name_key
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
    *("g_raw_score", "g_raw_score_variance"),
)


@dataclass(frozen=True)
class Holdings:
    """Effects in order of name; results by effect, then date (undated last), then entry."""

    effects: Columns
    correction: str
    effect: Ints  # each result's place in `effects`
    excluded: Objects  # why a result is retracted or filtered out, or None
    _columns: Columns
    _order: Ints

    def __len__(self) -> int:
        return len(self.effect)

    def __getitem__(self, name: str) -> Objects:
        column = self._columns[name]
        return np.fromiter(column, object, len(column))[self._order]

    def numbers(self, name: str) -> Floats:
        """A numeric or yes/no column, with NaN for a blank."""
        return np.array(self._columns[name], dtype=np.float64)[self._order]

    @property
    def included(self) -> Bools:
        return ~self.excluded.astype(bool)

    @property
    def sample(self) -> Ints:
        """A number that results share when they have the same effect and sample."""
        ids: Ints = self.numbers("sample_id").astype(np.int64)
        return self.effect << 32 | ids

    def without(self, where: Bools, reason: str) -> "Holdings":
        """The same, with more results left out."""
        fresh = where & self.included
        return replace(self, excluded=np.where(fresh, reason, self.excluded))

    def passes(self, *filters: Filter) -> Bools:
        """Which results meet all these conditions."""
        each = (condition.passes(self._columns)[self._order] for condition in filters)
        return np.asarray(np.all([np.ones(len(self), bool), *each], axis=0))

    def filtered(self, filters: Iterable[Filter], sparing: Bools | bool = False) -> "Holdings":
        holdings = self
        for each in filters:
            holdings = holdings.without(
                ~(self.passes(each) | sparing), f"outside the filter {each}"
            )
        return holdings


def read_effects(snapshot: Snapshot, effect: str | Sequence[str] | None) -> Columns:
    """One effect; or several or all, in order of name."""
    if isinstance(effect, str):
        return {name: [value] for name, value in lookup.find(snapshot, "effects", effect).items()}
    effects = snapshot.current("effects", name_key=effect and list(map(name_key, effect)))
    order = sorted(range(len(effects["id"])), key=effects["name_key"].__getitem__)
    return {name: [column[at] for at in order] for name, column in effects.items()}


def read_holdings(
    snapshot: Snapshot,
    effects: Columns,
    correction: str,
    filters: Sequence[Filter] = (),
    columns: Iterable[str] = (),
) -> Holdings:
    """The results of `read_effects`' effects, with any further `columns` of `Snapshot.results`."""
    names = [*_ALWAYS, f"log_lr_{correction}", *columns, *(f.column for f in filters)]
    few = effects["id"] if len(effects["id"]) <= FEW_EFFECTS else None
    results = snapshot.results(dict.fromkeys(names), effect_id=few)
    places = {identity: at for at, identity in enumerate(effects["id"])}
    effect = np.array([places[identity] for identity in results["effect_id"]], dtype=np.int64)
    order = np.lexsort(np.array([results["id"], _date_ranks(results["date"]), effect], np.int64))
    nothing = np.full(len(order), None, object)
    holdings = Holdings(effects, correction, effect[order], nothing, results, order)
    retracted = (holdings["state"] != ACTIVE) | (holdings["study_state"] != ACTIVE)
    return holdings.without(retracted, RETRACTED).filtered(filters)


def provenance_of(snapshot: Snapshot, correction: str, filters: Iterable[Filter]) -> Provenance:
    hashes = snapshot.entries([snapshot.entry])["hash"]
    where = tuple(map(str, filters))
    return Provenance(snapshot.entry, hashes[0] if hashes else None, __version__, correction, where)


def _date_ranks(dates: list[str | None]) -> list[int]:
    ranks: dict[Any, int] = {d: at for at, d in enumerate(sorted(filter(None, set(dates))))}
    return [ranks.get(date, len(ranks)) for date in dates]


def nulled(values: NDArray[Any]) -> list[Any]:
    """An array as a list for records, with None for NaN."""
    if values.dtype.kind == "f" and (unknown := ~np.isfinite(values)).any():
        values = np.where(unknown, None, values)  # type: ignore[call-overload]
    return values.tolist()  # type: ignore[no-any-return]

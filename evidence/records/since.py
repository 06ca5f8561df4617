"""What `since` returns."""

from dataclasses import field

from evidence.records.base import Record
from evidence.records.report import PooledEstimate, Provenance


class EffectChange(Record):
    """An effect now and before. `reading_before` is None for one that is new."""

    effect: str
    reading_changed: bool
    reading_before: str | None
    reading: str
    sentence: str
    samples_before: int
    samples: int
    log_lr_before: float | None
    log_lr: float | None
    rivals_before: int
    rivals: int
    log_bf_before: float | None
    log_bf: float | None
    log_bf_adjusted_before: float | None
    log_bf_adjusted: float | None
    pooled_before: PooledEstimate | None
    pooled: PooledEstimate | None


class ResultChange(Record):
    """`change` is "added", "amended", "retracted", "restored" or "removed"."""

    change: str
    result: int
    effect: str
    study: str
    date: str | None
    n: int | None
    log_lr: float | None


class RegistrationChange(Record):
    """`change` is "registered", "plan changed", "reopened", "abandoned" or "overdue"."""

    change: str
    effect: str
    study: str
    planned_n: int | None
    achieved_n: int | None
    due: str | None
    reason: str | None


class Changes(Record):
    """The difference between the ledger at `since_entry` and at the entry of `provenance`."""

    rows_field = "effects"

    effect: str | None
    since: str
    since_entry: int
    effects: tuple[EffectChange, ...]
    unchanged: int
    results: tuple[ResultChange, ...]
    registrations: tuple[RegistrationChange, ...]
    provenance: Provenance = field(repr=False)

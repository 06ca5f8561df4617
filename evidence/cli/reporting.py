"""`report` and `combine`."""

from typing import Annotated

from evidence.cli.options import (
    AnyEffect,
    AsOf,
    Correction,
    Db,
    Json,
    emit,
    ledger,
    option,
    switch,
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def report(
    effect: AnyEffect = None,
    *,
    steps: Annotated[
        bool, switch("steps", "With no effect named, add every effect's steps.")
    ] = False,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """The cumulative evidence for one effect, or a line for each.

    \b
    Example:
      evidence report brain-image
    """
    found = ledger(db).report(effect, steps=steps, correction=correction, where=where, as_of=as_of)
    emit(found, as_json)


@with_filters
def combine(
    effect: AnyEffect = None,
    *,
    lr: Annotated[
        list[str] | None,
        option("lr", "RATIO", "A corrected ratio, in place of an effect. Repeatable."),
    ] = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Multiply independent likelihood ratios.

    \b
    Examples:
      evidence combine brain-image
      evidence combine --lr 10 --lr 2
    """
    found = ledger(db).combine(effect, lr=lr or (), correction=correction, where=where, as_of=as_of)
    emit(found, as_json)


COMMANDS = (report, combine)

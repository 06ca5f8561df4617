"""`replicate`."""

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
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def replicate(
    effect: AnyEffect = None,
    *,
    prior: Annotated[str | None, option("prior", "SIZE", "The prior size in raw units.")] = None,
    prior_d: Annotated[str | None, option("prior_d", "D", "The prior size as a d.")] = None,
    against: Annotated[str | None, option("against", "STUDY", "The study that gives it.")] = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Test whether a prior effect size was replicated.

    By default the prior is the pooled estimate of the effect's original studies. With no
    effect, it prints a scoreboard of all that have an original and a replication.

    \b
    Examples:
      evidence replicate brain-image
      evidence replicate typeface --prior 4
      evidence replicate
    """
    found = ledger(db).replicate(
        effect,
        prior=prior,
        prior_d=prior_d,
        against=against,
        correction=correction,
        where=where,
        as_of=as_of,
    )
    emit(found, as_json)


COMMANDS = (replicate,)

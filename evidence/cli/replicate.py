"""`replicate`."""

from evidence.cli.console import emit, ledger
from evidence.cli.options import (
    Against,
    AnyEffect,
    AsOf,
    Correction,
    Db,
    Json,
    Prior,
    PriorD,
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def replicate(
    effect: AnyEffect = None,
    *,
    prior: Prior = None,
    prior_d: PriorD = None,
    against: Against = None,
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

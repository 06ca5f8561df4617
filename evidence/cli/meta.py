"""`meta`."""

from typing import Annotated

from evidence.cli.console import emit, ledger
from evidence.cli.options import (
    AsOf,
    Correction,
    Db,
    EffectName,
    Json,
    option,
    switch,
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def meta(
    effect: EffectName,
    *,
    method: Annotated[
        str, option("method", "reml|ml|dl|pm|common", "How to estimate τ²; reml unless given.")
    ] = "reml",
    knapp_hartung: Annotated[
        bool, switch("knapp-hartung", "Knapp-Hartung intervals and tests, in place of Wald.")
    ] = False,
    robust: Annotated[
        bool, switch("robust", "Use every result, with errors clustered by sample.")
    ] = False,
    raw: Annotated[bool, switch("raw", "Pool differences in their own units.")] = False,
    moderator: Annotated[
        list[str] | None,
        option("moderator", "NAME", "A column to test as a moderator. Repeatable."),
    ] = None,
    factor: Annotated[
        list[str] | None,
        option("factor", "NAME", "A moderator whose numbers are labels. Repeatable."),
    ] = None,
    together: Annotated[
        bool, switch("together", "Fit the moderators in one model, not one each.")
    ] = False,
    prior_scale: Annotated[
        list[str] | None,
        option("prior_scale", "D", "A further prior scale for the Bayes factors. Repeatable."),
    ] = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """A full meta-analysis: heterogeneity, moderators and bias.

    \b
    Examples:
      evidence meta brain-image
      evidence meta red-attraction-males --moderator preregistered
      evidence meta brain-image --method dl --raw --role replication
    """
    found = ledger(db).meta(
        effect,
        method=method,
        knapp_hartung=knapp_hartung,
        robust=robust,
        raw=raw,
        moderator=moderator or (),
        factor=factor or (),
        together=together,
        prior_scale=prior_scale or (),
        correction=correction,
        where=where,
        as_of=as_of,
    )
    emit(found, as_json)


COMMANDS = (meta,)

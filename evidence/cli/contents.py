"""`list`, `show` and `effect`."""

from typing import Annotated

from evidence.cli.console import emit, ledger
from evidence.cli.log import Curve, PriorOdds, PriorProbability, Scale
from evidence.cli.options import (
    AnyEffect,
    AsOf,
    Correction,
    Db,
    EffectName,
    Json,
    Reason,
    argument,
    option,
    switch,
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def list_(
    effect: AnyEffect = None,
    *,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List the results of one effect, or of all.

    \b
    Example:
      evidence list brain-image --role original
    """
    emit(ledger(db).list(effect, correction=correction, where=where, as_of=as_of), as_json)


def show(
    what: Annotated[str, argument("RESULT|STUDY", "A result's number, or a study's name.")],
    scale: Scale = None,
    prior_probability: PriorProbability = None,
    prior_odds: PriorOdds = None,
    curve: Curve = False,
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show a result or a study: the input, the working and the assumptions.

    Write #3 for result 3 if a study is named 3.

    \b
    Example:
      evidence show 3
    """
    found = ledger(db).show(
        what,
        scale=scale,
        prior_probability=prior_probability,
        prior_odds=prior_odds,
        curve=curve,
        as_of=as_of,
    )
    emit(found, as_json)


def effect(
    effect: EffectName,
    description: Annotated[str | None, option("description", "TEXT", "What is claimed.")] = None,
    positive: Annotated[
        str | None, option("positive", "TEXT", "What a positive difference means.")
    ] = None,
    smallest: Annotated[
        str | None, option("smallest", "SIZE", "The smallest size of interest, in raw units.")
    ] = None,
    smallest_d: Annotated[str | None, option("smallest_d", "D", "The same as a d.")] = None,
    unit: Annotated[
        str | None, option("unit", "SIZE", "The size of one d in raw units, for raw estimates.")
    ] = None,
    rename: Annotated[str | None, option("rename", "NAME", "A new name.")] = None,
    new: Annotated[bool, switch("new", "Add an effect that has no results yet.")] = False,
    reason: Reason = None,
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Show, describe or rename an effect.

    An empty value clears what was set.

    \b
    Example:
      evidence effect typeface --positive "bold is recalled better" --smallest 4
    """
    found = ledger(db).effect(
        effect,
        description=description,
        positive=positive,
        smallest=smallest,
        smallest_d=smallest_d,
        unit=unit,
        rename=rename,
        new=new,
        reason=reason,
        as_of=as_of,
    )
    emit(found, as_json)


COMMANDS = (list_, show, effect)

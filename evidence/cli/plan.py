"""`plan`."""

from typing import Annotated

from evidence.cli.console import emit, ledger
from evidence.cli.options import AnyEffect, AsOf, Correction, Db, Json, option, with_filters
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def plan(
    effect: AnyEffect = None,
    *,
    d: Annotated[str | None, option("d", "SIZE", "The size to plan for, as a d.")] = None,
    dz: Annotated[str | None, option("dz", "SIZE", "The same for pairs or one sample.")] = None,
    r: Annotated[
        str | None, option("r", "R", "The same as a correlation; if within, that of the pairs.")
    ] = None,
    design: Annotated[
        str | None, option("design", "WORD", "between, within, one-sample or correlation.")
    ] = None,
    ratio: Annotated[str, option("ratio", "RATIO", "The ratio to reach; 10 unless given.")] = "10",
    probability: Annotated[
        str, option("probability", "P", "The probability of reaching it; 0.8 unless given.")
    ] = "0.8",
    n: Annotated[
        str | None, option("n", "N", "A study to assess: people, in each group if between.")
    ] = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Find the n for the next study, and what it is likely to show.

    For an effect in the ledger, the size is its smallest size of interest, or else its pooled
    estimate; there is also a forecast of its reading, and its e-value.

    \b
    Examples:
      evidence plan --d 0.4
      evidence plan brain-image --d 0.2 --n 300
    """
    found = ledger(db).plan(
        effect,
        d=d,
        dz=dz,
        r=r,
        design=design,
        ratio=ratio,
        probability=probability,
        n=n,
        correction=correction,
        where=where,
        as_of=as_of,
    )
    emit(found, as_json)


COMMANDS = (plan,)

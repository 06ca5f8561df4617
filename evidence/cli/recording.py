"""`init`, `log` and `calc`."""

from typing import Annotated, Any

from evidence.cli.options import Db, EffectName, Json, emit, ledger, option, pairs, with_fields
from evidence.records.fields import Group


def init(db: Db = None, as_json: Json = False) -> None:
    """Create an empty ledger.

    \b
    Example:
      evidence init --db lab.db
    """
    emit(ledger(db).init(), as_json)


@with_fields(*Group)
def log(
    effect: EffectName,
    fields: dict[str, Any],
    moderator: Annotated[
        list[str] | None, option("moderator", "NAME=VALUE", "Any other fact about it. Repeatable.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Record a result, and see how it moves the effect's evidence.

    Give --study, and the numbers in any one form; evidence calc --help lists the forms.

    \b
    Example:
      evidence log typeface --study "Exp 1" --stat "t(38) = 1.04" --design between
    """
    emit(ledger(db).log(effect, moderators=pairs("moderator", moderator), **fields), as_json)


@with_fields(Group.SUMMARY, Group.TABLE)
def calc(fields: dict[str, Any], as_json: Json = False) -> None:
    """Work out one result's ratios and effect size, with no ledger.

    \b
    Give the numbers in any one form:
      two groups       --n1 --mean1 --sd1 --n2 --mean2 --sd2
      paired means     --design within --n --mean1 --sd1 --mean2 --sd2 --r
      one sample       --n --mean --sd [--null]
      reported test    --stat --design [--n | --n1 --n2] [--direction]
      correlation      --r --n
      two model fits   --sse1 --sse2 (or --rsq1 --rsq2) --k1 --k2 --n
      counts           --events1 --n1 --events2 --n2
      estimate         --estimate --se --metric
      published ratio  --lr
      tables           --anova, --data or --means, with --model1 and --model2

    \b
    Example:
      evidence calc --stat "F(1, 36) = 7.97" --design between --n 40
    """
    emit(ledger(None).calc(**fields), as_json)


COMMANDS = (init, log, calc)

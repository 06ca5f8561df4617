"""`init`, `log` and `calc`."""

from typing import Annotated, Any

from evidence.cli.console import emit, ledger
from evidence.cli.options import Db, EffectName, Json, option, pairs, switch, with_fields
from evidence.records.fields import Group

# What may be asked about a result, besides what is always given.
Scale = Annotated[
    str | None, option("scale", "SIZE", "The Bayes factor's prior scale; 0.707, or 1 for an r.")
]
PriorProbability = Annotated[
    str | None, option("prior_probability", "P", "Of the effect, as 0.2 or 1/2000, to update.")
]
PriorOdds = Annotated[str | None, option("prior_odds", "ODDS", "The same as odds, such as 1:4.")]
Curve = Annotated[bool, switch("curve", "Print the likelihood curve of the effect size.")]
Explain = Annotated[bool, switch("explain", "Print each formula with its values filled in.")]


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
    scale: Scale = None,
    prior_probability: PriorProbability = None,
    prior_odds: PriorOdds = None,
    curve: Curve = False,
    explain: Explain = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Record a result, and see how it moves the effect's evidence.

    Give --study, and the numbers in any one form; evidence calc --help lists the forms.

    \b
    Example:
      evidence log typeface --study "Exp 1" --stat "t(38) = 1.04" --design between
    """
    logged = ledger(db).log(
        effect,
        moderators=pairs("moderator", moderator),
        scale=scale,
        prior_probability=prior_probability,
        prior_odds=prior_odds,
        curve=curve,
        explain=explain,
        **fields,
    )
    emit(logged, as_json)


@with_fields(Group.SUMMARY, Group.TABLE)
def calc(
    fields: dict[str, Any],
    scale: Scale = None,
    prior_probability: PriorProbability = None,
    prior_odds: PriorOdds = None,
    curve: Curve = False,
    explain: Explain = False,
    as_json: Json = False,
) -> None:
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
    Examples:
      evidence calc --stat "F(1, 36) = 7.97" --design between --n 40
      evidence calc --r 0.39 --n 46 --prior-probability 0.2 --curve --explain
    """
    found = ledger(None).calc(
        scale=scale,
        prior_probability=prior_probability,
        prior_odds=prior_odds,
        curve=curve,
        explain=explain,
        **fields,
    )
    emit(found, as_json)


COMMANDS = (init, log, calc)

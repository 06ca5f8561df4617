"""From a figure's name to the records that it needs."""

from typing import TYPE_CHECKING, Any

from evidence.errors import InputError, nearest
from evidence.records.fields import DEFAULT_CORRECTION
from evidence.records.filters import AsOf, Where
from evidence.records.notation import listed
from evidence.records.report import Report
from evidence.records.results import Result
from evidence.report.figures.fits import means
from evidence.report.figures.forests import forest
from evidence.report.figures.funnels import funnel
from evidence.report.figures.grouping import by_column
from evidence.report.figures.likelihoods import likelihood
from evidence.report.figures.moderators import bubble
from evidence.report.figures.readings import cumulative, overview
from evidence.report.figures.replications import replication
from evidence.report.figures.scoreboards import scoreboard
from evidence.report.figures.sheet import Sheet
from evidence.report.figures.trails import trail
from evidence.stats.reading import ESTIMATE_ONLY

if TYPE_CHECKING:
    from evidence.ledger import Ledger

TITLES = {
    "trail": "Evidence trail",
    "forest": "Forest plot",
    "cumulative": "Cumulative forest plot",
    "funnel": "Funnel plot",
    "bubble": "Bubble plot",
    "likelihood": "Likelihood curves",
    "replication": "Original against replication",
    "means": "Condition means and fits",
    "overview": "Lab overview",
}
WITH_A_PRIOR = ("likelihood", "replication")
_OF_A_REPORT = {"trail": trail, "cumulative": cumulative, "funnel": funnel}


def draw(
    ledger: "Ledger",
    name: str,
    effect: str | None = None,
    *,
    result: int | str | None = None,
    by: str | None = None,
    raw: bool = False,
    mark: str | None = None,
    prior: float | str | None = None,
    prior_d: float | str | None = None,
    against: str | None = None,
    correction: str = DEFAULT_CORRECTION,
    where: Where = None,
    as_of: AsOf = None,
) -> Sheet:
    """One of the figures in TITLES. The keywords are those of `report` and `replicate`.

    `by` divides a forest by `unselected`, or by another column or a moderator. `raw` draws it in
    the measure's own units. A bubble plot takes both, and `by` is its moderator. `mark` names a
    study to stand out in a forest.
    """
    if name not in TITLES:
        raise InputError(
            f'There is no figure "{name}".{nearest(name, TITLES)} '
            f"Choose {listed(list(TITLES), 'or')}."
        )
    reading: dict[str, Any] = {"correction": correction, "where": where, "as_of": as_of}
    priors: dict[str, Any] = {"prior": prior, "prior_d": prior_d, "against": against}
    has_prior = any(value is not None for value in priors.values())
    if has_prior and not (effect and name in WITH_A_PRIOR):
        raise InputError("A prior size is for an effect's likelihood and replication figures.")
    if result is not None and name != "means":
        raise InputError("`result` is for the means figure.")
    if (by is not None or raw) and name not in ("forest", "bubble"):
        raise InputError(f"`{'raw' if raw else 'by'}` is for the forest and bubble figures.")
    if name == "means":
        return means(_one_result(ledger, effect, result, reading), correction)
    if name == "overview":
        if effect is not None:
            raise InputError("The overview shows every effect. Leave out the effect's name.")
        return overview(ledger.report(**reading))
    if effect is None and name == "replication":
        return scoreboard(ledger.replicate(**reading))
    if effect is None:
        raise InputError(f"The {name} figure shows one effect. Name it.")
    if name == "replication":
        return replication(ledger.replicate(effect, **priors, **reading))
    if name == "bubble":
        if by is None:
            raise InputError("A bubble plot needs a moderator of numbers. Name it with `by`.")
        return bubble(ledger.meta(effect, moderator=by, raw=raw, **reading))
    if name == "likelihood":
        return likelihood(ledger.curves(effect, **priors, **reading))
    report = ledger.report(effect, raw=raw, **reading)
    if name == "forest":
        return forest(report, None if by is None else by_column(ledger, report, by), mark)
    return _OF_A_REPORT[name](report)


def offered(report: Report) -> list[str]:
    """The names of the figures that have something to show for this effect."""
    sized = [step for step in report.steps or () if step.se]
    tested = sized if report.reading != ESTIMATE_ONLY else []
    worth = {
        "trail": report.log_lr is not None or report.log_bf is not None,
        "forest": bool(sized),
        "cumulative": len(sized) > 1,
        "funnel": len(sized) > 2,
        "likelihood": bool(tested),
        "replication": len({step.role == "original" for step in tested}) == 2,
    }
    return [name for name, is_worth in worth.items() if is_worth]


def _one_result(
    ledger: "Ledger", effect: str | None, number: int | str | None, reading: dict[str, Any]
) -> Result:
    if number is None and effect is None:
        raise InputError("The means figure shows one result. Give its number as `result`.")
    if number is not None and not str(number).removeprefix("#").isdecimal():
        raise InputError(f'`result` must be a number, not "{number}".')
    chosen = None if number is None else int(str(number).removeprefix("#")[:20])
    if effect is not None:
        held = [r.id for r in ledger.list(effect, **reading).results if chosen or not r.retracted]
        if chosen is None and len(held) == 1:
            [chosen] = held
        if chosen not in held:
            raise InputError(
                f'Choose one of the {len(held):,} results of "{effect}" with `result`.',
                terminal="evidence list shows their numbers.",
            )
    found = ledger.show(chosen or 0, as_of=reading["as_of"])
    assert isinstance(found, Result)
    return found

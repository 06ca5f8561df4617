"""What `replicate` leads with: the outcome, whose size is whose, and the ratio that decided it."""

from evidence.analysis.sentences import estimate_phrase, strength
from evidence.records.metrics import METRICS
from evidence.records.notation import favouring, to_one
from evidence.records.replication import Overall, Prior

NOTHING_TO_TEST = "There is no replication to test yet."


def sentence(outcome: str, prior: Prior, overall: Overall, log_lr: float, log_bf: float) -> str:
    """`log_lr` is for a size other than the prior, and `log_bf` for the prior against no effect."""
    metric = METRICS[prior.metric]
    who = f"The {overall.samples:,} replications" if overall.samples > 1 else "The replication"
    # A stated size is given as it was typed, and an estimate with the decimals of the new one.
    size = metric.point(prior.estimate)
    if prior.se is not None:
        size = metric.written(prior.estimate, *overall.pooled.ci)[0]
    expected = f"{metric.shown} = {size}"
    sizes = f"{who} found {estimate_phrase(overall.pooled)}, {_against(prior, expected)}."
    name = "the stated size" if prior.se is None else "the original size"
    opposite = overall.direction == "opposite"

    if outcome in ("failed", "larger"):
        opening = f"The effect is larger than {name}, which is no failure to find it."
        if outcome == "failed":
            how = "has the opposite sign" if opposite else "is weaker"
            if opposite and overall.pooled.covers_zero:
                how = "is weaker, if there is one"
            opening = f"This is a failure to replicate {name}: the new effect {how}."
        differ = (
            f"There is {strength(log_lr)} evidence that the two sizes differ, {to_one(log_lr)}."
        )
        return f"{opening} {sizes} {differ}"

    if outcome == "not found":
        opening = f"The {'expected' if prior.se is None else 'original'} effect was not found."
        found = f"The new data favour no effect over {name}, {to_one(log_bf)}."
    elif outcome == "replicated":
        opening = "The effect is replicated."
        found = f"The new data favour {name} over no effect, {to_one(log_bf)}."
    else:
        opening = "Whether the effect replicates is still open."
        ratio = favouring(log_bf, name)
        found = f"The new data do not tell {name} from no effect ({ratio})."
        if strength(log_bf) != "weak":
            found = f"The new data are {ratio} over no effect, but have the opposite sign."
    there = "There" if prior.se is None else "Given the error in both estimates, there"
    differ = (
        f"{there} is no clear evidence that the two sizes differ "
        f"({favouring(log_lr, 'a difference', 'one size')})."
    )
    return f"{opening} {sizes} {found} {differ}"


def _against(prior: Prior, size: str) -> str:
    if prior.se is None:
        return f"where {size} was expected"
    if prior.source == "study":
        return f'where "{prior.studies[0]}" found {size}'
    count = len(prior.studies)
    return f"where the {f'{count:,} originals' if count > 1 else 'original'} found {size}"

"""What a manuscript says of the replications: their outcome first, and then its grounds."""

from evidence.analysis.sentences import strength
from evidence.records.replication import Replication
from evidence.report.documents.apa_style import Spans, estimate, ratio, say
from evidence.stats.pooling import wald_interval

_OUTCOMES = {
    "failed": "The original effect size failed to replicate.",
    "larger": "The effect was larger in replication than was first found.",
    "not found": "The original effect was not found in replication.",
    "replicated": "The original effect was replicated.",
    "inconclusive": "Whether the original effect replicates remained open.",
}


def result(replication: Replication) -> Spans:
    prior, overall, measures = replication.prior, replication.overall, replication.measures
    assert overall
    assert measures
    first = estimate(prior.metric, prior.estimate, *wald_interval(prior.estimate, prior.se or 0))
    again = estimate(prior.metric, overall.estimate, *overall.pooled.ci)
    tested = f"{overall.samples:,} replications" if overall.samples > 1 else "replication"
    log_lr, log_bf = measures.log_lr_both_errors, measures.log_bf_replication
    differ = overall.verdict != "no clear difference"
    sizes = (
        f"Allowing for the error of both estimates, there was "
        f"{strength(log_lr) if differ else 'no clear'} evidence that they differ, "
        f"λ = {ratio(log_lr)} in favour of {'different sizes' if log_lr >= 0 else 'a single size'}."
    )
    found = (
        f"The replication Bayes factor was {ratio(log_bf)} in favour of "
        f"{'the original effect over none' if log_bf >= 0 else 'no effect over the original one'}."
    )
    return say(
        f"{_OUTCOMES[measures.outcome]} The original estimate was {first}, and that of the "
        f"{tested} was {again}. {f'{sizes} {found}' if differ else f'{found} {sizes}'}"
    )

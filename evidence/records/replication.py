"""What `replicate` and `curves` return."""

from collections.abc import Mapping
from dataclasses import field

from evidence.records.base import Record, Rows
from evidence.records.protocol import Deviation
from evidence.records.report import LeftOut, PooledEstimate, Provenance


class Agreement(Record):
    """One effect's pooled replications against its pooled originals, on the scale `metric`.

    docs/methods/replication.md defines each measure. `shrinkage` is 1 - replication/original.
    """

    effect: str
    outcome: str
    metric: str
    originals: int
    original: float
    original_se: float
    replications: int
    replication: float
    replication_se: float
    shrinkage: float | None
    direction: str
    log_lr_both_errors: float
    log_bf_replication: float
    detectable_size: float
    small_telescopes_p: float
    prediction_low: float
    prediction_high: float
    within_prediction: bool
    p_orig: float
    sceptical_p: float
    sceptical_p_nominal: float


class Measures(Agreement):
    """With the Bayes factors that need a t from every sample, and take them to share one δ."""

    log_bf_replication_from_t: float | None = None
    log_bf_common: float | None = None
    log_bf_common_one_sided: float | None = None


class Prior(Record):
    """The size to be found again, on the scale `metric`. One from studies has an `se`."""

    source: str  # "raw", "standardised", "study" or "originals"
    metric: str
    estimate: float
    se: float | None
    stated: float | None
    studies: tuple[str, ...]


class Attempt(Record, kw_only=True):
    """A size against the prior.

    `log_lr` is for failure, with the prior taken as exact; `log_lr_both_errors` allows for the
    prior's own error where it has one. `verdict` rests on the latter if there is one.
    """

    estimate: float
    se: float
    direction: str
    log_lr: float | None
    log_lr_both_errors: float | None
    log_lr_prior_vs_null: float
    verdict: str  # "failure", "larger" or "no clear difference"


class StudyAttempt(Attempt, kw_only=True):
    """One sample. An original is shown, but is no part of the overall result."""

    study: str
    role: str | None


class Overall(Attempt, kw_only=True):
    samples: int
    pooled: PooledEstimate


class Replication(Record):
    """`outcome` is failed, larger, not found, replicated or inconclusive; None with no test."""

    rows_field = "studies"

    effect: str
    outcome: str | None
    sentence: str
    prior: Prior
    studies: tuple[StudyAttempt, ...]
    overall: Overall | None
    measures: Measures | None
    left_out: tuple[LeftOut, ...]
    provenance: Provenance = field(repr=False)
    deviations: tuple[Deviation, ...] = field(default=(), repr=False)


class Scoreboard(Record):
    """`without_original` and `without_replication` name the effects that cannot be scored."""

    rows_field = "effects"

    sentence: str
    outcomes: Mapping[str, int]
    median_shrinkage: float | None
    effects: Rows[Agreement]
    without_original: tuple[str, ...] = field(repr=False)
    without_replication: tuple[str, ...] = field(repr=False)
    left_out: tuple[LeftOut, ...]
    provenance: Provenance = field(repr=False)


# More samples than this have only their joint curve.
MOST_CURVES = 40


class Curve(Record):
    """The likelihood of one size for so many `samples`, relative to that of the best size."""

    study: str | None
    samples: int
    best: float
    se: float
    sizes: tuple[float, ...] = field(repr=False)
    likelihoods: tuple[float, ...] = field(repr=False)


class Curves(Record):
    """`joint` and `each` are of the samples that test the prior; `originals` is of the others."""

    effect: str
    metric: str | None
    prior: Prior | None
    prior_is_smallest: bool
    log_lr_prior_vs_null: float | None
    joint: Curve | None
    originals: Curve | None
    each: tuple[Curve, ...]
    provenance: Provenance = field(repr=False)

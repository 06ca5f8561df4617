"""What `meta` returns."""

from collections.abc import Mapping
from dataclasses import field

from evidence.records.base import Record, Rows
from evidence.records.metrics import METRICS
from evidence.records.notation import counted
from evidence.records.report import AdjustedEvidence, LeftOut, Part, PooledEstimate, Provenance


class JointTest(Record):
    """That several coefficients are zero: F, or χ² where `df2` is None."""

    statistic: float
    df1: int
    df2: float | None
    p: float


class BayesParts(Record):
    """Log Bayes factors among four models: μ is zero or not, and τ is zero or not."""

    scale: float
    sides: str
    log_bf: float  # either model with an effect, against no effect in any study
    log_bf_common: float  # μ against none, given τ = 0
    log_bf_random: float  # μ against none, given τ > 0
    log_bf_averaged: float  # μ against none, over both models of τ
    log_bf_heterogeneity: float  # τ > 0 against τ = 0, over both models of μ


class Term(Record):
    """An estimate with its 95% interval and two-sided p. `df` is None for a z test."""

    name: str
    estimate: float
    se: float
    ci: tuple[float, float]
    df: float | None
    p: float


Interval = tuple[float, float]


class Heterogeneity(Record):
    """The test of Q, and 95% intervals for τ² and I² where the model has a τ²."""

    q_df: int
    q_p: float
    tau2_ci: Interval | None
    i2_ci: Interval | None


class BackTransformed(Record):
    """The pooled estimate as a correlation, an odds ratio or a ratio."""

    metric: str
    estimate: float
    ci: Interval
    prediction: Interval | None


class SampleInfluence(Record):
    """One sample, and the fit without it. `weight` is a percentage; intervals are Wald."""

    study: str
    result: int
    estimate: float
    se: float
    weight: float
    estimate_without: float
    se_without: float
    ci_low_without: float
    ci_high_without: float
    tau2_without: float
    i2_without: float
    q_without: float
    residual: float
    dffits: float
    cooks_distance: float
    covariance_ratio: float
    influential: bool


class Egger(Record):
    """A positive t means that less precise samples have higher estimates."""

    t: float
    df: int
    p: float


class TrimAndFill(Record):
    """The pooled estimate with `filled` mirrored samples added on one side."""

    filled: int
    side: str
    estimate: float
    se: float
    ci: tuple[float, float]


class SmallStudies(Record):
    """`pet_peese` is whichever of the two the usual rule picks. `conclusion` sums all up."""

    conclusion: str
    enough_samples: bool = False
    egger: Egger | None = None
    pet: Term | None = None
    peese: Term | None = None
    pet_peese: Term | None = None
    trim_and_fill: TrimAndFill | None = None


class LevelVariance(Record):
    """How much true effects vary between the `units` of one level: cluster, sample or result.

    `ci` is a 95% profile-likelihood interval, and `i2` the level's part of I². `variance` is None
    where the data cannot tell it from another level's.
    """

    level: str
    units: int
    variance: float | None
    ci: tuple[float, float] | None
    i2: float | None


class SampleWeight(Record):
    """A sample as the model sees it. The pooled estimate is the mean of these, by `weight` (%).

    Under `robust`, `estimate` is the mean of its `results` as the model weighs them, and `se`
    allows for the variance between them.
    """

    study: str
    cluster: str | None
    role: str | None
    n: int | None
    results: int
    estimate: float
    se: float
    weight: float


class AtRho(Term):
    """The robust estimate when sampling errors within a sample are taken to correlate by `rho`."""

    rho: float


class SelectionModel(Record):
    """The three-parameter selection model, with every sample open to selection.

    `weight` is the chance of being reported for a result that is not significant on that `side`,
    relative to one that is. `lrt` (χ² with 1 df) and `log_lr` (AIC-corrected) test a weight of 1.
    With no fit, `problem` is "too-few", "all-significant", "none-significant" or "no-maximum".
    """

    side: str
    samples: int
    significant: int
    problem: str | None = None
    estimate: float | None = None
    se: float | None = None
    ci: Interval | None = None
    p: float | None = None
    tau2: float | None = None
    weight: float | None = None
    weight_se: float | None = None
    lrt: float | None = None
    lrt_p: float | None = None
    log_lr: float | None = None
    log_lr_uncorrected: float | None = None

    @property
    def caution(self) -> str | None:
        if (fewer := min(self.significant, self.samples - self.significant)) >= 3:
            return None
        return f"With only {counted(fewer, 'sample')} on one side of the cut, it is unreliable."


class AccountWeight(Record):
    """One account of reporting, with its `prior` probability and its posterior `weight`.

    `kind` is "none", "selection" or "inflation". `not_significant` and `opposite` are such results'
    relative chances of being reported, and `inflation` is in standard errors.
    """

    kind: str
    prior: float
    not_significant: float
    opposite: float
    inflation: float
    weight: float


class Level(Term):
    """The mean effect at one value of a moderator, with any others at their averages."""

    samples: int | None
    results: int | None


class Asked(Record):
    """The options that no other field shows. `moderators` says of each whether it is a `factor`."""

    raw: bool
    moderators: Mapping[str, bool]
    together: bool
    prior_scales: tuple[float, ...]


class Datum(Record):
    """An estimate as it enters a model, with the numbers of the groups that it lies in.

    `control`, `arm` and `loading` are those of `stats.nested.sharing_controls`.
    """

    study: str
    estimate: float
    variance: float
    sample: int
    cluster: int
    control: int
    arm: int
    loading: float


class Regression(Record):
    """What a moderator's model was fitted to: these `rows` of `Meta.data`, with these `values`.

    `levels` orders the values of each categorical column. `terms` has the columns that each term
    multiplies, and `tested` is this moderator's. For a slope, `line` has values of the moderator,
    each with the fitted mean and the ends of its interval.
    """

    rows: list[int]
    values: Mapping[str, list[float] | list[str]]
    levels: Mapping[str, list[str]]
    terms: list[tuple[str, ...]]
    tested: tuple[str, ...]
    line: list[list[float]]


class Moderator(Record):
    """`log_lr` sets the model against the same one without this moderator.

    `kind` is "continuous", "categorical" or "interaction". `coefficients` starts with the
    intercept. `levels` has each category, or a continuous moderator's lowest and highest value, or
    each combination of those. `tau2`, `variances`, `i2` and `q` are what the model leaves, and `r2`
    is the percentage of τ² that this moderator removes. `missing` names the studies with no value.
    `doubt` says why robust tests are unreliable: "one-cluster" or "few-df"; or, as "few-samples",
    that AICc leans hard against the moderator.
    """

    python_only = ("regression",)

    name: str
    kind: str
    adjusted_for: tuple[str, ...]
    samples: int
    log_lr: float | None
    log_lr_uncorrected: float | None
    test: JointTest | None
    coefficients: tuple[Term, ...]
    levels: tuple[Level, ...]
    tau2: float
    variances: tuple[LevelVariance, ...]
    i2: float
    q: float
    r2: float | None
    missing: tuple[str, ...]
    remarks: tuple[str, ...]
    doubt: str | None
    regression: Regression = field(repr=False)


class PooledRatio(Record):
    """One mean effect against none, corrected once, with its 1/8 support interval."""

    log_lr: float | None
    log_lr_uncorrected: float
    estimate: float
    support: tuple[float, float]


class PooledBayesFactors(Record):
    """The parts at the default prior scale, and both kinds again at each scale."""

    two_sided: BayesParts
    positive: BayesParts
    by_scale: tuple[BayesParts, ...]


class Variant(Record):
    """What `report` would say of some of the results. `study` names one that was set aside.

    `survives` is None where the variant tests nothing, as it sets aside no result or every one.
    """

    name: str
    study: str | None
    samples: int
    pooled: PooledEstimate | None
    log_lr: float | None
    log_bf: float | None
    log_bf_adjusted: float | None
    reading: str | None
    survives: bool | None


class Meta(Record):
    """A meta-analysis. `reading`, `log_lr`, `log_bf`, `adjusted` and `unselected` are `report`'s.

    `interval` is "wald", "knapp-hartung" or "robust"; `df` and `p` go with it. With more than one
    level, `variances` divides `pooled.tau2` among them. `rho` is None unless it was used. A
    proportion has no null, and so no `p`, ratios or `selection`. `data` is what the model was
    fitted to, and `sample_data` the same with each sample once, which the tests of bias use.
    """

    rows_field = "influence"
    python_only = ("asked", "data", "sample_data", "narrower_than_wald")

    effect: str
    reading: str
    sentence: str = field(repr=False)
    remarks: tuple[str, ...] = field(repr=False)
    method: str
    interval: str
    cluster: str | None
    clusters: int | None = field(repr=False)
    rho: float | None
    results: int = field(repr=False)
    participants: int | None = field(repr=False)
    pooled: PooledEstimate
    df: float | None = field(repr=False)
    p: float | None = field(repr=False)
    variances: tuple[LevelVariance, ...] = field(repr=False)
    other_rhos: tuple[AtRho, ...] = field(repr=False)
    heterogeneity: Heterogeneity | None = field(repr=False)
    prediction: tuple[float, float] | None
    back_transformed: BackTransformed | None
    correction: str = field(repr=False)
    log_lr: float | None
    shared_effect: PooledRatio | None = field(repr=False)
    varying_effect: PooledRatio | None = field(repr=False)
    log_bf: float | None
    bayes: PooledBayesFactors | None = field(repr=False)
    adjusted: AdjustedEvidence | None
    accounts: tuple[AccountWeight, ...] = field(repr=False)
    unselected: Part | None = field(repr=False)
    selection: SelectionModel | None = field(repr=False)
    moderators: tuple[Moderator, ...]
    sensitivity: tuple[Variant, ...]
    small_studies: SmallStudies = field(repr=False)
    weights: Rows[SampleWeight] = field(repr=False)
    influence: Rows[SampleInfluence]
    left_out: tuple[LeftOut, ...]
    asked: Asked = field(repr=False)
    data: Rows[Datum] = field(repr=False)
    sample_data: Rows[Datum] = field(repr=False)
    narrower_than_wald: bool = field(repr=False)  # of a Knapp-Hartung interval
    provenance: Provenance = field(repr=False)

    @property
    def robust(self) -> bool:
        return self.interval == "robust"

    @property
    def has_null(self) -> bool:
        return METRICS[self.pooled.metric].has_null

    @property
    def per_result(self) -> bool:
        """Whether some sample has several estimates in the model."""
        return len(self.data) > self.pooled.samples

    @property
    def has_arms(self) -> bool:
        """Whether some estimates in the model share a control group."""
        return len(set(self.data.columns()["control"])) < len(self.data)

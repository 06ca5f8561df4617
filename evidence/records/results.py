"""One result: as calculated, and as the ledger holds it."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from evidence.records.base import Record

_ROUNDING = 1e-6


class LogRatios(Record):
    """The natural log of the likelihood ratio for model 2, under each correction."""

    none: float | None
    aic: float | None
    aicc: float | None
    bic: float | None
    mdl: float | None


class Condition(Record):
    """One cell of a design, with the mean that each model predicts for it."""

    name: str
    n: int | None
    mean: float
    sd: float | None
    fit1: float | None
    fit2: float | None

    @property
    def se(self) -> float:
        """The standard error of the mean, or 0 where it is unknown."""
        return float(self.sd / self.n**0.5) if self.sd and self.n else 0.0


class Size(Record):
    """An effect size with its 95% interval. A converted one names the size that it came from."""

    estimate: float
    ci: tuple[float, float] | None
    converted_from: str | None = None


class BayesFactors(Record):
    """Natural logs. `prior` is "cauchy" on δ, or "beta" on ρ with `scale` as its width."""

    prior: str
    scale: float
    log_bf10: float
    log_bf01: float
    log_bf_positive: float | None
    log_bf_negative: float | None


class LikelihoodCurve(Record):
    """The sizes within 1/8 and 1/32 of the best one's likelihood, and points on the curve."""

    metric: str
    best: float
    support_8: tuple[float, float]
    support_32: tuple[float, float]
    sizes: tuple[float, ...] = field(repr=False)
    likelihoods: tuple[float, ...] = field(repr=False)


class Posterior(Record):
    """Belief in the effect, before and after one of the result's ratios."""

    prior_probability: float
    log_prior_odds: float
    log_odds: float
    probability: float


class Working(Record):
    """How one number came about. `stored` names it if the ledger keeps it."""

    symbol: str
    stored: str | None
    formula: str
    filled: str | None
    result: str


def are_rivals(k1: int, k2: int, log_lr: float, details: Mapping[str, Any]) -> bool:
    """Whether model 2 is anything but model 1 with an effect added, which would fit as well.

    Neither of two rivals is "no effect". `log_lr` is uncorrected.
    """
    return k2 <= k1 or log_lr < -_ROUNDING or not details.get("nested", True)


class Calculation(Record, kw_only=True):
    """What follows from one result's input. docs/methods/results.md describes each number.

    The fields from `sizes` on are not stored: `calc`, `log` and `show` work them out.
    """

    form: str
    design: str | None
    n: float | None
    participants: int | None = field(repr=False)
    k1: int | None
    k2: int | None
    sse1: float | None
    sse2: float | None
    log_lr: LogRatios
    log_bf: float | None
    d: float | None
    g: float | None
    metric: str | None
    estimate: float | None
    variance: float | None
    t: float | None = field(repr=False)
    df: float | None = field(repr=False)
    n_effective: float | None = field(repr=False)
    sd_error: float | None = field(repr=False)
    difference: float | None = field(repr=False)
    difference_variance: float | None = field(repr=False)
    g_raw_score: float | None = field(repr=False)
    g_raw_score_variance: float | None = field(repr=False)
    conditions: tuple[Condition, ...] = field(repr=False)
    assumptions: tuple[str, ...]
    input: Mapping[str, Any] = field(repr=False)
    details: Mapping[str, Any] = field(repr=False)
    sizes: Mapping[str, Size] = field(default_factory=dict, repr=False)
    bayes: BayesFactors | None = field(default=None, repr=False)
    curve: LikelihoodCurve | None = field(default=None, repr=False)
    posteriors: Mapping[str, Posterior] = field(default_factory=dict, repr=False)
    working: tuple[Working, ...] = field(default=(), repr=False)
    p_mismatch: str | None = None

    @property
    def compares_rivals(self) -> bool:
        k1, k2, log_lr = self.k1, self.k2, self.log_lr.none
        return bool(k1 and k2 and log_lr is not None and are_rivals(k1, k2, log_lr, self.details))


class Result(Calculation, kw_only=True):
    """What one study found about one effect."""

    id: int
    effect: str
    study: str
    sample: str
    outcome: str | None
    date: str | None
    lab: str | None
    citation: str | None
    preregistered: bool | None
    published: bool | None
    unselected: bool | None
    primary: bool | None
    role: str | None
    notes: str | None
    moderators: Mapping[str, Any]
    retracted: bool
    source: str | None = field(repr=False)
    source_row: int | None = field(repr=False)
    entry: int = field(repr=False)

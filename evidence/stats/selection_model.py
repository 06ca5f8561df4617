"""The three-parameter selection model of Vevea & Hedges (1995), Psychometrika 60, 419-435.

Estimates are N(μ, v + τ²), but one that is not significant toward the side s (one-sided p above
0.025) is reported with relative chance ω. With σ² = v + τ² and S = Φ((s·μ - 1.96√v)/σ):

    ln L = Σ ln N(y; μ, σ²) + (the number not significant)·ln ω - Σ ln(S + ω·(1 - S))

It is metafor's `selmodel(type="stepfun", steps=0.025)`, by maximum likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, log_ndtr, ndtr

from evidence.stats.arrays import Bools, Floats
from evidence.stats.groups import Groups
from evidence.stats.pooling import Z_95, pool, wald_interval

_NEWTON_STEPS = 200
_LARGEST_LOG_WEIGHT = 50  # a search that passes it is running away
_STEP_LENGTHS = 0.5 ** np.arange(0, 24, 1.5)


@dataclass(frozen=True)
class Selection:
    """The fit, with a Wald interval and test of μ, and the likelihood-ratio test of ω = 1.

    `problem` is None for a fit. Otherwise the numbers are NaN, and it says why no maximum of the
    likelihood was found: "too-few", "all-significant", "none-significant" or "no-maximum".
    """

    side: int  # +1 or -1: the direction in which significant results are favoured
    significant: int  # how many samples are significant in that direction
    problem: str | None = None
    estimate: float = np.nan
    se: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p: float = np.nan
    tau2: float = np.nan
    weight: float = np.nan  # ω; above 1, results that are not significant are over-represented
    weight_se: float = np.nan
    lrt: float = np.nan  # twice `log_lr`; χ² with 1 df if nothing is selected
    lrt_p: float = np.nan
    log_lr: float = np.nan  # for selection against none, not corrected for its one parameter


def fit_selection(y: Floats, v: Floats, side: int | None = None) -> Selection:
    """One effect's fit, with every sample exposed; by default toward the REML estimate's sign."""
    groups = Groups.single(len(y))
    if side is None:
        side = -1 if pool(y, v, groups).estimate[0] < 0 else 1
    significant = side * y / np.sqrt(v) >= Z_95
    count = int(significant.sum())
    if len(y) < 3:
        return Selection(side, count, "too-few")
    if count in (0, len(y)):  # ω would run to infinity or to zero
        return Selection(side, count, "all-significant" if count else "none-significant")

    plain = pool(y, v, groups, "ml")
    unit = float(plain.se[0]) * len(y) ** 0.5  # so that every parameter is of order 1
    model = _Model(side * y / unit, v / unit**2, significant)
    mean, tau2 = side * plain.estimate[0] / unit, plain.tau2[0] / unit**2
    # The likelihood can peak both at τ² = 0 and inside, so the search starts from several places.
    starts = [(mean, tau2, 0), (mean, 0, 0), (mean - 1, tau2 + 1, -2), (0, 0, -2)]
    peaks = [found for start in starts if (found := _climb(model, np.array(start, dtype=float)))]
    if not peaks:
        return Selection(side, count, "no-maximum")
    best, covariance = max(peaks, key=lambda peak: float(model.log_likelihood(peak[0])))

    estimate, se = side * best[0] * unit, np.sqrt(covariance[0, 0]) * unit
    gain = model.log_likelihood(best) - model.log_likelihood(np.array(starts[0]))
    log_lr = max(float(gain), 0.0)
    low, high = wald_interval(estimate, se)
    numbers = {
        "estimate": estimate,
        "se": se,
        "ci_low": low,
        "ci_high": high,
        "p": 2 * ndtr(-abs(estimate) / se),
        "tau2": best[1] * unit**2,
        "weight": np.exp(best[2]),
        "weight_se": np.exp(best[2]) * np.sqrt(covariance[-1, -1]),
        "lrt": 2 * log_lr,
        "lrt_p": chdtrc(1, 2 * log_lr),
        "log_lr": log_lr,
    }
    return Selection(side, count, None, **{name: float(x) for name, x in numbers.items()})


@dataclass(frozen=True, eq=False)
class _Model:
    """The likelihood toward the positive side. Parameters are μ, τ² and ln ω, on the last axis."""

    y: Floats
    v: Floats
    significant: Bools

    def _parts(self, parameters: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        mean, tau2, log_weight = np.moveaxis(parameters, -1, 0)[..., None]
        w = 1 / (self.v + tau2)
        x = (mean - Z_95 * np.sqrt(self.v)) * np.sqrt(w)
        log_reported = np.logaddexp(log_ndtr(x), log_weight + log_ndtr(-x))
        return self.y - mean, w, x, log_weight, log_reported

    def log_likelihood(self, parameters: Floats) -> Floats:
        r, w, _, log_weight, log_reported = self._parts(parameters)
        terms = (np.log(w) - w * r**2) / 2 + log_weight * ~self.significant - log_reported
        return np.asarray(terms.sum(axis=-1))

    def score(self, parameters: Floats) -> Floats:
        r, w, x, log_weight, log_reported = self._parts(parameters)
        slope = -np.expm1(log_weight) * np.exp(-(x**2) / 2 - log_reported) / np.sqrt(2 * np.pi)
        terms = [
            w * r - slope * np.sqrt(w),
            w * (w * r**2 - 1 + slope * x) / 2,
            ~self.significant - np.exp(log_weight + log_ndtr(-x) - log_reported),
        ]
        return np.stack([term.sum(axis=-1) for term in terms], axis=-1)

    def information(self, parameters: Floats) -> Floats:
        """Minus the Hessian, by central differences of the score."""
        spread = self.v.min() + parameters[1]
        step = 1e-5 * np.array([np.sqrt(spread), spread, 1])
        fall = self.score(parameters - np.diag(step)) - self.score(parameters + np.diag(step))
        slopes = fall / (2 * step[:, None])
        return np.asarray((slopes + slopes.T) / 2)


def _climb(model: _Model, parameters: Floats) -> tuple[Floats, Floats] | None:
    """The peak that Newton's method reaches, and the covariance of the parameters that are free."""
    for _ in range(_NEWTON_STEPS):
        score = model.score(parameters)
        free = [0, 1, 2] if parameters[1] > 0 or score[1] > 0 else [0, 2]
        information = model.information(parameters)[np.ix_(free, free)]
        scale = np.maximum(np.abs(information.diagonal()), 1e-100) ** -0.5
        bends, axes = np.linalg.eigh(information * np.outer(scale, scale))
        # Where the likelihood is not concave, the sizes of its bends still give a way up.
        inverse = (axes / np.maximum(np.abs(bends), 1e-12)) @ axes.T * np.outer(scale, scale)
        move = np.zeros(3)
        move[free] = inverse @ score[free]
        if move @ score < 1e-11:
            return (parameters, inverse) if bends[0] > 0 else None
        tries = parameters + _STEP_LENGTHS[:, None] * move / max(abs(move[2]) / 5, 1)
        tries[:, 1] = np.maximum(tries[:, 1], 0)
        parameters = tries[np.argmax(model.log_likelihood(tries))]
        if abs(parameters[2]) > _LARGEST_LOG_WEIGHT:
            break
    return None

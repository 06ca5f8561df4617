"""What `calc`, `log` and `show` add to one result's stored numbers."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeVar

import numpy as np
from scipy.special import expit

from evidence.errors import InputError
from evidence.files.reported_tests import parse_statistic
from evidence.forms.reported_p import p_mismatch
from evidence.forms.sizes import f_statistic, likelihood_curve, sizes_of
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.results import BayesFactors, Calculation, Posterior
from evidence.stats import bayes
from evidence.stats.effect_sizes import r_from_t

AnyResult = TypeVar("AnyResult", bound=Calculation)
_CURVE_POINTS = 21


@dataclass(frozen=True)
class Questions:
    """What was asked about a result. None of it changes what is stored."""

    scale: float | None
    log_prior_odds: float | None
    curve: bool
    explain: bool

    @classmethod
    def taken_from(cls, keywords: dict[str, object]) -> Self:
        """Check these keywords, and remove them from among the fields."""
        readers = {
            "scale": _scale,
            "prior_probability": lambda value: _log_odds(probability(value)),
            "prior_odds": values.log_of_ratio,
            "curve": values.flag,
            "explain": values.flag,
        }
        given = {name: keywords.pop(name, None) for name in readers}
        read = {n: checked(n, readers[n], v) for n, v in given.items() if v not in (None, "")}
        if "prior_probability" in read and "prior_odds" in read:
            raise InputError("Give `prior_probability` or `prior_odds`, not both.")
        prior = read.get("prior_probability", read.get("prior_odds"))
        return cls(read.get("scale"), prior, bool(read.get("curve")), bool(read.get("explain")))


def interpreted(result: AnyResult, questions: Questions) -> AnyResult:
    factors = _bayes_factors(result, questions.scale)
    stat = result.input.get("stat")
    result = replace(
        result,
        log_bf=factors.log_bf10 if factors else None,
        sizes=sizes_of(result),
        bayes=factors,
        curve=likelihood_curve(result, _CURVE_POINTS * questions.curve),
        p_mismatch=stat and p_mismatch(parse_statistic(stat)),
    )
    if questions.log_prior_odds is not None:
        result = replace(result, posteriors=_posteriors(result, questions.log_prior_odds))
    if questions.explain:
        from evidence.forms.working import working

        result = replace(result, working=working(result))
    return result


def probability(value: object) -> float:
    """0.2, 20% or 1/5."""
    top, slash, bottom = str(value).replace("%", "/100").partition("/")
    above, below = values.number(top), values.positive(bottom) if slash else 1
    if not 0 < above / below < 1:
        raise ValueError("must be above 0 and below 1, such as 0.8, 80% or 4/5")
    return above / below


def _log_odds(p: float) -> float:
    return math.log(p) - math.log1p(-p)


def _scale(value: object) -> float:
    low, high = bayes.WIDTHS
    if not low <= (scale := values.number(value)) <= high:
        raise ValueError(f"must be from {low:g} to {high:g}")
    return scale


def _bayes_factors(result: Calculation, scale: float | None) -> BayesFactors | None:
    """An F with one df has no sign, which only the one-sided factors need."""
    t, df, m, f = result.t, result.df, result.n_effective, f_statistic(result)
    if t is None and f:
        t = math.sqrt(f[0])
    if result.log_bf is None or t is None or df is None:
        return None
    if result.design == "correlation":
        prior, scale, r = "beta", scale or 1.0, r_from_t(np.array(t), np.array(df))
        log_bf = partial(bayes.correlation_log_bf, r, df + 2, scale)
    else:
        assert m is not None
        prior, scale = "cauchy", scale or bayes.DEFAULT_SCALE
        log_bf = partial(bayes.jzs_log_bf, t, df, m, scale)
    if math.isnan(two_sided := float(log_bf("two-sided"))):
        return None
    positive, negative = (
        None if result.t is None else float(log_bf(side)) for side in ("positive", "negative")
    )
    return BayesFactors(prior, scale, two_sided, -two_sided, positive, negative)


def _posteriors(result: Calculation, prior: float) -> dict[str, Posterior]:
    """Posterior odds are the prior odds times the ratio, for each ratio that the result has."""
    ratios = {name: getattr(result.log_lr, name) for name in ("aicc", "aic", "bic", "mdl")}
    if result.log_lr.none is None:
        ratios = {"lr": result.log_lr.aicc}
    if found := result.bayes:
        ratios |= {"bf": found.log_bf10}
        ratios |= {"bf_positive": found.log_bf_positive, "bf_negative": found.log_bf_negative}
    return {
        name: Posterior(float(expit(prior)), prior, prior + ratio, float(expit(prior + ratio)))
        for name, ratio in ratios.items()
        if ratio is not None
    }

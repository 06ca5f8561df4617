"""Every effect size that one result allows, with its interval, and its likelihood curve."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from evidence.forms.catalogue import form_named
from evidence.records.metrics import LOG_ODDS, METRICS, Z
from evidence.records.results import Calculation, LikelihoodCurve, Size
from evidence.stats import intervals, likelihood, support
from evidence.stats.effect_sizes import hedges_correction

_LARGEST_EXPONENT = 700
_LARGEST_R = math.nextafter(1, 0)
_NAMES = {key: key.replace("-", "_") for key in METRICS} | {"dz": "g_z", "raw": "difference"}
# A curve's sizes are those of the population, so they need no correction for bias.
_CURVE_NAMES = _NAMES | {"g": "d", "dz": "d_z", "z": "r"}


def sizes_of(result: Calculation) -> dict[str, Size]:
    """By name: the result's own sizes first, and then those converted from them."""
    extra = {n: _size(each) for n, each in form_named(result.form).extra_sizes(result).items()}
    sizes = _from_t(result, extra) if result.t is not None else _from_estimate(result) | extra
    f = f_statistic(result)
    if f is not None and result.design != "correlation" and not _is_welch(result):
        assert result.df is not None
        sizes["partial_eta_squared"] = _size(intervals.partial_eta_squared(*f, result.df))
    return _conversions(sizes, result.design)


def f_statistic(result: Calculation) -> tuple[float, int] | None:
    """F and its numerator df, where the result compares nested least-squares fits."""
    k1, k2, n, df, log_lr = result.k1, result.k2, result.n, result.df, result.log_lr.none
    if not (k1 and k2 and n and df) or log_lr is None or result.compares_rivals:
        return None
    if "error_ss" in result.input and result.t is not None:
        return result.t**2, 1
    if log_lr / n > _LARGEST_EXPONENT / 8:
        return None
    log_lr = max(log_lr, 0)
    return float(likelihood.to_f(np.array(log_lr), k2 - k1, np.array(df), np.array(n))), k2 - k1


def likelihood_curve(result: Calculation, points: int = 0) -> LikelihoodCurve | None:
    """The support intervals, and so many points of the curve down to 1/100 of its peak."""
    t, df, n, m = result.t, result.df, result.n, result.n_effective
    if result.metric is None or result.estimate is None or result.variance is None:
        return None
    if not METRICS[result.metric].has_null:
        return None
    if t is None or df is None or n is None:
        curve = support.normal_curve(result.estimate, result.variance)
    elif m is None:
        curve = support.correlation_curve(result.estimate, n)
    else:
        curve = support.standardised_curve(t, df, n, m)
    # Ratios stay as logs, on which the curve is symmetric.
    shown = Z.back if result.metric == Z.key else float
    (low8, high8), (low32, high32) = (map(shown, curve.support(ratio)) for ratio in (8, 32))
    sizes = np.linspace(*curve.support(100), points) if points else np.empty(0)
    return LikelihoodCurve(
        _CURVE_NAMES[result.metric],
        shown(curve.best),
        (low8, high8),
        (low32, high32),
        tuple(map(shown, sizes)),
        tuple(np.exp(-curve.misfit(sizes)).tolist()),
    )


def _from_t(result: Calculation, extra: dict[str, Size]) -> dict[str, Size]:
    t, df, m = result.t, result.df, result.n_effective
    assert t is not None
    assert df is not None
    sizes = {}
    if result.difference is not None and result.sd_error is not None:
        se = abs(result.difference / t) if t else math.sqrt(result.difference_variance or 0)
        sizes["difference"] = _size(intervals.wald(result.difference, se, df))
    if m is None:
        return sizes | _correlations(result, _size(intervals.correlation(t, df)))
    d = intervals.cohens_d(t, df, m)
    between = result.design == "between"
    sizes["d" if between else "d_z"] = _size(d)
    if result.g is not None:
        sizes["g" if between else "g_z"] = _size(d.times(hedges_correction(np.array(df))))
    sizes |= extra
    if not between:
        return sizes | _on_raw_score_scale(result)
    if _is_welch(result):
        return sizes
    return sizes | _correlations(result, _size(intervals.point_biserial(t, df)))


def _is_welch(result: Calculation) -> bool:
    """Its df do not count observations, so a share of variance from them would be too large."""
    return bool((result.df or 0) % 1)


def _correlations(result: Calculation, r: Size) -> dict[str, Size]:
    """With one predictor r is also the standardised β; with more, raw data give that."""
    if result.k2 == 3:
        return {"r": r, "beta": r}
    beta, t, df = result.details.get("beta"), result.t, result.df
    if not (beta and t and df):
        return {"partial_r": r}
    return {
        "partial_r": r,
        "beta": _size(intervals.wald(math.copysign(beta, t), beta / abs(t), df)),
    }


def _on_raw_score_scale(result: Calculation) -> dict[str, Size]:
    if result.g_raw_score is None or result.g_raw_score_variance is None:
        return {}
    return {"g_av": _size(intervals.wald(result.g_raw_score, result.g_raw_score_variance**0.5))}


def _from_estimate(result: Calculation) -> dict[str, Size]:
    if result.metric is None or result.estimate is None or result.variance is None:
        return {}
    found = intervals.wald(result.estimate, math.sqrt(result.variance))
    if result.metric == "z":
        return {"r": _mapped(_size(found), Z.back)}
    if not (metric := METRICS[result.metric]).has_null:
        return {metric.shown: _mapped(_size(found), metric.back), metric.name: _size(found)}
    sizes = {}
    if result.difference is not None and result.difference_variance is not None:
        se = math.sqrt(result.difference_variance)
        sizes["difference"] = _size(intervals.wald(result.difference, se))
    if result.d is not None:
        uncorrected = found.times(result.d / result.estimate if result.estimate else 1)
        sizes["d" if result.metric == "g" else "d_z"] = _size(uncorrected)
    if result.d is None or result.g is not None:
        sizes[_NAMES[result.metric]] = _size(found)
    return sizes


def _conversions(sizes: dict[str, Size], design: str | None) -> dict[str, Size]:
    """Add sizes converted through the d of two equal groups. A d_z cannot be converted."""
    to_d: dict[str, Callable[[float], float]] = {
        "d": float,
        "g": float,
        "r": lambda r: float(Z.to_d(math.atanh(np.clip(r, -_LARGEST_R, _LARGEST_R)))),
        "log_odds": LOG_ODDS.to_d,
    }
    source = next((name for name in to_d if name in sizes), None)
    if source and design not in ("within", "one-sample", "mixed"):
        d = replace(_mapped(sizes[source], to_d[source]), converted_from=source)
        if source != "g":
            sizes.setdefault("d", d)
        if "partial_r" not in sizes:
            sizes.setdefault("r", _mapped(d, lambda x: Z.back(Z.from_d(x))))
        sizes.setdefault("log_odds", _mapped(d, LOG_ODDS.from_d))
    for metric in METRICS.values():
        log = sizes.get(_NAMES[metric.key]) if metric.is_ratio else None
        if log and max(map(abs, log.ci or [log.estimate])) < _LARGEST_EXPONENT:
            sizes[metric.shown.replace(" ", "_")] = _mapped(log, metric.back)
    return sizes


def _size(interval: Iterable[ArrayLike]) -> Size:
    estimate, low, high = np.array(tuple(interval), dtype=float).tolist()
    return Size(estimate, (low, high) if math.isfinite(low + high) else None)


def _mapped(size: Size, rising: Callable[[float], float]) -> Size:
    ci = size.ci and (rising(size.ci[0]), rising(size.ci[1]))
    return replace(size, estimate=rising(size.estimate), ci=ci)

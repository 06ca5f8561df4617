"""Forms that give descriptive statistics: means, a correlation or counts."""

import numpy as np

from evidence.forms import shared
from evidence.forms.given import Derived, Given, UnusableError
from evidence.stats import effect_sizes, likelihood
from evidence.stats.arrays import Floats


def two_groups(given: Given) -> Derived:
    given.allow_designs("two groups' means", {None: "between", "between": "between"})
    n1, sd1, n2, sd2 = given["n1"], given["sd1"], given["n2"], given["sd2"]
    n = given.total_n()
    sse = (n1 - 1) * sd1**2 + (n2 - 1) * sd2**2
    given.refuse(n < 3, "n1", "`n1` and `n2` must add up to at least 3 to estimate an SD.")
    given.refuse(
        sse == 0,
        "sd1",
        "`sd1` and `sd2` leave no variation within the groups, so the ratio would be infinite.",
    )
    difference = given["mean1"] - given["mean2"]
    return {
        **_difference("between", difference, sse, n - 2, effect_sizes.effective_n(n1, n2), n),
        **{name: given[name] for name in ("n1", "mean1", "sd1", "n2", "mean2", "sd2")},
        # Pooling in raw units does not assume equal variances (metafor's MD).
        "difference_variance": sd1**2 / n1 + sd2**2 / n2,
    }


def paired(given: Given) -> Derived:
    if given.design != "within":
        raise UnusableError(
            "design",
            "Two means need `n1` and `n2` if they come from separate groups, or `design` within "
            "if they come from the same participants.",
        )
    n, sd1, sd2 = given.paired_n(), given["sd1"], given["sd2"]
    difference = given["mean1"] - given["mean2"]
    if not (given.has("n") or given.has("n1")):
        raise UnusableError("n", "Paired means need `n`, the number of participants.")
    sd_diff, source = _sd_of_differences(given, difference, n)
    r = (sd1**2 + sd2**2 - sd_diff**2) / (2 * sd1 * sd2)
    given.refuse(n < 2, "n", "`n` must be at least 2 to estimate an SD.")
    given.refuse(
        ~((sd_diff > 0) & np.isfinite(sd_diff)),
        source,
        f"`{source}` and the means imply differences that do not vary, or vary without bound.",
    )
    if source == "sd_diff":
        given.refuse(
            np.abs(r) > 1.05,
            source,
            "`sd_diff` cannot go with these SDs: it implies a correlation beyond -1 to 1.",
        )
    # Rounded input can put the implied correlation at or past its limits; it is then unknown.
    r = np.where(np.abs(r) < 1, r, np.nan)
    return {
        **_difference("within", difference, (n - 1) * sd_diff**2, n - 1, n, n),
        **shared.on_raw_score_scale(difference / np.sqrt((sd1**2 + sd2**2) / 2), r, n),
        **{name: given[name] for name in ("mean1", "sd1", "mean2", "sd2")},
        "n1": n,
        "n2": n,
    }


def _sd_of_differences(given: Given, difference: Floats, n: Floats) -> tuple[Floats, str]:
    sd1, sd2 = given["sd1"], given["sd2"]
    from_r = np.sqrt(sd1**2 + sd2**2 - 2 * given["r"] * sd1 * sd2)
    if given.has("sd_diff"):
        given.refuse(
            np.abs(from_r / given["sd_diff"] - 1) > 0.2,
            "r",
            "`r` and `sd_diff` disagree about how much the differences vary. Give one of them.",
        )
        return given["sd_diff"], "sd_diff"
    if given.has("r", "sd1", "sd2"):
        return from_r, "r"
    raise UnusableError(
        "r",
        "Paired means need `sd_diff`, or `r` with `sd1` and `sd2`; no correlation is assumed. "
        "If you have only the paired t, give `stat` in place of the means.",
    )


def one_sample(given: Given) -> Derived:
    designs = {None: "one-sample", "one-sample": "one-sample", "within": "within"}
    design = given.allow_designs("one mean", designs)
    n, sd = given["n"], given["sd"]
    given.refuse(n < 2, "n", "`n` must be at least 2 to estimate an SD.")
    difference = given["mean"] - (given["null"] if given.has("null") else 0)
    derived = _difference(design, difference, (n - 1) * sd**2, n - 1, n, n)
    return {**derived, "n1": n, "mean1": given["mean"], "sd1": sd}


def _difference(
    design: str, difference: Floats, sse: Floats, df: Floats, m: Floats, n: Floats
) -> Derived:
    sd_error = np.sqrt(sse / df)
    t = difference * np.sqrt(m) / sd_error
    return {
        **shared.from_f(t**2, 1, df, n),
        **shared.standardised(design, t, df, m, n),
        **shared.in_raw_units(t, m, sd_error),
        "difference": difference,
        "design": design,
        "participants": n,
        "sse1": sse + m * difference**2,
        "sse2": sse,
    }


def correlation(given: Given) -> Derived:
    given.allow_designs("a correlation", {None: "correlation", "correlation": "correlation"})
    return from_correlation(given, given["r"], given["n"] - 2, given["n"])


def from_correlation(given: Given, r: Floats, df: Floats, n: Floats) -> Derived:
    given.refuse(df < 1, "n", "A correlation needs an `n` of at least 3.")
    t = effect_sizes.t_from_r(r, df)
    return {
        **shared.from_f(t**2, 1, df, n),
        **shared.standardised("correlation", t, df, n, n),
        "design": "correlation",
        "participants": n,
    }


def counts(given: Given) -> Derived:
    given.allow_designs("counts in two groups", {None: "between", "between": "between"})
    table = events1, n1, events2, n2 = [given[f] for f in ("events1", "n1", "events2", "n2")]
    given.refuse(events1 > n1, "events1", "`events1` cannot exceed `n1`.")
    given.refuse(events2 > n2, "events2", "`events2` cannot exceed `n2`.")
    given.assume(
        "A cell is empty, so 0.5 was added to each for the log odds ratio.",
        (events1 % n1 == 0) | (events2 % n2 == 0),
    )
    log_odds, variance = effect_sizes.log_odds_ratio(*table)
    n = given.total_n()
    return {
        "design": "between",
        "n": n,
        "participants": n,
        "k1": 1,
        "k2": 2,
        "n1": n1,
        "mean1": events1 / n1,
        "n2": n2,
        "mean2": events2 / n2,
        "metric": "log-odds",
        "estimate": log_odds,
        "variance": variance,
        "log_lr_none": likelihood.from_counts(*table),
    }

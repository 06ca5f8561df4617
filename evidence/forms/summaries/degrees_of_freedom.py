"""From a test's degrees of freedom to its participants, and back."""

import math

import numpy as np

from evidence.forms.given import Given, UnusableError
from evidence.records.notation import listed
from evidence.stats.arrays import Floats

_MOST_STRATUM_DF = 1000
IF_MULTILEVEL = "For a mixed model's test, give `design` multilevel."


def error_df(given: Given, field: str, df1: Floats) -> Floats:
    """For a test that is known only by `field`: as given, or else those of a one-factor design."""
    designs = ["between", "within", "one-sample", "correlation"] + ["mixed"] * given.has("error_df")
    if given.design not in designs:
        raise UnusableError("design", f"`{field}` needs a `design`: {listed(designs, 'or')}.")
    if given.has("r") and given.design != "within":
        raise UnusableError("r", f"`r` goes with `{field}` only in a within design.")
    if given.has("error_df"):
        return given["error_df"]
    n = given.participants()
    if np.isnan(n).all():
        raise UnusableError("n", f"`{field}` needs `n`, the number of participants.")
    given.assume("The error df are taken from n, as if the model had no other terms.")
    df2 = df1 * (n - 1) if given.design == "within" else n - df1 - (given.design != "one-sample")
    given.refuse(df2 < 1, "n", f"There are too few participants for `{field}`.")
    return np.maximum(df2, 1)


def measured_once(given: Given, design: str, df1: Floats, df2: Floats) -> tuple[Floats, Floats]:
    """The observations and participants of a design in which each is measured once."""
    fewest = df1 + df2 + (design != "one-sample")
    if design != "between" and (given.has("n1") or given.has("n2")):
        raise UnusableError("n1", f"`n1` and `n2` do not fit a {design} design. Give `n`.")
    stated = given.total_n()
    welch = df2 % 1 != 0
    if np.isnan(stated).all():
        given.assume(
            f"n is taken from the df, as if the model had no other terms. {IF_MULTILEVEL}", ~welch
        )
        given.assume("The number of participants is unknown; d uses the fewest possible.", welch)
        return fewest, np.ceil(fewest)
    # The limit refuses a paired t that is given as two groups of n each.
    given.refuse(
        (stated < fewest) | (~welch & (stated > fewest + 2 * df2 / 3)),
        "n1" if given.has("n1") else "n",
        lambda at: (
            f"The test's df imply {fewest[at]:g} participants in all, or a few more if the model "
            f"has other terms, but {stated[at]:g} were given. Check `n`, and `design`. "
            + IF_MULTILEVEL
        ),
    )
    given.assume(
        "n is larger than the df need, so both models are taken to have other terms.",
        ~welch & (stated > fewest),
    )
    return np.where(welch, fewest, stated), stated


def measured_repeatedly(
    given: Given, design: str, df1: Floats, df2: Floats
) -> tuple[Floats, Floats]:
    """The observations (participants × the df of the error stratum), and the participants."""
    stated = given.total_n() if design == "mixed" else given.paired_n()
    if np.isnan(stated).all():
        if design == "mixed":
            raise UnusableError("n", "A mixed design needs `n`, the number of participants.")
        given.refuse(
            (df1 > 1) & (df2 % df1 != 0),
            "stat",
            "In a within design the error df of `stat` are a multiple of the effect's df.",
        )
        given.assume(f"n is taken from the df, as if there were no groups. {IF_MULTILEVEL}")
        return df1 + df2, df2 / df1 + 1
    observations = (design == "within") & (df1 > 1) & (stated == df1 + df2)
    given.assume(
        "n fits the df only as the observations of the error stratum, so the number of "
        f"participants is left unknown. {IF_MULTILEVEL}",
        observations,
    )
    cases = zip(df1.tolist(), df2.tolist(), stated.tolist(), strict=True)
    stratum_df = np.array([_stratum_df(design, *case) for case in cases])
    given.refuse(
        np.isnan(stratum_df) & ~observations,
        "n",
        lambda at: (
            f"The test's df do not fit a {design} design with {stated[at]:g} participants. Check "
            f"`n`, and `design`: an effect between groups is between. {IF_MULTILEVEL}"
        ),
    )
    if design == "within":
        given.assume(
            "n is larger than the df need, so the participants are taken to be in several groups.",
            ~observations & (df2 < stratum_df * (stated - 1)),
        )
        given.assume(
            "The df are a multiple of n - 1, so the error is taken to be pooled over further "
            f"conditions. {IF_MULTILEVEL}",
            stratum_df > df1,
        )
    people = np.where(observations, np.nan, stated)
    return np.where(observations, stated, stated * stratum_df), people


def _stratum_df(design: str, df1: float, df2: float, participants: float) -> float:
    """The q for which df2 = q(participants - groups), or NaN unless exactly one q fits."""
    if design == "within" and participants > 1:
        alone = df2 / (participants - 1)
        if alone.is_integer() and alone >= df1:
            return alone
    fitting = [
        q
        for q in range(1, int(min(df1, _MOST_STRATUM_DF)) + 1)
        if df1 % q == 0
        and df2 % q == 0
        and 1 <= (groups := participants - df2 / q) <= participants / 2
        and df1 / q <= max(groups - 1, 1)
    ]
    return fitting[0] if len(fitting) == 1 else math.nan

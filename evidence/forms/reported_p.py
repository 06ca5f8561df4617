"""Whether a reported p value fits its test statistic (Nuijten et al. 2016)."""

import math

from evidence.files.reported_tests import Statistic
from evidence.stats.p_values import two_sided_p


def p_value(test: Statistic, size: float | None = None) -> float:
    """The two-sided p of a test, or of the same test with a statistic of another size."""
    size = abs(test.value) if size is None else size
    return two_sided_p(test.kind, size, test.df1 or math.nan, test.df2 or math.nan)


def p_mismatch(test: Statistic) -> str | None:
    """A sentence on how the reported p is at odds with the statistic, or None if it fits.

    Both numbers may have been rounded. A p that fits only when halved passes if the report says
    that the test is one-sided, and is otherwise pointed out as such.
    """
    if test.p is None:
        return None
    rounding = 0.5 * 10.0**-test.decimals
    low = p_value(test, abs(test.value) + rounding)
    high = p_value(test, max(abs(test.value) - rounding, 0))
    slack = 0.5 * 10.0**-test.p.decimals
    comparison, reported = test.p.comparison, test.p.value

    def fits(low: float, high: float) -> bool:
        if comparison == "=":
            return low - slack <= reported <= high + slack
        return low < reported if comparison == "<" else high > reported

    if fits(low, high):
        return None
    has_sides = test.df1 in (None, 1)
    halved = has_sides and fits(low / 2, high / 2)
    if has_sides and test.one_sided and (halved or fits(1 - high / 2, 1 - low / 2)):
        return None
    found = f"{test} gives p = {p_value(test):.3g}, but p {comparison} {reported:g} is reported"
    return f"{found}, which fits only a one-sided test." if halved else f"{found}."

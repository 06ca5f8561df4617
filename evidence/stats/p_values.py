"""The p values of the usual tests."""

from scipy import special


def two_sided_p(kind: str, size: float, df1: float, df2: float) -> float:
    """For a t, r, z, F or chi2 of this absolute size. t and r use `df2`, and chi2 `df1`."""
    match kind:
        case "t":
            return float(2 * special.stdtr(df2, -size))
        case "r":
            return float(special.betainc(df2 / 2, 0.5, max(1 - size * size, 0)))
        case "z":
            return float(2 * special.ndtr(-size))
        case "F":
            return float(special.fdtrc(df1, df2, size))
    return float(special.chdtrc(df1, size))

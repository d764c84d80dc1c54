"""The level of our tests, the p value of a likelihood ratio, and how a p value is written."""

from scipy.special import gammaincc

ALPHA = 0.05
LEAST_P = 1e-4


def ratio_p(statistic: float, df: int, *, bounded: bool = False) -> float:
    """The tail of χ² beyond G².

    Where the null is at a bound of every weight tested, it is Kodde & Palm's (1986) upper limit. For one weight that
    is half the tail, and is exact.
    """
    plain = float(gammaincc(df / 2, statistic / 2))
    if not (bounded and statistic):
        return plain
    return (plain + (ratio_p(statistic, df - 1) if df > 1 else 0.0)) / 2


def p_text(p: float) -> str:
    """Two figures, or as many more as keep it on its own side of 0.05."""
    if p < LEAST_P:
        return f"< {LEAST_P:g}"
    return f"{p:.4f}" if abs(p - ALPHA) < 0.0005 else f"{p:#.2g}"


def p_equals(p: float) -> str:
    return f"p {'' if p < LEAST_P else '= '}{p_text(p)}"

"""The level of our tests, and how a p value is written."""

ALPHA = 0.05
LEAST_P = 1e-4


def p_text(p: float) -> str:
    """Two figures, or as many more as keep it on its own side of 0.05."""
    if p < LEAST_P:
        return f"< {LEAST_P:g}"
    return f"{p:.4f}" if abs(p - ALPHA) < 0.0005 else f"{p:#.2g}"


def p_equals(p: float) -> str:
    return f"p {'' if p < LEAST_P else '= '}{p_text(p)}"

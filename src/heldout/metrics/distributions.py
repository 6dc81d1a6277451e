"""The few tail areas that intervals and tests need. Importing SciPy for them would double a small job's time."""

import math

Z = 1.959963984540054  # the normal quantile of a two-sided 95% interval
NORMAL_FROM = 1e7  # degrees of freedom past which Student's t is the normal to seven digits


def incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by Lentz's continued fraction."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - incomplete_beta(1 - x, b, a)
    front = math.exp(math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)) / a
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    fraction = lower
    for m in range(1, 100_000):
        for factor in (m * (b - m) / (a + 2 * m - 1), -(a + m) * (a + b + m) / (a + 2 * m + 1)):
            term = factor * x / (a + 2 * m)
            upper, lower = 1 + term / upper or 1e-300, 1 / (1 + term * lower or 1e-300)
            fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return front * fraction


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    """The chance that Student's t, or the normal, lies further from 0 than `statistic`."""
    if df > NORMAL_FROM:
        return math.erfc(abs(statistic) / math.sqrt(2))
    return incomplete_beta(df / (df + statistic**2), df / 2, 0.5)


def t_quantile(p: float, df: float) -> float:
    """The quantile of Student's t. Newton's steps from below cannot overshoot, because the tail is convex."""
    if p < 0.5:
        return -t_quantile(1 - p, df)
    shape = min(df, NORMAL_FROM)
    peak = math.exp(math.lgamma((shape + 1) / 2) - math.lgamma(shape / 2)) / math.sqrt(shape * math.pi)
    t = Z + 2.372 / df + 2.82 / df**2 if p >= 0.975 else 0.0  # the start of its series at 0.975
    for _ in range(100):
        step = (two_sided_p(t, df) / 2 - (1 - p)) / (peak * (1 + t * t / shape) ** (-(shape + 1) / 2))
        t += step
        if abs(step) <= 1e-5 * t:
            break
    return t

"""Whether two rows of counts come from one distribution. Each test gives (effect, p value).

An effect is a share of rows, from 0 to 1. The tests hold their level on few rows and rare values too.
"""

import math

import numpy as np

from heldout.arrays import Integers
from heldout.features.selection import chi_squared

FEWEST_EXPECTED = 5


def compare_ordered(before: Integers, after: Integers) -> tuple[float, float]:
    """Kolmogorov and Smirnov's distance at the cells' edges, with the leading term of its tail, an upper bound."""
    first, second = int(before.sum()), int(after.sum())
    distance = float(np.abs(np.cumsum(before) / first - np.cumsum(after) / second).max())
    return distance, min(1.0, 2 * math.exp(-2 * distance**2 * first * second / (first + second)))


def compare_levels(before: Integers, after: Integers) -> tuple[float, float]:
    """Total variation distance. Chi-squared sees many small moves, and Fisher's test one large move on few rows."""
    first, second, both = int(before.sum()), int(after.sum()), before + after
    gaps = before / first - after / second
    common = both * min(first, second) >= FEWEST_EXPECTED * (first + second)
    widest = int(np.abs(gaps).argmax())
    # Rare levels are taken together, or chance alone would add up to a distance.
    distance = max((np.abs(gaps[common]).sum() + abs(gaps[~common].sum())) / 2, abs(gaps[widest]))
    together = chi_squared_p(*chi_squared(np.array([before[common], after[common]])))
    alone = fisher_p(int(before[widest]), first, int(after[widest]), second) * np.count_nonzero(both)
    rare = fisher_p(int(before[~common].sum()), first, int(after[~common].sum()), second)
    return float(distance), float(min(1.0, 2 * together, 4 * alone, 4 * rare))


def compare_share(hits: int, rows: int, other_hits: int, other_rows: int) -> tuple[float, float]:
    return abs(hits / rows - other_hits / other_rows), fisher_p(hits, rows, other_hits, other_rows)


def fisher_p(hits: int, rows: int, other_hits: int, other_rows: int) -> float:
    """Fisher's exact test: twice the tail on the side that was seen."""
    if hits * other_rows == other_hits * rows:
        return 1.0
    if hits * other_rows < other_hits * rows:
        hits, rows, other_hits, other_rows = other_hits, other_rows, hits, rows
    seen = _log_ways(rows, hits) + _log_ways(other_rows, other_hits) - _log_ways(rows + other_rows, hits + other_hits)
    # Past ten standard deviations the terms no longer add anything.
    step = np.arange(min(rows - hits, other_hits, 20 + 5 * math.isqrt(rows)), dtype=float)
    ratios = (rows - hits - step) * (other_hits - step) / ((hits + step + 1) * (other_rows - other_hits + step + 1))
    return min(1.0, 2 * math.exp(seen) * (1 + float(np.cumprod(ratios).sum())))


def chi_squared_p(statistic: float, freedom: int) -> float:
    """The upper tail, which is a finite sum for whole degrees of freedom."""
    if freedom == 0 or statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (index + odd / 2 for index in range(freedom // 2))
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, terms + odd * math.erfc(math.sqrt(half)))


def _log_ways(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)

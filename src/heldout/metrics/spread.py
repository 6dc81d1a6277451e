"""From each row's influence to the uncertainty of a metric, allowing for groups and time."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, Floats, Integers
from heldout.metrics.distributions import t_quantile
from heldout.metrics.forms import Influence, chunks, dot
from heldout.metrics.predictions import Sampling

TIME_PIECES = 512
HEAVY_SHARE, HEAVY_DEVIATIONS = 0.2, 8


@dataclass(frozen=True)
class Spread:
    """The sampling distribution of an estimate.

    `df` says how well the variance itself is known: it falls with few groups, short series and heavy tails.
    `skew` is the estimate's own skewness. `heavy` says that one row accounts for much of the variance.
    """

    variance: float
    df: float
    skew: float
    heavy: bool
    units: int

    @property
    def error(self) -> float:
        return math.sqrt(self.variance)

    @cached_property
    def quantile(self) -> float:
        return t_quantile(0.975, self.df)


def spread_of(influence: Influence, sampling: Sampling) -> Spread:
    """With both groups and time, the wider of the two. Neither may claim more certainty than independent rows."""
    rows = _of_units(influence.values, influence.repeats)
    if sampling.independent or not rows.variance:
        return rows
    values = influence.values - influence.values.mean()
    found = [] if sampling.group is None else [_of_groups(values, sampling.groups)]
    found += [] if sampling.time is None else [_of_series(values, sampling.moments, rows)]
    # One group or one time says nothing about how they vary, so the other, if there is one, decides.
    found = [each for each in found if each.units > 1] or found
    widest = max(found, key=lambda each: each.error * each.quantile)
    floor = rows.variance * (rows.quantile / widest.quantile) ** 2
    return replace(widest, variance=max(widest.variance, floor), heavy=rows.heavy)


def _of_units(values: Array, repeats: Floats | None = None) -> Spread:
    if repeats is not None:
        values, repeats = values[repeats > 0], repeats[repeats > 0]
    units = len(values) if repeats is None else round(repeats.sum())
    centre = (values.sum() if repeats is None else dot(values, repeats)) / units
    scale = float(max(values.max() - centre, centre - values.min()))
    if not scale > 1e-12 * abs(centre) or not math.isfinite(scale):
        return Spread(0.0, max(units - 1, 1), 0.0, False, units)
    second = third = fourth = 0.0
    for rows in chunks(len(values)):
        scaled = (values[rows] - centre) / scale
        squares = scaled * scaled
        counted = squares if repeats is None else squares * repeats[rows]
        second, third, fourth = second + counted.sum(), third + dot(counted, scaled), fourth + dot(counted, squares)
    # Satterthwaite's degrees of freedom, from the variance of the variance.
    df = min(units - 1, 2 / max(fourth / second**2 - 1 / units, 1e-300))
    # The largest deviation is 1 after scaling. Normal errors, even squared, seldom put it so far beyond the rest.
    heavy = bool(units >= 10 and 1 / second > min(max(HEAVY_SHARE, HEAVY_DEVIATIONS**2 / units), 0.7))
    return Spread(float(second) * scale * scale, max(float(df), 1), float(third / second**1.5), heavy, units)


def _of_groups(values: Floats, groups: Integers) -> Spread:
    """Leave-one-group-out: a group pulls the estimate towards itself, which hides part of its own deviation."""
    sizes = np.bincount(groups)
    if len(sizes) == 1:
        return Spread(0.0, 1, 0.0, False, 1)
    spread = _of_units(np.bincount(groups, values) / (1 - sizes / len(values)))
    return replace(spread, df=_cautious(spread.df))


def _cautious(df: float) -> float:
    """A sample that lacks an unusual group or period also looks more regular than it is. Set by simulation."""
    return max(0.6 * df, min(df, 6))


def _of_series(values: Floats, moments: Integers, rows: Spread) -> Spread:
    """The variance of the slowest cosine waves in the series, which short-range dependence leaves alone.

    It is the equal-weighted cosine estimator of Lazarus, Lewis, Stock and Watson, and follows Student's t.
    """
    size = int(moments.max()) + 1
    if size == 1:
        return Spread(0.0, 1, 0.0, False, 1)
    pieces = min(size, TIME_PIECES)
    series = np.bincount(moments if pieces == size else moments * pieces // size, values)
    waves = min(size - 1, max(4, min(round(math.sqrt(size) / 2), 40)))
    cosines = np.cos(np.outer(np.arange(1, waves + 1), (np.arange(pieces) + 0.5) * (np.pi / pieces)))
    variance = 2 * float(np.mean(dot(cosines, series) ** 2))
    blocks = _of_units(np.bincount(np.arange(pieces) * min(pieces, 2 * waves) // pieces, series))
    return Spread(variance, min(_cautious(waves), rows.df), blocks.skew, rows.heavy, size)

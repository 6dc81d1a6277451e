"""Whether rows that share a group or a stretch of time resemble one another more than other rows do."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers
from heldout.checks.values import numbers_of, ranks_of
from heldout.metrics.ranking import evenly

MOST_FEATURES = 24
MOST_CLASSES = 6
MOST_SLOPES = 3
FITTING_ROWS = 10_000


class Likeness(NamedTuple):
    """The share of variance that lies between sets of rows, and how many standard errors that is above none."""

    share: float
    z: float


UNLIKE = Likeness(0.0, 0.0)


@dataclass(frozen=True)
class Signals:
    """The series whose dependence would flatter a shuffled split. Each is worked out only if some column asks."""

    inputs: pl.DataFrame
    truth: Array

    @cached_property
    def target(self) -> Floats:
        """One row per series: the ranks of a numeric target, or an indicator for each of the commonest classes."""
        if self.truth.dtype.kind == "f":
            series = ranks_of(self.truth)[None]
        else:
            counts = np.bincount(self.truth)
            series = self.truth == np.argsort(-counts)[: MOST_CLASSES if len(counts) > 2 else 1, None]
        return series - series.mean(axis=1, keepdims=True)

    @cached_property
    def features(self) -> dict[str, Floats]:
        """Some of the inputs, standardised and with their tails cut."""
        plain = [each for each in self.inputs if each.dtype != pl.String or each.head(500).n_unique() <= 3]
        features = {}
        for series in (plain[each] for each in evenly(len(plain), MOST_FEATURES)):
            values = numbers_of(series)
            sample = values[evenly(len(values), FITTING_ROWS)]
            sample = sample[~np.isnan(sample)]
            if len(sample) and np.ptp(sample):
                scaled = np.clip((values - sample.mean()) / sample.std(), -4, 4).astype(np.float32)
                scaled[np.isnan(scaled)] = 0
                features[series.name] = scaled - scaled.mean()
        return features

    @cached_property
    def _fit(self) -> tuple[Floats, list[Floats]]:
        features = list(self.features.values())[: len(self.truth) // 10]
        if not features:
            return self.target, []
        rows = evenly(len(self.truth), FITTING_ROWS)
        matrix = np.array([each[rows] for each in features], float)
        slopes = np.linalg.solve(matrix @ matrix.T + np.eye(len(matrix)), matrix @ self.target[:, rows].T)
        residual = self.target - slopes.T.astype(np.float32) @ np.array(features)
        # A slope that reverses over time averages out, so the first columns are tried as well as the strongest.
        strongest = np.argsort(-np.abs(slopes[:, 0]))[:MOST_SLOPES].tolist()
        return residual, [features[each] for each in sorted({*strongest, *range(min(MOST_SLOPES, len(features)))})]

    @property
    def levels(self) -> list[Floats]:
        """The target, and what a straight line through the inputs leaves of it."""
        return [self.target, self._fit[0]]

    def slopes(self) -> Iterator[Floats]:
        """Series whose mean moves when the effect of an input changes."""
        return (self._fit[0] * feature for feature in self._fit[1])


def level_means(series: Floats, codes: Integers, sizes: Integers) -> tuple[Floats, float]:
    """The mean of each series in each set of rows, and the variance within the sets."""
    means = np.array([np.bincount(codes, each, len(sizes)) for each in series]) / sizes
    within = np.einsum("ij,ij->", series, series, dtype=float) - (means**2 @ sizes).sum()
    return means, max(float(within) / max(len(codes) - len(sizes), 1), 1e-12)


def likeness(series: Floats, codes: Integers, sizes: Integers) -> Likeness:
    """The intraclass correlation of a one-way analysis of variance. `sizes` counts the codes, all of which occur."""
    rows, sets = len(codes), len(sizes)
    if not 1 < sets < rows:
        return UNLIKE
    means, within = level_means(series, codes, sizes)
    between = float(((means - (means @ sizes / rows)[:, None]) ** 2 @ sizes).sum()) / (sets - 1)
    typical = (rows - (sizes**2).sum() / rows) / (sets - 1)
    share = (between - within) / (between + (typical - 1) * within)
    free = max(len(series) - 1, 1)  # the indicators of the classes add up to one
    return Likeness(float(share), z_of_ratio(between / within, free * (sets - 1), free * (rows - sets)))


def trend(series: Floats, along: Floats) -> Likeness:
    """The share of variance that a straight line along some values explains."""
    along, series = along - along.mean(), series - series.mean(axis=1, keepdims=True)
    total = float(np.einsum("ij,ij->", series, series, dtype=float) * (along @ along))
    if len(along) < 3 or not total:
        return UNLIKE
    share, free = min(float(((series @ along) ** 2).sum()) / total, 1 - 1e-12), len(along) - 2
    return Likeness(share, z_of_ratio(share / (1 - share) * free, 1, free))


def z_of_ratio(ratio: float, above: int, below: int) -> float:
    """An F statistic as a normal deviate, by Paulson's approximation."""
    a, b, root = 2 / (9 * above), 2 / (9 * below), ratio ** (1 / 3)
    return float(((1 - b) * root - (1 - a)) / np.sqrt(b * root**2 + a))


def is_rough(series: Floats, codes: Integers, sizes: Integers, least_z: float) -> bool:
    """Whether neighbouring values of a number differ as much as distant ones: true of labels, not of measurements."""
    means, within = level_means(series, codes, sizes)
    noise = 1 / sizes[1:] + 1 / sizes[:-1]
    jumps = float(((np.diff(means) ** 2).sum(axis=0) / noise).mean())
    spread = float(((means - (means @ sizes / len(codes))[:, None]) ** 2 @ sizes).sum()) / (len(sizes) - 1)
    # Successive jumps share a mean, which costs a third of their degrees of freedom.
    z = z_of_ratio(jumps / within, max(2 * len(noise) // 3, 1), max(len(codes) - len(sizes), 1))
    return z >= least_z and jumps - within >= 0.4 * (spread - within)

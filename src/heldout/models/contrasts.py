"""Ratios and differences of columns that move together. Trees cut along one column at a time and need many cuts to
follow, say, rooms per household; given as a column, it takes one."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.features.sample import Sample

ROWS_TO_LOOK_AT, COLUMNS_TO_LOOK_AT = 2000, 200
FEWEST_VALUES = 12
RELATED = 0.5


@dataclass(frozen=True)
class Contrasts:
    """Per pair of columns, `first - slope * second` or, where the slope is NaN, `first / second`."""

    first: Integers
    second: Integers
    slope: Floats

    def expand(self, matrix: Floats) -> Floats:
        if not len(self.slope):
            return matrix
        first, second = matrix[:, self.first], matrix[:, self.second]
        ratios = first / np.where(second > 0, second, np.nan)
        return np.hstack([matrix, np.where(np.isnan(self.slope), ratios, first - self.slope * second)])


def learn_contrasts(sample: Sample, most: int) -> Contrasts:
    """The most correlated pairs of number columns. The target plays no part."""
    numbers = np.flatnonzero(sample.kinds.levels == 0)[: COLUMNS_TO_LOOK_AT if most else 0]
    block = sample.matrix[:: max(len(sample.matrix) // ROWS_TO_LOOK_AT, 1), numbers]
    ordered = np.sort(block, axis=0)
    varied = (np.diff(ordered, axis=0) > 0).sum(axis=0) >= FEWEST_VALUES
    numbers, block = numbers[varied], block[:, varied]
    low, high = np.nanquantile(block, (0.01, 0.99), axis=0).reshape(2, -1)
    block = block.clip(low, high)
    centred = np.nan_to_num(block - np.nanmean(block, axis=0))
    spread = np.maximum(centred.std(axis=0), 1e-300)
    correlation = np.triu((centred / spread).T @ (centred / spread) / len(block), 1)
    order = np.argsort(-np.abs(correlation), axis=None, kind="stable")[:most]
    first, second = np.unravel_index(order[np.abs(correlation.ravel()[order]) > RELATED], correlation.shape)
    sign = np.sign(correlation[first, second])
    amounts = (
        (low[first] > 0)
        & (low[second] > 0)
        & (sign > 0)
        & (high[first] > 2 * low[first])
        & (high[second] > 2 * low[second])
    )
    return Contrasts(numbers[first], numbers[second], np.where(amounts, np.nan, sign * spread[first] / spread[second]))

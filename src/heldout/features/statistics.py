"""Weighted statistics of every column of a matrix at once. NaN is skipped; an empty column gives 0."""

from collections.abc import Sequence

import numpy as np

from heldout.arrays import Floats

BOX_REACH = 1.5
Z_REACH = 3.0


def quantiles(block: Floats, shares: Sequence[float] | Floats, weight: Floats | None) -> Floats:
    """(shares, columns), by NumPy's "averaged_inverted_cdf", under which a weight of 2 is a row given twice."""
    ordered, wanted = np.array(block.T, order="C"), np.asarray(shares)[:, None]
    if weight is None:
        ordered.sort(axis=1)
        present = len(block) - np.isnan(ordered).sum(axis=1)
        place = np.round(wanted * present, 9)
        below, above = np.ceil(place).astype(np.intp) - 1, np.floor(place).astype(np.intp)
    else:
        ordered[:, weight == 0] = np.nan
        order = ordered.argsort(axis=1)
        ordered = np.take_along_axis(ordered, order, axis=1)
        known = ~np.isnan(ordered)
        present, reached = known.sum(axis=1), (weight[order] * known).cumsum(axis=1)
        places = (wanted * reached[:, -1])[:, :, None]
        below = np.array([(reached < place * (1 - 1e-12)).sum(axis=1) for place in places])
        above = np.array([(reached <= place * (1 + 1e-12)).sum(axis=1) for place in places])
    columns, last = np.arange(len(ordered)), np.maximum(present - 1, 0)
    middle = (ordered[columns, below.clip(0, last)] + ordered[columns, above.clip(0, last)]) / 2
    return np.where(present > 0, middle, 0.0)


def means(block: Floats, weight: Floats | None) -> Floats:
    known = ~np.isnan(block)
    weight = np.ones(len(block)) if weight is None else weight
    total = np.einsum("i,ij->j", weight, known)
    return np.einsum("i,ij->j", weight, np.where(known, block, 0.0)) / np.where(total > 0, total, 1.0)


def moments(block: Floats, weight: Floats | None) -> tuple[Floats, Floats]:
    """Mean and standard deviation. The deviation of a constant column is 1, so that one can divide by it."""
    mean = means(block, weight)
    deviation = np.sqrt(means((block - mean) ** 2, weight))
    return mean, np.where(deviation > 1e-13 * np.abs(mean), deviation, 1.0)


def standardised(block: Floats, weight: Floats | None) -> Floats:
    """Z-scores, with 0 for missing."""
    mean, deviation = moments(block, weight)
    return np.where(np.isnan(block), 0.0, (block - mean) / deviation)


def modes(block: Floats, weight: Floats | None) -> Floats:
    """The most frequent value; on a tie, the smallest."""
    found = np.zeros(block.shape[1])
    for index, column in enumerate(block.T):
        known = ~np.isnan(column)
        values, codes = np.unique(column[known], return_inverse=True)
        if len(values):
            found[index] = values[np.bincount(codes, None if weight is None else weight[known]).argmax()]
    return found


def fences(block: Floats, weight: Floats | None, rule: str) -> tuple[Floats, Floats]:
    """The limits past which a value is an outlier.

    A column whose middle half is one value, such as a rare flag, has none: all it says lies in the other values.
    """
    first, third = quantiles(block, (0.25, 0.75), weight)
    if rule == "zscore":
        mean, deviation = moments(block, weight)
        low, high = mean - Z_REACH * deviation, mean + Z_REACH * deviation
    else:
        low, high = first - BOX_REACH * (third - first), third + BOX_REACH * (third - first)
    return np.where(third > first, low, -np.inf), np.where(third > first, high, np.inf)

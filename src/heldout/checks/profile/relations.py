"""How strongly columns go with the target and with each other."""

import math

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers
from heldout.checks.values import ascending, codes_of, numbers_of
from heldout.features.selection import chi_squared
from heldout.features.statistics import standardised

MOST_BINS = 10
FEWEST_IN_LEVEL = 2
MOST_LEVELS = 1_000


def association(series: pl.Series, truth: Array) -> float:
    """From 0 to 1, for any type of column and any shape of relation, less what chance alone gives.

    For class codes it is Cramér's V with Bergsma's correction. For floats it is the correlation ratio, adjusted
    as R² is.
    """
    cells, rows = _cells(series), len(truth)
    sizes = np.bincount(cells)
    used = np.count_nonzero(sizes)
    if used < 2 or rows <= used:
        return 0.0
    if truth.dtype.kind == "f":
        centred = truth - truth.mean()
        between = (np.bincount(cells, centred) ** 2 / np.maximum(sizes, 1)).sum() / ((centred**2).sum() or 1)
        return math.sqrt(np.clip(1 - (1 - between) * (rows - 1) / (rows - used), 0, 1))
    classes = int(truth.max()) + 1
    counts = np.bincount(cells * classes + truth, minlength=len(sizes) * classes).reshape(-1, classes)
    statistic, freedom = chi_squared(counts)
    room = min(size - 1 - (size - 1) ** 2 / (rows - 1) for size in (used, np.count_nonzero(counts.any(axis=0))))
    return math.sqrt(np.clip((statistic / rows - freedom / (rows - 1)) / room, 0, 1)) if room > 0 else 0.0


def correlations(left: Floats, right: Floats) -> Floats:
    """Pearson's r of each left with each right column, on the rows that have both. NaN where one does not vary."""
    if len(left) > 2 and not np.isnan(left.sum() + right.sum()):
        return (_directions(left).T @ _directions(right)).clip(-1, 1)
    has_left, has_right = (~np.isnan(each) * 1.0 for each in (left, right))
    left, right = standardised(left, None), standardised(right, None)
    with np.errstate(all="ignore"):
        rows = has_left.T @ has_right
        mean_left, mean_right = left.T @ has_right / rows, has_left.T @ right / rows
        variances = (left**2).T @ has_right / rows - mean_left**2, has_left.T @ right**2 / rows - mean_right**2
        found = (left.T @ right / rows - mean_left * mean_right) / np.sqrt(variances[0] * variances[1])
    return np.where((rows > 2) & (np.minimum(*variances) > 1e-12), found.clip(-1, 1), np.nan)


def _directions(matrix: Floats) -> Floats:
    """Columns without blanks, centred and of length 1. One that varies only by rounding is NaN."""
    mean = matrix.mean(axis=0)
    centred = matrix - mean
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths > 1e-13 * np.abs(mean) * math.sqrt(len(matrix)), lengths, np.nan)
    return centred


def _cells(series: pl.Series) -> Integers:
    """Bins of about equal size, or levels with the rare ones together. Blanks have a cell of their own, 0."""
    if not series.count():
        return np.zeros(len(series), np.intp)
    if series.dtype in (pl.String, pl.Boolean):
        cells = codes_of(series) + 1
        sizes = np.bincount(cells)
        common = (sizes >= FEWEST_IN_LEVEL) & (sizes > np.sort(sizes)[:-MOST_LEVELS].max(initial=0))
        common[0] = True
        return np.where(common, np.cumsum(common) - 1, common.sum())[cells]
    values, ordered = numbers_of(series), ascending(series)
    bins = int(np.clip(len(ordered) // 10, 2, MOST_BINS))
    edges = np.unique(ordered[np.arange(1, bins) * len(ordered) // bins])
    common = edges[np.searchsorted(ordered, edges, "right") - np.searchsorted(ordered, edges) >= len(ordered) / bins]
    # A common value, such as the 0 of a flag, gets a bin of its own.
    edges = np.union1d(edges, np.nextafter(common, np.inf))
    return np.where(np.isnan(values), 0, np.searchsorted(edges, values, side="right") + 1)

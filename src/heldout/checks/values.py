"""Columns of any type as the plain arrays that the checks compute on."""

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers

MICROSECONDS_PER_DAY = 86_400_000_000


def codes_of(series: pl.Series) -> Integers:
    """Each value's place among the sorted distinct values, or -1 where it is missing."""
    if series.dtype == pl.Int64 and len(series) and not series.has_nulls():
        values = series.to_numpy()
        if int(values.max()) - int(values.min()) < 4 * len(values):
            values = values - values.min()
            return (np.cumsum(np.bincount(values) > 0) - 1)[values]
    if series.dtype == pl.String:
        codes = series.cast(pl.Enum(series.drop_nulls().unique().sort())).to_physical().cast(pl.Int64)
    else:
        codes = series.rank("dense").cast(pl.Int64) - 1
    return codes.fill_null(-1).to_numpy()


def numbers_of(series: pl.Series) -> Floats:
    """Numbers as they are, dates in days and labels as codes, with NaN where a value is missing."""
    if series.dtype == pl.String:
        codes = codes_of(series)
        return np.where(codes < 0, np.nan, codes)
    if series.dtype == pl.Datetime:
        return series.to_physical().to_numpy() / MICROSECONDS_PER_DAY
    return series.to_numpy().astype(float, copy=False)


def ranks_of(values: Array) -> Floats:
    """Ranks between 0 and 1, the same for equal values."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[level]


def is_flat(ascending: Array) -> bool:
    """Whether values could be spread evenly over their range, by Kolmogorov's test at about 1%."""
    place = (ascending - float(ascending[0])) / (float(ascending[-1]) - float(ascending[0]))
    return bool(np.abs(place - np.linspace(0, 1, len(place))).max() < 1.7 / np.sqrt(len(place)))


def evenly(size: int, most: int) -> Integers:
    """At most `most` positions, spread over `size`."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)

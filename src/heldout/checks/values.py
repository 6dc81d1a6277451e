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


def is_flat(ordered: Array) -> bool:
    """Whether sorted values could be spread evenly over their range, by Kolmogorov's test at about 1%."""
    place = (ordered - float(ordered[0])) / (float(ordered[-1]) - float(ordered[0]))
    return bool(np.abs(place - np.linspace(0, 1, len(place))).max() < 1.7 / np.sqrt(len(place)))


def group_codes(series: pl.Series) -> Integers:
    """A code per row. A row with no value is a group of its own."""
    codes = codes_of(series)
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def ascending(series: pl.Series) -> Floats:
    """The numbers, or dates in days, that are not blank."""
    return np.sort(numbers_of(series.drop_nulls()))


def commonest(series: pl.Series, most: int) -> tuple[list[str], list[int], int]:
    """The commonest labels, their counts, and the count of distinct labels."""
    counted = series.drop_nulls().cast(pl.String).rename("label").value_counts()
    top = counted.sort("count", "label", descending=[True, False]).head(most)
    return top["label"].to_list(), top["count"].to_list(), counted.height


def is_constant(series: pl.Series) -> bool:
    return series.head(50).n_unique() == 1 and series.n_unique() == 1

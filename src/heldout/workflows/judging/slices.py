"""Cut rows into segments by the values of a column."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from heldout.arrays import Integers
from heldout.messages import say
from heldout.metrics.labels import spelling

MOST_SEGMENTS, MOST_VALUES, RANGES = 20, 10, 5


def segments(series: pl.Series) -> Iterator[tuple[str, Integers]]:
    """Each segment's name and rows: labels from the commonest down, many numbers or dates in fifths, then blanks."""
    values = series.rename("value").drop_nulls()
    ordered = values.dtype.is_numeric() or values.dtype.is_temporal()
    if ordered and values.n_unique() > MOST_VALUES:
        starts = values.sort().gather(np.arange(RANGES) * len(values) // RANGES).unique(maintain_order=True)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            inside = series >= start if end is None else (series >= start) & (series < end)
            part = series.filter(inside)
            yield say("{low} to {high}", low=_short(part.min()), high=_short(part.max())), _rows(inside)
    else:
        counts = values.value_counts().sort("count", "value", descending=[True, False])["value"]
        kept = counts if len(counts) <= MOST_SEGMENTS else counts.head(MOST_SEGMENTS - 1)
        for value in kept.sort() if ordered else kept:
            yield _short(value), _rows(series == value)
        if len(kept) < len(counts):
            name = say("(the other {count:,} values)", count=len(counts) - len(kept))
            yield name, _rows(~series.is_in(kept.to_list()))
    if series.has_nulls():
        yield say("(blank)"), _rows(series.is_null())


def _rows(inside: pl.Series) -> Integers:
    return np.flatnonzero(inside.fill_null(False).to_numpy())


def _short(value: object) -> str:
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.6g}"
    return value if isinstance(value, str) else spelling(value).removesuffix(" 00:00:00")

"""A column as counts of rows in a few cells. It is small enough for the model file, and batches of rows add up.

A summary is plain data: `name`, `type`, `rows`, `counts`, and either `edges` or `levels`. With edges, cell i holds the
values above edge i - 1 and up to edge i. With levels, a cell per level is followed by one for all others. Blanks come
last, and all of them are counted; of the other values, some may have been spent on choosing the levels.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from heldout.arrays import Floats, Integers, Record
from heldout.checks.values import ascending, commonest
from heldout.tables.table import Column

BINS = 20
MOST_LEVELS = 100
CHOOSING_SHARE = 0.25
ORDERED = ("number", "date")


def summarise(frame: pl.DataFrame, columns: Sequence[Column]) -> tuple[Record, ...]:
    return tuple(_summary(frame[column.name], column) for column in columns)


def count_cells(summary: Record, series: pl.Series) -> Integers:
    """How many of these values fall in each cell of a summary."""
    if "edges" in summary:
        return _between(summary["edges"], ascending(series), series.null_count())
    return np.bincount(_level_cells(summary["levels"], series), minlength=len(summary["levels"]) + 2)


def _level_cells(levels: Sequence[str], series: pl.Series) -> Integers:
    """Each value's position among `levels`; then one code for all others, and one for blanks."""
    codes = series.cast(pl.String).cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int64)
    return codes.fill_null(len(levels)).to_numpy() + series.is_null().to_numpy()


def _summary(series: pl.Series, column: Column) -> Record:
    about = {"name": column.name, "type": column.type, "rows": len(series)}
    if column.type not in ORDERED:
        levels, counts = _levels(series.drop_nulls())
        return {**about, "levels": tuple(levels), "counts": np.array([*counts, series.null_count()])}
    values = ascending(series)
    marks = values[np.arange(BINS + 1) * (len(values) - 1) // BINS] if len(values) else values
    # The least value and any very common one get a cell of their own, so that a move away from them shows.
    alone = np.concatenate([marks[:1], marks[1:][np.diff(marks) == 0]])
    edges = np.unique(np.concatenate([marks, np.nextafter(alone, -np.inf)]))
    return {**about, "edges": edges, "counts": _between(edges, values, series.null_count())}


def _levels(values: pl.Series) -> tuple[list[str], list[int]]:
    levels, counts, distinct = commonest(values, MOST_LEVELS)
    if distinct <= MOST_LEVELS and counts.count(1) <= 1:
        return levels, [*counts, 0]
    # Levels chosen for being common in some rows are rarer in any others, which would pass for drift.
    choosing = pl.Series(np.random.default_rng(0).permutation(len(values)) < CHOOSING_SHARE * len(values))
    levels = commonest(values.filter(choosing), MOST_LEVELS)[0]
    return levels, count_cells({"levels": levels}, values.filter(~choosing))[:-1].tolist()


def _between(edges: Floats, values: Floats, blanks: int) -> Integers:
    return np.diff([0, *np.searchsorted(values, edges, side="right"), len(values), len(values) + blanks])

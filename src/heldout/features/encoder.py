"""A typed frame to a matrix. It reads no labels, so it is learned once, on the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.arrays import Floats
from heldout.features.sample import Kinds
from heldout.tables.table import Column

UNSEEN = -1
CELLS_AT_ONCE = 4_000_000

# Part of a date -> (count of codes, or 0 for a number; how to compute it). Each cycle comes as codes, which let a
# linear model follow any shape, and most also as a number, which lets a tree cut out a range.
CALENDAR: dict[str, tuple[int, Callable[[pl.Expr], pl.Expr]]] = {
    "elapsed": (0, lambda date: date.dt.epoch("s")),
    "year": (0, lambda date: date.dt.year()),
    "month": (12, lambda date: date.dt.month() - 1),
    "day_of_year": (0, lambda date: date.dt.ordinal_day()),
    "day": (0, lambda date: date.dt.day()),
    "weekday": (7, lambda date: date.dt.weekday() - 1),
    "hour": (24, lambda date: date.dt.hour()),
    "time_of_day": (0, lambda date: date.dt.epoch("s") % 86_400),
}


@dataclass(frozen=True)
class Feature:
    """One matrix column. `part` is "number", "category", "text" or a key of CALENDAR."""

    column: str
    source: int
    part: str
    labels: tuple[str, ...] = ()

    @property
    def levels(self) -> int:
        if self.part in CALENDAR:
            return CALENDAR[self.part][0]
        return 0 if self.part == "number" else max(len(self.labels), 1)

    def expression(self) -> pl.Expr:
        values = pl.col(self.column)
        if self.part == "number":
            return values.cast(pl.Float64)
        if self.part in CALENDAR:
            return CALENDAR[self.part][1](values).cast(pl.Float64)
        codes = values.cast(pl.String).cast(pl.Enum(self.labels), strict=False).to_physical().cast(pl.Float64)
        return pl.when(values.is_not_null()).then(codes.fill_null(UNSEEN))


@dataclass(frozen=True)
class Unseen:
    """`count` of `rows` values are new, and `example` is the first."""

    count: int
    rows: int
    example: str


@dataclass(frozen=True)
class Encoder:
    """Numbers as they are, categories as codes in sort order (-1 if unseen), dates as calendar features."""

    features: tuple[Feature, ...]

    @property
    def kinds(self) -> Kinds:
        levels, source = [each.levels for each in self.features], [each.source for each in self.features]
        return Kinds(np.array(levels, np.int64), np.array(source, np.int64))

    def apply(self, frame: pl.DataFrame) -> Floats:
        """A float64 matrix with NaN for missing, filled a slice at a time so that the table is not copied twice."""
        matrix = np.empty((frame.height, len(self.features)))
        if not self.features:
            return matrix
        expressions = [each.expression().alias(str(index)) for index, each in enumerate(self.features)]
        step = max(CELLS_AT_ONCE // len(expressions), 10_000)
        for start in range(0, frame.height, step):
            matrix[start : start + step] = frame.slice(start, step).select(expressions).to_numpy()
        return matrix

    def unseen(self, frame: pl.DataFrame) -> dict[str, Unseen]:
        """Per category column that has any, the values that the training rows did not hold."""
        categories = [each for each in self.features if each.part == "category"]
        masks = frame.select((each.expression() == UNSEEN).alias(each.column) for each in categories)
        values = (frame[mask.name].filter(mask) for mask in masks if mask.any())
        return {each.name: Unseen(len(each), frame.height, str(each[0])) for each in values}


def learn_encoder(frame: pl.DataFrame, columns: Sequence[Column]) -> Encoder:
    features = [
        each
        for source, column in enumerate(columns)
        for each in _features(frame.get_column(column.name), column, source)
    ]
    return Encoder(tuple(features))


def _features(values: pl.Series, column: Column, source: int) -> list[Feature]:
    if column.type == "number":
        return [Feature(column.name, source, "number")]
    values = values.rename("value").drop_nulls()
    if column.type == "date":
        parts = values.to_frame().select(
            (compute(pl.col("value")).n_unique() > 1).alias(part) for part, (_, compute) in CALENDAR.items()
        )
        varying = [part for part, varies in parts.row(0, named=True).items() if varies]
        return [Feature(column.name, source, part) for part in varying or ["elapsed"]]
    values = values.cast(pl.String)
    if column.type == "text":
        # A text that occurs once teaches nothing, and the model file should not carry it.
        return [Feature(column.name, source, "text", tuple(values.filter(values.is_duplicated()).unique().sort()))]
    return [Feature(column.name, source, "category", tuple(values.unique().sort()))]

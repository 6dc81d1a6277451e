"""Steps for category columns: one-hot, label, target, and codes for models that split on categories themselves."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, Floats, Integers, Mask
from heldout.features.levels import FIRST, MISSING, Levels, Slots, totals
from heldout.features.sample import Sample
from heldout.features.statistics import standardised
from heldout.splits.design import inner_folds

# Encoding -> (most levels of one column that are told apart, fewest rows that such a level needs).
LIMITS = {"onehot": (100, 1), "mixed": (32, 2), "native": (250, 3)}
LEAST_SHARE = 0.001
MOST_INDICATORS = 2_000
MOST_INDICATOR_CELLS = 60_000_000
MOST_TARGET_COLUMNS = 10
SMOOTHING = 10.0  # a level's mean is pulled towards the overall mean as if by this many rows
CROSS_FOLDS = 5


@dataclass(frozen=True)
class OneHot:
    """`position` gives each slot's output column, or -1 for none."""

    slots: Slots
    position: Integers
    width: int

    def apply(self, matrix: Floats) -> Floats:
        block = np.zeros((len(matrix), self.width + 1))
        block[np.arange(len(matrix))[:, None], self.position[self.slots.of(matrix)]] = 1.0
        return block[:, :-1]


@dataclass(frozen=True)
class Lookup:
    """`table` gives each slot's output values."""

    slots: Slots
    table: Floats

    def apply(self, matrix: Floats) -> Floats:
        width = len(self.slots.columns) * self.table.shape[1]
        return self.table.take(self.slots.of(matrix), axis=0).reshape(len(matrix), width)


@dataclass(frozen=True)
class Encoded:
    """A step, with the matrix column behind each output column and its count of codes.

    `fitting` replaces the step's output on the rows that it was learned from.
    """

    step: OneHot | Lookup
    columns: Integers
    codes: Integers
    fitting: Floats | None = None


def learn_categories(how: str, levels: Levels, sample: Sample, seed: int) -> list[Encoded]:
    """The target encoding, if there is one, comes last."""
    seen = levels.rows > 0
    if how == "label":
        return [_codes(levels, seen, native=False)]
    if how in ("target", "compact"):
        # Two levels need only one indicator, which says all and adds no noise.
        many = levels.used > (2 if how == "target" else _levels_afforded(levels, len(sample.truth)))
        first = _indicators(levels, seen & ~many[levels.owner])
    else:
        most, fewest = LIMITS[how]
        common = (levels.rows >= fewest) & (levels.rank < most)
        if how != "onehot":
            # Among thousands of levels the commonest may still be rare, and the target encoding covers it.
            common &= (levels.used[levels.owner] <= most) | (levels.rows >= LEAST_SHARE * len(sample.truth))
        if how == "native":
            first = _codes(levels, common & (levels.place >= FIRST), native=True)
        else:
            common = _within_budget(levels, common, len(sample.truth))
            first = _indicators(levels, common)
        cut = (levels.rows >= fewest) & (levels.place >= FIRST) & ~common
        many = ((levels.per_column(cut) > 0) | (levels.used > most)) & (how != "onehot")
    return [first, target_means(levels.slots.take(many), len(seen), sample, seed)] if many.any() else [first]


def one_hot(levels: Levels, chosen: Mask) -> OneHot:
    position = _blank_as_commonest(levels, np.where(chosen, np.cumsum(chosen) - 1, -1))
    return OneHot(levels.slots, position, int(chosen.sum()))


def target_means(slots: Slots, size: int, sample: Sample, seed: int) -> Encoded:
    """Each level's smoothed mean of the standardised target. A fitting row gets the mean from other inner folds.

    Rows that no inner fold validates, such as the earliest under time order, get 0, the overall mean.
    """
    cells, weight, targets = slots.of(sample.matrix), sample.relative_weight, target_columns(sample)

    def table(rows: Integers | slice) -> Floats:
        own, mass = cells[rows], weight[rows]
        sums = np.column_stack([totals(own, mass * target, size) for target in targets[rows].T])
        return sums / (totals(own, mass, size) + SMOOTHING)[:, None]

    fitting = np.zeros((*cells.shape, targets.shape[1]))
    for split in inner_folds(sample.layout, CROSS_FOLDS, seed):
        fitting[split.validation] = table(split.train).take(cells[split.validation], axis=0)
    columns = np.repeat(slots.columns, targets.shape[1])
    step = Lookup(slots, table(slice(None)))
    return Encoded(step, columns, np.zeros_like(columns), fitting.reshape(len(cells), -1))


def target_columns(sample: Sample) -> Floats:
    """The target as standardised numbers: itself, an indicator per class, or a few fixed mixtures of many classes."""
    if sample.task != "multiclass":
        return standardised(sample.truth[:, None].astype(np.float64), sample.weight)
    if sample.classes <= MOST_TARGET_COLUMNS:
        return standardised(np.eye(sample.classes)[sample.truth], sample.weight)
    mixtures = np.random.default_rng(0).standard_normal((sample.classes, MOST_TARGET_COLUMNS))
    return standardised(mixtures[sample.truth], sample.weight)


def _indicators(levels: Levels, chosen: Mask) -> Encoded:
    """An indicator per chosen slot. The commoner of two levels needs none."""
    chosen = chosen & ~((levels.used[levels.owner] <= 2) & (levels.rank == 0))
    columns = levels.slots.columns[levels.owner[chosen]]
    return Encoded(one_hot(levels, chosen), columns, np.zeros_like(columns))


def _codes(levels: Levels, chosen: Mask, native: bool) -> Encoded:
    """The chosen slots numbered from 0. The rest are NaN for a model that knows categories, and -1 for others."""
    table = _blank_as_commonest(levels, np.where(chosen, levels.numbered(chosen), np.nan if native else -1.0))
    codes = np.maximum(levels.per_column(chosen), 1) * native
    return Encoded(Lookup(levels.slots, table[:, None]), levels.slots.columns, codes)


def _blank_as_commonest(levels: Levels, table: Array) -> Array:
    """Where training had no blank, a later one counts as the commonest level."""
    blank = levels.slots.starts + MISSING
    table[blank] = np.where(levels.rows[blank] > 0, table[blank], table[levels.commonest])
    return table


def _levels_afforded(levels: Levels, rows: int) -> int:
    """The most levels for which every column that has no more can have indicators, without outnumbering the rest."""
    counts = np.sort(levels.used[levels.used > 2])
    over = counts[np.cumsum(counts) > np.clip(rows // 50, 32, 200)]
    return int(over[0]) - 1 if len(over) else int(counts.max(initial=2))


def _within_budget(levels: Levels, chosen: Mask, rows: int) -> Mask:
    """Take fewer levels from every column until the indicators fit in memory. Each column keeps two."""
    budget = min(MOST_INDICATORS, MOST_INDICATOR_CELLS // rows)
    depth = np.searchsorted(np.cumsum(np.bincount(levels.rank[chosen])), budget, side="right")
    return chosen & (levels.rank < max(int(depth), 2))

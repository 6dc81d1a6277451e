"""Splits of rows that have no time order. All are cuts through one shuffled order of whole groups."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from heldout.arrays import Array, Integers, Mask
from heldout.splits.layout import Layout, Split

MOST_BINS = 10
UNITS_PER_BIN = 10


def shuffled_parts(layout: Layout, shares: Array, rng: np.random.Generator) -> Integers:
    """The part of each row, where parts end at the ascending `shares` of the rows. No part is empty."""
    units = layout.units()
    sizes = np.bincount(units)
    order = _spread_order(_unit_strata(layout, units, sizes), sizes, rng)
    steps = np.arange(len(shares))
    cuts = nearest_cuts(sizes[order], shares)
    # Large groups can make cuts coincide, so each is pushed past the one before.
    cuts = np.minimum(np.maximum.accumulate(cuts - steps), len(sizes) - len(shares)) + steps
    parts = np.empty(len(sizes), np.intp)
    parts[order] = np.searchsorted(cuts, np.arange(len(sizes)), side="right")
    return parts[units]


def nearest_cuts(sizes: Integers, shares: Array) -> Integers:
    """How many of two or more blocks lie before the boundary nearest to each share of the rows: never none or all."""
    ends = np.cumsum(sizes)
    return np.clip(np.searchsorted(ends - sizes / 2, shares * ends[-1] + 1e-9), 1, len(sizes) - 1)


def split_at(held: Mask, repeat: int = 0, fold: int = 0) -> Split:
    return Split(np.flatnonzero(~held), np.flatnonzero(held), repeat, fold)


def _unit_strata(layout: Layout, units: Integers, sizes: Integers) -> Integers:
    """A group counts as the rarest class in it, or as the bin of its mean target."""
    if layout.strata is None:
        return np.zeros(len(sizes), np.intp)
    if layout.classes is None:
        means = np.bincount(units, layout.strata) / sizes
        bins = int(np.clip(len(sizes) // UNITS_PER_BIN, 1, MOST_BINS))
        return np.searchsorted(np.sort(means), means) * bins // len(sizes)
    rarity = np.argsort(np.argsort(np.bincount(layout.classes), kind="stable"))
    strata = np.full(len(sizes), len(rarity))
    np.minimum.at(strata, units, rarity[layout.classes])
    return strata


def _spread_order(strata: Integers, sizes: Integers, rng: np.random.Generator) -> Integers:
    """A random order in which each stratum is spread evenly, so that any stretch of it resembles the whole.

    A class with one member lands in the middle, out of reach of a test set that is cut from the front.
    """
    order = rng.permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    totals = np.bincount(strata, sizes)
    before = (np.cumsum(totals) - totals)[strata[order]]
    place = (np.cumsum(sizes[order]) - sizes[order] / 2 - before) / totals[strata[order]]
    return order[np.argsort(place + rng.random(len(place)) * 1e-12)]


class LeaveOneOut(Sequence[Split]):
    """One split per row or group, each made on demand: together they would need quadratic memory."""

    def __init__(self, layout: Layout) -> None:
        self.units = layout.units()
        self.folds = range(layout.unit_count())

    def __len__(self) -> int:
        return len(self.folds)

    @overload
    def __getitem__(self, index: int) -> Split: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Split]: ...
    def __getitem__(self, index: int | slice) -> Split | Sequence[Split]:
        if isinstance(index, slice):
            return [self[fold] for fold in self.folds[index]]
        return split_at(self.units == self.folds[index], fold=self.folds[index])

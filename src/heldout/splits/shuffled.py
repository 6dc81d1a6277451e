"""Splits of rows that have no time order. Groups stay whole, and each side resembles the whole in its target."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from heldout.arrays import Array, Integers, Mask
from heldout.splits.layout import Layout, Split

MOST_BINS = 10
UNITS_PER_BIN = 10
MOST_BALANCED = 2_000  # rounds; any further ones are even enough to be dealt at random


def shuffled_holdout(layout: Layout, share: float, rng: np.random.Generator) -> Mask:
    """About `share` of the rows: the front of a random order through which each stratum is spread evenly.

    A class with one member lands in the middle, and so stays with the training rows. Smaller shares nest.
    """
    units = layout.units()
    sizes = np.bincount(units)
    strata = _unit_strata(layout, units, sizes)
    turn = turns_within(strata, rng.permutation(len(sizes)))
    place = (turn + 0.5) / np.bincount(strata)[strata] + rng.random(len(sizes)) * 1e-12
    order = np.argsort(place + (sizes > layout.size / 3))
    held = np.zeros(len(sizes), bool)
    held[order[: nearest_cuts(sizes[order], np.array([share]))[0]]] = True
    return held[units]


def shuffled_folds(layout: Layout, folds: int, rng: np.random.Generator) -> Integers:
    """The fold of each row. Each stratum is dealt out in rounds of one row or group per fold, large groups first."""
    units = layout.units()
    sizes = np.bincount(units)
    strata = _unit_strata(layout, units, sizes)
    # The jitter lets groups of unlike sizes meet differently in each repeat.
    turn = turns_within(strata, np.argsort(-sizes * rng.uniform(1, 2, len(sizes))))
    rounds = -(-np.bincount(strata) // folds)
    seat = ((np.cumsum(rounds) - rounds)[strata] + turn // folds, turn % folds)
    dealt = np.zeros((rounds.sum(), folds), np.intp)
    dealt[seat] = sizes
    fold = (np.arange(folds) + rng.integers(folds, size=(len(dealt), 1))) % folds
    load, unevenness = rng.random(folds) / 2, np.ptp(dealt, axis=1)
    uneven = np.flatnonzero(unevenness)
    for each in uneven[np.argsort(-unevenness[uneven], kind="stable")[:MOST_BALANCED]]:
        fold[each, np.argsort(-dealt[each], kind="stable")] = np.argsort(load)
        load[fold[each]] += dealt[each]
    return fold[seat][units]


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
        edges = np.sort(means)[np.arange(1, bins) * len(sizes) // bins]
        # A value that is an edge, such as the zero of most rows, is a bin of its own.
        return np.searchsorted(edges, means) + np.searchsorted(edges, means, side="right")
    if layout.group is None:
        return layout.classes.astype(np.intp)
    rarity = np.argsort(np.argsort(np.bincount(layout.classes), kind="stable"))
    strata = np.full(len(sizes), len(rarity))
    np.minimum.at(strata, units, rarity[layout.classes])
    return strata


def turns_within(strata: Integers, order: Integers) -> Integers:
    """Each unit's place within its stratum when the units are taken in `order`."""
    order = order[np.argsort(strata[order], kind="stable")]
    counts = np.bincount(strata)
    turn = np.empty(len(order), np.intp)
    turn[order] = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    return turn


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

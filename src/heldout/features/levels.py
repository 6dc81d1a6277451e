"""The levels of all category columns in one flat table, so that a step costs the same few calls at any width."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, Floats, Integers, Mask
from heldout.features.sample import Sample

MISSING, UNSEEN, FIRST = 0, 1, 2  # a column's slots: missing, unseen, then one per code


@dataclass(frozen=True)
class Slots:
    """Where each of some matrix columns starts in a flat table."""

    columns: Integers
    starts: Integers

    def of(self, matrix: Floats) -> Integers:
        """The slot of each cell."""
        return np.fmax(matrix.take(self.columns, axis=1), MISSING - FIRST).astype(np.intp) + (self.starts + FIRST)

    def take(self, chosen: Mask) -> "Slots":
        return Slots(self.columns[chosen], self.starts[chosen])


@dataclass(frozen=True)
class Levels:
    """What the training rows hold. All arrays but `used` have an entry per slot."""

    slots: Slots
    owner: Integers  # position of the slot's column within `slots`
    rows: Integers
    rank: Integers  # 0 for the heaviest slot of its column
    used: Integers  # per column, the count of slots with any row

    @property
    def place(self) -> Integers:
        """MISSING, UNSEEN, or FIRST plus the code."""
        return np.arange(len(self.owner)) - self.slots.starts[self.owner]

    @property
    def commonest(self) -> Integers:
        """Per column, its heaviest slot."""
        return np.flatnonzero(self.rank == 0)

    def per_column(self, chosen: Mask) -> Integers:
        return np.bincount(self.owner[chosen], minlength=len(self.used))

    def numbered(self, chosen: Mask) -> Integers:
        """Per slot, the count of chosen slots before it in its column."""
        before: Integers = np.cumsum(chosen) - chosen
        return before - before[self.slots.starts][self.owner]


def count_levels(sample: Sample, columns: Integers) -> Levels:
    sizes = sample.kinds.levels[columns] + FIRST
    slots, owner = Slots(columns, np.cumsum(sizes) - sizes), np.repeat(np.arange(len(columns)), sizes)
    cells = slots.of(sample.matrix)
    rows = totals(cells, None, len(owner)).astype(np.int64)
    mass = rows if sample.weight is None else totals(cells, sample.weight, len(owner))
    rank = np.empty(len(owner), np.int64)
    rank[np.lexsort((-mass, owner))] = np.arange(len(owner)) - slots.starts[owner]
    return Levels(slots, owner, rows, rank, np.bincount(owner[rows > 0], minlength=len(columns)))


def totals(cells: Integers, per_row: Floats | None, size: int) -> Array:
    """Per slot, the sum of a value over the rows that fall in it."""
    return np.bincount(cells.ravel(), None if per_row is None else np.repeat(per_row, cells.shape[1]), size)

"""What a split must know about the rows, and what it gives back."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, Integers


@dataclass(frozen=True, eq=False)
class Layout:
    """The ties between rows.

    `strata` is the target: whole numbers are classes, floats are a numeric target. Rows with one `group` code stay
    on one side of every cut. With `time`, every training row is earlier than every validation row, and `gap`
    distinct times between them are used by neither.
    """

    size: int
    strata: Array | None = None
    group: Integers | None = None
    time: Array | None = None
    gap: int = 0

    def take(self, rows: Array) -> "Layout":
        """The layout of some rows, given as positions or as a mask."""
        strata, group, time = (None if each is None else each[rows] for each in (self.strata, self.group, self.time))
        return Layout(int(rows.sum()) if rows.dtype == bool else len(rows), strata, group, time, self.gap)

    @property
    def classes(self) -> Integers | None:
        """The class of each row, unless the target is numeric."""
        return None if self.strata is None or self.strata.dtype.kind == "f" else self.strata

    def units(self) -> Integers:
        """For each row, which of the sets of inseparable rows it is in, counted from 0."""
        return np.arange(self.size) if self.group is None else np.unique(self.group, return_inverse=True)[1]

    def unit_count(self) -> int:
        return self.size if self.group is None else int(self.units().max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Split:
    """Ascending positions within a layout: fit on `train`, score on `validation`."""

    train: Integers
    validation: Integers
    repeat: int = 0
    fold: int = 0

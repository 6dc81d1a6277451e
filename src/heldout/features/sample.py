"""Rows as a model sees them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from heldout.arrays import Array, Floats, Integers, Task
from heldout.splits.layout import Layout


@dataclass(frozen=True)
class Kinds:
    """Per matrix column: `levels` is 0 for a number, else the count of codes; `source` is its input column."""

    levels: Integers
    source: Integers

    def take(self, columns: Array) -> "Kinds":
        return Kinds(self.levels[columns], self.source[columns])


@dataclass(frozen=True)
class Sample:
    """A matrix with all that is known of its rows. The matrix may be shared, so nobody writes to it."""

    matrix: Floats
    kinds: Kinds
    truth: Array
    weight: Floats | None
    layout: Layout
    task: Task
    classes: int

    def take(self, rows: Integers) -> Self:
        weight = None if self.weight is None else self.weight[rows]
        matrix = self.matrix.take(rows, axis=0)
        return replace(self, matrix=matrix, truth=self.truth[rows], weight=weight, layout=self.layout.take(rows))

    def at_most(self, size: int, seed: int) -> Self:
        """Itself, or a random `size` of its rows."""
        return self if len(self.truth) <= size else self.take(some_rows(len(self.truth), size, seed))

    @property
    def relative_weight(self) -> Floats:
        """Weights that average 1, so that their unit does not matter."""
        return np.ones(len(self.truth)) if self.weight is None else self.weight / self.weight.mean()


def some_rows(total: int, size: int, seed: int) -> Integers:
    """At most `size` random row positions, in order."""
    if total <= size:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, size, replace=False, shuffle=False))

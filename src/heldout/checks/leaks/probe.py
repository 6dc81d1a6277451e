"""A sample of the training rows, and how well each column alone tells their target."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers
from heldout.checks.values import numbers_of, ranks_of
from heldout.splits.design import inner_folds
from heldout.splits.layout import Layout, Split
from heldout.splits.shuffled import turns_within

MOST_ROWS = 8_000
FOLDS = 5


@dataclass(frozen=True)
class Probe:
    """`layout` describes the sampled rows, in the order of `columns`; its strata are their truth.

    `share` is the part of the training rows that was sampled.
    """

    columns: dict[str, pl.Series]
    layout: Layout
    seed: int
    share: float
    _guesses: dict[str, Array] = field(default_factory=dict)

    @property
    def truth(self) -> Array:
        assert self.layout.strata is not None
        return self.layout.strata

    @property
    def numeric(self) -> bool:
        return self.layout.classes is None

    @cached_property
    def values(self) -> dict[str, Floats]:
        return {name: numbers_of(series) for name, series in self.columns.items()}

    @cached_property
    def ranks(self) -> Floats:
        return ranks_of(self.truth)

    @cached_property
    def units(self) -> int:
        return self.layout.unit_count()

    @cached_property
    def folds(self) -> Sequence[Split]:
        # Whole groups, or a subject's fixed traits would seem to give its target away.
        return inner_folds(Layout(self.layout.size, self.truth, self.layout.group), FOLDS, self.seed)

    @cached_property
    def strong(self) -> list[str]:
        """The columns worth a closer look: rows next to each other in them have like targets."""
        shuffled = np.random.default_rng(self.seed).permutation(self.layout.size)[:2_000]
        truth = (self.ranks if self.numeric else self.truth)[shuffled]
        by_chance = _unlikeness(truth, self.numeric)
        return [
            name
            for name, values in self.values.items()
            if _unlikeness(truth[np.argsort(values[shuffled])], self.numeric) <= 0.75 * by_chance
        ]

    def is_label(self, name: str) -> bool:
        return self.columns[name].dtype == pl.String

    def guesses(self, name: str) -> Array:
        """Each row's target as told by this column's value in other folds: a mean, or a class (-1 for no idea)."""
        if name not in self._guesses:
            values = self.values[name]
            # Being blank is a value too, and lies far from all others.
            values = np.where(np.isnan(values), -1e300, values)
            guesses = np.full(len(values), self.truth.mean() if self.numeric else -1)
            for fold in self.folds:
                levels, level = np.unique(values[fold.train], return_inverse=True)
                told = _told_by_level(level, self.truth[fold.train], smooth=not self.is_label(name))
                asked = values[fold.validation]
                nearest = np.searchsorted(levels[:-1] / 2 + levels[1:] / 2, asked)
                known = levels[nearest] == asked if self.is_label(name) else np.ones(len(asked), bool)
                guesses[fold.validation[known]] = told[nearest[known]]
            self._guesses[name] = guesses
        return self._guesses[name]


def probe_of(frame: pl.DataFrame, names: Sequence[str], layout: Layout, seed: int) -> Probe:
    """Sample the rows. Classes are cut to the same ceiling, so that rare ones keep all their rows."""
    rows = np.random.default_rng(seed).permutation(layout.size)
    if layout.classes is None:
        rows = rows[:MOST_ROWS]
    else:
        rows = np.flatnonzero(turns_within(layout.classes, rows) < MOST_ROWS // (layout.classes.max() + 1))
    rows = np.sort(rows)
    return Probe(frame[list(names)][rows].to_dict(), layout.take(rows), seed, len(rows) / layout.size)


def _unlikeness(truth: Array, numeric: bool) -> float:
    steps = np.diff(truth)
    return float(steps @ steps if numeric else np.count_nonzero(steps))


def _told_by_level(level: Integers, truth: Array, smooth: bool) -> Array:
    """The mean or the commonest class at each distinct value. Along numbers, neighbours outvote a lone row."""
    sizes = np.bincount(level)
    if truth.dtype.kind == "f":
        told = np.bincount(level, truth) / sizes
    else:
        classes = truth.max() + 1
        told = np.bincount(level * classes + truth, minlength=len(sizes) * classes).reshape(-1, classes).argmax(axis=1)
    if smooth and len(told) > 2:
        before, own, after = told[:-2], told[1:-1], told[2:]
        voted = (before + own + after) / 3 if truth.dtype.kind == "f" else np.where(before == after, before, own)
        told[1:-1] = np.where(sizes[1:-1] == 1, voted, own)
    return told

"""Steps for number columns: outliers, bins and scale. Each works cell by cell, so a row's batch cannot matter."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.features.recipe import Recipe
from heldout.features.statistics import fences, moments, quantiles

SQUASH_FROM = 3.0  # robust z-scores up to here stay as they are, so that a straight line stays straight
SQUASH_ROOM = 2.0  # and all beyond fit into this much more


@dataclass(frozen=True)
class Clip:
    low: Floats
    high: Floats

    def apply(self, block: Floats) -> Floats:
        return block.clip(self.low, self.high)


@dataclass(frozen=True)
class Logarithm:
    """sign(x) log(1 + |x| / unit) of some columns, which is defined for any value that may come later."""

    columns: Integers
    unit: Floats

    def apply(self, block: Floats) -> Floats:
        values, block = block.take(self.columns, axis=1), block.copy()
        block[:, self.columns] = np.copysign(np.log1p(np.abs(values) / self.unit), values)
        return block


@dataclass(frozen=True)
class Scale:
    centre: Floats
    spread: Floats

    def apply(self, block: Floats) -> Floats:
        return (block - self.centre) / self.spread


@dataclass(frozen=True)
class Squash:
    """Bounds z-scores smoothly, so that no wild value can drive a linear model far out."""

    def apply(self, block: Floats) -> Floats:
        bulk = block.clip(-SQUASH_FROM, SQUASH_FROM)
        excess = block - bulk
        return bulk + excess / (1 + np.abs(excess) / SQUASH_ROOM)


@dataclass(frozen=True)
class Bins:
    """A value becomes the count of its column's edges that it reaches. `edges` is (edges, columns)."""

    edges: Floats

    def apply(self, block: Floats) -> Floats:
        counts = block * 0.0
        for edge in self.edges:
            counts += block >= edge
        return counts


NumberStep = Clip | Logarithm | Scale | Squash | Bins


def learn_numbers(recipe: Recipe, block: Floats, weight: Floats | None) -> tuple[NumberStep, ...]:
    """Each step is learned on what the steps before it leave."""
    steps = fresh = _outlier_steps(recipe, block, weight)
    if recipe.bin != "none":
        block = apply_steps(fresh, block)
        fresh = (learn_bins(recipe.bin, recipe.bins, block, weight),)
        steps += fresh
    if recipe.scale != "none":
        steps += (_scale(recipe.scale, apply_steps(fresh, block), weight),)
    return steps


def apply_steps(steps: tuple[NumberStep, ...], block: Floats) -> Floats:
    for step in steps:
        block = step.apply(block)
    return block


def learn_bins(how: str, count: int, block: Floats, weight: Floats | None) -> Bins:
    shares = np.linspace(0, 1, count + 1)
    edges = quantiles(block, shares, weight)
    if how == "width":
        edges = np.linspace(edges[0], edges[-1], count + 1)
    # A value so common that it fills a bin keeps that bin to itself, or a rare flag would vanish in it.
    edges[1:] = np.where(edges[1:] > edges[:-1], edges[1:], np.nextafter(edges[1:], np.inf))
    return Bins(np.where(edges[1:-1] > edges[:-2], edges[1:-1], np.inf))


def _outlier_steps(recipe: Recipe, block: Floats, weight: Floats | None) -> tuple[NumberStep, ...]:
    if recipe.outliers == "squash":
        return _squash(block, weight)
    if recipe.outliers not in ("clip", "log"):
        return ()
    low, high = fences(block, weight, recipe.outlier_rule)
    if recipe.outliers == "clip":
        return (Clip(low, high),)
    columns = np.flatnonzero(((block < low) | (block > high)).any(axis=0))
    return (Logarithm(columns, np.ones(len(columns))),)


def _squash(block: Floats, weight: Floats | None) -> tuple[NumberStep, ...]:
    # A logarithm keeps the order of values, so the quantiles after it need no second sort.
    marks = quantiles(block, (0, 0.05, 0.5, 0.95, 1), weight)
    skew = _skew(marks)
    skewed = np.flatnonzero((marks[0] >= 0) & (marks[2] > 0) & (skew > 0.3))
    evened = np.abs(_skew(Logarithm(skewed, marks[2, skewed] / 20).apply(marks)))
    columns = skewed[evened[skewed] < skew[skewed] - 0.1]
    steps = (Logarithm(columns, marks[2, columns] / 20),) if len(columns) else ()
    least, low, median, high, most = apply_steps(steps, marks)
    spread = np.where(high > low, high - low, most - least) / SQUASH_FROM
    return (*steps, Scale(median, np.where(spread > 0, spread, 1.0)), Squash())


def _skew(marks: Floats) -> Floats:
    """From -1 to 1: how much further the 95th percentile lies from the median than the 5th does."""
    _, low, median, high, _ = marks
    return (high + low - 2 * median) / np.where(high > low, high - low, 1.0)


def _scale(how: str, block: Floats, weight: Floats | None) -> Scale:
    if how == "zscore":
        return Scale(*moments(block, weight))
    least, most = quantiles(block, (0, 1), weight)
    return Scale(least, np.where(most > least, most - least, 1.0))

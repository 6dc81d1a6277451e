"""One sort of the scores, which serves every ranking metric, curve and threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from heldout.arrays import Array, Floats, Integers, Mask


@dataclass(frozen=True)
class Steps:
    """Where the ROC curve rises: an entry per distinct score of a positive row, along the last axis.

    `positives` and `tied` are the positive and negative weight at that score, `tp` and `fp` that at or above it.
    """

    positives: Array
    tied: Array
    tp: Array
    fp: Array
    all_positives: Array
    all_negatives: Array


def run_starts(ordered: Array) -> Integers:
    """Where each distinct value of a sorted array first stands."""
    fresh = np.empty(len(ordered), dtype=bool)
    fresh[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=fresh[1:])
    return fresh.nonzero()[0]


def running_total(values: Array) -> Floats:
    """Sums of the first 0, 1, 2, ... values along the last axis."""
    return np.cumulative_sum(values, axis=-1, dtype=float, include_initial=True)


class Ranking:
    """Sorts values and not row numbers, which is several times quicker. Only weights need to know the rows."""

    def __init__(self, positive: Mask, score: Floats) -> None:
        self.positive, self.score = positive, score
        self.ordered = np.sort(score)
        self.hits = score.compress(positive)
        self.hits.sort()
        self._starts = run_starts(self.hits)
        self.levels = self.hits[self._starts]  # the distinct scores of positive rows, ascending

    @cached_property
    def _counts(self) -> Steps:
        rows, hits = len(self.ordered), len(self.hits)
        tp = hits - self._starts
        positives = tp.copy()
        positives[:-1] -= tp[1:]
        below = self.ordered.searchsorted(self.levels)
        after = below + positives
        # A second search is needed only for the levels that a negative row shares.
        shared = (self.ordered.take(after, mode="clip") == self.levels).nonzero()[0]
        tied = np.zeros(len(tp), dtype=tp.dtype)
        tied[shared] = self.ordered.searchsorted(self.levels[shared], "right") - after[shared]
        return Steps(positives, tied, tp, rows - below - tp, np.array(float(hits)), np.array(float(rows - hits)))

    @cached_property
    def rows_from_top(self) -> tuple[Integers, Integers]:
        """The positive rows and the negative rows, each from the highest score down."""
        order = self.score.argsort()[::-1]
        positive = self.positive[order]
        return order[positive], order[~positive]

    def _weight_from_top(self, weight: Array) -> tuple[Floats, Floats]:
        positives, negatives = self.rows_from_top
        return running_total(weight.take(positives, axis=-1)), running_total(weight.take(negatives, axis=-1))

    def steps(self, weight: Array | None = None) -> Steps:
        """`weight` is one number per row, or a stack of such weightings."""
        counts = self._counts
        if weight is None:
            return counts
        positive, negative = self._weight_from_top(weight)
        tp, fp = positive.take(counts.tp, axis=-1), negative.take(counts.fp, axis=-1)
        positives = tp - positive.take(counts.tp - counts.positives, axis=-1)
        tied = fp - negative.take(counts.fp - counts.tied, axis=-1)
        return Steps(positives, tied, tp, fp, positive[..., -1], negative[..., -1])

    def flagged(self, thresholds: Floats, weight: Array | None = None) -> tuple[Array, Array]:
        """The positive and the negative weight whose score is at or above each threshold."""
        tp = len(self.hits) - self.hits.searchsorted(thresholds)
        fp = len(self.ordered) - self.ordered.searchsorted(thresholds) - tp
        if weight is None:
            return tp, fp
        positive, negative = self._weight_from_top(weight)
        return positive[tp], negative[fp]

    def bins(self, edges: Floats) -> Integers:
        """For each row, how many of the ascending `edges` its score reaches. Quicker than a search per row."""
        tp, fp = self.flagged(edges)
        result = np.empty(len(self.score), dtype=np.int32)
        for rows, reach in zip(self.rows_from_top, (tp, fp), strict=True):
            sizes = -np.diff(reach, prepend=len(rows), append=0)
            result[rows[::-1]] = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        return result


def spaced(ordered: Array, most: int) -> Array:
    """The distinct values among at most `most` evenly spaced entries of a sorted array, both ends included."""
    if len(ordered) > most:
        ordered = ordered[evenly(len(ordered), most)]
    return ordered[run_starts(ordered)]


def distinct(*parts: Any) -> Floats:
    """The values of all parts, ascending and each once."""
    ordered = np.sort(np.concatenate(parts))
    return ordered[run_starts(ordered)]


def evenly(size: int, most: int) -> Integers:
    """At most `most` positions, spread over `size`."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)

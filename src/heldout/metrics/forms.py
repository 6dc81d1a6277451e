"""The ways in which a metric reads weighted rows. A record supplies only a formula; its form does the rest.

Each form gives the metric's `values` under any weighting, and its `influence`: how far each row moves the value.
Every interval and paired test is built on the influence, so a new formula needs no statistics of its own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from heldout.arrays import Array, Floats
from heldout.metrics.predictions import Predictions
from heldout.metrics.ranking import Ranking, Steps, spaced

CHUNK = 32_768  # rows whose intermediate arrays stay in the processor's cache
BLAS_PIECE = 8192
NUDGE = 1e-40  # f(x + i * NUDGE).imag / NUDGE is the derivative of f, exact at any scale of x
RANK_BINS = 64


@dataclass(frozen=True)
class Influence:
    """How far each row moves a metric. With `repeats`, an entry stands for that many like rows."""

    values: Floats
    repeats: Floats | None = None


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, max(rows, 1), CHUNK))


def dot(left: Array, right: Array) -> Any:
    """Sum of products along the last axis. Unlike BLAS, it gives the same digits with any number of threads."""
    return np.einsum("...i,...i->...", left, right)


def _sum_of_squares(values: Floats) -> Any:
    """BLAS is twice as quick as `dot`, and keeps to one thread on pieces this short."""
    if len(values) == CHUNK:
        pieces = values.reshape(-1, BLAS_PIECE)
        return sum(np.vecdot(pieces, pieces).tolist(), np.float64(0))
    return values @ values if len(values) <= BLAS_PIECE else dot(values, values)


def _weighted(values: Floats, weight: Floats | None) -> Influence:
    return Influence(values if weight is None else values * weight)


@dataclass(frozen=True)
class Counts:
    """Per class, along the last axis: the weight rightly predicted, truly in the class, and predicted to be in it."""

    hit: Array
    actual: Array
    flagged: Array

    @classmethod
    def of(cls, matrix: Array) -> "Counts":
        return cls(matrix.diagonal(0, -2, -1), matrix.sum(-1), matrix.sum(-2))

    @property
    def rows(self) -> Array:
        return self.actual.sum(-1)

    @property
    def right(self) -> Array:
        return self.hit.sum(-1)

    @property
    def tp(self) -> Array:
        return self.hit[..., 1]

    @property
    def tn(self) -> Array:
        return self.hit[..., 0]

    @property
    def fp(self) -> Array:
        return self.flagged[..., 1] - self.tp

    @property
    def fn(self) -> Array:
        return self.actual[..., 1] - self.tp


@dataclass(frozen=True)
class Confusion:
    """A function of the confusion matrix."""

    formula: Callable[[Counts], Any]

    def of(self, matrix: Array) -> Array:
        return self.formula(Counts.of(matrix))

    def values(self, predictions: Predictions, weight: Array | None) -> Array:
        if weight is predictions.weight or weight is None:
            return self.of(predictions.confusion)
        size = predictions.classes
        matrices = np.array([np.bincount(predictions.cells, each, size**2) for each in weight])
        return self.of(matrices.reshape(-1, size, size))

    def slopes(self, matrix: Floats) -> Floats:
        """The change in the metric for one more unit of weight in each cell."""
        counts, size = Counts.of(matrix), len(matrix)
        nudged = np.concatenate([counts.hit, counts.actual, counts.flagged]) + 1j * NUDGE * np.eye(3 * size)
        hit, actual, flagged = (self.formula(Counts(*np.split(nudged, 3, axis=1))).imag / NUDGE).reshape(3, size)
        return np.nan_to_num(np.diag(hit) + actual[:, None] + flagged, posinf=0, neginf=0)

    def influence(self, predictions: Predictions, by_row: bool) -> Influence:
        slopes = self.slopes(predictions.confusion).ravel()
        if by_row:
            return _weighted(slopes[predictions.cells], predictions.weight)
        return Influence(slopes, predictions.confusion.ravel())


@dataclass(frozen=True)
class Share(Confusion):
    """The share that some cells take of others, perhaps put through the increasing function `then`."""

    part: Callable[[Counts], Any]
    whole: Callable[[Counts], Any]
    then: Callable[[Any], Any]


def share(
    part: Callable[[Counts], Any], whole: Callable[[Counts], Any], then: Callable[[Any], Any] = np.positive
) -> Share:
    return Share(lambda counts: then(part(counts) / whole(counts)), part, whole, then)


Term = Callable[[Predictions, slice], Floats]
Terms = dict[Term, tuple[Literal[1, 2], ...]]


@dataclass(frozen=True)
class Sums:
    """A function of weighted sums: `formula(predictions, total weight, one sum per term and power)`."""

    terms: Terms
    formula: Callable[..., Any]

    def _totals(self, predictions: Predictions, weight: Array | None) -> list[Any]:
        size = len(predictions.truth)
        parts = [self._sums(predictions, rows, None if weight is None else weight[..., rows]) for rows in chunks(size)]
        sums = parts[0] if len(parts) == 1 else np.sum(parts, axis=0)
        return [np.float64(size) if weight is None else weight.sum(-1), *sums]

    def _sums(self, predictions: Predictions, rows: slice, weight: Array | None) -> list[Any]:
        sums = []
        for term, powers in self.terms.items():
            values = term(predictions, rows)
            for power in powers:
                if weight is not None:
                    sums.append(dot(weight, values**power))
                else:
                    sums.append(_sum_of_squares(values) if power == 2 else np.einsum("i->", values))
        return sums

    def values(self, predictions: Predictions, weight: Array | None) -> Array:
        return self.formula(predictions, *self._totals(predictions, weight))

    def influence(self, predictions: Predictions, by_row: bool) -> Influence:
        totals = np.array(self._totals(predictions, predictions.weight))
        nudges = NUDGE * np.where(totals == 0, 1, np.abs(totals))
        slopes = self.formula(predictions, *(totals[:, None] + 1j * np.diag(nudges))).imag / nudges
        result = np.full(len(predictions.truth), slopes[0])
        for rows in chunks(len(result)):
            remaining = iter(slopes[1:])
            for term, powers in self.terms.items():
                values = term(predictions, rows)
                for power in powers:
                    result[rows] += next(remaining) * (values if power == 1 else values * values)
        return _weighted(result, predictions.weight)


def mean(term: Term, power: Literal[1, 2] = 1, then: Callable[[Any], Any] = np.positive) -> Sums:
    return Sums({term: (power,)}, lambda _, weight, total: then(total / weight))


@dataclass(frozen=True)
class Median:
    """The weighted median of a number per row. Where half the weight lies on each side of a gap, its middle."""

    term: Term

    def quantiles(self, predictions: Predictions, weight: Array | None, shares: list[float]) -> Array:
        values = self.term(predictions, slice(None))
        if weight is None:
            values.sort()
            places = np.array(shares) * len(values)
            lower, upper = np.ceil(places).astype(int) - 1, places.astype(int)
        else:
            order = values.argsort()
            values, reached = values[order], weight.take(order, axis=-1).cumsum(-1)
            marks = np.multiply.outer(shares, reached[..., -1])[..., None]
            lower, upper = (reached < marks * (1 - 1e-12)).sum(-1), (reached <= marks * (1 + 1e-12)).sum(-1)
        return (values.take(lower, mode="clip") + values.take(upper, mode="clip")) / 2

    def values(self, predictions: Predictions, weight: Array | None) -> Array:
        return self.quantiles(predictions, weight, [0.5])[0]

    def influence(self, predictions: Predictions, by_row: bool) -> Influence:
        size, weight = len(predictions.truth), predictions.weight
        reach = min(0.5, size ** (-1 / 3))
        low, middle, high = self.quantiles(predictions, weight, [0.5 - reach, 0.5, 0.5 + reach])
        slope = (high - low) / (2 * reach) / (size if weight is None else weight.sum())
        return _weighted(np.sign(self.term(predictions, slice(None)) - middle) * (slope / 2), weight)


@dataclass(frozen=True)
class Ranked:
    """A function of the order in which the scores put the two classes."""

    formula: Callable[[Steps], Any]

    def values(self, predictions: Predictions, weight: Array | None) -> Array:
        return self.formula(predictions.ranking.steps(weight))

    def influence(self, predictions: Predictions, by_row: bool) -> Influence:
        return self.influence_in(predictions.ranking, predictions.weight, by_row)

    def influence_in(self, ranking: Ranking, weight: Floats | None, by_row: bool) -> Influence:
        """The jackknife over rank bins: take one row out of each bin and class in turn."""
        edges = spaced(ranking.hits, RANK_BINS)
        reach = np.append(-np.inf, edges)
        cells = -np.diff(ranking.flagged(reach, weight)[::-1], append=0).astype(float)
        rows = cells if weight is None else -np.diff(ranking.flagged(reach)[::-1], append=0)
        one_row = (cells / np.maximum(rows, 1)).ravel()
        left = cells.ravel() - np.vstack([np.diag(one_row), np.zeros(cells.size)])
        negatives, positives = left.reshape(-1, 2, len(reach)).transpose(1, 0, 2)[..., ::-1]
        tp, fp = positives.cumsum(-1), negatives.cumsum(-1)
        values = self.formula(Steps(positives, negatives, tp, fp, tp[:, -1], fp[:, -1]))
        slopes = np.nan_to_num((values[-1] - values[:-1]) / one_row, posinf=0, neginf=0)
        if by_row:
            return _weighted(slopes[ranking.bins(edges) + len(reach) * ranking.positive], weight)
        return Influence(slopes, cells.ravel())


@dataclass(frozen=True)
class Concordance(Ranked):
    """The AUC, whose influence is known exactly: DeLong's placement values."""

    def influence_in(self, ranking: Ranking, weight: Floats | None, by_row: bool) -> Influence:
        steps = ranking.steps(weight)
        value, positives, negatives = self.formula(steps), steps.all_positives, steps.all_negatives
        above = steps.fp - steps.tied
        # A class's rows vary about their own mean, which costs each class one degree of freedom.
        sizes = np.array([len(ranking.hits), len(ranking.score) - len(ranking.hits)])
        scales = np.sqrt(sizes / np.maximum(sizes - 1, 1)) / [positives, negatives]
        of_positive = (1 - (above + steps.tied / 2) / negatives - value) * scales[0]
        of_tied = ((steps.tp - steps.positives / 2) / positives - value) * scales[1]
        of_between = (np.append(steps.tp, 0) / positives - value) * scales[1]
        counts = ranking.steps()
        between = np.append(sizes[1], counts.fp - counts.tied) - np.append(counts.fp, 0)
        of_negative, repeats = _interleave(of_between, of_tied), _interleave(between, counts.tied)
        if not by_row:
            return Influence(np.append(of_positive, of_negative), np.append(counts.positives, repeats).astype(float))
        result = np.empty(len(ranking.score))
        positive_rows, negative_rows = ranking.rows_from_top
        result[positive_rows[::-1]] = np.repeat(of_positive, counts.positives)
        result[negative_rows[::-1]] = np.repeat(of_negative, repeats)
        return _weighted(result, weight)


def _interleave(outer: Array, inner: Array) -> Array:
    result = np.empty(len(outer) + len(inner), dtype=outer.dtype)
    result[::2], result[1::2] = outer, inner
    return result


@dataclass(frozen=True)
class OneVsRest:
    """A ranking metric averaged over the classes that occur.

    "pairs" gives every class the same total weight, which turns the AUC into Hand and Till's mean over pairs.
    """

    form: Ranked
    average: Literal["macro", "weighted", "pairs"]

    def _per_class(self, predictions: Predictions, weight: Array | None) -> tuple[Array, Array, Array | None]:
        """Each class's value, its share of the average, and the row weights behind the values."""
        truth, rankings = predictions.truth, predictions.class_rankings
        if weight is None or weight.ndim == 1:
            sizes = np.bincount(truth, weight)
        else:
            sizes = np.array([np.bincount(truth, each) for each in weight])
        if self.average == "pairs":
            weight = (1 if weight is None else weight) / np.where(sizes > 0, sizes, 1).take(truth, axis=-1)
        sizes = sizes.take(list(rankings), axis=-1)
        values = np.stack([self.form.formula(each.steps(weight)) for each in rankings.values()], axis=-1)
        shares = sizes if self.average == "weighted" else sizes > 0
        return np.where(sizes > 0, values, 0), shares / shares.sum(-1, keepdims=True), weight

    def values(self, predictions: Predictions, weight: Array | None) -> Array:
        return dot(*self._per_class(predictions, weight)[:2])

    def influence(self, predictions: Predictions, by_row: bool) -> Influence:
        truth, rankings = predictions.truth, predictions.class_rankings
        values, shares, weight = self._per_class(predictions, predictions.weight)
        result = np.zeros(len(truth))
        for part, ranking in zip(shares, rankings.values(), strict=True):
            result += part * self.form.influence_in(ranking, weight, True).values
        if weight is not None and self.average == "pairs":  # a class's total is fixed: its rows only trade places
            result -= weight * np.bincount(truth, result)[truth]
        if self.average == "weighted":  # a row also enlarges its own class's share
            gaps = np.zeros(predictions.classes)
            gaps[list(rankings)] = values - dot(values, shares)
            result += gaps[truth] * (1 / len(truth) if weight is None else weight / weight.sum())
        return Influence(result)


Form = Confusion | Sums | Median | Ranked | OneVsRest

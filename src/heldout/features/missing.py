"""Steps that fill blanks. Every column gets a filling, since a blank may first appear at prediction."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Integers, Mask
from heldout.features.categories import OneHot, one_hot
from heldout.features.levels import FIRST, count_levels
from heldout.features.sample import Sample
from heldout.features.statistics import means, modes, moments, quantiles

MOST_PREDICTORS = 20
MOST_PREDICTED_LEVELS = 10
RIDGE = 0.01
COLUMNS_AT_ONCE = 500
TERMS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Fill:
    """A value per column. NaN leaves that column's blanks as they are."""

    values: Floats

    def apply(self, matrix: Floats) -> Floats:
        blank = np.isnan(matrix)
        if not (blank.any(axis=0) & ~np.isnan(self.values)).any():
            return matrix
        return np.where(blank, self.values, matrix)


@dataclass(frozen=True)
class Predict:
    """Fills a blank by a ridge regression on the columns most related to its own; a category gets its likeliest level.

    The regressions work on terms: the numbers, and an indicator per common level. Each array but `numbers` has an
    entry per term: `column` is its matrix column, and `code` its level, or NaN for a number.
    """

    numbers: Integers
    indicators: OneHot
    column: Integers
    code: Floats
    mean: Floats
    deviation: Floats
    predictors: Integers
    slopes: Floats

    def apply(self, matrix: Floats) -> Floats:
        incomplete = np.flatnonzero(np.isnan(matrix).any(axis=1))
        filled, step = matrix.copy() if len(incomplete) else matrix, TERMS_AT_ONCE // (len(self.column) + 1) + 1
        for start in range(0, len(incomplete), step):
            rows = incomplete[start : start + step]
            filled[rows] = self._filled(matrix[rows])
        return filled

    def _filled(self, matrix: Floats) -> Floats:
        blank, terms = np.isnan(matrix), _terms(matrix, self.numbers, self.indicators, self.column)
        scores = np.nan_to_num((terms - self.mean) / self.deviation)
        filled = matrix.copy()
        for column in np.intersect1d(np.flatnonzero(blank.any(axis=0)), self.column):
            own, rows = np.flatnonzero(self.column == column), np.flatnonzero(blank[:, column])[:, None]
            guess = np.zeros((len(rows), len(own)))
            # Term by term: a matrix product rounds differently as the batch changes.
            for predictors, slopes in zip(self.predictors[own].T, self.slopes[own].T, strict=True):
                guess += scores[rows, predictors] * slopes
            guess = guess * self.deviation[own] + self.mean[own]
            is_number = np.isnan(self.code[own[0]])
            filled[rows[:, 0], column] = guess[:, 0] if is_number else self.code[own][guess.argmax(axis=1)]
        return filled


def learn_filling(how: str, sample: Sample, incomplete: Mask) -> tuple[Fill | Predict, ...]:
    """A category has no mean or median, so under those its blank stays, as a level of its own."""
    matrix, weight, is_number = sample.matrix, sample.weight, sample.kinds.levels == 0
    if how == "most_frequent":
        return (Fill(modes(matrix, weight)),)
    if how == "predict":
        return _learn_prediction(sample), Fill(modes(matrix, weight))
    # LightGBM reads a blank as 0 in a column that had none in training, so such a column needs its median too.
    filled = is_number & ~incomplete if how == "keep" else is_number
    block, values = matrix[:, filled], np.full(len(filled), np.nan)
    values[filled] = means(block, weight) if how == "mean" else quantiles(block, (0.5,), weight)[0]
    return (Fill(values),)


def _terms(matrix: Floats, numbers: Integers, indicators: OneHot, column: Integers) -> Floats:
    terms = np.hstack([matrix[:, numbers], indicators.apply(matrix)])
    return np.where(np.isnan(matrix[:, column]), np.nan, terms)


def _learn_prediction(sample: Sample) -> Predict:
    numbers, levels = (
        np.flatnonzero(sample.kinds.levels == 0),
        count_levels(sample, np.flatnonzero(sample.kinds.levels)),
    )
    chosen = (levels.rows > 0) & (levels.rank < MOST_PREDICTED_LEVELS) & (levels.place >= FIRST)
    indicators = one_hot(levels, chosen)
    column = np.concatenate([numbers, levels.slots.columns[levels.owner[chosen]]])
    code = np.concatenate([np.full(len(numbers), np.nan), levels.place[chosen] - FIRST])
    terms = _terms(sample.matrix, numbers, indicators, column)
    mean, deviation = moments(terms, sample.weight)
    root = np.sqrt(sample.relative_weight / len(terms))[:, None]
    scores = np.nan_to_num((terms - mean) / deviation) * root
    predictors, slopes = _regressions(scores, ~np.isnan(terms), sample.kinds.source[column])
    return Predict(numbers, indicators, column, code, mean, deviation, predictors, slopes)


def _regressions(scores: Floats, known: Mask, source: Integers) -> tuple[Integers, Floats]:
    """Per term, its best predictors from other input columns, and their slopes on the rows where it is known."""
    count = min(MOST_PREDICTORS, len(source))
    predictors, slopes = np.zeros((len(source), count), np.int64), np.zeros((len(source), count))
    for start in range(0, len(source), COLUMNS_AT_ONCE):
        for term, related in enumerate(np.abs(scores[:, start : start + COLUMNS_AT_ONCE].T @ scores), start):
            others = np.flatnonzero(source != source[term])
            best = others[np.argsort(-related[others], kind="stable")[:count]]
            inputs = scores.take(best, axis=1)[known[:, term]]
            gram = inputs.T @ inputs + (RIDGE * known[:, term].mean() + 1 / len(scores)) * np.eye(len(best))
            predictors[term, : len(best)] = best
            slopes[term, : len(best)] = np.linalg.solve(gram, inputs.T @ scores[known[:, term], term])
    return predictors, slopes

"""The arithmetic of the metrics that do not fit on a line of their record. 0/0 gives NaN, which means undefined."""

from typing import Any

import numpy as np

from heldout.arrays import Array, Floats
from heldout.metrics.forms import Counts, dot
from heldout.metrics.predictions import Predictions, pick_payoffs
from heldout.metrics.ranking import Steps

SMALLEST_PROBABILITY = float(np.finfo(float).eps)
PARTIAL_AUC_LIMIT = 0.2
TOP_SHARE = 0.1


def class_precision(counts: Counts) -> Array:
    return counts.hit / counts.flagged


def class_recall(counts: Counts) -> Array:
    return counts.hit / counts.actual


def class_f1(counts: Counts) -> Array:
    return 2 * counts.hit / (counts.actual + counts.flagged)


def class_average(values: Array, sizes: Array) -> Array:
    """A class of size 0 is left out, whether or not it has a value."""
    return np.where(sizes.real > 0, values * sizes, 0).sum(-1) / sizes.sum(-1)


def occurring(counts: Counts) -> Array:
    return (counts.actual + counts.flagged).real > 0


def mean_recall(counts: Counts) -> Array:
    return class_average(class_recall(counts), counts.actual.real > 0)


def balanced_accuracy(counts: Counts) -> Array:
    return np.where((counts.actual.real > 0).sum(-1) > 1, mean_recall(counts), np.nan)


def f_beta(counts: Counts, beta: float) -> Array:
    return (1 + beta**2) * counts.tp / ((1 + beta**2) * counts.tp + beta**2 * counts.fn + counts.fp)


def mcc(counts: Counts) -> Array:
    actual, flagged = (each.sum(-1) ** 2 - dot(each, each) for each in (counts.actual, counts.flagged))
    return (counts.right * counts.rows - dot(counts.actual, counts.flagged)) / np.sqrt(actual * flagged)


def kappa(counts: Counts) -> Array:
    chance = dot(counts.actual, counts.flagged)
    return (counts.right * counts.rows - chance) / (counts.rows**2 - chance)


def roc_auc(steps: Steps) -> Array:
    wrong_pairs = dot(steps.positives, steps.fp) - dot(steps.positives, steps.tied) / 2
    return 1 - wrong_pairs / (steps.all_positives * steps.all_negatives)


def average_precision(steps: Steps) -> Array:
    flagged = steps.tp + steps.fp
    value = dot(steps.positives, steps.tp / np.where(flagged > 0, flagged, 1)) / steps.all_positives
    return np.where(steps.all_negatives > 0, value, np.nan)


def partial_auc(steps: Steps, limit: float = PARTIAL_AUC_LIMIT) -> Array:
    """The area up to a false positive rate of `limit`, rescaled by McClish's rule: 0.5 is chance, 1 is perfect."""
    allowed = limit * steps.all_negatives[..., None]
    room = np.maximum(allowed - steps.fp + steps.tied, 0)
    slanted = np.minimum(room, steps.tied)  # tied rows draw a diagonal
    widths = room - slanted + slanted**2 / np.where(steps.tied > 0, 2 * steps.tied, 1)
    area, chance = dot(steps.positives, widths) / (steps.all_positives * steps.all_negatives), limit**2 / 2
    return (1 + (area - chance) / (limit - chance)) / 2


def gain(steps: Steps, top: float = TOP_SHARE) -> Array:
    """The share of all positives that lies in the `top` share of rows. Rows tied at the cut count in proportion."""
    level = steps.positives + steps.tied
    room = top * (steps.all_positives + steps.all_negatives)[..., None] - (steps.tp + steps.fp - level)
    value = dot(steps.positives, np.clip(room / np.where(level > 0, level, 1), 0, 1)) / steps.all_positives
    return np.where(steps.all_negatives > 0, value, np.nan)


def _chance_of_truth(predictions: Predictions, rows: slice) -> Floats:
    truth, score = predictions.truth[rows], predictions.score[rows].astype(float, copy=False)
    return np.abs(1 - truth - score) if score.ndim == 1 else score[np.arange(len(truth)), truth]


def surprise(predictions: Predictions, rows: slice) -> Floats:
    return -np.log(np.maximum(_chance_of_truth(predictions, rows), SMALLEST_PROBABILITY))


def squared_miss(predictions: Predictions, rows: slice) -> Floats:
    score, chance = predictions.score[rows].astype(float, copy=False), _chance_of_truth(predictions, rows)
    return (1 - chance) ** 2 if score.ndim == 1 else dot(score, score) - 2 * chance + 1


def payoff_of(predictions: Predictions, rows: slice, labels: Any) -> Floats:
    """What each row pays when it is predicted as `labels`."""
    payoffs: Any = pick_payoffs(predictions.payoffs, rows)
    truth = predictions.truth[rows].astype(np.intp)
    return payoffs[truth, labels] if payoffs.ndim == 2 else payoffs[np.arange(len(truth)), truth, labels]


def payoff(predictions: Predictions, rows: slice) -> Floats:
    return payoff_of(predictions, rows, predictions.labels[rows].astype(np.intp))


def error(predictions: Predictions, rows: slice) -> Floats:
    return np.subtract(predictions.score[rows], predictions.truth[rows], dtype=float)


def absolute_error(predictions: Predictions, rows: slice) -> Floats:
    errors = error(predictions, rows)
    return np.abs(errors, out=errors)


def absolute_truth(predictions: Predictions, rows: slice) -> Floats:
    return np.abs(predictions.truth[rows])


def percent_error(predictions: Predictions, rows: slice) -> Floats:
    return 100 * absolute_error(predictions, rows) / absolute_truth(predictions, rows)


def log_error(predictions: Predictions, rows: slice) -> Floats:
    truth, score = predictions.truth[rows], predictions.score[rows]
    return np.where((truth < 0) | (score < 0), np.nan, np.log1p(score, dtype=float) - np.log1p(truth))


def shifted_truth(predictions: Predictions, rows: slice) -> Floats:
    """Measured from the first true value, so that sums of squares keep their digits when the truth is far from 0."""
    return predictions.truth[rows] - predictions.truth[0]


def shifted_prediction(predictions: Predictions, rows: slice) -> Floats:
    return np.subtract(predictions.score[rows], predictions.truth[0], dtype=float)


def sst(_: Predictions, weight: Array, total: Array, squares: Array) -> Array:
    spread = squares - total**2 / weight
    return np.where(spread.real > 1e-13 * squares.real, spread, 0)  # what is left of a constant truth is rounding


def ssr(_: Predictions, weight: Array, truth: Array, predicted: Array, squares: Array) -> Array:
    return squares - 2 * predicted * truth / weight + truth**2 / weight


def r2(predictions: Predictions, weight: Array, errors: Array, total: Array, squares: Array) -> Array:
    return 1 - errors / sst(predictions, weight, total, squares)


def adjusted_r2(predictions: Predictions, *sums: Array) -> Array:
    """Counts rows and not weight, so that the unit of the weights does not matter."""
    rows, predictors = len(predictions.truth), predictions.predictors
    penalty = np.nan if predictors is None or rows <= predictors + 1 else (rows - 1) / (rows - predictors - 1)
    return 1 - (1 - r2(predictions, *sums)) * penalty

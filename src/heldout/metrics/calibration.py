"""Make probabilities mean what they say, where held-out rows show that it helps."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.metrics.forms import Influence, dot
from heldout.metrics.formulas import SMALLEST_PROBABILITY, surprise
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.spread import spread_of

MOST_CELLS = 200_000  # two parameters are settled long before this many probabilities
LEAST_GAIN = 0.002  # as a share of the log loss


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of the log odds; for many classes, temperature scaling. The order of the scores is kept."""

    slope: float
    shift: float = 0.0

    def apply(self, score: Floats) -> Floats:
        logits = self.slope * _logits(score) + self.shift
        return np.exp(-np.logaddexp(0, -logits)) if score.ndim == 1 else softmax(logits)


def _logits(score: Floats) -> Floats:
    logs = np.log(np.maximum(score, SMALLEST_PROBABILITY, dtype=float))
    return logs - np.log(np.maximum(1 - score, SMALLEST_PROBABILITY, dtype=float)) if score.ndim == 1 else logs


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def learn_calibration(predictions: Predictions, fold_of_row: Integers) -> Calibration | None:
    """A calibration, if learning it on the other folds lowers each fold's log loss by more than chance would.

    Rows that all come from one fold, or each from its own, are cut into five runs.
    """
    stride = slice(None, None, -(-predictions.score.size // MOST_CELLS))
    predictions, folds = predictions.take(stride), np.unique(fold_of_row[stride], return_inverse=True)[1]
    folds = folds % 5 if folds.max() else np.arange(len(folds)) * 5 // len(folds)
    whole = _fit(predictions, Calibration(1.0))
    if whole.slope <= 0 or _gain(predictions, whole.apply(predictions.score)) is None:
        return None
    crossed = np.empty(predictions.score.shape)
    for fold in range(folds.max() + 1):
        inside = folds == fold
        crossed[inside] = _fit(predictions.take(~inside), whole).apply(predictions.score[inside])
    gains = _gain(predictions, crossed)
    return whole if gains is not None and gains.sum() > spread_of(Influence(gains), Sampling()).error else None


def _gain(predictions: Predictions, score: Floats) -> Floats | None:
    """Each row's fall in log loss, unless the total is too small to matter."""
    weight = 1 if predictions.weight is None else predictions.weight
    before, after = (weight * surprise(each, slice(None)) for each in (predictions, replace(predictions, score=score)))
    return before - after if after.sum() < (1 - LEAST_GAIN) * before.sum() else None


def _fit(predictions: Predictions, start: Calibration) -> Calibration:
    """Damped Newton steps on the log loss, with a slight pull towards no change so that separable rows settle."""
    logits, truth = _logits(predictions.score), predictions.truth
    weight = np.ones(len(truth)) if predictions.weight is None else predictions.weight
    weight = weight * (len(truth) / max(weight.sum(), 1e-300))
    point = np.array([start.slope, start.shift])
    loss, gradient, curvature = _loss(point, logits, truth, weight)
    for _ in range(50):
        step = np.linalg.solve(curvature, gradient)
        while np.abs(step).max() > 1e-5 and (trial := _loss(point - step, logits, truth, weight))[0] > loss:
            step /= 2
        if not np.abs(step).max() > 1e-5:
            break
        point, (loss, gradient, curvature) = point - step, trial
    return Calibration(float(point[0]), float(point[1]))


def _loss(point: Floats, logits: Floats, truth: Integers, weight: Floats) -> tuple[float, Floats, Floats]:
    """The penalised log loss at (slope, shift), with its first and second derivatives."""
    scaled, away = point[0] * logits + point[1], point - [1, 0]
    if logits.ndim == 1:
        softplus = np.logaddexp(0, scaled)
        chance = np.exp(scaled - softplus)
        loss, miss, bend = (
            dot(weight, softplus - truth * scaled),
            weight * (chance - truth),
            weight * chance * (1 - chance),
        )
        gradient, cross = [dot(miss, logits), miss.sum()], dot(bend, logits)
        curvature = [[dot(bend, logits**2), cross], [cross, bend.sum()]]
    else:
        chances, own = softmax(scaled), (np.arange(len(truth)), truth)
        expected = dot(chances, logits)
        loss = -dot(weight, np.log(np.maximum(chances[own], 1e-300)))
        gradient = [dot(weight, expected - logits[own]), 0]
        curvature = [[dot(weight, dot(chances, logits**2) - expected**2), 0], [0, 0]]
    return loss + dot(away, away) / 2, gradient + away, curvature + np.eye(2)

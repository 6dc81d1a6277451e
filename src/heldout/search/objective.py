"""What the search optimises: one metric over the training rows' truth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.arrays import Array, Floats, Integers
from heldout.metrics.metric import Metric
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import METRICS
from heldout.metrics.thresholds import ThresholdRule, best_threshold


@dataclass(frozen=True)
class Objective:
    """`known` holds the rows' truth, weights and payoffs. `rule` sets the threshold of a binary target."""

    key: str
    known: Predictions
    rule: ThresholdRule

    @property
    def metric(self) -> Metric:
        return METRICS[self.key]

    @property
    def needs_threshold(self) -> bool:
        return self.known.task == "binary" and self.metric.needs == "labels"

    def take(self, rows: Integers) -> "Objective":
        return replace(self, known=self.known.take(rows))

    def merit(self, value: Any) -> Any:
        """The metric turned so that more is better, with undefined as the worst."""
        return np.nan_to_num(value if self.metric.higher_is_better else -np.asarray(value), nan=-np.inf)

    def threshold(self, score: Floats, rows: Integers) -> float:
        return best_threshold(replace(self.known, score=score).take(rows), self.rule)

    def at(self, score: Floats, rows: Integers | None = None) -> Predictions:
        """Scores as predictions, at the threshold that is best on `rows` (by default, on all)."""
        predictions = replace(self.known, score=score)
        if not self.needs_threshold:
            return predictions
        return replace(predictions, threshold=self.threshold(score, np.arange(len(score)) if rows is None else rows))

    def guessed(self, score: Floats) -> Predictions:
        """The baseline's scores as predictions. Its guess is the better of flagging every row and flagging none.

        A metric that one of those makes perfect, such as recall, would leave nothing to beat: there the rule decides.
        """
        if self.metric.needs == "scores":
            # The class shares without a fold rank that fold's rows backwards, which would make the baseline easy prey.
            return self.at(np.tile(score.mean(axis=0), (len(score), 1)).reshape(score.shape))
        if not self.needs_threshold:
            return self.at(score)
        guesses = [replace(self.known, score=score, threshold=threshold) for threshold in (1.0, 0.0)]
        best = max(guesses, key=lambda guess: self.merit(self.metric.value(guess)))
        return self.at(score) if self.metric.value(best) == self.metric.perfect else best

    def crossed(self, score: Floats, chunk: Integers, teachers: Array) -> Predictions:
        """Scores as predictions, each chunk at a threshold chosen on the chunks that `teachers` names for it."""
        predictions = replace(self.known, score=score)
        if not self.needs_threshold:
            return predictions
        others = [np.flatnonzero(allowed[chunk]) for allowed in teachers]
        thresholds = np.array([self.threshold(score, rows) if len(rows) else 0.5 for rows in others])
        return replace(predictions, predicted=(score >= thresholds[chunk]).astype(np.int64))

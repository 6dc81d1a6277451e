"""What a metric is."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from heldout.arrays import Array, Floats, Integers, Task
from heldout.metrics.forms import Form, Influence
from heldout.metrics.predictions import Predictions

Needs = Literal["labels", "scores", "probabilities", "numbers"]
Reason = Callable[[Predictions, Integers | None], str]


@dataclass(frozen=True, eq=False)
class Metric:
    """One measure of predictions.

    `higher_is_better` is None for a figure that describes and does not rank. `undefined` says why there is no value:
    a sentence, or a function of the predictions and their row numbers. Models are compared on `headline` metrics.
    """

    key: str
    title: str
    meaning: str
    form: Form
    tasks: tuple[Task, ...]
    needs: Needs
    higher_is_better: bool | None = True
    range: tuple[float, float] = (0, 1)
    undefined: str | Reason | None = None
    needs_payoffs: bool = False
    headline: bool = False

    @property
    def perfect(self) -> float:
        """The better end of the range, which may be infinite."""
        return self.range[1 if self.higher_is_better else 0]

    @np.errstate(all="ignore")
    def value(self, predictions: Predictions) -> float:
        """The metric, or NaN where it is undefined. Nothing is checked."""
        value = float(self.form.values(predictions, predictions.weight)) if len(predictions.truth) else math.nan
        return min(max(value, self.range[0]), self.range[1]) + 0.0 if math.isfinite(value) else math.nan

    @np.errstate(all="ignore")
    def values(self, predictions: Predictions, counts: Array) -> Floats:
        """The metric under each row of `counts`, which says how often a resample holds each row."""
        weight = counts.astype(float, copy=False) if predictions.weight is None else counts * predictions.weight
        values = self.form.values(predictions, weight)
        return np.where(np.isfinite(values) & weight.any(axis=-1), values, np.nan)

    @np.errstate(all="ignore")
    def influence(self, predictions: Predictions, by_row: bool = True) -> Influence:
        """How far each row moves the value. Unless `by_row`, unweighted rows that are alike may share an entry."""
        return self.form.influence(predictions, by_row or predictions.weight is not None)

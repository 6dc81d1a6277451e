"""A number with its 95% interval, or the reason why there is no number."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Record
from heldout.messages import say
from heldout.metrics.distributions import t_quantile
from heldout.metrics.metric import Metric


def number(value: float | None) -> float | None:
    """A value as strict JSON holds it: null for NaN and infinity."""
    return float(value) if value is not None and math.isfinite(value) else None


@dataclass(frozen=True)
class Estimate:
    """`reason` says why `value` is missing. `note` says why the interval is missing or deserves less trust."""

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str = ""
    reason: str | None = None
    note: str | None = None

    def to_dict(self) -> Record:
        numbers = {"value": number(self.value), "low": number(self.low), "high": number(self.high)}
        words = {name: text for name, text in (("reason", self.reason), ("note", self.note)) if text}
        return {**numbers, "method": self.method, **words}


def corrected_t(scores: Sequence[float] | Floats, validation_share_of_train: float, metric: Metric | None) -> Estimate:
    """The mean of fold scores with Nadeau and Bengio's interval, which allows for the rows that folds share.

    The interval is clipped to the metric's range. Pass no metric for differences between two models' scores.
    """
    values = np.asarray(scores, dtype=float)
    if not len(values) or not np.isfinite(values).all():
        return Estimate(None, reason=say("The metric is undefined in at least one fold."))
    mean = float(values.mean())
    if len(values) == 1:
        return Estimate(mean, note=say("One fold gives no interval."))
    error = float(values.std(ddof=1)) * math.sqrt(1 / len(values) + validation_share_of_train)
    half = t_quantile(0.975, len(values) - 1) * error
    low, high = metric.range if metric else (-math.inf, math.inf)
    return Estimate(mean, max(low, mean - half), min(high, mean + half), say("corrected t over folds (Nadeau-Bengio)"))

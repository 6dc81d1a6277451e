"""Two models on the same rows: how far apart they are, and whether chance could explain it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.messages import say
from heldout.metrics.distributions import Z, incomplete_beta, two_sided_p
from heldout.metrics.estimate import Estimate
from heldout.metrics.forms import Concordance, Influence
from heldout.metrics.intervals import FEW_IN_CLASS, described, no_interval, reaches, unmet_need
from heldout.metrics.metric import Metric
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import ACCURACY, ERROR_RATE
from heldout.metrics.spread import spread_of


@dataclass(frozen=True)
class Comparison:
    """The first model's value minus the second's, and the two-sided p-value of no difference."""

    difference: Estimate
    p_value: float | None = None


def compare(metric: Metric, first: Predictions, second: Predictions, sampling: Sampling) -> Comparison:
    """Each row's influence on one model less that on the other, so that what the models share cancels."""
    missing = unmet_need(metric, first) or unmet_need(metric, second)
    gap = math.nan if missing else metric.value(first) - metric.value(second)
    if math.isnan(gap):
        return Comparison(Estimate(None, reason=missing or say("The metric is undefined for one of the models.")))
    if note := no_interval(first, sampling):
        return Comparison(Estimate(gap, note=note))
    plain = sampling.independent and first.weight is None
    if plain and metric.form in (ACCURACY, ERROR_RATE):
        return _mcnemar(first, second, gap, 1 if metric.form is ACCURACY else -1)
    spread = spread_of(Influence(metric.influence(first).values - metric.influence(second).values), sampling)
    if spread.error <= 1e-12 * abs(gap):
        note = say("The models differ by the same amount in every row, which gives no interval.")
        return Comparison(Estimate(gap, note=note), None if gap else 1.0)
    delong = isinstance(metric.form, Concordance)
    method = described(say("paired DeLong") if delong else say("paired t on each row's influence"), first, sampling)
    if delong and plain and np.bincount(first.truth).min() >= FEW_IN_CLASS:
        return Comparison(
            Estimate(gap, gap - Z * spread.error, gap + Z * spread.error, method), two_sided_p(gap / spread.error)
        )
    down, up = reaches(spread)
    # The test leans as the interval does, so that p < 0.05 exactly when the interval leaves out 0.
    p_value = two_sided_p(gap / (down if gap > 0 else up) * spread.quantile, spread.df)
    width = metric.range[1] - metric.range[0]
    return Comparison(Estimate(gap, max(gap - down, -width), min(gap + up, width), method), p_value)


def mcnemar_p(only_first: int, only_second: int) -> float:
    """The exact two-sided test on the rows that just one of the models gets right."""
    fewer, more = sorted((only_first, only_second))
    return min(1.0, 2 * incomplete_beta(0.5, more, fewer + 1)) if more else 1.0


def _mcnemar(first: Predictions, second: Predictions, gap: float, sign: int) -> Comparison:
    right, also = first.labels == first.truth, second.labels == second.truth
    wins, losses, rows = int((right & ~also).sum()), int((also & ~right).sum()), len(right) + 2
    # Bonett and Price's interval, which adds one win and one loss.
    centre = sign * (wins - losses) / rows
    half = Z * math.sqrt(((wins + losses + 2) / rows - centre**2) / rows)
    low, high = max(-1, min(centre - half, gap)), min(1, max(centre + half, gap))
    return Comparison(Estimate(gap, low, high, say("exact McNemar")), mcnemar_p(wins, losses))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Raise p-values for the number of tests made, by Holm's method. A test that could not be made does not count."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(ranked) - rank)))
    return adjusted

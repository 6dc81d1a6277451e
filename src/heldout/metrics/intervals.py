"""A 95% interval for every metric. docs/statistics.md gives each method with its measured coverage."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, Integers
from heldout.messages import say
from heldout.metrics.distributions import Z, t_quantile
from heldout.metrics.estimate import Estimate
from heldout.metrics.forms import Concordance, Confusion, Counts, Influence, Median, OneVsRest, Share, Sums
from heldout.metrics.metric import Metric
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.spread import Spread, spread_of

Ends = tuple[float, float, str]
DRAWS = 4000
FEW_GROUPS = 30
MOST_LOG_ERRORS = 3.2
FEW_IN_CLASS = 30
ROUNDING = 1e-24  # a variance this small, of a metric between -1 and 1, is 0


def estimate(
    metric: Metric, predictions: Predictions, sampling: Sampling, seed: int, numbers: Integers | None = None
) -> Estimate:
    """The metric with its interval, or the reason why it is undefined. `numbers` name the rows in that reason."""
    if missing := unmet_need(metric, predictions):
        return Estimate(None, reason=missing)
    value = metric.value(predictions)
    if math.isnan(value):
        reason = metric.undefined(predictions, numbers) if callable(metric.undefined) else metric.undefined
        return Estimate(None, reason=reason or say("The numbers are too large to compute with."))
    if note := no_interval(predictions, sampling):
        return Estimate(value, note=note)
    spread = spread_of(metric.influence(predictions, by_row=not sampling.independent), sampling)
    with np.errstate(all="ignore"):
        low, high, method = _ends(metric, predictions, sampling, value, spread, seed)
    low, high = max(min(low, value), metric.range[0]), min(max(high, value), metric.range[1])
    return Estimate(value, low, high, described(method, predictions, sampling), note=_caution(metric, sampling, spread))


def unmet_need(metric: Metric, predictions: Predictions) -> str | None:
    """Why the metric cannot be computed from this kind of prediction, if it cannot."""
    if not len(predictions.truth):
        return say("There are no rows to score.")
    if predictions.weight is not None and not predictions.weight.any():
        return say("Every one of these rows has a weight of 0.")
    if metric.needs in ("scores", "probabilities") and predictions.score is None:
        return say("It needs scores or probabilities, and only predicted labels were given.")
    if metric.needs == "probabilities" and not predictions.are_probabilities:
        return say("It needs probabilities, and these scores do not all lie between 0 and 1.")
    if metric.needs_payoffs and predictions.payoffs is None:
        return say("It needs payoffs. Give them with --profit.")
    return None


def no_interval(predictions: Predictions, sampling: Sampling) -> str | None:
    """Why these rows cannot show how much a result varies, if they cannot."""
    if len(predictions.truth) == 1:
        return say("One row gives no interval.")
    known = [values for values in (sampling.group, sampling.time) if values is not None]
    if known and all((values == values[0]).all() for values in known):
        return say("All rows belong to one group or one time, which gives no interval.")
    return None


def described(method: str, predictions: Predictions, sampling: Sampling) -> str:
    """The method's name, with what it allows for."""
    if sampling.group is not None and sampling.time is not None:
        return say("{method}, allowing for groups and time order", method=method)
    if sampling.group is not None:
        return say("{method}, allowing for groups", method=method)
    if sampling.time is not None:
        return say("{method}, allowing for time order", method=method)
    return method if predictions.weight is None else say("{method}, allowing for weights", method=method)


def _caution(metric: Metric, sampling: Sampling, spread: Spread) -> str | None:
    if isinstance(metric.form, Sums):
        if not spread.variance:
            return say("Every row gives the same result, so the interval cannot show what other rows might do.")
        if spread.heavy:
            return say("A few rows carry much of this figure. With such heavy tails the interval may be too narrow.")
    if sampling.group is not None and (groups := int(sampling.groups.max()) + 1) < FEW_GROUPS:
        return say("The interval rests on few groups ({groups}) and is rough.", groups=groups)
    return None


def _ends(
    metric: Metric, predictions: Predictions, sampling: Sampling, value: float, spread: Spread, seed: int
) -> Ends:
    form, plain = metric.form, sampling.independent and predictions.weight is None
    if isinstance(form, Sums):
        return *_skewed_t(value, spread, metric.range), say("t interval corrected for skew and heavy tails")
    if isinstance(form, Median):
        return _woodruff(form, predictions, sampling, value)
    if isinstance(form, Share):
        counts = Counts.of(predictions.confusion)
        rows = form.whole(counts) if plain else _effective_rows(form, predictions, sampling, spread)
        low, high = wilson(form.part(counts) / form.whole(counts), rows)
        return form.then(low), form.then(high), say("Wilson")
    if isinstance(form, Confusion):
        return _from_matrix(metric, form, predictions, value, None if plain else spread, seed)
    sizes = np.bincount(predictions.truth) if predictions.task == "multiclass" else _class_sizes(predictions)
    if isinstance(form, Concordance):
        return _delong(value, spread, sizes, plain, sampling)
    ranked = sizes[sizes > 0] if predictions.task == "multiclass" else sizes[1:]
    shares = ranked / ranked.sum() if isinstance(form, OneVsRest) and form.average == "weighted" else 1 / len(ranked)
    doubt, smallest = _doubt(value, metric.range, ranked / shares), int(sizes[sizes > 0].min())
    spread = replace(spread, df=max(spread.df, 2 * smallest)) if plain else spread
    return *_bounded(value, spread, doubt, metric.range, min(smallest, spread.units)), say("jackknife score interval")


def _doubt(value: float, bounds: tuple[float, float], sizes: Array) -> float:
    """Variance worth up to half a row of each class: a handful of rows cannot show how others might rank."""
    share = (value - bounds[0]) / (bounds[1] - bounds[0])
    return 2 * share * (1 - share) * float(np.sum(1 / sizes**2))


def _class_sizes(predictions: Predictions) -> Integers:
    positives = len(predictions.ranking.hits)
    return np.array([len(predictions.truth) - positives, positives])


def wilson(share: float, rows: float) -> tuple[float, float]:
    """Wilson's interval for a share of so many independent rows."""
    pull = Z * Z / rows
    centre, half = share + pull / 2, math.sqrt(max(pull * share * (1 - share), 0) + pull * pull / 4)
    return (0.0 if share <= 0 else (centre - half) / (1 + pull)), (1.0 if share >= 1 else (centre + half) / (1 + pull))


def _effective_rows(form: Share, predictions: Predictions, sampling: Sampling, spread: Spread) -> float:
    """How many independent rows would give the share this much certainty (Korn and Graubard)."""
    counts = Counts.of(predictions.confusion)
    share = form.part(counts) / form.whole(counts)
    counted = Confusion(form.whole).slopes(predictions.confusion).ravel()[predictions.cells]
    weight: Array = counted if predictions.weight is None else counted * predictions.weight
    if not 1e-12 < share < 1 - 1e-12 or not spread.variance:
        # With no variation to measure, assume the worst: that a group's rows all go the same way.
        weight = weight if sampling.group is None else np.bincount(sampling.groups, weight)
        return float(weight.sum() ** 2 / (weight**2).sum())
    steepness = np.imag(form.then(share + 1e-20j)) / 1e-20
    # Wilson's interval already allows for the few rows behind a share near 0 or 1.
    df = spread.df if sampling.time is not None else max(spread.df, min(spread.units - 1, FEW_GROUPS) / 4)
    rows = share * (1 - share) * (steepness * Z / t_quantile(0.975, df)) ** 2 / spread.variance
    return float(min(rows, weight.sum() ** 2 / (weight**2).sum()))


def _bounded(
    value: float, spread: Spread, doubt: float, bounds: tuple[float, float], fallback_rows: int
) -> tuple[float, float]:
    """Wilson's interval on the metric's own range, for as many rows as give the measured variance."""
    floor, width = bounds[0], bounds[1] - bounds[0]
    share = (value - floor) / width
    variance = spread.variance / width**2 + doubt
    rows = share * (1 - share) * (Z / spread.quantile) ** 2 / variance if 1e-12 < share < 1 - 1e-12 else fallback_rows
    low, high = wilson(share, rows)
    return floor + width * low, floor + width * high


def _from_matrix(
    metric: Metric, form: Confusion, predictions: Predictions, value: float, spread: Spread | None, seed: int
) -> Ends:
    """Half a row is added to each kind of outcome, because an empty cell does not prove that it cannot happen."""
    matrix = predictions.confusion * (len(predictions.truth) / predictions.confusion.sum())
    if spread is not None:
        matrix = matrix / _design_effect(form, matrix, spread)
    if predictions.classes == 2:
        draws = form.of(np.random.default_rng(seed).standard_gamma(matrix + 0.5, (DRAWS, 2, 2)))
        low, high = np.sort(draws)[[DRAWS // 40, -1 - DRAWS // 40]]
        return low, high, say("Jeffreys interval on the confusion matrix")
    occurs = matrix.sum(0) + matrix.sum(1) > 0
    added = np.where(np.eye(len(matrix)), 0.5, 0.5 / max(occurs.sum() - 1, 1)) * np.outer(matrix.sum(1) > 0, occurs)
    slopes = form.slopes(matrix + added)
    smoothed = spread_of(Influence(slopes.ravel(), (matrix + added).ravel()), Sampling())
    half = smoothed.error * smoothed.quantile
    pulled = float(form.of(matrix + added))
    return min(value, pulled) - half, value + half, say("delta method on the confusion matrix")


def _design_effect(form: Confusion, matrix: Array, spread: Spread) -> float:
    """How many of these rows are worth one independent row. With no variation to measure, a group is worth one."""
    independent = spread_of(Influence(form.slopes(matrix).ravel(), matrix.ravel()), Sampling())
    if min(spread.variance, independent.variance) < ROUNDING:
        return independent.units / spread.units
    return max(spread.variance * spread.quantile**2 / (independent.variance * independent.quantile**2), 1)


def _delong(value: float, spread: Spread, sizes: Integers, plain: bool, sampling: Sampling) -> Ends:
    if spread.variance < ROUNDING or not 1e-12 < value < 1 - 1e-12:
        units = np.minimum(sizes, spread.units if sampling.group is None else sampling.groups.max() + 1)
        return *newcombe(value, int(units[0]), int(units[1])), say("Newcombe")
    quantile = Z if plain and sizes.min() >= FEW_IN_CLASS else spread.quantile
    error = math.sqrt(spread.variance + _doubt(value, (0, 1), sizes[sizes < FEW_IN_CLASS]) / 4)
    odds, factor = value / (1 - value), np.exp(quantile * error / (value * (1 - value)))
    return odds / (odds + factor), odds / (odds + 1 / factor), say("DeLong, logit scale")


def newcombe(auc: float, negatives: int, positives: int) -> tuple[float, float]:
    """Every true AUC that lies within 1.96 of its own standard errors of the observed one."""

    def plausible(t: float) -> bool:
        others = ((negatives + positives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (auc - t) ** 2 <= Z * Z * t * (1 - t) * (1 + others) / (negatives * positives)

    return _last_true(plausible, auc, 0), _last_true(plausible, auc, 1)


def _last_true(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(50):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def reaches(spread: Spread) -> tuple[float, float]:
    """How far an interval reaches down and up. It grows on the side of the long tail, where rare rows are missed."""
    quantile = spread.quantile
    lean = spread.skew * (2 * Z * Z + 1) / 6
    return spread.error * (quantile + max(-lean, 0)), spread.error * (quantile + max(lean, 0))


def _skewed_t(value: float, spread: Spread, bounds: tuple[float, float]) -> tuple[float, float]:
    """On the log of the distance from perfect, where there is one: a loss is uncertain in proportion to its size."""
    down, up = reaches(spread)
    # The log already allows for a long tail. Where one row dominates, allowing for it twice would run to absurdity.
    furthest = spread.error * max(MOST_LOG_ERRORS, t_quantile(0.975, max(spread.units - 1, 1)))
    if bounds[0] == 0 and value > 0:
        return value * np.exp(-down / value), value * np.exp(min(up, furthest) / value)
    if bounds[0] == -math.inf and value < bounds[1] < math.inf:
        gap = bounds[1] - value
        return bounds[1] - gap * np.exp(min(down, furthest) / gap), bounds[1] - gap * np.exp(-up / gap)
    return value - down, value + up


def _woodruff(form: Median, predictions: Predictions, sampling: Sampling, value: float) -> Ends:
    """An interval for the share of rows below the median, read back through the sorted values."""
    size, weight = len(predictions.truth), predictions.weight
    if sampling.independent and weight is None:
        half = Z / 2 / math.sqrt(size)
    else:
        sides = np.where(form.term(predictions, slice(None)) > value, 0.5, -0.5)
        spread = spread_of(Influence(sides / size if weight is None else sides * weight / weight.sum()), sampling)
        half = max(spread.error * spread.quantile, Z / 2 / math.sqrt(size))
    half = min(half + 0.25 / size, 0.5)
    low, high = form.quantiles(predictions, weight, [0.5 - half, 0.5 + half])
    return low, high, say("order statistics (Woodruff)")

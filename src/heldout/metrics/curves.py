"""Curves of bounded size whose every point is exact. Each is a table: a dict of parallel lists."""

import math

import numpy as np

from heldout.arrays import Array, Floats, Record
from heldout.metrics.intervals import wilson
from heldout.metrics.predictions import Predictions
from heldout.metrics.ranking import distinct, spaced
from heldout.metrics.thresholds import falling, sweep


def table(**columns: Array) -> Record:
    """Lists for JSON, with None in place of NaN and infinity."""
    return {
        name: [each if math.isfinite(each) else None for each in values.tolist()] for name, values in columns.items()
    }


def ranking_curves(predictions: Predictions, points: int, through: list[float]) -> Record:
    """ROC, precision-recall, gain and lift, at about `points` thresholds that include those in `through`."""
    ranking = predictions.ranking
    marked = [each for each in through if math.isfinite(each)]
    thresholds = falling(distinct(spaced(ranking.ordered, points // 2), spaced(ranking.hits, points // 2), marked))
    totals = sweep(predictions, thresholds)
    recall, rows = totals.measure("recall"), totals.tp + totals.fp
    moved = np.diff(rows, prepend=0) > 0
    start = np.append(True, moved[1:])
    share = rows[moved] / rows[-1]
    return {
        "roc": table(fpr=(totals.fp / totals.fp[-1])[start], tpr=recall[start], threshold=thresholds[start]),
        "pr": table(recall=recall[moved], precision=totals.measure("precision")[moved], threshold=thresholds[moved]),
        "lift": table(share=share, gain=recall[moved], lift=recall[moved] / share),
        "prevalence": float(totals.tp[-1] / rows[-1]),
    }


def round_thresholds(predictions: Predictions, most: int) -> Floats:
    """Thresholds that are short to type: even steps over the scores, finer where rows crowd. The last flags nobody."""
    ordered = predictions.ranking.ordered
    low, high = (0.0, 1.0) if predictions.are_probabilities else (float(ordered[0]), float(ordered[-1]))
    digits = 2 - math.ceil(math.log10(high - low or abs(high) or 1))
    step = 10.0**-digits
    even = [round(each * step, digits) for each in range(math.floor(low / step), math.floor(high / step) + 2)]
    even = even[:-1] if len(even) > 1 and even[-2] > ordered[-1] else even
    return distinct(even, [float(f"{each:.3g}") for each in spaced(ordered, most - len(even)) if each < even[-1]])


def calibration_curve(chance: Floats, happened: Array, weight: Floats | None) -> Record:
    """Mean probability against observed share, in up to ten bins of about equal size, with Wilson intervals."""
    edges = spaced(np.sort(chance), min(max(len(chance) // 15, 2), 10) + 1)
    bins = np.zeros(len(chance), dtype=np.int8)
    for edge in edges[1 : max(len(edges) - 1, 2)]:
        bins += chance >= edge
    weight = np.ones(len(chance)) if weight is None else weight
    rows = np.bincount(bins)
    total, predicted, observed, squares = (
        np.bincount(bins, weight * values)[rows > 0] for values in (1, chance, happened, weight)
    )
    low, high = np.transpose([wilson(*each) for each in zip(observed / total, total**2 / squares, strict=True)])
    return table(predicted=predicted / total, observed=observed / total, low=low, high=high, rows=rows[rows > 0])


def score_histogram(predictions: Predictions, bins: int) -> Record:
    """The weight of each class in even bins of the score."""
    ordered = predictions.ranking.ordered
    low, high = (0, 1) if predictions.are_probabilities else (ordered[0], ordered[-1])
    edges = np.linspace(low, high if high > low else low + 1, bins + 1)
    tp, fp = predictions.ranking.flagged(edges[:-1], predictions.weight)
    return table(edges=edges, negative=-np.diff(fp, append=0), positive=-np.diff(tp, append=0))

"""What the charts of a model's predictions need. Its size does not grow with the rows."""

import math

import numpy as np

from heldout.arrays import Array, Record
from heldout.features.sample import some_rows
from heldout.metrics.curves import calibration_curve, ranking_curves, round_thresholds, score_histogram, table
from heldout.metrics.estimate import number
from heldout.metrics.predictions import Predictions
from heldout.metrics.ranking import distinct
from heldout.metrics.thresholds import falling, searchable, sweep
from heldout.tables.target import Target
from heldout.workflows.judging.decision import confusion_record
from heldout.workflows.judging.rows import Rows

CURVE_POINTS, EXPLORER_STEPS, BINS = 200, 250, 40
CLASSES_SHOWN, POINTS_SHOWN, ERRORS_SHOWN, PERIODS = 8, 1000, 10, 50


def chart_data(rows: Rows, score: Array, target: Target, threshold: float, thresholds: Record | None = None) -> Record:
    """`thresholds` is the record of every rule, whose points are then marked on the curves."""
    rows, score = rows.weighing(score)
    predictions = rows.predictions(score, target)
    if predictions.score is None or not len(score):
        return {}
    if target.task == "binary":
        return _binary(predictions, threshold, thresholds or {})
    return _multiclass(predictions, target) if target.task == "multiclass" else _regression(rows, predictions.score)


def _binary(predictions: Predictions, threshold: float, thresholds: Record) -> Record:
    marked = [threshold, *(each["value"] for each in thresholds.values() if each["value"] is not None)]
    data: Record = dict.fromkeys(("roc", "pr", "lift", "prevalence", "calibration"))
    data["points"] = []
    if searchable(predictions):
        data |= ranking_curves(predictions, CURVE_POINTS, marked)
        data["points"] = [_point(name, each) for name, each in thresholds.items()]
    if predictions.are_probabilities:
        data["calibration"] = calibration_curve(predictions.score, predictions.truth, predictions.weight)
        marked.append(0.5)
    explorer = _explorer(predictions, [each for each in marked if math.isfinite(each)])
    return data | {
        "histogram": score_histogram(predictions, BINS),
        "explorer": explorer | {"chosen": number(threshold)},
    }


def _point(name: str, rule: Record) -> Record:
    place = {"fpr": 1 - rule["specificity"], "tpr": rule["recall"], "precision": rule["precision"]}
    return {"rule": name, "title": rule["title"], "threshold": rule["value"], **place}


def _explorer(predictions: Predictions, marked: list[float]) -> Record:
    thresholds, payoffs = distinct(round_thresholds(predictions, EXPLORER_STEPS), marked), predictions.payoffs
    totals, rising = sweep(predictions, falling(thresholds)), slice(-2, 0, -1)
    tp, fp = totals.tp[rising], totals.fp[rising]
    counts = table(threshold=thresholds, tp=tp, fp=fp, fn=totals.tp[-1] - tp, tn=totals.fp[-1] - fp)
    profit = {} if payoffs is None else table(profit=totals.measure("profit")[rising])
    constant = payoffs is not None and payoffs.ndim == 2
    return {**counts, **profit, "payoffs": confusion_record(payoffs, True) if constant else None}


def _multiclass(predictions: Predictions, target: Target) -> Record:
    truth, score, weight = predictions.truth, predictions.score, predictions.weight
    sizes, classes = np.bincount(truth), []
    for code in np.sort(np.argsort(-sizes, kind="stable")[:CLASSES_SHOWN]):
        if 0 < sizes[code] < len(truth):
            curves = ranking_curves(predictions.against_rest(code), 80, [])
            classes.append({"label": target.classes[code], **{key: curves[key] for key in ("roc", "pr", "prevalence")}})
    return {"classes": classes, "calibration": calibration_curve(score.max(1), predictions.labels == truth, weight)}


def _regression(rows: Rows, predicted: Array) -> Record:
    size, residual = len(predicted), rows.truth - predicted
    shown = some_rows(size, POINTS_SHOWN, 0)
    sizes = np.abs(residual)
    worst = np.argpartition(sizes, max(size - ERRORS_SHOWN, 0))[-ERRORS_SHOWN:]
    columns = {"truth": rows.truth, "predicted": predicted, "residual": residual}
    low, high = residual.min(), residual.max()
    margin = 0 if high - low > 1e-9 * sizes.max() else max(0.5, sizes.max() / 2)
    counts, edges = np.histogram(residual, BINS, (low - margin, high + margin), weights=rows.weight)
    return {
        "points": table(**{name: values[shown] for name, values in columns.items()}),
        "residuals": table(edges=edges, counts=counts),
        "largest_errors": [
            {"row": int(rows.numbers[row]), **{name: float(values[row]) for name, values in columns.items()}}
            for row in sorted(worst, key=lambda row: (-sizes[row], row))
        ],
        "over_time": None if rows.sampling.time is None else _over_time(rows, residual),
        "time_is_date": rows.times is not None and rows.times.dtype.is_temporal(),
    }


def _over_time(rows: Rows, residual: Array) -> Record:
    """Errors in up to 50 periods that hold equally many distinct times. A period is named by its first time."""
    moments = rows.sampling.moments
    size = int(moments.max()) + 1
    count = min(size, PERIODS, max(len(moments) // 5, 1))
    periods = moments * count // size
    row_at = np.empty(size, dtype=np.int64)
    row_at[moments] = np.arange(len(moments))
    firsts = row_at[-(-np.arange(count) * size // count)]
    times = rows.sampling.time[firsts].tolist() if rows.times is None else rows.times.gather(firsts).to_list()
    weight = np.ones(len(moments)) if rows.weight is None else rows.weight
    total, absolute, signed = (np.bincount(periods, weight * each) for each in (1, np.abs(residual), -residual))
    return {
        "time": [each.isoformat() if hasattr(each, "isoformat") else each for each in times],
        **table(mae=absolute / total, bias=signed / total, rows=np.bincount(periods)),
    }

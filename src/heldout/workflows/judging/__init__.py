"""Judge one model's predictions. `score` and `run` share this code."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, Floats, Record
from heldout.errors import InputError
from heldout.findings import Finding
from heldout.metrics.intervals import estimate
from heldout.metrics.metric import Metric
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import METRICS
from heldout.metrics.thresholds import parse_rule
from heldout.options.judging import JudgeOptions
from heldout.tables.target import Target
from heldout.workflows.judging.decision import confusion_record
from heldout.workflows.judging.findings import prediction_findings
from heldout.workflows.judging.payoffs import parse_payoffs
from heldout.workflows.judging.requirements import check_requirement
from heldout.workflows.judging.rows import Rows
from heldout.workflows.judging.slices import segments

DEFAULT_METRIC = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}


def check_options(options: JudgeOptions, target: Target) -> None:
    """Refuse a bad --threshold, --profit or --require before any work is done."""
    has_payoffs = options.profit is not None
    if has_payoffs:
        parse_payoffs(options.profit, target)
    if options.threshold is not None and target.task != "binary":
        raise InputError(f'--threshold needs two classes, but "{target.name}" is a {target.task} target. Leave it out.')
    parse_rule(options.threshold, has_payoffs)
    for text in options.require:
        check_requirement(text, target.task, has_payoffs)


def baseline_score(truth: Array, weight: Floats | None, target: Target, size: int) -> Floats:
    """What a model with no features, fitted on `truth`, says about `size` rows: the mean, or the classes' shares."""
    if target.task != "multiclass":
        return np.full(size, np.average(truth, weights=weight))
    sizes = np.bincount(truth, weight, len(target.classes))
    return np.broadcast_to(sizes / sizes.sum(), (size, len(sizes)))


def judge(
    rows: Rows,
    score: Array,
    target: Target,
    options: JudgeOptions,
    threshold: float | None,
    predictors: int | None = None,
) -> tuple[Record, list[Finding]]:
    """Every metric that suits the predictions, with its interval; the confusion matrix; classes and slices."""
    rows, score = rows.weighing(score)
    predictions = rows.predictions(score, target, 0.5 if threshold is None else threshold, predictors)
    return verdict(predictions, rows, target, (), options.seed)


def suitable_metrics(predictions: Predictions) -> list[Metric]:
    """Scores that are no probabilities keep log loss in the list, so that its absence is explained."""
    return [
        metric
        for metric in METRICS.values()
        if predictions.task in metric.tasks
        and (predictions.score is not None or metric.needs == "labels")
        and (predictions.payoffs is not None or not metric.needs_payoffs)
    ]


def verdict(
    predictions: Predictions, rows: Rows, target: Target, asked: Sequence[Metric], seed: int
) -> tuple[Record, list[Finding]]:
    """`asked` limits the metrics, if it names any."""
    metrics = asked or suitable_metrics(predictions)
    record: Record = {
        "metrics": _estimates(metrics, predictions, rows, seed),
        "confusion": _confusion(predictions, target),
        "at_half": None,
        "per_class": _per_class(predictions, rows, target, seed) if target.task == "multiclass" and not asked else [],
        "slices": _slices(predictions, rows, asked or [each for each in metrics if _shown_by_slice(each)], seed),
    }
    if target.task == "binary" and len(rows.truth) and predictions.are_probabilities:
        half, moving = predictions.at(0.5), [metric for metric in metrics if metric.needs == "labels"]
        same = {metric.key: record["metrics"][metric.key] for metric in moving}
        estimates = same if predictions.threshold == 0.5 else _estimates(moving, half, rows, seed)
        record["at_half"] = {"metrics": estimates, "confusion": _confusion(half, target)}
    return record, list(prediction_findings(predictions, target, record["metrics"]))


def _shown_by_slice(metric: Metric) -> bool:
    return metric.headline or metric.key in ("recall", "precision", "bias")


def _estimates(metrics: Sequence[Metric], predictions: Predictions, rows: Rows, seed: int) -> Record:
    return {
        metric.key: estimate(metric, predictions, rows.sampling, seed, rows.numbers).to_dict() for metric in metrics
    }


def _confusion(predictions: Predictions, target: Target) -> Record | None:
    if target.task == "regression":
        return None
    matrix, weighted = predictions.confusion, predictions.weight is not None
    if target.task == "binary":
        return confusion_record(matrix, weighted)
    return {"labels": list(target.classes), "counts": (matrix if weighted else matrix.astype(int)).tolist()}


def _per_class(predictions: Predictions, rows: Rows, target: Target, seed: int) -> list[Record]:
    keys = ("precision", "recall", "f1", *(() if predictions.score is None else ("roc_auc",)))
    records = []
    for code, label in enumerate(target.classes):
        alone = predictions.against_rest(code)
        estimates = _estimates([METRICS[key] for key in keys], alone, rows, seed)
        records.append({"label": label, "rows": int(np.count_nonzero(alone.truth)), **estimates})
    return records


def _slices(predictions: Predictions, rows: Rows, metrics: Sequence[Metric], seed: int) -> list[Record]:
    records, bare = [], replace(rows, slices={}, times=None)
    for column, series in rows.slices.items():
        for segment, index in segments(series):
            estimates = _estimates(metrics, predictions.take(index), bare.take(index), seed)
            records.append({"column": column, "segment": segment, "rows": len(index), "metrics": estimates})
    return records

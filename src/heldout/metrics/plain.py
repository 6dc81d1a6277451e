"""Each metric as a function of arrays, with its input checked."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from heldout.arrays import Array, Floats, Task
from heldout.errors import InputError
from heldout.messages import listing
from heldout.metrics import formulas
from heldout.metrics.estimate import Estimate
from heldout.metrics.forms import Confusion, Median, Ranked, Sums
from heldout.metrics.intervals import estimate
from heldout.metrics.labels import default_positive, find_label, with_partner
from heldout.metrics.metric import Metric
from heldout.metrics.payoffs import payoff_matrix, read_payoffs
from heldout.metrics.predictions import Predictions, Sampling, check_probabilities
from heldout.metrics.ranking import run_starts
from heldout.metrics.records import METRICS, find_metric

Labelled = tuple[Predictions, list[Any]]  # with the labels in the order of their codes
ARGUMENTS = """
The second argument holds {output}.
`weight` gives each row's weight. The result is NaN where the metric is undefined; `interval` gives the reason.
Keywords, where they apply: `positive` (the positive label), `classes` (the labels of the probability columns; by
default the sorted labels of the truth), `threshold` (from which a score predicts the positive class), `payoffs`
("fp=-1,fn=-5", a dict, or a matrix [truth][predicted]), `predictors` (for adjusted R²).
"""
OUTPUTS = {
    "labels": "predicted labels, or probabilities: of two classes they are cut at 0.5, of many the likeliest counts",
    "scores": "scores, where higher means positive; for many classes, a column for each",
    "probabilities": "the positive class's probability; for many classes, a column for each",
    "numbers": "predicted numbers",
}


def plain_function(metric: Metric) -> Callable[..., float]:
    """The function that `heldout.metrics` offers under the metric's key."""

    def function(truth: Any, score: Any = None, weight: Any = None, *, predicted: Any = None, **more: Any) -> float:
        return _value(metric, _checked(metric, truth, predicted if score is None else score, weight, **more))

    function.__name__ = function.__qualname__ = metric.key
    function.__module__ = "heldout.metrics"
    function.__doc__ = f"{metric.title}. {metric.meaning}\n{ARGUMENTS.format(output=OUTPUTS[metric.needs])}"
    return function


def interval(
    key: str, truth: Any, score: Any, weight: Any = None, *, group: Any = None, time: Any = None, **more: Any
) -> Estimate:
    """A metric with its 95% interval, allowing for each row's `group` and `time` if they are given."""
    metric = METRICS.get(key) or find_metric(key, None)
    predictions = _checked(metric, truth, score, weight, **more)
    _value(metric, predictions)
    kept = slice(None) if weight is None else np.asarray(weight) > 0
    rows = np.shape(truth)[0]
    columns = (
        None if each is None else _column(each, name, rows)[kept] for name, each in (("group", group), ("time", time))
    )
    return estimate(metric, predictions, Sampling(*columns), 0)


def f_beta(truth: Any, predicted: Any, weight: Any = None, *, beta: float, positive: Any = None) -> float:
    """The F score in which recall counts `beta` times as much as precision."""
    if not 0 < beta < math.inf:
        raise InputError(f"beta must be above 0, not {beta}.")
    metric = replace(METRICS["f1"], form=Confusion(partial(formulas.f_beta, beta=beta)))
    return metric.value(_checked(metric, truth, predicted, weight, positive))


def confusion(truth: Any, score: Any, weight: Any = None, *, threshold: float = 0.5, positive: Any = None) -> Floats:
    """[[tn, fp], [fn, tp]] when rows with score >= threshold are predicted positive."""
    return _checked(METRICS["recall"], truth, score, weight, positive, threshold=threshold).confusion


def threshold_counts(truth: Any, score: Any, weight: Any = None, *, positive: Any = None) -> dict[str, Array]:
    """`threshold`, `tp`, `fp`, `fn` and `tn` at every distinct score, ascending."""
    predictions = _checked(METRICS["roc_auc"], truth, score, weight, positive)
    ranking = predictions.ranking
    _check_finite(ranking.ordered[[0, -1]], "score")
    starts = run_starts(ranking.ordered)
    thresholds = ranking.ordered if len(starts) == len(ranking.ordered) else ranking.ordered[starts]
    if weight is None:  # the count of positives changes only at their scores, which are fewer to search for
        ends = thresholds.searchsorted(ranking.levels) + 1
        sizes = np.diff(ends, prepend=0, append=len(thresholds))
        tp = np.repeat(np.append(len(ranking.hits) - run_starts(ranking.hits), 0), sizes)
        fp = np.subtract(len(ranking.ordered), starts, out=starts)
        fp -= tp
    else:
        tp, fp = ranking.flagged(thresholds, predictions.weight)
    return {"threshold": thresholds, "tp": tp, "fp": fp, "fn": tp[0] - tp, "tn": fp[0] - fp}


def _value(metric: Metric, predictions: Predictions) -> float:
    """NaN and infinity show at the ends of a sort or spoil a sum, so finding them takes no pass of its own."""
    value = metric.value(predictions)
    if isinstance(metric.form, Ranked):
        ordered = predictions.ranking.ordered
        if not (math.isfinite(ordered[0]) and math.isfinite(ordered[-1])):
            _check_finite(predictions.score, "score")
    elif metric.needs == "numbers" and (math.isnan(value) or metric.key == "sst" or isinstance(metric.form, Median)):
        _check_finite(predictions.truth, "truth")
        _check_finite(predictions.score, "prediction")
    return value


def _checked(
    metric: Metric,
    truth: Any,
    output: Any,
    weight: Any,
    positive: Any = None,
    classes: Any = None,
    payoffs: Any = None,
    predictors: int | None = None,
    threshold: float | None = None,
) -> Predictions:
    headings = list(getattr(output, "columns", ()))
    truth = _column(truth, "truth")
    output = _column(output, "prediction", len(truth), tables=metric.needs != "numbers")
    if weight is not None:
        weight = _weights(weight, len(truth))
    if output.ndim == 2 and classes is None:
        classes = _headed(headings, truth)
    if metric.needs == "numbers":
        truth = _numbers(truth, "truth").astype(float, copy=False)
        result = Predictions("regression", truth, _numbers(output, "prediction"), None, weight, predictors=predictors)
    elif metric.needs == "labels" and threshold is None and not _are_scores(output):
        result, classes = _of_labels(metric, truth, output, weight, positive, classes)
    else:
        result, classes = _of_scores(metric, truth, _numbers(output, "score"), weight, positive, classes)
        result = _decided(result, threshold) if metric.needs == "labels" else result
    if metric.needs_payoffs:
        result = replace(result, payoffs=_payoffs(payoffs, result, classes))
    if weight is not None and not weight.all():
        if result.score is not None:
            _check_finite(result.score, "prediction")
        return result.take(weight > 0)
    return result


def _headed(headings: list[Any], truth: Array) -> list[Any] | None:
    """The classes in the order of a frame's columns, if each is named as a class or probability_<class>."""
    found = _coded(truth, "truth")[0] if headings and headings != list(range(len(headings))) else []
    places = [find_label(str(name).removeprefix("probability_"), found) for name in headings]
    return [found[at] for at in places if at is not None] if found and set(places) == set(range(len(found))) else None


def _are_scores(output: Array) -> bool:
    return output.ndim == 2 or (output.dtype.kind == "f" and bool((output != np.floor(output)).any()))


def _decided(predictions: Predictions, threshold: float | None) -> Predictions:
    """Scores where labels are needed. Only probabilities have a threshold that goes without saying."""
    if threshold is not None:
        if predictions.task != "binary" or math.isnan(threshold):
            raise InputError(f"threshold={threshold} must be a number, and needs scores for two classes.")
        return predictions.at(threshold)
    if predictions.task == "binary" and not predictions.are_probabilities:
        raise InputError("The prediction holds fractions that are no probabilities. Give labels, or threshold=.")
    return predictions


def _column(values: Any, name: str, rows: int | None = None, tables: bool = False) -> Array:
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise InputError(f"The {name} has masked values. Remove those rows, or use heldout.score, which counts them.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of the {name} differ in length. Give one value, or one per class, a row.") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not 1 <= array.ndim <= 1 + tables or not array.size:
        raise InputError(
            f"The {name} must hold one value for each of one or more rows, but its shape is {array.shape}."
        )
    if rows is not None and len(array) != rows:
        raise InputError(f"The truth has {rows:,} rows, but the {name} has {len(array):,}. Give one for each row.")
    return array


def _numbers(values: Array, name: str) -> Floats:
    if values.dtype.kind == "f":
        return values
    try:
        return values.astype(float)
    except (TypeError, ValueError):
        raise InputError(f'The {name} must hold numbers, but it holds values such as "{values.flat[0]}".') from None


def _check_finite(values: Floats, name: str) -> None:
    if not np.isfinite(values).all():
        raise InputError(
            f"The {name} holds missing or infinite values. Replace them, "
            "or use heldout.score, which skips and counts rows that have none."
        )


def _weights(values: Any, rows: int) -> Floats:
    weight = _numbers(_column(values, "weight", rows), "weight").astype(float, copy=False)
    if not (weight.min() >= 0 and 0 < weight.max() < math.inf):
        raise InputError("Weights must be finite and not negative, and at least one must be above 0.")
    return weight


def _as_flags(values: Array) -> Array | None:
    """Booleans, if the values are all 0 or 1."""
    if values.dtype.kind == "b":
        return values
    if values.dtype.kind in "iu":
        return values.astype(bool) if 0 <= np.bitwise_or.reduce(values) <= 1 else None
    if values.dtype.kind == "f" and (((flags := values == 1) | (values == 0)).all()):
        return flags
    return None


def _coded(values: Array, name: str) -> tuple[list[Any], Array]:
    """The sorted labels, and each row's position among them."""
    try:
        labels, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise InputError(f"The {name} mixes kinds of label, or has missing ones. Give every row a label.") from None
    found = labels.tolist()
    if any(each is None or each != each or (isinstance(each, float) and not each.is_integer()) for each in found):
        raise InputError(
            f"The {name} must hold class labels, but it has fractions or missing values: {listing(found)}."
        )
    return found, codes


def _recoded(found: list[Any], codes: Array, classes: list[Any], name: str) -> Array:
    places = [classes.index(label) if label in classes else find_label(label, classes) for label in found]
    if unknown := [label for label, place in zip(found, places, strict=True) if place is None]:
        raise InputError(
            f"The {name} holds {listing(unknown)}, but the classes are {listing(classes)}. "
            "Spell them alike, or list every class with classes=."
        )
    return np.array(places)[codes]


def _classes(
    metric: Metric, found: list[Any], codes: Array, positive: Any, classes: Any, others: list[Any], binary: bool
) -> list[Any]:
    """The classes in the order of their codes."""
    labels = list(found if classes is None else classes)
    if not binary:
        return labels
    if len(labels) == 1:
        labels = sorted(with_partner(labels[0], [*others, positive]), key=lambda each: (isinstance(each, str), each))
    if len(labels) != 2:
        kin = [key for key in METRICS if key.startswith(f"{metric.key}_")]
        advice = f"For many classes use {' or '.join(kin)}." if kin else "For many classes give a column for each."
        raise InputError(f"{metric.key} needs two classes here, but the truth holds {listing(labels)}. {advice}")
    first = np.count_nonzero(codes == found.index(labels[0])) if labels[0] in found else 0
    index = default_positive(labels, int(first), len(codes))[0] if positive is None else find_label(positive, labels)
    if index is None:
        raise InputError(f'positive="{positive}" is not one of the classes {listing(labels)}.')
    return [labels[1 - index], labels[index]]


def _of_labels(metric: Metric, truth: Array, output: Array, weight: Any, positive: Any, classes: Any) -> Labelled:
    usual = positive is None and classes is None
    if usual and (flags := _as_flags(truth)) is not None and (predicted := _as_flags(output)) is not None:
        return Predictions("binary", flags, None, predicted, weight), [0, 1]
    (found, codes), (guessed, guesses) = _coded(truth, "truth"), _coded(output, "prediction")
    two = len(found if classes is None else classes) <= 2
    binary = "multiclass" not in metric.tasks or (metric.needs_payoffs and two and classes is None)
    strangers = [label for label in guessed if label not in found and find_label(label, found) is None]
    # A few rows need not show every class. With no label in common, though, they are spelt another way.
    if classes is None and not binary and (len(found) == 1 or len(strangers) < len(guessed)):
        classes = [*found, *strangers]
    labels = _classes(metric, found, codes, positive, classes, guessed, binary)
    truth, predicted = _recoded(found, codes, labels, "truth"), _recoded(guessed, guesses, labels, "prediction")
    task: Task = "binary" if len(labels) <= 2 else "multiclass"
    return Predictions(task, truth, None, predicted, weight, classes=max(len(labels), 2)), labels


def _of_scores(metric: Metric, truth: Array, score: Floats, weight: Any, positive: Any, classes: Any) -> Labelled:
    if (
        score.shape[1:] == (2,)
        and "binary" in metric.tasks
        and ("multiclass" not in metric.tasks or metric.needs == "labels")
    ):
        found, codes = _coded(truth, "truth")
        order = _classes(metric, found, codes, positive, classes, [], True)
        if classes is None:
            classes = sorted(order, key=lambda each: (isinstance(each, str), each))
        score, positive = score[:, list(classes).index(order[1])], order[1]
    binary, labels = score.ndim == 1, [0, 1]
    if not binary and "multiclass" not in metric.tasks:
        raise InputError(
            f"{metric.key} needs the scores of one or two classes, but there are {score.shape[1]} columns."
        )
    if binary and "binary" not in metric.tasks and metric.needs != "labels":
        raise InputError(f"{metric.key} needs a column of scores for each class.")
    flags = _as_flags(truth) if binary and positive is None and classes is None else None
    if flags is None:
        found, codes = _coded(truth, "truth")
        labels = _classes(metric, found, codes, positive, classes, [], binary)
        if not binary and len(labels) != score.shape[1]:
            raise InputError(
                f"There are {score.shape[1]} columns of scores for the classes {listing(labels)}. "
                "Give one column for each class, and name them in order with classes=."
            )
        flags = _recoded(found, codes, labels, "truth")
    if not isinstance(metric.form, Ranked):
        _check_finite(score, "score")
    if isinstance(metric.form, Sums):
        score = check_probabilities(score, None)
    return Predictions("binary" if binary else "multiclass", flags, score, None, weight, classes=len(labels)), labels


def _payoffs(payoffs: Any, predictions: Predictions, classes: list[Any]) -> Floats:
    size = predictions.classes
    if isinstance(payoffs, str | Mapping):
        return payoff_matrix(read_payoffs(payoffs, classes, columns=False), size)
    try:
        matrix = np.asarray(payoffs, dtype=float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape not in ((size, size), (len(predictions.truth), size, size)) or not np.isfinite(matrix).all():
        raise InputError(
            f'Give payoffs= like "fp=-1,fn=-5", as a dict, or as a {size} x {size} matrix of numbers, '
            "[truth][predicted], or one a row."
        )
    return matrix

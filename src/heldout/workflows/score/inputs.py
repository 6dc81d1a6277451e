"""From the columns that `score` was given to a target and each model's output."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from heldout.arrays import Array, Integers
from heldout.errors import InputError
from heldout.messages import listing, say
from heldout.metrics.labels import find_label, with_partner
from heldout.metrics.predictions import check_probabilities
from heldout.options.judging import ScoreOptions
from heldout.tables.table import match_column
from heldout.tables.target import Target, infer_target, infer_task, labels_of, numbers_of, regression_target

# P(bad) or prob_bad. In p_0, the number may as well count models.
NAMED_FOR = re.compile(r"(?i)(?:p|pr|prob|proba|probability|score)(?:\((.+)\)|[_ .](\D.*))")


@dataclass(frozen=True)
class Columns:
    """The exact names of the columns that hold the truth and the predictions."""

    truth: str
    score: list[str]
    predicted: list[str]
    probability: list[str]

    @property
    def predictions(self) -> list[str]:
        return [*self.score, *self.predicted, *self.probability]


@dataclass(frozen=True, eq=False)
class Output:
    """One model's scores, probabilities, class codes or numbers."""

    name: str
    kind: Literal["scores", "probabilities", "labels", "numbers"]
    values: Array


def find_columns(names: list[str], options: ScoreOptions) -> Columns:
    def found(option: str) -> list[str]:
        return [match_column(names, each, f"--{option}") for each in getattr(options, option)]

    truth = match_column(names, options.truth or "", "--truth")
    columns = Columns(truth, found("score"), found("predicted"), found("probability"))
    for name in columns.predictions:
        if name == truth or columns.predictions.count(name) > 1:
            raise InputError(f'Column "{name}" is given twice. Name each column of truth or predictions once.')
    return columns


def find_target(frame: pl.DataFrame, columns: Columns, options: ScoreOptions) -> Target:
    """Unlike a training table, a few rows of predictions need not show every class, so the predictions have a say."""
    truth = frame[columns.truth]
    if columns.probability or columns.score:
        if options.task == "regression":
            raise InputError(
                "A regression model's numbers go in --predicted. --score and --probability are for classes."
            )
        task = options.task or ("binary" if columns.score else "multiclass")
    elif reason := _regression_reason(frame, columns, options):
        return regression_target(truth, reason, options.positive)
    else:
        task = options.task or "multiclass"
    if columns.score and (count := truth.n_unique()) > 2:
        raise InputError(
            f'--score needs two classes, but "{truth.name}" has {count:,} distinct values. '
            "For many classes give one --probability for each; for predicted numbers use --predicted."
        )
    target = infer_target(truth, task, options.positive, _unseen_classes(frame, columns, options))
    if target.task == "binary" and options.positive is None:
        target = _positive_by_name(target, columns)
    reason = say("The truth and the predictions hold {count:,} classes.", count=len(target.classes))
    return target if options.task else replace(target, task_reason=reason)


def _positive_by_name(target: Target, columns: Columns) -> Target:
    """A column that is named for a class holds the scores of that class."""
    names = [*columns.score, *columns.probability]
    # Where the truth is called 1, a column called 0 is numbered, and not named for a class.
    names = [] if columns.truth.isdecimal() and all(map(str.isdecimal, names)) else names
    codes = {_named_class(name, target.classes) for name in names}
    if codes not in ({0}, {1}):
        return target
    classes = target.classes if codes == {1} else target.classes[::-1]
    reason = say('The column "{column}" is named for the class "{label}".', column=names[0], label=classes[1])
    return replace(target, classes=classes, positive_reason=reason)


def _named_class(column: str, classes: Any) -> int | None:
    exact, written = _class_of(column, classes), NAMED_FOR.fullmatch(column)
    return find_label(written[1] or written[2], classes) if exact is None and written else exact


def _regression_reason(frame: pl.DataFrame, columns: Columns, options: ScoreOptions) -> str | None:
    truth = frame[columns.truth]
    if options.task or not truth.dtype.is_numeric():
        return say("--task says so.") if options.task == "regression" else None
    task, reason = infer_task(truth)
    if task == "regression" and (truth != truth[0]).any():
        return reason
    labels = labels_of(truth)
    numbers = [frame[name] for name in columns.predicted if frame[name].dtype.is_numeric()]
    if set(labels) <= {0, 1} or set(labels) <= {-1, 1}:
        for series in numbers:
            if (series != series.floor()).any():
                raise InputError(
                    f'"{truth.name}" holds classes, but --predicted "{series.name}" holds fractions. '
                    "Give scores or probabilities with --score, or use --task regression."
                )
        return None
    few = len(truth) < 2 * len(labels)
    strays = (not set(labels_of(each)) <= set(labels) if few else (each != each.floor()).any() for each in numbers)
    if len(labels) == 1 or any(strays):
        return say("The truth and the predictions are numbers that do not look like the same few classes.")
    return None


def _unseen_classes(frame: pl.DataFrame, columns: Columns, options: ScoreOptions) -> list[Any]:
    """Classes that the truth lacks: those with a probability column, or else the second of two."""
    truth = frame[columns.truth]
    if len(columns.probability) > 1:
        labels = labels_of(truth)
        named = [name.removeprefix("probability_") for name in columns.probability if _class_of(name, labels) is None]
        if len(named) + len(labels) > len(columns.probability):
            return []  # some class has no column, which reading the probabilities reports
        return [_like(truth, name) for name in named]
    if (truth != truth[0]).any():
        return []
    hints = [label for name in columns.predicted for label in labels_of(frame[name])] + [options.positive]
    if columns.probability and columns.probability[0].startswith("probability_"):
        hints.insert(-1, columns.probability[0].removeprefix("probability_"))
    return [_like(truth, with_partner(truth[0], hints)[1])]


def _like(truth: pl.Series, label: Any) -> Any:
    """A label in the truth's own type."""
    if truth.dtype == pl.Boolean:
        return not truth[0]
    converted = pl.Series([label]).cast(truth.dtype, strict=False)[0]
    if converted is None:
        raise InputError(
            f'"{label}" cannot be a class of "{truth.name}", whose labels are {listing(labels_of(truth))}. '
            "Spell the labels alike."
        )
    return converted


def _class_of(column: str, labels: Any) -> int | None:
    exact = find_label(column, labels)
    return find_label(column.removeprefix("probability_"), labels) if exact is None else exact


def read_outputs(frame: pl.DataFrame, columns: Columns, target: Target, numbers: Integers) -> list[Output]:
    outputs = []
    for name in columns.score:
        values = numbers_of(frame[name], "--score")
        outputs.append(Output(name, "probabilities" if 0 <= values.min() <= values.max() <= 1 else "scores", values))
    if columns.probability:
        values = _probabilities(frame, columns.probability, target, numbers)
        name = "probabilities" if "probabilities" not in columns.predictions else ", ".join(columns.probability)
        outputs.append(Output(name, "probabilities", values[:, 1].copy() if target.task == "binary" else values))
    for name in columns.predicted:
        outputs.append(Output(name, "numbers" if target.task == "regression" else "labels", target.encode(frame[name])))
    return outputs


def _probabilities(frame: pl.DataFrame, names: list[str], target: Target, numbers: Integers) -> Array:
    if len(names) == 1 and target.task == "binary":
        given = check_probabilities(numbers_of(frame[names[0]], "--probability"), numbers)
        return np.column_stack(
            [given, 1 - given] if _named_class(names[0], target.classes) == 0 else [1 - given, given]
        )
    by_class = {_class_of(name, target.classes): name for name in names}
    if len(names) != len(target.classes) or set(by_class) != set(range(len(names))):
        raise InputError(
            f"--probability needs one column for each class, named as the class or probability_<class>. "
            f"The classes are {listing(target.classes, 10)}, and the columns are {listing(names, 10)}. "
            "For two classes, one column is enough."
        )
    values = np.column_stack([numbers_of(frame[by_class[code]], "--probability") for code in range(len(names))])
    return check_probabilities(values, numbers)

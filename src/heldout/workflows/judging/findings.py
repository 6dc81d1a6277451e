"""What a reader should know about a model's predictions before trusting its figures."""

import math
from collections.abc import Iterator

import numpy as np

from heldout.arrays import Array, Floats, Record
from heldout.findings import Finding, Rule
from heldout.metrics.formulas import absolute_error
from heldout.metrics.predictions import Predictions
from heldout.tables.target import Target

RARE_SHARE = 0.2  # of the share that each class would have if all were equally common
FEW_ROWS_SHARE, MOST_OF_THE_LOSS = 0.01, 0.5

IMBALANCE = Rule(
    code="imbalance",
    severity="warning",
    when="A class has under a fifth of an equal share of the rows: under 10% for two classes.",
    message='Only {share:.1%} of the rows are "{label}". Accuracy hides so rare a class: always predicting '
    '"{commonest}" is right {accuracy:.1%} of the time.',
    remedy="Go by recall, precision, average precision or balanced accuracy.",
)
ONE_CLASS = Rule(
    code="one_class",
    severity="warning",
    when="The rows that are judged hold only one class.",
    message='Every row that was judged is "{label}", so nothing shows whether the classes can be told apart.',
    remedy="Judge on rows that hold every class.",
)
REVERSED = Rule(
    code="scores_reversed",
    severity="warning",
    when="The AUC is below 0.5.",
    message='The AUC is {auc:.3f}, below the 0.5 of guessing: "{label}" rows tend to get the lower scores. '
    "The scores were not flipped.",
    remedy="If the scores are those of the other class, name that class with --positive.",
)
FLAGS_NOBODY = Rule(
    code="flags_nobody",
    severity="warning",
    when="The threshold rule finds no threshold better than flagging nobody, or none that meets its floor.",
    message='No row is predicted "{label}": the threshold rule found no threshold that serves it better.',
    remedy="Check the payoffs or the floor, or choose another rule with --threshold.",
)
MISCALIBRATED = Rule(
    code="miscalibrated",
    severity="info",
    when="The mean probability differs from the share of positive rows by more than chance and by over a tenth.",
    message='The probabilities average {predicted:.1%}, but {observed:.1%} of the rows are "{label}".',
    remedy="Do not read them as chances. Their order, and so the AUC, is not affected.",
)
HEAVY_TAILS = Rule(
    code="heavy_tails",
    severity="info",
    when="The worst 1% of rows carry over half of the squared error.",
    message="The worst rows ({rows:,} of {total:,}) carry {share:.0%} of the squared error, so RMSE and R² depend on "
    "a few rows and their intervals may be too narrow.",
    remedy="Look at the largest errors. MAE and the median absolute error are steadier.",
)


def imbalance_findings(truth: Array, target: Target, weight: Floats | None = None) -> list[Finding]:
    if target.task == "regression" or not len(truth):
        return []
    sizes = np.bincount(truth, weight)
    shares, present = sizes / sizes.sum(), np.flatnonzero(sizes)
    rarest = present[sizes[present].argmin()]
    if shares[rarest] >= RARE_SHARE / len(present):
        return []
    labels = {"label": str(target.classes[rarest]), "commonest": str(target.classes[shares.argmax()])}
    return [IMBALANCE.found([target.name], share=float(shares[rarest]), accuracy=float(shares.max()), **labels)]


def prediction_findings(predictions: Predictions, target: Target, metrics: Record) -> Iterator[Finding]:
    if not len(predictions.truth):
        return
    if target.task == "regression":
        yield from _heavy_tails(predictions)
        return
    sizes, label = predictions.confusion.sum(1), str(target.positive)
    yield from imbalance_findings(np.arange(len(sizes)), target, sizes)
    if np.count_nonzero(sizes) == 1:
        yield ONE_CLASS.found([target.name], label=str(target.classes[sizes.argmax()]))
    if (auc := metrics.get("roc_auc", {}).get("value")) is not None and auc < 0.5 - 1e-9:
        yield REVERSED.found(auc=auc, label=label)
    if target.task == "binary" and predictions.threshold == math.inf:
        yield FLAGS_NOBODY.found(label=label)
    bias, observed = metrics.get("calibration_bias", {}), float(sizes[-1] / sizes.sum())
    clear = bias.get("low") is not None and bias["low"] * bias["high"] > 0 and "note" not in bias
    if clear and abs(bias["value"]) > 0.1 * min(observed, 1 - observed) > 0:
        yield MISCALIBRATED.found(predicted=observed + bias["value"], observed=observed, label=label)


def _heavy_tails(predictions: Predictions) -> Iterator[Finding]:
    losses = absolute_error(predictions, slice(None)) ** 2 * (1 if predictions.weight is None else predictions.weight)
    rows, total = math.ceil(FEW_ROWS_SHARE * len(losses)), losses.sum()
    losses.partition(len(losses) - rows)
    if len(losses) >= 30 and losses[-rows:].sum() > MOST_OF_THE_LOSS * total:
        yield HEAVY_TAILS.found(rows=rows, total=len(losses), share=float(losses[-rows:].sum() / total))

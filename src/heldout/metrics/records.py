"""Every metric, one record each. A record here is all that a new metric needs."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from math import inf

import numpy as np

from heldout.arrays import Integers, Mask, Task
from heldout.errors import InputError
from heldout.messages import say
from heldout.metrics import formulas as f
from heldout.metrics.forms import Concordance, Confusion, Median, OneVsRest, Ranked, Sums, Terms, mean, share
from heldout.metrics.metric import Metric
from heldout.metrics.predictions import Predictions

CLASSES: tuple[Task, ...] = ("binary", "multiclass")
ONE_CLASS = say("Only one class occurs in the truth.")
NO_POSITIVES = say("No row is truly positive.")
NO_NEGATIVES = say("No row is truly negative.")
NOTHING_POSITIVE = say("No row is positive, in truth or as predicted.")
NEVER_PREDICTED = say("A class is never predicted, so its precision is undefined.")
CONSTANT = say("The truth is the same in every row, so there is no variation to explain.")


def _first(rows: Mask, numbers: Integers | None) -> dict[str, int]:
    first = int(rows.argmax())
    return {"row": first if numbers is None else int(numbers[first]), "count": int(rows.sum())}


def _zero_truth(predictions: Predictions, numbers: Integers | None) -> str:
    return say(
        "The truth is 0 in row {row} (counted from 0; such rows: {count:,}), and no percentage of 0 exists. Use wape.",
        **_first(predictions.truth == 0, numbers),
    )


def _negative(predictions: Predictions, numbers: Integers | None) -> str:
    return say(
        "The truth or the prediction is negative in row {row} (counted from 0; such rows: {count:,}).",
        **_first((predictions.truth < 0) | (predictions.score < 0), numbers),
    )


def _no_adjustment(predictions: Predictions, _: Integers | None) -> str:
    rows, predictors = len(predictions.truth), predictions.predictors
    if predictors is None:
        return say("It needs the number of predictors of a linear model, which is not known here.")
    if rows <= predictors + 1:
        return say("{rows:,} rows are too few for {predictors:,} predictors.", rows=rows, predictors=predictors)
    return CONSTANT


Maker = Callable[..., Metric]
binary: Maker = partial(Metric, tasks=("binary",), needs="labels")
classes: Maker = partial(Metric, tasks=CLASSES, needs="labels")
multiclass: Maker = partial(Metric, tasks=("multiclass",), needs="labels")
ranking: Maker = partial(Metric, tasks=("binary",), needs="scores", undefined=ONE_CLASS)
class_ranking: Maker = partial(ranking, tasks=("multiclass",))
probability: Maker = partial(Metric, tasks=CLASSES, needs="probabilities", higher_is_better=False, headline=True)
regression: Maker = partial(Metric, tasks=("regression",), needs="numbers", higher_is_better=False, range=(0, inf))

AUC, AVERAGE_PRECISION = Concordance(f.roc_auc), Ranked(f.average_precision)
ACCURACY = share(lambda c: c.right, lambda c: c.rows)
ERROR_RATE = share(lambda c: c.rows - c.right, lambda c: c.rows)
FIT: Terms = {f.error: (2,), f.shifted_truth: (1, 2)}
LOWEST_PARTIAL_AUC = (1 - f.PARTIAL_AUC_LIMIT) / (2 - f.PARTIAL_AUC_LIMIT)

# fmt: off
_RECORDS = (
    ranking("roc_auc", say("ROC AUC"),
        say("The chance that a positive row scores above a negative one. 0.5 is guessing, 1 is perfect."),
        AUC, headline=True),
    ranking("average_precision", say("Average precision"),
        say("Precision averaged over all levels of recall. Guessing gives the share of positive rows."),
        AVERAGE_PRECISION, headline=True),
    ranking("partial_auc", say("Partial AUC"),
        say("The AUC where at most 20% of negative rows are flagged, rescaled so that 0.5 is guessing."),
        Ranked(f.partial_auc), range=(LOWEST_PARTIAL_AUC, 1)),
    ranking("gain", say("Gain in the top tenth"),
        say("The share of all positive rows that is found among the tenth of rows with the highest scores."),
        Ranked(f.gain)),
    ranking("lift", say("Lift in the top tenth"),
        say("How many times more common positives are in the top tenth of scores than in all rows."),
        Ranked(lambda steps: f.gain(steps) / f.TOP_SHARE), range=(0, 1 / f.TOP_SHARE)),
    class_ranking("roc_auc_macro", say("ROC AUC, macro"),
        say("The AUC of each class against the rest, with every class counting equally."),
        OneVsRest(AUC, "macro"), headline=True),
    class_ranking("roc_auc_weighted", say("ROC AUC, weighted"),
        say("The AUC of each class against the rest, with larger classes counting more."),
        OneVsRest(AUC, "weighted")),
    class_ranking("roc_auc_hand_till", say("ROC AUC, Hand-Till"),
        say("The AUC averaged over all pairs of classes. It does not depend on the classes' sizes."),
        OneVsRest(AUC, "pairs")),
    class_ranking("average_precision_macro", say("Average precision, macro"),
        say("The average precision of each class against the rest, with every class counting equally."),
        OneVsRest(AVERAGE_PRECISION, "macro")),
    class_ranking("average_precision_weighted", say("Average precision, weighted"),
        say("The average precision of each class against the rest, with larger classes counting more."),
        OneVsRest(AVERAGE_PRECISION, "weighted")),

    probability("log_loss", say("Log loss"),
        say("How surprised the model is by the truth. 0 is perfect, and confident mistakes cost the most."),
        mean(f.surprise), range=(0, inf)),
    probability("brier", say("Brier score"),
        say("The mean squared gap between the probabilities and what happened. 0 is perfect."),
        mean(f.squared_miss), range=(0, 2)),
    probability("calibration_bias", say("Calibration bias"),
        say("The mean probability minus the share of positive rows. Above 0, the probabilities run too high."),
        mean(f.error), tasks=("binary",), higher_is_better=None, range=(-1, 1), headline=False),

    classes("accuracy", say("Accuracy"), say("The share of rows predicted rightly."), ACCURACY, headline=True),
    classes("error_rate", say("Error rate"), say("The share of rows predicted wrongly."),
        ERROR_RATE, higher_is_better=False),
    classes("balanced_accuracy", say("Balanced accuracy"),
        say("The share predicted rightly within each class, averaged, so that a rare class counts in full."),
        Confusion(f.balanced_accuracy), undefined=ONE_CLASS),
    binary("recall", say("Recall (sensitivity)"), say("The share of positive rows that are flagged."),
        share(lambda c: c.tp, lambda c: c.tp + c.fn), undefined=NO_POSITIVES),
    binary("specificity", say("Specificity"), say("The share of negative rows that are left alone."),
        share(lambda c: c.tn, lambda c: c.tn + c.fp), undefined=NO_NEGATIVES),
    binary("precision", say("Precision"), say("The share of flagged rows that are truly positive."),
        share(lambda c: c.tp, lambda c: c.tp + c.fp), undefined=say("No row is predicted positive.")),
    binary("npv", say("Negative predictive value"), say("The share of rows left alone that are truly negative."),
        share(lambda c: c.tn, lambda c: c.tn + c.fn), undefined=say("No row is predicted negative.")),
    binary("false_positive_rate", say("False positive rate"),
        say("The share of negative rows that are flagged by mistake: type I errors."),
        share(lambda c: c.fp, lambda c: c.tn + c.fp), higher_is_better=False, undefined=NO_NEGATIVES),
    binary("false_negative_rate", say("False negative rate"),
        say("The share of positive rows that are missed: type II errors."),
        share(lambda c: c.fn, lambda c: c.tp + c.fn), higher_is_better=False, undefined=NO_POSITIVES),
    binary("f1", say("F1"), say("Precision and recall in one number, which is high only when both are."),
        share(lambda c: c.tp, lambda c: c.tp + c.fp + c.fn, lambda overlap: 2 * overlap / (1 + overlap)),
        undefined=NOTHING_POSITIVE, headline=True),
    binary("f2", say("F2"), say("Like F1, with recall counting twice as much as precision."),
        Confusion(partial(f.f_beta, beta=2)), undefined=NOTHING_POSITIVE),
    binary("f0_5", say("F0.5"), say("Like F1, with precision counting twice as much as recall."),
        Confusion(partial(f.f_beta, beta=0.5)), undefined=NOTHING_POSITIVE),
    classes("mcc", say("Matthews correlation"),
        say("The correlation between predicted and true classes. 0 is guessing, 1 is perfect."),
        Confusion(f.mcc), range=(-1, 1), undefined=say("The truth or the predictions hold only one class.")),
    classes("kappa", say("Cohen's kappa"),
        say("Agreement with the truth beyond what chance gives. 0 is guessing, 1 is perfect."),
        Confusion(f.kappa), range=(-1, 1), undefined=ONE_CLASS),

    multiclass("precision_macro", say("Precision, macro"),
        say("Each class's precision, with every class counting equally."),
        Confusion(lambda c: f.class_average(f.class_precision(c), f.occurring(c))), undefined=NEVER_PREDICTED),
    multiclass("recall_macro", say("Recall, macro"), say("Each class's recall, with every class counting equally."),
        Confusion(f.mean_recall)),
    multiclass("f1_macro", say("F1, macro"), say("Each class's F1, with every class counting equally."),
        Confusion(lambda c: f.class_average(f.class_f1(c), f.occurring(c))), headline=True),
    multiclass("precision_weighted", say("Precision, weighted"),
        say("Each class's precision, with larger classes counting more."),
        Confusion(lambda c: f.class_average(f.class_precision(c), c.actual)), undefined=NEVER_PREDICTED),
    multiclass("recall_weighted", say("Recall, weighted"),
        say("Each class's recall, with larger classes counting more. It equals accuracy."), ACCURACY),
    multiclass("f1_weighted", say("F1, weighted"), say("Each class's F1, with larger classes counting more."),
        Confusion(lambda c: f.class_average(f.class_f1(c), c.actual))),
    multiclass("precision_micro", say("Precision, micro"),
        say("Precision over all classes pooled. It equals accuracy."), ACCURACY),
    multiclass("recall_micro", say("Recall, micro"),
        say("Recall over all classes pooled. It equals accuracy."), ACCURACY),
    multiclass("f1_micro", say("F1, micro"), say("F1 over all classes pooled. It equals accuracy."), ACCURACY),

    classes("profit", say("Profit per row"), say("The mean payoff of the predictions."),
        mean(f.payoff), range=(-inf, inf), needs_payoffs=True, headline=True),

    regression("rmse", say("RMSE"), say("The typical error in the target's units, with large errors counting more."),
        mean(f.error, 2, np.sqrt), headline=True),
    regression("mae", say("MAE"), say("The mean size of the errors, in the target's units."),
        mean(f.absolute_error), headline=True),
    regression("r2", say("R²"),
        say("The share of the truth's variation that is explained. Below 0 is worse than predicting the mean."),
        Sums(FIT, f.r2), higher_is_better=True, range=(-inf, 1), undefined=CONSTANT, headline=True),
    regression("adjusted_r2", say("Adjusted R²"), say("R², lowered for the number of predictors in a linear model."),
        Sums(FIT, f.adjusted_r2), higher_is_better=True, range=(-inf, 1), undefined=_no_adjustment),
    regression("mse", say("MSE"), say("The mean squared error."), mean(f.error, 2)),
    regression("median_absolute_error", say("Median absolute error"), say("Half of the errors are smaller than this."),
        Median(f.absolute_error)),
    regression("mape", say("MAPE"), say("The mean error as a percentage of each row's true value."),
        mean(f.percent_error), undefined=_zero_truth),
    regression("wape", say("WAPE"), say("The total size of the errors as a share of the total size of the truth."),
        Sums({f.absolute_error: (1,), f.absolute_truth: (1,)}, lambda _, weight, errors, truth: errors / truth),
        undefined=say("The truth is 0 in every row.")),
    regression("msle", say("MSLE"),
        say("The mean squared error of log(1 + value). Predicting too low costs more than as much too high."),
        mean(f.log_error, 2), undefined=_negative),
    regression("rmsle", say("RMSLE"), say("The root of MSLE, in log units: 0.1 is an error of about 10%."),
        mean(f.log_error, 2, np.sqrt), undefined=_negative),
    regression("bias", say("Bias"), say("The mean of prediction minus truth. Above 0, the predictions run too high."),
        mean(f.error), higher_is_better=None, range=(-inf, inf)),
    regression("sse", say("SSE"), say("The sum of squared errors."),
        Sums({f.error: (2,)}, lambda _, weight, errors: errors)),
    regression("ssr", say("SSR"), say("The sum of squared distances of the predictions from the truth's mean."),
        Sums({f.shifted_truth: (1,), f.shifted_prediction: (1, 2)}, f.ssr), higher_is_better=None),
    regression("sst", say("SST"), say("The sum of squared distances of the truth from its mean."),
        Sums({f.shifted_truth: (1, 2)}, f.sst), higher_is_better=None),
)
# fmt: on
METRICS: dict[str, Metric] = {metric.key: metric for metric in _RECORDS}


def find_metric(key: str, task: Task | None) -> Metric:
    """The record of a metric that suits the task, or any task."""
    suitable = [metric.key for metric in METRICS.values() if task in (None, *metric.tasks)]
    name = key.strip().lower()
    if name in suitable:
        return METRICS[name]
    close = [each for each in suitable if name in each] or get_close_matches(name, suitable)
    advice = f"Did you mean {' or '.join(close[:3])}?" if close else f"Choose from: {', '.join(suitable)}."
    if name in METRICS:
        raise InputError(f'The metric "{name}" does not apply to a {task} target. {advice}')
    raise InputError(f'There is no metric "{key}". {advice}')


def find_objective(key: str, task: Task) -> Metric:
    """The record of a metric that can rank models."""
    metric = find_metric(key, task)
    if metric.higher_is_better is None:
        raise InputError(f'"{metric.key}" describes predictions and does not rank them. Choose another --metric.')
    return metric

"""Properties that every metric record must have."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sk

from heldout import metrics
from heldout.metrics.intervals import estimate
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import METRICS, find_metric, find_objective

CASES = [pytest.param(metric, task, id=f"{metric.key}-{task}") for metric in METRICS.values() for task in metric.tasks]
every_metric = pytest.mark.parametrize(("metric", "task"), CASES)


def sample(task, seed=0, rows=120, digits=1):
    """Scores are rounded, so that there are many ties."""
    rng = np.random.default_rng(seed)
    if task == "regression":
        truth = rng.gamma(5, 2, rows).round(digits) + 3
        return Predictions(task, truth, (truth + rng.uniform(-3, 3, rows)).round(digits), predictors=2)
    size = 2 if task == "binary" else 4
    truth = rng.choice(size, rows, p=np.arange(size, 0, -1) / sum(range(size + 1)))
    odds = np.exp((rng.normal(size=(rows, size)) + np.eye(size)[truth]).round(digits - 1))
    score = odds / odds.sum(1, keepdims=True)
    payoffs = np.eye(size) + rng.normal(0, 0.1, (size, size))
    return Predictions(task, truth, score[:, 1] if size == 2 else score, payoffs=payoffs, classes=size)


def plain(metric, predictions, labels=None, **more):
    truth, output = predictions.truth, predictions.labels if metric.needs == "labels" else predictions.score
    if labels is not None:
        truth, output = labels[truth], labels[output] if metric.needs == "labels" else output
    return getattr(metrics, metric.key)(truth, output, payoffs=predictions.payoffs, predictors=2, **more)


@every_metric
def test_row_order_does_not_matter(metric, task):
    predictions = sample(task)
    shuffled = predictions.take(np.random.default_rng(1).permutation(120))
    first, second = (estimate(metric, each, Sampling(), 0) for each in (predictions, shuffled))
    assert metric.range[0] <= first.low <= first.value <= first.high <= metric.range[1]
    assert first.low < first.high
    assert (first.value, first.low, first.high) == pytest.approx((second.value, second.low, second.high))


@every_metric
def test_label_spelling_does_not_matter(metric, task):
    predictions = sample(task)
    expected = pytest.approx(metric.value(predictions))
    assert plain(metric, predictions) == expected
    if task == "binary":
        for labels in (["no", "yes"], [False, True], [-1, 1], [0.0, 1.0], ["ok", "fraud"]):
            assert plain(metric, predictions, np.array(labels)) == expected
        assert plain(metric, predictions, np.array(["yes", "no"]), positive="no") == expected
    if task == "multiclass":
        assert plain(metric, predictions, np.array(list("dbca")), classes=list("dbca")) == expected


@every_metric
def test_whole_weights_equal_repeated_rows(metric, task):
    predictions = sample(task)
    if metric.key == "adjusted_r2":  # its penalty counts rows, whatever they weigh
        predictions = replace(predictions, predictors=0)
    counts = np.random.default_rng(2).integers(0, 4, (3, 120))
    repeated = [metric.value(predictions.take(np.repeat(np.arange(120), each))) for each in counts]
    assert metric.values(predictions, counts) == pytest.approx(repeated)
    weighted = replace(predictions, weight=counts[0].astype(float))
    assert metric.value(weighted) == pytest.approx(repeated[0])
    assert metric.values(weighted, counts[1:]) == pytest.approx(metric.values(predictions, counts[0] * counts[1:]))


@every_metric
def test_intervals_take_weights_as_sampling_weights(metric, task):
    predictions, weight = sample(task), np.random.default_rng(3).uniform(0.5, 2, 120)
    small, large = (estimate(metric, replace(predictions, weight=weight * unit), Sampling(), 0) for unit in (1, 1000))
    assert (small.low / small.value, small.high / small.value) == pytest.approx(
        (large.low / large.value, large.high / large.value)
    )


@every_metric
def test_copies_within_a_group_add_no_certainty(metric, task):
    predictions, copies = sample(task, digits=6), np.repeat(np.arange(120), 10)
    alone = estimate(metric, predictions, Sampling(), 0)
    for sampling in (Sampling(group=copies), Sampling(time=np.arange(1200))):
        copied = estimate(metric, predictions.take(copies), sampling, 0)
        unit = 10 if metric.key in ("sse", "ssr", "sst") else 1
        assert 0.55 < (copied.high - copied.low) / unit / (alone.high - alone.low) < 1.8


@every_metric
def test_influence_agrees_with_the_bootstrap(metric, task):
    predictions = replace(sample(task, rows=600, digits=6), weight=np.random.default_rng(4).uniform(0.5, 2, 600))
    counts = np.random.default_rng(5).multinomial(600, np.full(600, 1 / 600), 150)
    assert metric.influence(predictions).values.std() * 600**0.5 == pytest.approx(
        metric.values(predictions, counts).std(), rel=0.3
    )


@every_metric
def test_tiny_and_degenerate_rows_give_a_number_or_a_reason(metric, task):
    predictions = sample(task)
    same = np.flatnonzero(predictions.truth == predictions.truth[0])
    perfect = np.eye(predictions.classes)[predictions.truth] if task == "multiclass" else predictions.truth * 1.0
    samples = [predictions.take(rows) for rows in (slice(0), slice(1), slice(2), slice(5), same)]
    samples += [replace(predictions, score=each) for each in (perfect, predictions.score[np.zeros(120, int)])]
    for each in samples:
        size = len(each.truth)
        weighted, tied = (
            replace(each, weight=np.linspace(0.3, 2, size)),
            Sampling(np.arange(size) // 2, np.arange(size)),
        )
        for rows, sampling in ((each, Sampling()), (each, tied), (weighted, Sampling())):
            with np.errstate(all="raise"):
                found = estimate(metric, rows, sampling, 0).to_dict()
            assert (found["value"] is None) == ("reason" in found)
            if found["value"] is not None:
                assert found.get("note") if None in (found["low"], found["high"]) else found["low"] <= found["high"]


def usual(function, **fixed):
    return lambda y, p, w: function(y, p, sample_weight=w, **fixed)


AVERAGES = ("macro", "weighted", "micro")
PEERS = {
    "roc_auc": usual(sk.roc_auc_score),
    "partial_auc": usual(sk.roc_auc_score, max_fpr=0.2),
    "average_precision": usual(sk.average_precision_score),
    "log_loss": usual(sk.log_loss),
    "brier": usual(sk.brier_score_loss),
    "accuracy": usual(sk.accuracy_score),
    "error_rate": usual(sk.zero_one_loss),
    "balanced_accuracy": usual(sk.balanced_accuracy_score),
    "specificity": usual(sk.recall_score, pos_label=0),
    "npv": usual(sk.precision_score, pos_label=0),
    "f2": usual(sk.fbeta_score, beta=2),
    "f0_5": usual(sk.fbeta_score, beta=0.5),
    "mcc": usual(sk.matthews_corrcoef),
    "kappa": usual(sk.cohen_kappa_score),
    "mse": usual(sk.mean_squared_error),
    "rmse": usual(sk.root_mean_squared_error),
    "mae": usual(sk.mean_absolute_error),
    "median_absolute_error": usual(sk.median_absolute_error),
    "msle": usual(sk.mean_squared_log_error),
    "rmsle": usual(sk.root_mean_squared_log_error),
    "r2": usual(sk.r2_score),
    "mape": lambda y, p, w: 100 * sk.mean_absolute_percentage_error(y, p, sample_weight=w),
}
for name, function in (("precision", sk.precision_score), ("recall", sk.recall_score), ("f1", sk.f1_score)):
    PEERS[name] = usual(function)
    PEERS |= {f"{name}_{kind}": usual(function, average=kind) for kind in AVERAGES}
for kind in ("macro", "weighted"):
    PEERS[f"roc_auc_{kind}"] = usual(sk.roc_auc_score, multi_class="ovr", average=kind)
    PEERS[f"average_precision_{kind}"] = usual(sk.average_precision_score, average=kind)


@pytest.mark.parametrize(("metric", "task"), [case for case in CASES if case.values[0].key in PEERS])
def test_agrees_with_scikit_learn(metric, task):
    for seed, digits, weight in ((0, 1, None), (1, 6, None), (2, 1, np.random.default_rng(6).uniform(0, 2, 120))):
        predictions = sample(task, seed, digits=digits)
        output = predictions.labels if metric.needs == "labels" else predictions.score
        expected = PEERS[metric.key](predictions.truth, output, weight)
        assert plain(metric, predictions, weight=weight) == pytest.approx(expected, rel=1e-9)


def test_metrics_that_scikit_learn_lacks_or_does_not_weight():
    many = sample("multiclass")
    assert metrics.roc_auc_hand_till(many.truth, many.score) == pytest.approx(
        sk.roc_auc_score(many.truth, many.score, multi_class="ovo")
    )
    truth, predicted = [1, 2, 6], [2, 2, 3]
    found = [getattr(metrics, key)(truth, predicted) for key in ("sse", "ssr", "sst", "bias", "wape")]
    assert found == pytest.approx([10, 2, 14, -2 / 3, 4 / 9])
    ranked = [1, 0, 1, *[0] * 16, 1], np.arange(20, 0, -1)
    assert (metrics.gain(*ranked), metrics.lift(*ranked)) == pytest.approx((1 / 3, 10 / 3))
    bets = [[0, -1], [-5, 0]]
    assert metrics.profit([1, 1, 0, 0], [0, 1, 1, 1], payoffs=bets) == -7 / 4


def test_sums_keep_their_digits_over_many_chunks_and_far_from_zero():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=100_000)
    predicted = truth + rng.normal(size=100_000)
    assert metrics.r2(truth + 1e9, predicted + 1e9) == pytest.approx(sk.r2_score(truth, predicted), abs=1e-6)
    assert np.isnan(metrics.r2(np.full(7, 0.1), np.arange(7)))


def test_unknown_and_unsuitable_metrics_are_refused_with_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean roc_auc"):
        find_metric("auc", "binary")
    with pytest.raises(ValueError, match=r"does not apply to a multiclass target.*f1_macro"):
        find_metric("f1", "multiclass")
    with pytest.raises(ValueError, match="does not rank"):
        find_objective("bias", "regression")

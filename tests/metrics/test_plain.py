import math

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix, fbeta_score

from heldout import InputError, metrics


def test_worked_values():
    truth, first, second = [9, 9, 9, 9], [9, 9, 6, 9], [8, 8, 8, 8]
    assert (metrics.rmse(truth, first), metrics.rmse(truth, second)) == (1.5, 1)
    assert (metrics.mae(truth, first), metrics.mae(truth, second)) == (0.75, 1)
    assert math.isnan(metrics.r2(truth, first))
    assert metrics.mape([200], [180]) == pytest.approx(10)
    assert metrics.r2([1, 2, 3], [2.5, 2, 1.5]) == -1.25
    assert metrics.msle([10], [5]) > metrics.msle([10], [15])
    assert metrics.log_loss([1, 1, 1], [0.1] * 3) == pytest.approx(2.302585)
    assert metrics.accuracy([1, 0], [1, 1], [1, 9]) == pytest.approx(0.1)


def test_ties_and_constant_scores():
    for order in ([0, 1, 2, 3], [3, 2, 1, 0], [2, 1, 3, 0]):
        truth, score = np.array([1, 1, 0, 0])[order], np.array([0.9, 0.1, 0.1, 0.1])[order]
        assert metrics.roc_auc(truth, score) == metrics.average_precision(truth, score) == 0.75
    assert metrics.average_precision([1] + [0] * 9, [0.3] * 10) == pytest.approx(0.1)
    assert metrics.roc_auc([1] + [0] * 9, [0.3] * 10) == 0.5


def test_large_counts_do_not_overflow():
    truth, predicted = (
        np.repeat(np.int8(each), [90_000, 90_000, 10_000, 10_000]) for each in ([1, 0, 0, 1], [1, 0, 1, 0])
    )
    assert metrics.mcc(truth, predicted) == pytest.approx(0.8)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("digits", [1, 9])
def test_counts_at_thresholds(weighted, digits):
    rng = np.random.default_rng(0)
    truth, score = rng.random(40) < 0.4, rng.random(40).round(digits)
    weight = rng.random(40) if weighted else None
    counts = metrics.threshold_counts(truth, score, weight)
    assert counts["threshold"].tolist() == sorted(set(score))
    for index, threshold in enumerate(counts["threshold"]):
        expected = pytest.approx(confusion_matrix(truth, score >= threshold, sample_weight=weight).ravel())
        assert [counts[cell][index] for cell in ("tn", "fp", "fn", "tp")] == expected
        assert metrics.confusion(truth, score, weight, threshold=threshold).ravel() == expected
    assert metrics.f_beta(truth, score > 0.5, weight, beta=3) == pytest.approx(
        fbeta_score(truth, score > 0.5, beta=3, sample_weight=weight)
    )


def test_series_are_accepted_and_left_unchanged():
    score = np.array([0.9, 0.1, 0.5])
    assert metrics.roc_auc(pl.Series(["bad", "good", "good"]), score) == 1
    assert metrics.median_absolute_error([0, 0, 0], score) == 0.5
    assert score.tolist() == [0.9, 0.1, 0.5]


@pytest.mark.parametrize(
    ("key", "arguments", "message"),
    [
        ("roc_auc", ([0, 1], [0.1]), "2 rows, but the prediction has 1"),
        ("roc_auc", ([], []), "one or more rows"),
        ("roc_auc", ([0, 1], [0.1, math.inf]), "infinite"),
        ("roc_auc", ([0, 1], [math.nan, 0.2]), "missing"),
        ("roc_auc", ([0, math.nan], [0.1, 0.2]), "missing"),
        ("roc_auc", (["a", None], [0.1, 0.2]), "missing"),
        ("roc_auc", ([0, 1, 2], [0.1, 0.2, 0.3]), "roc_auc_macro"),
        ("roc_auc", ([0, 1], ["a", "b"]), "must hold numbers"),
        ("roc_auc", ([0, 1], [0.1, 0.2], [1, -1]), "not negative"),
        ("roc_auc", ([0, 1], [0.1, 0.2], [0, 0]), "above 0"),
        ("recall", (["a", "b"], ["a", "c"]), '"c", but the classes are'),
        ("accuracy", ([0, 1], [0.2, 1.7]), "fractions"),
        ("log_loss", ([0, 1], [-2, 3]), "between 0 and 1"),
        ("log_loss", ([0, 1, 2], np.full((3, 3), 0.5)), "sum to 1"),
        ("log_loss", ([0, 1, 1], np.full((3, 3), 1 / 3)), "classes="),
        ("profit", ([0, 1], [0, 1]), "payoffs="),
        ("confusion", ([0, 1], [0.1, math.nan]), "missing"),
        ("threshold_counts", ([0, 1], [0.1, math.nan]), "missing"),
    ],
)
def test_bad_input_is_refused(key, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(metrics, key)(*arguments)


@pytest.mark.parametrize("key", [key for key, each in metrics.METRICS.items() if each.needs == "numbers"])
@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_no_regression_metric_hides_a_missing_value(key, bad):
    for arguments in (([1, 2, 3, 4, bad], [1, 2, 3, 4, 5]), ([1, 2, 3, 4, 5], [1, 2, 3, 4, bad])):
        with pytest.raises(InputError, match="missing or infinite"):
            getattr(metrics, key)(*arguments)


@pytest.mark.parametrize("payoffs", ["fp=-1,fn=-5", {"fp": -1, "fn": -5}, {"yes": {"no": -5}, "no": {"yes": -1}}])
def test_profit_takes_text_and_dicts(payoffs):
    assert metrics.profit(["yes", "yes", "no", "no"], ["no", "yes", "yes", "yes"], payoffs=payoffs) == -7 / 4


@pytest.mark.parametrize("payoffs", ["fp=1,fn=5", "fp=cost", "nonsense", [["a", "b"], ["c", "d"]], [[1], [1, 2]]])
def test_bad_payoffs_are_refused_in_plain_words(payoffs):
    with pytest.raises(InputError, match=r"^(?!.*np\.)"):
        metrics.profit([0, 1], [0, 1], payoffs=payoffs)


def test_probabilities_serve_where_labels_are_needed():
    truth, score = [0, 1, 0, 1], np.array([0.1, 0.4, 0.6, 0.9])
    assert metrics.recall(truth, score) == metrics.accuracy(truth, score) == metrics.f1_macro(truth, score) == 0.5
    assert metrics.recall(truth, score, threshold=0.4) == metrics.recall(truth, 10 * score, threshold=4) == 1
    assert metrics.accuracy(list("abc"), [[0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.5, 0.1, 0.4]]) == 2 / 3


@pytest.mark.parametrize("key", ["roc_auc", "average_precision", "recall", "accuracy", "log_loss"])
@pytest.mark.parametrize("truth", [[0, 1, 0, 1, 1], list("ababb")])
def test_both_columns_of_two_classes_are_taken(key, truth):
    second, function = np.array([0.1, 0.4, 0.6, 0.9, 0.8]), getattr(metrics, key)
    expected = pytest.approx(function(truth, 1 - second if truth[0] == "a" else second))
    assert function(truth, np.column_stack([1 - second, second])) == expected
    assert function(truth, pl.DataFrame({f"probability_{truth[1]}": second, str(truth[0]): 1 - second})) == expected


def test_labels_match_as_in_a_table_and_the_truth_may_lack_a_class():
    assert metrics.recall(["Yes", "No"], ["yes ", "no"]) == metrics.recall([1, 0], ["1", "0"]) == 1
    assert metrics.accuracy([0, 1, 1, 2], [0, 1, 3, 2]) == 0.75
    with pytest.raises(InputError, match="Spell them alike"):
        metrics.accuracy(["a", "b"], [0, 1])

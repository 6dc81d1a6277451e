import math

import numpy as np
import pytest

from heldout import InputError
from heldout.metrics.calibration import Calibration, learn_calibration
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.thresholds import best_threshold, break_even, parse_rule, stability


def merit(rule, predictions, threshold):
    """What a rule maximises, straight from its definition."""
    (tn, fp), (fn, tp) = predictions.at(threshold).confusion
    recall, specificity, precision = tp / (tp + fn), tn / (tn + fp), tp / (tp + fp) if tp else 0
    payoffs = np.broadcast_to(predictions.payoffs, (30, 2, 2))
    paid = payoffs[np.arange(30), predictions.truth, (predictions.score >= threshold).astype(int)]
    return {
        "youden": recall + specificity,
        "closest": -math.hypot(1 - recall, 1 - specificity),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "profit": np.average(paid, weights=predictions.weight),
        "recall>=0.8": specificity if recall >= 0.8 else -1,
        "specificity>=0.8": recall if specificity >= 0.8 else -1,
        "precision>=0.7": recall if precision >= 0.7 else 0,
    }[rule]


@pytest.mark.parametrize(
    "rule", ["youden", "closest", "f1", "profit", "recall>=0.8", "specificity>=0.8", "precision>=0.7"]
)
def test_the_search_equals_trying_every_score(rule):
    for seed in range(24):
        rng = np.random.default_rng(seed)
        truth = (np.arange(30) % 3 == 0).astype(int)
        score, weight = (truth + rng.normal(size=30)).round(seed % 3), rng.uniform(0.1, 2, 30) if seed % 2 else None
        payoffs = rng.normal(size=(30, 2, 2) if seed % 4 == 0 else (2, 2))
        predictions = Predictions("binary", truth, score, None, weight, 0.5, payoffs)
        merits = {each: merit(rule, predictions, each) for each in (*score, math.inf)}
        best = max(each for each, value in merits.items() if value >= max(merits.values()) - 1e-12)
        assert best_threshold(predictions, parse_rule(rule, True)) == best


@pytest.mark.parametrize("text", ["best", "nan", "inf", "recall>=90", "recall>0.9", "accuracy>=0.5", "profit", True])
def test_bad_rules_are_refused(text):
    with pytest.raises(InputError, match="--threshold"):
        parse_rule(text, False)


def test_break_even():
    assert break_even(np.array([[0, -1], [-5, 0]])) == pytest.approx(1 / 6)
    assert break_even(np.array([[0, 1], [-5, 0]])) is None


def test_out_of_bag_removes_the_flattery_of_choosing():
    rule, inside, outside = parse_rule("youden", False), [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        noise = Predictions("binary", np.arange(80) % 2, rng.random(80))
        value = best_threshold(noise, rule)
        (found,) = stability(noise, [(rule, value)], Sampling(), seed)
        assert found.low <= value <= found.high
        (_, fp), (_, tp) = noise.at(value).confusion
        inside.append((tp - fp) / 40)
        outside.append(found.out_of_bag["youden"])
    assert np.mean(inside) > 0.1
    assert abs(np.mean(outside)) < 0.04


def test_resampling_by_counts_and_by_rows_agree():
    rng, rule = np.random.default_rng(0), parse_rule("profit", True)
    score, payoffs = rng.random(5000), np.array([[0.5, -1], [-3, 1]])
    truth = (rng.random(5000) < score).astype(int)
    models = [Predictions("binary", truth, score, payoffs=each) for each in (payoffs, np.tile(payoffs, (5000, 1, 1)))]
    counted, visited = (stability(each, [(rule, best_threshold(each, rule))], Sampling(), 0)[0] for each in models)
    assert (counted.low, counted.high) == pytest.approx((visited.low, visited.high), abs=0.03)
    assert counted.out_of_bag == pytest.approx(visited.out_of_bag, abs=0.015)


@pytest.mark.parametrize("classes", [2, 4])
def test_calibration_is_learned_only_where_it_helps(classes):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(classes), 3000)
    truth = (rng.random((3000, 1)) > chances.cumsum(1)).sum(1)
    task, honest = ("binary", chances[:, 1]) if classes == 2 else ("multiclass", chances)
    for folds in (np.arange(3000) % 5, np.zeros(3000, int), np.arange(3000)):
        assert learn_calibration(Predictions(task, truth, honest, classes=classes), folds) is None
        bold = Calibration(3.0).apply(honest)
        learned = learn_calibration(Predictions(task, truth, bold, classes=classes), folds)
        assert np.abs(learned.apply(bold) - honest).mean() < 0.02

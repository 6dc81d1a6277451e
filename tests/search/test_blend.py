"""The blend's weights, against a general optimiser."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, softmax

from heldout.search.blend import blend_errors, choose_weights


def weights_for(task, truth, scores):
    known = SimpleNamespace(task=task, truth=truth, weight=None)
    errors = blend_errors(SimpleNamespace(objective=SimpleNamespace(known=known, key="rmse")), scores)
    return choose_weights((errors.T @ errors)[None])[0]


@pytest.mark.parametrize("sharpness", [1, 4, 30])
def test_log_loss_is_near_its_least_however_far_the_best_candidate_leads(sharpness):
    rng = np.random.default_rng(0)
    odds = sharpness * rng.normal(size=2000)
    truth = (rng.random(2000) < expit(odds)).astype(int)
    blurred = [expit(odds / sharpness * keen + rng.normal(size=2000)) for keen in (0.5, 1, 2, 3)]
    scores = [np.full(2000, 0.5), *blurred, expit(odds + rng.normal(size=2000))]
    likelihood = np.column_stack([np.where(truth, each, 1 - each) for each in scores])

    def loss(weights):
        return -np.log(likelihood @ weights).mean()

    least = minimize(lambda free: loss(softmax(free)), np.zeros(6)).fun
    assert loss(weights_for("binary", truth, scores)) < 1.02 * least


def test_one_wild_row_does_not_decide_the_weights():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=500)
    scores = [truth + rng.normal(0, spread, 500) for spread in (1, 1, 1, 2)]
    usual = weights_for("regression", truth, scores)
    for score, miss in zip(scores, (100, 100, 100, 80), strict=True):
        score[0] += miss
    assert weights_for("regression", truth, scores) == pytest.approx(usual, abs=0.1)
    assert usual[3] < 0.15

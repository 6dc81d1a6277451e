import pytest

from heldout.checks.fit import judge_fit
from heldout.metrics.records import METRICS


@pytest.mark.parametrize(
    ("metric", "train", "validation", "baseline", "best", "verdict"),
    [
        ("accuracy", 0.98, 0.65, 0.5, 0.65, "overfit"),
        ("accuracy", 0.86, 0.84, 0.5, 0.85, "good"),
        ("roc_auc", 0.51, 0.5, 0.5, 0.5, "underfit"),
        ("rmse", 3.0, 3.1, 5.0, 1.0, "underfit"),
        ("rmse", 0.0, 1.4, 20.0, 1.0, "overfit"),
        ("profit", -0.1, -0.62, -0.7, -0.55, "overfit"),
    ],
)
def test_verdict(metric, train, validation, baseline, best, verdict):
    assert judge_fit(METRICS[metric], train, validation, baseline, best, validation == best) == verdict

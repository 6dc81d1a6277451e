import json

import numpy as np
import polars as pl
import pytest

import heldout
from heldout.search import runner
from tests.made import table

LOO = {"validation": "loocv", "test_size": 0}


def test_auto_equals_r(shared):
    expected = {
        f"polynomial (degree={each['degree']})": each["value"]
        for each in json.loads((shared / "reference/expected.json").read_text())
        if each["quantity"] == "polynomial_loocv_mse"
    }
    assert len(expected) == 10
    study = heldout.run(
        shared / "reference/auto.csv", "mpg", feature="horsepower", model="polynomial", metric="mse", **LOO
    )
    ours = dict(study.leaderboard.filter(family="polynomial").select("name", "validation").rows())
    assert ours == pytest.approx(expected, abs=1e-9)


def test_one_row_folds():
    rows = {"x": [0.5, 0.1, 0.7], "y": [1, 2, 3]}
    study = heldout.run(rows, "y", task="regression", model="baseline", metric="mse", **LOO)
    assert study.validation_predictions["prediction"].to_list() == pytest.approx([2.5, 2, 1.5])
    assert study.leaderboard["validation"][0] == pytest.approx(1.5)
    study = heldout.run(rows, "y", task="regression", model="baseline", metric="r2", **LOO)
    assert study.leaderboard["validation"][0] == pytest.approx(-1.25)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"group": "g"}, {"weight": "w", "group": "g"}])
@pytest.mark.parametrize("model", ["baseline", "linear", "polynomial:degree=2"])
def test_the_shortcut_equals_refitting(model, options, monkeypatch):
    rng = np.random.default_rng(0)
    frame = table("regression", 50, blanks=False).with_columns(w=rng.uniform(1, 9, 50), g=rng.integers(0, 25, 50))
    frame[7, "colour"] = "the only one"
    options = {**options, **LOO, "model": model, "feature": ["a", "b", "colour"]}
    shortcuts, shortcut = [], runner.run_by_leverage
    monkeypatch.setattr(runner, "run_by_leverage", lambda *given: shortcuts.append(1) or shortcut(*given))
    quick = heldout.run(frame, "y", **options)
    assert len(shortcuts) == quick.leaderboard.height
    monkeypatch.setattr(runner, "is_exact", lambda *given: False)
    slow = heldout.run(frame, "y", **options)
    np.testing.assert_allclose(
        quick.validation_predictions["prediction"], slow.validation_predictions["prediction"], atol=1e-8
    )


def test_blanks_are_refitted_since_their_median_moves(monkeypatch):
    used, shortcut = [], runner.run_by_leverage
    monkeypatch.setattr(
        runner, "run_by_leverage", lambda bench, job: used.append(job.candidate.name) or shortcut(bench, job)
    )
    heldout.run(table("regression", 60), "y", model="linear", **LOO)
    assert used == ["baseline"]


def test_classes_are_selected_on_log_loss():
    result = heldout.run(table("binary", 60), "y", model="ridge:penalty=1", **LOO).to_dict()
    assert result["metric"] == "log_loss"
    assert result["winner"]["family"] == "ridge"


@pytest.mark.parametrize(
    "design", [{"validation": "holdout"}, {"validation": "kfold", "folds": 3}, {"validation": "loocv"}]
)
def test_the_parabola(design):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 3, 40)
    points = pl.DataFrame({"x": x, "y": x**2 + rng.normal(0, 0.6, 40)})
    models = {"linear": "underfit", "polynomial:degree=2": "good", "piecewise:pieces=40": "overfit"}
    result = heldout.run(points, "y", model=list(models), test_size=0, **design).to_dict()
    rows = {row["family"]: row for row in result["leaderboard"]}
    assert [rows[name.partition(":")[0]]["fit"] for name in models] == list(models.values())
    assert result["winner"]["family"] == "polynomial"
    assert rows["piecewise"]["train"] < 1e-6

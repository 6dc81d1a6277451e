"""What every model family must do."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import heldout
from heldout.models.families import FAMILIES
from tests.made import TASKS, table

SMALL = {"trees": "trees=8", "rate": "rate=0.3"}


def small(name):
    return f"{name}:{','.join(text for setting, text in SMALL.items() if setting in FAMILIES[name].settings)}"


@pytest.mark.filterwarnings("ignore::UserWarning")  # the new rows are odd on purpose
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", FAMILIES)
def test_family(name, task, tmp_path):
    rows = table(task, 800).with_columns(w=np.random.default_rng(1).uniform(0.5, 2, 800))
    study = heldout.run(rows, "y", model=small(name), effort="quick", validation="holdout", weight="w")
    result = study.to_dict()
    assert [row["error"] for row in result["leaderboard"] if row["error"]] == []
    assert result["winner"]["family"] == name
    assert result["winner"]["beats_baseline"] == (name != "baseline")

    new = table(task, 30, seed=1).with_columns(
        pl.when(pl.int_range(30) > 1).then("a"), pl.col("c").replace_strict({}, default=pl.col("c") * 1e12)
    )
    new[5, "colour"] = "never seen"
    live = study.model.predict(new)
    assert live.null_count().sum_horizontal().item() == 0
    if task != "regression":
        assert np.allclose(live.drop("prediction").sum_horizontal(), 1)

    study.model.save(tmp_path / "model.heldout")
    loaded = heldout.load(tmp_path / "model.heldout")
    assert_frame_equal(loaded.predict(new[:, ::-1]), live, check_exact=True)
    assert_frame_equal(pl.concat(loaded.predict(new[row]) for row in (0, 5, 29)), live[[0, 5, 29]], check_exact=True)


@pytest.mark.parametrize("name", FAMILIES)
def test_every_search_names_known_settings_within_their_limits(name):
    from heldout.models.family import Scope

    family = FAMILIES[name]
    for rows, columns in [(30, 1), (500, 10), (60, 2000), (10**6, 50)]:
        for breadth in (1, 2, 3):
            tried = family.search(Scope("regression", rows, columns, 1, breadth, "mae", True))
            assert tried
            for key, value in (pair for settings in tried for pair in settings.items()):
                assert family.settings[key].low <= value <= family.settings[key].high


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("boost", "Choose --model from"),
        ("polynomial:power=2", "It has: degree"),
        ("polynomial:degree=1.5", "whole number"),
        ("tree:depth=0", "from 1 to"),
        (3, "scikit-learn estimator"),
    ],
)
def test_a_bad_model_is_named(model, message):
    with pytest.raises(heldout.InputError, match=message):
        heldout.run(table(), "y", model=model)


@pytest.mark.parametrize("name", FAMILIES)
def test_units_do_not_matter(name):
    rows = table("regression", 300)
    odd = rows.with_columns(pl.col("a") * 1e-9, pl.col("b") * 10 + 1.7e9, pl.col("y") * 1e-9)
    options = {"model": small(name), "effort": "quick", "validation": "holdout", "metric": "r2", "time": "none"}
    plain, scaled = (heldout.run(each, "y", **options).leaderboard["validation"][0] for each in (rows, odd))
    assert scaled == pytest.approx(plain, abs=0.05)

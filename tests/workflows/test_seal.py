"""Nothing that is judged may influence what is learned or chosen."""

import numpy as np
import polars as pl
import pytest

import heldout
from heldout.models import boosting
from heldout.search import selection
from tests.made import TASKS, board, table


def chosen(study):
    result = study.to_dict()
    parts = ("winner", "threshold", "thresholds", "importance", "columns", "design")
    return board(study), [result[part] for part in parts], study.files()["model.heldout"]


@pytest.mark.parametrize("task", TASKS)
def test_the_test_file_changes_nothing_that_is_chosen(task):
    train, test = table(task, 150), table(task, 60, seed=1)
    relabelled = test.with_columns(pl.col("y").shuffle(0))
    altered = pl.concat([test.with_columns(pl.col("a") * 100, colour=pl.lit("new")), train.head(20)])
    studies = [
        heldout.run(train, "y", test=each, effort="quick") for each in (test, relabelled, altered, test.drop("y"))
    ]
    assert all(chosen(study) == chosen(studies[0]) for study in studies[1:])
    assert studies[0].to_dict()["test"]["metrics"] != studies[1].to_dict()["test"]["metrics"]


def test_the_values_of_test_rows_put_aside_change_nothing_that_is_chosen():
    frame = table("binary", 200)
    first = heldout.run(frame, "y", effort="quick")
    aside = pl.int_range(200).is_in(first.test_predictions["row"].to_list())
    moved = frame.with_columns(pl.when(aside).then(pl.col("a") * 7 + 3).otherwise("a"))
    assert chosen(heldout.run(moved, "y", effort="quick")) == chosen(first)


@pytest.mark.parametrize(
    "model", ["boosting", "linear_boosting", "ridge", "kernel", "gaussian_process", "network", "forest:trees=8"]
)
def test_validation_labels_change_no_validation_prediction(model, monkeypatch):
    """Early stopping, target encoding and column selection must all do without the rows that score the fit."""
    frame = table("regression", 300).with_columns(
        hour=pl.int_range(300), level=pl.format("v{}", pl.int_range(300) * 7 % 30)
    )
    changed = frame.with_columns(pl.when(pl.col("hour") >= 240).then(-pl.col("y")).otherwise("y"))
    options = {"time": "hour", "validation": "holdout", "test_size": 0, "encode": "target", "select": "pearson"}
    seen, rank = [], selection.rank

    def watched(pool, results, *rest):
        assert pool.rows.min() == 240
        seen.append([trial.score.tolist() for _, trials in results for trial in trials])
        return rank(pool, results, *rest)

    monkeypatch.setattr(selection, "rank", watched)
    for each in (frame, changed):
        heldout.run(each, "y", model=model, **options)
    assert seen[0] == seen[1]
    assert all(seen[0])


@pytest.mark.parametrize(
    "options",
    [
        {"validation": "loocv", "metric": "roc_auc"},
        {"time": "hour", "metric": "average_precision"},
        {"time": "hour", "metric": "partial_auc"},
        {"metric": "mcc", "threshold": 0.5},
    ],
)
def test_noise_seldom_beats_the_baseline(options):
    tables = (
        table(rows=60, seed=seed, signal=0).with_columns(
            hour=pl.int_range(60), y=pl.Series(np.random.default_rng(seed).integers(2, size=60))
        )
        for seed in range(8)
    )
    results = [heldout.run(each, "y", model="linear", test_size=0, **options).to_dict() for each in tables]
    assert sum(each["winner"]["beats_baseline"] for each in results) <= 1


def test_a_random_target_scores_one_half():
    results = [
        heldout.run(
            table(rows=300, seed=seed, signal=0), "y", effort="quick", test_size=0.5, folds=3, repeats=1
        ).to_dict()
        for seed in range(16)
    ]
    assert np.mean([each["test"]["metrics"]["roc_auc"]["value"] for each in results]) == pytest.approx(0.5, abs=0.03)
    raw, corrected = (np.mean([each["winner"][key]["value"] for each in results]) for key in ("validation", "expected"))
    assert corrected < raw
    assert sum(each["winner"]["beats_baseline"] for each in results) <= 1


@pytest.mark.parametrize(
    ("columns", "options"), [(2000, {"select": "pearson", "select_count": 10}), (0, {"encode": "target"})]
)
def test_preparation_is_learned_inside_each_fold(columns, options):
    scores = []
    for seed in range(6):
        rng, rows = np.random.default_rng(seed), 60 if columns else 200
        noise = {f"x{index}": rng.normal(size=rows) for index in range(columns)} or {
            "x": [f"v{each}" for each in rng.integers(0, 30, rows)]
        }
        study = heldout.run(
            {**noise, "y": rng.permutation(rows) % 2}, "y", model="ridge:penalty=1", test_size=0, repeats=1, **options
        )
        scores.append(study.leaderboard.filter(family="ridge")["validation"].item())
    assert np.mean(scores) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("role", ["group", "time"])
def test_early_stopping_obeys_the_design(role, monkeypatch):
    seen, split_for = [], boosting._stopping_split

    def watched(sample, *rest):
        if split := split_for(sample, *rest):
            ties = getattr(sample.layout, role)
            seen.append((ties[split.train], ties[split.validation]))
        return split

    monkeypatch.setattr(boosting, "_stopping_split", watched)
    frame = table("binary", 13_000).with_columns(tie=np.random.default_rng(0).integers(0, 300, 13_000))
    heldout.run(frame, "y", model="boosting:rate=0.5,leaves=4", effort="quick", **{role: "tie"})
    assert seen
    for fitted, stopping in seen:
        assert fitted.max() < stopping.min() if role == "time" else not set(fitted) & set(stopping)

import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import heldout
from heldout.search import selection
from heldout.search.runner import Clock
from tests.made import TASKS, board, codes, table


def recomputed(task, lines):
    truth, predicted = lines["truth"], lines["prediction"]
    if task == "regression":
        return {
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "r2": metrics.r2_score(truth, predicted),
        }
    shares = lines.select(f"probability_{label}" for label in sorted(set(truth))).to_numpy()
    both = {
        "log_loss": metrics.log_loss(truth, shares),
        "accuracy": metrics.accuracy_score(truth, predicted),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
    }
    if task == "multiclass":
        return {**both, "f1_macro": metrics.f1_score(truth, predicted, average="macro")}
    return {
        **both,
        "roc_auc": metrics.roc_auc_score(truth, shares[:, 1]),
        "average_precision": metrics.average_precision_score(truth, shares[:, 1], pos_label="yes"),
        "f1": metrics.f1_score(truth, predicted, pos_label="yes"),
    }


@pytest.mark.parametrize("task", TASKS)
def test_the_files_hold_what_the_result_says(task, tmp_path):
    frame = table(task, 900)
    study = heldout.run(frame, "y", out=tmp_path)
    result = json.loads((tmp_path / "result.json").read_text())
    assert result == study.to_dict()
    lines = pl.read_csv(tmp_path / "test_predictions.csv")
    for key, value in recomputed(task, lines).items():
        assert result["test"]["metrics"][key]["value"] == pytest.approx(value, abs=1e-9)
    assert lines["truth"].equals(frame["y"][lines["row"]])
    assert heldout.load(tmp_path / "model.heldout").predict(frame[lines["row"]]).equals(lines.drop("row", "truth"))

    families = {row["family"] for row in result["leaderboard"]}
    assert families >= {"baseline", "linear", "piecewise", "tree", "forest", "boosting"}
    values = [row["validation"]["value"] for row in result["leaderboard"]]
    assert values == sorted(values, reverse=task == "binary")
    assert result["importance"][0]["column"] == "a"
    assert [point["rows"] for point in result["learning_curve"]] == sorted(
        {point["rows"] for point in result["learning_curve"]}
    )
    assert {"tree", "boosting", "piecewise"} <= {curve["family"] for curve in result["complexity"]}
    splits, validated = (pl.read_csv(tmp_path / name) for name in ("splits.csv", "validation_predictions.csv"))
    assert (
        splits.filter(part="train")
        .select("row", "repeat", "fold")
        .sort("repeat", "row")
        .equals(validated.select("row", "repeat", "fold"))
    )
    assert splits.filter(part="test")["row"].unique().sort().equals(lines["row"])


def test_any_number_of_jobs_gives_the_same_result():
    one, three = (heldout.run(table("binary", 900), "y", jobs=jobs) for jobs in (1, 3))
    assert board(one) == board(three)
    assert {**one.to_dict(), "leaderboard": None} == {**three.to_dict(), "leaderboard": None}
    assert one.files()["model.heldout"] == three.files()["model.heldout"]


def test_thirty_rows_run_with_a_finding():
    study = heldout.run(table("binary", 30), "y", effort="quick")
    assert study.to_dict()["rows"]["test"] == 6
    assert any("small" in code or "few" in code for code in codes(study))


def test_labels_come_back_as_given():
    frame = table().with_columns(y=pl.col("y").replace_strict({"yes": 1, "no": -1}))
    predicted = heldout.run(frame, "y", model="linear").model.predict(frame)
    assert set(predicted["prediction"]) == {-1, 1}
    assert predicted.columns == ["prediction", "probability_-1", "probability_1"]


def test_an_unlabelled_test_file_gets_predictions_with_its_identifiers():
    train, test = (table(seed=seed).with_row_index("id", seed * 1000) for seed in (0, 1))
    study = heldout.run(train, "y", test=test.drop("y"), model="linear")
    assert study.to_dict()["test"] is None
    assert study.test_predictions["id"].to_list() == list(range(1000, 1200))
    assert study.test_predictions["truth"].is_null().all()


def test_the_simplest_of_the_tied_is_picked():
    result = heldout.run(table("regression", 150), "y", pick="simplest").to_dict()
    assert result["winner"]["family"] == "linear"
    assert not next(row for row in result["leaderboard"] if row["family"] == "baseline")["tied_with_best"]


def test_nothing_beats_the_baseline_is_the_first_finding():
    study = heldout.run(table("regression", signal=0), "y", effort="quick")
    assert study.findings[0]["code"] == "no_better_than_baseline"


def test_a_large_lead_on_few_rows_is_undecided():
    study = heldout.run(table("regression", 15, signal=2), "y", model="linear", validation="holdout", test_size=0)
    assert not study.to_dict()["winner"]["beats_baseline"]
    assert study.findings[0]["code"] == "too_few_rows_to_compare"


def test_a_class_that_a_fold_never_saw_gets_a_small_probability():
    frame = table("multiclass", 120)
    frame[3, "y"] = "unique"
    study = heldout.run(frame, "y", test_size=0, repeats=1)
    assert study.leaderboard["error"].is_null().all()
    assert 0 < study.validation_predictions.filter(row=3)["probability_unique"].item() < 0.05


@pytest.mark.parametrize("metric", ["f1", "profit"])
def test_a_threshold_metric_is_validated_at_thresholds_chosen_on_other_rows(metric):
    options = {
        "metric": metric,
        "threshold": metric,
        "profit": "tp=0,fp=-1,fn=-5,tn=0",
        "model": "linear",
        "repeats": 1,
    }
    results = [heldout.run(table(seed=seed, signal=0.3), "y", **options).to_dict() for seed in range(4)]
    assert all(
        each["winner"]["validation"]["value"] <= each["threshold"][metric] + 1e-12
        for each in results
        if not each["calibrated"] and each["winner"]["family"] == "linear"
    )
    assert np.mean([each["threshold"][metric] - each["winner"]["validation"]["value"] for each in results]) > 0


def test_the_baseline_makes_the_better_of_its_two_guesses():
    frame = table(signal=0).with_columns(y=pl.col("y").replace({"yes": "no", "no": "yes"}))
    share = (frame["y"] == "yes").mean()
    result = heldout.run(frame, "y", metric="f1", model="linear").to_dict()
    assert result["test"]["baseline"]["value"] == pytest.approx(2 * share / (1 + share), abs=0.01)
    assert not result["winner"]["beats_baseline"]
    assert "threshold_ignores_metric" in {finding["code"] for finding in result["findings"]}


def test_profit_is_set_against_the_best_policy_without_a_model():
    test = heldout.run(table(), "y", model="linear", profit="tp=0,fp=-1,fn=-5,tn=0").to_dict()["test"]
    negatives = test["confusion"]["fp"] + test["confusion"]["tn"]
    assert test["profit_without_model"]["value"] == pytest.approx(-negatives / 40)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threshold": 30}, "no probability"), ({"test_size": 0, "require": "recall>=0.5"}, "needs labelled test rows")],
)
def test_options_that_cannot_be_kept_are_refused_before_fitting(options, message):
    with pytest.raises(heldout.InputError, match=message):
        heldout.run(table(), "y", **options)


def test_a_cost_matrix_decides_among_many_classes():
    frame = table("multiclass", 400)
    free, costly = (
        heldout.run(frame, "y", model="linear", profit=profit)
        for profit in (None, "mid->low=-9,mid->high=-9,low->mid=-1,high->mid=-1")
    )
    counts = [(each.model.predict(frame)["prediction"] == "mid").sum() for each in (free, costly)]
    assert counts[1] > 1.5 * counts[0]
    assert (costly.test_predictions["prediction"] == "mid").sum() == np.sum(
        costly.to_dict()["test"]["confusion"]["counts"], axis=0
    )[2]


def test_nested_validation_repeats_the_search_without_each_outer_fold():
    options = {"model": ["linear", "tree:depth=2"], "folds": 3, "repeats": 1}
    result = heldout.run(table("regression"), "y", validation="nested", **options).to_dict()
    # The line wins every inner search, so the procedure's score is the line's own.
    assert result["winner"]["expected"]["value"] == pytest.approx(result["winner"]["validation"]["value"])
    assert "nested" in result["winner"]["expected"]["method"]


def test_a_limit_that_has_passed_still_gives_a_result():
    study = heldout.run(table(), "y", time_limit=0.001)
    assert "time_limit" in codes(study)
    assert study.to_dict()["winner"]["family"] == "baseline"


def test_a_validated_model_stands_in_when_time_ends_before_the_refit(monkeypatch):
    monkeypatch.setattr(Clock, "at", lambda self, share: 0 if share == selection.REFIT_SHARE else np.inf)
    study = heldout.run(table(), "y", model="linear", time_limit=100)
    assert "time_limit" in codes(study)
    assert study.to_dict()["test"]["metrics"]["roc_auc"]["value"] > 0.8


def test_other_settings_on_the_same_test_rows_are_counted(tmp_path):
    def count(**options):
        study = heldout.run(table(), "y", out=tmp_path, effort="quick", **options)
        return sum(each["evidence"]["count"] for each in study.findings if each["code"] == "test_reused")

    tries = [count(model="linear"), count(model="linear"), count(model="ridge"), count(model="tree"), count(seed=1)]
    assert tries == [0, 0, 1, 2, 0]


def test_conformal_bounds_cover_new_rows():
    study = heldout.run(table("regression", 1500), "y", model="linear")
    new = table("regression", 5000, seed=1)
    bounds = study.model.predict(new, interval=0.9)
    assert new["y"].is_between(bounds["low"], bounds["high"]).mean() == pytest.approx(0.9, abs=0.025)
    assert study.to_dict()["test"]["coverage"]["covered"]["value"] == pytest.approx(0.9, abs=0.06)
    with pytest.raises(heldout.InputError, match=r"up to 0\.979"):
        heldout.run(table("regression", 60), "y", model="linear").model.predict(new, interval=0.99)


def test_a_skewed_target_is_scored_on_its_own_scale():
    frame = table("regression", 600).with_columns((pl.col("y") / 3).exp())
    study = heldout.run(frame, "y", model="ridge:penalty=1")
    assert "log target" in study.to_dict()["winner"]["name"]
    assert study.validation_predictions["prediction"].mean() == pytest.approx(frame["y"].mean(), rel=0.07)


def test_preparations_are_compared_as_candidates():
    study = heldout.run(table("regression"), "y", model="linear", missing=["mean", "drop_columns"])
    assert study.leaderboard["name"].to_list() == ["linear (missing=mean)", "linear (missing=drop_columns)", "baseline"]


def test_the_weakest_slice_is_found():
    frame = table("regression", 1500)
    noise = np.random.default_rng(5).normal(0, 3, 1500) * (frame["colour"] == "blue").to_numpy()
    weakest = heldout.run(frame.with_columns(pl.col("y") + noise), "y", model="linear").to_dict()["weakest_slices"][0]
    assert (weakest["column"], weakest["segment"]) == ("colour", "blue")


def test_telco(shared):
    result = heldout.run(shared / "data/telco_churn.csv", "Churn").to_dict()
    assert result["rows"] == {"read": 7043, "skipped": 0, "train": 5634, "test": 1409}
    assert result["test"]["metrics"]["roc_auc"]["value"] == pytest.approx(0.84, abs=0.025)


def test_patients_stay_whole_without_being_asked(shared):
    study = heldout.run(shared / "data/parkinsons_updrs.data", "total_UPDRS", drop="motor_UPDRS", effort="quick")
    assert study.to_dict()["design"]["group"] == "subject#"
    assert "no_better_than_baseline" in codes(study)

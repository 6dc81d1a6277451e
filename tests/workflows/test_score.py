import json
import math
from datetime import datetime, timedelta

import numpy as np
import pytest

import heldout
from heldout import InputError, metrics


def score(y, p, kind="score", columns=None, **options):
    return heldout.score({"y": y, "p": p, **(columns or {})}, truth="y", **{kind: "p"}, **options)


def values(result, *keys, model=0):
    return [result.to_dict()["models"][model]["metrics"][key]["value"] for key in keys]


def first(result):
    return result.to_dict()["models"][0]


def codes(result):
    return {finding["code"] for finding in result.findings}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.3).astype(int)
    p, q = (1 / (1 + np.exp(1.5 - strength * y - rng.normal(size=3000))) for strength in (1.5, 0.7))
    more = {"region": rng.choice(["north", "south", None], 3000).tolist(), "amount": rng.gamma(2, 5, 3000)}
    return {"y": y, "p": p, "q": q, "r": p.round(1), "w": rng.integers(0, 4, 3000), **more}


def test_one_class_present():
    result = score([1, 1, 1], [0.1, 0.1, 0.1])
    assert values(result, "log_loss", "roc_auc") == [pytest.approx(2.302585), None]
    assert "one class" in first(result)["metrics"]["roc_auc"]["reason"]
    assert "one_class" in codes(result)


def test_the_rare_class_is_positive_and_accuracy_is_exposed():
    result = score(["leave"] * 10 + ["stay"] * 990, ["stay"] * 1000, "predicted")
    assert result.to_dict()["positive"] == "leave"
    assert values(result, "accuracy", "recall", "f1", "precision") == [0.99, 0, 0, None]
    assert "imbalance" in codes(result)
    assert score(["fraud"] + ["ok"] * 4, ["ok"] * 5, "predicted").to_dict()["positive"] == "fraud"


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), (0, 1), (False, True), (-1, 1)])
def test_label_spelling(no, yes):
    result = score([yes, yes, no, no, no], [yes, no, yes, no, no], "predicted")
    assert values(result, "precision", "recall", "f1") == pytest.approx([0.5] * 3)


def test_scores_are_never_flipped():
    assert values(score(["bad", "bad", "good", "good"], [0.9, 0.8, 0.2, 0.1], positive="bad"), "roc_auc") == [1]
    flipped = score([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1])
    assert values(flipped, "roc_auc") == [0]
    assert "scores_reversed" in codes(flipped)


def test_one_stated_threshold():
    result = score([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9])
    assert first(result)["threshold"]["value"] == 0.5
    assert values(result, "precision", "recall") == [0.5, 0.5]


def test_flagging_nobody_is_an_outcome():
    result = score([0, 1, 0, 0], [0.1, 0.4, 0.6, 0.9], profit="tp=1,fp=-100")
    threshold = first(result)["threshold"]
    assert (threshold["rule"], threshold["value"], threshold["flags_nobody"]) == ("profit", None, True)
    assert "nobody" in threshold["reason"]
    assert values(result, "profit", "recall") == [0, 0]


def test_one_group_gives_a_threshold_but_no_range():
    threshold = first(score([0, 1, 0, 1], [1, 4, 2, 9], columns={"g": [7] * 4}, group="g"))["threshold"]
    assert (threshold["value"], threshold["low"], threshold["out_of_bag"]) == (4, None, None)


def test_small_regressions():
    result = score([0, 10], [1, 9], "predicted")
    assert values(result, "mape", "mae", "wape") == [None, 1, 0.2]
    assert "row 0" in first(result)["metrics"]["mape"]["reason"]
    both = heldout.score({"y": [9] * 4, "a": [9, 9, 6, 9], "b": [8] * 4}, truth="y", predicted=["a", "b"])
    assert [values(both, "rmse", "mae", "r2", model=each) for each in (0, 1)] == [[1.5, 0.75, None], [1, 1, None]]
    assert values(score([200], [180], "predicted"), "mape") == [10]
    assert values(score([1, 2, 3], [2.5, 2, 1.5], "predicted", predictors=1), "r2", "adjusted_r2") == [-1.25, -3.5]
    assert "predictors" in first(result)["metrics"]["adjusted_r2"]["reason"]


def test_raw_scores_get_no_probability_metrics(table):
    result = score(table["y"], table["p"] * 10 - 3)
    assert values(result, "log_loss", "brier", "roc_auc") == [None, None, metrics.roc_auc(table["y"], table["p"])]
    assert first(result)["threshold"]["rule"] == "youden"
    assert {"not_probabilities", "threshold_flatters"} <= codes(result)


def test_models_are_compared_on_the_same_rows(table):
    gaps = [None, math.nan, *table["q"][2:]]
    result = heldout.score({**table, "q": gaps}, truth="y", score=["p", "q", "r"], metric="roc_auc")
    content = result.to_dict()
    assert content["rows"] == {"read": 3000, "skipped": 2, "scored": 2998}
    assert "rows_skipped" in codes(result)
    assert list(first(result)["metrics"]) == ["roc_auc"]
    assert values(result, "roc_auc") == [metrics.roc_auc(table["y"][2:], table["p"][2:])]
    assert [(each["a"], each["b"], each["better"]) for each in content["comparisons"]][::2] == [
        ("p", "q", "p"),
        ("q", "r", "r"),
    ]
    assert all(each["p_holm"] >= each["p_value"] for each in content["comparisons"])


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"profit": "fp=-1,fn=-amount", "threshold": "recall>=0.9"}])
def test_the_explorer_and_every_rule_count_as_the_library_does(table, options):
    result = heldout.score(table, truth="y", score="p", **options)
    charts, weight = result.details["models"]["p"], table.get(options.get("weight"))
    explorer, rules = charts["explorer"], first(result)["thresholds"]

    def counts(threshold):
        return metrics.confusion(table["y"], table["p"], weight, threshold=threshold).ravel().tolist()

    assert len(explorer["threshold"]) <= 300
    assert explorer["tp"][-1] == explorer["fp"][-1] == explorer["tn"][0] == 0
    for index, threshold in enumerate(explorer["threshold"]):
        assert [explorer[cell][index] for cell in ("tn", "fp", "fn", "tp")] == counts(threshold)
    for rule in rules.values():
        assert rule["value"] in explorer["threshold"]
        assert [rule["confusion"][cell] for cell in ("tn", "fp", "fn", "tp")] == counts(rule["value"])
    curve = np.column_stack([charts["roc"]["fpr"], charts["roc"]["tpr"]])
    assert all(np.abs(curve - [each["fpr"], each["tpr"]]).sum(1).min() < 1e-12 for each in charts["points"])
    assert first(result)["confusion"] == first(result)["threshold"]["confusion"]
    json.dumps(charts, allow_nan=False)


@pytest.mark.parametrize("metric", ["roc_auc", "log_loss", "f1"])
def test_only_an_informed_model_beats_the_baseline(table, metric):
    columns = {**table, "noise": np.random.default_rng(1).random(3000)}
    informed, noise = heldout.score(columns, truth="y", score=["p", "noise"], metric=metric).to_dict()["models"]
    assert (informed["beats_baseline"], noise["beats_baseline"]) == (True, False)
    assert informed["baseline"]["value"] > 0.4


def test_payoffs(table):
    threshold = first(heldout.score(table, truth="y", score="p", profit={"fp": -1, "fn": -5}))["threshold"]
    assert threshold["break_even"] == pytest.approx(1 / 6)
    assert threshold["low"] < threshold["value"] < threshold["high"]
    assert threshold["profit"] - 0.05 < threshold["out_of_bag"]["profit"] < threshold["profit"]
    result = heldout.score(table, truth="y", score="p", profit="fp=-1,fn=-amount", threshold=0.3)
    flagged, positive = table["p"] >= 0.3, table["y"] == 1
    expected = -np.mean((flagged & ~positive) + table["amount"] * (~flagged & positive))
    assert [first(result)["threshold"]["profit"], *values(result, "profit")] == pytest.approx([expected] * 2)


def test_many_classes_with_a_cost_matrix():
    columns = {"y": list("abbc"), "probability_a": [0.6, 0.5, 0.1, 0.2], "b": [0.2, 0.3, 0.8, 0.2]}
    columns |= {"c": [0.2, 0.2, 0.1, 0.5], "d": [0, 0, 0, 0.1]}
    result = heldout.score(
        columns, truth="y", probability=["d", "c", "b", "probability_a"], profit="b->a=-8,a->a=1,b->b=1,c->c=1"
    )
    assert first(result)["confusion"]["counts"] == [[0, 1, 0, 0], [0, 2, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    assert values(result, "accuracy", "profit") == [0.75, 0.75]
    assert [each["recall"]["value"] for each in first(result)["per_class"]] == [0, 1, 1, None]
    assert [each["label"] for each in result.details["models"]["probabilities"]["classes"]] == list("abc")


def test_slices_part_the_rows(table):
    slices = first(heldout.score(table, truth="y", score="p", slice=["region", "amount"]))["slices"]
    assert [each["rows"] for each in slices if each["column"] == "amount"] == [600] * 5
    assert {each["segment"] for each in slices if each["column"] == "region"} == {"north", "south", "(blank)"}
    north = np.array(table["region"]) == "north"
    found = next(each for each in slices if each["segment"] == "north")["metrics"]["roc_auc"]
    assert found["value"] == metrics.roc_auc(table["y"][north], table["p"][north])


def test_requirements(table):
    auc = metrics.roc_auc(table["y"], table["p"]) - 0.001
    wanted = [f"roc_auc>={auc}", f"roc_auc.low >= {auc}", "brier.high<0.5"]
    result = heldout.score(table, truth="y", score="p", metric="f1", require=wanted)
    assert [each["met"] for each in result.to_dict()["requirements"]] == [True, False, True]
    (undefined,) = score([1, 1], [0.2, 0.9], require="roc_auc<=1").to_dict()["requirements"]
    assert not undefined["met"]


def test_regression_charts_follow_time():
    days = [datetime(2024, 1, 1) + timedelta(days=each) for each in range(2000)][::-1]
    truth = np.linspace(5, 6, 2000)
    result = score(truth, truth + np.arange(2000) / 2000, "predicted", {"day": days}, time="day")
    charts = result.details["models"]["p"]
    assert len(charts["points"]["truth"]) == 1000
    assert [each["row"] for each in charts["largest_errors"]] == list(range(1999, 1989, -1))
    assert charts["over_time"]["time"][0].startswith("2024-01-01")
    assert charts["over_time"]["bias"] == sorted(charts["over_time"]["bias"], reverse=True)
    assert "time order" in first(result)["metrics"]["rmse"]["method"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the predictions"),
        ({"score": "infinite"}, "infinite"),
        ({"score": "words"}, "must hold numbers"),
        ({"score": "y"}, "given twice"),
        ({"score": "p", "weight": "signed"}, "negative"),
        ({"score": "p", "weight": "gaps"}, "blank"),
        ({"score": "p", "time": "words"}, "dates or numbers"),
        ({"score": "p", "profit": "tp"}, "Cannot read --profit"),
        ({"score": "p", "profit": "xx=1"}, "no outcome"),
        ({"score": "p", "profit": "tp=absent"}, "no column"),
        ({"score": "p", "require": "roc_auc"}, "Cannot read --require"),
        ({"score": "p", "require": "rmse<1"}, "does not apply"),
        ({"predicted": "p"}, "--score"),
        ({"predicted": "signed"}, "not classes"),
        ({"predicted": "1", "threshold": 0.3}, "needs scores"),
        ({"probability": ["0", "1"]}, "sum to 1"),
        ({"probability": ["1", "p"]}, "one column for each class"),
    ],
)
def test_bad_input_is_refused(options, message):
    columns = {"y": [0, 1, 1], "p": [0.1, 0.5, 0.9], "infinite": [0, 1, math.inf], "words": list("abc")}
    columns |= {"signed": [1, -1, 2], "gaps": [1, None, 1], "0": [0.5] * 3, "1": [1, 1, 0]}
    with pytest.raises(InputError, match=message):
        heldout.score(columns, truth="y", **options)


def test_profit_is_set_against_the_better_guess():
    rows = {"y": [1, 0, 0, 0], "p": [0.9, 0.6, 0.2, 0.1]}
    model = heldout.score(rows, truth="y", score="p", profit="tp=0,fp=-1,fn=-5,tn=0").to_dict()["models"][0]
    assert model["profit_without_model"]["value"] == -0.75

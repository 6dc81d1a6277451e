"""`score` on tables as people hand them over."""

import numpy as np
import polars as pl
import pytest

import heldout
from heldout import InputError
from heldout.workflows.score import ties

TRUTH, BAD = ["bad", "bad", "good", "good"], [0.9, 0.8, 0.2, 0.1]
SIZES = [90_000, 90_000, 10_000, 10_000]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def scored(table, **options):
    return heldout.score(table, **{"truth": "y", **options}).to_dict()


def value(result, key):
    return result["models"][0]["metrics"][key]["value"]


def codes(result):
    return [each["code"] for each in result["findings"]]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("truth", "kind", "output", "expected"),
    [
        ([1, 1, 1], "score", [0.1] * 3, {"log_loss": 2.302585, "roc_auc": None}),
        (["fraud"] + ["ok"] * 4, "predicted", ["ok"] * 5, {"recall": 0, "precision": None}),
        (["yes", "yes", "no", "no", "no"], "predicted", ["yes", "no", "yes", "no", "no"], {"f1": 0.5}),
        ([0, 0, 1, 1], "score", BAD, {"roc_auc": 0}),
        ([1] + [0] * 9, "score", [0.5] * 10, {"average_precision": 0.1, "roc_auc": 0.5}),
        ([1] + [0] * 9, "score", [1] * 10, {"average_precision": 0.1, "roc_auc": 0.5}),
        ([1, 1, 0, 0], "score", [0.9, 0.1, 0.1, 0.1], {"average_precision": 0.75, "roc_auc": 0.75}),
        (np.repeat([1, 0, 0, 1], SIZES), "predicted", np.repeat([1, 0, 1, 0], SIZES), {"mcc": 0.8}),
        ([0, 1, 0, 1], "score", [0.1, 0.4, 0.6, 0.9], {"precision": 0.5, "recall": 0.5}),
        ([1, 2, 3], "predicted", [2.5, 2, 1.5], {"mse": 1.5, "r2": -1.25}),
        ([0, 10], "predicted", [1, 9], {"mape": None, "mae": 1, "wape": 0.2}),
    ],
)
def test_small_cases_with_no_option(tmp_path, saved, truth, kind, output, expected):
    table = {"y": truth, "p": output}
    if saved:
        pl.DataFrame({"y": truth, "p": output}).write_csv(table := tmp_path / "rows.csv")
    result = scored(table, **{kind: "p"})
    assert {key: value(result, key) for key in expected} == pytest.approx(expected)
    for key, wanted in expected.items():
        plain = getattr(heldout.metrics, key)(truth, output)
        assert np.isnan(plain) if wanted is None else plain == pytest.approx(wanted)


@pytest.mark.parametrize("truth", [[1, 0], [1, 1], ["a", "b"]])
def test_a_wrong_row_of_weight_nine(truth):
    predicted = [truth[0], 0 if truth[1] == 1 else truth[0]]
    assert value(scored({"y": truth, "p": predicted, "w": [1, 9]}, predicted="p", weight="w"), "accuracy") == 0.1


@pytest.mark.parametrize("kind", ["score", "probability"])
@pytest.mark.parametrize("name", ["bad", "probability_bad", "P(bad)", "p_bad"])
def test_a_column_named_for_a_class_makes_it_positive(kind, name):
    result = scored({"y": TRUTH, name: BAD}, **{kind: name})
    assert (result["positive"], value(result, "roc_auc")) == ("bad", 1)
    assert name in result["positive_reason"]


def test_positive_outranks_the_name_and_numbered_columns_name_no_class():
    result = scored({"y": TRUTH, "bad": BAD}, probability="bad", positive="good")
    assert (result["positive"], value(result, "roc_auc")) == ("good", 1)
    assert scored({"y": [1, 1, 0, 0], "p_0": BAD}, score="p_0")["positive"] == 1
    assert scored({1: [1, 1, 0, 0], 0: BAD}, truth=1, score=0)["positive"] == 1
    assert value(scored({"y": [1, 1, 0, 0], "p": BAD}, probability="p"), "roc_auc") == 1
    assert value(scored({"y": [1, 1], "probability_1": [0.5, 0.5]}, probability="probability_1"), "brier") == 0.25


@pytest.mark.parametrize("profit", ["fp=1,fn=5", {"fn": 5}, "fp=1,fn=cost", "bad->good=2", "tp=-1,tn=-1"])
def test_costs_typed_as_gains_are_refused(profit):
    with pytest.raises(InputError, match="Costs are negative: fp=-1,fn=-5"):
        scored({"y": TRUTH, "p": BAD, "cost": [1, 2, 3, 4]}, score="p", profit=profit)


def subjects(rng, size=20):
    """Two equally good models, each of which happens to suit some patients."""
    who = np.repeat(np.arange(30), size)
    y = rng.normal(size=len(who))
    a, b = (y + rng.normal(size=30)[who] + 0.2 * rng.normal(size=len(who)) for _ in range(2))
    return pl.DataFrame({"patient": [f"P{each}" for each in who], "y": y, "a": a, "b": b})


@pytest.mark.parametrize("form", ["frame", "pandas", "csv", "parquet"])
def test_repeated_subjects_are_found_in_the_first_rows_and_used_for_all(rng, tmp_path, monkeypatch, form):
    monkeypatch.setattr(ties, "MOST_ROWS", 400)
    table = subjects(rng).with_columns(pl.col("a").shift(1, fill_value=None), when=pl.lit("01/02/2020"))
    if form == "pandas":
        table = pytest.importorskip("pandas").DataFrame(table.to_dict(as_series=False))
    elif form != "frame":
        getattr(table, f"write_{form}")(tmp_path / "rows")
        table = tmp_path / "rows"
    found, told, off = (scored(table, predicted=["a", "b"], group=each) for each in (None, "patient", "none"))
    assert (found["design"]["group"], off["design"]["group"]) == ("patient", None)
    assert "scored_groups" in codes(found)
    p_values = [each["comparisons"][0]["p_value"] for each in (found, told, off)]
    assert p_values[0] == pytest.approx(p_values[1]) and p_values[0] > p_values[2]


def test_time_order_is_found_and_independent_rows_are_left_alone(rng):
    noise, days = rng.normal(size=(2, 600)), np.datetime64("2020-01-01") + np.arange(600)
    table = {"day": days, "patient": rng.integers(30, size=600), "y": noise[0], "p": noise[1]}
    assert scored(table, predicted="p")["design"] == {"group": None, "time": None, "weight": None}
    result = scored(table | {"y": noise[0].cumsum()}, predicted="p")
    assert result["design"]["time"] == "day"
    assert "time order" in result["models"][0]["metrics"]["rmse"]["method"]

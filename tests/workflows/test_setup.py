"""Everything in a run before the first fit."""

import json

import numpy as np
import polars as pl
import pytest

import heldout
from benchmarks.false_alarms import treat
from benchmarks.false_alarms_tables import START, TRAPS, honest, outcome
from heldout import InputError
from heldout.workflows.setup import splits_frame, splits_picture


def table(rows=200, task="binary", seed=0, **more):
    rng = np.random.default_rng(seed)
    columns, signal = honest(rng, rows)
    return pl.DataFrame(columns | {"y": outcome(rng, signal, task)} | more)


def finding(setup, code):
    return next((each for each in setup.findings if each.code == code), None)


def roles(setup):
    return {each["name"]: each["role"] for each in setup.columns}


def training_side(setup):
    splits = [(split.train.tolist(), split.validation.tolist()) for split in setup.splits]
    return setup.target, setup.features, setup.suspects, setup.design, setup.columns, splits, setup.train.frame.rows()


def test_roles():
    frame = table(w=np.linspace(1, 2, 200), g=np.arange(200) // 4, day=START + np.arange(200))
    setup = treat(frame, weight="w", group="G", time="day", drop="b", keep="a")
    special = {"b": "excluded", "y": "target", "w": "weight", "g": "group", "day": "time"}
    assert roles(setup) == dict.fromkeys(frame.columns, "feature") | special
    assert [each.name for each in setup.features] == ["a", "age", "visits", "k", "day"]
    assert setup.train.rows.weight == pytest.approx(setup.train.frame["w"].to_numpy())
    assert all(each["reason"] for each in setup.columns if each["role"] != "feature")
    assert [each.name for each in treat(frame, feature=["k", "a"]).features] == ["a", "k"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": None}, "--target"),
        ({"target": "Z"}, 'no column "Z"'),
        ({"drop": "y"}, "both --target and --drop"),
        ({"drop": "a", "keep": "a"}, "both --drop and --keep"),
        ({"group": "k", "time": "k"}, "both --group and --time"),
        ({"time": "k"}, "must hold dates"),
        ({"drop": ["a", "b", "age", "visits", "k"]}, "No column is left"),
        ({"validation": "sliding"}, "--time"),
        ({"gap": 2}, "--time"),
        ({"group": "k", "folds": 5}, "Too few groups"),
        ({"time": "age", "folds": 3, "window_step": 0.1}, "Give one"),
    ],
)
def test_bad_options_name_the_cause(options, words):
    with pytest.raises(InputError, match=words):
        treat(table(), **options)


def test_rows_without_a_target_are_skipped_and_keep_their_numbers():
    frame = table().with_columns(pl.when(pl.int_range(200) % 10 > 0).then("y").alias("y"))
    setup = treat(frame)
    assert setup.counts == {"read": 200, "skipped": 20, "train": 144, "test": 36}
    assert finding(setup, "target_missing").evidence["rows"] == 20
    assert frame["a"][setup.test.numbers].equals(setup.test.frame["a"])
    assert sorted({*setup.train.numbers, *setup.test.numbers}) == [row for row in range(200) if row % 10]


@pytest.mark.parametrize("validation", [None, "holdout", "sliding", "nested"])
def test_twelve_scrambled_dated_rows(validation):
    day = np.random.default_rng(0).permutation(12)
    setup = treat({"day": START + day, "x": np.sin(day), "y": day % 5 + 0.5}, time="day", validation=validation)
    days = setup.train.frame["day"]
    assert days.max() < setup.test.frame["day"].min()
    assert all(days[split.train].max() < days[split.validation].min() for split in setup.splits)


def test_choice_that_ignores_time_wins_with_a_finding():
    setup = treat(TRAPS["dates, trend"](np.random.default_rng(0)).frame, validation="kfold")
    assert (setup.design.validation, setup.layout.time) == ("kfold", None)
    assert finding(setup, "time_ignored").columns == ("c",)
    assert setup.train.frame["c"].max() < setup.test.frame["c"].min()


@pytest.mark.parametrize("form", ["{year}-Q{part}", "Q{part} {year}", "{year}W{week}", "{year}년 {part}분기"])
def test_named_periods_are_put_in_calendar_order(form):
    period = np.random.default_rng(0).permutation(200) % 20
    labels = [form.format(year=2020 + each // 4, part=each % 4 + 1, week=4 * (each % 4) + 1) for each in period]
    setup = treat(table(when=labels), time="when")
    assert set(period[setup.test.numbers]) == {16, 17, 18, 19}


def test_rows_without_a_time_are_never_scored():
    frame = table(day=np.where(np.arange(200) % 20, START + np.arange(200), np.datetime64("NaT")))
    setup = treat(frame, time="day")
    scored = np.concatenate([split.validation for split in setup.splits])
    assert not setup.test.frame["day"].has_nulls()
    assert not setup.train.frame["day"][scored].has_nulls()
    assert finding(setup, "time_missing").evidence["rows"] == 10


def test_panel_keeps_both_groups_and_times_apart_and_counts_the_rest():
    setup = treat(TRAPS["panel of stores and weeks"](np.random.default_rng(0)).frame)
    assert not set(setup.train.frame["store"]) & set(setup.test.frame["store"])
    assert setup.train.frame["c"].max() < setup.test.frame["c"].min()
    assert sum(setup.counts.values()) == 2 * setup.counts["read"]
    assert finding(setup, "rows_unused").evidence["rows"] == setup.counts["unused"]


@pytest.mark.parametrize(("validation", "folds"), [("loocv", 3), ("kfold", 3), ("holdout", 1)])
def test_three_rows_work_without_a_test_set(validation, folds):
    setup = treat({"x": [0.3, 0.1, 0.7], "y": [1, 2, 3]}, task="regression", validation=validation, test_size=0)
    assert (setup.design.folds, setup.test) == (folds, None)


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_thirty_rows_run_with_findings(task):
    setup = treat(table(30, task))
    assert (setup.counts["test"], setup.design.repeats) == (6, 3)
    assert finding(setup, "small_table")
    assert finding(setup, "small_test")


def test_imbalance_is_reported_without_test_rows_too():
    assert finding(treat(table(1000, y=(np.arange(1000) % 100 == 0) * 1), test_size=0), "imbalance")


def test_payoff_column_stays_a_feature():
    setup = treat(table(), profit="tp=b,fp=-1,fn=-b,tn=0")
    assert roles(setup)["b"] == "feature"
    assert setup.test.rows.payoffs.max() == setup.test.frame["b"].max()


def test_too_few_rows_or_one_row_of_a_class():
    with pytest.raises(InputError, match="Too few rows"):
        treat({"x": [1, 2], "y": [0, 1]})
    with pytest.raises(InputError, match='class "1" occurs in 1 of'):
        treat(table(y=np.arange(200) // 199))


def test_rare_classes_are_handled_and_named():
    setup = treat(table(y=(np.arange(200) % 50 == 0) * 1))
    assert setup.design.folds == setup.layout.strata.sum() == 3
    assert all(setup.layout.strata[split.validation].any() for split in setup.splits)
    assert finding(setup, "folds_limited")
    assert finding(setup, "small_test_class")
    setup = treat(table(y=["a", "b"] * 99 + ["a", "lone"]))
    assert setup.design.folds == 5
    assert '"lone"' in finding(setup, "rare_class").message
    assert '"lone"' in finding(setup, "class_not_tested").message


@pytest.mark.parametrize(
    ("rows", "options", "expected", "reduced"),
    [
        (500, {}, ("kfold", 5, 2), False),
        (3_000, {}, ("kfold", 5, 1), False),
        (3_000, {"effort": "quick"}, ("kfold", 3, 1), True),
        (3_000, {"effort": "quick", "group": "age"}, ("kfold", 5, 1), False),
        (70_000, {"effort": "quick"}, ("holdout", 1, 1), True),
        (70_000, {"effort": "quick", "folds": 4}, ("kfold", 4, 1), False),
        (500, {"time": "age", "window_start": 0.6, "window_step": 0.1}, ("expanding", 4, 1), False),
    ],
)
def test_design_by_size_and_effort(rows, options, expected, reduced):
    setup = treat(table(rows), **options)
    assert (setup.design.validation, setup.design.folds, setup.design.repeats) == expected
    assert bool(finding(setup, "fewer_folds")) == reduced


def test_option_without_meaning_is_reported():
    setup = treat(table(), time="age", repeats=3)
    assert (setup.design.repeats, finding(setup, "option_idle").evidence["option"]) == (1, "--repeats")


def test_test_file_changes_nothing_about_training():
    train, test = table(), table(80, seed=1)
    others = [test.drop("y"), test.with_columns(pl.col("y").reverse(), pl.col("a") * 9, k=pl.lit("new")), train]
    expected = training_side(treat(train, test_size=0))
    assert all(training_side(treat(train, test=each)) == expected for each in [test, *others])


def test_test_file_unlabelled_or_partly_labelled():
    test = table(80, seed=1)
    for unlabelled in (test.drop("y"), test.with_columns(y=pl.lit(None, pl.String))):
        setup = treat(table(), test=unlabelled)
        assert (setup.test.rows, setup.test.frame.height, setup.counts["test"]) == (None, 80, 80)
    setup = treat(table(), test=test.with_columns(pl.when(pl.int_range(80) >= 30).then("y").alias("y")))
    assert setup.test.numbers.tolist() == list(range(30, 80))
    assert finding(setup, "test_partly_labelled").evidence["rows"] == 30


def test_test_rows_copied_from_training_are_not_scored():
    train = table()
    test = pl.concat([train[:25], table(80, seed=1)])
    setup = treat(train, test=test)
    assert setup.test.numbers.tolist() == list(range(25, 105))
    assert finding(setup, "test_copies").evidence["rows"] == 25
    assert treat(train, test=test, group="none").counts["test"] == 105
    assert treat(train, test=train).test.rows is None


def test_test_file_that_overlaps_in_group_or_time_is_reported():
    train, test = (
        table(seed=seed, g=np.arange(200) // 4 + 45 * seed, t=np.arange(200) + 190 * seed) for seed in (0, 1)
    )
    setup = treat(train, test=test, group="g", time="t")
    assert finding(setup, "test_shares_groups").evidence["rows"] == 20
    assert finding(setup, "test_not_later").evidence["rows"] == 10


def test_test_file_lacking_a_feature():
    with pytest.raises(InputError, match='"age"'):
        treat(table(), test=table(seed=1).drop("age"))
    assert treat(table(), test=table(seed=1).drop("age"), drop="age").counts["test"] == 200


def test_labels_that_differ_between_files(shared):
    with pytest.raises(InputError, match=r'">50K\.".*">50K"'):
        treat(shared / "data/adult_train.csv", test=shared / "data/adult_test.csv", target="column_15", no_header=True)


@pytest.mark.parametrize("options", [{}, {"validation": "loocv"}, {"validation": "holdout"}, {"time": "age"}])
def test_splits_file_and_picture_agree_with_the_splits(options):
    setup = treat(table(), **options)
    frame = splits_frame(setup)
    assert frame.columns == ["row", "part", "repeat", "fold"]
    assert frame.height == 200 * setup.design.repeats == frame.select("row", "repeat").n_unique()
    assert frame.filter(part="test", repeat=0)["row"].to_list() == setup.test.numbers.tolist()
    assert frame["fold"].count() == sum(len(split.validation) for split in setup.splits)
    for split in setup.splits:
        rows = frame.filter(repeat=split.repeat, fold=split.fold)["row"].to_list()
        assert rows == setup.train.numbers[split.validation].tolist()
    picture = json.loads(json.dumps(splits_picture(setup)))
    assert 1 <= len(picture["bands"]) <= 12
    for band in picture["bands"]:
        for role, rows in [
            ("train", band["train"]),
            ("validation", band["validation"]),
            ("test", setup.counts["test"]),
        ]:
            assert sum(each["end"] - each["start"] for each in band["stretches"] if each["role"] == role) == rows


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_awkward_tables_are_set_up_or_refused_in_words(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([4, 9, 13, 30, 70, 300]))
    kinds = {
        "patient": rng.integers(0, rng.integers(1, rows), rows),
        "week": np.sort(rng.integers(0, rng.integers(1, rows), rows)),
        "when": START + rng.integers(0, rng.choice([1, 3, 900]), rows),
        "year": rng.integers(2000, 2000 + rng.integers(1, 9), rows),
        "huge": rng.integers(-(2**62), 2**62, rows),
        "vast": rng.normal(size=rows) * 1e30,
        "flag": rng.random(rows) < 0.1,
        "code": np.char.add("k", rng.integers(0, rng.integers(1, rows), rows).astype(str)),
    }
    chosen = rng.choice(list(kinds), rng.integers(1, 6), replace=False).tolist()
    frame = pl.DataFrame({name: kinds[name] for name in chosen})
    blanks = {name: pl.Series(rng.random(rows) >= rng.choice([0, 0, 0.05, 0.6, 1])) for name in chosen}
    frame = frame.select(pl.when(blanks[name]).then(name).alias(name) for name in chosen)
    frame = frame.with_columns(y=outcome(rng, np.linspace(0, rng.choice([0, 9]), rows)))
    options = {
        role: name for role, name in [("group", "patient"), ("time", "when")] if name in chosen and seed % 3 == 0
    }
    try:
        setup = treat(frame, **options)
    except InputError as error:
        setup, message = None, str(error)
    assert (setup.features and splits_picture(setup)["bands"]) if setup else message.endswith(".")
    assert setup is None or json.dumps([each.to_dict() for each in setup.findings], allow_nan=False)


def test_a_lone_target_serves_only_the_baseline():
    options = {"validation": "loocv", "test_size": 0}
    with pytest.raises(InputError, match="No column is left"):
        heldout.run({"y": [1, 2, 3]}, "y", **options)
    study = heldout.run({"y": [1, 2, 3]}, "y", model="baseline", metric="mse", **options)
    assert study.to_dict()["leaderboard"][0]["validation"]["value"] == pytest.approx(1.5)


def test_columns_may_be_named_by_numbers():
    rng = np.random.default_rng(0)
    frame = pytest.importorskip("pandas").DataFrame(rng.normal(size=(50, 4)))
    assert roles(treat(frame, target=3, drop=frame.columns[:2].to_numpy())) == {
        "0": "excluded",
        "1": "excluded",
        "2": "feature",
        "3": "target",
    }


def test_mixed_cells_warn_only_in_a_column_that_is_used():
    ticket = [f"PC {row}" if row % 4 == 0 else str(1000 + 7 * row) for row in range(200)]
    setup = treat(table(ticket=ticket, size=["1", "2", "3", "4", "5", "6", "7", "XL", "2XL", "3XL"] * 20))
    assert {each.columns: each.severity for each in setup.about_reading if each.code == "mixed_column"} == {
        ("ticket",): "info",
        ("size",): "warning",
    }

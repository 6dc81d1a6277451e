from datetime import date

import numpy as np
import polars as pl
import pytest

from heldout import InputError
from heldout.tables.target import infer_target

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ([1, 1, 1, 0], (0, 1)),
        ([1, 1, -1], (-1, 1)),
        ([True, True, False], (False, True)),
        (["Yes", "Yes", "No", None], ("No", "Yes")),
        (["fraud", "ok", "ok"], ("ok", "fraud")),
        (["b", "a"], ("a", "b")),
        ([2, 2, 1], (2, 1)),
    ],
)
def test_the_positive_class_and_the_way_back(values, classes):
    series = pl.Series("y", values)
    target = infer_target(series)
    assert (target.task, target.classes) == ("binary", classes)
    assert str(classes[1]) in target.positive_reason
    assert target.decode(target.encode(series.drop_nulls())).equals(series.drop_nulls())


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (list(range(41)) * 10, "regression"),
        (RNG.poisson(1.5, 500), "regression"),
        (RNG.poisson(0.5, 500), "regression"),
        ([0.5, 1.5, 2.5] * 10, "regression"),
        ([1, 2, 3], "regression"),
        (list(range(10)) * 30, "multiclass"),
        ([0, 1, 2] * 50, "multiclass"),
        (list("abc") * 5, "multiclass"),
    ],
)
def test_the_task(values, task):
    target = infer_target(pl.Series("y", values))
    assert target.task == task
    assert target.task_reason


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["a"] * 5, {}, "one class"),
        ([None, None], {}, "blank"),
        ([f"id{each}" for each in range(100)], {}, "identifier or free text"),
        ([f"c{each % 300}" for each in range(3000)], {}, "At most 200"),
        ([*map(str, range(100)), "unknown"], {}, '"unknown"'),
        ([date(2020, 1, 1), date(2021, 1, 1)], {}, "dates"),
        (list("abc"), {"task": "binary"}, "has 3"),
        (list("abc"), {"task": "regression"}, "must hold numbers"),
        (list("abc"), {"positive": "a"}, "needs two classes"),
        (list("ab"), {"positive": "c"}, "not a class"),
    ],
)
def test_unusable_targets_are_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        infer_target(pl.Series("y", values), **options)


def test_positive_as_typed_on_a_command_line():
    assert infer_target(pl.Series([0, 1]), positive="0").positive == 0
    assert infer_target(pl.Series([True, False]), positive="False").positive is False
    assert infer_target(pl.Series(["Bad", "Good"]), positive="bad").positive == "Bad"


def test_labels_match_across_case_and_type():
    assert infer_target(pl.Series(["No", "Yes"])).encode(pl.Series(["yes", "NO"])).tolist() == [1, 0]
    assert infer_target(pl.Series([0, 1])).encode(pl.Series([True, False])).tolist() == [1, 0]
    assert infer_target(pl.Series(["a", "A", "b"])).encode(pl.Series(["a", "A", "B"])).tolist() == [1, 0, 2]


def test_other_labels_show_both_sets():
    target = infer_target(pl.Series("y", ["<=50K", ">50K"]))
    with pytest.raises(InputError, match=r'"<=50K\.", ">50K\.", and the classes are "<=50K", ">50K"'):
        target.encode(pl.Series("y", ["<=50K.", ">50K."]))

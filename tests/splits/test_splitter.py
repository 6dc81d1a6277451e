import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)

from heldout import InputError
from heldout.splits import Splitter

X = np.random.default_rng(0).normal(size=(60, 3))
Y = X @ [1, 2, 3] + np.random.default_rng(1).normal(size=60)


def listed(splits):
    return [(train.tolist(), validation.tolist()) for train, validation in splits]


def test_equals_scikit_learn_where_there_is_one_right_answer():
    group = np.array(list("abcdef"))[np.arange(60) % 6]
    assert listed(Splitter("loocv").split(X)) == listed(LeaveOneOut().split(X))
    assert listed(Splitter("loocv").split(X, Y, group)) == listed(LeaveOneGroupOut().split(X, Y, group))
    days = np.datetime64("2024-01-01") + np.arange(60)
    assert listed(Splitter("expanding", time=days, gap=2).split(X)) == listed(
        TimeSeriesSplit(test_size=6, gap=2).split(X)
    )
    assert listed(Splitter("sliding", time=days).split(X)) == listed(
        TimeSeriesSplit(test_size=6, max_train_size=30).split(X)
    )


def test_works_as_cv():
    assert len(cross_val_score(LinearRegression(), X, Y, cv=Splitter(repeats=2))) == 10
    assert len(cross_val_predict(LinearRegression(), X, Y, cv=Splitter(), groups=np.arange(60) // 4)) == 60
    search = GridSearchCV(RidgeClassifier(), {"alpha": [1, 10]}, cv=Splitter("holdout", repeats=3))
    assert search.fit(*load_iris(return_X_y=True)).n_splits_ == 3


def test_stratifies_labels_of_any_type():
    labels = np.repeat(["rare", "usual"], [5, 55])
    assert [(labels[held] == "rare").sum() for _, held in Splitter().split(X, labels)] == [1] * 5


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"time": np.arange(59)}, "one value per row"),
        ({"group": [None] + ["a"] * 59}, "no group"),
        ({"time": np.r_[np.nan, np.arange(59)]}, "no time"),
        ({"folds": 1}, "2 folds"),
        ({"start": 60}, "between 0 and 1"),
    ],
)
def test_bad_input_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Splitter(**settings).split(X, Y)

"""Users' own estimators and pipelines."""

import numpy as np
import pandas as pd
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

import heldout
from tests.made import codes, table


def by_name():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = [("numbers", numbers, make_column_selector(dtype_include="number")), ("words", OneHotEncoder(), ["colour"])]
    return make_pipeline(ColumnTransformer(steps), LogisticRegression(class_weight={"yes": 2, "no": 1}))


def test_a_pipeline_gets_its_columns_by_name_and_is_cloned_per_fold():
    frame, own = pd.DataFrame(table().to_dict(as_series=False)), by_name()
    study = heldout.run(frame, "y", model=own, repeats=1)
    assert not hasattr(own[-1], "coef_")
    splits, scores = study.splits.filter(part="train"), []
    for fold in range(5):
        train, held = (frame.iloc[splits.filter((splits["fold"] == fold) == side)["row"]] for side in (False, True))
        fitted = by_name().fit(train.drop(columns="y"), train["y"])
        scores.append(roc_auc_score(held["y"], fitted.predict_proba(held)[:, 1]))
    assert study.leaderboard["validation"][0] == pytest.approx(np.mean(scores), abs=1e-9)


def test_a_stored_estimator_opens_only_on_request(tmp_path):
    study = heldout.run(table(), "y", model=by_name(), effort="quick", out=tmp_path)
    with pytest.raises(heldout.InputError, match="--trust"):
        heldout.load(tmp_path / "model.heldout")
    new = table(seed=1)
    assert_frame_equal(heldout.load(tmp_path / "model.heldout", trust=True).predict(new), study.model.predict(new))


def test_bare_estimators_get_numbers_and_are_named_apart():
    study = heldout.run(table(), "y", model=[LinearSVC(), LinearSVC(C=0.01), "ridge"], effort="quick")
    assert {"LinearSVC", "LinearSVC 2"} <= set(study.leaderboard["name"])
    assert study.leaderboard["error"].is_null().all()


class FailsOnOneFold(RegressorMixin, BaseEstimator):
    def fit(self, matrix, truth):
        self.line_, self.top_ = LinearRegression().fit(matrix, truth), matrix[:, 0].max()
        return self

    def predict(self, matrix):
        if matrix[:, 0].max() > self.top_:
            raise RuntimeError("beyond the training range")
        return self.line_.predict(matrix)


def test_a_candidate_that_fails_in_one_fold_is_listed_and_cannot_win():
    study = heldout.run(table("regression"), "y", model=[FailsOnOneFold(), "tree:depth=1"])
    failed = study.to_dict()["leaderboard"][-1]
    assert failed["name"] == "FailsOnOneFold"
    assert failed["validation"]["value"] is None
    assert "beyond the training range" in failed["error"]
    assert not failed["tied_with_best"]
    assert study.to_dict()["winner"]["family"] == "tree"
    assert "candidate_failed" in codes(study)


def test_no_requirement_is_met_when_the_only_model_fails():
    study = heldout.run(table("regression"), "y", model=FailsOnOneFold(), require="rmse<=1000")
    assert study.findings[0]["code"] == "every_candidate_failed"
    assert not study.to_dict()["requirements"][0]["met"]


def test_an_estimator_without_weights_is_reported():
    frame = table("regression").with_columns(w=np.arange(200) % 3 + 1)
    assert "weights_not_fitted" in codes(heldout.run(frame, "y", model=KNeighborsRegressor(), weight="w"))


def test_a_frozen_estimator_is_refused():
    frozen = FrozenEstimator(LinearRegression().fit([[0], [1]], [0, 1]))
    with pytest.raises(heldout.InputError, match="FrozenEstimator"):
        heldout.run(table("regression"), "y", model=make_pipeline(StandardScaler(), frozen))


def test_an_estimator_that_needs_numbered_classes():
    study = heldout.run(table("multiclass", 400), "y", model=XGBClassifier(n_estimators=10, n_jobs=1), effort="quick")
    assert study.to_dict()["test"]["metrics"]["accuracy"]["value"] > 0.6


def test_a_regressor_is_refused_for_classes():
    with pytest.raises(heldout.InputError, match="is a regressor"):
        heldout.run(table(), "y", model=LinearRegression())

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from polars.testing import assert_frame_equal
from sklearn.base import is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import cross_val_score

import heldout
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_batches
from heldout.workflows.predict import write_predictions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def rows(seed, size=300):
    rng = np.random.default_rng(seed)
    a, b, colour = rng.normal(size=size), rng.integers(0, 50, size), rng.choice(["blue", "red"], size)
    amount = 2 * a + b / 50 + (colour == "red") + rng.normal(size=size)
    key = [f"k{seed}-{at}" for at in range(size)]
    label = np.where(amount > 2, "fraud", "ok")
    return pl.DataFrame({"key": key, "a": a, "b": b, "colour": colour, "amount": amount, "label": label})


NEW = rows(1)


def fit(target, model, drop):
    return heldout.run(rows(0), target=target, drop=drop, model=model, effort="quick", jobs=1).model


@pytest.fixture(scope="module")
def model():
    return fit("label", ["ridge", "boosting"], "amount")


@pytest.fixture(scope="module")
def regression():
    return fit("amount", "linear", "label")


@pytest.fixture
def files(model, tmp_path):
    model.save(tmp_path / "model.heldout")
    NEW.write_csv(tmp_path / "new.csv")
    return tmp_path / "model.heldout", tmp_path / "new.csv"


def test_columns_are_matched_by_name(model):
    predictions = model.predict(NEW)
    assert predictions.columns == ["prediction", "probability_ok", "probability_fraud", "key"]
    assert_frame_equal(model.predict(NEW[:, ::-1].rename({"a": " A"})), predictions, check_exact=True)
    assert_frame_equal(model.predict(NEW.drop("key")), predictions.drop("key"), check_exact=True)


def test_a_missing_column_is_named(model):
    with pytest.raises(heldout.InputError, match=r'no column "colour".*"color"'):
        model.predict(NEW.rename({"colour": "color"}))
    with pytest.raises(heldout.InputError, match='"a", "b"'):
        model.predict(NEW.drop("a", "b"))


def test_a_row_scores_the_same_alone_and_in_a_batch(model, regression):
    for each in (model, regression):
        alone = pl.concat(each.predict(NEW[at]) for at in range(10))
        assert_frame_equal(alone, each.predict(NEW)[:10], check_exact=True)


def test_a_blank_first_seen_at_prediction_gets_the_training_median(regression):
    """The line is straight in b, so its prediction shows which value stood in for the blank."""
    blank, at_0, at_1 = (regression.predict(NEW[0].with_columns(b=b))["prediction"][0] for b in (None, 0, 1))
    assert (blank - at_0) / (at_1 - at_0) == pytest.approx(rows(0)["b"].median(), abs=3)


def test_unseen_values_and_drift_are_reported(model, files):
    changed = NEW.with_columns(a=pl.col("a") + 2, colour=pl.Series(["green"] * 4 + NEW["colour"].to_list()[4:]))
    with pytest.warns(UserWarning, match="reference rows") as caught:
        model.predict(changed)
    assert len(caught) == 2
    record = write_predictions(files[0], changed, io.BytesIO())
    assert record["unseen"] == {"colour": 4}
    assert [each["name"] for each in record["drift"]["columns"] if each["drifted"]] == ["a"]


def test_a_saved_model_writes_what_the_live_one_returns(model, files, tmp_path):
    assert heldout.predict(*files, out=tmp_path / "deep" / "out.csv") is None
    assert_frame_equal(pl.read_csv(tmp_path / "deep" / "out.csv"), model.predict(NEW), check_exact=True)
    assert_frame_equal(heldout.load(files[0]).predict(files[1]), model.predict(NEW), check_exact=True)


def test_batches_add_up_to_the_whole(model, files, monkeypatch):
    whole, pieces = io.BytesIO(), io.BytesIO()
    expected = write_predictions(*files, whole)
    table = next(read_batches(files[1], ReadOptions(), (*model.fitted.features, *model.fitted.identifiers)))
    batches = [replace(table, frame=each) for each in table.frame.iter_slices(70)]
    monkeypatch.setattr("heldout.workflows.model.predicting.read_batches", lambda *_: iter(batches))
    assert write_predictions(*files, pieces) == expected
    assert pieces.getvalue() == whole.getvalue()


def test_the_output_never_replaces_an_input(files, tmp_path):
    before = [each.read_bytes() for each in files]
    for path in files:
        with pytest.raises(heldout.InputError, match="would replace it"):
            heldout.predict(*files, out=tmp_path / ".." / tmp_path.name / path.name)
    with pytest.raises(heldout.InputError, match="written as CSV"):
        heldout.predict(*files, out=tmp_path / "out.parquet")
    assert [each.read_bytes() for each in files] == before


def test_bad_input_leaves_an_earlier_output_whole(files, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("earlier")
    with pytest.raises(heldout.InputError):
        heldout.predict(files[0], NEW.drop("a"), out=out)
    assert out.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 3


def test_an_interval_holds_its_share(model, regression):
    later = rows(2, 4000)
    bounds = heldout.predict(regression, later, interval=0.9)
    assert later["amount"].is_between(bounds["low"], bounds["high"]).mean() == pytest.approx(0.9, abs=0.05)
    with pytest.raises(heldout.InputError, match="--interval"):
        model.predict(NEW, interval=0.9)


def test_an_own_estimator_opens_only_on_trust(tmp_path):
    own = fit("label", LogisticRegression(), ["amount", "colour"])
    own.save(tmp_path / "own.heldout")
    with pytest.raises(heldout.InputError, match="trust"):
        heldout.predict(tmp_path / "own.heldout", NEW)
    assert_frame_equal(heldout.predict(tmp_path / "own.heldout", NEW, trust=True), own.predict(NEW))


def test_the_estimator_takes_frames_and_arrays_and_sorts_its_classes(model):
    estimator, predictions = model.as_estimator(), model.predict(NEW)
    assert is_classifier(estimator)
    assert estimator.classes_.tolist() == ["fraud", "ok"]
    inputs = NEW[model.columns]
    for each in (NEW, pd.DataFrame(NEW.to_dict(as_series=False)), inputs.to_numpy(), inputs.rows()):
        assert_array_equal(estimator.predict_proba(each), predictions["probability_fraud", "probability_ok"])
        assert_array_equal(estimator.predict(each), predictions["prediction"])
    with pytest.raises(heldout.InputError, match="3 columns"):
        estimator.predict(np.ones((2, 2)))


def test_the_estimator_works_with_scikit_learns_tools(model, regression):
    estimator, truth = model.as_estimator(), NEW["label"].to_numpy()
    inputs = pd.DataFrame(NEW[model.columns].to_dict(as_series=False))
    expected = roc_auc_score(truth == "fraud", model.predict(NEW)["probability_fraud"])
    assert get_scorer("roc_auc")(estimator, inputs, truth) == pytest.approx(expected)
    assert permutation_importance(estimator, inputs, truth, n_repeats=1, random_state=0).importances_mean.argmax() == 0
    calibrated = CalibratedClassifierCV(FrozenEstimator(estimator), cv=2).fit(inputs, truth)
    assert roc_auc_score(truth == "fraud", calibrated.predict_proba(inputs)[:, 0]) == pytest.approx(expected)
    assert_array_equal(pickle.loads(pickle.dumps(estimator)).predict(inputs), estimator.predict(inputs))
    line = regression.as_estimator()
    assert is_regressor(line)
    assert line.score(inputs, NEW["amount"]) > 0.7
    assert (np.diff(partial_dependence(line, inputs, ["a"], grid_resolution=3)["average"]) > 0).all()


def test_the_estimator_refuses_to_pass_for_newly_fitted(model):
    with pytest.raises(ValueError, match="already fitted"):
        cross_val_score(model.as_estimator(), NEW[model.columns].to_numpy(), NEW["label"], cv=2, error_score="raise")

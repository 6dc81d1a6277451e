"""Our plain-data predictors give what the estimators behind them give."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model, neural_network, pipeline, preprocessing, tree

import heldout
from heldout.features.sample import Kinds, Sample
from heldout.models.family import Control
from heldout.models.network import fit_network
from heldout.models.trees import Votes, freeze
from heldout.splits.layout import Layout
from tests.made import table


def rows(classes, blanks):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(900, 5))
    level = matrix[:, 0] * matrix[:, 1] + rng.normal(size=900)
    matrix[rng.random(matrix.shape) < blanks] = np.nan
    return matrix, np.digitize(level, np.linspace(-1, 1, classes - 1)) if classes else level


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees"])
def test_forests_with_blanks(kind, classes):
    matrix, truth = rows(classes, 0.1)
    forest = getattr(ensemble, kind + ("Classifier" if classes else "Regressor"))(10, random_state=0)
    forest.fit(matrix[:300], truth[:300])
    expected = forest.predict_proba(matrix) if classes else forest.predict(matrix)[:, None]
    np.testing.assert_allclose(freeze(forest.estimators_).predict(matrix), expected, atol=1e-12)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_adaboost(classes):
    matrix, truth = rows(classes, 0)
    if classes:
        boosted = ensemble.AdaBoostClassifier(tree.DecisionTreeClassifier(max_depth=3), random_state=0)
    else:
        boosted = ensemble.AdaBoostRegressor(random_state=0)
    boosted.fit(matrix[:300], truth[:300])
    votes = Votes(freeze(boosted.estimators_), boosted.estimator_weights_[: len(boosted.estimators_)])
    expected = boosted.predict_proba(matrix) if classes else boosted.predict(matrix)[:, None]
    np.testing.assert_allclose(votes.predict(matrix), expected, atol=1e-12)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # its number of passes is fixed on purpose
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_network(classes, monkeypatch):
    kind = neural_network.MLPClassifier if classes else neural_network.MLPRegressor
    made, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, *given: made.append(self) or fit(self, *given))
    matrix, truth = rows(classes, 0)
    task = {0: "regression", 2: "binary", 4: "multiclass"}[classes]
    sample = Sample(matrix + 5, Kinds(np.zeros(5, dtype=int), np.arange(5)), truth, None, Layout(900), task, classes)
    ours = fit_network(sample, {"units": 8, "penalty": 1, "steps": 100}, Control(0)).predict(matrix + 5)
    centred = matrix - matrix.mean(axis=0)
    if classes:
        np.testing.assert_allclose(ours, made[-1].predict_proba(centred), atol=1e-5)
    else:
        np.testing.assert_allclose(ours[:, 0], made[-1].predict(centred) * truth.std() + truth.mean(), atol=1e-5)


@pytest.mark.parametrize(("model", "degree"), [("linear", 1), ("polynomial:degree=3", 3)])
def test_textbook_least_squares_is_not_clipped_or_penalised(model, degree):
    frame = table("regression", blanks=False).drop("colour")
    far = frame.drop("y") * 20
    fitted = pipeline.make_pipeline(preprocessing.PolynomialFeatures(degree), linear_model.LinearRegression())
    fitted.fit(frame.drop("y").to_numpy(), frame["y"])
    ours = heldout.run(frame, "y", model=model, test_size=0).model.predict(far)["prediction"]
    np.testing.assert_allclose(ours, fitted.predict(far.to_numpy()), rtol=1e-7)


def test_textbook_logistic_regression():
    frame = table("binary", 400, blanks=False).drop("colour")
    inputs = frame.drop("y").to_numpy()
    expected = linear_model.LogisticRegression(C=np.inf, tol=1e-10).fit(inputs, frame["y"]).predict_proba(inputs)[:, 1]
    study = heldout.run(frame, "y", model="linear", test_size=0)
    assert not study.to_dict()["calibrated"]
    np.testing.assert_allclose(study.model.predict(frame)["probability_yes"], expected, atol=1e-4)

"""The Gaussian process, against scikit-learn's exact one and SciPy's normal density."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern

from heldout.features.sample import Kinds, Sample
from heldout.models import covariance
from heldout.models.families import FAMILIES
from heldout.models.family import Control
from heldout.splits.layout import Layout


def fitted(matrix, truth, weight=None, layout=None, **settings):
    classes = 0 if truth.dtype.kind == "f" else truth.max() + 1
    task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    kinds = Kinds(np.zeros(matrix.shape[1], dtype=int), np.arange(matrix.shape[1]))
    layout = layout or Layout(len(truth), truth if classes else None)
    family = FAMILIES["gaussian_process"]
    return family.fit(
        Sample(matrix, kinds, truth, weight, layout, task, classes), family.complete(settings), Control(0)
    )


def test_one_patch_is_the_exact_process():
    matrix, truth = make_friedman1(200, 5, noise=1, random_state=0)
    weight = np.random.default_rng(0).uniform(0.5, 2, 150)
    model = fitted(matrix[:150], truth[:150], weight, steps=0)
    own = model.covariance
    places = (matrix - model.centre) * own.stretch  # before any step, the tilt equals the stretch
    kernel = own.rough * Matern(1, nu=0.5) + own.smooth * Matern(3**0.5, nu=1.5) + DotProduct(0, "fixed")
    exact = GaussianProcessRegressor(kernel, alpha=own.noise * weight.mean() / weight, optimizer=None, normalize_y=True)
    expected = exact.fit(places[:150], truth[:150]).predict(places[150:])
    assert model.predict(matrix[150:])[:, 0] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("turns", [0, 9])
def test_the_slope_is_that_of_the_likelihood(turns):
    rng = np.random.default_rng(0)
    matrix, targets, weight = rng.normal(size=(30, 3)), rng.normal(size=(30, 2)), rng.uniform(0.5, 2, 30)
    parameters = rng.normal(0, 0.3, 9 + turns)

    def likelihood(parameters):
        own = covariance._unpacked(parameters, 3)
        places = matrix * own.stretch @ (own.turn if turns else np.eye(3))
        joint = own.rough * Matern(1, nu=0.5)(places) + own.smooth * Matern(3**0.5, nu=1.5)(places)
        joint += DotProduct(0)(matrix * own.tilt) + np.diag(own.noise / weight)
        return multivariate_normal(cov=joint).logpdf(targets.T).mean()

    steps = 1e-6 * np.eye(len(parameters))
    expected = [(likelihood(parameters + step) - likelihood(parameters - step)) / 2e-6 for step in steps]
    slope = covariance.likelihood_slope(covariance._unpacked(parameters, 3), matrix, targets, weight)
    assert slope == pytest.approx(expected, abs=0.002)


def test_it_learns_which_columns_count():
    matrix, truth = make_friedman1(900, 10, noise=0.5, random_state=0)  # only the first five count
    model = fitted(matrix[:400], truth[:400])
    assert model.covariance.stretch[:3].min() > 3 * model.covariance.stretch[5:].max()
    assert np.std(model.predict(matrix[400:])[:, 0] - truth[400:]) < 0.8


def test_patches_lose_little_and_leave_no_seam():
    matrix = np.random.default_rng(0).uniform(-3, 3, (1200, 2))
    truth = np.sin(2 * matrix[:, 0]) * np.cos(matrix[:, 1]) + np.random.default_rng(1).normal(0, 0.2, 1200)
    whole, cut = (fitted(matrix, truth, patch_rows=rows) for rows in (1200, 150))
    path = np.linspace([-3, -3], [3, 3], 5000)
    along = cut.predict(path)
    assert np.std(along - whole.predict(path)) < 0.03
    assert np.abs(np.diff(along[:, 0])).max() < 0.01
    assert np.array_equal(np.vstack([cut.predict(path[[row]]) for row in range(0, 5000, 97)]), along[::97])


@pytest.mark.parametrize("kind", [int, float])
def test_a_file_sorted_by_the_target_does_not_part_alike_rows_by_it(kind):
    rng = np.random.default_rng(0)
    flags = rng.random((900, 2)) < 0.15
    truth = (rng.random(900) < np.where(flags[:, 0] ^ flags[:, 1], 0.9, 0.3)).astype(kind)
    order = np.argsort(truth)
    model = fitted(flags[order].astype(float), truth[order], patch_rows=400)
    assert model.predict(np.array([[0.0, 0.0], [0.0, 1.0]]))[:, -1] == pytest.approx([0.3, 0.9], abs=0.08)


def test_its_odds_are_learned_with_groups_kept_whole():
    """Each subject's class is pure chance, which only folds that keep a subject whole can show."""
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(80), 6)
    matrix = rng.normal(size=(80, 3))[group] + rng.normal(0, 0.01, (480, 3))
    truth, strangers = rng.integers(2, size=80)[group], rng.normal(size=(500, 3))
    layout = Layout(480, truth)
    honest, fooled = (fitted(matrix, truth, layout=each) for each in (replace(layout, group=group), layout))
    assert honest.predict(strangers)[:, 1].std() < 0.6 * fooled.predict(strangers)[:, 1].std()


@pytest.mark.parametrize("time", [None, np.arange(60), np.zeros(60, dtype=int)])
def test_a_class_with_one_early_row_stays_possible(time):
    matrix = np.random.default_rng(0).normal(size=(60, 2))
    truth = np.concatenate([[2], matrix[1:, 0] > 0])
    chances = fitted(matrix, truth, layout=Layout(60, truth, time=time)).predict(matrix)
    assert chances.shape == (60, 3)
    assert chances.min() > 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # means over no columns
@pytest.mark.parametrize("columns", [0, 2])
def test_rows_that_are_all_alike_give_the_mean(columns):
    truth = np.random.default_rng(0).normal(5, 1, 300)
    model = fitted(np.ones((300, columns)), truth, patch_rows=100)
    assert model.predict(np.ones((1, columns))).item() == pytest.approx(truth.mean(), abs=0.3)

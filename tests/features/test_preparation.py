import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from heldout.features.preparation import STORED
from heldout.features.recipe import Recipe, recipes
from heldout.features.selection import chi_squared
from heldout.models.storage import dumps, loads
from heldout.options.preparing import PrepareOptions
from tests.features.samples import learn, messy, sample_of

SELECTORS = ["pearson", "chi2", "lasso", "tree", "forest"]
CHOICES = {
    "missing": ["keep", "flag", "drop_columns", "mean", "median", "most_frequent", "predict"],
    "outliers": ["keep", "remove", "clip", "log", "squash"],
    "scale": ["none", "minmax", "zscore"],
    "bin": ["none", "none", "width", "frequency"],
    "encode": ["native", "mixed", "compact", "onehot", "label", "target"],
    "select": ["none"] * 5 + SELECTORS,
    "duplicates": ["keep", "drop"],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_recipe_replays_bit_for_bit_alone_in_a_batch_and_from_the_file(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    recipe = {step: str(rng.choice(values)) for step, values in CHOICES.items()}
    sample = messy(seed, classes=(0, 2, 3)[seed % 3])
    given = sample.matrix.copy()
    preparation, fitting = learn(sample, **recipe)
    later = messy(seed + 100, rows=23).matrix
    later[0], later[1, 5:], later[2, :5] = np.nan, -1, 1e9
    batch = preparation.apply(later)
    assert batch.shape == (23, fitting.matrix.shape[1]) == (23, len(fitting.kinds.source))
    assert_array_equal(np.vstack([preparation.apply(row[None]) for row in later]), batch)
    monkeypatch.setattr("heldout.features.preparation.CELLS_AT_ONCE", 40)
    assert_array_equal(loads(dumps(preparation), STORED).apply(np.asfortranarray(later)), batch)
    assert_array_equal(sample.matrix, given)
    if recipe["missing"] != "keep" and recipe["encode"] != "native":
        assert np.isfinite(batch).all()
        assert np.isfinite(fitting.matrix).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 2, 3])
@pytest.mark.parametrize("step", ["missing", "outliers", "encode", "select"])
def test_a_few_rows_are_enough(rows, step):
    for value in set(CHOICES[step]):
        preparation, fitting = learn(messy(0, classes=0).take(np.arange(rows)), **{step: value})
        assert len(fitting.matrix) == rows
        assert len(preparation.apply(messy(1).matrix)) == 120


def test_replaying_needs_neither_scikit_learn_nor_scipy():
    code = "import sys, heldout.features.preparation; sys.exit(bool({'sklearn', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("how", SELECTORS)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_selection_finds_the_number_the_flag_and_the_category_that_matter(how, classes):
    rng = np.random.default_rng(0)
    matrix = np.column_stack([rng.normal(size=(1000, 8)), rng.random(1000) < 0.08, rng.integers(0, 6, (1000, 2))])
    signal = matrix[:, 2] + 4 * matrix[:, 8] + 2 * (matrix[:, 10] % 2) + rng.normal(0, 0.3, 1000)
    truth = np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal) if classes else signal
    _, fitting = learn(sample_of(matrix, truth, [0] * 9 + [6, 6]), select=how, select_count=3)
    assert fitting.kinds.source.tolist() == [2, 8, 10]


def test_pearson_selection_equals_scikit_learn_and_keeps_half():
    matrix, truth = np.random.default_rng(0).normal(size=(80, 20)), np.random.default_rng(1).normal(size=80)
    expected = SelectKBest(f_regression, k=10).fit_transform(matrix, truth)
    assert_array_equal(learn(sample_of(matrix, truth), select="pearson")[1].matrix, expected)


def test_chi_squared_equals_scipy():
    counts = np.array([[10.0, 3, 0, 7], [2, 8, 0, 9], [5, 5, 0, 1]])
    expected = chi2_contingency(np.delete(counts, 2, axis=1))
    assert_allclose(chi_squared(counts), (expected.statistic, expected.dof))


def test_selection_among_noise_does_not_flatter_validation_rows():
    areas = []
    for seed in range(20):
        sample = sample_of(np.random.default_rng(seed).normal(size=(60, 2000)), np.arange(60) % 2)
        preparation, fitting = learn(sample.take(np.arange(40)), select="pearson", select_count=10)
        model = LogisticRegression().fit(fitting.matrix, fitting.truth)
        areas.append(roc_auc_score(sample.truth[40:], model.decision_function(preparation.apply(sample.matrix[40:]))))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.08)


def test_every_combination_asked_for_is_a_recipe():
    default = Recipe(missing="flag", encode="mixed")
    assert recipes(default, PrepareOptions()) == [("", default)]
    options = PrepareOptions.of({"missing": ["mean", "median", "mean"], "scale": "minmax", "bins": 4})
    assert recipes(default, options) == [
        (f"missing={how}", Recipe(missing=how, scale="minmax", encode="mixed", bins=4)) for how in ("mean", "median")
    ]

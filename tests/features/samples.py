"""Small samples for the tests of preparation."""

import numpy as np

from heldout.features.preparation import learn_preparation
from heldout.features.recipe import Recipe
from heldout.features.sample import Kinds, Sample
from heldout.splits.layout import Layout


def sample_of(matrix, truth=None, levels=None, weight=None, group=None, time=None):
    matrix = np.asarray(matrix, float).reshape(len(matrix), -1)
    rows, width = matrix.shape
    truth = np.arange(rows, dtype=float) if truth is None else np.asarray(truth)
    classes = 0 if truth.dtype.kind == "f" else int(truth.max()) + 1
    task = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    kinds = Kinds(np.zeros(width, int) if levels is None else np.array(levels), np.arange(width))
    return Sample(matrix, kinds, truth, weight, Layout(rows, truth, group, time), task, classes)


def learn(sample, **recipe):
    return learn_preparation(Recipe(**recipe), sample, 0)


def messy(seed, rows=120, classes=2):
    """Skewed, blank, constant and empty number columns, and categories of 2, 5 and 60 levels."""
    rng = np.random.default_rng(seed)
    numbers = [rng.normal(size=rows), rng.lognormal(0, 1.5, rows), rng.integers(0, 4, rows), np.full(rows, 0.1)]
    matrix = np.column_stack([*numbers, np.full(rows, np.nan), *(rng.integers(0, k, rows) for k in (2, 5, 60))])
    matrix[rng.random(rows) < 0.1, 0] = matrix[rng.random(rows) < 0.1, 6] = np.nan
    truth = rng.permutation(np.arange(rows) % classes) if classes else rng.normal(size=rows)
    return sample_of(matrix, truth, [0, 0, 0, 0, 0, 2, 5, 60])

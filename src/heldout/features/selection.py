"""Which prepared columns a model gets, judged on its fitting rows alone."""

import math

import numpy as np

from heldout.arrays import Array, Floats, Integers
from heldout.features.categories import target_columns, target_means
from heldout.features.levels import count_levels
from heldout.features.numbers import learn_bins
from heldout.features.recipe import Recipe
from heldout.features.sample import Sample
from heldout.features.statistics import standardised

MOST_BY_DEFAULT = 100
CHI_SQUARED_BINS = 10
FOREST_SIZE = 50


def select_columns(recipe: Recipe, sample: Sample, seed: int) -> Integers:
    """The best columns, in their own order: as many as asked for, else the better half."""
    width = sample.matrix.shape[1]
    count = recipe.select_count or min(math.ceil(width / 2), MOST_BY_DEFAULT)
    if count >= width:
        return np.arange(width)
    block, owner = _as_numbers(sample, seed)
    merit = np.full(width, -np.inf)
    np.maximum.at(merit, owner, MERITS[recipe.select](block, sample, seed))
    return np.sort(np.argsort(-merit, kind="stable")[:count])


def _as_numbers(sample: Sample, seed: int) -> tuple[Floats, Integers]:
    """Z-scores, and the column behind each. Codes have no order, so their target encoding stands in for them."""
    owner, coded = np.flatnonzero(sample.kinds.levels == 0), np.flatnonzero(sample.kinds.levels)
    block = sample.matrix[:, owner]
    if len(coded):
        levels = count_levels(sample, coded)
        encoded = target_means(levels.slots, len(levels.owner), sample, seed)
        assert encoded.fitting is not None
        block, owner = np.hstack([block, encoded.fitting]), np.concatenate([owner, encoded.columns])
    return standardised(block, sample.weight), owner


def _pearson(block: Floats, sample: Sample, seed: int) -> Floats:
    """The size of the correlation with the target, or with the class that the column tells best."""
    return np.abs(block.T @ (target_columns(sample) * sample.relative_weight[:, None])).max(axis=1) / len(block)


def _chi_squared(block: Floats, sample: Sample, seed: int) -> Floats:
    """The test of independence between bins of the column and classes, or bins, of the target, as a z-score."""

    def binned(values: Floats) -> Integers:
        return learn_bins("frequency", CHI_SQUARED_BINS, values, sample.weight).apply(values).astype(np.intp)

    truth = binned(sample.truth[:, None])[:, 0] if sample.task == "regression" else sample.truth
    classes, weight, merit = int(truth.max()) + 1, sample.relative_weight, []
    for bins in binned(block).T:
        counts = np.bincount(bins * classes + truth, weight, (bins.max() + 1) * classes).reshape(-1, classes)
        statistic, freedom = chi_squared(counts)
        # Wilson and Hilferty's cube root makes tables of different sizes comparable.
        variance = 2 / (9 * max(freedom, 1))
        merit.append(((statistic / max(freedom, 1)) ** (1 / 3) - 1 + variance) / math.sqrt(variance))
    return np.array(merit)


def chi_squared(counts: Array) -> tuple[float, int]:
    """Pearson's statistic of a table of counts and its degrees of freedom, without the empty rows and columns."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if not counts.size:
        return 0.0, 0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    return float(((counts - expected) ** 2 / expected).sum()), (counts.shape[0] - 1) * (counts.shape[1] - 1)


def _lasso(block: Floats, sample: Sample, seed: int) -> Floats:
    """The penalty below which the column enters the Lasso. Classes are fitted as indicators."""
    from sklearn.linear_model import lars_path

    root, merit = np.sqrt(sample.relative_weight)[:, None], np.zeros(block.shape[1])
    for target in (target_columns(sample) * root).T:
        penalties, _, path = lars_path(block * root, target, method="lasso", Gram="auto")
        merit = np.maximum(merit, ((path[:, 1:] != 0) * penalties[:-1]).max(axis=1, initial=0))
    return merit


def _tree(block: Floats, sample: Sample, seed: int) -> Floats:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeRegressor if sample.task == "regression" else DecisionTreeClassifier
    tree = kind(min_samples_leaf=_leaf(block), random_state=seed)
    return tree.fit(block, sample.truth, sample.weight).feature_importances_


def _forest(block: Floats, sample: Sample, seed: int) -> Floats:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestRegressor if sample.task == "regression" else RandomForestClassifier
    forest = kind(FOREST_SIZE, min_samples_leaf=_leaf(block), max_features="sqrt", random_state=seed)
    return forest.fit(block, sample.truth, sample.weight).feature_importances_


def _leaf(block: Floats) -> int:
    """Tiny leaves credit any column with many distinct values."""
    return max(2, len(block) // 200)


MERITS = {"pearson": _pearson, "chi2": _chi_squared, "lasso": _lasso, "tree": _tree, "forest": _forest}

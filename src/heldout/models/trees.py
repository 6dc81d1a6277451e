"""scikit-learn's trees and tree ensembles, kept as arrays so that they predict without scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.arrays import Floats, Integers, Mask
from heldout.features.sample import Sample
from heldout.models.family import Control, Settings, scaled_truth
from heldout.models.linear import probabilities

LARGEST_INPUT = float(np.finfo(np.float32).max) / 1e8  # scikit-learn also sums its float32 inputs


@dataclass(frozen=True)
class Trees:
    """The nodes of many trees, end to end. The prediction is the mean of the leaves that a row reaches."""

    roots: Integers
    column: Integers  # -1 at a leaf
    cut: Floats
    children: Integers  # nodes x 2; at a leaf, its row of `values`
    missing_right: Mask
    values: Floats  # leaves x outputs

    def leaves(self, matrix: Floats) -> Integers:
        """Trees x rows: the row of `values` that each tree gives each row."""
        inputs = _single(matrix)
        node = np.repeat(self.roots, len(inputs))
        start = np.tile(np.arange(len(inputs)) * inputs.shape[1], len(self.roots))
        moving = np.flatnonzero(self.column[node] >= 0)
        while len(moving):
            at = node[moving]
            value = inputs.ravel()[start[moving] + self.column[at]]
            right = (value > self.cut[at]) | (np.isnan(value) & self.missing_right[at])
            node[moving] = at = self.children.ravel()[2 * at + right]
            moving = moving[self.column[at] >= 0]
        return self.children[node, 0].reshape(len(self.roots), len(inputs))

    def predict(self, matrix: Floats) -> Floats:
        total = np.zeros((len(matrix), self.values.shape[1]))
        for leaves in self.leaves(matrix):
            total += self.values[leaves]
        return total / len(self.roots)


@dataclass(frozen=True)
class Votes:
    """AdaBoost: a weighted vote of trees for classes, their weighted median for numbers."""

    trees: Trees
    weights: Floats

    def predict(self, matrix: Floats) -> Floats:
        leaves, classes = self.trees.leaves(matrix), self.trees.values.shape[1]
        rows = np.arange(len(matrix))
        if classes == 1:
            answers = self.trees.values[leaves, 0]
            order = np.argsort(answers, axis=0, kind="stable")
            reached = np.cumsum(self.weights[order], axis=0)
            return answers[order[np.argmax(reached >= reached[-1] / 2, axis=0), rows], rows][:, None]
        votes = np.zeros((len(matrix), classes))
        for chosen, weight in zip(self.trees.values.argmax(axis=1)[leaves], self.weights, strict=True):
            votes[rows, chosen] += weight
        return probabilities(votes / self.weights.sum() * classes / (classes - 1) ** 2)


def fit_tree(sample: Sample, settings: Settings, control: Control) -> Trees:
    tree = _tree(sample, max_depth=settings["depth"], min_samples_leaf=settings["leaf_rows"], random_state=control.seed)
    return _smoothed([tree.fit(_single(sample.matrix), scaled_truth(sample)[0], sample.weight)], sample)


def fit_forest(sample: Sample, settings: Settings, control: Control, random_cuts: bool = False) -> Trees:
    """Trees on resampled rows or, with random cuts, on all rows.

    They are grown here one by one: that can stop when time is up, and on a small table scikit-learn's forests
    spend ten times as long around each tree as in it. For the same reason classes are fitted as indicators, whose
    squared error is the Gini impurity.
    """
    from sklearn.tree import DecisionTreeRegressor

    inputs, size, numeric = _single(sample.matrix), len(sample.truth), sample.task == "regression"
    rng, drawn, blanks = np.random.default_rng(control.seed), min(settings["tree_rows"], size), np.isnan(inputs).any()
    state, scaled, trees = np.random.RandomState(control.seed), scaled_truth(sample)[0], []
    for _ in range(settings["trees"]):
        rows = np.arange(size) if random_cuts and drawn == size else rng.integers(size, size=drawn)
        tree = DecisionTreeRegressor(
            splitter="random" if random_cuts else "best",
            max_features=settings["column_share"] or (0.4 if numeric else "sqrt"),
            min_samples_leaf=settings["leaf_rows"],
            random_state=state,
        )
        truth = scaled[rows] if numeric else np.eye(sample.classes)[sample.truth[rows]]
        weight = None if sample.weight is None else sample.weight[rows]
        trees.append(tree.fit(inputs[rows], truth, weight, check_input=bool(blanks)))
        if control.enough():
            break
    return _smoothed(trees, sample)


def fit_adaboost(sample: Sample, settings: Settings, control: Control) -> Votes:
    from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor

    boosted = (AdaBoostRegressor if sample.task == "regression" else AdaBoostClassifier)(
        _tree(sample, max_depth=settings["depth"]),
        n_estimators=settings["trees"],
        learning_rate=settings["rate"],
        random_state=control.seed,
    ).fit(_single(sample.matrix), scaled_truth(sample)[0], sample.weight)
    return Votes(_unscaled(freeze(boosted.estimators_), sample), boosted.estimator_weights_[: len(boosted.estimators_)])


def _unscaled(trees: Trees, sample: Sample) -> Trees:
    _, centre, spread = scaled_truth(sample)
    return replace(trees, values=trees.values * spread + centre)


def _smoothed(estimators: Sequence[Any], sample: Sample) -> Trees:
    """Pull each leaf a little towards the classes' overall shares: a few rows never prove a class impossible."""
    trees = _unscaled(freeze(estimators), sample)
    if sample.task == "regression":
        return trees
    rows = np.concatenate([each.tree_.n_node_samples for each in estimators])[trees.column < 0, None]
    shares = np.bincount(sample.truth, sample.relative_weight) / len(sample.truth)
    pull = 1 / (1 + rows * len(estimators))
    return replace(trees, values=trees.values * (1 - pull) + pull * shares)


def freeze(estimators: Sequence[Any]) -> Trees:
    """Copy fitted scikit-learn trees into arrays."""
    trees = [estimator.tree_ for estimator in estimators]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])

    def joined(attribute: str) -> Any:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    leaf = joined("children_left") < 0
    children = np.column_stack([joined("children_left"), joined("children_right")]) + np.repeat(roots, sizes)[:, None]
    children[leaf] = np.arange(leaf.sum())[:, None]
    return Trees(
        roots,
        np.where(leaf, -1, joined("feature")).astype(np.int32),
        joined("threshold"),
        children.astype(np.int32),
        joined("missing_go_to_left") == 0,
        joined("value").reshape(len(leaf), -1)[leaf],
    )


def _tree(sample: Sample, **parameters: Any) -> Any:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    return (DecisionTreeRegressor if sample.task == "regression" else DecisionTreeClassifier)(**parameters)


def _single(matrix: Floats) -> Floats:
    """scikit-learn's trees compare in single precision."""
    return np.ascontiguousarray(np.clip(matrix, -LARGEST_INPUT, LARGEST_INPUT), dtype=np.float32)

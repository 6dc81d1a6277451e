"""A Gaussian process: each row is predicted from the training rows near it, by a learned measure of nearness.

An exact process costs the cube of the rows. So the rows are halved again and again into overlapping patches, each
solved exactly, and the cost grows about as the rows do.
"""

from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Floats, Integers, Mask
from heldout.features.sample import Sample
from heldout.models.covariance import Covariance, distances, learn_covariance
from heldout.models.family import Control, Settings, scaled_truth
from heldout.models.kernel import relevance
from heldout.models.linear import Linear, fit_piecewise, weighted_sums
from heldout.splits.design import inner_folds

ROWS_TO_FIT = 50_000
INNER_FOLDS, ROWS_FOR_ODDS = 5, 1500
ROWS_AT_ONCE = 128  # keeps their distances to a patch in the processor's cache
MANY_CLASSES = 12
OVERLAP = 0.1
# Places lie on a grid, so that sums of their products are exact and a row's batch cannot change its prediction.
GRID, FARTHEST = 2.0**-14, 2.0**8


@dataclass(frozen=True)
class Patch:
    """The places of some training rows, how hard each pulls on every output, and the straight-line part."""

    places: Floats
    pulls: Floats  # outputs x rows
    slopes: Floats  # outputs x columns

    def outputs(self, covariance: Covariance, places: Floats, matrix: Floats) -> Floats:
        outputs, own = weighted_sums(matrix, self.slopes), self.places.astype(float)
        for start in range(0, len(places), ROWS_AT_ONCE):
            some = slice(start, start + ROWS_AT_ONCE)
            outputs[some] += weighted_sums(covariance.closeness(distances(places[some], own)), self.pulls)
        return outputs


@dataclass(frozen=True)
class Fork:
    """Two halves along a direction. Between `low` and `high` they overlap, and one fades into the other."""

    direction: Floats
    low: float
    high: float
    lower: "Fork | Patch"
    upper: "Fork | Patch"

    def outputs(self, covariance: Covariance, places: Floats, matrix: Floats) -> Floats:
        upness = ((weighted_sums(places, self.direction[None]) - self.low) / (self.high - self.low)).clip(0, 1)
        down, up = upness[:, 0] < 1, upness[:, 0] > 0
        lower = self.lower.outputs(covariance, places[down], matrix[down])
        outputs = np.zeros((len(places), lower.shape[1]))
        outputs[down] = (1 - upness[down]) * lower
        outputs[up] += upness[up] * self.upper.outputs(covariance, places[up], matrix[up])
        return outputs


@dataclass(frozen=True)
class Process:
    """`answer` turns the process's outputs, set before the columns, into numbers or probabilities."""

    centre: Floats
    covariance: Covariance
    patches: Fork | Patch
    answer: Linear

    def predict(self, matrix: Floats) -> Floats:
        centred = matrix - self.centre
        outputs = self.patches.outputs(self.covariance, _places(self.covariance, centred), centred)
        return self.answer.predict(_evidence(outputs, centred))


@dataclass(frozen=True)
class _Rows:
    """The training rows, as the patches need them.

    `asked` and `teaching` mark the two sides of each inner split. Solving a patch fills in `unseen`: each asked row's
    outputs, from its split's teaching rows alone.
    """

    covariance: Covariance
    centred: Floats
    places: Floats
    targets: Floats
    weight: Floats
    asked: Mask
    teaching: Mask
    unseen: Floats

    def divided(self, rows: Integers, most: int) -> Fork | Patch:
        if len(rows) <= most:
            return self._solved(rows)
        direction = _longest_direction(self.places[rows[:: len(rows) // 1000 + 1]])
        along = self.places[rows] @ direction
        order, half = np.argsort(along, kind="stable"), int(len(rows) * (1 + OVERLAP) / 2) + 1
        low, high = float(along[order[-half]]), float(along[order[half - 1]]) + GRID
        return Fork(direction, low, high, *(self.divided(rows[each], most) for each in (order[:half], order[-half:])))

    def _solved(self, rows: Integers) -> Patch:
        covariance, places, targets = self.covariance, self.places[rows], self.targets[rows]
        tilted, joint = self.centred[rows] * covariance.tilt, np.empty((len(rows), len(rows)))
        for start in range(0, len(rows), ROWS_AT_ONCE):  # the lower half, mirrored
            some, earlier = slice(start, start + ROWS_AT_ONCE), slice(start + ROWS_AT_ONCE)
            block = covariance.closeness(distances(places[some], places[earlier])) + tilted[some] @ tilted[earlier].T
            joint[some, earlier], joint[earlier, some] = block, block.T
        joint.flat[:: len(rows) + 1] += covariance.noise / self.weight[rows]
        for asked, teaching in zip(self.asked[:, rows], self.teaching[:, rows], strict=True):
            known = joint[teaching]
            pulls = np.linalg.solve(known.compress(teaching, axis=1).T, targets[teaching])
            self.unseen[rows[asked]] = known.compress(asked, axis=1).T @ pulls
        pulls = np.linalg.solve(joint.T, targets).T
        return Patch(places.astype(np.float32), pulls, pulls @ tilted * covariance.tilt)


def fit_process(sample: Sample, settings: Settings, control: Control) -> Process:
    """Classes are fitted as indicators. Their odds are then learned on inner folds, which obey the design."""
    # Rows in one place are parted into batches and patches by their order, which in a sorted file gives the target.
    sample = sample.take(np.random.default_rng(control.seed).permutation(len(sample.truth))[:ROWS_TO_FIT])
    centre, targets, weight = sample.matrix.mean(axis=0), _targets(sample), sample.relative_weight
    centred = sample.matrix - centre
    start = np.sqrt(relevance(sample) / (np.sqrt(centred.var(axis=0).sum()) or 1))
    covariance = learn_covariance(centred, targets, weight, start, settings, control)
    asked, teaching = _inner_sides(sample, control.seed)
    unseen = np.zeros_like(targets)
    rows = _Rows(covariance, centred, _places(covariance, centred), targets, weight, asked, teaching, unseen)
    patches = rows.divided(np.arange(len(centred)), settings["patch_rows"])
    evidence = replace(sample, matrix=_evidence(unseen, centred))
    return Process(centre, covariance, patches, _answer(evidence, np.flatnonzero(asked.any(axis=0)), control))


def _inner_sides(sample: Sample, seed: int) -> Mask:
    """Validation and training rows, x splits x rows. Of a large table's splits, the last few hold rows enough."""
    size = len(sample.truth)
    splits = [] if sample.task == "regression" else inner_folds(sample.layout, INNER_FOLDS, seed)
    splits = splits[-1 - INNER_FOLDS * ROWS_FOR_ODDS // size :]
    sides = np.zeros((2, len(splits), size), dtype=bool)
    for index, split in enumerate(splits):
        sides[0, index, split.validation] = sides[1, index, split.train] = True
    return sides


def _targets(sample: Sample) -> Floats:
    if sample.task == "regression":
        return scaled_truth(sample)[0][:, None]
    indicators = np.eye(sample.classes)[sample.truth, int(sample.classes == 2) :]
    return (indicators - indicators.mean(axis=0)) / np.sqrt(indicators.var(axis=0).mean())


def _places(covariance: Covariance, centred: Floats) -> Floats:
    places: Floats = centred * covariance.stretch
    places = places if covariance.turn is None else weighted_sums(places, covariance.turn.T)
    return np.round(places.clip(-FARTHEST, FARTHEST) / GRID) * GRID


def _longest_direction(places: Floats) -> Floats:
    """The first principal axis, near enough."""
    offsets = places - places.mean(axis=0)
    direction: Floats = offsets.var(axis=0) + GRID
    for _ in range(8):
        direction = offsets @ direction @ offsets + GRID * direction
        direction /= np.linalg.norm(direction)
    return direction


def _evidence(outputs: Floats, centred: Floats) -> Floats:
    """Under one penalty, these factors let the outputs count for more than the columns."""
    return np.hstack([2 * outputs, 0.3 * centred])


def _answer(evidence: Sample, held_out: Integers, control: Control) -> Linear:
    if evidence.task == "regression":
        _, centre, spread = scaled_truth(evidence)
        return Linear(None, np.eye(1, evidence.matrix.shape[1]) * spread / 2, np.array([centre]), False)
    # One row of each class that no inner fold held out, with nothing to show for it, keeps that class possible.
    classes, first = np.unique(evidence.truth, return_index=True)
    rows = np.union1d(held_out, first[~np.isin(classes, evidence.truth[held_out])])
    # The terms grow as the square of the classes.
    settings = {"pieces": 3, "penalty": 1} if evidence.classes <= MANY_CLASSES else {"pieces": 1, "penalty": 10}
    return fit_piecewise(evidence.take(rows), settings, control)

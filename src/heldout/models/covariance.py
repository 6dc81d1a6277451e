"""How alike a Gaussian process takes two rows' targets to be, learned by maximum likelihood on small batches.

scikit-learn's Gaussian process holds rows x rows x columns numbers at every step, which rules it out here.
"""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.models.family import Control, Settings

STEP = 0.25  # of the logarithm of a parameter
SHRINKAGE = 2.0  # pulls the parameters towards their start, like a prior
LEAST_NOISE = 3e-4
ROWS_TO_TURN = 500


@dataclass(frozen=True)
class Covariance:
    """Two rows covary by `closeness` of their places, plus the product of their columns times `tilt`.

    A row's place is its columns times `stretch`, and then times the matrix `turn` if there is one.
    """

    stretch: Floats
    turn: Floats | None
    tilt: Floats
    rough: float
    smooth: float
    noise: float

    def closeness(self, distance: Floats) -> Floats:
        """A sum of the Matérn kernels of order 1/2 and 3/2. `distance` is used up."""
        decay = np.exp(-distance)
        distance *= self.smooth
        distance += self.rough + self.smooth
        distance *= decay
        return distance


def distances(one: Floats, other: Floats) -> Floats:
    squares = one @ (-2 * other.T)
    squares += np.square(one).sum(axis=1)[:, None]
    squares += np.square(other).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def learn_covariance(
    matrix: Floats, targets: Floats, weight: Floats, start: Floats, settings: Settings, control: Control
) -> Covariance:
    """Adam's ascent from the stretch `start`. The columns are centred and the targets standardised."""
    (rows, columns), rng = matrix.shape, np.random.default_rng(control.seed)
    matrix, targets = matrix.astype(np.float32), targets.astype(np.float32)
    squares = np.square(matrix)
    turns = columns**2 if rows >= max(ROWS_TO_TURN, columns**2 / 2) else 0
    first = np.concatenate([np.log([0.1, 1, 0.2]), np.log(start), np.log(start), np.zeros(turns)])
    now, drift, energy = first.copy(), np.zeros_like(first), np.zeros_like(first)
    steps = settings["steps"]
    for step in range(1, steps + 1):
        covariance = _unpacked(now.astype(np.float32), columns)
        batch = _batch(matrix, squares, covariance.stretch, settings["batch_rows"], rng)
        slope = likelihood_slope(covariance, matrix[batch], targets[batch], weight[batch])
        if slope is None:
            now[2] += 1  # too little noise for single precision
            continue
        slope -= SHRINKAGE * len(batch) / targets.size * _departure(now - first, columns)
        drift += 0.3 * (slope - drift)
        energy += 0.1 * (slope**2 - energy)
        # A parameter that hardly matters must not be given as long a step as the others.
        scale = np.sqrt((energy + 0.1 * np.median(energy[: 3 + columns])) / (1 - 0.9**step)) + 1e-8
        now += STEP * min(1, 2 - 2 * step / (steps + 1)) * drift / (1 - 0.7**step) / scale
        if control.enough():
            break
    return _unpacked(now, columns)


def likelihood_slope(covariance: Covariance, matrix: Floats, targets: Floats, weight: Floats) -> Floats | None:
    """The gradient of the log likelihood per target, by the parameters of `_unpacked`. None if it has none."""
    from scipy.linalg import get_lapack_funcs

    stretched, tilted = (matrix - matrix.mean(axis=0)) * covariance.stretch, matrix * covariance.tilt
    places = stretched if covariance.turn is None else stretched @ covariance.turn
    distance = distances(places, places)
    np.fill_diagonal(distance, 0)
    joint = covariance.closeness(distance.copy()) + tilted @ tilted.T
    joint.flat[:: len(joint) + 1] += covariance.noise / weight
    factor, invert = get_lapack_funcs(("potrf", "trtri"), (joint,))
    root, failed = factor(joint.T, overwrite_a=True)
    if failed:
        return None
    root = invert(root, overwrite_c=True)[0]
    inverse = root @ root.T
    pulls = inverse @ targets
    by_joint = np.dot(pulls, pulls.T / targets.shape[1]) - inverse
    by_decay = by_joint * np.exp(-distance)
    by_square = by_decay * (covariance.smooth + covariance.rough * distance / (distance**2 + 1e-4))
    by_place = by_square @ places - by_square.sum(axis=1)[:, None] * places
    by_stretched = by_place if covariance.turn is None else by_place @ covariance.turn.T
    total = by_decay.sum()
    slope = np.concatenate(
        [
            [covariance.rough * total / 2, covariance.smooth * (total + np.vdot(by_decay, distance)) / 2],
            [(covariance.noise - LEAST_NOISE) * (by_joint.diagonal() / weight).sum() / 2],
            (by_stretched * stretched).sum(axis=0),
            (by_joint @ tilted * tilted).sum(axis=0),
            [] if covariance.turn is None else (stretched.T @ by_place).ravel() / matrix.shape[1] ** 0.5,
        ]
    )
    return slope if np.isfinite(slope).all() else None


def _unpacked(parameters: Floats, columns: int) -> Covariance:
    """The logarithms of rough, smooth, noise, stretch and tilt, and then how far `turn` is from doing nothing."""
    sizes, turns = np.exp(parameters[: 3 + 2 * columns]), parameters[3 + 2 * columns :]
    rough, smooth, noise = sizes[:3].tolist()
    turn = np.eye(columns, dtype=turns.dtype) + turns.reshape(columns, -1) / columns**0.5 if len(turns) else None
    return Covariance(sizes[3 : 3 + columns], turn, sizes[3 + columns :], rough, smooth, noise + LEAST_NOISE)


def _departure(moved: Floats, columns: int) -> Floats:
    """What the prior resists: a turn, and columns moving apart. All of them may grow or shrink together."""
    per_column = moved[3 : 3 + 2 * columns].reshape(2, columns)
    apart = per_column - per_column.mean(axis=1, keepdims=True)
    return np.concatenate([np.zeros(3), apart.ravel(), moved[3 + 2 * columns :]])


def _batch(matrix: Floats, squares: Floats, stretch: Floats, size: int, rng: np.random.Generator) -> Integers:
    """Random rows show the broad shape, and the neighbours of one row the fine detail. They take turns by chance."""
    if len(matrix) <= 4 * size or rng.random() < 0.4:
        return rng.permutation(len(matrix))[:size]
    farness = squares @ stretch**2 - matrix @ (2 * stretch**2 * matrix[rng.integers(len(matrix))])
    return np.sort(np.argpartition(farness, size)[:size])

"""Weights for a mean of candidates, chosen greedily on their held-out predictions.

Every loss is taken to second order, so that a choice needs only the candidates' matrix of error products. That makes
it cheap to choose anew for each inner split and each bootstrap bag.
"""

from collections.abc import Sequence

import numpy as np

from heldout.arrays import Floats
from heldout.models.searches import ABSOLUTE_METRICS
from heldout.search.pool import Pool

STEPS = 20
REFINEMENTS = 2
USUAL_SHARE = 0.98
RELATIVE_METRICS = ("msle", "rmsle", "mape")


def blend_errors(pool: Pool, scores: Sequence[Floats]) -> Floats:
    """Entries x candidates. A blend's loss is about the sum of squares of the same blend of these columns."""
    known = pool.objective.known
    root = 1.0 if known.weight is None else np.sqrt(known.weight)[:, None]
    if known.task == "regression":
        return _number_errors(known.truth, np.column_stack(scores), pool.objective.key) * root
    entries = np.arange(len(known.truth))
    right = [
        np.where(known.truth == 1, each, 1 - each) if each.ndim == 1 else each[entries, known.truth] for each in scores
    ]
    # Around a probability q of the true class, -log(p) is ((2q - p) / q)^2 / 2 plus a constant. That holds only near
    # q, so q moves from the mean of all candidates towards their best blend.
    likelihood = np.column_stack(right) + 1e-3
    weights = np.full(len(scores), 1 / len(scores))
    for _ in range(REFINEMENTS):
        errors = (2 - likelihood / (likelihood @ weights)[:, None]) * root
        weights = 0.2 * weights + 0.8 * choose_weights((errors.T @ errors)[None])[0]
    return (2 - likelihood / (likelihood @ weights)[:, None]) * root


def _number_errors(truth: Floats, stacked: Floats, key: str) -> Floats:
    if key in RELATIVE_METRICS:
        truth, stacked = np.log1p(np.maximum(truth, 0)), np.log1p(np.maximum(stacked, 0))
    errors = stacked - truth[:, None]
    errors = errors / (np.median(np.abs(errors)) or 1)
    if key in ABSOLUTE_METRICS:
        return errors / np.sqrt(np.median(np.abs(errors), axis=1, keepdims=True) + 0.2)
    # As in Huber's loss, a few rows that most candidates miss by far must not decide the weights alone.
    missed = np.sort(np.abs(errors), axis=1)[:, errors.shape[1] // 3]
    usual = np.quantile(missed, USUAL_SHARE) or np.inf
    return errors / np.sqrt(np.maximum(missed / usual, 1))[:, None]


def choose_weights(products: Floats) -> Floats:
    """Sets x candidates x candidates -> sets x candidates. Each step adds the candidate that helps most."""
    sets, own = np.arange(len(products)), np.einsum("sii->si", products)
    counts, pull, total = np.zeros_like(own), np.zeros_like(own), np.zeros(len(products))
    best, lowest = counts.copy(), np.full(len(products), np.inf)
    for step in range(1, STEPS + 1):
        after = total[:, None] + 2 * pull + own
        chosen = after.argmin(axis=1)
        counts[sets, chosen] += 1
        pull += products[sets, chosen]
        total = after[sets, chosen]
        better = total / step**2 < lowest * (1 - 1e-9)
        best[better], lowest[better] = counts[better] / step, total[better] / step**2
    return best


def mixed(weights: Floats, scores: Sequence[Floats]) -> Floats:
    """The blend's scores, for one weight per candidate or one row of weights per entry."""
    shaped = weights.T if weights.ndim == 1 or scores[0].ndim == 1 else weights.T[:, :, None]
    return sum(
        (weight * score for weight, score in zip(shaped, scores, strict=True) if np.any(weight)),
        np.zeros_like(scores[0]),
    )


def fit_blend(pool: Pool, scores: Sequence[Floats], errors: Floats) -> tuple[Floats, Floats]:
    """The weights chosen on all entries, and held-out scores: each chunk blended with weights chosen on others."""
    chunk, teachers = pool.chunks
    products = np.stack([(own := errors[chunk == each]).T @ own for each in range(len(teachers))])
    taught = np.tensordot(teachers, products, 1)
    weights = choose_weights(np.concatenate([taught, products.sum(axis=0, keepdims=True)]))
    # The earliest rows have nothing to learn from. They take the last candidate, which is the most flexible.
    weights[:-1][~taught.any(axis=(1, 2))] = np.eye(len(scores))[-1]
    score = mixed(weights[chunk], scores)
    return weights[-1], score if pool.objective.known.task == "regression" else np.clip(score, 0, 1)

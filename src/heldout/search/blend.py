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
RELATIVE_METRICS = ("msle", "rmsle", "mape")


def blend_errors(pool: Pool, scores: Sequence[Floats]) -> Floats:
    """Entries x candidates. A blend's loss is about the sum of squares of the same blend of these columns."""
    known, key = pool.objective.known, pool.objective.key
    if known.task == "regression":
        stacked = np.column_stack(scores)
        errors = (
            np.log1p(np.maximum(stacked, 0)) - np.log1p(np.maximum(known.truth, 0))[:, None]
            if key in RELATIVE_METRICS
            else stacked - known.truth[:, None]
        )
        errors = errors / (np.median(np.abs(errors)) or 1)
        if key in ABSOLUTE_METRICS:
            errors /= np.sqrt(np.median(np.abs(errors), axis=1, keepdims=True) + 0.2)
    else:
        entries = np.arange(len(known.truth))
        right = [
            np.where(known.truth == 1, each, 1 - each) if each.ndim == 1 else each[entries, known.truth]
            for each in scores
        ]
        likelihood = np.column_stack(right)
        # Around a typical candidate's probability q of the true class, -log(p) is ((2q - p) / q)^2 / 2 plus a constant.
        typical = likelihood.mean(axis=1, keepdims=True) + 1e-3
        errors = 2 - likelihood / typical
    return errors if known.weight is None else errors * np.sqrt(known.weight)[:, None]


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

"""Sets of columns from which the target follows by arithmetic."""

from collections.abc import Callable, Iterator

import numpy as np

from heldout.arrays import Floats
from heldout.checks.leaks.probe import Probe
from heldout.checks.leaks.single import Found
from heldout.metrics.ranking import evenly

TRIAL_TERMS, MOST_TERMS = 12, 40
MOST_CELLS = 1_500_000
FEWEST_ROWS = 16
EXACT = 1e-5  # the share of the variance that rounding may leave


def sums(probe: Probe) -> Found:
    """Sums, differences and averages, such as a total beside its parts."""
    for names, weights in _formulas(probe, lambda values: values):
        sizes = np.abs(weights)
        if np.allclose(sizes, 1, atol=0.01) or np.allclose(weights, 1 / len(weights), atol=0.003):
            yield names, {}


def products(probe: Probe) -> Found:
    """Products and ratios, such as revenue beside price and quantity."""
    for names, weights in _formulas(probe, lambda values: np.log(np.where(values > 0, values, np.nan))):
        if np.allclose(np.abs(weights), 1, atol=0.01):
            yield names, {}


def _formulas(probe: Probe, scale: Callable[[Floats], Floats]) -> Iterator[tuple[list[str], Floats]]:
    """Each set of two or more columns in which the target is exactly linear on this scale, with their weights."""
    names = [name for name in probe.columns if not probe.is_label(name)]
    # A small count may have been taken for classes. Their codes then differ from it by a constant.
    if len(names) < 2 or (not probe.numeric and probe.truth.max() < 2):
        return
    rows = evenly(probe.layout.size, int(np.clip(MOST_CELLS // len(names), 200, 1_000)))
    truth, matrix = scale(probe.truth[rows]), scale(np.array([probe.values[name][rows] for name in names]))
    truth, matrix = truth[~np.isnan(truth)], matrix[:, ~np.isnan(truth)]
    if len(truth) < FEWEST_ROWS:
        return
    blank = np.isnan(matrix)
    # A blank part either counted as nothing in the total, or its value was lost afterwards.
    complete = ~blank[blank.mean(axis=1) < 0.3].any(axis=0)
    free = np.ones(len(names), bool)
    for kept in [np.ones(len(truth), bool)] + ([complete] if FEWEST_ROWS <= complete.sum() < len(truth) else []):
        filled = np.where(blank, 0, matrix)[:, kept]
        while (found := _exact_terms(filled[free], truth[kept])) is not None:
            terms = np.flatnonzero(free)[found[0]]
            free[terms] = False
            if len(terms) > 1:
                yield [names[term] for term in terms], found[1]


def _exact_terms(matrix: Floats, truth: Floats) -> tuple[list[int], Floats] | None:
    """Add the column that explains most of what is left until nothing is, then drop those that proved needless."""
    centred, goal = matrix - matrix.mean(axis=1, keepdims=True), truth - truth.mean()
    total, lengths = goal @ goal, np.einsum("ij,ij->i", centred, centred)
    if not len(matrix) or not total:
        return None
    left, unused = goal.copy(), lengths.copy()
    basis = np.empty((0, len(truth)))
    terms: list[int] = []
    while left @ left > EXACT * total:
        gains = (centred @ left) ** 2 / np.where(unused > 1e-12 * lengths, unused, np.inf)
        stalled = len(terms) >= TRIAL_TERMS and gains.max() < left @ left / MOST_TERMS
        if stalled or len(terms) >= min(MOST_TERMS, len(truth) // 4) or not gains.any():
            return None
        terms.append(int(gains.argmax()))
        direction = centred[terms[-1]] - (basis @ centred[terms[-1]]) @ basis
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        left -= (left @ direction) * direction
        unused -= (centred @ direction) ** 2
    for term in list(terms):
        others = [each for each in terms if each != term]
        if others and _fit(centred[others], goal)[1] <= EXACT * total:
            terms = others
    return sorted(terms), _fit(centred[sorted(terms)], goal)[0]


def _fit(columns: Floats, goal: Floats) -> tuple[Floats, float]:
    weights = np.linalg.lstsq(columns.T, goal)[0]
    return weights, float(np.sum((goal - weights @ columns) ** 2))

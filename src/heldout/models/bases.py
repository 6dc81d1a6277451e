"""Expansions of the input columns that let a linear model bend."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from heldout.arrays import Floats, Integers

MOST_PRODUCTS = 500
MOST_HINGES = 1000


@dataclass(frozen=True)
class Powers:
    """Polynomial terms. They span what plain powers span, but as Legendre polynomials they stay exact at degree 10."""

    columns: Integers
    centre: Floats
    half_range: Floats
    exponents: Integers  # one row per term, one column per entry of `columns`

    def expand(self, matrix: Floats) -> Floats:
        scaled = (matrix[:, self.columns] - self.centre) / self.half_range
        terms = np.ones((len(matrix), len(self.exponents)))
        for column, exponents in zip(scaled.T, self.exponents.T, strict=True):
            used = np.flatnonzero(exponents)
            terms[:, used] *= np.polynomial.legendre.legvander(column, int(exponents.max()))[:, exponents[used]]
        return np.hstack([matrix, terms])


def learn_powers(matrix: Floats, degree: int) -> Powers | None:
    """Every product up to `degree` or, where those are too many, each column's own powers."""
    columns = _bendable(matrix)
    count = len(columns)
    if degree == 1 or count == 0:
        return None
    if comb(count + degree, degree) <= MOST_PRODUCTS:
        products = (each for size in range(2, degree + 1) for each in combinations_with_replacement(range(count), size))
        exponents = np.array([np.bincount(each, minlength=count) for each in products])
    else:
        exponents = np.vstack([power * np.eye(count, dtype=np.int8) for power in range(2, degree + 1)])
    low, high = matrix[:, columns].min(axis=0), matrix[:, columns].max(axis=0)
    return Powers(columns, (low + high) / 2, (high - low) / 2, exponents)


@dataclass(frozen=True)
class Hinges:
    """One term per knot: how far the column lies beyond it. A penalty on these pulls the model to a straight line."""

    columns: Integers
    knots: Floats

    def expand(self, matrix: Floats) -> Floats:
        return np.hstack([matrix, np.maximum(matrix[:, self.columns] - self.knots, 0)])


def learn_hinges(matrix: Floats, pieces: int) -> Hinges:
    """Knots at quantiles. With as many pieces as rows there is one at every value, and the model joins the dots."""
    bendable = _bendable(matrix)[:MOST_HINGES]
    pieces = min(pieces, MOST_HINGES // max(len(bendable), 1) + 1)
    ordered = np.sort(matrix[:: max(len(matrix) // 20_000, 1), bendable], axis=0)
    knots = ordered[np.arange(pieces) * len(ordered) // pieces]
    new = (knots[1:] > knots[:-1]) & (knots[1:] < ordered[-1])
    return Hinges(np.broadcast_to(bendable, new.shape)[new], knots[1:][new])


def _bendable(matrix: Floats) -> Integers:
    """The columns with more than two values."""
    return np.flatnonzero(((matrix > matrix.min(axis=0)) & (matrix < matrix.max(axis=0))).any(axis=0))

"""Models that are linear in their terms: the baseline, least squares, logistic, ridge, lasso, polynomial, piecewise."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Floats
from heldout.features.sample import Sample
from heldout.metrics.calibration import softmax
from heldout.models.bases import Hinges, Powers, learn_hinges, learn_powers
from heldout.models.family import Control, Settings

# Directions of the standardised terms that are weaker than this, relative to the strongest, are rounding noise.
RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Constant:
    """The same answer for every row."""

    values: Floats

    def predict(self, matrix: Floats) -> Floats:
        return np.tile(self.values, (len(matrix), 1))


@dataclass(frozen=True)
class Linear:
    """A weighted sum of terms per output; for classes, the sums are log odds."""

    basis: Powers | Hinges | None
    coefficients: Floats  # outputs x terms
    intercepts: Floats
    classifies: bool

    def predict(self, matrix: Floats) -> Floats:
        sums = weighted_sums(_terms(self.basis, matrix), self.coefficients) + self.intercepts
        return probabilities(sums) if self.classifies else sums


def weighted_sums(terms: Floats, coefficients: Floats) -> Floats:
    """`terms @ coefficients.T`, summed row by row: BLAS would round a row differently in batches of other sizes."""
    return np.einsum("ij,kj->ik", np.ascontiguousarray(terms, dtype=np.float64), np.ascontiguousarray(coefficients))


def probabilities(log_odds: Floats) -> Floats:
    """One column per class. A single column is the log odds of the second class of two."""
    return softmax(np.hstack([np.zeros_like(log_odds), log_odds]) if log_odds.shape[1] == 1 else log_odds)


def fit_baseline(sample: Sample, settings: Settings, control: Control) -> Constant:
    if sample.task == "regression":
        return Constant(np.array([np.average(sample.truth, weights=sample.weight)]))
    totals = np.bincount(sample.truth, sample.weight, sample.classes)
    return Constant(totals / totals.sum())


def fit_polynomial(sample: Sample, settings: Settings, control: Control) -> Linear:
    return _fit_unpenalised(sample, learn_powers(sample.matrix, settings.get("degree", 1)))


def polynomial_terms(sample: Sample, settings: Settings) -> Floats:
    return _terms(learn_powers(sample.matrix, settings.get("degree", 1)), sample.matrix)


def fit_piecewise(sample: Sample, settings: Settings, control: Control) -> Linear:
    return fit_ridge(sample, settings, control, learn_hinges(sample.matrix, settings["pieces"]))


def fit_ridge(sample: Sample, settings: Settings, control: Control, basis: Hinges | None = None) -> Linear:
    from sklearn.linear_model import Ridge

    if settings["penalty"] == 0:
        return _fit_unpenalised(sample, basis)
    terms = _terms(basis, sample.matrix)
    if sample.task == "regression":
        return _fit(Ridge(settings["penalty"], solver="cholesky"), sample, basis, terms)
    return _fit(_logistic(sample, terms, 1 / settings["penalty"]), sample, basis, terms)


def fit_lasso(sample: Sample, settings: Settings, control: Control) -> Linear:
    from sklearn.linear_model import Lasso, LogisticRegression

    # The penalty is relative to the target's spread, so that one list of settings suits any unit.
    penalty = settings["penalty"]
    if sample.task == "regression":
        tall = sample.matrix.shape[0] > sample.matrix.shape[1]
        estimator = Lasso(penalty * (sample.truth.std() or 1), precompute=tall, tol=1e-3)
    else:
        strength = 2 / (penalty * len(sample.truth))
        estimator = LogisticRegression(C=strength, l1_ratio=1, solver="saga", tol=1e-2, random_state=control.seed)
    return _fit(estimator, sample, None, sample.matrix)


def whitened(terms: Floats, weight: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Centred, uncorrelated columns of unit variance that span the terms; the centre, and the turn that gives them.

    Without a penalty this changes no prediction. It keeps the solver exact where terms repeat one another.
    """
    share = np.full(len(terms), 1 / len(terms)) if weight is None else weight / weight.sum()
    centre, spread = share @ terms, np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), np.inf)
    scaled = (terms - centre) / spread
    triangle = np.linalg.qr(scaled * np.sqrt(share)[:, None], "r")
    # Repeated terms leave dust many orders below rounding, on which the SVD can fail to converge.
    _, strengths, directions = np.linalg.svd(np.where(np.abs(triangle) > 1e-15, triangle, 0), full_matrices=False)
    kept = strengths > RANK_TOLERANCE * strengths.max(initial=0)
    turn = directions[kept].T / strengths[kept]
    return scaled @ turn, centre, turn / spread[:, None]


def _fit_unpenalised(sample: Sample, basis: Powers | Hinges | None) -> Linear:
    terms, centre, turn = whitened(_terms(basis, sample.matrix), sample.weight)
    if sample.task == "regression":
        mean, weight = np.average(sample.truth, weights=sample.weight), sample.relative_weight
        fitted = Linear(basis, ((sample.truth - mean) * weight @ terms / len(terms))[None], np.array([mean]), False)
    elif not terms.shape[1]:
        shares = fit_baseline(sample, {}, Control(0)).values
        fitted = Linear(basis, np.empty((len(shares), 0)), np.log(shares), True)
    else:
        # A vanishing penalty, since classes that a line separates have no finite solution.
        fitted = _fit(_logistic(sample, terms, 1e6, tolerance=1e-6), sample, basis, terms)
    coefficients = fitted.coefficients @ turn.T
    return Linear(basis, coefficients, fitted.intercepts - coefficients @ centre, fitted.classifies)


def _logistic(sample: Sample, terms: Floats, strength: float, tolerance: float = 3e-4) -> Any:
    from sklearn.linear_model import LogisticRegression

    unknowns = terms.shape[1] * (1 if sample.classes == 2 else sample.classes)
    solver, steps = ("newton-cholesky", 30) if unknowns <= 300 else ("lbfgs", 150)
    return LogisticRegression(C=strength, solver=solver, tol=tolerance, max_iter=steps)


def _fit(estimator: Any, sample: Sample, basis: Powers | Hinges | None, terms: Floats) -> Linear:
    estimator.fit(terms, sample.truth, sample_weight=sample.weight)
    coefficients, intercepts = np.atleast_2d(estimator.coef_), np.atleast_1d(estimator.intercept_)
    return Linear(basis, coefficients.astype(float), intercepts.astype(float), sample.task != "regression")


def _terms(basis: Powers | Hinges | None, matrix: Floats) -> Floats:
    return matrix if basis is None else basis.expand(matrix)

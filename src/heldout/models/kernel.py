"""Kernel ridge and kernel logistic regression: a smooth surface, whose errors differ from those of trees."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Floats
from heldout.features.categories import target_columns
from heldout.features.sample import Sample, some_rows
from heldout.models.family import Control, Settings
from heldout.models.linear import Linear, fit_ridge, weighted_sums

ROWS_TO_FIT = 20_000
FOCUS = 0.75  # 0 would weigh all columns alike, and 1 each by its coefficient


@dataclass(frozen=True)
class Kernel:
    """A linear model of the columns and of each row's nearness to some training rows, the `centres`."""

    relevance: Floats
    centres: Floats
    linear: Linear

    def predict(self, matrix: Floats) -> Floats:
        scaled = matrix * self.relevance
        return self.linear.predict(
            np.hstack([scaled, _nearness(scaled, self.centres, weighted_sums(scaled, self.centres))])
        )


def fit_kernel(sample: Sample, settings: Settings, control: Control) -> Kernel:
    """Nyström's approximation: nearness to the centres is whitened, so that a plain penalty is the kernel's."""
    from scipy.linalg import solve_triangular

    sample = sample.at_most(ROWS_TO_FIT, control.seed)
    stretch = relevance(sample) / settings["width"]
    scaled = sample.matrix * stretch
    centres = scaled[some_rows(len(scaled), settings["centres"], control.seed)]
    root = np.linalg.cholesky(_nearness(centres, centres, centres @ centres.T) + 1e-6 * np.eye(len(centres)))
    whitened = solve_triangular(
        root, _nearness(scaled, centres, scaled @ centres.T).T, lower=True, check_finite=False
    ).T
    fitted = fit_ridge(replace(sample, matrix=np.hstack([scaled, whitened])), settings, control)
    own, near = np.split(fitted.coefficients, [scaled.shape[1]], axis=1)
    coefficients = np.hstack([own, solve_triangular(root, near.T, trans="T", lower=True).T])
    return Kernel(stretch, centres, replace(fitted, coefficients=coefficients))


def relevance(sample: Sample) -> Floats:
    """Stretch the columns that a ridge regression leans on, and scale all so that the total variance is 1."""
    centred = sample.matrix - sample.matrix.mean(axis=0)
    products = centred.T @ centred / len(centred)
    pull = np.linalg.solve(products + 0.05 * np.eye(len(products)), centred.T @ target_columns(sample) / len(centred))
    strength = np.sqrt((pull**2).sum(axis=1))
    stretch = (strength + 0.1 * strength.mean() + 1e-12) ** FOCUS
    return stretch / (np.sqrt(stretch**2 @ np.diag(products)) or 1)


def _nearness(rows: Floats, centres: Floats, products: Floats) -> Floats:
    products -= np.einsum("ij,ij->i", rows, rows)[:, None] / 2
    products -= np.einsum("ij,ij->i", centres, centres) / 2
    return np.exp(np.minimum(products, 0, out=products), out=products)

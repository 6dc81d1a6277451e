"""A finished model behind scikit-learn's interface, for its scorers, inspection tools and displays."""

from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from heldout.arrays import Array, Floats
from heldout.errors import InputError
from heldout.models.fitted import Fitted
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_table
from heldout.workflows.model.predicting import require_columns


class Estimator(BaseEstimator):  # type: ignore[misc]
    """A frame's columns are matched by name. An array's must be in the order of `feature_names_in_`."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted

    @property
    def feature_names_in_(self) -> Array:
        return np.array([each.name for each in self.fitted.features], dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.fitted.features)

    def fit(self, X: Any, y: Any = None, **parameters: Any) -> Self:
        # Doing nothing would let cross_val_score judge the model on the rows that it was trained on.
        raise InputError(
            "A heldout model is already fitted and cannot learn again. Use heldout.run for new training rows, or wrap "
            "it in sklearn.frozen.FrozenEstimator to calibrate it or tune its threshold."
        )

    def predict(self, X: Any) -> Array:
        """Numbers, or the labels that the model's own threshold or costs give."""
        return self.fitted.table(pl.DataFrame(), self._scores(X))["prediction"].to_numpy(writable=True)

    def _scores(self, rows: Any) -> Floats:
        if not hasattr(rows, "columns") and not isinstance(rows, dict):
            rows = self._named(rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object))
        names = self.feature_names_in_.tolist()
        table = read_table(rows, ReadOptions(), self.fitted.features, only=names)
        require_columns(table, self.fitted.features)
        return self.fitted.score(table.frame)

    def _named(self, rows: Array) -> dict[str, Array]:
        if rows.ndim != 2 or rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"The model needs {self.n_features_in_:,} columns in the order of feature_names_in_, but the array's "
                f"shape is {rows.shape}. Give a frame to have the columns matched by name."
            )
        return dict(zip(self.feature_names_in_, rows.T, strict=True))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def __repr__(self, *limits: Any, **named_limits: Any) -> str:
        return f"{type(self).__name__}({self.fitted.name!r})"


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A heldout model of a number."""


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A heldout model of classes. They are in sort order, as scikit-learn expects, whichever one is positive."""

    @property
    def classes_(self) -> Array:
        return np.sort(self._labels)

    @property
    def _labels(self) -> Array:
        return pl.Series(self.fitted.target.classes).to_numpy()

    def predict_proba(self, X: Any) -> Floats:
        """A column per entry of `classes_`."""
        score = self._scores(X)
        return (np.column_stack([1 - score, score]) if score.ndim == 1 else score)[:, np.argsort(self._labels)]

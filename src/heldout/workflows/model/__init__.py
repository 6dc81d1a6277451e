"""A finished model, as users hold it."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from heldout.models.file import model_bytes, read_model
from heldout.models.fitted import Fitted
from heldout.options.base import takes
from heldout.options.predicting import ModelOptions
from heldout.workflows.model.predicting import Predicting
from heldout.workflows.outputs import replacing

if TYPE_CHECKING:
    from heldout.workflows.model.estimator import Classifier, Regressor


class Model:
    """The winner of a run with its schema, preparation and threshold. `path` is the file that it was read from."""

    def __init__(self, fitted: Fitted, path: Path | None = None) -> None:
        self.fitted, self.path = fitted, path

    @property
    def columns(self) -> list[str]:
        """The columns that new rows must have."""
        return [each.name for each in self.fitted.features]

    @takes(ModelOptions)
    def predict(self, table: Any, **options: Any) -> pl.DataFrame | None:
        """One row per row of `table`, in order. Unseen values and drift raise a UserWarning.

        With `out`, the rows are written to that file a batch at a time, and nothing is returned.
        """
        settings = ModelOptions.of(options)
        work = Predicting(self.fitted, table, settings)
        predictions = None if settings.out else pl.concat(work.batches(), how="vertical_relaxed")
        if settings.out:
            work.save(settings.out, self.path)
        for warning in work.warnings():
            warnings.warn(warning, stacklevel=2)
        return predictions

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to the file `path`."""
        with replacing(Path(path)) as file:
            file.write(model_bytes(self.fitted))

    def as_estimator(self) -> "Classifier | Regressor":
        """The model as a fitted scikit-learn estimator."""
        from heldout.workflows.model.estimator import Classifier, Regressor

        return (Regressor if self.fitted.target.task == "regression" else Classifier)(self.fitted)

    def __repr__(self) -> str:
        return f'<heldout model {self.fitted.name}: predicts "{self.fitted.target.name}"; see .predict(table)>'


def load(path: str | os.PathLike[str], trust: bool = False) -> Model:
    """Open a model file. One that holds your own estimator needs `trust`, since opening that may run its code."""
    return Model(read_model(path, trust), Path(path))

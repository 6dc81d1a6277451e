"""`heldout predict`: apply a saved model to new rows."""

import os
from typing import Any, BinaryIO

import polars as pl

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.options.base import takes
from heldout.options.predicting import PredictOptions
from heldout.workflows.model import Model, load
from heldout.workflows.model.predicting import Predicting
from heldout.workflows.progress import notify


@takes(PredictOptions)
def predict(model: Model | str | os.PathLike[str], table: Any, **options: Any) -> pl.DataFrame | None:
    """Predict each row of a table, in order. Unseen values and drift raise a UserWarning.

    `model` is a model or the path of its file. With `out`, the rows are written to that file a batch at a time, and
    nothing is returned.
    """
    settings = PredictOptions.of(options)
    rest = {name: value for name, value in settings.changed().items() if name not in ("trust", "config")}
    return _opened(model, settings).predict(table, **rest)


def write_predictions(model: str | os.PathLike[str], table: Any, file: BinaryIO | None, **options: Any) -> Record:
    """The command: CSV goes to --out, or else to `file`. Returns what `--json` prints."""
    settings = PredictOptions.of(options)
    opened = _opened(model, settings)
    work = Predicting(opened.fitted, table, settings)
    if settings.out is not None:
        work.save(settings.out, opened.path)
    elif file is not None:
        work.write(file)
    else:
        raise InputError("--json takes up standard output, so the predictions need a file. Add --out predictions.csv.")
    for warning in work.warnings():
        notify(warning)
    return work.record


def _opened(model: Any, settings: PredictOptions) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"Give a model or the path of a model file first, not a {type(model).__name__}.")
    return load(model, settings.trust)

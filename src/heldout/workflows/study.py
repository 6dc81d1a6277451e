"""What `run` gives back: the result, the model and the predictions behind every figure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from heldout.arrays import Record
from heldout.models.file import model_bytes
from heldout.models.fitted import Fitted
from heldout.tables.writing import csv_bytes
from heldout.workflows.model import Model
from heldout.workflows.outputs import MODEL_FILE
from heldout.workflows.result import Result


@dataclass(frozen=True)
class Frames:
    """The CSV files of a run. `proof` holds the training rows on which a saved model is checked."""

    splits: pl.DataFrame
    validation: pl.DataFrame
    test: pl.DataFrame | None
    proof: pl.DataFrame


class Study(Result):
    """The result of `run`. A notebook shows its report."""

    def __init__(self, content: Record, details: Callable[[], Record], language: str, fitted: Fitted, frames: Frames):
        super().__init__("run", content, details, language)
        self.model = Model(fitted)
        self.splits, self.validation_predictions, self.test_predictions = frames.splits, frames.validation, frames.test
        self._proof = frames.proof

    @cached_property
    def leaderboard(self) -> pl.DataFrame:
        """One row per candidate, best first."""
        rows = [
            {**row, **row["validation"], "validation": row["validation"]["value"]}
            for row in self.to_dict()["leaderboard"]
        ]
        numbers = dict.fromkeys(("validation", "low", "high", "train"), pl.Float64)
        rest = {"tied_with_best": pl.Boolean, "fit": pl.String, "seconds": pl.Float64, "error": pl.String}
        return pl.from_dicts(rows, schema={"name": pl.String, "family": pl.String, **numbers, **rest})

    def files(self) -> dict[str, bytes]:
        frames = {
            "splits.csv": self.splits,
            "validation_predictions.csv": self.validation_predictions,
            "test_predictions.csv": self.test_predictions,
        }
        tables = {name: csv_bytes(frame) for name, frame in frames.items() if frame is not None}
        return {**super().files(), MODEL_FILE: model_bytes(self.model.fitted, self._proof), **tables}

    def __repr__(self) -> str:
        name = self.model.fitted.name
        return f"<heldout study won by {name}: see .leaderboard, .model, .to_dict() and .save(folder)>"

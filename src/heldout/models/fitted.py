"""The finished model: everything between a typed table and its predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.features.encoder import Encoder
from heldout.metrics.calibration import Calibration
from heldout.metrics.labels import spelling
from heldout.metrics.predictions import Predictions
from heldout.models.conformal import Conformal
from heldout.models.member import Inputs, Member, blended
from heldout.tables.table import Column
from heldout.tables.target import Target

PROBABILITY = "probability_"


@dataclass(frozen=True)
class Fitted:
    """`threshold` is infinite where it is best to flag nobody. `payoffs` is a cost matrix for many classes.

    `summary` describes the training columns, so that new rows can be checked against them.
    """

    name: str
    target: Target
    features: tuple[Column, ...]
    identifiers: tuple[Column, ...]
    encoder: Encoder
    members: tuple[tuple[float, Member], ...]
    calibration: Calibration | None = None
    threshold: float = 0.5
    payoffs: Floats | None = None
    conformal: Conformal | None = None
    summary: Any = None

    def score(self, frame: pl.DataFrame) -> Floats:
        """Numbers, the positive class's probability, or every class's."""
        if frame.is_empty():
            return np.empty((0, len(self.target.classes)) if self.target.task == "multiclass" else 0)
        by_name = any(member.preparation is None for _, member in self.members)
        columns = pl.DataFrame([frame.get_column(each.name) for each in self.features]) if by_name else None
        return self.calibrated(blended(self.members, Inputs(self.encoder.apply(frame), columns)))

    def calibrated(self, score: Floats) -> Floats:
        return score if self.calibration is None else self.calibration.apply(score)

    def table(self, frame: pl.DataFrame, score: Floats, interval: float | None = None) -> pl.DataFrame:
        """The columns that `predict` writes: the prediction, its probabilities or bounds, and the identifiers."""
        own = self._numbers(score, interval) if self.target.task == "regression" else self._classes(score, interval)
        taken = {"row", "truth", "repeat", "fold", *(column.name for column in own)}
        names = [each.name for each in self.identifiers if each.name in frame.columns]
        return pl.DataFrame(
            own + [frame.get_column(name).alias(f"input_{name}" if name in taken else name) for name in names]
        )

    def _numbers(self, score: Floats, interval: float | None) -> list[pl.Series]:
        columns = {"prediction": score}
        if interval is not None and self.conformal is not None:
            columns["low"], columns["high"] = self.conformal.bounds(score, interval)
        return [pl.Series(name, values) for name, values in columns.items()]

    def _classes(self, score: Floats, interval: float | None) -> list[pl.Series]:
        if interval is not None:
            raise InputError("--interval gives bounds for a number, but this model predicts classes. Leave it out.")
        target = self.target
        decided = Predictions(
            target.task, np.empty(0), score, None, None, self.threshold, self.payoffs, len(target.classes)
        )
        shares = np.column_stack([1 - score, score]) if target.task == "binary" else score
        probabilities = [
            pl.Series(f"{PROBABILITY}{spelling(label)}", own)
            for label, own in zip(target.classes, shares.T, strict=True)
        ]
        return [target.decode(decided.labels).alias("prediction"), *probabilities]

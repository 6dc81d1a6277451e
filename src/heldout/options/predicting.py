"""Options for predicting new rows."""

from dataclasses import dataclass
from pathlib import Path

from heldout.options.base import option
from heldout.options.reading import ReadOptions


@dataclass(frozen=True, kw_only=True)
class ModelOptions(ReadOptions):
    """What an open model takes."""

    out: Path | None = option(None, "CSV file for the predictions.", "Output", Path)
    interval: float | None = option(
        None,
        "Add the range that should hold this share of true numbers, such as 0.9.",
        "Output",
        float,
        low=0.5,
        high=0.99,
    )


@dataclass(frozen=True, kw_only=True)
class PredictOptions(ModelOptions):
    trust: bool = option(False, "Open a model that holds your own estimator. That may run its code.", "Input", bool)

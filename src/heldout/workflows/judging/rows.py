"""The rows to be judged, with all that the options attach to them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers
from heldout.errors import InputError
from heldout.metrics.predictions import Predictions, Sampling, pick, pick_payoffs
from heldout.options.judging import JudgeOptions
from heldout.tables.table import match_column
from heldout.tables.target import Target, numbers_of
from heldout.workflows.judging.payoffs import payoffs_of


@dataclass(frozen=True, eq=False)
class Rows:
    """`numbers` are the rows' positions in the input. `times` is the time column as the user has it."""

    truth: Array
    weight: Floats | None
    payoffs: Floats | None
    sampling: Sampling
    slices: dict[str, pl.Series]
    numbers: Integers
    times: pl.Series | None = None

    def take(self, index: Any) -> "Rows":
        index = np.flatnonzero(index) if index.dtype == bool else index
        slices = {name: series.gather(index) for name, series in self.slices.items()}
        weight, payoffs, times = pick(self.weight, index), pick_payoffs(self.payoffs, index), pick(self.times, index)
        return Rows(self.truth[index], weight, payoffs, self.sampling.take(index), slices, self.numbers[index], times)

    def predictions(
        self, score: Array, target: Target, threshold: float = 0.5, predictors: int | None = None
    ) -> Predictions:
        """A model's output on these rows. Whole numbers for a class target are predicted class codes."""
        labels = target.task != "regression" and score.dtype.kind == "i"
        scores, codes = (None, score) if labels else (score.astype(float, copy=False), None)
        classes = len(target.classes) or 2
        return Predictions(
            target.task, self.truth, scores, codes, self.weight, threshold, self.payoffs, classes, predictors
        )

    def weighing(self, score: Array) -> tuple["Rows", Array]:
        """Without the rows of weight 0, which must count for nothing, not even as a candidate threshold."""
        if self.weight is None or self.weight.all():
            return self, score
        return self.take(self.weight > 0), score[self.weight > 0]


def gather(
    frame: pl.DataFrame, target: Target, options: JudgeOptions, group: str | None, time: str | None, numbers: Integers
) -> Rows:
    """Read the columns that judging needs from rows that all have a truth. `group` and `time` are exact names."""
    weight = None
    if options.weight is not None:
        weight = _weights(frame[match_column(frame.columns, options.weight, "--weight")], numbers)
    payoffs = None if options.profit is None else payoffs_of(frame, options.profit, target)
    slices = {name: frame[name] for name in (match_column(frame.columns, each, "--slice") for each in options.slice)}
    times = None if time is None else frame[time]
    sampling = Sampling(None if group is None else _groups(frame[group]), None if times is None else _times(times))
    return Rows(target.encode(frame[target.name]), weight, payoffs, sampling, slices, numbers, times)


def _weights(series: pl.Series, numbers: Integers) -> Floats:
    weight = numbers_of(series, "--weight")
    if not (weight >= 0).all():
        first = int((weight >= 0).argmin())
        fault = "blank or infinite" if np.isnan(weight[first]) else f"negative ({weight[first]:g})"
        raise InputError(
            f'The weight "{series.name}" is {fault} in row {numbers[first]} (counted from 0). '
            "Give every row a weight of 0 or more."
        )
    if len(weight) and not weight.any():
        raise InputError(f'The weight "{series.name}" is 0 in every row. Give some rows a weight above 0.')
    return weight


def _groups(series: pl.Series) -> Integers:
    """Rows without a group count as one group, which errs towards a wider interval."""
    return series.rank("dense").fill_null(0).cast(pl.Int64).to_numpy()


def _times(series: pl.Series) -> Array:
    if series.has_nulls():
        raise InputError(
            f'The time "{series.name}" is blank in {series.null_count():,} of the rows. Fill them in or remove them.'
        )
    if not (series.dtype.is_temporal() or series.dtype.is_numeric()):
        raise InputError(
            f'--time needs dates or numbers, but "{series.name}" holds values such as "{series[0]}". '
            "Say how its dates are written with --date-format."
        )
    return series.to_physical().to_numpy()

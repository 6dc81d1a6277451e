"""One candidate fitted on one set of rows, from prepared columns to scores in the target's own terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Floats, Integers
from heldout.features.preparation import Preparation
from heldout.features.sample import Sample
from heldout.models.candidates import Candidate
from heldout.models.family import Control, Predictor
from heldout.models.linear import Constant

CELLS_AT_ONCE = 1_000_000
ROWS_AT_ONCE = 10_000
ROWS_FOR_SMEARING = 2000
HEADROOM = 0.1  # a straight line on the log scale explodes beyond the data, so it may pass the largest target by 10%


@dataclass(frozen=True)
class Inputs:
    """Rows to score: encoded, and as a frame where a user's pipeline wants one."""

    matrix: Floats
    frame: pl.DataFrame | None = None

    def take(self, rows: Integers | slice) -> "Inputs":
        return Inputs(self.matrix[rows], None if self.frame is None else self.frame[rows])


@dataclass(frozen=True)
class LogScale:
    """The way back from log(target + shift). `smearing` turns the median that this gives into a mean."""

    shift: float
    highest: float
    smearing: float = 1.0

    def undo(self, logs: Floats) -> Floats:
        return np.exp(np.minimum(logs, self.highest)) * self.smearing - self.shift


@dataclass(frozen=True)
class Member:
    """A fitted candidate.

    `present` lists the classes that its training rows held, out of `classes`; the others get the probability
    `absent`. A `floor` keeps a target that was never negative from being predicted so.
    """

    preparation: Preparation | None
    predictor: Predictor
    classes: int = 0
    present: tuple[int, ...] = ()
    absent: float = 0.0
    log: LogScale | None = None
    floor: float | None = None

    def prepared(self, inputs: Inputs) -> Any:
        return inputs.frame if self.preparation is None else self.preparation.apply(inputs.matrix)

    def score(self, inputs: Inputs) -> Floats:
        rows, step = len(inputs.matrix), min(max(CELLS_AT_ONCE // max(inputs.matrix.shape[1], 1), 1), ROWS_AT_ONCE)
        batches = (self.prepared(inputs.take(slice(start, start + step))) for start in range(0, rows, step))
        return self.finish(np.concatenate([self.predictor.predict(batch) for batch in batches]))

    def finish(self, output: Floats) -> Floats:
        """Turn the predictor's output into numbers, the positive class's probability, or every class's."""
        if not self.classes:
            numbers = output[:, 0] if self.log is None else self.log.undo(output[:, 0])
            return numbers if self.floor is None else np.maximum(numbers, self.floor)
        if missing := self.classes - len(self.present):
            known, output = output, np.full((len(output), self.classes), self.absent / missing)
            output[:, self.present] = known * (1 - self.absent)
        return output[:, 1] if self.classes == 2 else output


def fit_member(
    candidate: Candidate, preparation: Preparation | None, sample: Sample, seed: int, enough: Callable[[], bool]
) -> Member:
    """Fit a candidate on rows that `preparation` has already been learned from and applied to."""
    family, settings = candidate.family, candidate.family.complete(candidate.settings)
    if sample.task != "regression":
        present, codes = np.unique(sample.truth, return_inverse=True)
        control = Control(seed, tuple(present.tolist()), enough)
        seen = replace(sample, truth=codes, classes=len(present))
        predictor = family.fit(seen, settings, control) if len(present) > 1 else Constant(np.ones(1))
        return Member(preparation, predictor, sample.classes, control.classes, 0.5 / (len(codes) + 1))
    control, truth = Control(seed, (), enough), sample.truth
    floor = 0.0 if truth.min() >= 0 and not family.textbook else None
    if not candidate.log_target:
        return Member(preparation, family.fit(sample, settings, control), floor=floor)
    shift = 0.0 if truth.min() > 0 else float(truth[truth > 0].min(initial=np.inf) if truth.any() else 1)
    logs = np.log(truth + shift)
    predictor = family.fit(replace(sample, truth=logs), settings, control)
    scale = LogScale(shift, float(logs.max()) + HEADROOM)
    some = slice(None, None, max(len(truth) // ROWS_FOR_SMEARING, 1))
    medians = scale.undo(predictor.predict(sample.matrix[some])[:, 0]) + shift
    weight = None if sample.weight is None else sample.weight[some] + np.finfo(float).tiny
    smearing = float(np.average(truth[some] + shift, weights=weight) / np.average(medians, weights=weight))
    return Member(preparation, predictor, log=replace(scale, smearing=smearing), floor=floor)


def blended(members: Sequence[tuple[float, Member]], inputs: Inputs) -> Floats:
    """The weighted mean of several members' scores."""
    total = np.sum([weight * member.score(inputs) for weight, member in members], axis=0)
    return np.clip(total, 0, 1) if members[0][1].classes else total

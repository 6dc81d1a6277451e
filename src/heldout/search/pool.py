"""The validation rows of every split, end to end, and what a candidate's predictions for them say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, Floats, Integers
from heldout.messages import say
from heldout.metrics.estimate import Estimate, corrected_t
from heldout.metrics.intervals import estimate
from heldout.metrics.predictions import Predictions, Sampling
from heldout.search.objective import Objective
from heldout.search.workbench import Workbench
from heldout.splits.layout import Layout, Split
from heldout.splits.shuffled import LeaveOneOut

CHUNKS = 10


@dataclass(frozen=True)
class Pool:
    """One entry per held-out prediction. `objective` and `layout` are cut to these entries.

    `kind` says how scores are summarised: over "folds", over time "windows", or as one "pooled" set. `ratio` is
    validation rows per training row.
    """

    rows: Integers
    repeat: Integers
    fold: Integers
    kind: str
    ratio: float
    objective: Objective
    layout: Layout
    seed: int

    @cached_property
    def splits(self) -> list[Integers]:
        """The entries of each split."""
        cuts = np.flatnonzero((np.diff(self.repeat) != 0) | (np.diff(self.fold) != 0)) + 1
        return np.split(np.arange(len(self.rows)), cuts)

    @cached_property
    def repeats(self) -> list[Integers]:
        return np.split(np.arange(len(self.rows)), np.flatnonzero(np.diff(self.repeat)) + 1)

    @cached_property
    def distinct(self) -> tuple[Integers, Integers]:
        """The first entry of each row, and for each entry which of those rows it is."""
        _, first, position = np.unique(self.rows, return_index=True, return_inverse=True)
        return first, position

    def sampling(self, entries: Integers) -> Sampling:
        return sampling_of(self.layout.take(entries))

    @cached_property
    def chunks(self) -> tuple[Integers, Array]:
        """A chunk per entry, and for each chunk those that may teach it: the others, or under time the earlier ones.

        Whatever is chosen on validation predictions, such as a blend or a threshold, is scored by these inner splits.
        """
        if self.layout.time is not None:
            before = np.searchsorted(np.sort(self.layout.time), self.layout.time)
            return before * 2 * CHUNKS // len(before), np.tri(2 * CHUNKS, k=-1, dtype=bool)
        units = self.distinct[1] if self.layout.group is None else self.layout.units()
        return np.random.default_rng(self.seed).permutation(units.max() + 1)[units] % CHUNKS, ~np.eye(
            CHUNKS, dtype=bool
        )

    def predictions(self, score: Floats) -> Predictions:
        return self.objective.crossed(score, *self.chunks)

    def split_values(self, predictions: Predictions) -> Floats | None:
        """The metric on each split. None where the design has no such scores, or one is undefined."""
        if self.kind == "pooled":
            return None
        values = np.array([self.objective.metric.value(predictions.take(entries)) for entries in self.splits])
        return values if np.isfinite(values).all() else None

    def summary(self, predictions: Predictions, values: Floats | None) -> Estimate:
        """The validation score with its interval."""
        metric = self.objective.metric
        # Small folds flatter most metrics, such as a root or a precision, so predictions are pooled first. Not so
        # for ranks of all pairs, which are unbiased in each fold and would compare one fold's model with another's.
        if values is not None and metric.key.startswith("roc_auc"):
            value = float(values.mean())
        else:
            value = float(np.mean([metric.value(predictions.take(entries)) for entries in self.repeats]))
        if values is not None and self.kind == "windows":
            # Pooling can flatter too, by crediting a model with the change from one window to the next.
            value = min(value, float(values.mean()), key=self.objective.merit)
            method = say("score over the time windows, and their range")
            return Estimate(value, min(value, float(values.min())), max(value, float(values.max())), method)
        if values is not None and np.ptp(values) > 0:
            return moved(corrected_t(values, self.ratio, metric), value, metric.range)
        return moved(self.row_interval(predictions), value, metric.range)

    def row_interval(self, predictions: Predictions) -> Estimate:
        """The interval that the first repeat's predictions would get as a test set."""
        first = self.repeats[0]
        return estimate(self.objective.metric, predictions.take(first), self.sampling(first), self.seed)


def sampling_of(layout: Layout) -> Sampling:
    """Under time order, groups that merely tie a few copies together must not stand in for blocks of time."""
    few_ties = layout.time is not None and layout.unit_count() > layout.size / 2
    return Sampling(None if few_ties else layout.group, layout.time)


def moved(interval: Estimate, value: float, limits: tuple[float, float]) -> Estimate:
    """The same interval around another value."""
    if interval.value is None:
        return interval
    if not np.isfinite(value):
        return Estimate(None, reason=say("The metric is undefined on some validation rows."))
    value = float(np.clip(value, *limits))
    low, high = (
        None if end is None else float(np.clip(end + value - interval.value, *limits))
        for end in (interval.low, interval.high)
    )
    return replace(interval, value=value, low=low, high=high)


def pool_of(workbench: Workbench, splits: Sequence[Split], ordered: bool) -> Pool:
    """`ordered` says that the splits follow the time order."""
    if isinstance(splits, LeaveOneOut):
        rows = np.argsort(splits.units, kind="stable")
        repeat, fold, kind, ratio = np.zeros_like(rows), splits.units[rows], "pooled", 0.0
    else:
        sizes = [len(split.validation) for split in splits]
        rows = np.concatenate([split.validation for split in splits])
        repeat, fold = (np.repeat([getattr(split, name) for split in splits], sizes) for name in ("repeat", "fold"))
        kind = "pooled" if len(splits) == 1 else "windows" if ordered else "folds"
        ratio = len(rows) / sum(len(split.train) for split in splits)
    layout = workbench.sample.layout.take(rows)
    return Pool(rows, repeat, fold, kind, ratio, workbench.objective.take(rows), layout, workbench.seed)

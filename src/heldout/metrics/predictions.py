"""What every metric reads: the truth, a model's output, and how the rows came to be sampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from heldout.arrays import Array, Floats, Integers, Task
from heldout.errors import InputError
from heldout.metrics.ranking import Ranking

MOST_ROUNDING = 0.05


def check_probabilities(values: Floats, numbers: Integers | None) -> Floats:
    """Refuse what is no probability. Rows that miss 1 through rounding are rescaled, since more than 1 flatters."""
    table = values.reshape(len(values), -1)
    sums = np.einsum("ij->i", table, dtype=float) if values.ndim == 2 else np.ones(1)
    two_decimals = np.abs(table[:1000] - table[:1000].round(2)).max() < 1e-7
    tolerance = min(table.shape[1] * (0.005 if two_decimals else 0.0005), MOST_ROUNDING) + 1e-9
    misses = np.abs(sums - 1)
    if misses.max() > tolerance or table.min() < 0 or table.max() > 1:
        first = int(((misses > tolerance) | (table < 0).any(axis=1) | (table > 1).any(axis=1)).argmax())
        shown = ", ".join(f"{each:g}" for each in table[first, :10])
        raise InputError(
            "Probabilities must lie between 0 and 1, and those of all classes must sum to 1, but row "
            f"{first if numbers is None else numbers[first]} (counted from 0) has {shown}. "
            "Give probabilities, not raw scores, and leave out no class."
        )
    return values / sums[:, None] if misses.max() > 1e-6 else values


def pick(values: Any, rows: Any) -> Any:
    """Some rows of an array that may be absent."""
    return None if values is None else values[rows]


def pick_payoffs(payoffs: Floats | None, rows: Any) -> Floats | None:
    """The payoffs of some rows. One matrix serves them all unless each row has its own."""
    return payoffs[rows] if payoffs is not None and payoffs.ndim == 3 else payoffs


@dataclass(frozen=True, eq=False)
class Predictions:
    """Checked and encoded rows. Sorts and counts are kept, so several metrics of one object share them.

    `truth` is 0/1 with 1 positive, class codes, or numbers. `score` is (n,) with higher meaning positive, (n, k)
    probabilities, or predicted numbers. `predicted` is class codes, for a model that gives no score.
    `payoffs[truth, predicted]` is a (k, k) matrix, or (n, 2, 2) when each row has its own.
    """

    task: Task
    truth: Array
    score: Any = None
    predicted: Any = None
    weight: Floats | None = None
    threshold: float = 0.5
    payoffs: Any = None
    classes: int = 2
    predictors: int | None = None

    def take(self, rows: Any) -> Self:
        per_row = {name: pick(getattr(self, name), rows) for name in ("truth", "score", "predicted", "weight")}
        taken = replace(self, **per_row, payoffs=pick_payoffs(self.payoffs, rows))
        if "are_probabilities" in vars(self):  # a few raw scores may happen to lie between 0 and 1
            vars(taken)["are_probabilities"] = self.are_probabilities
        return taken

    def at(self, threshold: float) -> Self:
        """The same scores at another threshold, without sorting them again."""
        moved = replace(self, threshold=threshold)
        vars(moved).update(
            {name: kept for name, kept in vars(self).items() if name in ("ranking", "are_probabilities")}
        )
        return moved

    def against_rest(self, code: int) -> "Predictions":
        """One of many classes as the positive one."""
        score = None if self.score is None else self.score[:, code]
        alone = Predictions("binary", self.truth == code, score, self.labels == code, self.weight)
        if score is not None and code in self.class_rankings:
            vars(alone)["ranking"] = self.class_rankings[code]
        return alone

    @cached_property
    def labels(self) -> Array:
        """The predicted class of each row: positive when score >= threshold.

        Of many classes it is the one of highest expected payoff, or without payoffs the likeliest.
        """
        if self.predicted is not None:
            return self.predicted
        if self.score.ndim == 1:
            return (self.score >= self.threshold).view(np.int8)
        if self.payoffs is None:
            return self.score.argmax(axis=1)
        return np.einsum("...t,...tp->...p", self.score, self.payoffs).argmax(axis=1)

    @cached_property
    def cells(self) -> Integers:
        """Each row's place in the flattened confusion matrix."""
        return self.truth.astype(np.intp) * self.classes + self.labels

    @cached_property
    def confusion(self) -> Floats:
        """Weight by [truth, predicted]."""
        if self.classes > 2 or self.weight is not None:
            return np.bincount(self.cells, self.weight, self.classes**2).reshape(self.classes, -1).astype(float)
        truth, labels = self.truth.astype(bool, copy=False), self.labels
        actual, flagged, tp = np.count_nonzero(truth), np.count_nonzero(labels), np.count_nonzero(truth & labels)
        return np.array([[len(truth) - actual - flagged + tp, flagged - tp], [actual - tp, tp]], dtype=float)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.truth.astype(bool, copy=False), self.score)

    @cached_property
    def class_rankings(self) -> dict[int, Ranking]:
        """Each class that occurs, against the rest."""
        present = np.flatnonzero(np.bincount(self.truth)).tolist()
        return {code: Ranking(self.truth == code, np.ascontiguousarray(self.score[:, code])) for code in present}

    @cached_property
    def are_probabilities(self) -> bool:
        return self.task != "regression" and self.score is not None and 0 <= self.score.min() <= self.score.max() <= 1


@dataclass(frozen=True, eq=False)
class Sampling:
    """Which rows are not independent: a whole-number code per row for its group, a sortable number for its time."""

    group: Any = None
    time: Any = None

    def take(self, rows: Any) -> "Sampling":
        return Sampling(pick(self.group, rows), pick(self.time, rows))

    @property
    def independent(self) -> bool:
        return self.group is None and self.time is None

    @cached_property
    def groups(self) -> Integers:
        """The groups, numbered from 0 without gaps."""
        return np.unique(self.group, return_inverse=True)[1]

    @cached_property
    def moments(self) -> Integers:
        """The distinct times, numbered from 0 in order."""
        return np.unique(self.time, return_inverse=True)[1]

"""The designs as a scikit-learn `cv=` object."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from heldout.arrays import Array, Integers
from heldout.errors import InputError
from heldout.splits.design import Design, make_splits
from heldout.splits.layout import Layout, Split

ROWS_PER_CLASS = 5


@dataclass(frozen=True, eq=False)
class Splitter:
    """Any design for scikit-learn: `cross_val_score(model, X, y, cv=Splitter("expanding", time=dates))`.

    `group` and `time` hold a value per row; groups may also come through scikit-learn's `groups=`. Folds are
    stratified by `y`, numeric or not. `share` is the size of a holdout, `start` and `step` are shares of the rows
    for windows, and `gap` counts the distinct times left out before each window.
    """

    validation: str = Design.validation
    _: KW_ONLY
    folds: int = Design.folds
    repeats: int = Design.repeats
    share: float = Design.share
    start: float = Design.start
    step: float | None = None
    gap: int = 0
    group: Any = field(default=None, repr=False)
    time: Any = field(default=None, repr=False)
    stratify: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        if self.folds < 2 or self.repeats < 1 or self.gap < 0:
            raise InputError("Give at least 2 folds and 1 repeat, and a gap of 0 or more.")
        if not all(0 < share < 1 for share in (self.share, self.start, self.step) if share is not None):
            raise InputError("share, start and step are shares of the rows. Give each a value between 0 and 1.")

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Integers, Integers]]:
        """The positions of the training rows and of the validation rows of each split."""
        return ((split.train, split.validation) for split in self._splits(X, y, groups))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if X is None and self.validation == "kfold":
            return self.folds * self.repeats
        return len(self._splits(X, y, groups))

    def _splits(self, X: Any, y: Any, groups: Any) -> Sequence[Split]:
        group = self.group if groups is None else groups
        given = [each for each in (X, y, group, self.time) if each is not None]
        sizes = {each.shape[0] if hasattr(each, "shape") else len(each) for each in given}
        if len(sizes) != 1:
            raise InputError(f"X, y, group and time need one value per row, but their lengths are {sorted(sizes)}.")
        strata = _strata(np.asarray(y)) if self.stratify and y is not None else None
        layout = Layout(sizes.pop(), strata, _codes(group, "group"), _codes(self.time, "time"), self.gap)
        design = Design(self.validation, self.folds, self.repeats, self.share, self.start, self.step)
        return make_splits(layout, design, self.seed)


def _codes(values: Any, name: str) -> Integers | None:
    if values is None:
        return None
    array = np.asarray(values)
    if (array != array).any() or (array.dtype == object and any(value is None for value in array)):
        raise InputError(f"Some rows have no {name}. Fill it in or remove those rows.")
    return np.unique(array, return_inverse=True)[1]


def _strata(target: Array) -> Array | None:
    """Numbers that seldom repeat are a numeric target; anything else is classes."""
    if target.ndim != 1:
        return None
    levels, codes = np.unique(target, return_inverse=True)
    numeric = target.dtype.kind in "iuf" and len(levels) > max(2, len(target) / ROWS_PER_CLASS)
    return target.astype(float) if numeric else codes

"""A validation design, the splits that it gives, and the inner splits that obey the same ties."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from heldout.arrays import Array, Integers, Record
from heldout.errors import InputError
from heldout.splits.layout import Layout, Split
from heldout.splits.ordered import windows
from heldout.splits.shuffled import LeaveOneOut, shuffled_folds, shuffled_holdout, split_at

WINDOWED = ("expanding", "sliding")
TIMELESS = ("kfold", "loocv")
VALIDATIONS = (*TIMELESS, *WINDOWED, "holdout", "nested")


@dataclass(frozen=True)
class Design:
    """How rows are validated. `share` is the size of a holdout; `start` and `step` are the shares of windows.

    Without a `step`, the rows after `start` are cut into `folds` windows. `group` and `time` are column names.
    """

    validation: str = "kfold"
    folds: int = 5
    repeats: int = 1
    share: float = 0.2
    start: float = 0.5
    step: float | None = None
    gap: int = 0
    group: str | None = None
    time: str | None = None

    def to_dict(self) -> Record:
        """The settings, without those that mean nothing under this design."""
        unused = [] if self.validation == "holdout" else ["share"]
        if self.time is None or self.validation in (*TIMELESS, "holdout"):
            unused += ["start", "step"]
        return {name: value for name, value in asdict(self).items() if name not in unused}


def make_splits(layout: Layout, design: Design, seed: int) -> Sequence[Split]:
    """The splits of a design; for "nested", its outer folds. Only "kfold" and "loocv" ignore a time order."""
    if design.validation not in VALIDATIONS:
        raise InputError(f'--validation cannot be "{design.validation}". Choose from: {", ".join(VALIDATIONS)}.')
    if design.validation in WINDOWED and layout.time is None:
        raise InputError(f"--validation {design.validation} needs the rows' time order. Name its column with --time.")
    rng = np.random.default_rng(seed)
    if layout.time is not None and design.validation not in TIMELESS:
        return _checked_windows(layout, design, rng)
    units, needed = layout.unit_count(), design.folds if design.validation in ("kfold", "nested") else 2
    if units < needed:
        raise InputError(
            f"Too few {'rows' if layout.group is None else 'groups'} to validate on: {units}, where {needed} are "
            f"needed. Add rows, or lower {'--folds' if units > 1 else '--test-size'}."
        )
    if design.validation == "loocv":
        return LeaveOneOut(layout)
    if design.validation == "holdout":
        return [split_at(shuffled_holdout(layout, design.share, rng), repeat) for repeat in range(design.repeats)]
    return [split for repeat in range(design.repeats) for split in _folds(layout, design.folds, rng, repeat)]


def cut_off(layout: Layout, share: float, seed: int) -> Split | None:
    """Put a share of the rows aside: whole groups, and the latest under time. None if the rows cannot be parted."""
    rng = np.random.default_rng(seed)
    if layout.time is not None:
        return next(iter(windows(layout, np.array([1 - share]), False, rng)), None)
    return split_at(shuffled_holdout(layout, share, rng)) if layout.unit_count() > 1 else None


def inner_holdout(layout: Layout, share: float, seed: int) -> Split | None:
    """A holdout within a fit, as for early stopping. None unless it leaves something to learn from."""
    split = cut_off(layout, share, seed)
    return split if split is not None and can_learn(layout, split) else None


def inner_folds(layout: Layout, folds: int, seed: int) -> Sequence[Split]:
    """Up to `folds` splits within a fit. Under time they are expanding windows, which never score the first rows."""
    rng = np.random.default_rng(seed)
    if layout.time is not None:
        return windows(layout, np.arange(1, folds + 1) / (folds + 1), False, rng)
    folds = min(folds, layout.unit_count())
    return _folds(layout, folds, rng) if folds > 1 else []


def subsample(layout: Layout, share: float, seed: int) -> Integers:
    """About `share` of the rows: whole groups, or the latest rows under time. Smaller shares nest in larger ones."""
    plain = layout if layout.time is None else Layout(layout.size, time=layout.time)
    split = cut_off(plain, share, seed) if share < 1 else None
    return np.arange(layout.size) if split is None else split.validation


def can_learn(layout: Layout, split: Split) -> bool:
    """Whether the training side has more than one class."""
    return layout.classes is None or bool(np.ptp(layout.classes[split.train]) > 0)


def _folds(layout: Layout, folds: int, rng: np.random.Generator, repeat: int = 0) -> list[Split]:
    parts = shuffled_folds(layout, folds, rng)
    return [split_at(parts == fold, repeat, fold) for fold in range(folds)]


def _window_starts(design: Design) -> Array:
    if design.validation == "holdout":
        return np.array([1 - design.share])
    step = design.step or (1 - design.start) / design.folds
    # A remainder of less than half a step joins the last window.
    return design.start + step * np.arange(max(1, round((1 - design.start) / step)))


def _checked_windows(layout: Layout, design: Design, rng: np.random.Generator) -> list[Split]:
    splits = windows(layout, _window_starts(design), design.validation == "sliding", rng)
    if not splits:
        raise InputError(
            "The training rows cannot be cut into earlier and later ones: they have too few distinct times or "
            "groups. Lower --gap or --test-size, or pass --time none."
        )
    usable = [split for split in splits if can_learn(layout, split)]
    if not usable:
        raise InputError(
            "The earlier rows all have one class, so there is nothing to learn from before the later ones. "
            "Raise --window-start, or pass --time none."
        )
    return [replace(split, fold=fold) for fold, split in enumerate(usable)]

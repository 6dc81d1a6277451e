"""Options that give columns their roles and split the rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heldout.options.base import option
from heldout.options.judging import JudgeOptions
from heldout.options.reading import ReadOptions


@dataclass(frozen=True, kw_only=True)
class SplitOptions(JudgeOptions, ReadOptions):
    target: str | None = option(None, "Column to predict.", "Target")
    feature: tuple[str, ...] = option((), "Use only these columns.", "Columns")
    drop: tuple[str, ...] = option((), "Leave this column out.", "Columns")
    keep: tuple[str, ...] = option((), "Use this column although a check would leave it out.", "Columns")
    test: Any = option(None, "File of test rows, with or without the target.", "Splitting", Path, objects=True)
    test_size: float = option(
        0.2, "Share of rows put aside for the test; 0 for none.", "Splitting", float, low=0, high=0.9
    )
    validation: str | None = option(
        None,
        "How candidates are validated. Default: by design and size.",
        "Splitting",
        choices=("kfold", "holdout", "loocv", "expanding", "sliding", "nested"),
    )
    folds: int | None = option(None, "Number of folds or windows.", "Splitting", int, low=2, high=1000)
    repeats: int | None = option(None, "How often the folds are drawn anew.", "Splitting", int, low=1, high=100)
    validation_size: float | None = option(
        None,
        "Share of training rows that a holdout validates on. Default: 0.2.",
        "Splitting",
        float,
        low=0.01,
        high=0.9,
    )
    window_start: float | None = option(
        None, "Share of training rows before the first window. Default: 0.5.", "Splitting", float, low=0.01, high=0.99
    )
    window_step: float | None = option(
        None, "Share of training rows in each window. Default: by --folds.", "Splitting", float, low=0.001, high=0.99
    )
    gap: int = option(0, "Distinct times left unused before each window and the test rows.", "Splitting", int, low=0)
    effort: str = option("standard", "How widely to search.", "Models", choices=("quick", "standard", "thorough"))

    @property
    def needs_features(self) -> bool:
        return True

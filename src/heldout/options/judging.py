"""Options for judging predictions, which `score` and `run` share, and those of `score` alone."""

from dataclasses import dataclass
from typing import Any

from heldout.options.base import Options, ReportOptions, option
from heldout.options.reading import ReadOptions


@dataclass(frozen=True, kw_only=True)
class TargetOptions(Options):
    task: str | None = option(
        None, "Kind of target. Default: inferred.", "Target", choices=("binary", "multiclass", "regression")
    )
    positive: Any = option(
        None, "The class to detect. Default: 1, true or yes, else the rarer.", "Target", objects=True
    )


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(TargetOptions, ReportOptions):
    group: str | None = option(None, "Column whose rows belong together, such as a patient; or 'none'.", "Columns")
    time: str | None = option(None, "Column that puts the rows in time order; or 'none'.", "Columns")
    weight: str | None = option(None, "Column of row weights.", "Columns")
    threshold: Any = option(
        None,
        "A number, youden, closest, f1, profit, or a floor such as 'recall>=0.9' (also specificity, precision).",
        "Deciding",
        objects=True,
    )
    profit: Any = option(
        None,
        "Payoffs, such as tp=0,fp=-1,fn=-5,tn=0; a value may be a column's name. For many classes: 'cat->dog=-2'.",
        "Deciding",
        objects=True,
    )
    slice: tuple[str, ...] = option((), "Column whose segments are scored one by one.", "Judging")
    require: tuple[str, ...] = option(
        (), "Exit 1 unless this holds: 'roc_auc>=0.8', or 'roc_auc.low>=0.8' for the interval's end.", "Judging"
    )


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(JudgeOptions, ReadOptions):
    truth: str | None = option(None, "Column of true labels or numbers.", "Target")
    score: tuple[str, ...] = option((), "Column of scores; higher means positive. One per model.", "Target")
    predicted: tuple[str, ...] = option((), "Column of predicted labels or numbers. One per model.", "Target")
    probability: tuple[str, ...] = option((), "Column of one class's probability. One per class.", "Target")
    metric: tuple[str, ...] = option((), "Compute only these metrics.", "Judging")
    predictors: int | None = option(
        None, "Number of predictors in the linear model, for adjusted R².", "Judging", int, low=0
    )

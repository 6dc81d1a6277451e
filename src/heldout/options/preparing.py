"""Options for preparing columns. Each model family has its own defaults; several values are compared as candidates."""

from dataclasses import dataclass

from heldout.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    duplicates: tuple[str, ...] = option(
        (), "Whether a row that repeats another, target included, is fitted on.", "Preparing", choices=("keep", "drop")
    )
    missing: tuple[str, ...] = option(
        (),
        "What to do about missing values.",
        "Preparing",
        choices=("drop_rows", "drop_columns", "mean", "median", "most_frequent", "predict"),
    )
    outliers: tuple[str, ...] = option(
        (), "What to do about extreme values.", "Preparing", choices=("keep", "remove", "clip", "log")
    )
    outlier_rule: str = option(
        "boxplot",
        "What is extreme: 1.5 box lengths outside the box, or 3 standard deviations from the mean.",
        "Preparing",
        choices=("boxplot", "zscore"),
    )
    scale: tuple[str, ...] = option((), "How to scale numbers.", "Preparing", choices=("none", "minmax", "zscore"))
    bin: tuple[str, ...] = option(
        (), "How to cut numbers into bins.", "Preparing", choices=("none", "width", "frequency")
    )
    bins: int = option(10, "Number of bins for --bin.", "Preparing", int, low=2, high=255)
    encode: tuple[str, ...] = option(
        (), "How to encode categories.", "Preparing", choices=("onehot", "label", "target")
    )
    select: tuple[str, ...] = option(
        (), "How to select columns.", "Preparing", choices=("none", "pearson", "chi2", "lasso", "tree", "forest")
    )
    select_count: int | None = option(
        None,
        "Columns that --select keeps, counted after encoding. Default: half, at most 100.",
        "Preparing",
        int,
        low=1,
    )
    target_scale: tuple[str, ...] = option(
        (), "Scale on which a number is modelled; it is always scored on its own.", "Preparing", choices=("own", "log")
    )

"""Options for preparing columns. Each model family has its own defaults; several values are compared as candidates."""

from dataclasses import dataclass

from heldout.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    missing: tuple[str, ...] = option(
        (),
        "What to do about missing values.",
        "Preparing",
        choices=("drop_rows", "drop_columns", "mean", "median", "most_frequent", "predict"),
    )
    outliers: tuple[str, ...] = option(
        (), "What to do about extreme values.", "Preparing", choices=("keep", "remove", "clip", "log")
    )
    scale: tuple[str, ...] = option((), "How to scale numbers.", "Preparing", choices=("none", "minmax", "zscore"))
    bin: tuple[str, ...] = option(
        (), "How to cut numbers into bins.", "Preparing", choices=("none", "width", "frequency")
    )
    encode: tuple[str, ...] = option(
        (), "How to encode categories.", "Preparing", choices=("onehot", "label", "target")
    )
    select: tuple[str, ...] = option(
        (), "How to select columns.", "Preparing", choices=("none", "pearson", "chi2", "lasso", "tree", "forest")
    )
    target_scale: tuple[str, ...] = option(
        (), "Scale on which a number is modelled; it is always scored on its own.", "Preparing", choices=("own", "log")
    )

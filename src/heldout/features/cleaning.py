"""Which rows a model is not fitted on. Scored rows never pass through here."""

from typing import Any

import numpy as np
import polars as pl

from heldout.errors import InputError
from heldout.features.recipe import Recipe
from heldout.features.sample import Sample
from heldout.features.statistics import fences

FEWEST_ROWS = 5


def fitting_rows(recipe: Recipe, sample: Sample) -> Sample:
    """The sample without the rows that the recipe removes. A class that would lose all its rows keeps them."""
    matrix = sample.matrix
    unwanted: dict[str, Any] = {}  # option -> a mask of rows
    if recipe.duplicates == "drop":
        rows = pl.from_numpy(matrix, orient="row").with_columns(truth=pl.Series(sample.truth))
        unwanted["--duplicates drop"] = ~rows.to_struct().is_first_distinct().to_numpy()
    if recipe.missing == "drop_rows":
        unwanted["--missing drop_rows"] = np.isnan(matrix).any(axis=1)
    if recipe.outliers == "remove":
        low, high = fences(matrix, sample.weight, recipe.outlier_rule)
        outside = ((matrix < low) | (matrix > high)) & (sample.kinds.levels == 0)
        unwanted["--outliers remove"] = outside.any(axis=1)
    if not unwanted:
        return sample
    kept = ~np.any(list(unwanted.values()), axis=0)
    left = np.count_nonzero(sample.relative_weight[kept])
    if left < min(FEWEST_ROWS, int(np.count_nonzero(sample.relative_weight))):
        raise InputError(
            f"{' with '.join(unwanted)} leaves {left} of {len(kept):,} rows to fit on. Choose a way that keeps rows, "
            "such as --missing median or --outliers clip, or --drop the columns that cause it."
        )
    if sample.task != "regression":
        kept |= np.bincount(sample.truth[kept], minlength=sample.classes)[sample.truth] == 0
    return sample if kept.all() else sample.take(np.flatnonzero(kept))

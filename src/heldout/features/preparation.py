"""All the steps between the encoder and a model, learned inside each fold and replayed on any other rows."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.errors import InputError
from heldout.features.categories import Lookup, OneHot, learn_categories
from heldout.features.cleaning import fitting_rows
from heldout.features.encoder import Encoder, Feature
from heldout.features.levels import Slots, count_levels
from heldout.features.missing import Fill, Predict, learn_filling
from heldout.features.numbers import Bins, Clip, Logarithm, NumberStep, Scale, Squash, apply_steps, learn_numbers
from heldout.features.recipe import Recipe
from heldout.features.sample import Kinds, Sample
from heldout.features.selection import select_columns

ROWS_TO_LEARN_FROM = 50_000  # more rows would not move a median or a column's rank
CELLS_AT_ONCE = 250_000  # keeps every intermediate array small


@dataclass(frozen=True)
class Preparation:
    """Its output is the numbers, an indicator per `flagged` column's blanks, the categories; of those, `selected`."""

    filling: tuple[Fill | Predict, ...]
    numbers: Integers
    steps: tuple[NumberStep, ...]
    flagged: Integers
    encodings: tuple[OneHot | Lookup, ...]
    selected: Integers | None = None

    def apply(self, matrix: Floats) -> Floats:
        """The prepared rows. Where nothing changes, this is the very matrix that was given."""
        plain = not (self.steps or len(self.flagged) or self.encodings) and self.selected is None
        if plain and len(self.numbers) == matrix.shape[1]:
            return _filled(self.filling, matrix)
        step = max(CELLS_AT_ONCE // max(matrix.shape[1], 1), 1)
        first = self._apply(matrix[:step])
        if len(matrix) <= step:
            return first
        prepared = np.empty((len(matrix), first.shape[1]))
        prepared[:step] = first
        for start in range(step, len(matrix), step):
            prepared[start : start + step] = self._apply(matrix[start : start + step])
        return prepared

    def _apply(self, matrix: Floats) -> Floats:
        filled = _filled(self.filling, matrix)
        numbers = apply_steps(self.steps, filled.take(self.numbers, axis=1))
        flags = np.isnan(matrix.take(self.flagged, axis=1))
        prepared = np.hstack([numbers, flags, *(each.apply(filled) for each in self.encodings)])
        return prepared if self.selected is None else prepared.take(self.selected, axis=1)


STORED = (
    *(Encoder, Feature, Preparation, Fill, Predict),
    *(Clip, Logarithm, Scale, Squash, Bins, Slots, OneHot, Lookup),
)


def learn_preparation(recipe: Recipe, sample: Sample, seed: int) -> tuple[Preparation, Sample]:
    """The steps, and the sample that a model fits on: rows removed, target encoding cross-fitted, new kinds."""
    sample = fitting_rows(recipe, sample)
    incomplete = np.isnan(sample.matrix.min(axis=0, initial=0))  # one blank makes the minimum blank
    used = ~incomplete if recipe.missing == "drop_columns" else np.ones_like(incomplete)
    if len(used) and not used.any():
        raise InputError("--missing drop_columns leaves no column: each has a blank. Try --missing median.")
    is_number = sample.kinds.levels == 0
    numbers, coded = np.flatnonzero(used & is_number), np.flatnonzero(used & ~is_number)
    flagged = np.flatnonzero(incomplete & is_number & (recipe.missing == "flag"))

    few = sample.at_most(ROWS_TO_LEARN_FROM, seed)
    filling = learn_filling(recipe.missing, few, incomplete)
    steps = learn_numbers(recipe, _filled(filling, few.matrix).take(numbers, axis=1), few.weight)
    encoded = []
    if len(coded):
        fills_codes = recipe.missing in ("most_frequent", "predict")
        filled = replace(sample, matrix=_filled(filling, sample.matrix)) if fills_codes else sample
        encoded = learn_categories(recipe.encode, count_levels(filled, coded), filled, seed)
    preparation = Preparation(filling, numbers, steps, flagged, tuple(each.step for each in encoded))

    matrix = preparation.apply(sample.matrix)
    if encoded and (fitting := encoded[-1].fitting) is not None:
        matrix[:, -fitting.shape[1] :] = fitting
    columns = np.concatenate([numbers, flagged, *(each.columns for each in encoded)])
    codes = np.concatenate([np.zeros(len(numbers) + len(flagged), np.int64), *(each.codes for each in encoded)])
    sample = replace(sample, matrix=matrix, kinds=Kinds(codes, sample.kinds.source[columns]))
    if recipe.select == "none":
        return preparation, sample
    selected = select_columns(recipe, sample.at_most(ROWS_TO_LEARN_FROM, seed), seed)
    sample = replace(sample, matrix=matrix.take(selected, axis=1), kinds=sample.kinds.take(selected))
    return replace(preparation, selected=selected), sample


def _filled(filling: tuple[Fill | Predict, ...], matrix: Floats) -> Floats:
    for step in filling:
        matrix = step.apply(matrix)
    return matrix

"""Bounds for a single row's number, from the errors that the winner made on held-out rows."""

import math
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats
from heldout.errors import InputError

MOST_ERRORS = 2000


@dataclass(frozen=True)
class Conformal:
    """`errors` are absolute and ascending. Of many, evenly spaced ones are kept, each the largest of its stretch."""

    errors: Floats
    floor: float | None

    def supports(self, level: float) -> bool:
        return 0 < level <= len(self.errors) / (len(self.errors) + 1)

    def bounds(self, predicted: Floats, level: float) -> tuple[Floats, Floats]:
        if not self.supports(level):
            count = len(self.errors)
            raise InputError(
                f"--interval {level} cannot be kept: this model's held-out errors support levels above 0 and up to "
                f"{math.floor(count / (count + 1) * 1000) / 1000}. Ask for a level in that range."
            )
        reach = self.errors[math.ceil(round((len(self.errors) + 1) * level, 9)) - 1]
        low = predicted - reach
        return low if self.floor is None else np.maximum(low, np.minimum(predicted, self.floor)), predicted + reach


def learn_conformal(truth: Floats, predicted: Floats) -> Conformal:
    errors = np.sort(np.abs(truth - predicted))
    kept = min(len(errors), MOST_ERRORS)
    return Conformal(errors[-(-np.arange(1, kept + 1) * len(errors) // kept) - 1], 0.0 if truth.min() >= 0 else None)

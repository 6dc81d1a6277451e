"""Bootstrap draws as weights: how often each row is in each resample."""

import math

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.metrics.predictions import Sampling


def draw_counts(n: int, sampling: Sampling, draws: int, rng: np.random.Generator) -> Floats:
    """(draws, n) counts from resampling whole groups, or else moving blocks of time, or else rows."""
    if sampling.independent:
        return draw_units(n, 1, draws, rng)
    units = sampling.moments if sampling.group is None else sampling.groups
    size = int(units.max()) + 1
    return draw_units(size, block_length(size) if sampling.group is None else 1, draws, rng).take(units, axis=1)


def block_length(moments: int) -> int:
    return max(1, int(math.sqrt(moments)))


def draw_units(size: int, length: int, draws: int, rng: np.random.Generator) -> Floats:
    """Draw runs of `length` units. Runs wrap round the end, so that the first and last are drawn as often as any."""
    picked = rng.integers(size, size=(draws, -(-size // length)))
    if length > 1:
        picked = (picked[..., None] + np.arange(length)).reshape(draws, -1)[:, :size] % size
    picked += np.arange(draws)[:, None] * size
    return np.bincount(picked.ravel(), minlength=draws * size).reshape(draws, size).astype(float)


def pooled_units(n: int, sampling: Sampling, most: int, rng: np.random.Generator) -> tuple[Integers, int]:
    """Each row's unit among at most `most`, and the run length to draw them in.

    Independent rows or groups are pooled at random and times in order, so resampling costs the same at any size.
    """
    if sampling.group is None and sampling.time is not None:
        size = int(sampling.moments.max()) + 1
        kept = min(size, most)
        return sampling.moments * kept // size, block_length(kept)
    size = n if sampling.group is None else int(sampling.groups.max()) + 1
    pools = np.arange(size) if size <= most else rng.integers(most, size=size, dtype=np.int32)
    return pools if sampling.group is None else pools[sampling.groups], 1

"""Splits of rows in time order: learn from the past, score on what came next."""

from itertools import pairwise

import numpy as np

from heldout.arrays import Array, Integers, Mask
from heldout.splits.layout import Layout, Split
from heldout.splits.shuffled import nearest_cuts

LEAST_LATER_SHARE = 1 / 3
LEAST_EARLIER_SHARE = 1 / 2


def windows(layout: Layout, shares: Array, sliding: bool, rng: np.random.Generator) -> list[Split]:
    """A split for each stretch of time that starts at one of the ascending `shares` of the rows.

    Cuts fall between distinct times, so there can be fewer windows than shares, or none.
    """
    assert layout.time is not None
    _, moment, sizes = np.unique(layout.time, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return []
    cuts = [*np.unique(nearest_cuts(sizes, shares)), len(sizes)]
    units = None if layout.group is None else layout.units()
    turns = None if units is None else rng.random(units.max() + 1)
    splits: list[Split] = []
    for begin, end in pairwise(cuts):
        earlier = (moment >= (begin - cuts[0] if sliding else 0)) & (moment < begin - layout.gap)
        later = (moment >= begin) & (moment < end)
        if units is not None and turns is not None:
            held = _held_groups(units, earlier, later, (turns + len(splits) * LEAST_LATER_SHARE) % 1)[units]
            earlier, later = earlier & ~held, later & held
        if earlier.any() and later.any():
            splits.append(Split(np.flatnonzero(earlier), np.flatnonzero(later), fold=len(splits)))
    return splits


def _held_groups(units: Integers, earlier: Mask, later: Mask, turns: Array) -> Mask:
    """Which groups are scored. A group that spans the cut goes to one side and loses its rows on the other.

    It goes where most of its rows are. In a panel that would leave nothing to score, so more groups take their
    turn until a fair share of the later rows is scored, for as long as training keeps its own share.
    """
    before, after = (np.bincount(units[side], minlength=len(turns)) for side in (earlier, later))
    held = (after > 0) & (before == 0)
    spanning = np.flatnonzero((after > 0) & (before > 0))
    mostly_later = after[spanning] > before[spanning]
    spanning = spanning[np.lexsort((turns[spanning], ~mostly_later))]
    scored_so_far = after[held].sum() + np.cumsum(after[spanning]) - after[spanning]
    wanted = max(mostly_later.sum(), (scored_so_far < LEAST_LATER_SHARE * after.sum()).sum())
    affordable = (np.cumsum(before[spanning]) <= (1 - LEAST_EARLIER_SHARE) * before.sum()).sum()
    held[spanning[: max(min(wanted, affordable), int(not held.any()))]] = True
    return held

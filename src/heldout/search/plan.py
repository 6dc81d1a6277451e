"""Every list of splits that a run will fit on. They depend on no prediction, so they are all made beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Integers
from heldout.splits.design import TIMELESS, Design, inner_folds, make_splits, subsample
from heldout.splits.layout import Layout, Split
from heldout.splits.shuffled import LeaveOneOut

VALIDATION, FINAL, PROBE, LEARNING = "validation", "final", "probe", "learning"
LEARNING_SHARES = (0.1, 0.25, 0.5)
FEWEST_LEARNING_ROWS = 8
INNER_FOLDS = 4


@dataclass(frozen=True)
class Plan:
    """`probes` are the few splits of the series `probed` on which the winner is examined, the most telling first.

    Under nested validation, "inner N" and "outer N" are the search and the final fit within outer fold N.
    """

    series: dict[str, Sequence[Split]]
    ordered: bool
    probed: str
    probes: Sequence[int]
    outer_folds: int


def make_plan(layout: Layout, design: Design, splits: Sequence[Split], seed: int, final_fits: int) -> Plan:
    ordered = layout.time is not None and design.validation not in TIMELESS
    series = {VALIDATION: splits, FINAL: [Split(np.arange(layout.size), np.arange(0))] * final_fits}
    probed = VALIDATION
    if isinstance(splits, LeaveOneOut):
        # One row at a time can show neither a learning curve nor what shuffling a column does.
        probed, series[PROBE] = PROBE, inner_folds(replace(layout, time=None), 3, seed)
    count = len(series[probed])
    probes = [count - 1] if ordered else list(range(min(count, 3 if layout.size < 1000 else 1)))
    series[LEARNING] = [
        replace(split, train=split.train[subsample(layout.take(split.train), share, seed)])
        for share in LEARNING_SHARES
        if share * len(series[probed][probes[0]].train) >= FEWEST_LEARNING_ROWS
        for split in (series[probed][index] for index in probes)
    ]
    outer = splits if design.validation == "nested" else []
    for index, split in enumerate(outer):
        within = layout.take(split.train)
        inner = Design("expanding" if ordered else "kfold", min(INNER_FOLDS, max(within.unit_count(), 2)))
        series[f"inner {index}"] = [_within(split.train, each) for each in make_splits(within, inner, seed)]
        series[f"outer {index}"] = [split]
    return Plan(series, ordered, probed, probes, len(outer))


def _within(rows: Integers, split: Split) -> Split:
    return replace(split, train=rows[split.train], validation=rows[split.validation])

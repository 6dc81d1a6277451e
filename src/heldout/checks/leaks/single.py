"""Single columns that give the target away, or nearly do. Each search yields the columns with its evidence."""

from collections.abc import Iterator
from math import lgamma, log

import numpy as np

from heldout.arrays import Array, Floats, Integers, Record
from heldout.checks.leaks.probe import Probe
from heldout.checks.values import ranks_of

Found = Iterator[tuple[list[str], Record]]

FEWEST_ROWS = 12
FEWEST_OF_A_CLASS = 5
FEWEST_TO_DETERMINE = 20
DETERMINED, OVERALL, EACH_DETERMINED = 0.985, 0.99, 0.95  # held-out recall: mean of classes, of rows, of each class
NEAR_COPY = 0.999
SUSPECT = 0.85
MOST_SUSPECTS = 3


def recodings(probe: Probe) -> Found:
    """Columns whose values line up with the target's: a copy, other labels or units, a log, bands of either."""
    if not probe.numeric:
        yield from (([name], {}) for name, values in probe.values.items() if _relabels(probe, values))
        return
    by_target = np.argsort(probe.truth, kind="stable")
    sorted_truth, strong = probe.truth[by_target], set(probe.strong)
    for name, values in probe.values.items():
        present = ~np.isnan(values[by_target])
        values, truth = values[by_target][present], sorted_truth[present]
        if len(values) < FEWEST_ROWS or not (name in strong or _may_line_up(values)):
            continue
        if _lines_up(probe, values, truth, probe.is_label(name)) or _near_copy(probe, name):
            yield [name], {}


def _relabels(probe: Probe, values: Floats) -> bool:
    """One value per class and one class per value, in the rows where the column is filled in."""
    present = ~np.isnan(values)
    truth, values = probe.truth[present], values[present]
    if len(truth) < FEWEST_ROWS or np.ptp(values[truth == truth[0]]):
        return False
    levels = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(levels)
    pairs = len(np.unique(levels * (truth.max() + 1) + truth))
    return pairs == len(sizes) == len(np.unique(truth)) and _no_accident(probe, sizes, labels=True)


def _may_line_up(values: Floats) -> bool:
    """A quick test in the target's order, for columns that are mostly blank or mostly one value."""
    steps = np.diff(values)
    return bool(np.count_nonzero(steps) < len(values) / 10 or steps @ steps < 0.2 * len(values) * values.var())


def _no_accident(probe: Probe, sizes: Integers, labels: bool) -> bool:
    """Whether sets of these sizes are too unlikely to fall into line by chance in any of the columns."""
    ways = lgamma(sizes.sum() + 1) - sum(lgamma(size + 1) for size in sizes[sizes > 1].tolist())
    ways = ways * probe.units / probe.layout.size - (lgamma(len(sizes) + 1) if labels else 0)
    return ways > 9 + log(len(probe.columns))


def _lines_up(probe: Probe, values: Floats, truth: Floats, labels: bool) -> bool:
    """Whether sorting the rows by the target sorts the column too. `truth` is ascending."""
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    means = np.bincount(level, truth) / sizes
    if labels:
        values = means[level]
    elif means[0] > means[-1]:
        values = -values
    order = np.lexsort((values, truth))
    values, level = values[order], level[order]
    if np.count_nonzero(values != np.sort(values)) > 0.01 * (len(values) - sizes.max()):
        return False
    steps, truth_sizes = np.unique(truth, return_counts=True)
    coarser = sizes if len(sizes) < len(steps) else truth_sizes
    if len(coarser) < 2 or not _no_accident(probe, coarser, labels):
        return False
    return len(sizes) >= len(steps) or _cut_from_target(level, truth, means, np.diff(steps).min())


def _cut_from_target(level: Integers, truth: Floats, means: Floats, least_step: float) -> bool:
    """Bands cut from the target touch, and are crowded up to the cut. A huge honest effect leaves tails and room."""
    off = np.abs(truth - means[level])
    spreads = np.sqrt(np.bincount(level, off**2) / np.bincount(level))
    # One side is a single value, as where a flag says whether an amount is zero.
    if (np.bincount(level)[spreads < 1e-9 * np.ptp(truth)] >= FEWEST_OF_A_CLASS).any():
        return True
    cuts = np.flatnonzero(np.diff(level))
    room = np.median(np.diff(truth)[cuts])
    reach = off / np.maximum(spreads[level], 1e-300)
    crowded = np.median(np.minimum(reach[cuts], reach[cuts + 1])) <= 2.1
    return bool(room <= 1.01 * least_step or (crowded and room <= min(100 / len(truth), 0.5) * spreads.max()))


def _near_copy(probe: Probe, name: str) -> bool:
    """The target with a little rounding or noise, or with a few rows wrong."""
    values = probe.guesses(name) if probe.is_label(name) else probe.values[name]
    present = ~np.isnan(values)
    if present.sum() * probe.units / probe.layout.size < 2 * FEWEST_ROWS:
        return False
    own, truth = ranks_of(values[present]), ranks_of(probe.truth[present])
    apart = min(own - truth, 1 - own - truth, key=lambda each: each @ each)
    apart = np.sort(np.abs(apart))[: int(DETERMINED * len(apart))]
    error = apart @ apart / len(apart)
    # Yesterday's value of a slow series is this close too, but no closer than the row before is.
    return bool(error < (1 - NEAR_COPY) * truth.var() and error <= 0.1 * _step_between_rows(probe))


def _step_between_rows(probe: Probe) -> float:
    layout = probe.layout
    keys = [each for each in (np.arange(layout.size), layout.time, layout.group) if each is not None]
    steps = np.diff(probe.ranks[np.lexsort(keys)])
    sorted_by_target = (steps >= 0).all() or (steps <= 0).all()
    # A sample skips rows, and the steps of a wandering series grow with the rows skipped.
    return 1.0 if sorted_by_target else float(np.mean(np.sort(steps**2)[: int(DETERMINED * len(steps))])) * probe.share


def _set_by_class(probe: Probe) -> list[str]:
    """The columns that have one value in each class, and not the same in all."""
    if (
        probe.numeric
        or (sizes := np.bincount(probe.truth)).max() < FEWEST_TO_DETERMINE
        or probe.units < 10 * len(sizes)
    ):
        return []
    order = np.argsort(probe.truth)
    same_class = np.diff(probe.truth[order]) == 0
    steps = ((name, np.diff(values[order]) != 0) for name, values in probe.values.items())
    return [name for name, changes in steps if changes.any() and not changes[same_class].any()]


def indicators(probe: Probe) -> Found:
    """Columns that follow from the class and together spell it out, as one yes/no column per class does."""
    if names := _set_by_class(probe):
        rows = np.unique(probe.truth, return_index=True)[1]
        if len(np.unique([probe.values[name][rows] for name in names], axis=1).T) == len(rows):
            yield names, {}


def _recalls(probe: Probe, name: str) -> tuple[Floats, Integers]:
    """The share of each class that the column gets right on held-out rows, and the class's size."""
    sizes = np.bincount(probe.truth)
    right = np.bincount(probe.truth, probe.guesses(name) == probe.truth)
    judged = sizes >= FEWEST_OF_A_CLASS
    return right[judged] / sizes[judged], sizes[judged]


def determiners(probe: Probe) -> Found:
    """Columns that alone tell every class in about 99% of held-out rows."""
    for name in () if probe.numeric else probe.strong:
        recalls, sizes = _recalls(probe, name)
        if len(sizes) < 2 or min(np.sort(sizes)[-2], probe.units / 2) < FEWEST_TO_DETERMINE:
            continue
        # In a small class, the one row nearest to a threshold is already several per cent.
        each = (recalls + 1 / sizes).min() >= EACH_DETERMINED
        overall = max(recalls.mean() / DETERMINED, np.average(recalls, weights=sizes) / OVERALL) >= 1
        if each and (overall or _parts_classes(probe.values[name], probe.truth)):
            yield [name], {"share": round(float(recalls.mean()), 4)}


def _parts_classes(values: Floats, truth: Array) -> bool:
    """Whether thresholds part the classes without a single error."""
    order = np.argsort(values)
    changes = np.diff(truth[order]) != 0
    return changes.sum() == len(np.unique(truth)) - 1 and bool((np.diff(values[order])[changes] > 0).all())


def strength(probe: Probe, name: str) -> float:
    """How much of the target a column tells on held-out rows: 0 is nothing and 1 is all."""
    if not probe.numeric:
        recalls, _ = _recalls(probe, name)
        return float((recalls.sum() - 1) / (len(recalls) - 1)) if len(recalls) > 1 else 0.0
    told = 1 - np.mean((probe.guesses(name) - probe.truth) ** 2) / max(probe.truth.var(), 1e-300)
    values = probe.values[name]
    if probe.is_label(name) or np.isnan(values).mean() > 0.5:
        return float(told)
    # A straight line is steadier than neighbours are, where it fits.
    own, truth = (each - each.mean() for each in (values[~np.isnan(values)], probe.truth[~np.isnan(values)]))
    return float(max(told, (own @ truth) ** 2 / max((own @ own) * (truth @ truth), 1e-300)))


def _betrays_a_class(probe: Probe, name: str) -> bool:
    """Whether a value marks most rows of the rarer class and next to no others, as a cancellation reason does."""
    if probe.numeric or probe.truth.max() != 1 or (counts := np.bincount(probe.truth)).min() < FEWEST_TO_DETERMINE:
        return False
    rarer = counts.argmin() if counts[0] != counts[1] else 1
    flagged = np.bincount(probe.truth[probe.guesses(name) == rarer], minlength=2) / counts
    return bool(flagged[rarer] >= 0.5 and flagged[1 - rarer] <= 0.002)


def suspects(probe: Probe, names: list[str], others: bool) -> dict[str, float]:
    """The few columns that come close to giving the target away. Where many do, the task is simply easy.

    Unless there are `others`, one of `names` must remain to score without the suspects.
    """
    among = set(names) if probe.layout.size >= 2 * FEWEST_ROWS else set()
    found, follows = {}, _set_by_class(probe)
    for name in (name for name in dict.fromkeys([*follows, *probe.strong]) if name in among):
        if (told := strength(probe, name)) >= SUSPECT or name in follows or _betrays_a_class(probe, name):
            found[name] = told
            if len(found) > MOST_SUSPECTS:
                return {}
    return found if others or len(found) < len(names) else {}

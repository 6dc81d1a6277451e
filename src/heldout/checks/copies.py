"""Rows that are copies of one another, as opposed to rows that happen to agree."""

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Integers, Mask
from heldout.findings import Rule
from heldout.metrics.ranking import evenly

COPIES = Rule(
    code="copies",
    severity="info",
    when="Some rows repeat others in every input column, more often than chance explains.",
    message="{rows:,} of {total:,} rows are copies of other rows. Each stays on the same side of every split as its "
    "original, so that no model is scored on a row it has seen.",
    remedy="Remove the copies if they are a mistake. If they are separate cases, pass --group none.",
)
COPIES_LEFT_OUT = Rule(
    code="copies_left_out",
    severity="warning",
    when="Copies, with the same target, link so many groups that those cannot all stay on one side of a split.",
    message='{rows:,} of {total:,} rows are copies of rows with another "{column}". They were left out, so that no '
    "model is scored on a row it has seen.",
    remedy="Check why the same row stands under several groups, and remove the copies that are a mistake.",
)
COPIES_CROSS = Rule(
    code="copies_cross",
    severity="warning",
    when="Many groups share the same inputs, and either their targets differ or most groups consist of such rows.",
    message='{rows:,} of {total:,} rows have the same inputs as a row with another "{column}". Groups stay whole, so '
    "these rows can fall on both sides of a split: the scores hold for new groups, not for new inputs.",
    remedy="If they are copies, remove them. If every group is measured at the same inputs, nothing is wrong.",
)

SAME_TARGET = 0.9
SMALL_CLUSTER = 10
MOST_COLUMNS = 24
SAMPLE_ROWS = 5_000
TIMES_CHANCE = 4
MANY = 0.015  # of the distinct rows
LIKELY, UNLIKELY = 0.5, 0.002  # twins that chance would give one row


def first_alike(frame: pl.DataFrame) -> Integers:
    """For each row, the position of the first row that equals it."""
    hashes = frame.hash_rows().to_numpy()
    if np.diff(np.sort(hashes)).all():
        return np.arange(frame.height)
    _, first, cluster = np.unique(hashes, return_index=True, return_inverse=True)
    return first[cluster]


def find_originals(inputs: pl.DataFrame, size: int) -> Integers:
    """For each of the `size` rows, the position of the row that it is a copy of, or else its own."""
    own = np.arange(size)
    if inputs.width < 2:
        return own
    first = first_alike(inputs)
    sizes = np.bincount(first, minlength=size)
    clusters = np.flatnonzero(sizes > 1)
    if len(clusters):
        clusters = clusters[~_very_large(sizes[clusters], size)]
    if not len(clusters):
        return own
    distinct = np.flatnonzero(sizes)
    sample = distinct[evenly(len(distinct), SAMPLE_ROWS)]
    chance = _twins_by_chance(inputs, np.concatenate([clusters, sample]), sizes)
    copied = np.zeros(size, bool)
    copied[clusters] = _beyond_chance(chance[: len(clusters)], chance[len(clusters) :], len(distinct) / len(sample))
    return np.where(copied[first], first, own)


def _very_large(sizes: Integers, rows: int) -> Mask:
    """A cluster far larger than the others is a default, such as all zeros, and not a copied case."""
    typical = np.sort(sizes)[(len(sizes) - 1) // 2] if len(sizes) > 2 else 1
    return sizes > max(SMALL_CLUSTER, min(SMALL_CLUSTER * typical, rows / 10))


def _twins_by_chance(inputs: pl.DataFrame, rows: Integers, sizes: Integers) -> Floats:
    """How many equal rows each of `rows` would have by chance.

    Multiplying the values' frequencies assumes independent columns and so says too few. Near misses correct that:
    where rows agree by chance in every column, others agree in all columns but one.
    """
    total, size = inputs.height, sizes[rows]
    names = [inputs.columns[each] for each in evenly(inputs.width, MOST_COLUMNS)]
    hashes = [inputs[name].hash(seed).to_numpy() for seed, name in enumerate(names)]
    whole = np.sum(hashes, axis=0, dtype=np.uint64)
    if len(names) < inputs.width:
        whole += inputs.drop(names).hash_rows().to_numpy()
    independent, near = np.full(len(rows), total - 1.0), np.zeros(len(rows))
    for column in hashes:
        sharing = _occurrences(column, rows)
        independent *= (np.maximum(sharing - 1, 0.5)) / (total - 1)
        misses = _occurrences(whole - column, rows) - size
        near = np.maximum(near, misses * (sharing - size) / np.maximum(total - sharing, 1))
    return np.maximum(independent, near)


def _occurrences(values: Array, rows: Integers) -> Integers:
    ordered, order = np.sort(values), np.argsort(values[rows])
    wanted, counts = values[rows][order], np.empty(len(rows), np.intp)
    counts[order] = np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted)
    return counts


def _beyond_chance(clusters: Floats, sample: Floats, scale: float) -> Mask:
    """The clusters up to the highest level of chance at which there are clearly too many of them."""
    for limit in (LIKELY, UNLIKELY):
        seen = clusters < limit
        expected = sample[sample < limit].sum() * scale / 2
        # A few improbable clusters beside probable ones are the tail of the same coincidences.
        many = seen.sum() >= max(MANY * len(sample) * scale, (~seen).sum() / 4)
        alone = limit == LIKELY and seen.sum() > 2 * (~seen).sum()
        if seen.sum() > TIMES_CHANCE * (expected + np.sqrt(expected)) and (many or alone):
            return seen
    return np.zeros(len(clusters), bool)


def tie(group: Integers | None, originals: Integers) -> Integers | None:
    """Group codes that also hold copies together. Groups that share a copied row merge, unless too many would."""
    copies = np.flatnonzero(originals != np.arange(len(originals)))
    if not len(copies):
        return group
    if group is None:
        return originals
    ends = group[copies], group[originals[copies]]
    label = np.arange(group.max() + 1)
    while (label[ends[0]] != label[ends[1]]).any():
        left, right = label[ends[0]], label[ends[1]]
        np.minimum.at(label, np.maximum(left, right), np.minimum(left, right))
        while (label != label[label]).any():
            label = label[label]
    merged = label[group]
    return merged if np.bincount(merged).max() <= max(len(group) / 4, np.bincount(group).max()) else group


def can_leave_out(crossing: Mask, originals: Integers, group: Integers, truth: Array) -> bool:
    """Whether copies in other groups are mere repeats. Where all subjects get the same tasks, they are the data."""
    repeats = np.mean(truth[crossing] == truth[originals[crossing]]) >= SAME_TARGET
    return bool(repeats and 2 * len(np.unique(group[~crossing])) > len(np.unique(group)))


def once_each(frame: pl.DataFrame, first: Integers) -> pl.DataFrame:
    """Without the rows that repeat an earlier one. `first` gives the position of each row's first occurrence."""
    is_first = first == np.arange(len(first))
    return frame if is_first.all() or not frame.width else frame.filter(is_first)


def count_repeats(first: Integers) -> int:
    return int(np.count_nonzero(first != np.arange(len(first))))

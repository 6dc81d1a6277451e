"""The segments of the table on which the winner's held-out predictions are worst."""

from collections.abc import Iterator, Sequence

import numpy as np

from heldout.arrays import Floats, Mask, Record
from heldout.features.encoder import Encoder, Feature
from heldout.features.sample import some_rows
from heldout.messages import say
from heldout.search.leaderboard import Board

MOST_COLUMNS, MOST_SLICES, MOST_LEVELS = 10, 6, 8
FEWEST_ROWS, FEWEST_OF_A_CLASS, SMALLEST_SHARE = 30, 5, 0.02
MOST_ROWS = 30_000


def weakest_slices(board: Board, matrix: Floats, encoder: Encoder, columns: Sequence[str]) -> list[Record]:
    """The worst segment of each of the first few `columns`, worst first."""
    pool, objective = board.pool, board.pool.objective
    assert board.winner.predictions is not None
    entries = pool.repeats[0][some_rows(len(pool.repeats[0]), MOST_ROWS, pool.seed)]
    predictions = board.winner.predictions.take(entries)
    overall, fewest = objective.metric.value(predictions), max(FEWEST_ROWS, SMALLEST_SHARE * len(entries))
    found = []
    for index, feature in enumerate(encoder.features):
        if feature.column not in columns[:MOST_COLUMNS] or feature.part not in ("number", "category"):
            continue
        segments = [
            (objective.metric.value(predictions.take(np.flatnonzero(inside))), name, int(inside.sum()))
            for name, inside in _segments(feature, matrix[pool.rows[entries], index])
            if inside.sum() >= fewest
            and (
                predictions.task != "binary"
                or np.bincount(predictions.truth[inside], minlength=2).min() >= FEWEST_OF_A_CLASS
            )
        ]
        worse = [each for each in segments if -np.inf < objective.merit(each[0]) < objective.merit(overall)]
        if worse:
            value, name, rows = min(worse, key=lambda each: objective.merit(each[0]))
            found.append({"column": feature.column, "segment": name, "rows": rows, "value": value, "overall": overall})
    return sorted(found, key=lambda record: objective.merit(record["value"]))[:MOST_SLICES]


def _segments(feature: Feature, values: Floats) -> Iterator[tuple[str, Mask]]:
    blank = np.isnan(values)
    yield say("(blank)"), blank
    levels, counts = np.unique(values[~blank], return_counts=True)
    if feature.part == "category" or len(levels) <= MOST_LEVELS:
        for level in levels[np.argsort(-counts, kind="stable")[: 3 * MOST_LEVELS]]:
            yield feature.labels[int(level)] if feature.labels else f"{level:.10g}", values == level
        return
    edges = np.unique(np.quantile(values[~blank], (0.25, 0.5, 0.75), method="lower"))
    for low, high in zip([-np.inf, *edges], [*edges, np.inf], strict=True):
        inside = (values > low) & (values <= high)
        if inside.any():
            yield (
                say("{low} to {high}", low=f"{values[inside].min():.10g}", high=f"{values[inside].max():.10g}"),
                inside,
            )

"""What a table holds: figures for every column, and chart data whose size is bounded for any table."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from heldout.arrays import Array, Floats, Record
from heldout.checks.profile.columns import describe
from heldout.checks.profile.relations import association, correlations
from heldout.checks.values import is_constant, numbers_of, ranks_of
from heldout.features.sample import some_rows
from heldout.tables.table import Column
from heldout.tables.target import Target

CHARTED_COLUMNS = 60
CORRELATED_COLUMNS = 30
PAIRED_COLUMNS, POINTS = 5, 400
MOST_THREADS = 4  # each holds a few copies of a column
RELATION_ROWS = 50_000  # a correlation from this many rows is within 0.01 of that from all


def profile(
    frame: pl.DataFrame,
    columns: Sequence[Column],
    target: Target | None = None,
    truth: Array | None = None,
    seed: int = 0,
) -> tuple[list[Record], Record]:
    """(a record per column, chart data). `truth` is the encoded target of the rows where it is not blank."""
    labelled = np.arange(frame.height)
    if target is not None and truth is not None and len(truth) < frame.height:
        labelled = np.flatnonzero(frame[target.name].is_not_null().to_numpy())
    chosen = some_rows(len(labelled), RELATION_ROWS, seed)
    sample = frame if len(chosen) == frame.height else frame[labelled[chosen]]
    others = [each for each in columns if target is None or each.name != target.name]
    relations: dict[str, Record] = {each.name: dict.fromkeys(("association", "correlation")) for each in columns}
    if target is not None and truth is not None:
        relations |= _relations(sample, others, target, truth[chosen])
    ranked = sorted(
        (each.name for each in others if frame[each.name].count()),
        key=lambda name: (is_constant(frame[name].drop_nulls()), -(relations[name]["association"] or 0)),
    )
    described = _described(frame, columns, ranked[:CHARTED_COLUMNS])
    records = {name: figures | relations[name] for name, (figures, _) in described.items()}
    numbers = [name for name in ranked if records[name]["type"] == "number" and records[name]["distinct"] > 1]
    # Points show little of a column with a few values.
    paired = sorted(numbers, key=lambda name: records[name]["distinct"] <= 10)[:PAIRED_COLUMNS]
    shown = some_rows(sample.height, POINTS, seed)
    return list(records.values()), {
        "rows": frame.height,
        "columns": [described[name][1] for name in ranked[:CHARTED_COLUMNS]],
        "correlation": _heat_map(sample, numbers[:CORRELATED_COLUMNS]),
        "points": {
            "columns": {name: sample[name].gather(shown).to_list() for name in paired},
            "target": None if target is None or truth is None else target.decode(truth[chosen[shown]]).to_list(),
        },
        "target": None if target is None or truth is None else _target_chart(target, truth),
    }


def _described(
    frame: pl.DataFrame, columns: Sequence[Column], drawn: list[str]
) -> dict[str, tuple[Record, Record | None]]:
    """Most of the time goes into sorting, during which NumPy lets other threads run."""
    with ThreadPoolExecutor(min(pl.thread_pool_size(), MOST_THREADS) if frame.height > RELATION_ROWS else 1) as pool:
        found = pool.map(lambda each: describe(frame[each.name], each.type, each.name in drawn), columns)
        return {each.name: own for each, own in zip(columns, found, strict=True)}


def _relations(sample: pl.DataFrame, columns: list[Column], target: Target, truth: Array) -> dict[str, Record]:
    # Ranks, so that a few extreme targets do not decide the order of the columns.
    goal = ranks_of(truth) if target.task == "regression" else truth
    found = {each.name: {"association": association(sample[each.name], goal), "correlation": None} for each in columns}
    numbers = [each.name for each in columns if each.type == "number" and target.task != "multiclass"]
    for start in range(0, len(numbers), CORRELATED_COLUMNS):
        batch = numbers[start : start + CORRELATED_COLUMNS]
        values = _plain(correlations(truth[:, None].astype(float), _matrix(sample, batch)))[0]
        for name, value in zip(batch, values, strict=True):
            found[name]["correlation"] = value
    return found


def _heat_map(sample: pl.DataFrame, names: list[str]) -> Record:
    if not names:
        return {"columns": [], "values": []}
    matrix = _matrix(sample, names)
    with threadpool_limits(1, "blas"):  # on a busy machine, its threads wait for each other longer than they work
        return {"columns": names, "values": _plain(correlations(matrix, matrix))}


def _matrix(sample: pl.DataFrame, names: list[str]) -> Floats:
    return np.array([numbers_of(sample[name]) for name in names]).T


def _plain(values: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(each) else each for each in row] for row in values.round(6).tolist()]


def _target_chart(target: Target, truth: Array) -> Record | None:
    if target.task == "regression":
        return describe(pl.Series(target.name, truth), "number", True)[1]
    counts = np.bincount(truth, minlength=len(target.classes)).tolist()
    levels = {"labels": [str(each) for each in target.classes], "counts": counts, "other": 0}
    return {"name": target.name, "type": "category", "levels": levels}

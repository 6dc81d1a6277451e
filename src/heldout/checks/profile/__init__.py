"""What a table holds: figures for every column, and chart data whose size is bounded for any table."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Record
from heldout.checks.profile.columns import chart, describe
from heldout.checks.profile.relations import association, correlations
from heldout.checks.values import numbers_of, ranks_of
from heldout.features.sample import some_rows
from heldout.tables.table import Column
from heldout.tables.target import Target

CHARTED_COLUMNS = 60
CORRELATED_COLUMNS = 30
PAIRED_COLUMNS, POINTS = 5, 400
RELATION_ROWS = 50_000  # a correlation from this many rows is within 0.01 of that from all


def profile(
    frame: pl.DataFrame,
    columns: Sequence[Column],
    target: Target | None = None,
    truth: Array | None = None,
    seed: int = 0,
) -> tuple[list[Record], Record]:
    """(a record per column, chart data). `truth` is the encoded target of the rows where it is not blank."""
    records: list[Record] = [
        describe(frame[each.name], each) | dict.fromkeys(("association", "correlation")) for each in columns
    ]
    labelled = np.arange(frame.height)
    if target is not None and truth is not None and len(truth) < frame.height:
        labelled = np.flatnonzero(frame[target.name].is_not_null().to_numpy())
    chosen = some_rows(len(labelled), RELATION_ROWS, seed)
    sample = frame if len(chosen) == frame.height else frame[labelled[chosen]]
    if target is not None and truth is not None:
        _relate([each for each in records if each["name"] != target.name], sample, target, truth[chosen])

    others = [each for each in records if each["distinct"] and (target is None or each["name"] != target.name)]
    ranked = sorted(others, key=lambda each: (each["distinct"] == 1, -(each["association"] or 0)))
    numbers = [each for each in ranked if each["type"] == "number" and each["distinct"] > 1]
    # Points show little of a column with a few values.
    paired = sorted(numbers, key=lambda each: each["distinct"] <= 10)[:PAIRED_COLUMNS]
    shown = some_rows(sample.height, POINTS, seed)
    return records, {
        "rows": frame.height,
        "columns": [
            chart(frame[each["name"]], Column(each["name"], each["type"])) for each in ranked[:CHARTED_COLUMNS]
        ],
        "correlation": _heat_map(sample, [each["name"] for each in numbers[:CORRELATED_COLUMNS]]),
        "points": {
            "columns": {each["name"]: sample[each["name"]].gather(shown).to_list() for each in paired},
            "target": None if target is None or truth is None else target.decode(truth[chosen[shown]]).to_list(),
        },
        "target": None if target is None or truth is None else _target_chart(target, truth),
    }


def _relate(records: list[Record], sample: pl.DataFrame, target: Target, truth: Array) -> None:
    # Ranks, so that a few extreme targets do not decide the order of the columns.
    goal = ranks_of(truth) if target.task == "regression" else truth
    for record in records:
        record["association"] = association(sample[record["name"]], goal)
    numbers = [each for each in records if each["type"] == "number" and target.task != "multiclass"]
    for start in range(0, len(numbers), CORRELATED_COLUMNS):
        batch = numbers[start : start + CORRELATED_COLUMNS]
        found = correlations(truth[:, None].astype(float), _matrix(sample, [each["name"] for each in batch]))
        for record, value in zip(batch, _plain(found)[0], strict=True):
            record["correlation"] = value


def _heat_map(sample: pl.DataFrame, names: list[str]) -> Record:
    if not names:
        return {"columns": [], "values": []}
    matrix = _matrix(sample, names)
    return {"columns": names, "values": _plain(correlations(matrix, matrix))}


def _matrix(sample: pl.DataFrame, names: list[str]) -> Floats:
    return np.array([numbers_of(sample[name]) for name in names]).T


def _plain(values: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(each) else each for each in row] for row in values.round(6).tolist()]


def _target_chart(target: Target, truth: Array) -> Record:
    if target.task == "regression":
        return chart(pl.Series(truth), Column(target.name, "number"))
    counts = np.bincount(truth, minlength=len(target.classes)).tolist()
    levels = {"labels": [str(each) for each in target.classes], "counts": counts, "other": 0}
    return {"name": target.name, "type": "category", "levels": levels}

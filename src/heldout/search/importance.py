"""Which columns the winner leans on: what its score on held-out rows loses when one is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Floats, Integers, Record
from heldout.features.sample import some_rows
from heldout.metrics.distributions import t_quantile
from heldout.metrics.resampling import draw_counts
from heldout.models.member import Inputs, Member, blended
from heldout.search.curves import probe_member
from heldout.search.leaderboard import Entry
from heldout.search.pool import sampling_of
from heldout.search.selection import REFIT_SHARE, Search
from heldout.search.workbench import Workbench

ROWS_IN_ALL = 8000
FEWEST_ROWS, MOST_ROWS = 200, 1500
MOST_COLUMNS = 40
COLUMNS_PER_TASK = 10
DRAWS = 20


@dataclass(frozen=True)
class Shuffle:
    """Score these rows once for each of these input columns, with that column shuffled."""

    members: Sequence[tuple[float, Member]]
    rows: Integers
    columns: Sequence[int]


def importance(search: Search, winner: Entry, names: Sequence[str]) -> list[Record]:
    """Largest first. Of many columns, only those that move most with the winner's predictions are shuffled."""
    workbench = search.runner.workbench
    fitted = [(weight, probe_member(search, entry)) for weight, entry in winner.members]
    members = [(weight, member) for weight, member in fitted if member]
    if not names or len(members) < len(fitted) or search.clock.left_until(REFIT_SHARE) < 0:
        return []
    held_out = workbench.series[search.plan.probed][search.plan.probes[0]].validation
    size = int(np.clip(ROWS_IN_ALL // len(names), FEWEST_ROWS, MOST_ROWS))
    rows = held_out[_with_every_class(workbench, held_out, size)]
    score = blended(members, workbench.inputs.take(rows))
    columns = _shortlist(workbench, rows, score, len(names))
    tasks = [
        Shuffle(members, rows, columns[at : at + COLUMNS_PER_TASK]) for at in range(0, len(columns), COLUMNS_PER_TASK)
    ]
    results = dict(search.runner.executor.run(_shuffled_scores, tasks))
    shuffled = [each for index in range(len(tasks)) for each in results[index]]

    objective, layout = workbench.objective.take(rows), workbench.sample.layout.take(rows)
    draws = draw_counts(len(rows), sampling_of(layout), DRAWS, np.random.default_rng(workbench.seed))
    counts, sign = np.vstack([np.ones(len(rows)), draws]), 1 if objective.metric.higher_is_better else -1
    intact = objective.metric.values(objective.at(score), counts)
    records = []
    for column, each in zip(columns, shuffled, strict=True):
        losses = sign * (intact - objective.metric.values(objective.at(each), counts))
        if np.isfinite(losses[0]) and len(known := losses[1:][np.isfinite(losses[1:])]) > 1:
            value, half = float(losses[0]), float(t_quantile(0.975, len(known) - 1) * known.std(ddof=1))
            records.append({"column": names[column], "value": value, "low": value - half, "high": value + half})
    return sorted(records, key=lambda record: -record["value"])


def _with_every_class(workbench: Workbench, rows: Integers, size: int) -> Integers:
    """A sample that keeps enough rows of a rare class for the metric to mean something."""
    chosen = some_rows(len(rows), size, workbench.seed)
    if workbench.sample.task != "binary":
        return chosen
    rarer = min(np.bincount(workbench.sample.truth[rows], minlength=2))
    return some_rows(len(rows), max(size, min(30 * len(rows) // max(rarer, 1), 10 * size)), workbench.seed)


def _shortlist(workbench: Workbench, rows: Integers, score: Floats, count: int) -> list[int]:
    if count <= MOST_COLUMNS:
        return list(range(count))
    # The spread of the predictions between the quarters of a column, or between its levels.
    matrix, kinds = workbench.sample.matrix[rows], workbench.sample.kinds
    centred = score.reshape(len(rows), -1) - score.mean(axis=0)
    ranks = (
        np.nan_to_num(matrix, nan=np.inf)[:, None, :] > np.sort(matrix, axis=0)[len(rows) * np.arange(1, 6) // 6]
    ).sum(axis=1)
    parts = np.where(kinds.levels > 0, np.nan_to_num(matrix, nan=-1) % 6, ranks)
    spread = sum(
        (((parts == part).T @ centred) ** 2).sum(axis=1) / np.maximum((parts == part).sum(axis=0), 1)
        for part in range(6)
    )
    strongest = np.zeros(count)
    np.maximum.at(strongest, kinds.source, spread)
    return sorted(np.argsort(-strongest, kind="stable")[:MOST_COLUMNS].tolist())


def _shuffled_scores(workbench: Workbench, task: Shuffle) -> list[Floats]:
    inputs, scores = workbench.inputs.take(task.rows), []
    order = np.random.default_rng(workbench.seed).permutation(len(task.rows))
    for column in task.columns:
        matrix = np.where(workbench.sample.kinds.source == column, inputs.matrix[order], inputs.matrix)
        frame = (
            None if inputs.frame is None else inputs.frame.with_columns(inputs.frame.to_series(column).gather(order))
        )
        scores.append(blended(task.members, Inputs(matrix, frame)))
    return scores

"""Training and validation scores against complexity and against the number of rows, and curves over one column."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Floats, Integers, Record
from heldout.features.sample import some_rows
from heldout.models.boosting import LightGBMTrees
from heldout.models.member import Inputs, Member
from heldout.search.leaderboard import Board, Entry
from heldout.search.plan import LEARNING
from heldout.search.selection import REFIT_SHARE, Search
from heldout.search.trial import Job
from heldout.search.workbench import Workbench

ROWS_PER_STAGE = 1500
NEAR_BEST = 0.02  # share of the way from the best point to the baseline
CURVES_DRAWN, POINTS_DRAWN = 5, 400


def probe_jobs(search: Search, entry: Entry) -> list[Job]:
    """An entry's fits on the splits where it is examined. Except under leave-one-out, they are done already."""
    assert entry.candidate is not None
    jobs = search.jobs(entry.candidate, search.plan.probed, REFIT_SHARE)
    return [jobs[index] for index in search.plan.probes]


def probe_member(search: Search, entry: Entry) -> Member | None:
    return search.runner.run("Examining the winner", probe_jobs(search, entry)[:1])[0].member


def learning_jobs(search: Search, winner: Entry) -> list[Job]:
    """The winner's heaviest member on growing parts of the training rows, and on all of them."""
    lead = winner.members[0][1]
    assert lead.candidate is not None
    parts = search.jobs(lead.candidate, LEARNING, REFIT_SHARE) if search.plan.series[LEARNING] else []
    return parts + probe_jobs(search, lead)


def learning_curve(search: Search, board: Board) -> list[Record]:
    """A size at which the model is wildly worse than the baseline is left out: it would flatten the rest."""
    merit = board.pool.objective.merit
    floor = merit(board.baseline.value) - abs(board.baseline.value)
    jobs, workbench = learning_jobs(search, board.winner), search.runner.workbench
    trials = search.runner.run("Examining the winner", jobs)
    points = np.full((len(jobs), 3), np.nan)
    for point, job, trial in zip(points, jobs, trials, strict=True):
        if not (trial.error or trial.out_of_time):
            split = workbench.series[job.series][job.splits.start]
            point[:] = len(split.train), trial.train, _value(workbench, split.validation, trial.score)
    sizes = points.reshape(-1, len(search.plan.probes), 3).mean(axis=1)
    return [
        {"rows": round(rows), "train": train, "validation": validation}
        for rows, train, validation in sizes.tolist()
        if merit(validation) >= floor
    ]


def complexity_curves(search: Search, board: Board) -> list[Record]:
    """From the leaderboard where a family was tried at several complexities, and from boosting's own rounds."""
    lines: dict[tuple[str, str], dict[float, Entry]] = defaultdict(dict)
    for entry in board.entries:
        setting = entry.candidate.family.complexity if entry.candidate and not entry.error else None
        if entry.candidate and setting and setting in entry.candidate.settings:
            lines[entry.family, setting].setdefault(entry.candidate.settings[setting], entry)
    curves = [
        _curve(board, family, setting, [(value, line[value].train, line[value].value) for value in sorted(line)])
        for (family, setting), line in lines.items()
        if len(line) > 1
    ]
    boosted = next((entry for entry in board.entries if entry.family == "boosting" and not entry.error), None)
    if boosted and (member := probe_member(search, boosted)) and isinstance(member.predictor, LightGBMTrees):
        curves.append(_curve(board, "boosting", "rounds", _rounds(search, member, member.predictor)))
    return [curve for curve in curves if len(curve["points"]) > 1]


def fitted_curves(search: Search, board: Board, column: str) -> Record:
    """Over one column of numbers: the best candidate, the simplest, the most complex and each family's best."""
    sample = search.runner.workbench.sample
    known = np.flatnonzero(~np.isnan(sample.matrix[:, 0]))
    shown = known[some_rows(len(known), POINTS_DRAWN, search.runner.workbench.seed)]
    x = sample.matrix[shown, 0]
    grid = np.union1d(np.linspace(x.min(), x.max(), 120), x if len(x) <= 120 else [])
    entries = [each for each in board.entries if each.candidate and each.candidate.recipe and not each.error]
    entries = [each for each in entries if each is not board.baseline]
    simplest_first = sorted(entries, key=lambda each: [own.name for own in search.candidates].index(each.name))
    families = [each.family for each in entries]
    leaders = [each for index, each in enumerate(entries) if each.family not in families[:index]]
    drawn = list(dict.fromkeys([*entries[:1], *simplest_first[:1], *simplest_first[-1:], *leaders]))
    members = [(each.name, probe_member(search, each)) for each in drawn[:CURVES_DRAWN]]
    return {
        "column": column,
        "points": [{"x": a, "y": b} for a, b in zip(x.tolist(), sample.truth[shown].tolist(), strict=True)],
        "curves": [
            {"name": name, "x": grid.tolist(), "y": member.score(Inputs(grid[:, None])).tolist()}
            for name, member in members
            if member
        ],
    }


def _rounds(search: Search, member: Member, trees: LightGBMTrees) -> list[tuple[float, float, float]]:
    workbench = search.runner.workbench
    split = workbench.series[search.plan.probed][search.plan.probes[0]]
    sides = []
    for side in (split.train, split.validation):
        rows = side[some_rows(len(side), ROWS_PER_STAGE, workbench.seed)]
        stages = trees.stages(member.prepared(workbench.inputs.take(rows)))
        sides.append({rounds: _value(workbench, rows, member.finish(output)) for rounds, output in stages})
    return [(rounds, train, sides[1][rounds]) for rounds, train in sides[0].items()]


def _curve(board: Board, family: str, setting: str, points: Sequence[tuple[float, float, float]]) -> Record:
    """The best zone is the stretch around the best point; all before it underfits and all after it overfits."""
    merit = board.pool.objective.merit
    points = [point for point in points if np.isfinite(point[2])]
    merits = merit(np.array([point[2] for point in points]))
    best = merits.max(initial=-np.inf)
    near = np.flatnonzero(merits >= best - NEAR_BEST * abs(best - merit(board.baseline.value)))
    records = [
        {
            "value": value,
            "train": train,
            "validation": validation,
            "zone": "underfit" if index < near[0] else "overfit" if index > near[-1] else "best",
        }
        for index, (value, train, validation) in enumerate(points)
    ]
    return {"family": family, "setting": setting, "points": records}


def _value(workbench: Workbench, rows: Integers, score: Floats) -> float:
    objective = workbench.objective.take(rows)
    return objective.metric.value(objective.at(score))

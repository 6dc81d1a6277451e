"""The one function that fits a candidate on a split. Threads and cluster workers call the same one."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.features.sample import some_rows
from heldout.messages import say
from heldout.models.boosting import Boosted
from heldout.models.candidates import Candidate
from heldout.models.linear import Linear
from heldout.models.member import Member, fit_member
from heldout.search.executors import stopping
from heldout.search.workbench import Workbench, blanked

SPLITS_WITH_TRAINING_SCORE = 5
ROWS_FOR_TRAINING_SCORE = 4000


@dataclass(frozen=True)
class Job:
    """Fit a candidate on some splits of a series: one, or a batch where there is a split per row.

    A job that has not begun by `deadline` is given up. A fit that grows in steps stops there, or after `allowance`
    seconds.
    """

    candidate: Candidate
    series: str
    splits: range
    keep: bool = False
    deadline: float = np.inf
    allowance: float = np.inf

    @property
    def name(self) -> str:
        return repr((self.candidate.name, self.candidate.settings, self.candidate.without, self.series, self.splits))


@dataclass(frozen=True)
class Trial:
    """Scores for the validation rows, in the order of the splits, and the metric on the rows that were fitted."""

    score: Floats = field(default_factory=lambda: np.empty(0))
    train: float = np.nan
    seconds: float = 0.0
    member: Member | None = None
    error: str | None = None
    out_of_time: bool = False
    rounds: int = 0  # where boosting stopped


def run_job(workbench: Workbench, job: Job) -> Trial:
    started, cut_short = time.time(), False

    def enough() -> bool:
        nonlocal cut_short
        cut_short = stopping() or time.time() > min(job.deadline, started + job.allowance)
        return cut_short

    scores, train, member = [], np.nan, None
    try:
        for index in job.splits:
            if stopping() or time.time() > job.deadline:
                return Trial(error=say("Not finished within the time limit."), out_of_time=True)
            member, split = _fit(workbench, job, index, enough), workbench.series[job.series][index]
            if len(split.validation):
                scores.append(_score(workbench, job, member, split.validation))
                if index == job.splits.start and index < SPLITS_WITH_TRAINING_SCORE:
                    train = _training_score(workbench, job, member, split.train)
    except Exception as error:  # any failure of one candidate is its result, and the others go on
        cause = f"{type(error).__name__}: {error}".strip()[:400]
        return Trial(seconds=time.time() - started, error=say("Failed. {cause}", cause=cause))
    score = np.concatenate(scores) if scores else np.empty(0)
    rounds = member.predictor.rounds if member and isinstance(member.predictor, Boosted) else 0
    return Trial(score, train, time.time() - started, member if job.keep else None, None, cut_short, rounds)


def _fit(workbench: Workbench, job: Job, index: int, enough: Callable[[], bool]) -> Member:
    from sklearn import config_context

    preparation, sample = workbench.prepared(job.candidate, job.series, index)
    # Our own settings were checked at the door.
    with config_context(skip_parameter_validation=not job.candidate.family.external):
        return fit_member(job.candidate, preparation, sample, (workbench.seed + index) % 2**31, enough)


def _score(workbench: Workbench, job: Job, member: Member, rows: Integers) -> Floats:
    inputs = workbench.inputs.take(rows)
    if job.candidate.without:
        inputs = replace(inputs, matrix=blanked(inputs.matrix, job.candidate.without))
    score = member.score(inputs)
    if not np.isfinite(score).all():
        raise ArithmeticError("some predictions are not finite numbers")
    return score


def _training_score(workbench: Workbench, job: Job, member: Member, rows: Integers) -> float:
    measured = min(len(workbench.series[job.series]), SPLITS_WITH_TRAINING_SCORE)
    budget = ROWS_FOR_TRAINING_SCORE * (6 if isinstance(member.predictor, Linear) else 1)  # those predict quickly
    rows = rows[some_rows(len(rows), budget // measured, workbench.seed + job.splits.start)]
    objective = workbench.objective.take(rows)
    return objective.metric.value(objective.at(_score(workbench, job, member, rows)))

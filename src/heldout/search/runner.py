"""Run jobs on an executor, each at most once: finished ones are remembered, and journalled for a resumed run."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from heldout.models.candidates import Candidate
from heldout.search.executors import Executor
from heldout.search.journal import Journal
from heldout.search.leverage import is_exact, run_by_leverage
from heldout.search.trial import Job, Trial, run_job
from heldout.search.workbench import Workbench
from heldout.splits.shuffled import LeaveOneOut

WORTH_STORING = 0.01  # seconds; a quicker trial is as soon fitted again as read
SPLITS_PER_BATCH = 20


@dataclass(frozen=True)
class Runner:
    """`report(stage, done, total)` is told of every finished job."""

    workbench: Workbench
    executor: Executor
    journal: Journal
    report: Callable[[str, int, int], None] = lambda stage, done, total: None
    finished: dict[str, Trial] = field(default_factory=dict)

    def batches(self, candidate: Candidate, series: str) -> list[range]:
        """How a candidate's splits of a series are shared out among jobs."""
        count = len(self.workbench.series[series])
        if not isinstance(self.workbench.series[series], LeaveOneOut):
            step = 1
        else:
            step = count if is_exact(self.workbench, candidate) else SPLITS_PER_BATCH
        return [range(start, min(start + step, count)) for start in range(0, count, step)]

    def run(self, stage: str, jobs: Sequence[Job]) -> list[Trial]:
        for job in jobs:
            if job.name not in self.finished and (stored := self.journal.get(job.name)) is not None:
                self.finished[job.name] = stored
        waiting = list({job.name: job for job in jobs if job.name not in self.finished}.values())
        for done, (index, trial) in enumerate(self.executor.run(_work, waiting), len(jobs) - len(waiting) + 1):
            job = waiting[index]
            self.finished[job.name] = trial
            if trial.seconds > WORTH_STORING and not (
                trial.error or trial.out_of_time or job.candidate.family.external
            ):
                self.journal.put(job.name, trial)
            self.report(stage, done, len(jobs))
        return [self.finished[job.name] for job in jobs]


@dataclass(frozen=True)
class Clock:
    """A time limit, shared out among the stages of a run."""

    limit: float | None = None
    started: float = field(default_factory=time.time)

    def at(self, share: float) -> float:
        """The moment when this share of the limit is used up."""
        return np.inf if self.limit is None else self.started + share * self.limit

    def left_until(self, share: float) -> float:
        return self.at(share) - time.time()


def _work(workbench: Workbench, job: Job) -> Trial:
    by_leverage = isinstance(workbench.series[job.series], LeaveOneOut) and is_exact(workbench, job.candidate)
    return (run_by_leverage if by_leverage else run_job)(workbench, job)

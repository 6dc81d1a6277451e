"""The part of `run` that opens the test rows: once, after everything has been chosen."""

from dataclasses import dataclass, field

import numpy as np

from heldout.arrays import Floats, Record
from heldout.checks.drift import compare_tables, unseen_findings
from heldout.findings import Finding
from heldout.metrics.intervals import estimate
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import METRICS
from heldout.models.conformal import Conformal
from heldout.options.running import RunOptions
from heldout.workflows.choosing import Choice
from heldout.workflows.judging import Rows, judge
from heldout.workflows.setup import Setup

COVERAGE_LEVEL = 0.9


@dataclass(frozen=True)
class Tested:
    """`record` is None without labelled test rows."""

    score: Floats = field(default_factory=lambda: np.empty(0))
    record: Record | None = None
    drift: Record | None = None
    findings: list[Finding] = field(default_factory=list)


def judge_test_rows(setup: Setup, choice: Choice, options: RunOptions) -> Tested:
    if setup.test is None:
        return Tested()
    fitted, frame, rows = choice.fitted, setup.test.frame, setup.test.rows
    score = fitted.score(frame)
    compared = [column for column in setup.features if column.name != setup.time]  # later rows are later by design
    drift, findings = compare_tables(setup.train.frame, frame, compared, options.seed)
    findings = [*findings, *unseen_findings(fitted.encoder.unseen(frame))]
    if rows is None:
        return Tested(score, None, drift, findings)
    record, judged = judge(rows, score, setup.target, options, fitted.threshold, len(setup.features))
    record["baseline"] = _baseline(rows, setup, choice, options.seed)
    if fitted.conformal is not None:
        record["coverage"] = _coverage(rows, score, fitted.conformal, options.seed)
    return Tested(score, record, drift, [*findings, *judged])


def _baseline(rows: Rows, setup: Setup, choice: Choice, seed: int) -> Record:
    """The baseline's score on the same rows. Its threshold, like the winner's, comes from the training rows."""
    assert setup.test is not None
    objective = choice.board.pool.objective
    score = np.repeat(choice.baseline.score(setup.test.frame.head(1)), len(rows.truth), axis=0)
    threshold = objective.at(np.repeat(score[:1], len(objective.known.truth), axis=0)).threshold
    known = objective.known
    guess = Predictions(known.task, rows.truth, score, None, rows.weight, threshold, rows.payoffs, known.classes, 0)
    return estimate(objective.metric, guess, rows.sampling, seed).to_dict()


def _coverage(rows: Rows, score: Floats, conformal: Conformal, seed: int) -> Record | None:
    """How many test rows fall within the bounds that `predict --interval` would give."""
    if not conformal.supports(COVERAGE_LEVEL):
        return None
    low, high = conformal.bounds(score, COVERAGE_LEVEL)
    inside = ((low <= rows.truth) & (rows.truth <= high)).astype(np.int64)
    hits = Predictions("binary", np.ones_like(inside), predicted=inside, weight=rows.weight)
    return {"level": COVERAGE_LEVEL, "covered": estimate(METRICS["recall"], hits, rows.sampling, seed).to_dict()}

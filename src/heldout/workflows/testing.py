"""The part of `run` that opens the test rows: once, after everything has been chosen."""

from dataclasses import dataclass, field, replace

import numpy as np

from heldout.arrays import Floats, Record
from heldout.checks.drift import compare_tables, unseen_findings, within_one_table
from heldout.findings import Finding
from heldout.metrics.intervals import estimate
from heldout.metrics.paired import compare
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import METRICS
from heldout.models.conformal import Conformal
from heldout.models.linear import Linear
from heldout.options.running import RunOptions
from heldout.search.objective import Objective
from heldout.workflows.choosing import Choice
from heldout.workflows.judging import baseline_score, judge
from heldout.workflows.judging.rows import Rows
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
    drift, findings = compare_tables(
        setup.train.frame, frame, setup.features, options.seed, setup.group, summaries=fitted.summary
    )
    findings = findings if setup.test_apart else within_one_table(findings)
    findings = [*findings, *unseen_findings(fitted.encoder.unseen(frame))]
    if rows is None:
        return Tested(score, None, drift, findings)
    record, judged = judge(rows, score, setup.target, options, fitted.threshold, _predictors(choice))
    record |= _against_baseline(rows, score, setup, choice, options.seed)
    if rows.payoffs is not None:
        guess = _guess(rows, setup, replace(choice.board.pool.objective, key="profit"))
        record["profit_without_model"] = estimate(METRICS["profit"], guess, rows.sampling, options.seed).to_dict()
    if fitted.conformal is not None:
        record["coverage"] = _coverage(rows, score, fitted.conformal, options.seed)
    return Tested(score, record, drift, [*findings, *judged])


def _predictors(choice: Choice) -> int | None:
    """The count that adjusted R² needs. Only an unpenalised least-squares model has one."""
    candidate, predictor = choice.board.winner.candidate, choice.fitted.members[0][1].predictor
    plain = candidate is not None and candidate.family.design is not None
    return predictor.coefficients.shape[1] if plain and isinstance(predictor, Linear) else None


def _against_baseline(rows: Rows, score: Floats, setup: Setup, choice: Choice, seed: int) -> Record:
    """The baseline on the same rows, and the winner's lead. Its threshold too comes from the training rows."""
    objective = choice.board.pool.objective
    guess = _guess(rows, setup, objective)
    winner = rows.predictions(score, setup.target, choice.fitted.threshold)
    lead = compare(objective.metric, winner, guess, rows.sampling).difference
    worst = lead.low if objective.metric.higher_is_better else lead.high
    return {
        "baseline": estimate(objective.metric, guess, rows.sampling, seed).to_dict(),
        "difference_from_baseline": lead.to_dict(),
        "beats_baseline": None if worst is None else bool(objective.merit(worst) > 0),
    }


def _guess(rows: Rows, setup: Setup, objective: Objective) -> Predictions:
    known, target = setup.train.rows, setup.target
    assert known is not None
    learned = objective.guessed(baseline_score(known.truth, known.weight, target, len(objective.known.truth)))
    score = baseline_score(known.truth, known.weight, target, len(rows.truth))
    return rows.predictions(score, target, learned.threshold, 0)


def _coverage(rows: Rows, score: Floats, conformal: Conformal, seed: int) -> Record | None:
    """How many test rows fall within the bounds that `predict --interval` would give."""
    if not conformal.supports(COVERAGE_LEVEL):
        return None
    low, high = conformal.bounds(score, COVERAGE_LEVEL)
    inside = ((low <= rows.truth) & (rows.truth <= high)).astype(np.int64)
    hits = Predictions("binary", np.ones_like(inside), predicted=inside, weight=rows.weight)
    return {"level": COVERAGE_LEVEL, "covered": estimate(METRICS["recall"], hits, rows.sampling, seed).to_dict()}

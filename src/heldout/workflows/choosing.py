"""The part of `run` that learns and chooses. It is never handed the test rows."""

import time
import warnings
from dataclasses import dataclass, replace

from heldout.arrays import Floats, Record
from heldout.checks.drift.summary import summarise
from heldout.errors import InputError
from heldout.features.encoder import Encoder, learn_encoder
from heldout.features.sample import Sample
from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.metrics.calibration import learn_calibration
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import find_objective
from heldout.metrics.thresholds import parse_rule
from heldout.models.candidates import Candidate, list_candidates, wants_blend
from heldout.models.conformal import learn_conformal
from heldout.models.estimators import estimator_name, takes_weights
from heldout.models.family import Scope
from heldout.models.fitted import Fitted
from heldout.models.searches import final_fits
from heldout.options.running import RunOptions
from heldout.search import curves
from heldout.search.executors import open_executor
from heldout.search.findings import RULE_MISMATCH, narrowed, scores_without, search_findings
from heldout.search.importance import importance
from heldout.search.journal import Journal
from heldout.search.leaderboard import Board
from heldout.search.objective import Objective
from heldout.search.plan import FINAL, VALIDATION, make_plan
from heldout.search.runner import Clock, Runner
from heldout.search.selection import Search
from heldout.search.slices import weakest_slices
from heldout.search.workbench import Workbench
from heldout.workflows.judging import DEFAULT_METRIC
from heldout.workflows.judging.decision import cutoff, decide
from heldout.workflows.progress import notify, progress
from heldout.workflows.setup import Setup

EFFORTS = ("quick", "standard", "thorough")
LONG_WAIT = 30  # seconds
SMALL_CELLS = 500_000

UNWEIGHTED = Rule(
    code="weights_not_fitted",
    severity="warning",
    when="Row weights are given, and a user's estimator takes none.",
    message="{names} cannot be fitted with row weights. It was fitted without them, and is scored with them.",
    remedy="Use an estimator whose fit takes sample_weight.",
)


@dataclass(frozen=True)
class Choice:
    """The finished model, and what the training rows say about it.

    `validation_score` has an entry per row of the board's pool.
    """

    fitted: Fitted
    board: Board
    validation_score: Floats
    decision: Record
    diagnosis: Record
    fitted_curves: Record | None
    findings: list[Finding]


def choose(setup: Setup, options: RunOptions, journal: Journal, clock: Clock) -> Choice:
    assert setup.test is None, "the test rows are sealed"
    encoder = learn_encoder(setup.train.frame, setup.features)
    sample, objective = _sample(setup, encoder), objective_of(setup, options)
    scope = _scope(sample, objective, options)
    candidates = list_candidates(options, scope, setup.target, sample.truth)
    names = [column.name for column in setup.features]
    frame = setup.train.frame[:, names] if any(each.recipe is None for each in candidates) else None
    plan = make_plan(setup.layout, setup.design, setup.splits, options.seed, final_fits(scope))
    workbench = Workbench(sample, frame, objective, plan.series, options.seed)

    trees = any(each.needs_trees for each in candidates)
    small = frame is None and sample.matrix.size < SMALL_CELLS
    with warnings.catch_warnings(), open_executor(options.jobs, options.cluster, workbench, trees, small) as executor:
        if not any(each.family.external for each in candidates):
            # A solver's trouble shows in its candidate's score, and its advice is not for our users.
            warnings.filterwarnings("ignore", module="sklearn|scipy|numpy|heldout")
        # Someone who names models, or wants the simplest that is good enough, wants them compared on every split.
        in_full = options.model or options.pick == "simplest"
        slow = [each.name for each in candidates if each.family.slow(scope) and not in_full]
        runner = Runner(workbench, executor, journal, progress)
        search = Search(runner, plan, candidates, wants_blend(options), options.pick, clock, slow)
        if setup.design.validation == "loocv":
            _warn_of_a_long_wait(search)
        board = search.compare(VALIDATION, "Comparing models")
        # One batch, so that no core idles while the longest refit runs.
        runner.run(
            "Fitting the winner", search.refits(board.winner, FINAL) + curves.learning_jobs(search, board.winner)
        )
        members = search.final_members(board.winner, FINAL)
        if plan.outer_folds:
            board = replace(board, expected=search.nested(board) or board.expected)
        progress("Examining the winner")
        diagnosis = _diagnose(search, board, encoder, names)
        one_number = sample.task == "regression" and [each.part for each in encoder.features] == ["number"]
        drawn = curves.fitted_curves(search, board, names[0]) if one_number else None
        findings = [*scores_without(search, board, setup.suspects, names), *search_findings(search, board)]

    fitted = Fitted(board.winner.name, setup.target, setup.features, setup.identifiers, encoder, members)
    fitted, score, decision = _finish(fitted, board, setup, options)
    findings += _unweighted(options) if sample.weight is not None else []
    findings += [] if options.model else narrowed(scope)
    if (
        objective.needs_threshold
        and objective.key != "balanced_accuracy"
        and options.threshold is options.profit is None
    ):
        findings.append(RULE_MISMATCH.found(metric=objective.metric.title))
    return Choice(fitted, board, score, decision, diagnosis, drawn, findings)


def _sample(setup: Setup, encoder: Encoder) -> Sample:
    rows, target = setup.train.rows, setup.target
    assert rows is not None
    matrix = encoder.apply(setup.train.frame)
    return Sample(matrix, encoder.kinds, rows.truth, rows.weight, setup.layout, target.task, len(target.classes))


def objective_of(setup: Setup, options: RunOptions) -> Objective:
    rows, task = setup.train.rows, setup.target.task
    assert rows is not None
    # Predictions pooled from leave-one-out rank the rows against their own labels, so a per-row loss is used.
    pooled = task == "binary" and setup.design.validation == "loocv"
    metric = find_objective(options.metric or ("log_loss" if pooled else DEFAULT_METRIC[task]), task)
    if metric.key == "sse":  # a sum cannot be compared between training and validation rows; its mean ranks alike
        metric = find_objective("mse", task)
    if metric.needs_payoffs and rows.payoffs is None:
        raise InputError(f"--metric {metric.key} needs payoffs. Give them with --profit.")
    classes = len(setup.target.classes)
    known = Predictions(task, rows.truth, None, None, rows.weight, 0.5, rows.payoffs, classes, len(setup.features))
    rule = parse_rule(options.threshold, rows.payoffs is not None)
    if rule.kind == "fixed" and not 0 <= rule.level <= 1:
        raise InputError(f"--threshold {rule.level:g} is no probability. Give a number from 0 to 1, or a rule.")
    return Objective(metric.key, known, rule)


def _scope(sample: Sample, objective: Objective, options: RunOptions) -> Scope:
    outputs = sample.classes if sample.task == "multiclass" else 1
    rows, columns = sample.matrix.shape
    return Scope(sample.task, rows, columns, outputs, EFFORTS.index(options.effort), objective.key)


def _warn_of_a_long_wait(search: Search) -> None:
    """Leave-one-out refits once per row, so time two of those fits per candidate before starting on them all."""
    runner, splits = search.runner, len(search.plan.series[VALIDATION])
    refitted: list[Candidate] = [each for each in search.candidates if len(runner.batches(each, VALIDATION)) > 1]
    seconds = 0.0
    for index in range(2 if refitted else 0):  # the first round also pays for imports
        jobs = [replace(search.jobs(each, VALIDATION)[0], splits=range(index, index + 1)) for each in refitted]
        started = time.time()
        runner.run("Timing leave-one-out", jobs)
        seconds = (time.time() - started) * splits / (runner.executor.workers if len(jobs) == 1 else 1)
    if seconds > LONG_WAIT:
        notify(
            f"Leave-one-out needs {splits * len(refitted):,} fits here, which will take about {seconds / 60:.1f} "
            "minutes. --validation kfold or fewer --model choices would be quicker."
        )


def _diagnose(search: Search, board: Board, encoder: Encoder, names: list[str]) -> Record:
    important = importance(search, board.winner, names)
    matrix = search.runner.workbench.sample.matrix
    return {
        "importance": important,
        "weakest_slices": weakest_slices(board, matrix, encoder, [each["column"] for each in important] or names),
        "complexity": curves.complexity_curves(search, board),
        "learning_curve": curves.learning_curve(search, board),
    }


def _finish(fitted: Fitted, board: Board, setup: Setup, options: RunOptions) -> tuple[Fitted, Floats, Record]:
    """Add what is learned from the winner's validation predictions: calibration, threshold or error bounds."""
    pool, score, decision = board.pool, board.winner.score, {"threshold": None, "thresholds": None}
    assert setup.train.rows is not None
    rows = setup.train.rows.take(pool.rows)
    fitted = replace(fitted, summary=summarise(setup.train.frame, setup.features))
    first = pool.repeats[0]
    if setup.target.task == "regression":
        return replace(fitted, conformal=learn_conformal(rows.truth[first], score[first])), score, decision
    calibration = learn_calibration(replace(pool.objective.known, score=score).take(first), pool.chunks[0][first])
    fitted = replace(fitted, calibration=calibration)
    score = fitted.calibrated(score)
    if setup.target.task == "multiclass":
        return replace(fitted, payoffs=rows.payoffs), score, decision
    if len(pool.repeats) > 1 and rows.sampling.group is None:
        # The repeats of one row are no fresh evidence, so they are resampled together.
        rows = replace(rows, sampling=replace(rows.sampling, group=pool.rows))
    threshold, thresholds = decide(rows, score, setup.target, options, "youden")
    return replace(fitted, threshold=cutoff(threshold)), score, {"threshold": threshold, "thresholds": thresholds}


def _unweighted(options: RunOptions) -> list[Finding]:
    names = [estimator_name(each) for each in options.model if not isinstance(each, str) and not takes_weights(each)]
    return [UNWEIGHTED.found(names=listing(names))] if names else []

"""`heldout run`: read, split, choose, test once, report."""

import hashlib
from dataclasses import replace
from typing import Any

import polars as pl

from heldout.arrays import Record
from heldout.checks.profile import profile
from heldout.errors import InputError
from heldout.findings import worst_first
from heldout.models.file import MEMBER_TYPES
from heldout.options.base import takes
from heldout.options.running import RunOptions
from heldout.report.bundle import prefetch
from heldout.search.journal import Journal
from heldout.search.runner import Clock
from heldout.search.trial import Trial
from heldout.tables.reading import read_table
from heldout.workflows.choosing import Choice, choose, objective_of
from heldout.workflows.judging.charts import chart_data
from heldout.workflows.judging.requirements import parse_requirement, requirements
from heldout.workflows.outputs import RUN_FILES, claim, state_folder
from heldout.workflows.progress import progress
from heldout.workflows.provenance import LIBRARIES, option_words, provenance
from heldout.workflows.reuse import open_ledger
from heldout.workflows.run_record import leaderboard_record, winner_record
from heldout.workflows.setup import Setup, set_up, splits_frame, splits_picture
from heldout.workflows.study import Frames, Study
from heldout.workflows.testing import Tested, judge_test_rows

PROOF_ROWS = 100


@takes(RunOptions)
def run(table: Any, target: str | None = None, **options: Any) -> Study:
    """Compare models on a table, pick one, and judge it once on rows that played no part in the choice.

    `table` is a path, a Polars or pandas frame, or a dict of arrays. `target` is the column to predict.
    """
    settings = RunOptions.of({**options, "target": target})
    clock, out = Clock(settings.time_limit), settings.out
    with claim(out, RUN_FILES, inputs=[table, settings.test]):
        if out is not None:
            prefetch()
        progress("Reading the table")
        source = read_table(table, settings)
        origin = {**provenance("run", [source], settings, list(LIBRARIES)), "effort": settings.effort}
        progress("Checking and splitting")
        setup = set_up(source, settings)
        about = {"source": source.name, "reading": source.reading, "provenance": origin}
        findings = [*setup.about_reading, *setup.findings]
        del source  # the parts have their own copy of the rows

        _check_requirements(setup, settings)
        key = _key(origin, settings)
        journal = Journal(out and state_folder(out), key, (Trial, *MEMBER_TYPES))
        choice = choose(replace(setup, test=None), settings, journal, clock)
        progress("Judging the test rows")
        tested = judge_test_rows(setup, choice, settings)

        ledger = open_ledger(out, setup.test, key)
        winner, about_fit = winner_record(choice, setup.layout.size / max(len(setup.features), 1))
        findings += [*choice.findings, *about_fit, *tested.findings, *(ledger.findings() if ledger else [])]
        content = {**_content(setup, choice, winner, tested, settings), "findings": worst_first(findings), **about}
        frames = _frames(setup, choice, tested)
        study = Study(
            content, lambda: _details(setup, choice, tested, settings), settings.language, choice.fitted, frames
        )
        if out is not None:
            progress("Writing the report")
            study.save(out)
            journal.clear()
        if ledger:
            ledger.record()
    return study


def _check_requirements(setup: Setup, settings: RunOptions) -> None:
    """Without labelled test rows only the metric of selection has an honest figure. Say so before any fitting."""
    key = objective_of(setup, settings).key
    for text in settings.require if setup.test is None or setup.test.rows is None else ():
        if (wanted := parse_requirement(text).metric) != key:
            raise InputError(f'--require "{text}" needs labelled test rows. Give some, or select by --metric {wanted}.')


def _key(origin: Record, settings: RunOptions) -> str:
    """Stands for everything that a trial depends on."""
    words = list(option_words(settings, skip=("language", "require", "slice")))
    return hashlib.sha256(repr((origin["data_hash"], origin["versions"], words)).encode()).hexdigest()


def _content(setup: Setup, choice: Choice, winner: Record, tested: Tested, settings: RunOptions) -> Record:
    target, metric = setup.target, choice.board.pool.objective.key
    # Without labelled test rows, the corrected validation score is the only honest figure to hold to a requirement.
    metrics = tested.record["metrics"] if tested.record else {metric: winner["expected"]}
    return {
        "format": 1,
        "task": target.task,
        "task_reason": target.task_reason,
        "target": target.name,
        "classes": list(target.classes),
        "positive": target.positive,
        "positive_reason": target.positive_reason,
        "metric": metric,
        "rows": setup.counts,
        "columns": setup.columns,
        "design": setup.design.to_dict(),
        "leaderboard": leaderboard_record(choice.board),
        "winner": winner,
        "calibrated": choice.fitted.calibration is not None,
        **choice.decision,
        "test": tested.record,
        "requirements": requirements(settings, None if choice.board.all_failed else metrics),
        **choice.diagnosis,
        "drift": tested.drift,
    }


def _frames(setup: Setup, choice: Choice, tested: Tested) -> Frames:
    pool, fitted, name = choice.board.pool, choice.fitted, setup.target.name

    def lines(frame: pl.DataFrame, rows: Any, numbers: Any, score: Any, labelled: bool) -> pl.DataFrame:
        shown = [name] * labelled + [each.name for each in setup.identifiers if each.name in frame.columns]
        own = frame[:, shown][rows] if shown else pl.DataFrame()
        truth = own[name] if labelled else pl.Series([None] * len(numbers), dtype=pl.String)
        truth = truth.cast(pl.Int64) if truth.dtype == pl.Boolean and setup.target.task == "regression" else truth
        return pl.DataFrame({"row": numbers, "truth": truth}).hstack(fitted.table(own, score))

    validation = lines(setup.train.frame, pool.rows, setup.train.numbers[pool.rows], choice.validation_score, True)
    validation = validation.with_columns(repeat=pool.repeat, fold=pool.fold).sort("repeat", "row")
    part = setup.test
    test = lines(part.frame, slice(None), part.numbers, tested.score, part.rows is not None) if part else None
    return Frames(
        splits_frame(setup), validation, test, setup.train.frame.gather_every(setup.layout.size // PROOF_ROWS + 1)
    )


def _details(setup: Setup, choice: Choice, tested: Tested, settings: RunOptions) -> Record:
    """What only the charts need. The threshold explorer gets validation rows, so that nobody tunes on the test."""
    target, threshold, rows = setup.target, choice.fitted.threshold, setup.train.rows
    assert rows is not None
    first = choice.board.pool.repeats[0]
    judged = None if setup.test is None else setup.test.rows
    return {
        "profile": profile(setup.train.frame, setup.features, target, rows.truth, settings.seed),
        "splits": splits_picture(setup),
        "validation": chart_data(
            rows.take(choice.board.pool.rows[first]),
            choice.validation_score[first],
            target,
            threshold,
            choice.decision["thresholds"],
        ),
        "test": judged and chart_data(judged, tested.score, target, threshold),
        "fitted_curves": choice.fitted_curves,
    }

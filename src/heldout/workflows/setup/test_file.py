"""A --test file: read as the training table was, after everything about training is settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.arrays import Integers, Mask
from heldout.checks.copies import find_originals
from heldout.checks.structure.time import time_values
from heldout.errors import InputError
from heldout.findings import Finding, Rule
from heldout.messages import listing, say
from heldout.options.splitting import SplitOptions
from heldout.tables.decisions import given_left_out
from heldout.tables.reading import read_table
from heldout.tables.table import Table
from heldout.workflows.setup.ties import Ties

UNLABELLED = Rule(
    code="test_unlabelled",
    severity="info",
    when="The --test file has no target values.",
    message='The test file has no values of "{column}", so its rows get predictions and the estimate of the '
    "score comes from validation.",
    remedy="Once the true values are known, judge the predictions with heldout score.",
)
PARTLY_LABELLED = Rule(
    code="test_partly_labelled",
    severity="warning",
    when="Some rows of the --test file have no target value.",
    message='{rows:,} of the {total:,} test rows have no value of "{column}" and were not scored.',
    remedy="To get predictions for them too, use heldout predict.",
)
SHARED_ROWS = Rule(
    code="test_copies",
    severity="warning",
    when="Rows of the --test file are copies of training rows.",
    message="{rows:,} of the {total:,} test rows are copies of training rows, and do not count towards the score.",
    remedy="Check how the two files were made. If these are separate cases, pass --group none.",
)
SHARED_GROUPS = Rule(
    code="test_shares_groups",
    severity="warning",
    when="The --test file holds groups that are also in the training rows.",
    message='{rows:,} test rows have a "{column}" that the model was trained on, so the test score is too good '
    "for new subjects.",
    remedy="Go by the validation score, or keep each subject in one of the two files.",
)
NOT_LATER = Rule(
    code="test_not_later",
    severity="warning",
    when="The --test file holds rows that are no later than the last training row.",
    message='By "{column}", {rows:,} test rows are no later than the training rows, so the test score is too '
    "good for the future.",
    remedy="Go by the validation score, or test on later rows only.",
)


def read_test_file(
    table: Table, train: pl.DataFrame, features: Sequence[str], target: str, ties: Ties, options: SplitOptions
) -> tuple[pl.DataFrame, Integers | None, list[Finding]]:
    """All rows of the file, the positions of those to score (None if there are none), and the findings."""
    test = read_table(options.test, options, known=table.columns)
    frame = test.frame
    present = set(frame.columns)
    if missing := [name for name in features if name not in present]:
        raise InputError(
            f"The --test file lacks {listing(missing)}. Add these columns to it, or leave them out with --drop."
        )
    about_reading = given_left_out(test, present - {*features, target})
    findings = [
        replace(each, message=say("In the test file: {message}", message=each.message)) for each in about_reading
    ]
    if target not in present or not frame[target].count():
        return frame, None, [*findings, UNLABELLED.found([target], column=target)]
    if blank := frame[target].null_count():
        findings.append(PARTLY_LABELLED.found([target], rows=blank, total=frame.height, column=target))
    shared = _shared_rows(train, frame, ties)
    if shared.any():
        findings.append(SHARED_ROWS.found(rows=int(shared.sum()), total=frame.height))
    scored = np.flatnonzero(frame[target].is_not_null().to_numpy() & ~shared)
    if not len(scored):
        return frame, None, findings
    return frame, scored, findings + _overlaps(train, frame[scored], ties)


def _shared_rows(train: pl.DataFrame, test: pl.DataFrame, ties: Ties) -> Mask:
    """Rows too plain to be told from coincidences are still copies when their identifiers agree as well."""
    shared = np.zeros(test.height, bool)
    present = set(test.columns)
    for wanted in {ties.compared, (*ties.compared, *ties.identifiers)} if ties.compared else ():
        names = [name for name in dict.fromkeys(wanted) if name in present]
        both = pl.concat([train[names], test[names]], how="vertical_relaxed")
        shared |= find_originals(both, train.height + test.height)[train.height :] < train.height
    return shared


def _overlaps(train: pl.DataFrame, test: pl.DataFrame, ties: Ties) -> list[Finding]:
    counts = []
    if ties.group is not None and ties.group in test.columns:
        both = pl.concat([train[[ties.group]], test[[ties.group]]], how="vertical_relaxed").to_series()
        known = both.head(train.height).unique().implode()
        counts.append((SHARED_GROUPS, ties.group, both.tail(test.height).is_in(known).sum()))
    if ties.time is not None and ties.time in test.columns:
        last = time_values(train[ties.time]).max()
        counts.append((NOT_LATER, ties.time, (time_values(test[ties.time]) <= last).sum()))
    return [rule.found([name], column=name, rows=int(rows)) for rule, name, rows in counts if rows]

"""Everything in `run` before the first fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from heldout.arrays import Integers, Record
from heldout.checks.balance import Supply, check_supply
from heldout.checks.structure.time import time_values
from heldout.checks.values import codes_of, group_codes
from heldout.errors import InputError
from heldout.findings import Finding, Rule
from heldout.messages import say
from heldout.metrics.predictions import Sampling
from heldout.metrics.ranking import evenly
from heldout.options.splitting import SplitOptions
from heldout.splits.design import Design
from heldout.splits.layout import Layout, Split
from heldout.tables.decisions import given_left_out
from heldout.tables.table import Column, Table
from heldout.tables.target import Target, infer_target
from heldout.workflows.judging import check_options
from heldout.workflows.judging.findings import imbalance_findings
from heldout.workflows.judging.rows import Rows, gather
from heldout.workflows.setup.design import choose_design, put_test_aside
from heldout.workflows.setup.features import choose_features
from heldout.workflows.setup.roles import Roles, column_records, read_roles
from heldout.workflows.setup.test_file import read_test_file
from heldout.workflows.setup.ties import Ties, find_ties

NO_TARGET = Rule(
    code="target_missing",
    severity="warning",
    when="Some rows have no target value.",
    message='{rows:,} of {total:,} rows have no value of "{column}" and were skipped.',
    remedy="To get predictions for them, use heldout predict. If a blank means something, fill it in.",
)
UNUSED_ROWS = Rule(
    code="rows_unused",
    severity="info",
    when="A --gap, or groups that span the cut in time, keep rows out of both training and test.",
    message="{rows:,} rows are neither trained nor tested on: they lie in the gap, or their group is on the "
    "other side of the cut in time.",
    remedy="To forecast for subjects that the model already knows, pass --group none.",
)

FEWEST_ROWS = 3
MANY_COPIES = 0.05  # below this share, resampling copies together changes no interval enough to be worth its time
PICTURE_BINS, PICTURE_SPLITS = 60, 12


@dataclass(frozen=True)
class Part:
    """`numbers` are the rows' numbers in their input. `rows` is None when there is no truth to judge by."""

    frame: pl.DataFrame
    numbers: Integers
    rows: Rows | None


@dataclass(frozen=True)
class Setup:
    """`layout` and `splits` are over the training rows. `test_apart` is true when the test rows came from a file.

    `about_reading` are the table's own findings, weighed by which columns are used.
    """

    target: Target
    train: Part
    test: Part | None
    test_apart: bool
    layout: Layout
    design: Design
    splits: Sequence[Split]
    features: tuple[Column, ...]
    identifiers: tuple[Column, ...]
    suspects: tuple[str, ...]
    group: str | None
    time: str | None
    columns: list[Record]
    counts: Record
    findings: tuple[Finding, ...]
    about_reading: tuple[Finding, ...]


def set_up(table: Table, options: SplitOptions) -> Setup:
    """Give the columns their roles, put the test rows aside, split the rest and choose the features."""
    roles = read_roles(table, options)
    frame, numbers, findings = labelled_rows(table.frame, roles.target)
    _require_rows(len(numbers), roles.target)
    target = infer_target(frame[roles.target], options.task, options.positive)
    check_options(options, target)
    ties = find_ties(frame, target.encode(frame[roles.target]), roles, options)
    if ties.kept is not None:
        frame, numbers = frame.filter(ties.kept), numbers[ties.kept]
    cut = put_test_aside(ties.layout, options)
    tied = ties.layout.take(cut.train)
    layout, design, splits, about_design = choose_design(tied, target, options, ties.group, ties.time)
    train = _part(frame, numbers, cut.train, target, ties, options)
    features = choose_features(train.frame, tied, roles, ties, options)
    findings += [*ties.findings, *about_design, *features.findings]

    test = _part(frame, numbers, cut.validation, target, ties, options) if len(cut.validation) else None
    if options.test is not None:
        given, scored, about_file = read_test_file(table, frame, features.names, target.name, ties, options)
        findings += about_file
        test = _file_part(given, scored, target, ties, options)
    counts = {"read": table.frame.height, "skipped": table.frame.height - frame.height, "train": layout.size}
    counts["test"] = 0 if test is None else len(test.numbers)
    if unused := frame.height - len(cut.train) - len(cut.validation):
        counts["unused"] = unused
        findings.append(UNUSED_ROWS.found(rows=unused))

    findings += _supply_findings(target, train, test, design)
    used = set(features.names)
    return Setup(
        target=target,
        train=train,
        test=test,
        test_apart=options.test is not None,
        layout=layout,
        design=design,
        splits=splits,
        features=tuple(each for each in table.columns if each.name in used),
        identifiers=tuple(each for each in table.columns if each.name in ties.identifiers and each.name not in used),
        suspects=features.suspects,
        group=ties.group,
        time=ties.time,
        columns=column_records(table, _special_roles(roles, ties), features.reasons),
        counts=counts,
        findings=tuple(findings),
        about_reading=tuple(given_left_out(table, features.reasons)),
    )


def labelled_rows(frame: pl.DataFrame, target: str) -> tuple[pl.DataFrame, Integers, list[Finding]]:
    """The rows that have a target value, their numbers, and the finding on the others."""
    labelled = frame[target].is_not_null()
    numbers = np.flatnonzero(labelled.to_numpy())
    if skipped := frame.height - len(numbers):
        finding = NO_TARGET.found([target], rows=skipped, total=frame.height, column=target)
        return frame.filter(labelled), numbers, [finding]
    return frame, numbers, []


def _require_rows(count: int, target: str) -> None:
    if count < FEWEST_ROWS:
        raise InputError(
            f'Too few rows to split: {count} with a value of "{target}", where at least {FEWEST_ROWS} are '
            "needed. Add rows, or check --target."
        )


def _part(
    frame: pl.DataFrame, numbers: Integers, rows: Integers, target: Target, ties: Ties, options: SplitOptions
) -> Part:
    layout = ties.layout.take(rows)
    grouped = ties.group is not None or (ties.time is None and ties.copies >= MANY_COPIES * frame.height)
    part = Part(frame if len(rows) == frame.height else frame[rows], numbers[rows], None)
    return _judged(part, Sampling(layout.units() if grouped else None, layout.time), target, ties, options)


def _file_part(frame: pl.DataFrame, scored: Integers | None, target: Target, ties: Ties, options: SplitOptions) -> Part:
    if scored is None:
        return Part(frame, np.arange(frame.height), None)
    frame = frame[scored]
    group, time = (frame[name] if name and name in frame.columns else None for name in (ties.group, ties.time))
    sampling = Sampling(
        None if group is None else group_codes(group), None if time is None else codes_of(time_values(time))
    )
    try:
        return _judged(Part(frame, scored, None), sampling, target, ties, options)
    except InputError as error:
        raise InputError(f"In the --test file: {error}") from None


def _judged(part: Part, sampling: Sampling, target: Target, ties: Ties, options: SplitOptions) -> Part:
    """The ties are put in afterwards: unlike those of `score`, they may hold copies, blanks and named periods."""
    rows = gather(part.frame, target, options, None, None, part.numbers)
    times = part.frame[ties.time] if ties.time and ties.time in part.frame.columns else None
    if times is not None and (times.has_nulls() or times.dtype == pl.String):
        times = None
    return replace(part, rows=replace(rows, sampling=sampling, times=times))


def _supply_findings(target: Target, train: Part, test: Part | None, design: Design) -> list[Finding]:
    assert train.rows is not None
    folds = 1 if design.validation == "loocv" else design.folds
    if test is not None and test.rows is not None:
        return check_supply(Supply(target, train.rows.truth, test.rows.truth, test.rows.sampling.group, folds))
    # Where there are test rows, judging them reports an imbalance.
    imbalance = imbalance_findings(train.rows.truth, target, train.rows.weight)
    return [*imbalance, *check_supply(Supply(target, train.rows.truth, None, None, folds))]


def _special_roles(roles: Roles, ties: Ties) -> dict[str | None, tuple[str, str]]:
    return {
        roles.weight: ("weight", say("Weights the rows in fitting and in scoring.")),
        ties.group: ("group", say("Rows with the same value stay on one side of every split.")),
        ties.time: ("time", say("Puts the rows in time order.")),
        roles.target: ("target", say("The column to predict.")),
    }


def splits_frame(setup: Setup) -> pl.DataFrame:
    """splits.csv: a line per row and repeat. The rows of a --test file are not rows of the input, and get none."""
    repeats, size = setup.design.repeats, setup.layout.size
    folds = np.full((repeats, size), -1)
    if setup.design.validation == "loocv":
        folds[0] = setup.layout.units()
    else:
        for split in setup.splits:
            folds[split.repeat, split.validation] = split.fold
    test = np.arange(0) if setup.test is None or setup.test_apart else setup.test.numbers
    rows = np.concatenate([setup.train.numbers, test])
    order = np.argsort(rows, kind="stable")
    return pl.DataFrame(
        {
            "row": np.tile(rows[order], repeats),
            "part": pl.Series(["train", "test"]).gather(np.tile(order >= size, repeats).astype(np.int64)),
            "repeat": np.repeat(np.arange(repeats), len(rows)),
            "fold": pl.Series(np.pad(folds, ((0, 0), (0, len(test))), constant_values=-1)[:, order].ravel()).replace(
                -1, None
            ),
        }
    )


def splits_picture(setup: Setup) -> Record:
    """A band for each of the first repeat's splits, made of stretches of rows that share a role.

    Rows run in time order, or else in the order of the fold that validates them. The test rows come last.
    `start` and `end` count rows, and a stretch's role is "train", "validation", "unused" or "test".
    """
    size, folds = setup.layout.size, setup.design.folds
    shown = [setup.splits[int(each)] for each in evenly(folds, PICTURE_SPLITS)]
    roles = np.zeros((len(shown), size), np.int8)
    for band, split in zip(roles, shown, strict=True):
        band[split.train], band[split.validation] = 1, 2
    timed = setup.layout.time is not None
    order = np.lexsort([setup.layout.time] if setup.layout.time is not None else -roles[::-1])
    tested = setup.counts["test"]
    bands = []
    for band, split in zip(roles, shown, strict=True):
        stretches = _stretches(band[order]) + (
            [{"role": "test", "start": size, "end": size + tested}] if tested else []
        )
        sizes = {"train": len(split.train), "validation": len(split.validation)}
        bands.append({"fold": split.fold, **sizes, "stretches": stretches})
    return {"order": "time" if timed else "fold", "rows": size + tested, "splits": len(setup.splits), "bands": bands}


def _stretches(roles: Integers) -> list[Record]:
    """Where roles alternate row by row, as in a panel, each bin is drawn as its shares side by side."""
    if np.count_nonzero(np.diff(roles)) > PICTURE_BINS:
        roles = np.concatenate([np.sort(each) for each in np.array_split(roles, PICTURE_BINS // 2)])
    edges = [0, *(np.flatnonzero(np.diff(roles)) + 1).tolist(), len(roles)]
    return [
        {"role": ("unused", "train", "validation")[roles[start]], "start": start, "end": end}
        for start, end in pairwise(edges)
    ]

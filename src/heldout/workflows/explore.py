"""`heldout explore`: what each column holds, how it goes with the target, and what a run would make of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from heldout.arrays import Array
from heldout.checks.copies import COPIES, count_repeats, find_originals, first_alike, once_each
from heldout.checks.identifiers import IDENTIFIER, SCREENS, screen
from heldout.checks.profile import profile
from heldout.checks.profile.findings import profile_findings
from heldout.checks.structure.groups import named_subjects
from heldout.errors import InputError
from heldout.findings import Finding, worst_first
from heldout.messages import say
from heldout.options.base import takes
from heldout.options.exploring import ColumnOptions, ExploreOptions
from heldout.options.splitting import SplitOptions
from heldout.report.bundle import prefetch
from heldout.tables.decisions import given_left_out
from heldout.tables.reading import read_table
from heldout.tables.table import Column, Table, match_column
from heldout.tables.target import Target, infer_target
from heldout.workflows.judging.findings import imbalance_findings
from heldout.workflows.outputs import claim
from heldout.workflows.progress import progress
from heldout.workflows.provenance import provenance
from heldout.workflows.result import Result
from heldout.workflows.setup import labelled_rows
from heldout.workflows.setup.features import bounded_findings, choose_features
from heldout.workflows.setup.roles import read_roles
from heldout.workflows.setup.ties import find_ties

Checked = tuple[dict[str, str], list[Finding]]  # why a run would leave out each column, and its findings


@takes(ExploreOptions)
def explore(table: Any, target: str | None = None, **options: Any) -> Result:
    """Describe every column of a table and, given a `target`, how each goes with it.

    `table` is a path, a Polars or pandas frame, or a dict of arrays.
    """
    settings = ExploreOptions.of({**options, "target": target})
    with claim(settings.out, inputs=[table]):
        if settings.out is not None:
            prefetch()
        progress("Reading the table")
        source = read_table(table, settings)
        goal, truth = _target(source.frame, settings)
        columns = chosen_columns(source, settings, always=[goal.name] if goal else [])
        progress("Describing the columns")
        records, charts = profile(source.frame, columns, goal, truth, settings.seed)
        progress("Checking the columns")
        notes, checks = _as_a_run_would(source, columns, goal, truth, settings)
        left_out = {*source.frame.columns} - {each.name for each in columns} | {*notes}
        height = source.frame.height
        content = {
            "format": 1,
            "source": source.name,
            "rows": {
                "read": height,
                "skipped": 0 if truth is None else height - len(truth),
                "repeated": count_repeats(first_alike(source.frame)),
            },
            "target": goal and goal.name,
            "task": goal and goal.task,
            "task_reason": goal and goal.task_reason,
            "positive": goal and goal.positive,
            "classes": list(goal.classes) if goal else [],
            "columns": [{**record, "note": notes.get(record["name"])} for record in records],
            "findings": worst_first([*given_left_out(source, left_out), *checks, *profile_findings(records, charts)]),
            "reading": source.reading,
            "provenance": provenance("explore", [source], settings),
        }
        result = Result("explore", content, lambda: {"profile": (content["columns"], charts)}, settings.language)
        if settings.out is not None:
            progress("Writing the report")
            result.save(settings.out)
    return result


def chosen_columns(table: Table, options: ColumnOptions, always: Sequence[str] = ()) -> list[Column]:
    """The columns that --feature and --drop leave."""
    names = table.frame.columns
    wanted = {match_column(names, each, "--feature") for each in options.feature} or set(names)
    wanted = (wanted - {match_column(names, each, "--drop") for each in options.drop}) | set(always)
    if not wanted:
        raise InputError("No column is left to look at. Check --feature and --drop.")
    return [column for column in table.columns if column.name in wanted]


def _target(frame: pl.DataFrame, settings: ExploreOptions) -> tuple[Target, Array] | tuple[None, None]:
    if settings.target is None:
        if settings.task is not None or settings.positive is not None:
            raise InputError("--task and --positive describe the target. Name it with --target, or leave them out.")
        return None, None
    values = frame[match_column(frame.columns, settings.target, "--target")]
    target = infer_target(values, settings.task, settings.positive)
    return target, target.encode(values.drop_nulls())


def _as_a_run_would(
    source: Table, columns: list[Column], target: Target | None, truth: Array | None, settings: ExploreOptions
) -> Checked:
    """The checks of `run`. Their findings say what it does about them, which here is yet to happen."""
    if target is None or truth is None or len(columns) == 1:
        notes, findings = _without_target(source.frame, [each.name for each in columns])
    else:
        notes, findings = _with_target(source, target, truth, settings)
    told = [replace(each, message=say("In a run: {message}", message=each.message)) for each in findings]
    if target is None or truth is None:
        return notes, told + named_subjects(source.frame, (each.name for each in columns if each.name not in notes))
    return notes, told + imbalance_findings(truth, target)


def _without_target(frame: pl.DataFrame, names: list[str]) -> Checked:
    identifiers = screen(once_each(frame, first_alike(frame)), frame.columns, [IDENTIFIER])
    caught = screen(frame, [name for name in names if name not in identifiers], SCREENS)
    caught = {name: identifiers[name] for name in names if name in identifiers} | caught
    originals = find_originals(frame[[name for name in frame.columns if name not in identifiers]], frame.height)
    findings = bounded_findings(list(caught.values()))
    if copies := count_repeats(originals):
        findings.append(COPIES.found(rows=copies, total=frame.height))
    return {name: finding.message for name, finding in caught.items()}, findings


def _with_target(source: Table, target: Target, truth: Array, settings: ExploreOptions) -> Checked:
    frame, _, skipped = labelled_rows(source.frame, target.name)
    options = SplitOptions(target=target.name, feature=settings.feature, drop=settings.drop, seed=settings.seed)
    roles = read_roles(source, options)
    ties = find_ties(frame, truth, roles, options)
    frame = frame if ties.kept is None else frame.filter(ties.kept)
    features = choose_features(frame, ties.layout, roles, ties, options)
    return features.reasons, [*ties.findings, *features.findings, *skipped]

"""The ties between rows that a split must respect: subjects and time. Each is as given, switched off, or found."""

from dataclasses import dataclass

import polars as pl

from heldout.arrays import Array
from heldout.checks.structure_groups import find_group, group_codes
from heldout.checks.structure_signals import Signals
from heldout.checks.structure_time import dated_columns, find_time
from heldout.findings import Finding

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Structure:
    group: str | None
    time: str | None
    findings: tuple[Finding, ...] = ()


def find_structure(
    inputs: pl.DataFrame, truth: Array, given: Structure, *, seek_group: bool, seek_time: bool, kept: tuple[str, ...]
) -> Structure:
    """Complete `given`. Copies must be removed first, or they would pass for dependence under any column."""
    if len(truth) < FEWEST_ROWS or not (seek_group or seek_time):
        return given
    group, time, findings = given.group, given.time, list(given.findings)
    signals = Signals(inputs, truth)
    columns = [series for series in inputs if series.name not in (group, time)]
    dated = dated_columns(columns)
    about_group: list[Finding] = []
    if seek_group:
        barred = {*dated, *kept}
        group, about_group = find_group((each for each in columns if each.name not in barred), signals)
    if seek_time:
        codes = None if group is None else group_codes(inputs[group])
        time, about_time = find_time([each for each in columns if each.name != group], dated, signals, codes)
        findings += about_time
    if time is not None and about_group and _follows_from(inputs, about_group[0].columns[0], time):
        group, about_group = None, []
    return Structure(group, time, (*findings, *about_group))


def _follows_from(inputs: pl.DataFrame, column: str, time: str) -> bool:
    """Whether a column is the time itself or a part of the calendar: one value for all the rows of each time."""
    times = inputs[time].n_unique()
    shared = times <= inputs.height / 2
    return column == time or (shared and inputs.select(column, time).n_unique() == times)

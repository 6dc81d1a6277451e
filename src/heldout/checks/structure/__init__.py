"""The ties between rows that a split must respect: subjects and time. Each is as given, switched off, or found."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats
from heldout.checks.structure.groups import find_group
from heldout.checks.structure.signals import Signals
from heldout.checks.structure.time import dated_columns, find_time
from heldout.checks.values import group_codes
from heldout.findings import Finding, Rule

ROW_ORDER = Rule(
    code="row_order",
    severity="info",
    when="Neighbouring rows of the file resemble one another, and no group or time column was found.",
    message="Neighbouring rows of the file have similar targets, beyond what their columns explain. Rows were "
    "shuffled, so the scores hold for new rows from among these, not for a later time or another place.",
    remedy="If the file is in time order, pass a column that counts the rows to --time. If it is ordered by place "
    "or subject, pass a column that names them to --group.",
)

FEWEST_ROWS = 10
ALIKE = 0.3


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
    if seek_group and seek_time and group is None and time is None and _neighbours_alike(signals):
        findings.append(ROW_ORDER.found())
    return Structure(group, time, (*findings, *about_group))


def _neighbours_alike(signals: Signals) -> bool:
    """A file that is merely sorted, by its target or by a column, does not count."""
    steps = np.diff(signals.truth)
    if min((steps > 0).sum(), (steps < 0).sum()) <= 0.02 * len(steps):
        return False
    least = max(ALIKE, 5 / np.sqrt(len(steps)))
    if not _follows_itself(signals.target, least) or any(each.is_sorted() for each in _measurements(signals)):
        return False
    return _follows_itself(signals.levels[1], least)


def _measurements(signals: Signals) -> list[pl.Series]:
    return [signals.inputs[name] for name in signals.features if signals.inputs[name].dtype == pl.Float64]


def _follows_itself(series: Floats, least: float) -> bool:
    return bool((series[:, 1:] * series[:, :-1]).sum() > least * (series**2).sum())


def _follows_from(inputs: pl.DataFrame, column: str, time: str) -> bool:
    """Whether a column is the time itself or a part of the calendar: one value for all the rows of each time."""
    times = inputs[time].n_unique()
    shared = times <= inputs.height / 2
    return column == time or (shared and inputs.select(column, time).n_unique() == times)

"""What decides the split: identifiers, copies, the group and the time order. Only this reads all of the main file."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.arrays import Array, Integers, Mask
from heldout.checks.copies import (
    COPIES,
    COPIES_CROSS,
    COPIES_LEFT_OUT,
    can_leave_out,
    count_repeats,
    find_originals,
    first_alike,
    once_each,
    tie,
)
from heldout.checks.identifiers import IDENTIFIER, screen
from heldout.checks.structure import Structure, find_structure
from heldout.checks.structure.time import time_values
from heldout.checks.values import codes_of, group_codes
from heldout.findings import Finding, Rule
from heldout.options.splitting import SplitOptions
from heldout.splits.layout import Layout
from heldout.workflows.setup.roles import Roles, is_off

NO_TIME = Rule(
    code="time_missing",
    severity="warning",
    when="Some rows have no value in the time column.",
    message='{rows:,} rows have no value in "{column}". They count as the earliest: they are learned from, '
    "and not tested on.",
    remedy="Fill in their times, or remove them if they may be recent.",
)
NO_GROUP = Rule(
    code="group_missing",
    severity="warning",
    when="Some rows have no value in the group column.",
    message='{rows:,} rows have no value in "{column}". Each counts as a group of its own.',
    remedy="Fill in their groups if some of them belong together.",
)


@dataclass(frozen=True)
class Ties:
    """`compared` are the columns in which copies agree, and `copies` counts the rows that repeat an earlier one.

    `kept` marks the rows that `layout` is over, if some copies had to be left out.
    """

    layout: Layout
    group: str | None
    time: str | None
    identifiers: dict[str, Finding]
    compared: tuple[str, ...]
    copies: int
    findings: list[Finding]
    kept: Mask | None


def find_ties(frame: pl.DataFrame, truth: Array, roles: Roles, options: SplitOptions) -> Ties:
    if not roles.inputs:
        return Ties(Layout(frame.height, truth, gap=options.gap), None, None, {}, (), 0, [], None)
    inputs, size = frame[list(roles.inputs)], frame.height
    # A table pasted in twice repeats its identifiers too.
    identifiers = screen(once_each(inputs, first_alike(frame)), roles.inputs, [IDENTIFIER])
    ignored = {*identifiers, roles.group} - {roles.time, *roles.kept}
    compared = () if is_off(options.group) else tuple(name for name in roles.inputs if name not in ignored)
    originals = find_originals(inputs[list(compared)], size)
    structure = find_structure(
        once_each(inputs, originals),
        truth[originals == np.arange(size)],
        Structure(roles.group, roles.time),
        seek_group=options.group is None,
        seek_time=options.time is None,
        kept=roles.kept,
    )
    group, time, findings = structure.group, structure.time, list(structure.findings)
    groups = tie(None if group is None else group_codes(frame[group]), originals)
    kept, copies, about_copies = _settle_copies(originals, groups, group, truth)
    findings += about_copies
    for rule, name in ((NO_GROUP, group), (NO_TIME, time)):
        if name is not None and frame[name].has_nulls():
            findings.append(rule.found([name], rows=frame[name].null_count(), column=name))
    times = None if time is None else codes_of(time_values(frame[time]))
    layout = Layout(size, truth, groups, times, options.gap)
    return Ties(
        layout if kept is None else layout.take(kept), group, time, identifiers, compared, copies, findings, kept
    )


def _settle_copies(
    originals: Integers, groups: Integers | None, group: str | None, truth: Array
) -> tuple[Mask | None, int, list[Finding]]:
    """The rows to keep and the copies among them. Where their groups could not merge, copies would cross a split."""
    size, copies, kept, findings = len(originals), count_repeats(originals), None, []
    if group is not None and groups is not None and (crossing := groups != groups[originals]).any():
        evidence = {"rows": int(crossing.sum()), "total": size, "column": group}
        if not can_leave_out(crossing, originals, groups, truth):
            return None, copies, [COPIES_CROSS.found([group], **evidence)]
        kept, copies, findings = ~crossing, copies - int(crossing.sum()), [COPIES_LEFT_OUT.found([group], **evidence)]
    return kept, copies, findings + ([COPIES.found(rows=copies, total=size)] if copies else [])

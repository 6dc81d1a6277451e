"""Groups and time order among scored rows. Intervals and tests that ignored them would be too sure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.checks.structure import Structure, find_structure
from heldout.checks.structure.groups import GROUP_FOUND, GROUP_POSSIBLE
from heldout.checks.structure.time import TIME_FOUND, time_values
from heldout.checks.values import codes_of, group_codes, ranks_of
from heldout.findings import Rule
from heldout.options.judging import ScoreOptions
from heldout.tables.spare import Spare
from heldout.workflows.judging.rows import Rows
from heldout.workflows.score.inputs import Output

SCORED_GROUPS = Rule(
    code="scored_groups",
    severity="info",
    when="Among scored rows, a column names repeated subjects whose truths or errors resemble one another.",
    message='"{column}" names subjects whose rows resemble one another. The intervals and tests allow for that.',
    remedy="If the rows are independent after all, pass --group none.",
)
SCORED_GROUPS_POSSIBLE = Rule(
    code="scored_groups_possible",
    severity="warning",
    when="Scored rows that share a value resemble one another, but the column may be an ordinary category.",
    message='Rows that share a value of "{column}" resemble one another, but the intervals and tests take all rows '
    "as independent.",
    remedy='If it names subjects, they are too sure: pass --group "{column}".',
)
SCORED_TIME = Rule(
    code="scored_time",
    severity="info",
    when="Among scored rows, a column holds dates or periods, and truths or errors close in time are alike.",
    message='"{column}" puts the rows in time order, and that order matters. The intervals and tests allow for that.',
    remedy="If the rows are independent after all, pass --time none.",
)
REWORDED = {GROUP_FOUND.code: SCORED_GROUPS, GROUP_POSSIBLE.code: SCORED_GROUPS_POSSIBLE, TIME_FOUND.code: SCORED_TIME}
MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 50_000, 2_000, 1_000_000
MOST_MODELS = 3


def find_ties(
    asked: list[pl.Series], spare: Spare, rows: Rows, outputs: Sequence[Output], given: Structure, options: ScoreOptions
) -> Structure:
    """Complete `given` from the first rows. `asked` are the columns already read that may hold a group or a time."""
    if (options.group is not None and options.time is not None) or not (asked or spare.positions):
        return given
    count = min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // (len(asked) + len(spare.positions))), len(rows.numbers))
    numbers = rows.numbers[:count]
    inputs = pl.DataFrame([each.gather(numbers) for each in (*asked, *spare.head(int(numbers[-1]) + 1))])
    group, time, findings = given.group, given.time, {}
    for signal in _signals(rows.truth[:count], outputs) if inputs.width else ():
        seek_group, seek_time = options.group is None and group is None, options.time is None and time is None
        found = find_structure(
            inputs, signal, Structure(group, time), seek_group=seek_group, seek_time=seek_time, kept=()
        )
        group, time = found.group, found.time
        for each in (each for each in found.findings if each.code in REWORDED):
            findings[each.code] = REWORDED[each.code].found(each.columns, column=each.columns[0])
    if group is not None:
        findings.pop(GROUP_POSSIBLE.code, None)
    return Structure(group, time, tuple(findings.values()))


def _signals(truth: Array, outputs: Sequence[Output]) -> Iterator[Array]:
    """The truth, then each model's errors: a model can suit some subjects even where their truths are not alike."""
    for signal in (truth, *(_errors(truth, each) for each in outputs[:MOST_MODELS])):
        if np.ptp(signal):
            yield signal


def _errors(truth: Array, output: Output) -> Array:
    values = output.values[: len(truth)]
    if output.kind == "labels":
        return (values != truth).astype(np.int64)
    if values.ndim == 2:
        return 1 - values[np.arange(len(truth)), truth]
    return np.abs(truth - (ranks_of(values) if output.kind == "scores" else values))


def tied(rows: Rows, frame: pl.DataFrame, found: Structure) -> Rows:
    """The rows with the ties that they lack. Unlike a column that was asked for, a found one may have blanks."""
    sampling, times = rows.sampling, rows.times

    def own(name: str) -> pl.Series:
        return frame[name] if len(rows.numbers) == frame.height else frame[name].gather(rows.numbers)

    if sampling.group is None and found.group is not None:
        sampling = replace(sampling, group=group_codes(own(found.group)))
    if sampling.time is None and found.time is not None:
        series = own(found.time)
        sampling = replace(sampling, time=codes_of(time_values(series)))
        times = None if series.has_nulls() or series.dtype == pl.String else series
    return replace(rows, sampling=sampling, times=times)

"""Columns that cannot teach a model anything, told from their values alone. To add a kind, add a `Screen`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from heldout.arrays import Array, Integers
from heldout.checks.names import says_key, says_subject
from heldout.checks.structure.signals import Signals, likeness, trend
from heldout.checks.values import is_constant, is_flat, ranks_of
from heldout.findings import Finding, Rule
from heldout.metrics.ranking import evenly

NEARLY_ALL = 0.95
FEWEST_ROWS = 8
FEWEST_FOR_SHAPE = 30
WORDS_IN_PROSE = 6
CODE_DIGITS, LONG_CODE_DIGITS = 7, 12


@dataclass(frozen=True)
class Screen:
    """A rule, and the test that a column's present values must pass for it to apply."""

    rule: Rule
    applies: Callable[[pl.Series], bool]


def screen(frame: pl.DataFrame, names: Iterable[str], screens: Iterable[Screen]) -> dict[str, Finding]:
    """The first of the screens that catches each column."""
    found = {}
    for name in names:
        series = frame[name]
        if rule := next((each.rule for each in screens if each.applies(series)), None):
            found[name] = rule.found([name], column=name)
    return found


def _is_prose(series: pl.Series) -> bool:
    if series.dtype != pl.String or series.count() < FEWEST_ROWS:
        return False
    values = series.drop_nulls()
    spaces = values.gather(evenly(len(values), 200)).str.count_matches(" ", literal=True).to_numpy()
    return bool(np.median(spaces) + 1 >= WORDS_IN_PROSE) and _mostly_single(series)


def _mostly_single(series: pl.Series) -> bool:
    """Most rows hold a value that no other row has. Where most are blank, being blank is worth knowing."""
    return series.dtype == pl.String and int(series.drop_nulls().is_unique().sum()) > max(len(series) / 2, FEWEST_ROWS)


def _is_identifier(series: pl.Series) -> bool:
    present = series.count()
    if series.dtype not in (pl.String, pl.Int64) or present < max(FEWEST_ROWS, len(series) / 2):
        return False
    values = series.drop_nulls()
    if series.dtype == pl.Int64 and _counts_rows(values.to_numpy()):
        return True
    start = values.head(2_000)
    if start.n_unique() < len(start) / 2 or values.n_unique() < NEARLY_ALL * present:
        return False
    if series.dtype == pl.String:
        return not _is_prose(series)
    return says_key(series.name) or says_subject(series.name) or _was_handed_out(values.to_numpy())


def _counts_rows(values: Integers) -> bool:
    """Goes up or down by one, perhaps starting again a few times, as where files were joined."""
    by_one = max(np.mean(np.diff(values) == step) for step in (1, -1))
    return bool(by_one >= NEARLY_ALL and np.ptp(values) >= len(values) / 4)


def _was_handed_out(values: Integers) -> bool:
    """Whether nearly distinct whole numbers are labels rather than measurements."""
    gaps = np.diff(np.sort(values).astype(float))
    # Measurements packed this closely would often coincide. Labels are chosen so that they do not.
    repeats_by_chance = (1 / (2 * gaps[gaps > 0] ** 2)).sum()
    if repeats_by_chance > 7 + 8 * (gaps == 0).sum():
        return True
    if len(values) < FEWEST_FOR_SHAPE or values.min() < 0:
        return False
    digits = len(str(values.min()))
    same_width = digits == len(str(values.max()))
    flat = is_flat(np.sort(values))
    return (same_width and digits >= LONG_CODE_DIGITS) or (
        flat and (_in_order(values) or (same_width and digits >= CODE_DIGITS))
    )


def _in_order(values: Integers) -> bool:
    steps = np.diff(values)
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= NEARLY_ALL)


def measures_target(series: pl.Series, truth: Array) -> bool:
    """Whether a supposed identifier is a measurement after all: scattered numbers that the target follows.

    Counters and serial numbers in file order get no such hearing. When the target follows them, that is the leak.
    """
    if series.dtype != pl.Int64 or series.count() < FEWEST_ROWS or says_key(series.name) or says_subject(series.name):
        return False
    values = series.drop_nulls().to_numpy()
    if _in_order(values) or np.median(np.diff(np.sort(values))) <= 1:
        return False
    target, ranks = Signals(series.to_frame(), truth[series.is_not_null().to_numpy()]).target, ranks_of(values)
    bands = np.unique((ranks * 6).astype(np.intp), return_inverse=True)[1]
    return max(trend(target, ranks).z, likeness(target, bands, np.bincount(bands)).z) >= 3


IDENTIFIER = Screen(
    Rule(
        code="identifier",
        severity="info",
        when="A column numbers the rows, or gives nearly every row a label of its own.",
        message='"{column}" only names or numbers the rows, so it was left out.',
        remedy='If it is a measurement, pass --keep "{column}".',
    ),
    _is_identifier,
)

# Run on the training rows. Identifiers are found earlier, on all rows, because they decide what counts as a copy.
SCREENS = (
    Screen(
        Rule(
            code="constant",
            severity="info",
            when="A column has one value, or none, in all training rows.",
            message='"{column}" is the same in every training row, so it was left out.',
            remedy="Nothing to do, unless it should vary: then check the export.",
        ),
        is_constant,
    ),
    Screen(
        Rule(
            code="free_text",
            severity="info",
            when="A column holds sentences, most of them different.",
            message='"{column}" is free text, which the models cannot read, so it was left out.',
            remedy='Derive columns from it, such as keywords, or pass --keep "{column}" to use it as a category.',
        ),
        _is_prose,
    ),
    Screen(
        Rule(
            code="near_unique",
            severity="info",
            when="In most training rows, a column holds a label that no other row has.",
            message='Most values of "{column}" occur only once, so it was left out.',
            remedy='Merge its values into broader ones, or pass --keep "{column}".',
        ),
        _mostly_single,
    ),
)

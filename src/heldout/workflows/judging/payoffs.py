"""The payoffs of --profit for the rows of a table."""

from typing import Any

import polars as pl

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.metrics.payoffs import payoff_matrix, read_payoffs
from heldout.tables.table import match_column
from heldout.tables.target import Target, numbers_of


def parse_payoffs(profit: Any, target: Target) -> dict[tuple[int, int], float | str]:
    """(truth, predicted) -> a number or a column's name."""
    if target.task == "regression":
        raise InputError(f'--profit needs classes, but "{target.name}" is a regression target. Leave it out.')
    return read_payoffs(profit, target.classes, columns=target.task == "binary")


def payoffs_of(frame: pl.DataFrame, profit: Any, target: Target) -> Floats:
    """One matrix, or one for each row if a payoff is a column."""
    written = parse_payoffs(profit, target)
    amounts = {cell: _amounts(frame, value) if isinstance(value, str) else value for cell, value in written.items()}
    return payoff_matrix(amounts, len(target.classes))


def _amounts(frame: pl.DataFrame, written: str) -> Floats:
    """A column, or with a leading minus its negative: costs are usually recorded as positive amounts."""
    negated = written.startswith("-") and written not in frame.columns
    series = frame[match_column(frame.columns, written[1:] if negated else written, "--profit")]
    if series.has_nulls():
        raise InputError(
            f'The payoff column "{series.name}" is blank in {series.null_count():,} of the rows. Fill in those cells.'
        )
    return numbers_of(series, "--profit") * (-1 if negated else 1)

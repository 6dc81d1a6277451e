"""Read --profit: what each outcome pays."""

import csv
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.messages import listing
from heldout.metrics.labels import find_label
from heldout.metrics.thresholds import finite_number
from heldout.tables.table import match_column
from heldout.tables.target import Target, numbers_of

CELLS = {"tp": (1, 1), "fp": (0, 1), "fn": (1, 0), "tn": (0, 0)}
EXAMPLE = "Write it like tp=0,fp=-1,fn=-5,tn=0, or with classes as truth->predicted: 'cat->dog=-2,dog->cat=-1'."


def _entries(profit: Any) -> list[tuple[str, Any]]:
    if isinstance(profit, Mapping):
        return [
            (f"{key}{ending}", value)
            for key, inner in profit.items()
            for ending, value in (
                [(f"->{label}", each) for label, each in inner.items()] if isinstance(inner, Mapping) else [("", inner)]
            )
        ]
    parts = next(csv.reader([str(profit).replace("\n", " ")], skipinitialspace=True))
    entries = [part.rpartition("=") for part in parts if part.strip()]
    if not entries or not all(sign for _, sign, _ in entries):
        raise InputError(f'Cannot read --profit "{profit}". {EXAMPLE}')
    return [(key.strip(), value.strip()) for key, _, value in entries]


def payoff_columns(profit: Any) -> list[str]:
    """The columns that --profit names."""
    return [] if profit is None else [str(value) for _, value in _entries(profit) if _names_column(value)]


def _names_column(value: Any) -> bool:
    return isinstance(value, str) and finite_number(value) is None


def parse_payoffs(profit: Any, target: Target) -> dict[tuple[int, int], float | str]:
    """(truth, predicted) -> a number or a column's name. An outcome that is not named pays 0."""
    if target.task == "regression":
        raise InputError(f'--profit needs classes, but "{target.name}" is a regression target. Leave it out.')
    payoffs: dict[tuple[int, int], float | str] = {}
    for key, value in _entries(profit):
        cell, amount = _cell(key, target), finite_number(value)
        if cell in payoffs:
            raise InputError(f'--profit gives the payoff of "{key}" twice. Keep one.')
        if amount is None and not (value and _names_column(value) and target.task == "binary"):
            raise InputError(f'The payoff of "{key}" in --profit must be a number, not "{value}". {EXAMPLE}')
        payoffs[cell] = value if amount is None else amount
    if not payoffs:
        raise InputError(f"--profit is empty. {EXAMPLE}")
    return payoffs


def _cell(key: str, target: Target) -> tuple[int, int]:
    if target.task == "binary" and key.lower() in CELLS:
        return CELLS[key.lower()]
    truth, _, predicted = key.partition("->")
    row, column = find_label(truth, target.classes), find_label(predicted, target.classes)
    if row is None or column is None:
        raise InputError(f'"{key}" in --profit is no outcome of the classes {listing(target.classes, 10)}. {EXAMPLE}')
    return row, column


def payoffs_of(frame: pl.DataFrame, profit: Any, target: Target) -> Floats:
    """One matrix, or one for each row if a payoff is a column."""
    payoffs, size = parse_payoffs(profit, target), len(target.classes)
    result = np.zeros((frame.height, size, size) if payoff_columns(profit) else (size, size))
    for (truth, predicted), value in payoffs.items():
        result[..., truth, predicted] = _amounts(frame, value) if isinstance(value, str) else value
    return result


def _amounts(frame: pl.DataFrame, written: str) -> Floats:
    """A column, or with a leading minus its negative: costs are usually recorded as positive amounts."""
    negated = written.startswith("-") and written not in frame.columns
    series = frame[match_column(frame.columns, written[1:] if negated else written, "--profit")]
    if series.has_nulls():
        raise InputError(
            f'The payoff column "{series.name}" is blank in {series.null_count():,} of the rows. Fill in those cells.'
        )
    return numbers_of(series, "--profit") * (-1 if negated else 1)

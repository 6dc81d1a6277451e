"""Read payoffs, written as text or as a dict: what each outcome pays."""

import csv
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.messages import listing
from heldout.metrics.labels import find_label
from heldout.metrics.thresholds import finite_number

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


def read_payoffs(profit: Any, classes: Sequence[Any], columns: bool) -> dict[tuple[int, int], float | str]:
    """(truth, predicted) -> a number or, if `columns` are allowed, a name. An outcome that is not named pays 0."""
    payoffs: dict[tuple[int, int], float | str] = {}
    for key, value in _entries(profit):
        cell, amount = _cell(key, classes), finite_number(value)
        if cell in payoffs:
            raise InputError(f'--profit gives the payoff of "{key}" twice. Keep one.')
        if amount is None and not (columns and _names_column(value) and value):
            raise InputError(f'The payoff of "{key}" in --profit must be a number, not "{value}". {EXAMPLE}')
        payoffs[cell] = value if amount is None else amount
    if not payoffs:
        raise InputError(f"--profit is empty. {EXAMPLE}")
    return payoffs


def _cell(key: str, classes: Sequence[Any]) -> tuple[int, int]:
    if len(classes) == 2 and key.lower() in CELLS:
        return CELLS[key.lower()]
    truth, _, predicted = key.partition("->")
    row, column = find_label(truth, classes), find_label(predicted, classes)
    if row is None or column is None:
        raise InputError(f'"{key}" in --profit is no outcome of the classes {listing(classes, 10)}. {EXAMPLE}')
    return row, column


def payoff_matrix(amounts: Mapping[tuple[int, int], Any], size: int) -> Floats:
    """One matrix, or one a row if an amount is an array. Costs typed as gains would make errors the goal."""
    matrix = np.zeros((*np.broadcast_shapes(*map(np.shape, amounts.values())), size, size))
    for (truth, predicted), amount in amounts.items():
        matrix[..., truth, predicted] = amount
    right = np.diagonal(matrix, axis1=-2, axis2=-1)[..., None]
    if (matrix >= right).all() and (matrix > right).any():
        raise InputError(
            "--profit pays more for errors than for right answers, so the worst predictions would win. "
            "Costs are negative: fp=-1,fn=-5, or fn=-amount for a column."
        )
    return matrix


def payoff_text(profit: Mapping[Any, Any]) -> str:
    """A dict of payoffs as --profit spells it."""
    entries = (f"{key}={value}" for key, value in _entries(profit))
    return ",".join('"' + each.replace('"', '""') + '"' if {",", '"'} & set(each) else each for each in entries)

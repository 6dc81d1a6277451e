"""Find the header among the first rows of a sheet or text file."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from heldout.errors import InputError
from heldout.messages import listing
from heldout.tables.cells import CURRENCY, UNITS, Kind, kind_of
from heldout.tables.table import loosely

HEAD_ROWS = 120
_MOST_NOTES = 60
_COLUMNS_EXAMINED = 60
_YEARS = range(1800, 2200)

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """`names` has a blank for each column without one. The other fields are positions among the rows."""

    names: list[str]
    start: int
    first_data: int
    units: int | None = None


def find_header(rows: Sequence[Row], no_header: bool, expected: Collection[str], name: str) -> Header:
    """Skip titles and notes, and make sure that the next row holds names. `expected` are names known to be there."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = [at for at, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError(f"{name} is empty. Check that it was saved or exported in full.")
    lengths = Counter(len(rows[at]) for at in reversed(filled))
    width = max(lengths, key=lambda length: (lengths[length], length))
    body = [rows[at] for at in filled if len(rows[at]) == width]
    kinds = _column_kinds(body[len(body) // 2 :][-30:])
    used = sum(map(any, zip(*body, strict=True)))
    if no_header:
        start = next((at for at in filled if not _is_title(rows[at], width, used)), filled[0])
        return Header([""] * width, start, start)
    start = _first_with_names(rows, filled, kinds, used)
    names, below = list(rows[start]), [at for at in filled if at > start]
    wanted = {loosely(each) for each in expected}
    recognised = sum(loosely(each) in wanted for each in names) > len(wanted) / 2
    if not recognised and _is_data(names, [rows[at] for at in below], kinds):
        raise InputError(
            f"The first row of {name} looks like data, not column names: {listing(filter(None, names))}. "
            "Give --no-header to call the columns column_1, column_2, ..., or put a row of names on top."
        )
    if len(names) < width and not any(any(row[len(names) :]) for row in body):
        names += [""] * (width - len(names))  # a separator ends every row but the header
    units = below[0] if len(below) > 1 and _is_units(rows[below[0]], [rows[at] for at in below[1:]], kinds) else None
    return Header(names, start, start + 1, units)


def _column_kinds(rows: Sequence[Row]) -> dict[int, Kind]:
    """The first columns that hold numbers or dates, and which."""
    kinds: dict[int, Kind] = {}
    for at, cells in enumerate(zip(*(row[:_COLUMNS_EXAMINED] for row in rows), strict=True)):
        found = Counter(kind for cell in cells if (kind := kind_of(cell)) != "missing")
        for kind, count in found.most_common(1):
            if kind != "word" and count > 0.7 * found.total():
                kinds[at] = kind
    return kinds


def _fit(row: Row, kinds: dict[int, Kind]) -> tuple[int, int]:
    """How many of a row's cells are what their column holds, and how many are something else."""
    found = [(kind_of(row[at]), kind) for at, kind in kinds.items() if at < len(row)]
    return sum(own == kind for own, kind in found), sum(own not in (kind, "missing") for own, kind in found)


def _is_title(row: Row, width: int, used: int) -> bool:
    cells = [cell for cell in row if cell]
    return (len(row) < width or used > 2) and len(cells) == 1 and bool(row[0]) and kind_of(row[0]) == "word"


def _first_with_names(rows: Sequence[Row], filled: list[int], kinds: dict[int, Kind], used: int) -> int:
    """The first row that spans the table, unless what follows shows that it was a note."""

    def spans(at: int) -> bool:
        # An index column is exported without a name.
        return 2 * (sum(map(bool, rows[at])) + (not rows[at][0])) > used

    def only_names(at: int) -> bool:
        fitting, other = _fit(rows[at], kinds)
        if rows[at][0].startswith("# "):
            return False
        return other > fitting and sum(map(bool, rows[at])) >= used - 1 and not _has_unit_words(rows[at], kinds)

    top = filled[:_MOST_NOTES]
    wide = [at for at in top if spans(at)]
    if not wide:
        return filled[0]
    for before, at in pairwise(wide):
        # Of two columns, "Rows,344" fits as well as data does, but a note starts with a word.
        starts_alike = kind_of(rows[before][0]) == kinds.get(0)
        if starts_alike or (_fit(rows[before], kinds)[0] > len(kinds) / 2 and len(rows[before]) >= used > 2):
            break  # the data has begun
        cut_off = not any(rows[at - 1]) and _fit(rows[at], kinds) == (0, len(kinds))
        partial = sum(map(bool, rows[wide[0]])) < sum(map(bool, rows[at])) or rows[before][0].startswith(("#", "sep="))
        if only_names(at) and rows[at] != rows[wide[0]] and (cut_off or partial):
            return at
    above = wide[0] - 1
    if above in top and sum(map(bool, rows[above])) > 1 and _fit(rows[wide[0]], kinds)[1] == 0 < len(kinds):
        return above if _fit(rows[above], kinds)[0] == 0 and len(rows[above]) >= used else wide[0]
    return wide[0]


def _is_data(first: Row, below: Sequence[Row], kinds: dict[int, Kind]) -> bool:
    below = [row for row in below if len(row) == len(first) and row != first]
    if not below:
        return False
    fitting, other = _fit(first, kinds)
    if other:
        return False
    if fitting:
        return not _numbers_are_names(first, below, kinds)
    if len(first) < 4 and all(len(cell) == 1 for cell in first):
        return False  # y above y and n
    # Only words: a name seldom comes back as a value of its own column.
    recurring = sum(bool(cell) and any(row[at] == cell for row in below) for at, cell in enumerate(first[:20]))
    return 2 * recurring > len(first[:20])


def _numbers_are_names(first: Row, below: Sequence[Row], kinds: dict[int, Kind]) -> bool:
    """Years, wavelengths or 0, 1, 2, ...: they run in order, and are unlike the values under them."""
    names = {at: _number(first[at]) for at in kinds if at < len(first) and first[at]}
    values = [value for value in names.values() if value is not None]
    if len(values) < len(names):
        return False
    steps = {round(after - before, 6) for before, after in pairwise(values)}
    if steps == {1} and len(values) > 3:
        return True
    years = all(value in _YEARS for value in values) and (min(steps, default=1) > 0 or max(steps) < 0)
    if not years and not (len(steps) == 1 and steps != {0} and (len(values) > 2 or values == [0, 1])):
        return False
    unlike = 0
    for at, value in zip(names, values, strict=True):
        column = [number for row in below if (number := _number(row[at])) is not None] or [value]
        spread = max(column) - min(column)
        fractions = value.is_integer() and sum(not each.is_integer() for each in column) > 0.9 * len(column)
        unlike += fractions or not min(column) - spread <= value <= max(column) + spread
    return 2 * unlike > len(values) or (unlike > 0 and values == list(range(len(values))) and len(values) > 2)


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?", cell) else None


def _has_unit_words(row: Row, kinds: dict[int, Kind]) -> bool:
    cells = [row[at] for at in kinds if at < len(row) and kind_of(row[at]) != "missing"]
    units = sum(cell.lower() in UNITS or bool(re.fullmatch(rf"{CURRENCY}|\(\D.*\)|\[\D.*\]", cell)) for cell in cells)
    return 2 * units > len(cells)


def _is_units(row: Row, below: Sequence[Row], kinds: dict[int, Kind]) -> bool:
    """Words where the rows below have numbers, and no number at all; or dashes, for no unit or as a rule."""
    if len(row) > 1 and all(re.fullmatch(":?-+:?", cell) for cell in row if cell):
        return not any("-" in each for each in below)
    fitting, other = _fit(row, kinds)
    if fitting or any(kind_of(cell) in ("number", "date") for cell in row[:_COLUMNS_EXAMINED]):
        return False
    return other > 1 or (other == 1 and _has_unit_words(row, kinds))

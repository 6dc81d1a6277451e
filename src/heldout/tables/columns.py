"""Give one column its type, or read it by the type that an earlier table gave it."""

from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from heldout.tables.cells import Parsed
from heldout.tables.dates import MOMENT, dates_in_digits, infer_dates, order_of, read_dates
from heldout.tables.labels import infer_labels, read_labels
from heldout.tables.numbers import finite_numbers, infer_numbers, read_numbers
from heldout.tables.table import Column

_TRUTHS = {"false": "0", "true": "1"}


@dataclass(frozen=True)
class Style:
    """How the file is written, as far as options or its other columns tell. `escaped` is true of CSV."""

    decimal: str = ""
    date_format: str = ""
    date_order: str = ""
    escaped: bool = False


def as_numbers(cells: pl.Series, known: Column | None, style: Style) -> Parsed | None:
    """A run of a column's cells as numbers, or None if the column must be seen whole."""
    if known and known.type != "number":
        return None
    if cells.dtype in (pl.Int64, pl.Float64):
        return finite_numbers(cells)
    if known:
        cells = as_text(cells)
        parsed = read_numbers(cells, style.decimal, known.unit)
        truths = {cell: _TRUTHS[cell.lower()] for cell in parsed.seen["stray"] if cell.lower() in _TRUTHS}
        return read_numbers(cells.str.strip_chars().replace(truths), style.decimal, known.unit) if truths else parsed
    found = infer_numbers(cells, style.decimal) if cells.dtype == pl.String else None
    return found if found and found.column.type == "number" else None


def joined(parts: list[Parsed]) -> Parsed | None:
    """Runs of numbers as one column, or None if they were written in different ways."""
    if len(parts) == 1:
        return parts[0]
    marks, units = ({getattr(part.column, name) for part in parts} - {""} for name in ("decimal", "unit"))
    if len(marks) > 1 or len(units) > 1:
        return None
    dtype = pl.Int64 if all(part.values.dtype == pl.Int64 for part in parts) else pl.Float64
    values = pl.concat([part.values.cast(dtype) for part in parts])
    grouped = any(part.column.grouped for part in parts)
    column = Column("", "number", decimal="".join(marks), grouped=grouped, unit="".join(units))
    doubts = [part.doubt for part in parts if part.column.decimal]
    return Parsed(values, column, added(*(part.seen for part in parts)), doubts[0] if doubts and all(doubts) else "")


def added(*counts: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    """The sum of several `Parsed.seen`."""
    total: dict[str, Counter[str]] = {}
    for seen in counts:
        for kind, cells in seen.items():
            if cells:
                total.setdefault(kind, Counter()).update(cells)
    return total


def settled(numbers: Parsed, known: Column | None, style: Style) -> Parsed | None:
    """The last word on a whole column that reads as numbers: None if it has none, and dates if it spells them."""
    if known:
        return numbers
    if not numbers.values.count() and not numbers.seen.get("oversized"):
        return None
    dates = (
        None if numbers.column.unit or numbers.column.grouped else dates_in_digits(numbers.values, style.date_format)
    )
    return replace(dates, seen=numbers.seen) if dates else numbers


def typed(cells: pl.Series, known: Column | None, style: Style) -> Parsed:
    """Type a whole column."""
    if known:
        return _by_stored_format(cells, known, style)
    if cells.dtype in (pl.Boolean, MOMENT):
        return Parsed(cells, Column("", "boolean" if cells.dtype == pl.Boolean else "date"))
    cells = as_text(cells)
    numbers = infer_numbers(cells, style.decimal)
    if numbers and numbers.column.type == "number" and (parsed := settled(numbers, None, style)):
        return parsed
    if parsed := infer_dates(cells, style.date_format, style.date_order):
        return parsed
    labels = infer_labels(cells, style.escaped)
    if not numbers or numbers.column.type == "number" or labels.column.type == "boolean":
        return labels
    widths = labels.values.drop_nulls().str.len_bytes().unique()
    width = widths[0] if "code" in numbers.seen and len(widths) == 1 else 0
    return replace(labels, column=replace(labels.column, width=width), seen=labels.seen | numbers.seen)


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as they would stand in a CSV file: 3 and not 3.0, a date without its midnight."""
    if cells.dtype == pl.Float64:
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == MOMENT:
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return cells.cast(pl.String)


def _by_stored_format(cells: pl.Series, known: Column, style: Style) -> Parsed:
    if numbers := as_numbers(cells, known, style):
        return numbers
    if (known.type, cells.dtype) == ("date", MOMENT):
        return Parsed(cells, Column("", "date"))
    if known.type != "date":
        return read_labels(as_text(cells), known, style.escaped)
    # A stored format of the usual kind is only a preference, so that a file in the other order is noticed.
    stored = "" if known.date_order else known.date_format
    order = style.date_order or order_of(style.date_format)
    return read_dates(as_text(cells), style.date_format or stored, order, known.date_order or order_of(stored))

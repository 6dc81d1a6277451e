"""Tell the user what reading decided: the record of everything, and findings for what could matter."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace

from heldout.arrays import Record
from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.tables.table import Column, Table

Seen = Mapping[str, Counter[str]]
_CELLS_LISTED = 10
_LONGEST_EXAMPLE = 60

MISSING_MARKERS = Rule(
    code="missing_markers",
    severity="info",
    when="Cells such as n/a or #DIV/0! were read as missing values.",
    message="In {columns}, {cells} counted as missing (cells: {count:,}).",
    remedy="If one of these is a real value, spell it another way.",
)
MARKER_KEPT = Rule(
    code="marker_kept",
    severity="info",
    when="NA stands among other short codes, or a minus beside a plus, and was kept as a label.",
    message="In {columns}, {cells} was kept as a label, because the other labels look like it.",
    remedy="If it means that the value is missing, leave those cells empty.",
)
STRAY_CELLS = Rule(
    code="stray_cells",
    severity="warning",
    when="Some cells do not fit a column of numbers, dates or booleans.",
    message="In {columns}, some cells do not fit the column and were read as missing, such as {cells} "
    "(cells: {count:,}).",
    remedy="Correct those cells if they hold real values.",
)
MIXED_COLUMN = Rule(
    code="mixed_column",
    severity="warning",
    when="A column is mostly numbers, but its other cells are too many or too regular to be slips. For a column "
    "that is left out, it is only a note.",
    message="Most cells of {columns} are numbers, but others are not, such as {cells} (cells: {count:,}). "
    "All were read as labels.",
    remedy="If the values are amounts, turn those cells into numbers or leave them empty.",
)
CODES_KEPT = Rule(
    code="codes_kept",
    severity="info",
    when="Digits have leading zeros, or are too many for a number to keep.",
    message="The digits in {columns} were read as codes and not as amounts, because of cells such as {cells}.",
    remedy="If they are amounts, write them as ordinary numbers.",
)
OVERSIZED_VALUES = Rule(
    code="oversized_values",
    severity="warning",
    when="A value is infinite, or 1e38 or more in size.",
    message="In {columns}, infinite or oversized values such as {cells} were read as missing (cells: {count:,}).",
    remedy="Look for a division by zero or a filler value. If the values are real, use a larger unit.",
)
SPELLINGS_MERGED = Rule(
    code="spellings_merged",
    severity="info",
    when="One label is spelt in several ways, such as Yes, yes and Y.",
    message="In {columns}, {cells} counted as other spellings of a label (cells: {count:,}).",
    remedy="If they are different labels, make them differ by more than case, spacing or punctuation.",
)
LABELS_ALIKE = Rule(
    code="labels_alike",
    severity="warning",
    when="Labels of one or two letters differ only in case.",
    message="In {columns}, {cells} differ only in case and were kept apart.",
    remedy="If they mean the same, spell them the same.",
)
DECIMAL_ASSUMED = Rule(
    code="decimal_assumed",
    severity="warning",
    when="Nothing in the file shows whether a mark, as in 1,234, is for decimals or for thousands.",
    message="In {columns}, {cells} can be read in two ways. A point was taken to mark decimals, and a comma thousands.",
    remedy='Give --decimal "," if it is the other way round.',
)
WRITTEN_DIFFERENTLY = Rule(
    code="written_differently",
    severity="info",
    when="A later table has another decimal mark or order of day and month than the first, and shows it clearly.",
    message="The numbers or dates in {columns} are written another way than in the first table, "
    "and were read as this table writes them.",
    remedy="Give --decimal or --date-format with such files: a short one may not show how it is written.",
)
PERCENT_SIGN_ABSENT = Rule(
    code="percent_sign_absent",
    severity="warning",
    when="A column had percent signs in the first table and has none in a later one.",
    message="The first table had percent signs in {columns}, and this one has none. A 12 was read as 12%.",
    remedy="If 12% is written as 0.12 here, multiply the column by 100.",
)
SHEET_READ = Rule(
    code="sheet_read",
    severity="info",
    when="The table came from a workbook of several sheets.",
    message='The sheet "{sheet}" was read. The workbook holds {sheets}.',
    remedy="Give --sheet to read another.",
)
NOTES_SKIPPED = Rule(
    code="notes_skipped",
    severity="info",
    when="A title or notes stand above the table.",
    message="Lines above the table were taken for a title or notes and skipped: {notes}.",
    remedy="If one of them is the header, give every column a name in it.",
)
ROWS_SKIPPED = Rule(
    code="odd_rows_skipped",
    severity="warning",
    when="Ragged rows, or rows of units, totals or notes, were left out under --odd-rows skip.",
    message="Ragged rows, or rows of units, totals or notes, were left out and have no row number (rows: {count:,}).",
    remedy="Correct them in the file if they hold real data.",
)
BLANK_ROWS = Rule(
    code="blank_rows",
    severity="info",
    when="A file of new rows has rows with nothing in them.",
    message="Blank rows were left out and have no prediction (rows: {count:,}).",
    remedy="Delete them from the file before you line the predictions up with it.",
)
COLUMNS_RENAMED = Rule(
    code="columns_renamed",
    severity="info",
    when="A column name is repeated, blank, or a pattern such as *.",
    message="Columns with a repeated, blank or unusable name are called {columns}.",
    remedy="Use these names in options, or give each column a name of its own.",
)
_BY_KIND = {
    "missing": MISSING_MARKERS,
    "kept": MARKER_KEPT,
    "stray": STRAY_CELLS,
    "mixed": MIXED_COLUMN,
    "code": CODES_KEPT,
    "oversized": OVERSIZED_VALUES,
    "respelt": SPELLINGS_MERGED,
    "alike": LABELS_ALIKE,
    "assumed": DECIMAL_ASSUMED,
    "rewritten": WRITTEN_DIFFERENTLY,
    "bare": PERCENT_SIGN_ABSENT,
}
_EXAMPLES_ONLY = ("code", "assumed", "zone", "rewritten", "bare")
_FORMATS = ("decimal", "grouped", "unit", "date_format", "date_order")


def column_record(column: Column, seen: Seen) -> Record:
    """How a column was written and which cells were changed. Empty for a column that needed no decision."""
    record = {name: value for name in _FORMATS if (value := getattr(column, name))}
    for kind, cells in seen.items():
        if cells and kind in _EXAMPLES_ONLY:
            record[kind] = {"cells": list(_commonest(cells))}
        elif cells:
            record[kind] = {"count": cells.total(), "cells": _commonest(cells)}
    return {} if record == {"decimal": "."} else record


def reading_findings(reading: Record) -> Iterator[Finding]:
    """One finding of each kind, however many columns it concerns."""
    if len(reading.get("sheets", ())) > 1:
        yield SHEET_READ.found(sheet=reading["sheet"], sheets=listing(reading["sheets"]))
    if "notes_above" in reading:
        yield NOTES_SKIPPED.found(notes=listing(reading["notes_above"], 3))
    if skipped := sum(count for key, count in reading.items() if key.endswith("_rows_skipped")):
        yield ROWS_SKIPPED.found(count=skipped)
    if renamed := reading.get("renamed"):
        yield COLUMNS_RENAMED.found(renamed, columns=listing(renamed))
    for kind in _BY_KIND:
        yield from _of_kind(kind, reading["columns"])


def given_left_out(table: Table, left_out: Container[str]) -> list[Finding]:
    """The table's findings, once it is known which columns no model gets.

    Mixed cells in those harm nothing. They stay as a note, since they may be why the column was left out.
    """
    used, unused = (
        {name: record for name, record in table.reading["columns"].items() if (name in left_out) == side}
        for side in (False, True)
    )
    others = (each for each in table.findings if each.code != MIXED_COLUMN.code)
    return [*others, *_of_kind("mixed", used), *(replace(each, severity="info") for each in _of_kind("mixed", unused))]


def _of_kind(kind: str, columns: Record) -> Iterator[Finding]:
    if records := {name: record[kind] for name, record in columns.items() if kind in record}:
        cells = list(dict.fromkeys(cell for record in records.values() for cell in record["cells"]))
        count = {} if kind in _EXAMPLES_ONLY else {"count": sum(record["count"] for record in records.values())}
        yield _BY_KIND[kind].found(records, columns=listing(records), cells=listing(cells[:5]), **count)


def _commonest(cells: Counter[str]) -> dict[str, int]:
    return {cell[:_LONGEST_EXAMPLE]: count for cell, count in cells.most_common(_CELLS_LISTED)}

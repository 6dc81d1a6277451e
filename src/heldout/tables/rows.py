"""Rows that are not data: blank ones, repeated headers, units, totals and rows of the wrong length."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.tables.cells import blank, kind_of
from heldout.tables.columns import as_text
from heldout.tables.header import Header, Row
from heldout.tables.source import Piece
from heldout.tables.table import tidy

_SUMS = r"(grand |sub-?)?totals?|sum|summe|gesamt|합 ?계|총 ?계|소 ?계|총 ?합계?|계|전체|合計|合计"
_TOTAL = re.compile(rf"(?i)(?:(?P<sum>{_SUMS})|average|mean|평균) ?(:|\(.*\))?")
_FOOTNOTE = re.compile(r"(?i)\s*(※|[*#] |(sources?|notes?|출처|자료|주석?|비고) ?[0-9]?[:)])")
_LABEL_COLUMNS = 20
_ROWS_COMPARED = 1000
_NOTES_SHOWN = 5


@dataclass(frozen=True)
class OddRows:
    """What --odd-rows says about a row that does not belong, and the record of what was done."""

    choice: str
    name: str
    reading: Record

    def keeps(self, kind: str, problem: str, can_keep: bool = True) -> bool:
        """Whether to read the row as data. `problem` starts the sentence that stops the reading."""
        if self.choice == "stop" or (self.choice == "keep" and not can_keep):
            keep = ", or --odd-rows keep to read it as data" if can_keep else ""
            raise InputError(f"{problem} Correct or delete it, or give --odd-rows skip to leave it out{keep}.")
        self.count(f"{kind}_rows_{'kept' if self.choice == 'keep' else 'skipped'}", 1)
        return self.choice == "keep"

    def count(self, key: str, rows: int) -> None:
        if rows:
            self.reading[key] = self.reading.get(key, 0) + rows

    def first_data(self, header: Header, rows: Sequence[Row], lines: Sequence[int]) -> int:
        """Record the header, and give the position of the first row of data. `lines` numbers the rows."""
        notes = [" ".join(filter(None, row)).strip()[:200] for row in rows[: header.start] if "".join(row).strip()]
        self.reading["header_line"] = lines[header.start] if header.first_data > header.start else None
        if notes:
            self.reading["notes_above"] = notes[:_NOTES_SHOWN]
        if header.units is None:
            return header.first_data
        shown = ", ".join([cell.strip() for cell in rows[header.units] if cell.strip()][:5])
        problem = f"Line {lines[header.units]} of {self.name} looks like a row of units or a second header ({shown})."
        return header.first_data if self.keeps("units", problem) else header.units + 1

    def without_fillers(self, piece: Piece, names: Sequence[str]) -> Piece:
        """Leave out blank rows, and the header where it comes again, as in files that were joined."""
        if len(piece) == 1:
            return piece  # a blank line is how a single column's missing value is saved
        for key, named in (("blank_rows", False), ("repeated_headers", True)):
            matches = None
            for cells, name in zip(piece, names, strict=True):
                same = blank(cells) if not (named and name) else _is_name(cells, name)
                matches = same if matches is None else matches & same
                if not matches.any():
                    break
            else:
                assert matches is not None
                self.count(key, int(matches.sum()))
                piece = [cells.filter(~matches) for cells in piece]
        return piece

    def without_leading_total(self, piece: Piece) -> Piece:
        """Official statistics put the totals first."""
        label = len(piece[0]) > 2 and _total_label([cells[0] for cells in piece], piece, slice(1, _ROWS_COMPARED))
        if label and not self.keeps("totals", f'The first row of {self.name} looks like a totals row ("{label}").'):
            return [cells.slice(1) for cells in piece]
        return piece

    def without_footer(self, piece: Piece) -> Piece:
        """Leave out the rows at the very end that call themselves a total, an average or a note."""
        while len(piece[0]) > 2:
            last = [cells[-1] for cells in piece]
            if len(last) > 1 and not any(last[1:]) and _FOOTNOTE.match(str(last[0])):
                kind, looks = "note", f'a note ("{last[0][:40]}")'
            elif label := _total_label(last, piece, slice(-_ROWS_COMPARED, -1)):
                kind, looks = "totals", f'a totals row ("{label}")'
            else:
                break
            if self.keeps(kind, f"The last row of {self.name} looks like {looks}."):
                break
            piece = [cells.head(-1) for cells in piece]
        return piece

    def ends_in_sums(self, columns: Sequence[pl.Series]) -> bool:
        """Whether to leave out a last row that has no label, but holds the sums of the typed columns."""
        numbers = [each for each in columns if each.dtype.is_numeric() and len(each) > 4 and each[-1]]
        needed = max(2, len(numbers) // 2 + 1)
        if "totals_rows_kept" in self.reading or len(numbers) < needed:
            return False
        misses = 0
        for each in numbers:
            misses += not _is_sum(each[-1], each.head(-1).cast(pl.Float64))
            if len(numbers) - misses < needed:
                return False
        problem = f"The last row of {self.name} looks like a totals row: it holds the sums of the rows above."
        return not self.keeps("totals", problem)


def _is_sum(last: float, above: pl.Series) -> bool:
    """A total must also stand out: a column of -1 and 1 sums to its last value by chance."""
    if abs(float(above.sum()) - last) > 1e-4 * abs(last):
        return False
    return (above != 0).sum() >= 4 and bool((above.abs() < abs(last)).all())


def _is_name(cells: pl.Series, name: str) -> pl.Series:
    return cells.eq_missing(name) if cells.dtype == pl.String else pl.repeat(False, len(cells), eager=True)


def _total_label(values: Sequence[object], piece: Piece, others: slice) -> str:
    """A row's label, if it names a total and the row is unlike the others. "Average" can be a rating."""
    row = ["" if value is None else tidy(str(value)) for value in values]
    if not any(_TOTAL.fullmatch(cell) for cell in row[:_LABEL_COLUMNS]):
        return ""
    words = [at for at, cell in enumerate(row) if kind_of(cell) == "word"]
    match = _TOTAL.fullmatch(row[words[0]])
    if not match or any(not _TOTAL.fullmatch(row[at]) for at in words):
        return ""
    if as_text(piece[words[0]]).str.strip_chars().eq(match[0]).sum() > 1:
        return ""
    for at, column in enumerate(piece):
        cells = as_text(column[others]).str.strip_chars()
        kinds = {kind_of(cell) for cell in cells.drop_nulls().head(10)} - {"missing"}
        out_of_place = at in words and kinds and "word" not in kinds
        unlabelled = not row[at] and kinds & {"word", "date"} and not blank(cells).any()
        if out_of_place or unlabelled or (match["sum"] and _exceeds(row[at], cells)):
            return match[0]
    return ""


def _exceeds(cell: str, above: pl.Series) -> bool:
    numbers = pl.concat([above, pl.Series([cell])]).str.replace_all(r"[^0-9.]", "").cast(pl.Float64, strict=False)
    return numbers[-1] is not None and numbers.count() > 1 and bool((numbers.head(-1) < numbers[-1]).all())

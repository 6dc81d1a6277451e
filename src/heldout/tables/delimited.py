"""Read CSV and its kin as text cells, a block at a time.

Polars splits a block that is provably regular. It pads short rows in silence and stumbles over loose quotation marks,
so any other block goes through the csv module, row by row.
"""

import codecs
import csv
import io
import re
from collections.abc import Collection, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from heldout.arrays import Integers
from heldout.errors import InputError
from heldout.options.reading import ReadOptions
from heldout.tables import limits
from heldout.tables.header import HEAD_ROWS, find_header
from heldout.tables.rows import OddRows
from heldout.tables.separators import NO_SEPARATOR, find_separator, given_separator, split_rows
from heldout.tables.source import Piece, Source
from heldout.tables.streams import ENCODING_HINT, File, Text, long_cells, open_text
from heldout.tables.writing import unescaped

BLOCK_CHARACTERS = 4_000_000
# Each column of each block has a fixed cost, so wide files take larger blocks.
_CHARACTERS_PER_COLUMN = 20_000
_LARGEST_BLOCK = 64_000_000
_LOOK_AHEAD = 100_000
_HEAD_CHARACTERS = 500_000


@dataclass(frozen=True)
class _Layout:
    file: File
    encoding: str | None
    separator: str
    names: list[str]
    lines_above: int
    odd: OddRows


def open_delimited(file: File, options: ReadOptions, expected: Collection[str]) -> Source:
    """Find the separator and the header from the first lines."""
    lines = _head(file, options.encoding)
    with long_cells(file.name):
        given = options.separator
        separator = given_separator(given) if given else find_separator(lines, options.no_header)
        reader = split_rows(lines, separator)
        rows, starts = [], [1]
        for row in reader:
            limits.check_columns(len(row), file.name)
            rows.append(row)
            starts.append(reader.line_num + 1)  # type: ignore[attr-defined]
    header = find_header(rows, options.no_header, expected, file.name)
    reading = {
        "format": "csv",
        "gzip": file.is_gzip,
        "encoding": options.encoding or "utf-8",
        "separator": None if separator == NO_SEPARATOR else separator,
    }
    odd = OddRows(options.odd_rows, file.name, reading)
    lines_above = starts[odd.first_data(header, rows, starts)] - 1
    layout = _Layout(file, options.encoding, separator, header.names, lines_above, odd)
    names = unescaped(pl.Series(header.names, dtype=pl.String)).to_list()
    return Source(file.name, names, partial(_pieces, layout, dict(reading)), reading)


def _head(file: File, encoding: str | None) -> list[str]:
    lines: list[str] = []
    size = 0
    with open_text(file, encoding) as text:
        while len(lines) < HEAD_ROWS and (size < _HEAD_CHARACTERS or len(lines) < 6) and (line := text.lines()):
            lines.append(line if lines else line.removeprefix("\ufeff"))
            size += len(line)
            if size > limits.LINE_CHARACTERS:
                break
    start = "".join(lines[:3])[:2000].lstrip()
    if start.count("\0") > len(start) / 5:
        raise InputError(f"{file.name} is not {encoding or 'UTF-8'} text. {ENCODING_HINT}")
    if re.match(r'(?i)<(\?xml|!doctype|html|table)|\[?\s*\{\s*"|%PDF|version https://git-lfs', start):
        raise InputError(
            f"{file.name} is not a table: it starts with {start[:24]!r}. Save the data as CSV, Parquet or a workbook."
        )
    return lines


def _pieces(layout: _Layout, at_start: dict[str, object], positions: Sequence[int]) -> Iterator[Piece]:
    # A second pass meets the same odd rows, and must not count them again.
    odd = layout.odd if layout.odd.reading == at_start else replace(layout.odd, reading={})
    waiting = [pl.Series(dtype=pl.String)] * len(layout.names)
    extended = False
    for piece in _one_ahead(_blocks(replace(layout, odd=odd))):
        piece = odd.without_fillers(piece, layout.names)
        if not len(piece[0]):
            continue
        piece = piece if len(waiting[0]) else odd.without_leading_total(piece)
        # A handful of last rows is too few to tell a totals row or a column's type by.
        extended = not extended and len(piece[0]) < min(HEAD_ROWS, len(waiting[0]) / 2)
        if extended:
            piece = [pl.concat(pair) for pair in zip(waiting, piece, strict=True)]
        elif len(waiting[0]):
            yield [waiting[at] for at in positions]
        waiting = piece
    waiting = odd.without_footer(waiting)
    yield [waiting[at] for at in positions]


def _one_ahead(pieces: Generator[Piece, None, None]) -> Iterator[Piece]:
    """Split the next block on another core while the caller types this one."""
    with closing(pieces), ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, pieces, None)
        while piece := coming.result():
            coming = pool.submit(next, pieces, None)
            yield piece


def _blocks(layout: _Layout) -> Generator[Piece, None, None]:
    size = min(max(BLOCK_CHARACTERS, _CHARACTERS_PER_COLUMN * len(layout.names)), _LARGEST_BLOCK)
    line = layout.lines_above
    with open_text(layout.file, layout.encoding) as text:
        for _ in range(line):
            text.lines()
        while block := _next_block(text, size):
            block = block if line else block.removeprefix(codecs.BOM_UTF8)
            piece, lines = _regular(block, layout) or _row_by_row(block.decode(), text, layout, line)
            line += lines
            yield piece


def _next_block(text: Text, size: int) -> bytes:
    """Whole lines that end, if such a place is near, outside quotation marks and on a line with something in it."""
    parts = [text.lines(size).encode()]
    quotes, added = _count(parts[0], '"') if b'"' in parts[0] else 0, 0
    while (quotes % 2 or not parts[-1][-2:].strip(b"\n")) and added < _LOOK_AHEAD:
        if not (line := text.lines().encode()):
            return b"".join(parts).rstrip(b"\n")  # blank lines at the end are no rows, even of a single column
        parts.append(line)
        quotes, added = quotes + line.count(b'"'), added + len(line)
    return b"".join(parts)


def _regular(block: bytes, layout: _Layout) -> tuple[Piece, int] | None:
    """The block's columns and number of lines, unless some row is ragged or loosely quoted."""
    separator, width = layout.separator, len(layout.names)
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    # Polars takes bytes that start like x^ for a compressed stream, so a line of ours goes first.
    data = b"".join((separator.join(schema).encode(), b"\n", block, b"" if block.endswith(b"\n") else b"\n"))
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"')) if b'"' in block else np.empty(0, np.intp)
    if separator == " " or not _well_quoted(codes, quotes, separator):
        return None
    try:
        frame = pl.read_csv(data, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    # Polars refuses long rows, so the count of separators can only be right if no row is short.
    spare = _count(data, separator) - (frame.height + 1) * (width - 1)
    if spare and len(quotes):
        before = np.flatnonzero(codes == ord(separator)).searchsorted(quotes)
        spare -= int((before[1::2] - before[::2]).sum())
    lines = _count(data, "\n") - 1 if len(quotes) else frame.height
    if spare or ((lines > frame.height or _has_long_line(block)) and _longest(frame) > limits.CELL_CHARACTERS):
        return None
    return frame.get_columns(), lines


def _count(data: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _well_quoted(codes: Integers, quotes: Integers, separator: str) -> bool:
    """Whether quotation marks come in pairs that enclose whole cells, or touch as a doubled mark does."""
    outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    fitting = (outside == ord(separator)) | (outside == ord("\n")) | (outside == ord('"'))
    return len(quotes) % 2 == 0 and bool(fitting.all())


def _has_long_line(block: bytes) -> bool:
    step = limits.CELL_CHARACTERS // 2
    return any(block.find(b"\n", at, at + step) < 0 for at in range(0, len(block) - step, step))


def _longest(frame: pl.DataFrame) -> int:
    return frame.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0


def _row_by_row(block: str, text: Text, layout: _Layout, before: int) -> tuple[Piece, int]:
    """Split a block with the csv module, reading on if its last row is unfinished."""
    own = io.StringIO(block).readlines()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(own, iter(text.lines, "")):
            taken.append(line)
            yield line

    rows, done, width = [], 0, len(layout.names)
    with long_cells(layout.file.name):
        for row in split_rows(lines(), layout.separator):
            place = before + done + 1
            if len(taken) > done + 1:
                _check_closed(taken[done:], layout, place)
            if len(row) == width or _fits(row, layout, place):
                rows.append(row if len(row) == width else (row + [""] * width)[:width])
            done = len(taken)
            if done >= len(own):
                break
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [pl.Series([cell or None for cell in cells], dtype=pl.String) for cells in columns], done


def _check_closed(lines: list[str], layout: _Layout, place: int) -> None:
    """A cell may span lines, but a quotation mark left open would swallow the rows below it."""
    try:
        list(split_rows((re.sub('" +', '"', line) for line in lines), layout.separator, strict=True))
    except csv.Error:
        raise InputError(
            f"Line {place:,} of {layout.file.name} opens a quotation mark that is never closed. Close or remove it."
        ) from None


def _fits(row: list[str], layout: _Layout, place: int) -> bool:
    """Whether to read a row whose length is not the header's. Blank cells at the end make no difference."""
    names, width = layout.names, len(layout.names)
    if not "".join(row).strip():
        return True
    short = len(row) < width
    if (any(names) and not any(names[len(row) :])) if short else not "".join(row[width:]).strip():
        return True
    cause = "the file may be cut off, or the line is a note" if short else "a cell may hold an unquoted separator"
    problem = (
        f"Line {place:,} of {layout.file.name} is a ragged row: it has {len(row):,} "
        f"{'cell' if len(row) == 1 else 'cells'} where the table has {width:,} ({cause}; or --separator is needed)."
    )
    return layout.odd.keeps("ragged", problem, can_keep=short)

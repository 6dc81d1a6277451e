"""Read a file, a frame or a dict of arrays into a typed table."""

import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from heldout.errors import InputError
from heldout.options.reading import ReadOptions
from heldout.tables.cells import Parsed
from heldout.tables.columns import Style, added
from heldout.tables.decisions import BLANK_ROWS, column_record, reading_findings
from heldout.tables.delimited import open_delimited
from heldout.tables.frames import open_frame, open_parquet
from heldout.tables.gathering import Wanted, gather
from heldout.tables.rows import OddRows
from heldout.tables.source import DemoTable, Source, held
from heldout.tables.spare import Spare
from heldout.tables.streams import File
from heldout.tables.table import Column, Names, Table, tidy

_CELLS_REMEMBERED = 100


def read_table(
    source: Any, options: ReadOptions, known: Sequence[Column] = (), only: Sequence[str] | None = None
) -> Table:
    """Read and type a whole table.

    A column that matches one in `known` takes its name and is read by its stored format. With `only`, the table has
    just those columns; if one of them is not there, the others come along as text, for the caller to suggest names.
    """
    return read_with_spare(source, options, known, only)[0]


def read_with_spare(
    source: Any, options: ReadOptions, known: Sequence[Column] = (), only: Sequence[str] | None = None
) -> tuple[Table, Spare]:
    """As `read_table`, with a way to look at the columns that `only` leaves out."""
    opened = _open(source, options, [*(column.name for column in known), *(only or ())], in_pieces=False)
    names, stored = _named(opened, known)
    wanted: dict[int, Column | None] = {at: stored.get(at) for at in range(len(names))}
    if only:
        index = Names(names)
        fitting = [index.fitting(name) for name in only]
        asked = {name for each in fitting for name in each}
        rest = {} if all(fitting) else {at: Column(names[at], "text") for at in wanted}
        wanted = rest | {at: column for at, column in wanted.items() if names[at] in asked}
    columns = gather(opened, wanted, names, _style(opened, options))
    columns = {at: parsed for at, parsed in columns.items() if at in stored or not _is_filler(opened, at, parsed)}
    odd = OddRows(options.odd_rows, opened.name, opened.reading)
    if opened.is_sheet and odd.ends_in_sums([parsed.values for parsed in columns.values()]):
        columns = {at: replace(parsed, values=parsed.values.head(-1)) for at, parsed in columns.items()}
    table = _table(opened, names, columns, stored)
    if isinstance(source, str | os.PathLike | DemoTable):
        table = replace(table, origin="demo" if isinstance(source, DemoTable) else Path(source))
    return table, Spare(opened, names, [at for at in range(len(names)) if at not in wanted], _style(opened, options))


def read_batches(source: Any, options: ReadOptions, known: Sequence[Column]) -> Iterator[Table]:
    """Read the `known` columns a batch of rows at a time, in bounded memory for CSV and Parquet.

    If one of them is not there, the other columns come along as text, for the caller to suggest names.
    Each batch's `reading` and `findings` cover all rows so far, so the last batch speaks for the file.
    """
    opened = _open(source, options, [column.name for column in known], in_pieces=True)
    names, stored = _named(opened, known)
    wanted = dict(stored)
    if len(stored) < len(known) or not known:
        wanted = {at: stored.get(at, Column(name, "text")) for at, name in enumerate(names)}
    seen: dict[int, dict[str, Counter[str]]] = {}
    for piece in opened.fetch(list(wanted)):
        batch = replace(opened, fetch=held(dict(zip(wanted, piece, strict=True))))
        columns = gather(batch, wanted, names, _style(opened, options))
        for at, parsed in columns.items():
            if at in seen and parsed.seen["rewritten"]:
                raise InputError(
                    f'Column "{names[at]}" of {opened.name} turns out to be written another way than its first rows '
                    "were read. Say how with --decimal or --date-format."
                )
            wanted[at] = _as_found(wanted[at], parsed.column)
            seen[at] = {kind: _bounded(cells) for kind, cells in added(seen.get(at, {}), parsed.seen).items()}
        table = _table(opened, names, {at: replace(each, seen=seen[at]) for at, each in columns.items()}, stored)
        # What is made from batches is lined up with the file by position, so here a blank row matters.
        blank = [BLANK_ROWS.found(count=table.reading["blank_rows"])] if "blank_rows" in table.reading else []
        yield replace(table, findings=(*table.findings, *blank))


def _open(source: Any, options: ReadOptions, expected: Collection[str], in_pieces: bool) -> Source:
    if not isinstance(source, str | os.PathLike):
        return open_frame(source, in_pieces)
    file = _file(Path(source))
    if file.start.startswith(b"PAR1") and not file.start[4:5].isalnum() and file.start[4:5] not in b",;\t_ \r\n":
        return open_parquet(file, in_pieces)
    if file.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from heldout.tables.workbooks import open_workbook

        return open_workbook(file, options, expected)
    return open_delimited(file, options, expected)


def _file(path: Path) -> File:
    try:
        with path.open("rb") as raw:
            if path.is_file():
                return File(path.name, path.stat().st_size, raw.read(8), lambda: path.open("rb"))
            data = raw.read()  # a pipe can be read only once
    except (OSError, ValueError) as error:
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
            raise InputError(f"{path} is a folder. Name the table's file.") from None
        if isinstance(error, FileNotFoundError):
            raise InputError(f"There is no file {path}. Check its name and folder.") from None
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {cause}. Check the path, and close any program that holds it.") from None
    return File(path.name, len(data), data[:8], lambda: io.BytesIO(data))


def _style(source: Source, options: ReadOptions) -> Style:
    if options.date_format and not re.search("%[YyFDs]", options.date_format):
        raise InputError(f'--date-format "{options.date_format}" names no year. Write it like %d/%m/%Y.')
    return Style(options.decimal or "", options.date_format or "", escaped=source.is_text)


def _named(source: Source, known: Sequence[Column]) -> tuple[list[str], dict[int, Column]]:
    """A distinct name for each column, and the known column that each position matches."""
    written = [tidy(name) for name in source.names]
    taken, repeats, names = set(written), Counter[str](), []
    for at, name in enumerate(written):
        repeats[name] += 1
        # Polars takes * and ^a$ for patterns, even as a Series' own name.
        if not name or repeats[name] > 1 or name == "*" or name[0] + name[-1] == "^$":
            name = f"{name}_{repeats[name]}" if name else f"column_{at + 1}"
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name)
    positions = {name: at for at, name in enumerate(names)}
    stored = {positions[column.name]: column for column in known if column.name in positions}
    free = Names(name for at, name in enumerate(names) if at not in stored)
    for column in known:
        if column.name not in positions and len(fitting := free.fitting(column.name)) == 1:
            stored.setdefault(positions[fitting[0]], column)
    return [stored[at].name if at in stored else name for at, name in enumerate(names)], dict(sorted(stored.items()))


def _is_filler(source: Source, at: int, parsed: Parsed) -> bool:
    """A column with no name and no values, as a separator at the end of each line makes."""
    if not source.is_sheet or source.names[at].strip() or parsed.values.count():
        return False
    return source.reading["header_line"] is not None or at == len(source.names) - 1


def _as_found(known: Column, found: Column) -> Column:
    """The stored format, brought up to date with what this file has shown, for its further batches."""
    decimal, order = found.decimal or known.decimal, found.date_order or known.date_order
    return replace(known, decimal=decimal, grouped=known.grouped or found.grouped, date_order=order)


def _bounded(cells: Counter[str]) -> Counter[str]:
    """The commonest cells, with the same total."""
    kept = Counter(dict(cells.most_common(_CELLS_REMEMBERED)))
    return kept + Counter({"…": cells.total() - kept.total()})


def _table(source: Source, names: list[str], columns: dict[int, Parsed], stored: Wanted) -> Table:
    frame = pl.DataFrame([parsed.values.alias(names[at]) for at, parsed in columns.items()])
    if not frame.height:
        hint = ", or give --no-header if its one row is data" if source.is_sheet else ""
        raise InputError(
            f"{source.name} has column names but no rows. Check that it was saved or exported in full{hint}."
        )
    records = {names[at]: column_record(parsed.column, parsed.seen) for at, parsed in columns.items()}
    reading = {**source.reading, "columns": {name: record for name, record in records.items() if record}}
    if source.reading.get("header_line", 1) is not None:
        own = {at: tidy(source.names[at]) for at in columns if at not in stored}
        if renamed := {names[at]: name for at, name in own.items() if name != names[at]}:
            reading["renamed"] = renamed
    schema = tuple(stored.get(at) or replace(parsed.column, name=names[at]) for at, parsed in columns.items())
    return Table(frame, schema, source.name, reading, tuple(reading_findings(reading)))

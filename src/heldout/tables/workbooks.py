"""Read one sheet of an Excel or OpenDocument workbook."""

import io
import zipfile
import zlib
from collections.abc import Collection
from typing import IO, Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from heldout.errors import InputError
from heldout.messages import listing
from heldout.options.reading import ReadOptions
from heldout.tables import limits
from heldout.tables.frames import from_values, text_of
from heldout.tables.header import HEAD_ROWS, find_header
from heldout.tables.rows import OddRows
from heldout.tables.source import Source, held
from heldout.tables.streams import File
from heldout.tables.table import Names

_SAVE_AS_CSV = "Save the sheet as CSV."
_SCAN_BYTES = 4 * limits.MEGABYTE


def open_workbook(file: File, options: ReadOptions, expected: Collection[str]) -> Source:
    try:
        with file.open() as raw:
            if file.start.startswith(b"PK"):
                _check_size(raw, file)
                raw.seek(0)
            with CalamineWorkbook.from_filelike(raw) as workbook:
                sheet, sheets = _choose_sheet(workbook, options.sheet, file.name), workbook.sheet_names
                limits.check_columns(sheet.width, file.name)
                rows = _cells(sheet)
    except PasswordError:
        raise InputError(f"{file.name} is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise InputError(
            f"{file.name} is damaged, or is an archive and no workbook. Unpack it, or save it again as .xlsx or CSV."
        ) from None
    place = f'sheet "{sheet.name}" of {file.name}'
    head = [[text_of(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    header = find_header(head, options.no_header, expected, place)
    odd = OddRows(options.odd_rows, place, {"format": "workbook", "sheet": sheet.name, "sheets": sheets})
    top = sheet.start[0] + 1
    body = rows[odd.first_data(header, head, range(top, top + len(head))) :]
    columns = [from_values(cells) for cells in (zip(*body, strict=True) if body else [()] * len(header.names))]
    columns = odd.without_footer(odd.without_leading_total(odd.without_fillers(columns, header.names)))
    return Source(file.name, header.names, held(columns), odd.reading)


def _check_size(raw: IO[bytes], file: File) -> None:
    """Refuse from the archive's index, and from the cells' addresses, before any memory is set aside for them."""
    with zipfile.ZipFile(raw) as archive:
        members = archive.infolist()
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, file.size, limits.WORKBOOK_BYTES, file.name, _SAVE_AS_CSV)
        for member in members:
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                with archive.open(member) as xml:
                    _check_extent(xml, file.name)


def _check_extent(xml: IO[bytes], name: str) -> None:
    """A sheet is held as a full rectangle, so one stray cell in a far corner would take gigabytes."""
    height = width = 0
    text = io.TextIOWrapper(xml, "latin-1")
    while block := text.read(_SCAN_BYTES):
        cells = pl.Series([block]).str.extract_all(r'c r="[A-Z]{1,3}[0-9]{1,9}"[^>/]*>').explode().drop_nulls()
        if len(cells):
            height = max(height, int(cells.str.extract("([0-9]+)").cast(pl.Int64).max()))  # type: ignore[arg-type]
            last = cells.str.extract("([A-Z]+)").unique().str.pad_start(3, "@").sort()[-1]
            width = max(width, sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(last[::-1])))
        if height * width > limits.SHEET_CELLS:
            raise InputError(
                f"A sheet of {name} spans at least {height:,} rows and {width:,} columns, and the limit is "
                f"{limits.SHEET_CELLS:,} cells. Delete stray cells far from the table. Or: {_SAVE_AS_CSV}"
            )


def _choose_sheet(workbook: CalamineWorkbook, wanted: object, name: str) -> Any:
    """The sheet asked for, by name or number, or else the first visible one that is more than a note."""
    names = workbook.sheet_names
    if wanted is not None:
        numbered = {str(number): [sheet] for number, sheet in enumerate(names, 1)}
        fitting = Names(names).fitting(str(wanted)) or numbered.get(str(wanted))
        if not fitting:
            raise InputError(f'{name} has no sheet "{wanted}" for --sheet. Its sheets are {listing(names, 30)}.')
        return workbook.get_sheet_by_name(fitting[0], load_merged_cells=True)
    sizes, first = {}, None
    for each in workbook.sheets_metadata:
        if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=True)
            sizes[each.name] = sheet.height * (sheet.width - 0.99) if sheet.height > 1 else 0
            first = first or sheet
    if first is None:
        raise InputError(f"{name} has no visible sheet. Name one with --sheet: {listing(names, 30)}.")
    chosen = next(each for each, size in sizes.items() if size >= max(sizes.values()) / 10)
    return first if chosen == first.name else workbook.get_sheet_by_name(chosen, load_merged_cells=True)


def _cells(sheet: Any) -> list[list[Any]]:
    """The sheet's rows, with errors as their text, and a cell merged downwards repeated on each of its rows."""
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    for row in rows:
        if CellError in set(map(type, row)):
            row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or () if rows else ():
        top, bottom, column = top - sheet.start[0], bottom - sheet.start[0], left - sheet.start[1]
        if left == right and 0 <= top < len(rows) and 0 <= column < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows

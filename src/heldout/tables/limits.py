"""The largest input that is read. Each limit lies well above what real tables hold."""

from heldout.errors import InputError

MEGABYTE = 1_000_000
COLUMNS = 25_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 16_000_000
WORKBOOK_BYTES = 1_000 * MEGABYTE
SHEET_CELLS = 25_000_000
GZIP_BYTES = 8_000 * MEGABYTE
# Real tables shrink 3 to 30 times. A small file may shrink as much as it likes.
PACKING_RATIO = 200
ANY_RATIO_BYTES = 100 * MEGABYTE


def check_columns(count: int, name: str) -> None:
    if count > COLUMNS:
        raise InputError(
            f"{name} has {count:,} columns, and the limit is {COLUMNS:,}. "
            "Check that each example is a row, or keep fewer columns."
        )


def check_unpacked(unpacked: float, packed: int, limit: int, name: str, remedy: str) -> None:
    if unpacked > limit or unpacked > max(ANY_RATIO_BYTES, PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to about {unpacked / MEGABYTE:,.0f} MB. The limit is {limit // MEGABYTE:,} MB, "
            f"and {PACKING_RATIO} times the size of the file. {remedy}"
        )


def cell_too_long(place: str) -> InputError:
    return InputError(
        f"{place} has a cell longer than the limit of {CELL_CHARACTERS:,} characters. "
        "Shorten it, or look for a quotation mark that is never closed."
    )

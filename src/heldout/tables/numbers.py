"""Numbers as people write them.

A cell is read with a decimal point and with a decimal comma. Nearly all cells make sense one way only, or mean the
same both ways. Only for the rest, such as 1,234, does the column's decimal mark matter.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.tables.cells import CURRENCY, FALSE_WORDS, TRUE_WORDS, UNITS, Parsed, few, may_hold, sample, tally, unread
from heldout.tables.table import PADDING, Column

# Trees work in 32-bit floats, which end at 3.4e38, and "no data" fillers sit right there.
LARGEST = 1e38
_EXACT_WHOLE = 2**53
_FEW_LEVELS = 10
_MONEY = f"(?:{CURRENCY}|원)"
_EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_AROUND = rf"^(?P<sign>[-+]?)(?P<before>{CURRENCY})? ?(?P<digits>[-+]?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)"
_AROUND += r" ?(?P<after>[^0-9\s.,+\-][^0-9\s]{0,7}2?)?$"


def infer_numbers(cells: pl.Series, mark: str) -> Parsed | None:
    """The column as numbers if it is one, with `mark` as its decimal mark where that is given.

    Values that are not numbers after all come back as text, with the reason in `seen`.
    """
    if not may_hold(cells, "number", "measure"):
        return None
    parsed = read_numbers(cells, mark, None)
    strays = parsed.seen["stray"]
    readable = len(cells) - parsed.values.null_count() + parsed.seen["oversized"].total()
    if strays and not _are_slips(strays, parsed.values, readable):
        return Parsed(cells, Column("", "text"), {"mixed": strays}) if readable > strays.total() else None
    if codes := _codes(cells, parsed):
        return Parsed(cells, Column("", "text"), {"code": codes})
    return parsed


def read_numbers(cells: pl.Series, mark: str, unit: str | None) -> Parsed:
    """Read whatever is a number. Without `mark` the column chooses it, and likewise without `unit`."""
    first = [cell for cell in cells.head(6).to_list() if cell]
    if any(cell != cell.strip() for cell in first):
        cells = cells.str.strip_chars(PADDING)
    if all(cell.strip(" -").isdecimal() for cell in first):
        whole = cells.cast(pl.Int64, strict=False)
        if whole.null_count() == cells.null_count():
            return Parsed(whole, Column("", "number"), {"stray": Counter(), "oversized": Counter()})
    digits, parsed = cells, _plain(cells, first, mark)
    if not parsed:
        digits, unit = _without_unit(cells, unit)
        parsed = _either_mark(digits, mark, unit)
    values = parsed.values
    finite = finite_numbers(values)
    exact = finite.values
    if exact.dtype == pl.Float64 and _largest(exact) >= _EXACT_WHOLE:
        whole = digits.cast(pl.Int64, strict=False)
        exact = whole if whole.null_count() == exact.null_count() else exact
    seen = unread(cells, values)
    seen["missing"] += finite.seen["missing"]
    return replace(parsed, values=exact, seen={**finite.seen, **seen})


def finite_numbers(values: pl.Series) -> Parsed:
    """Int64 if all are whole, else Float64, with null in place of NaN, infinite and oversized values."""
    seen: dict[str, Counter[str]] = {"missing": Counter(), "oversized": Counter()}
    if values.dtype == pl.Float64 and values.null_count() < len(values):
        present = (values.drop_nulls() if values.has_nulls() else values).to_numpy()
        size = max(-present.min(), present.max())
        if not size < LARGEST:
            seen["missing"] = tally(values.filter(values.is_nan()))
            values = values.fill_nan(None)
            oversized = (values.abs() >= LARGEST).fill_null(False)
            seen["oversized"] = tally(values.filter(oversized))
            return replace(finite_numbers(values.set(oversized, None)), seen=seen)
        # A look at the first few spares most fractional columns the full pass.
        if size >= _EXACT_WHOLE or not all(np.array_equal(part, np.rint(part)) for part in (present[:16], present)):
            return Parsed(values, Column("", "number"), seen)
    return Parsed(values.cast(pl.Int64), Column("", "number"), seen)


def _largest(values: pl.Series) -> float:
    return max(abs(float(end or 0)) for end in (values.min(), values.max()))  # type: ignore[arg-type]


def _plain(cells: pl.Series, first: list[str], mark: str) -> Parsed | None:
    """The quick way, where every cell with a digit in it is a bare number with the same decimal mark."""
    commas = mark != "." and any("," in cell and not re.match(_EITHER_WAY, cell) for cell in first)
    if commas and cells.str.contains(".", literal=True).any():
        return None
    values = (cells.str.replace(",", ".", literal=True) if commas else cells).cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count() and cells.filter(values.is_null()).str.contains(r"\d").any():
        return None
    shown, doubt = (",", "") if commas else _plain_mark(cells)
    if mark and shown not in ("", mark):
        return None
    return Parsed(values, Column("", "number", decimal=shown), doubt="" if mark else doubt)


def _plain_mark(cells: pl.Series) -> tuple[str, str]:
    """The decimal mark that plain numbers show, or else a cell whose point might separate thousands."""
    if any("." in cell[:-1] and not re.match(_EITHER_WAY, cell) for cell in cells.head(8).to_list() if cell):
        return ".", ""
    has_point = cells.str.contains(".", literal=True)
    if not has_point.any():
        return "", ""
    pointed = cells.filter(has_point)
    doubtful = pointed.str.contains(_EITHER_WAY)
    if (~doubtful & pointed.str.contains("[0-9]")).any():
        return ".", ""
    return (".", pointed.filter(doubtful)[0]) if doubtful.any() else ("", "")


def _without_unit(cells: pl.Series, unit: str | None) -> tuple[pl.Series, str]:
    """Each cell's sign and digits, and the column's unit. A cell with another unit is left as it is."""
    cells = cells.str.strip_chars(PADDING)
    if not cells.str.contains(r"[0-9].*[^0-9.,]|[^0-9.,\-].*[0-9]|[^[:ascii:]]").any():
        return cells, ""
    # Accountants write (12) and 12- for -12, and an apostrophe is left by the CSV escape.
    cells = cells.str.normalize("NFKC").str.replace_many(["−", "–", "’"], ["-", "-", "'"])
    cells = cells.str.replace(r"^\((.*)\)$|^(.*[0-9])-$|^'-(.*)$", "-${1}${2}${3}").str.replace(r"^'\+", "")
    parts = cells.str.extract_groups(_AROUND).struct.unnest()
    units = parts["before"].fill_null("") + parts["after"].fill_null("")
    written = units.filter(units != "")
    if unit == "":
        # A workbook keeps the currency out of its numbers, and its CSV export puts it in.
        written, unit = written.filter(written.str.contains(f"^{_MONEY}$")), None
    if unit is None:
        unit = written.mode().sort()[0] if len(written) else ""
        if unit and not _is_unit(unit, parts["digits"].filter(units == unit), parts["digits"].count()):
            unit = ""
    fits = ((units == "") | (units.str.to_lowercase() == unit.lower())) & parts["digits"].is_not_null()
    return (parts["sign"] + parts["digits"]).zip_with(fits, cells), unit if (units == unit).any() else ""


def _is_unit(unit: str, digits: pl.Series, numbers: int) -> bool:
    """A unit is on most cells. An unknown one needs many values too: "1st", "2A" and "3등급" are labels."""
    if re.fullmatch(_MONEY, unit):
        return True
    usual = (unit.lower() if len(unit) > 1 else unit) in UNITS
    return 2 * len(digits) > numbers and (usual or digits.n_unique() > 2 * _FEW_LEVELS)


def _by_mark(digits: pl.Series, mark: str) -> pl.Series:
    group = r"[,' ]" if mark == "." else r"[.' ]"
    # Groups of two are India's: 12,34,567.
    thousands = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    grouped = digits.str.contains(rf"^[-+]?(?:{thousands})(?:[{mark}][0-9]*)?$").fill_null(False)
    if grouped.any():
        digits = digits.str.replace_all(group, "").zip_with(grouped, digits)
    if mark == ",":
        digits = digits.str.replace_many([",", "."], [".", ","])
    return digits.cast(pl.Float64, strict=False)


def _either_mark(digits: pl.Series, mark: str, unit: str) -> Parsed:
    point, comma = _by_mark(digits, "."), _by_mark(digits, ",")
    only_point, only_comma = point.filter(comma.is_null()).count(), comma.filter(point.is_null()).count()
    doubtful = digits.filter(point != comma)
    shown = "," if only_comma > only_point else "." if only_point else _mark_by_habit(digits, doubtful, unit)
    doubt = doubtful[0] if len(doubtful) and not (mark or shown) else ""
    mark = mark or shown or ("." if doubt else "")
    first, second = (comma, point) if mark == "," else (point, comma)
    grouped = bool(digits.filter(first.is_not_null()).str.contains(r"[.' ]" if mark == "," else r"[,' ]").any())
    column = Column("", "number", decimal=mark, grouped=grouped, unit=unit)
    return Parsed(first.zip_with(first.is_not_null(), second), column, doubt=doubt)


def _mark_by_habit(digits: pl.Series, doubtful: pl.Series, unit: str) -> str:
    """A point, where the commas must be for thousands: in dollars or won, or as in 1,200 beside a bare 950."""
    if not len(doubtful) or not doubtful.str.contains(",", literal=True).all():
        return ""
    beside_bare = doubtful.str.ends_with("0").any() and digits.str.contains("^-?[1-9][0-9]{0,2}$").any()
    return "." if beside_bare or re.search("[$£¥₩원]", unit) else ""


def _are_slips(strays: Counter[str], values: pl.Series, readable: int) -> bool:
    """Whether the cells that are no numbers can be taken as missing without losing what the column says."""
    levels = values.drop_nulls().n_unique()
    if levels <= 2 and values.drop_nulls().is_in([0, 1] if values.dtype == pl.Int64 else [0.0, 1.0]).all():  # noqa: SIM102
        if all(cell.lower() in TRUE_WORDS | FALSE_WORDS for cell in strays):
            return False
    if levels <= _FEW_LEVELS and max(strays.values()) > 3:
        return False  # a level of its own, as in 0, 1, 2, 3+
    lettered = sum(bool(re.fullmatch(r"[A-Z]+-?\d+|\d+[A-Z]+", cell)) for cell in strays)
    if values.dtype == pl.Int64 and lettered > _FEW_LEVELS:
        return False  # codes, some with a letter
    some_words = len(strays) <= 3 and levels > 2 * _FEW_LEVELS and strays.total() < readable
    return some_words or few(strays.total(), readable)


def _codes(cells: pl.Series, parsed: Parsed) -> Counter[str]:
    """A few cells which show that these digits are codes: leading zeros, or more digits than a number can keep."""
    if parsed.column.decimal or parsed.column.unit:
        return Counter()
    if parsed.values.dtype == pl.Float64 or parsed.seen["oversized"]:
        long = [cell for cell in sample(cells) if re.fullmatch(r"\s*[0-9]{19,}\s*", cell)]
        return Counter(long[:3] if 2 * len(long) > len(sample(cells)) else ())
    if cells.head(8).str.starts_with(" ").any():
        cells = cells.str.strip_chars(PADDING)
    padded = cells.filter(cells.str.starts_with("0"))
    if padded.str.len_bytes().max() in (None, 1):
        return Counter()
    padded = padded.filter(padded.str.contains(r"^[0-9]{2,}\s*$"))
    if not len(padded):
        return Counter()
    # One 05 among 7, 12 and 130 is a slip. Among 10115 and 80331, a single 01067 is a postcode.
    widths = cells.filter(parsed.values.is_not_null()).str.len_bytes()
    is_slip = few(len(padded), len(widths) - len(padded)) and (widths < len(padded[0])).sum() > len(padded)
    return Counter() if is_slip else tally(padded.head(3))

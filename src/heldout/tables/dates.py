"""Dates and times as people write them.

A cell is taken apart into three fields and a time. Most spellings say which field is which. Only for the rest, such as
03/04/2020, does the column's order of day, month and year matter.
"""

import re
from collections import Counter

import polars as pl

from heldout.errors import InputError
from heldout.tables.cells import MONTHS, Parsed, few, may_hold, unread
from heldout.tables.table import PADDING, Column

MOMENT = pl.Datetime("us")
ORDERS = ("dmy", "mdy", "ymd")
_FIRST_YEAR_OF_1900S = 50
_ISO = {10: "%Y-%m-%d", 16: "%Y-%m-%d %H:%M", 19: "%Y-%m-%d %H:%M:%S"}
_MONTH = rf"(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_RESPELLINGS = (
    (r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|\(?[월화수목금토일]요일\)?|\([월화수목금토일]?\)", " "),
    (r"([0-9])(?:st|nd|rd|th)\b(?: of)?", "${1}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})[t ]?([0-9]{2})([0-9]{2})([0-9]{2})?(z?)$", "${1}-${2}-${3} ${4}:${5}:0${6}${7}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})\b", "${1}-${2}-${3}"),
    (rf"^([0-9]{{1,2}})({_MONTH})([0-9]{{2}})", "${1} ${2} ${3}"),
    (r"\s+", " "),
)
_FIELDS = (
    rf"^(?P<a>[0-9]{{1,4}}|{_MONTH})(?P<gap> ?[-/.,년年] ?| )(?P<b>[0-9]{{1,4}}|{_MONTH})"
    r"(?:(?:\.?, ?| ?[-/.월月] ?| )(?P<c>[0-9]{1,4}) ?[.일日]?| ?[.월月])?"
    r"(?:(?:t|,? | at |:)(?P<early>오전|오후)? ?(?P<hour>[0-9]{1,2})(?: ?[:시] ?(?P<minute>[0-9]{1,2})?분?"
    r"(?:[: ]?(?P<second>[0-9]{1,3}(?:[.,][0-9]+)?)초?)?)? ?(?:(?P<late>[ap])\.?m\.?)?"
    r" ?(?:z|utc|[a-z]{2,3}t)? ?(?:(?P<east>[-+])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?)?$"
)


def order_of(date_format: str) -> str:
    """The order of day, month and year in a strptime format, if it is one that cells can leave open."""
    letters = "".join(re.findall("%-?([demyY])", date_format)).lower().replace("e", "d")
    return letters if letters in ORDERS else ""


def infer_dates(cells: pl.Series, date_format: str, order: str = "") -> Parsed | None:
    """The column as dates, if it is one."""
    if not may_hold(cells, "date") and not (
        date_format and _by_format(cells.drop_nulls().head(20), date_format).count()
    ):
        return None
    parsed = read_dates(cells, date_format, order or order_of(date_format))
    readable = parsed.values.count()
    return parsed if readable and few(parsed.seen["stray"].total(), readable) else None


def dates_in_digits(numbers: pl.Series, date_format: str) -> Parsed | None:
    """Whole numbers as dates, if every one spells a date as 20200131 does, or in the format given."""
    if numbers.dtype != pl.Int64:
        return None
    low, high = str(numbers.min()), str(numbers.max())
    compact = len(low) == len(high) and len(low) in (8, 12, 14) and "1900" <= low < high < "2100"
    if not compact and not (re.fullmatch("(%[a-zA-Z]){2,}", date_format) and len(low) >= len(date_format) - 1):
        return None
    parsed = read_dates(numbers.cast(pl.String), date_format, "")
    return None if parsed.seen["stray"] else parsed


def read_dates(cells: pl.Series, date_format: str, order: str, usual: str = "") -> Parsed:
    """Read whatever is a date. Without `order` the column chooses it, and prefers `usual` where that fits as well."""
    if not date_format and (values := _all_iso(cells)) is not None:
        return Parsed(values, Column("", "date"), unread(cells, values))
    distinct = cells.drop_nulls().unique(maintain_order=True)
    text = distinct.str.strip_chars(PADDING)
    fields = _fields(text)
    moments = _moments(fields, "")
    if date_format:
        given = _by_format(text, date_format)
        moments = given.zip_with(given.is_not_null(), moments)
        date_format = date_format if given.count() else ""
    doubt = ""
    if fields["open"].any():
        readings = {each: _moments(fields, each).set(moments.is_not_null(), None) for each in ORDERS}
        if not order:
            order, doubt = _choose_order(text, fields, readings, usual)
        moments = moments.zip_with(moments.is_not_null(), readings[order])
    else:
        order = ""
    values = cells.replace_strict(distinct, moments, default=None, return_dtype=MOMENT)
    seen = unread(cells, values)
    seen["zone"] = Counter(text.filter(fields["east"].is_not_null()).head(1))
    return Parsed(values, Column("", "date", date_format=date_format, date_order=order), seen, doubt)


def _all_iso(cells: pl.Series) -> pl.Series | None:
    """The quick way, for columns that a program wrote."""
    first = next(iter(cells.drop_nulls().head(1)), "")
    if len(first) not in _ISO or not re.match(r"\d{4}-\d\d-\d\d", first):
        return None
    spelling = _ISO[len(first)].replace(" ", "T" if "T" in first else " ")
    values = cells.str.to_datetime(spelling, time_unit="us", strict=False)
    whole = values.null_count() == cells.null_count() and (cells.str.len_bytes() == len(first)).all()
    return values if whole and (values.dt.year() >= 1000).all() else None


def _by_format(text: pl.Series, date_format: str) -> pl.Series:
    spelling = date_format
    if re.search("%[HI]", spelling) and "%M" not in spelling:
        text, spelling = text + " 00", spelling + " %M"  # Polars takes no hour without its minute
    try:
        values = text.str.to_datetime(spelling, time_unit="us", strict=False).dt.replace_time_zone(None)
    except pl.exceptions.PolarsError:
        raise InputError(f'--date-format "{date_format}" is no date format. Write it like %d/%m/%Y %H:%M.') from None
    if "%y" in spelling:
        values = values.zip_with(values.dt.year() < 2000 + _FIRST_YEAR_OF_1900S, values.dt.offset_by("-100y"))
    # %Y would take 11 for the year 11.
    return values.set((values.dt.year() < 1000).fill_null(False), None)


def _fields(text: pl.Series) -> pl.DataFrame:
    """Each cell's fields as numbers, its own order if it shows one, and its time of day in UTC."""
    cell = pl.first().str.normalize("NFKC").str.to_lowercase()
    for pattern, replacement in _RESPELLINGS:
        cell = cell.str.replace_all(pattern, replacement)
    parts = text.to_frame().select(cell.str.strip_chars().str.extract_groups(_FIELDS)).to_series().struct.unnest()
    a, b, c, gap = (pl.col(name) for name in ("a", "b", "c", "gap"))
    a_width, b_width, c_width = (each.str.len_bytes() for each in (a, b, c))
    a_named, b_named = a.str.contains("^[a-z]"), b.str.contains("^[a-z]")
    a_year, b_year = (a_width == 4) & ~a_named, (b_width == 4) & ~b_named
    own = (
        pl.when(c.is_null())
        .then(pl.when(a_year | (gap == "년")).then(pl.lit("ym")).when(b_year).then(pl.lit("my")))
        .when(a_year | gap.str.contains("[년年]"))
        .then(pl.lit("ymd"))
        .when(a_named)
        .then(pl.lit("mdy"))
        .when(b_named)
        .then(pl.lit("dmy"))
    )
    # 1.2.10 and 1-2-10 are versions or codes more often than dates.
    short_year = (c_width <= 2) & (gap.is_in(["/", ". "]) | ((a_width == 2) & (b_width == 2) & (c_width == 2)))
    is_open = own.is_null() & ((c_width == 4) | short_year) & ~gap.is_in([" ", ",", ", "])
    numbers = {name: number for number, name in enumerate(MONTHS, 1)}
    return parts.select(
        *(
            each.cast(pl.Int32, strict=False).fill_null(each.str.head(3).replace_strict(numbers, default=None))
            for each in (a, b, c)
        ),
        "east",
        a_width=a_width,
        c_width=c_width,
        own=own,
        open=is_open.fill_null(False),
        time=_time_of_day(),
    )


def _time_of_day() -> pl.Expr:
    hour, minute, hours, minutes = (
        pl.col(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "hours", "minutes")
    )
    second = pl.col("second").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    half = pl.coalesce("early", "late")
    hour = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * half.is_in(["p", "오후"]))
    offset = (60 * hours + minutes) * pl.when(pl.col("east") == "-").then(-1).otherwise(1)
    microseconds = (60 * hour + minute - offset) * 60_000_000 + (second * 1e6).round().cast(pl.Int64)
    return pl.when((hour <= 24) & (minute < 60) & (second < 61)).then(microseconds.cast(pl.Duration("us")))


def _moments(fields: pl.DataFrame, order: str) -> pl.Series:
    """The cells that leave their order open, read in `order`; without one, the cells that show their own."""
    a, b, c = (pl.col(name) for name in "abc")
    used = pl.when("open").then(pl.lit(order)) if order else pl.col("own")
    year_first = used.str.starts_with("y")
    year = pl.when(year_first).then(a).when(used == "my").then(b).otherwise(c)
    width = pl.when(year_first).then("a_width").when(used == "my").then(4).otherwise("c_width")
    century = pl.when(year < _FIRST_YEAR_OF_1900S).then(2000).otherwise(1900)
    year = pl.when(width == 2).then(year + century).when((width == 4) & (year >= 1000)).then(year)
    month = pl.when(used.str.starts_with("m")).then(a).otherwise(b)
    day = pl.when(used == "dmy").then(a).when(used == "mdy").then(b).when(used == "ymd").then(c).otherwise(1)
    date = pl.when(used.is_not_null()).then(pl.concat_str(year, month, day, separator="-"))
    return fields.select(date.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False) + pl.col("time")).to_series()


def _choose_order(text: pl.Series, fields: pl.DataFrame, readings: dict[str, pl.Series], usual: str) -> tuple[str, str]:
    """The order that reads the column, and a cell in doubt if another order has as good a claim."""
    best = max(ORDERS, key=lambda order: (readings[order].count(), order == usual))
    chosen = readings[best]
    for rival in (order for order in ORDERS if order != best):
        other = readings[rival]
        only_best, only_rival = chosen.filter(other.is_null()).count(), other.filter(chosen.is_null()).count()
        differing = text.filter(chosen != other)
        if not len(differing) or only_best > 10 * only_rival or (best == usual and not only_rival):
            continue
        if "ymd" in (best, rival):
            # 31.01.24 or 24.01.31: a column holds far fewer years than days of the month.
            first, last = (fields.filter("open")[name].n_unique() for name in "ac")
            if 2 * min(first, last) <= max(first, last):
                return (best, rival)[(first < last) == (rival == "ymd")], ""
        return best, differing[0]
    return best, ""

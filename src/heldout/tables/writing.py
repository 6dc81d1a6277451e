"""CSV that a spreadsheet cannot run, and the way back.

Text that starts like a formula gets an apostrophe in front. So does such text that has apostrophes in front already,
which makes the escape reversible. Numbers such as -1 are left alone.
"""

import polars as pl

_FORMULA = r"\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def csv_bytes(frame: pl.DataFrame, header: bool = True) -> bytes:
    """The frame as UTF-8 CSV in which no cell or name is a formula."""
    names = _escaped(pl.Series(frame.columns, dtype=pl.String))
    columns = [_escaped(each.cast(pl.String)) if _holds_text(each) else each for each in frame]
    safe = pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
    return safe.write_csv(include_header=header, datetime_format="%Y-%m-%d %H:%M:%S%.f").encode()


def unescaped(cells: pl.Series) -> pl.Series:
    """Take off the apostrophe that `csv_bytes` adds."""
    return cells.str.replace(f"^'('*{_FORMULA})", "${1}")


def _holds_text(series: pl.Series) -> bool:
    return series.dtype in (pl.String, pl.Categorical, pl.Enum)


def _escaped(cells: pl.Series) -> pl.Series:
    risky = cells.str.contains(f"^'*{_FORMULA}") & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(risky, cells) if risky.any() else cells

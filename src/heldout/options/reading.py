"""Options for reading a table."""

from dataclasses import dataclass

from heldout.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    encoding: str | None = option(None, "Text encoding, such as cp949, cp1252 or utf-16. Default: UTF-8.", "Reading")
    separator: str | None = option(None, "Character between cells; 'tab' for a tab. Default: found.", "Reading")
    decimal: str | None = option(None, "Decimal mark. Default: found per column.", "Reading", choices=(".", ","))
    date_format: str | None = option(None, "How dates are written, such as %d/%m/%Y. Default: found.", "Reading")
    sheet: str | None = option(None, "Name of the workbook sheet to read.", "Reading", objects=True)
    no_header: bool = option(False, "The first row is data; columns are column_1, column_2, ...", "Reading", bool)
    odd_rows: str = option(
        "stop",
        "What to do about a ragged row, or one of units, totals or notes: stop, skip it, or keep it as data.",
        "Reading",
        choices=("stop", "skip", "keep"),
    )

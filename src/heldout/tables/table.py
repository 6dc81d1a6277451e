"""A typed table, the schema that reads later files the same way, and how a column is found by name."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import polars as pl

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.findings import Finding
from heldout.messages import listing

ColumnType = Literal["number", "category", "boolean", "date", "text"]
# What surrounds a cell unseen: spaces of all widths, and the NUL of fixed-width exports.
PADDING = " \t\r\n\v\f\0\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True)
class Column:
    """A column's type and how its cells were written.

    A format is empty where the source did not show it, as with whole numbers, ISO dates or Parquet.
    """

    name: str
    type: ColumnType
    decimal: str = ""
    grouped: bool = False  # digits were grouped in thousands
    unit: str = ""  # a currency, percent sign or unit that was taken off the numbers
    date_format: str = ""  # from --date-format
    date_order: str = ""  # dmy, mdy or ymd, for dates such as 03/04/20
    labels: tuple[str, ...] = ()  # a category's labels unless they are many; a boolean's false and true words
    spellings: tuple[tuple[str, str], ...] = ()  # other spellings of labels, beyond case and spacing
    kept: tuple[str, ...] = ()  # labels that would otherwise count as missing, such as NA
    width: int = 0  # the common length of codes with leading zeros


@dataclass(frozen=True)
class Table:
    """Typed rows, with every decision taken in reading them. `origin` is None for a frame."""

    frame: pl.DataFrame
    columns: tuple[Column, ...]
    name: str
    reading: Record = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    origin: Path | Literal["demo"] | None = None

    def digest(self) -> str:
        """SHA-256 of the names, types and values, whatever file they came from."""
        digest = hashlib.sha256(repr([self.frame.height, [(each.name, each.type) for each in self.columns]]).encode())
        for series in self.frame:
            digest.update(series.is_null().to_numpy().tobytes())
            values = series.drop_nulls()
            if values.dtype == pl.String:
                digest.update(values.str.len_bytes().to_numpy().tobytes())
                digest.update(values.str.join("").item().encode())
            else:
                digest.update(values.to_physical().to_numpy().tobytes())
        return digest.hexdigest()


def tidy(text: str) -> str:
    """A name or label as it stands in a table: composed Unicode, no outer spaces."""
    return unicodedata.normalize("NFC", text).strip(PADDING).replace("\u00a0", " ")


def loosely(name: str) -> str:
    """What is left of a name without its case, its outer spaces and the full-width forms of East Asian keyboards."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


class Names:
    """Column names, indexed once so that thousands of them can be looked up."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = dict.fromkeys(names)
        self.loose: dict[str, list[str]] = {}
        for name in self.exact:
            self.loose.setdefault(loosely(name), []).append(name)

    def fitting(self, wanted: str) -> list[str]:
        """The exact name, or else all that differ from it only in case and outer spaces."""
        for name in (wanted, tidy(wanted)):
            if name in self.exact:
                return [name]
        return self.loose.get(loosely(wanted), [])


def match_column(names: Iterable[str], wanted: str, option: str) -> str:
    """The column that the value of `option` means."""
    index = Names(names)
    fitting = index.fitting(wanted)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(f'{option} "{wanted}" fits several columns: {listing(fitting)}. Give the exact name.')
    key = loosely(wanted)
    close = get_close_matches(key, index.loose, 3) or [each for each in index.loose if key and key in each][:3]
    if close:
        hint = "Did you mean " + " or ".join(f'"{index.loose[each][0]}"' for each in close) + "?"
    else:
        hint = f"The columns are {listing(index.exact, 30)}."
    raise InputError(f'There is no column "{wanted}" for {option}. {hint}')

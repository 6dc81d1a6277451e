"""A typed table, the schema that reads later files the same way, and how a column is found by name."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

import polars as pl

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.findings import Finding
from heldout.messages import listing

ColumnType = Literal["number", "category", "boolean", "date", "text"]


@dataclass(frozen=True)
class Column:
    """A column's type and how its cells were written.

    `decimal` and `date_formats` are empty where the source did not show them, as with whole numbers or Parquet.
    `missing` holds the words that stood for a missing value in a column of labels.
    `labels` holds the false and the true spelling of a boolean that was written as words.
    """

    name: str
    type: ColumnType
    decimal: str = ""
    unit: str = ""
    date_formats: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Typed rows, with every decision taken in reading them."""

    frame: pl.DataFrame
    columns: tuple[Column, ...]
    name: str
    reading: Record = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()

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
    return unicodedata.normalize("NFC", text).strip()


class Names:
    """Column names, indexed once so that thousands of them can be looked up."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = dict.fromkeys(names)
        self.loose: dict[str, list[str]] = {}
        for name in self.exact:
            self.loose.setdefault(tidy(name).casefold(), []).append(name)

    def fitting(self, wanted: str) -> list[str]:
        """The exact name, or else all that differ from it only in case and outer spaces."""
        for name in (wanted, tidy(wanted)):
            if name in self.exact:
                return [name]
        return self.loose.get(tidy(wanted).casefold(), [])


def match_column(names: Iterable[str], wanted: str, option: str) -> str:
    """The column that the value of `option` means."""
    index = Names(names)
    fitting = index.fitting(wanted)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(f'{option} "{wanted}" fits several columns: {listing(fitting)}. Give the exact name.')
    key = tidy(wanted).casefold()
    close = get_close_matches(key, index.loose, 3) or [each for each in index.loose if key and key in each][:3]
    if close:
        hint = "Did you mean " + " or ".join(f'"{index.loose[each][0]}"' for each in close) + "?"
    else:
        hint = f"The columns are {listing(index.exact, 30)}."
    raise InputError(f'There is no column "{wanted}" for {option}. {hint}')

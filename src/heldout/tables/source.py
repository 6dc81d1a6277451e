"""What every kind of input is turned into before its columns are typed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from heldout.arrays import Record

Piece = list[pl.Series]
Fetch = Callable[[Sequence[int]], Iterator[Piece]]
PIECE_CELLS = 1_000_000


@dataclass(frozen=True)
class Source:
    """Untyped columns, in runs of rows.

    `names` are as written, so they may be blank or repeated. `fetch` yields the columns at the given positions,
    at least one piece, and may be called again. It keeps `reading` up to date as it goes.
    `peek`, where a source has it, gives so many first rows of some columns without reading the rest.
    """

    name: str
    names: Sequence[str]
    fetch: Fetch
    reading: Record = field(default_factory=dict)
    peek: Callable[[Sequence[int], int], Piece] | None = None

    @property
    def is_text(self) -> bool:
        return self.reading["format"] == "csv"

    @property
    def is_sheet(self) -> bool:
        """Whether people lay such files out by hand, with titles and totals."""
        return self.reading["format"] in ("csv", "workbook")


class DemoTable(dict[str, Any]):
    """The columns of `heldout demo`, which no argument of a command has to name."""


def held(columns: Mapping[int, pl.Series] | Piece) -> Fetch:
    """Fetch from columns that are in memory already."""
    return lambda positions: iter([[columns[position] for position in positions]])

"""The columns that a command did not ask for, read only as far as it wants to look at them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from heldout.errors import InputError
from heldout.tables.cells import Parsed
from heldout.tables.columns import Style
from heldout.tables.gathering import gather
from heldout.tables.source import Piece, Source, held
from heldout.tables.table import Table


@dataclass(frozen=True)
class Spare:
    """`names` are those of all the source's columns, and `positions` the spare ones among them."""

    source: Source
    names: list[str]
    positions: list[int]
    style: Style

    def head(self, rows: int) -> list[pl.Series]:
        """The first rows of each spare column that can be typed."""
        if not self.positions:
            return []
        cells = (self.source.peek or self._first)(self.positions, rows)
        return [each.values for each in self._typed(dict(zip(self.positions, cells, strict=True)))]

    def joined(self, table: Table, names: Sequence[str]) -> Table:
        """The table with those of `names` that are spare columns, in full."""
        positions = [at for at in self.positions if self.names[at] in names]
        if not positions:
            return table
        added = self._named(gather(self.source, dict.fromkeys(positions), self.names, self.style))
        frame = table.frame.hstack([each.values.head(table.frame.height) for each in added])
        return replace(table, frame=frame, columns=(*table.columns, *(each.column for each in added)))

    def _first(self, positions: Sequence[int], rows: int) -> Piece:
        pieces, count = [], 0
        for piece in self.source.fetch(positions):
            pieces.append(piece)
            if (count := count + len(piece[0])) >= rows:
                break
        return [pl.concat(parts).head(rows) for parts in zip(*pieces, strict=True)]

    def _typed(self, cells: dict[int, pl.Series]) -> list[Parsed]:
        """A column that nobody asked for must not stop the command, so one that is in doubt is passed over."""
        source, columns = replace(self.source, fetch=held(cells)), []
        for at in cells:
            with suppress(InputError):
                columns += self._named(gather(source, {at: None}, self.names, self.style))
        return columns

    def _named(self, columns: dict[int, Parsed]) -> list[Parsed]:
        return [
            replace(each, values=each.values.alias(self.names[at]), column=replace(each.column, name=self.names[at]))
            for at, each in columns.items()
        ]

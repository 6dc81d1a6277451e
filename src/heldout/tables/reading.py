"""Read a file, a frame or a dict of arrays into a typed table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from heldout.options.reading import ReadOptions
from heldout.tables.table import Column, Table


def read_table(
    source: Any, options: ReadOptions, known: Sequence[Column] = (), only: Sequence[str] | None = None
) -> Table:
    """Read and type a whole table."""
    if isinstance(source, str | Path):
        text = Path(source).read_text(options.encoding or "utf-8-sig").strip()
        separator = max(",;\t", key=text[: text.find("\n")].count)
        frame = pl.read_csv(text.encode(), separator=separator, infer_schema=False)
    else:
        frame = pl.DataFrame(source)
    types = {each.name: each.type for each in known}
    typed = [_typed(each, types.get(each.name)) for each in frame]
    name = Path(source).name if isinstance(source, str | Path) else "table"
    return Table(pl.DataFrame([each for each, _ in typed]), tuple(each for _, each in typed), name)


def read_batches(source: Any, options: ReadOptions, known: Sequence[Column]) -> Iterator[Table]:
    """Read a table piece by piece."""
    yield read_table(source, options, known)


def _typed(cells: pl.Series, known: str | None) -> tuple[pl.Series, Column]:
    if cells.dtype == pl.Boolean:
        return cells, Column(cells.name, "boolean")
    if cells.dtype.is_temporal():
        return cells.cast(pl.Datetime("us")), Column(cells.name, "date")
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().replace("", None)
        numbers = cells.replace("NA", None).cast(pl.Float64, strict=False)
        if known not in (None, "number") or numbers.null_count() > cells.replace("NA", None).null_count():
            return cells, Column(cells.name, "category" if cells.n_unique() < len(cells) / 2 else "text")
        cells = numbers
    cells = cells.cast(pl.Float64).fill_nan(None)
    return cells.cast(pl.Int64) if (cells == cells.floor()).all() else cells, Column(cells.name, "number")

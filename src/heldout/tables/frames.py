"""Sources whose cells have types already: Parquet, Polars and pandas frames, and dicts of arrays."""

import datetime as dt
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from heldout.errors import InputError
from heldout.tables import limits
from heldout.tables.dates import MOMENT
from heldout.tables.source import PIECE_CELLS, Piece, Source
from heldout.tables.streams import File

_NAME = "the table"


def open_parquet(file: File, in_pieces: bool) -> Source:
    def guarded(read: Callable[[pl.LazyFrame], Any]) -> Any:
        try:
            with file.open() as raw:
                return read(pl.scan_parquet(raw))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise InputError(f"{file.name} is a damaged or incomplete Parquet file. Copy or export it again.") from None

    names = guarded(lambda scan: scan.collect_schema().names())
    limits.check_columns(len(names), file.name)
    height = guarded(lambda scan: scan.select(pl.len()).collect().item())

    def read(positions: Sequence[int], start: int, rows: int) -> Piece:
        frame = guarded(lambda scan: scan.select(pl.nth(positions)).slice(start, rows).collect())
        return [plain(series) for series in frame.get_columns()]

    source = _sliced(file.name, "parquet", names, height, read, in_pieces)
    return replace(source, peek=lambda positions, rows: read(positions, 0, rows))


def open_frame(table: Any, in_pieces: bool) -> Source:
    """A frame or a mapping of names to arrays. Columns are converted only when they are asked for."""
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if isinstance(table, pl.DataFrame):
        pairs = [(series.name, series) for series in table.get_columns()]
    elif hasattr(table, "iloc") and hasattr(table, "columns"):
        # An index with a name was a column once.
        index = [name for name in table.index.names if name is not None and name not in table.columns]
        pairs = [*((name, table.index.get_level_values(name)) for name in index), *table.items()]
    elif isinstance(table, Mapping):
        pairs = list(table.items())
    else:
        raise InputError(
            f"A table is a path, a Polars or pandas frame, or a dict of arrays, not {type(table).__name__}."
        )
    limits.check_columns(len(pairs), _NAME)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in pairs]
    height = _common_length(names, [values for _, values in pairs])
    converted: dict[int, pl.Series] = {}

    def read(positions: Sequence[int], start: int, rows: int) -> Piece:
        converted.update({at: _series(pairs[at][1]) for at in positions if at not in converted})
        return [converted[at].slice(start, rows) for at in positions]

    def peek(positions: Sequence[int], rows: int) -> Piece:
        return [_series(getattr(pairs[at][1], "iloc", pairs[at][1])[:rows]) for at in positions]

    return replace(_sliced(_NAME, "frame", names, height, read, in_pieces), peek=peek)


def from_values(values: Sequence[Any]) -> pl.Series:
    """Python objects as one column: of their own type if they share one, else as text."""
    types = set(map(type, values)) - {type(None)}
    if types <= {str} or types == {bool}:
        return pl.Series(values, dtype=pl.Boolean if bool in types else pl.String)
    if types == {float}:
        return pl.Series(values, dtype=pl.Float64)
    present = [None if _is_absent(value) else value.item() if _is_scalar(value) else value for value in values]
    types = set(map(type, present)) - {type(None)}
    if types == {bool}:
        return pl.Series(present, dtype=pl.Boolean)
    if types and all(issubclass(each, dt.date) for each in types):
        return pl.Series([value and _moment(value) for value in present], dtype=MOMENT)
    if types and types <= {int, float, Decimal}:
        if types == {int} and all(value is None or abs(value) < 2**63 for value in present):
            return pl.Series(present, dtype=pl.Int64)
        if types != {int}:
            return pl.Series([None if value is None else text_of(value) for value in present]).cast(pl.Float64)
    cells = [None if value is None else text_of(value) for value in present]
    if float in types and any(isinstance(value, str) and "," in value for value in present):
        # Beside text with decimal commas, a stored 1.234 must not pass for thousands.
        stored = (isinstance(value, float) for value in present)
        cells = [
            f"{cell}0" if cell and own and cell[-4:-3] == "." and "e" not in cell else cell
            for cell, own in zip(cells, stored, strict=True)
        ]
    return pl.Series(cells, dtype=pl.String)


def text_of(value: Any) -> str:
    """One typed cell as it would stand in a CSV file."""
    if isinstance(value, dt.datetime):
        return str(_moment(value)).removesuffix(" 00:00:00")
    if isinstance(value, dt.timedelta):
        return text_of(value.total_seconds())
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return repr(value).removesuffix(".0") if isinstance(value, float) else "" if value is None else str(value)


def plain(series: pl.Series) -> pl.Series:
    """Any Polars column as Int64, Float64, Boolean, Datetime or String."""
    # Polars takes a name such as ^a$ for a pattern.
    series, dtype = series.alias(""), series.dtype
    if dtype in (pl.Int64, pl.Float64, pl.Boolean, pl.String):
        return series
    if dtype.is_integer():
        whole = series.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == series.null_count() else series.cast(pl.String)
    if dtype.is_float():
        return series.cast(pl.Float64)
    if dtype.is_decimal():
        return series.cast(pl.String).cast(pl.Float64)
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).cast(MOMENT)
    if dtype in (pl.Date, pl.Datetime):
        return series.cast(MOMENT)
    if dtype == pl.Duration:
        return series.dt.total_seconds(fractional=True)
    if dtype in (pl.Categorical, pl.Enum, pl.Time, pl.Null):
        return series.cast(pl.String)
    return from_values(series.to_list())


def _sliced(
    name: str, kind: str, names: list[str], height: int, read: Callable[[Sequence[int], int, int], Piece], small: bool
) -> Source:
    def fetch(positions: Sequence[int]) -> Iterator[Piece]:
        rows = max(1000, 2 * PIECE_CELLS // max(len(positions), 8)) if small else max(height, 1)
        return (read(positions, start, rows) for start in range(0, max(height, 1), rows))

    return Source(name, names, fetch, {"format": kind})


def _common_length(names: list[str], columns: list[Any]) -> int:
    if not columns:
        raise InputError("The table has no columns.")
    for name, values in zip(names, columns, strict=True):
        listed = hasattr(values, "__len__") and not isinstance(values, str | bytes | Mapping | set)
        if not listed or tuple(getattr(values, "shape", (0,))[1:]) not in ((), (1,)) or getattr(values, "ndim", 1) == 0:
            raise InputError(f'Column "{name}" must be a list or a one-dimensional array, with one value a row.')
        if len(values) != len(columns[0]):
            raise InputError(
                f'Column "{name}" has {len(values):,} values, but "{names[0]}" has {len(columns[0]):,}. '
                "All columns must have the same length."
            )
    return len(columns[0])


def _series(values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return plain(values)
    if isinstance(values, np.ma.MaskedArray):
        return from_values(values.ravel().tolist())
    if hasattr(values, "isna") and not isinstance(getattr(values, "dtype", None), np.dtype):
        # The pandas types that NumPy lacks go through Python objects, which needs no pyarrow.
        return from_values(values.astype(object).to_numpy(na_value=None).ravel().tolist())
    if not hasattr(values, "__array__"):
        return from_values(list(values))
    array = np.asarray(values).ravel()
    if array.dtype.kind in "Mm":
        return plain(pl.Series(array.astype(f"{array.dtype.kind}8[us]")))
    if array.dtype.kind == "f":
        return pl.Series(array.astype(np.float64, copy=False), nan_to_null=True)
    if array.dtype.kind in "biu":
        return plain(pl.Series(array.astype(array.dtype.newbyteorder("="), copy=False)))
    return from_values(array.tolist())


def _is_scalar(value: Any) -> bool:
    return isinstance(value, np.generic) and not isinstance(value, np.datetime64 | np.timedelta64)


def _is_absent(value: Any) -> bool:
    if isinstance(value, numbers.Real):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _moment(value: dt.date) -> dt.datetime:
    if not isinstance(value, dt.datetime):
        return dt.datetime(value.year, value.month, value.day)
    return value.astimezone(dt.UTC).replace(tzinfo=None) if value.tzinfo else value

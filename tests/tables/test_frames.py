from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from heldout.errors import InputError

VALUES = {
    "n": [1, None, 3],
    "x": [0.5, None, 1.5e-12],
    "word": [" a", None, "b"],
    "day": [date(2024, 1, 31), None, None],
}
TEXT = "n,x,word,day,k\n1,0.5,a,2024-01-31,1\n,,,,2\n3,1.5e-12,b,,3\n"


@pytest.mark.parametrize(
    "make",
    [dict, pl.DataFrame, pl.LazyFrame, pd.DataFrame, lambda values: pd.DataFrame(values).convert_dtypes()],
)
def test_frames_read_as_the_file(read, make):
    assert read(make({**VALUES, "k": np.arange(1, 4, dtype=np.int8)})).digest() == read(TEXT).digest()


def test_parquet_reads_as_the_file(read, tmp_path):
    pl.DataFrame({**VALUES, "k": [1, 2, 3]}).write_parquet(tmp_path / "data [1].bin")
    assert read(tmp_path / "data [1].bin").digest() == read(TEXT).digest()


SEOUL = timezone(timedelta(hours=9))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pl.Series([Decimal("0.1"), None]), [0.1, None]),
        (pl.Series(["a", "b"], dtype=pl.Categorical), ["a", "b"]),
        (pl.Series([1.0, float("nan")], dtype=pl.Float32), [1, None]),
        (pl.Series([2**64 - 1, 2**64 - 2], dtype=pl.UInt64), [str(2**64 - 1), str(2**64 - 2)]),
        (pl.Series([datetime(2024, 1, 1, tzinfo=UTC)]).dt.convert_time_zone("Asia/Seoul"), [datetime(2024, 1, 1)]),
        (pl.Series([timedelta(minutes=1)]), [60]),
        (pl.Series([[1, 2], None]), ["[1, 2]", None]),
        (pl.Series([None, None]), [None, None]),
        (pd.Series(["a", None], dtype="category"), ["a", None]),
        (pd.Series([True, None], dtype="boolean"), [True, None]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [2**60 + 1, None]),
        (pd.Series([pd.Timestamp(2024, 1, 1, 9, tzinfo=SEOUL), pd.NaT]), [datetime(2024, 1, 1), None]),
        (pd.Series([pd.Timestamp(2024, 1, 1), pd.NaT]), [datetime(2024, 1, 1), None]),
        (pd.Series(["a", np.nan, pd.NA, 3], dtype=object), ["a", None, None, "3"]),
        (np.array(["2024-01", "NaT"], dtype="datetime64[M]"), [datetime(2024, 1, 1), None]),
        (np.array([[1.5], [2.5]]), [1.5, 2.5]),
        (np.array([1, 2], dtype=">i4"), [1, 2]),
        (np.array(["1.5", "2"]), [1.5, 2]),
        (np.ma.array([1, 2], mask=[False, True]), [1, None]),
        ([1, 2.5, "3", np.float32(4)], [1, 2.5, 3, 4]),
        ([np.True_, False], [True, False]),
        (range(2), [0, 1]),
    ],
)
def test_kinds_of_column(read, values, expected):
    assert read({"x": values}).frame["x"].to_list() == expected


def test_pandas_names_and_index(read):
    frame = pd.DataFrame([[1, 2, 3]], columns=[0, "a", "a"], index=pd.Index(["k"], name="key"))
    assert read(frame).frame.to_dicts() == [{"key": "k", "0": 1, "a": 2, "a_2": 3}]


def test_names_that_polars_takes_for_patterns(read):
    table = read(pl.DataFrame({"*": ["a ", "b"], "^x$": [1.0, float("inf")], "^d$": [date(2024, 1, 1)] * 2}))
    assert table.frame.row(1) == ("b", None, datetime(2024, 1, 1))
    assert len(table.digest()) == 64


def test_rows_of_a_frame_are_never_left_out(read):
    assert read({"a": ["x", None, "y", "Total"], "b": [1, None, 2, 3]}).frame.height == 4


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": [1, 2], "b": [1]}, '"b" has 1 values, but "a" has 2'),
        ({"a": np.zeros((2, 2))}, "one-dimensional"),
        ({"a": 1}, "one-dimensional"),
        ({}, "no columns"),
        ({"a": []}, "no rows"),
        ([[1, 2]], "not list"),
    ],
)
def test_bad_tables(read, source, message):
    with pytest.raises(InputError, match=message):
        read(source)

import numpy as np
import polars as pl
import pytest

from heldout.errors import InputError

MANY = [str(number) for number in range(100, 140)]


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["1.5", "-2", "+3e2", ".5", "7."], [1.5, -2, 300, 0.5, 7], ""),
        ([" 1.5 ", "2\u00a0", "\u30003"], [1.5, 2, 3], ""),
        (["1,5", "2,25", "3"], [1.5, 2.25, 3], ""),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12], ""),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12], ""),
        (["1.234.567", "1.234"], [1234567, 1234], ""),
        (["1 234,5", "12\u202f000", "3"], [1234.5, 12000, 3], ""),
        (["1'234.5", "2’000"], [1234.5, 2000], ""),
        (["12,34,567", "1,000"], [1234567, 1000], ""),
        (["1,200", "950", "3,417"], [1200, 950, 3417], ""),
        (["0,125", "1,250"], [0.125, 1.25], ""),
        (["1,5E+03", "2,5e-1"], [1500, 0.25], ""),
        (["(12.5)", "−3", "4-", "\uff11\uff12"], [-12.5, -3, -4, 12], ""),
        (["$1,200", "-$5", "$-6", "($7.50)", "8"], [1200, -5, -6, -7.5, 8], "$"),
        (["1.200,50 €", "3 €"], [1200.5, 3], "€"),
        (["12%", "7.5 %", "0"], [12, 7.5, 0], "%"),
        (["'-5%", "'+3%"], [-5, 3], "%"),
        (["75세", "26세", "30세"], [75, 26, 30], "세"),
        (["1,200원", "15,000원"], [1200, 15000], "원"),
        (["84㎡", "59.5㎡"], [84, 59.5], "m2"),
        ([f"{cell} knots" for cell in MANY], list(range(100, 140)), "knots"),
    ],
)
def test_spellings(column, cells, expected, unit):
    values, found, codes = column(cells)
    assert (values, found.type, found.unit, codes) == (expected, "number", unit, set())


@pytest.mark.parametrize(
    "cells",
    [
        ["1등급", "2등급", "3등급"],
        ["1st", "2nd", "3rd"],
        ["3G", "4G", "5G"],
        ["A1", "A2"],
        ["'007", "'012"],
        ["1-5", "6-10"],
        ["5kg", "7lb"],
    ],
)
def test_labels_with_digits_stay_labels(column, cells):
    assert column(cells * 5)[0] == cells * 5


@pytest.mark.parametrize("decimal", [".", ","])
def test_floats_are_exact(read, decimal):
    rng = np.random.default_rng(0)
    floats = [*(rng.normal(size=3000) * 10.0 ** rng.integers(-300, 30, 3000)).tolist(), 5e-324, 0.1 + 0.2, 1.5e-12]
    text = "x;y\n" + "".join(f"{value!r};1\n" for value in floats).replace(".", decimal)
    assert read(text).frame["x"].to_list() == floats


def test_whole_numbers_are_integers_to_the_last_digit(read):
    frame = read("a,b,c\n1.0,9007199254740993,1.5\n2e3,NA,2\n").frame
    assert frame.dtypes == [pl.Int64, pl.Int64, pl.Float64]
    assert frame.rows() == [(1, 9007199254740993, 1.5), (2000, None, 2)]


@pytest.mark.parametrize(
    "marker", ["NA", "n/a", "NULL", "NaN", "None", "?", "-", ".", "#DIV/0!", "#N/A", "\\N", "불명"]
)
def test_markers_are_missing_and_reported(read, marker):
    table = read(f"a,b\n1.5,x\n{marker},y\n{marker},y\n")
    assert table.frame["a"].to_list() == [1.5, None, None]
    assert table.reading["columns"]["a"]["missing"] == {"count": 2, "cells": {marker: 2}}


def test_stray_cells_leave_a_number_column_and_are_named(read):
    table = read("a,b\n" + "".join(f"{cell},x\n" for cell in ["about 3", *MANY, "12 or 13"]))
    assert table.frame["a"].to_list() == [None, *range(100, 140), None]
    (finding,) = table.findings
    assert (finding.code, finding.columns) == ("stray_cells", ("a",))
    assert '"about 3"' in finding.message


def test_one_frequent_word_among_many_amounts_is_missing(column):
    values, found, codes = column(MANY + ["refused"] * 15)
    assert (found.type, values.count(None), codes) == ("number", 15, {"stray_cells"})


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2"] * 40 + ["3+"] * 4,
        MANY + [f"word {at}" for at in range(20)],
        MANY * 9 + [f"C{at}" for at in MANY[:12]],
    ],
)
def test_numbers_never_become_labels_in_silence(column, cells):
    values, _, codes = column(cells)
    assert (values, codes) == (cells, {"mixed_column"})


@pytest.mark.parametrize(
    "cells", [["007", "012", "130"], ["01067"] + ["10115", "80331"] * 30, ["1" * 22, "1" * 21 + "2"]]
)
def test_codes_stay_text(column, cells):
    values, _, codes = column(cells)
    assert (values, codes) == (cells, {"codes_kept"})


def test_one_padded_amount_does_not_make_codes(column):
    assert column(["05"] + ["7", "12", "130"] * 10)[0][:3] == [5, 7, 12]


def test_infinite_and_oversized_values_are_missing_and_reported(column, read):
    values, found, codes = column(["1.5", "inf", "-Infinity", "1e999", "1e300", "3.4028235e38", "1e30"])
    assert (values, found.type, codes) == ([1.5, *[None] * 5, 1e30], "number", {"oversized_values"})
    table = read({"x": np.array([1, np.inf, np.nan, -1e308])})
    assert table.frame["x"].to_list() == [1, None, None, None]
    assert table.findings[0].evidence["count"] == 2


def test_other_columns_settle_a_doubtful_mark(read):
    assert read("a;b\n1.234;0,5\n2.345;1,5\n").frame["a"].to_list() == [1234, 2345]
    assert read("a;b\n1,234;0,5\n2,345;1,5\n").frame["a"].to_list() == [1.234, 2.345]
    assert read("a;b\n1,234;0.5\n2,345;1.5\n").frame["a"].to_list() == [1234, 2345]


def test_a_doubtful_mark_is_never_guessed_in_silence(read):
    with pytest.raises(InputError, match=r'"1,234" may mark decimals or thousands.*--decimal'):
        read("a;b\n1,234;x\n2,345;y\n")
    assert read("a;b\n1,234;x\n", decimal=",").frame["a"][0] == 1.234
    assert read("a;b\n1.234;x\n", decimal=",").frame["a"][0] == 1234
    for text, value in [("a;b\n1.234;x\n", 1.234), ('a,b\n"1,234",x\n', 1234)]:
        table = read(text)
        assert (table.frame["a"][0], table.findings[0].code) == (value, "decimal_assumed")
    assert read("a,b\n1.234,x\n").findings == ()

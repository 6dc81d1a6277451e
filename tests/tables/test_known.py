"""Later tables follow the formats that the first one stored."""

from datetime import datetime

import polars as pl
import pytest

from heldout.errors import InputError
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_batches

HEADER = "price;day;code;region;ok;age;grade\n"
ROWS = [
    "1.234,5;31/01/2024;007;EU;Yes;75세;A1\n",
    "1.234;01/02/2024;120;NA;no;불명;12\n",
    "2,125;03/04/2024;130;;No;26세;B2\n",
    ";;012;NA;No;30;C3\n",
]


def test_a_row_reads_the_same_alone_as_in_its_table(read):
    whole = read(HEADER + "".join(ROWS))
    assert whole.frame.row(1) == (1234, datetime(2024, 2, 1), "120", "NA", "No", None, "12")
    for at, row in enumerate(ROWS):
        alone = read(HEADER + row, whole.columns)
        assert (alone.frame.row(0), alone.columns) == (whole.frame.row(at), whole.columns)


def test_columns_are_matched_by_name_and_may_be_absent(read):
    known = read("Code,Size,Gone\n007,1,a\n").columns
    assert read("extra, size ,CODE\n5,2,120\n", known).frame.to_dicts() == [{"extra": 5, "Size": 2, "Code": "120"}]


def test_known_names_settle_a_header_of_numbers(read):
    assert read("1,5\n2,4\n3,6\n", read({"1": [1], "5": [2]}).columns).frame.height == 2


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        (["007", "120"], [7, 120], ["007", "120"]),
        (["1", "a", "b"], [1.0, float("nan")], ["1", None]),
        (["No", "Yes"], [True, False], ["Yes", "No"]),
        (["No", "Yes"], ["y", "Maybe"], ["Yes", "Maybe"]),
        ([True, False], ["TRUE", "0", "what"], [True, False, None]),
        ([0, 1], [True, False], [1, 0]),
        ([0, 1], ["True", "FALSE"], [1, 0]),
        ([5, 6], ["$1,200", "7"], [1200, 7]),
        ([5, 6], ["007", "20240131"], [7, 20240131]),
        (["Male", "Female"], ["MALE", "other"], ["Male", "other"]),
        ([">50K", "<=50K"], [">50K."], [">50K."]),
        (["2024-01-31"], [20240201], [datetime(2024, 2, 1)]),
        (["1/31/2024"], ["2024-02-01", "3 Apr 2024"], [datetime(2024, 2, 1), datetime(2024, 4, 3)]),
    ],
)
def test_another_type_of_cell_is_brought_to_the_stored_one(read, first, later, expected):
    assert read({"x": later}, read({"x": first}).columns).frame["x"].to_list() == expected


def test_cells_that_do_not_fit_are_counted(column):
    known = column(["1kg", "2kg"])[1]
    assert column(["3kg", "4", "5lb"], known)[::2] == ([3, 4, None], {"stray_cells"})
    assert column(["heavy"], known)[::2] == ([None], {"stray_cells"})


@pytest.mark.parametrize(
    ("first", "later"), [("1kg", "5lb"), ("$1", "€1"), ("0.5", "12%"), ("1", "red"), ("2024-01-31", "45322")]
)
def test_losing_the_column_is_an_error(column, first, later):
    with pytest.raises(InputError, match=f'"x" .* should hold .* but it holds "{later}"'):
        column([later] * 10, column([first])[1])


def test_a_file_that_shows_another_way_of_writing_is_read_that_way(column):
    assert column(["1,5", "1,234"], column(["0.5"])[1])[::2] == ([1.5, 1.234], {"written_differently"})
    values, _, codes = column(["31/01/2024", "01/02/2024"], column(["1/31/2024"])[1])
    assert (values[1], codes) == (datetime(2024, 2, 1), {"written_differently"})


def test_doubt_that_no_stored_format_settles_is_an_error(column, read):
    with pytest.raises(InputError, match="--date-format"):
        column(["01/02/2024"], column(["2024-01-31"])[1])
    with pytest.raises(InputError, match="--decimal"):
        read("x;y\n1,234;a\n", read("x,y\n0.5,a\n").columns)


def test_percent_without_its_sign_is_reported(column):
    assert column(["0.12"], column(["12%"])[1])[2] == {"percent_sign_absent"}


def test_only_leaves_other_columns_alone(read):
    text = "y,p,day\n1,0.5,01/02/2024\n"
    assert read(text, only=["Y", "p"]).frame.to_dicts() == [{"y": 1, "p": 0.5}]
    assert read(text, only=["y", "typo"]).frame.to_dicts() == [{"y": 1, "p": "0.5", "day": "01/02/2024"}]


def test_batches_add_up_to_the_table_and_its_findings(read, saved, small_blocks):
    path = saved(HEADER + "".join(ROWS) * 400)
    whole = read(path)
    batches = list(read_batches(path, ReadOptions(), whole.columns))
    assert len(batches) > 1
    assert pl.concat([batch.frame for batch in batches]).equals(whole.frame)
    assert batches[-1].reading["columns"]["age"]["missing"]["count"] == 400


def test_batches_are_bounded_however_wide_the_rows(read, saved, small_blocks):
    path = saved("x,note\n" + f"1,{'word ' * 100}\n" * 1000)
    assert max(batch.frame.height for batch in read_batches(path, ReadOptions(), read(path).columns)) < 300


def test_batches_say_that_blank_rows_were_left_out(read, saved):
    path = saved("a,b\n1,2\n,\n3,4\n")
    (batch,) = read_batches(path, ReadOptions(), read(path).columns)
    assert [finding.code for finding in batch.findings] == ["blank_rows"]


def test_batches_of_parquet(read, tmp_path):
    frame = pl.DataFrame({"unused": 0, "x": range(600_000)})
    frame.write_parquet(tmp_path / "t.parquet")
    batches = [batch.frame for batch in read_batches(tmp_path / "t.parquet", ReadOptions(), read({"x": [1]}).columns)]
    assert len(batches) > 1
    assert pl.concat(batches).equals(frame.select("x"))


def test_batches_never_change_their_reading_midway(column, saved, small_blocks):
    path = saved("x,y\n" + "01/02/2024,a\n" * 1000 + "31/01/2024,a\n")
    with pytest.raises(InputError, match=r"another way.*--date-format"):
        list(read_batches(path, ReadOptions(), [column(["1/31/2024"])[1]]))

from datetime import datetime

import pytest

from heldout.errors import InputError


@pytest.mark.parametrize(
    "cell",
    [
        *[
            "2024-01-31",
            "2024/1/31",
            "2024.01.31",
            "2024. 1. 31.",
            "2024년 1월 31일",
            "2024년1월31일 (수)",
            "2024年1月31日",
        ],
        *[
            "24년 1월 31일",
            "31/01/2024",
            "1/31/2024",
            "31.01.2024",
            "31-01-2024",
            "1/31/24",
            "31 Jan 2024",
            "31-Jan-24",
        ],
        *["31JAN2024", "January 31, 2024", "Jan. 31, 2024", "Wednesday, 31st January 2024", "2024-01-31T00:00:00.000Z"],
    ],
)
def test_days(column, cell):
    values, found, _ = column([cell, "", "n/a"])
    assert (values, found.type) == ([datetime(2024, 1, 31), None, None], "date")


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2018-04-23 15시", (15,)),
        ("2018년 4월 23일 오후 3시 5분", (15, 5)),
        ("2018년 4월 23일 15시 5분 9초", (15, 5, 9)),
        ("2018. 4. 23. 오전 12:05:09", (0, 5, 9)),
        ("2018-04-23 15:05", (15, 5)),
        ("2018-04-23T15:05:09", (15, 5, 9)),
        ("2018-04-23 15:05:09.25", (15, 5, 9, 250000)),
        ("4/23/2018 3:05 PM", (15, 5)),
        ("4/23/2018 12:05:09 am", (0, 5, 9)),
        ("2018-04-23T20:35:00+05:30", (15, 5)),
        ("2018-04-23 11:05:00-0400", (15, 5)),
        ("Mon, 23 Apr 2018 15:05:09 GMT", (15, 5, 9)),
        ("2018-04-23 03:05 PST", (3, 5)),
        ("20180423T150509Z", (15, 5, 9)),
        ("2018-04-22 24:00", (0,)),
    ],
)
def test_times(column, cell, time):
    assert column([cell])[0] == [datetime(2018, 4, 23, *time)]


@pytest.mark.parametrize("cell", ["2024-03", "2024/3", "03/2024", "Mar 2024", "March 2024", "2024년 3월"])
def test_months(column, cell):
    assert column([cell])[0] == [datetime(2024, 3, 1)]


def test_digits_are_dates_only_if_all_spell_one(column, read):
    expected = [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert column(["20240131", "20240201"])[0] == expected
    assert read({"x": [20240131, 20240201]}).frame["x"].to_list() == expected
    assert column(["20240131", "20240199"])[0] == [20240131, 20240199]


@pytest.mark.parametrize("cells", [["1.2.10", "1.3.11"], ["may", "jun"], ["12:30", "13:45"], ["2019-20", "2020-21"]])
def test_lookalikes_stay_labels(column, cells):
    assert column(cells)[0] == cells


def test_the_whole_column_settles_day_and_month(column):
    assert column(["1/2/11"] * 500 + ["1/13/11"])[0][0] == datetime(2011, 1, 2)
    assert column(["1/2/2011"] * 500 + ["13/1/2011"])[0][0] == datetime(2011, 2, 1)
    assert column([f"24.03.{day:02}" for day in range(1, 29)])[0][0] == datetime(2024, 3, 1)
    assert column([f"{day:02}.03.24" for day in range(1, 29)])[0][0] == datetime(2024, 3, 1)


def test_another_column_settles_day_and_month(read):
    assert read("a,b\n01/02/2024,31/01/2024\n").frame["a"][0] == datetime(2024, 2, 1)


@pytest.mark.parametrize("cells", [["01/02/2024", "03/04/2024"], ["01/02/2024"] * 50 + ["13/01/2024", "01/13/2024"]])
def test_day_and_month_in_doubt_name_the_option(column, cells):
    with pytest.raises(InputError, match=r'"x".*cannot be told apart: "01/02/2024".*--date-format'):
        column(cells)
    assert column(cells, date_format="%d/%m/%Y")[0][0] == datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("cell", "date_format", "expected"),
    [
        ("01/02/2024 10:30", "%d/%m/%Y", (2024, 2, 1, 10, 30)),
        ("01/02/24", "%m/%d/%Y", (2024, 1, 2)),
        ("01/02/55", "%m/%d/%y", (1955, 1, 2)),
        ("day 32 of 2024", "day %j of %Y", (2024, 2, 1)),
        ("2024_02_01 15h", "%Y_%m_%d %Hh", (2024, 2, 1, 15)),
        ("01022024", "%d%m%Y", (2024, 2, 1)),
        ("202402", "%Y%m", (2024, 2, 1)),
    ],
)
def test_a_given_format_is_used_and_stored(column, cell, date_format, expected):
    values, known, _ = column([cell], date_format=date_format)
    assert values == column([cell], known)[0] == [datetime(*expected)]


def test_a_format_without_a_year_is_refused(column):
    with pytest.raises(InputError, match="Write it like %d/%m/%Y"):
        column(["01/02/2024"], date_format="DD/MM/YYYY")


def test_an_impossible_date_is_a_stray(column):
    values, _, codes = column(["2024-01-31"] * 9 + ["2024-02-31"])
    assert (values[-1], codes) == (None, {"stray_cells"})

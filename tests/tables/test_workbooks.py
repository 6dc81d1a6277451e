from datetime import datetime

import pytest
import xlsxwriter

from heldout.errors import InputError

ROWS = [
    ["code", "x", "day", "ok"],
    ["007", 1.5e-12, datetime(2024, 1, 31), True],
    ["012", 0.1 + 0.7, datetime(2024, 2, 1, 15, 30), False],
    ["130", 3, None, True],
]


@pytest.fixture
def workbook(tmp_path):
    def write(sheets, at=(0, 0), then=lambda book: None):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(at[0] + number, at[1], row)
            then(book)
        return tmp_path / "book.xlsx"

    return write


def test_cells_are_exact_and_the_sheet_is_named(read, workbook):
    table = read(workbook({"Data": ROWS}))
    assert [table.frame.columns, *map(list, table.frame.rows())] == ROWS
    assert table.reading["sheet"] == "Data"
    assert "sheet_read" not in [each.code for each in table.findings]
    assert '"Data" was read' in read(workbook({"Data": ROWS, "More": ROWS})).findings[0].message


def test_titles_offsets_and_blank_rows(read, workbook):
    table = read(workbook({"Data": [["Sales"], [], *ROWS[:2], [], *ROWS[2:]]}, at=(2, 1)))
    assert list(map(list, table.frame.rows())) == ROWS[1:]
    assert table.reading["header_line"] == 5


def test_notes_hidden_and_empty_sheets_are_passed_over(read, workbook):
    sheets = {
        "Empty": [],
        "Read me": [["Notes"], ["More"]],
        "Old": ROWS * 2,
        "Data": ROWS,
        "Other": [["a", "b"], [1, 2]],
    }
    path = workbook(sheets, then=lambda book: book.get_worksheet_by_name("Old").hide())
    assert read(path).reading["sheet"] == "Data"
    assert read(path, sheet="other").frame.rows() == read(path, sheet=5).frame.rows() == [(1, 2)]
    with pytest.raises(InputError, match=r'no sheet "Nope".*"Read me"'):
        read(path, sheet="Nope")
    with pytest.raises(InputError, match="is empty"):
        read(path, sheet="Empty")


def test_errors_text_and_numbers_in_one_column(read, workbook):
    rows = [["x", "y"], [1.5e-12, 1], ["2,5", 2], [0, 3], [1.234, 4]]
    table = read(
        workbook({"Data": rows}, then=lambda book: book.worksheets()[0].write_formula(3, 0, "=1/0", None, "#DIV/0!"))
    )
    assert table.frame["x"].to_list() == [1.5e-12, 2.5, None, 1.234]
    assert table.reading["columns"]["x"]["missing"]["cells"] == {"#DIV/0!": 1}


def test_a_stored_number_is_not_reread_by_the_decimal_mark_of_text(read, workbook):
    rows = [["x", "y"], ["1,5", 1], ["2,5", 2], [1.234, 4]]
    assert read(workbook({"Data": rows})).frame["x"].to_list() == [1.5, 2.5, 1.234]


def test_a_cell_merged_downwards_belongs_to_each_row(read, workbook):
    rows = [["region", "n"], [None, 1], [None, 2], ["south", 3]]
    path = workbook({"Data": rows}, then=lambda book: book.worksheets()[0].merge_range(1, 0, 2, 0, "north"))
    assert read(path).frame["region"].to_list() == ["north", "north", "south"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [(ROWS[1:], "--no-header"), ([*ROWS, ["Total", 3.8]], "totals row"), ([ROWS[0], ["", "kg"], *ROWS[1:]], "units")],
)
def test_odd_rows(read, workbook, rows, message):
    with pytest.raises(InputError, match=message):
        read(workbook({"Data": rows}))

import csv
import gzip
import os
import threading

import pytest

from heldout.errors import InputError

CLEAN = "name,size,price\nann,1,2.5\nbob,2,3.5\ncy,3,4.25\ndi,4,1.5\ned,7,8.5\n"
HEADER, BODY = CLEAN.split("\n", 1)
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n\n" + CLEAN.replace("\nbob", "\n\n  \n,,\nbob") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in header": HEADER + ",\n" + BODY,
    "trailing separator once": CLEAN.replace("3.5", "3.5,,"),
    "leading separator": "," + CLEAN.replace("\n", "\n,"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes and spaces": "".join(" , ".join(f'"{cell}"' for cell in row.split(",")) + "\n" for row in CLEAN.split()),
    "title": "Sales\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title with commas": "Sales, by person, in May\n\n" + CLEAN,
    "title with a comma": "Sales, May\n" + CLEAN,
    "notes": "Exported,2024-01-31\nBy,Kim\nRows,5\n\n" + CLEAN,
    "padded notes": "Exported,2024-01-31,\nBy,Kim,\nRows,5,\n" + CLEAN,
    "comments": "# made by a logger\n# fields: a, b, c\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Who,What,\n" + CLEAN,
    "header again": CLEAN.replace("\ncy", f"\n{HEADER}\ncy"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_as_the_clean_file(read, form):
    table = read(FORMS[form])
    assert table.frame.columns == ["name", "size", "price"]
    assert table.frame.rows() == [("ann", 1, 2.5), ("bob", 2, 3.5), ("cy", 3, 4.25), ("di", 4, 1.5), ("ed", 7, 8.5)]
    assert table.digest() == read(CLEAN).digest()


def test_every_decision_is_recorded(read):
    assert read("Sales\n\na;b;c\n1.200,5 €;31.01.2024;x\n\n-;01.02.2024;y\n").reading == {
        "format": "csv",
        "gzip": False,
        "encoding": "utf-8",
        "separator": ";",
        "header_line": 3,
        "notes_above": ["Sales"],
        "blank_rows": 1,
        "columns": {
            "a": {"decimal": ",", "grouped": True, "unit": "€", "missing": {"count": 1, "cells": {"-": 1}}},
            "b": {"date_order": "dmy"},
        },
    }


@pytest.mark.parametrize("encoding", ["cp949", "utf-16", "utf-16-le"])
def test_another_encoding_names_the_option(read, encoding):
    data = (CLEAN + "김,1,2\n").encode(encoding)
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding cp949.*cp1252.*utf-16"):
        read(data)
    assert read(data, encoding=encoding).frame["name"][-1] == "김"


def test_a_bad_byte_far_down_names_the_option(read, small_blocks):
    with pytest.raises(InputError, match="--encoding"):
        read((CLEAN + BODY * 500 + "é,1,2\n").encode("cp1252"))


def test_names_with_punctuation_repeats_and_blanks(read):
    table = read(',a,a,a_2,"b, c (%)",*,^x$\n0,1,2,3,4,p,2024-01-31\n')
    assert table.frame.columns == ["column_1", "a", "a_2_", "a_2", "b, c (%)", "*_1", "^x$_1"]
    assert table.frame.row(0)[:6] == (0, 1, 2, 3, 4, "p")
    assert table.findings[0].columns == ("column_1", "a_2_", "*_1", "^x$_1")


def test_quotes_separators_and_line_breaks_inside_cells(read):
    regular = 'a,b\n"x, ""y""",1\n"two\r\nlines",2\n'
    assert read(regular).frame["a"].to_list() == ['x, "y"', "two\nlines"]
    assert read(regular + '5" disk,3\n3" disk,4\n').frame["a"].to_list()[1:] == ["two\nlines", '5" disk', '3" disk']


def test_an_open_quotation_mark_does_not_swallow_rows(read):
    with pytest.raises(InputError, match=r"Line 203 .* never closed"):
        read("a,b\n" + "1,x\n" * 201 + '2,"y\n3,z\n4,w\n')
    with pytest.raises(InputError, match=r"Line 3 .* never closed"):
        read('a,b\n1,x\n2,"y\n3,z\n4,w\n')


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1\n\n3\n\n\n", [1, None, 3]),
        ('x\n1\n""\n', [1, None]),
        ("x\n1,5\n2,25\n", [1.5, 2.25]),
        ("x\nKim, A\nLee\nPark\n", ["Kim, A", "Lee", "Park"]),
        ('x\n"Kim, A"\n"Lee, B"\n', ["Kim, A", "Lee, B"]),
        ("x\nx^2\nred wine\n", ["x^2", "red wine"]),
        ("# From: a scale\n# On: Monday\nx\n1\n2\n3\n4\n", [1, 2, 3, 4]),
        ("sep=,\nx\n1\n2\n3\n", [1, 2, 3]),
        ("net weight\n12 kg\n13 kg\n", [12, 13]),
    ],
)
def test_one_column(read, text, values):
    frame = read(text).frame
    assert (frame.width, frame.to_series().to_list()) == (1, values)


@pytest.mark.parametrize(
    "text", [BODY, "1,2\n5,3\n2,9\n", "0,1\n1,1\n0,0\n", "red,x\nblue,x\nred,y\n", "?,1.5\n2,2.5\n3,1.5\n"]
)
def test_a_first_row_of_data_names_the_option(read, text):
    with pytest.raises(InputError, match=r"looks like data.*--no-header"):
        read(text)
    frame = read(text, no_header=True).frame
    assert (frame.columns[:2], frame.height) == (["column_1", "column_2"], text.count("\n"))


@pytest.mark.parametrize(
    "text",
    [
        "country,2019,2020\nKorea,1.5,2.5\nPeru,3.5,4.5\n",
        "country,2020\nKorea,15\nPeru,35\n",
        "0,1,2,3\n1,0,1,1\n0,1,0,0\n",
        "0,1\n0.5,0.25\n0.75,0.1\n",
        "400,402,404,kind\n0.1,0.2,0.3,a\n0.2,0.1,0.4,b\n",
        "shop,2024-01,2024-02\na,1,2\nb,3,4\n",
        "id,1,2\n1,1,2\n2,2,1\n",
        "30d,60d\n1,2\n3,4\n",
    ],
)
def test_years_and_numbers_as_names(read, text):
    assert read(text).frame.columns == text.split("\n")[0].split(",")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("\ncy", "\nzed,9\ncy"), "Line 4 .* ragged row: it has 2 cells where the table has 3"),
        (CLEAN.replace("\ncy", "\nzed,9,1,5\ncy"), "Line 4 .* 4 cells"),
        (CLEAN.replace("\nann", "\nzed,9\nann"), "Line 2 .* 2 cells"),
        (CLEAN + "Source: a survey\n", "Line 7 .* 1 cell "),
        (CLEAN.replace("\nann", "\n,kg,EUR\nann"), "Line 2 .* units"),
        (CLEAN.replace("\nann", "\n-,-,-\nann"), "Line 2 .* units"),
        (CLEAN + "Total,17,20.25\n", 'totals row \\("Total"\\)'),
        (CLEAN + "\n합계,17,\n", "totals row"),
        (CLEAN.replace("\nann", "\n전체,17,20.25\nann"), "first row .* totals row"),
        (CLEAN + "\nSource: a survey,,\n", "looks like a note"),
        (CLEAN + ",17,20.25\n", "totals row: it holds the sums"),
    ],
)
def test_odd_rows_name_the_cause_and_the_option(read, text, message):
    with pytest.raises(InputError, match=message + ".*--odd-rows skip"):
        read(text)
    table = read(text, odd_rows="skip")
    assert table.frame.equals(read(CLEAN).frame)
    assert [(finding.code, finding.evidence["count"]) for finding in table.findings] == [("odd_rows_skipped", 1)]


def test_a_note_does_not_hide_the_totals_above_it(read):
    assert read(CLEAN + "Total,17,20.25\nNote: rounded,,\n", odd_rows="skip").frame.height == 5


def test_data_above_a_blank_row_is_no_note(read):
    assert read("a,b\n1,?\n\nfoo,bar\n2,3\n4,5\n6,7\n8,9\n").frame.shape == (6, 2)


def test_odd_rows_can_be_kept(read):
    assert read(CLEAN + "Total,17,20.25\n", odd_rows="keep").frame.row(-1) == ("Total", 17, 20.25)
    assert read(CLEAN + "zed,9\n", odd_rows="keep").frame.row(-1) == ("zed", 9, None)


def test_a_short_row_and_a_long_one_do_not_cancel(read):
    with pytest.raises(InputError, match="ragged"):
        read(CLEAN + "a,1\nb,1,2,3\n")


def test_a_header_shorter_than_its_rows_is_not_taken_for_a_title(read):
    with pytest.raises(InputError, match=r"Line 2 .* ragged"):
        read("size,price\n" + BODY)


@pytest.mark.parametrize("last", ["average,2,3", "Total,2,3"])
def test_an_ordinary_last_row_is_no_total(read, last):
    assert read(CLEAN + last).frame.height == 6


def test_a_sum_by_chance_is_no_total(read):
    assert read("y,p\n" + "1,1\n-1,-1\n" * 3 + "1,1\n1,1\n").frame.height == 8


def test_line_numbers_hold_across_blocks_and_line_breaks(read, small_blocks):
    with pytest.raises(InputError, match="Line 2,002 "):
        read("a,b\n" + '1,"x\ny"\n' * 1000 + "2\n")


def test_a_column_is_typed_by_all_its_blocks(read, small_blocks):
    rows = [f"{at};{at};;{at};1.{at + 100};x" for at in range(1, 900)] + ["0.5;007;word;1,5;1.234,5;x"] * 50 + [";;;;;"]
    table = read("a;b;c;d;e;f\n" + "\n".join(rows))
    assert table.frame.row(0) == (1.0, "1", None, 1.0, 1101.0, "x")
    assert table.frame.row(-1) == (0.5, "007", "word", 1.5, 1234.5, "x")
    assert table.reading["blank_rows"] == 1


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ("<!DOCTYPE html><html>", {}, "not a table"),
        ('[{"a": 1, "b": 2}]', {}, "not a table"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "incomplete gzip"),
        (b"PAR1\x15\x00broken", {}, "incomplete Parquet"),
        (b"PK\x03\x04broken", {}, "damaged"),
        (CLEAN, {"encoding": "klingon"}, "--encoding"),
        (CLEAN, {"separator": "::"}, "--separator takes one character"),
    ],
)
def test_bad_files(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_bad_paths(read, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read(tmp_path)


def test_a_given_separator(read):
    assert read("a:b\n1,5:x\n", separator=":").frame.row(0) == (1.5, "x")
    assert read("a,b\tc\nx,y\tz\n", separator="tab").frame.columns == ["a,b", "c"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(read, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[CLEAN], daemon=True).start()
    assert read(tmp_path / "pipe").frame.height == 5


def test_the_csv_module_keeps_its_own_limit(read):
    before = csv.field_size_limit()
    assert len(read(f"a,b\n{'x' * 200_000},1\n\ny,2\n").frame["a"][0]) == 200_000
    assert csv.field_size_limit() == before

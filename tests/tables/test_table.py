import json
import unicodedata

import polars as pl
import pytest

from heldout.errors import InputError
from heldout.tables.table import match_column
from heldout.tables.writing import csv_bytes

NAMES = ["Churn", "age", "AGE", "등급"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("age", "age"), (" churn ", "Churn"), ("\uff23hurn", "Churn"), (unicodedata.normalize("NFD", "등급"), "등급")],
)
def test_matching(wanted, found):
    assert match_column(NAMES, wanted, "--target") == found


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("Age", 'several columns: "age", "AGE"'),
        ("chrun", '--target. Did you mean "Churn"'),
        ("zzz", 'are "Churn", "age"'),
    ],
)
def test_no_match_suggests_names(wanted, message):
    with pytest.raises(InputError, match=message):
        match_column(NAMES, wanted, "--target")


def test_any_change_changes_the_digest(read):
    tables = [
        {"a": ["ab", "c"]},
        {"a": ["a", "bc"]},
        {"b": ["ab", "c"]},
        {"a": [1, None]},
        {"a": [None, 1]},
        {"a": [1, 0]},
    ]
    assert len({read(table).digest() for table in tables}) == len(tables)


def test_formulas_are_written_as_text_and_numbers_left_alone():
    frame = pl.DataFrame({"=name": ["=1+1", "@x", "-a", " +b", "'=c", "it's", "-1", "+2.5e3"], "n": -1})
    assert csv_bytes(frame).decode().replace(",-1\n", "|") == "'=name,n\n'=1+1|'@x|'-a|' +b|''=c|it's|-1|+2.5e3|"
    assert csv_bytes(frame.head(1), header=False) == b"'=1+1,-1\n"


def test_the_escape_is_undone_by_reading(read):
    labels = ["=1+1", "'=1+1", "''@x", "'plain", "-1", "'-1", "+", "-", "-5 to 0", '=HYPERLINK("a,b")', "\uff1dx"]
    frame = pl.DataFrame({"@label": labels, "'=n": range(len(labels))})
    assert read(csv_bytes(frame)).frame.equals(frame)
    assert read(frame).frame.equals(frame)


def test_published_tables_have_their_stated_shape(read, shared):
    for entry in json.loads((shared / "data/tables.json").read_text("utf-8")):
        path = shared / "data" / entry["file"]
        if not entry["header"] or entry["encoding"] != "utf-8":
            with pytest.raises(InputError, match="--encoding" if entry["header"] else "--no-header"):
                read(path)
        table = read(path, encoding=entry["encoding"], no_header=not entry["header"])
        assert table.frame.shape == (entry["rows"], entry["columns"])
        if "class_counts" in entry:
            counts = table.frame[:, entry["target"]].value_counts().rows()
            assert {str(label): n for label, n in counts} == {k.strip(): n for k, n in entry["class_counts"].items()}
        if entry["time_column"]:
            assert table.frame[entry["time_column"]].dtype == pl.Datetime("us")

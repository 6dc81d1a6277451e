"""Input past a limit is refused before it can take much time or memory."""

import gzip
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from heldout.errors import InputError
from heldout.tables import limits

CAPPED = """
import re, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from heldout.errors import InputError
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_table
for path in sys.argv[1:]:
    try:
        read_table(path, ReadOptions())
    except InputError as error:
        print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def workbook_with_far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write(1_048_575, 16_383, 1)
    return path


def workbook_of_padding(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/sharedStrings.xml", "w") as part:
        for _ in range(110):
            part.write(b" " * limits.MEGABYTE)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refused_under_a_time_and_memory_cap(saved, tmp_path):
    rows = gzip.compress(b"0,0\n" * 2_500_000)
    cases = {
        saved(gzip.compress(b"a,b\n") + rows * 2000): "unpacks to about",
        saved(gzip.compress(b"a,b\n" + b"1,2\n" * 200) + gzip.compress(b"\n" * 10**7) * 500): "unpacks to about",
        saved(gzip.compress(b"x" * 10**7) * 500): "line longer than the limit",
        saved("a," * 2_000_000 + "b\n"): "2,000,001 columns, and the limit is 25,000",
        saved("a,b\n" + "1,2\n" * 200 + '1,"' + "x\n" * 5_000_000): "cell longer than the limit",
        workbook_with_far_cell(tmp_path / "far.xlsx"): "1,048,576 rows and 16,384 columns",
        workbook_of_padding(tmp_path / "padded.xlsx"): "unpacks to about 110 MB",
    }
    environment = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", CAPPED, *cases], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    *messages, kilobytes = done.stdout.splitlines()
    for message, expected in zip(messages, cases.values(), strict=True):
        assert expected in message
    assert int(kilobytes) < 500_000


@pytest.mark.parametrize("rows_above", [0, 200])
@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_a_cell(read, rows_above, quote):
    def text(length):
        return "a,b\n" + "1,x\n" * rows_above + f"2,{quote}{'x' * length}{quote}\n"

    assert len(read(text(limits.CELL_CHARACTERS)).frame["b"][-1]) == limits.CELL_CHARACTERS
    with pytest.raises(InputError, match="cell longer than the limit of 1,000,000"):
        read(text(limits.CELL_CHARACTERS + 1))


def test_the_limit_on_columns_holds_for_frames(read):
    with pytest.raises(InputError, match="limit is 25,000"):
        read(dict.fromkeys(range(limits.COLUMNS + 1), (1,)))


def test_a_small_gzip_may_shrink_as_much_as_it_likes(read):
    assert read(gzip.compress(b"a,b\n" + b"1000000,2000000\n" * 600_000)).frame.height == 600_000

from itertools import count

import pytest

from heldout.options.reading import ReadOptions
from heldout.tables import delimited
from heldout.tables.reading import read_table


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a new file, and give its path."""
    numbers = count()

    def save(content, suffix=".csv"):
        path = tmp_path / f"table{next(numbers)}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    """Read the content of a file, or any other source."""

    def read_source(source, known=(), only=None, **options):
        source = saved(source) if isinstance(source, str | bytes) else source
        return read_table(source, ReadOptions.of(options), known, only)

    return read_source


@pytest.fixture
def column(read):
    """Read cells as the column x of a tab-separated file, and give its values, its Column and the findings' codes."""

    def read_cells(cells, known=None, **options):
        text = "row\tx\n" + "".join(f"{row % 2}\t{cell}\n" for row, cell in enumerate(cells))
        table = read(text, [known] if known else (), **options)
        return table.frame["x"].to_list(), table.columns[1], {finding.code for finding in table.findings}

    return read_cells


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few hundred rows take the paths of a large file."""
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 3000)
    monkeypatch.setattr(delimited, "_CHARACTERS_PER_COLUMN", 1)

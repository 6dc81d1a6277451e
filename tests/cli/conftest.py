import shutil

import pytest

from tests.cli.command import FAST, heldout
from tests.made import table


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    table().write_csv(folder / "t.csv")
    done = heldout("run", "t.csv", *FAST, "--json", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder, done


@pytest.fixture
def folder(first_run, tmp_path, monkeypatch):
    """A working folder with the table t.csv and a finished run in heldout-run."""
    shutil.copytree(first_run[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path

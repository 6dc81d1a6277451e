"""Bad input exits 2 with its cause, and damages no earlier output."""

import os
import subprocess

import polars as pl
import pytest

from heldout.cli.app import execute
from heldout.workflows.outputs import claim
from tests.cli.command import COMMAND, FAST, heldout, snapshot
from tests.made import table

MODEL = "heldout-run/model.heldout"
CASES = {
    "run absent.csv --target y": "absent.csv",
    "run heldout-run --target y": "folder",
    "run empty.csv --target y": "empty",
    "run header.csv --target y": "no rows",
    "run t.csv": "--target",
    "run t.csv --target color": "colour",
    "run one_class.csv --target y": "one",
    "run few.csv --target y": "rows",
    "run t.csv --target y --out new/folder --metric rmse": "rmse",
    "run t.csv --target y --test absent.csv": "absent.csv",
    "run t.csv --target y --model bosting": "boosting",
    "run t.csv --target y --effort fast": "quick",
    "run t.csv --target y --folds 1": "at least 2",
    "run t.csv --target y --folds many": "--folds",
    "run t.csv --target y --require nonsense": "--require",
    "run t.csv --target y --config absent.toml": "--config",
    "run t.csv --target y --config typo.toml": '"effort"',
    "run t.csv --target y --out t.csv": "Cannot write to t.csv",
    "run t.csv --target": "--target",
    "run t.csv --targte y": "--target",
    "run heldout-run/test_predictions.csv --target truth": "is an input",
    "run": "TABLE",
    "fit t.csv": "fit",
    "score t.csv --truth y": "--score",
    "score t.csv --truth y --score a --out heldout-run": "holds a run",
    "explore absent.csv": "absent.csv",
    "drift t.csv empty.csv": "empty",
    "predict absent.heldout t.csv": "absent.heldout",
    "predict cut.heldout t.csv --out earlier.csv": "damaged",
    "predict t.csv t.csv --out earlier.csv": "not a heldout model",
    f"predict {MODEL} lacking.csv --out earlier.csv": "colour",
    f"predict {MODEL} t.csv --json": "--out",
    f"predict {MODEL} t.csv --out t.csv": "--out",
    f"predict {MODEL} t.csv --out {MODEL}": "--out",
}


@pytest.mark.parametrize(("line", "cause"), CASES.items(), ids=CASES)
def test_bad_input(folder, capsys, line, cause):
    rows = table()
    rows.head(0).write_csv("header.csv")
    rows.with_columns(y=pl.lit("yes")).write_csv("one_class.csv")
    rows.unique("y").write_csv("few.csv")
    rows.drop("colour").write_csv("lacking.csv")
    (folder / "empty.csv").touch()
    (folder / "typo.toml").write_text("efort = 'quick'")
    (folder / "earlier.csv").write_text("earlier")
    (folder / "cut.heldout").write_bytes((folder / MODEL).read_bytes()[:-30])
    before = snapshot(folder), set(folder.iterdir())

    assert execute(line.split()) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith("Error: ")
    assert cause in printed.err
    assert (snapshot(folder), set(folder.iterdir())) == before


def test_an_error_has_no_traceback_and_obeys_no_text_of_the_user(folder):
    done = heldout("run", "t.csv", "--target", "[/bold]\x1b]0;title\x07", cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert r"[/bold]\x1b]0;title\x07" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_second_process_on_one_folder_is_refused(folder):
    with claim(folder / "busy"):
        done = heldout("run", "t.csv", *FAST, "--out", "busy", cwd=folder)
    assert done.returncode == 2
    assert "Another heldout" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file sizes")
def test_running_out_of_room_keeps_the_earlier_result(folder):
    def visible():
        return {name: content for name, content in snapshot(folder).items() if ".heldout" not in name.parts}

    before = visible()
    limited = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", *COMMAND, "run", "t.csv", *FAST, "--seed", "1"]
    done = subprocess.run(limited, capture_output=True, text=True, env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 2
    assert "Free some space" in done.stderr
    assert visible() == before

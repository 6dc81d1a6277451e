"""The command in a result repeats it."""

import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import Ridge

import heldout
from heldout.cli.app import execute
from heldout.options.reading import ReadOptions
from heldout.options.running import RunOptions
from heldout.tables.reading import read_table
from heldout.tables.source import DemoTable
from heldout.workflows.provenance import option_words, provenance

TABLE = {"y": ["a,b", "c", "a,b", "c"], "p": [0.1, 0.4, 0.6, 0.9]}


def command(source, **options):
    return provenance("run", [read_table(source, ReadOptions())], RunOptions.of(options))["command"]


def test_the_shell_command_repeats_the_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my data").mkdir()
    pl.DataFrame(TABLE).write_csv("my data/rows.csv")
    options = {"threshold": np.float32(0.25), "profit": {"a,b": {"c": np.int64(-2)}, "fn": np.float32(-1)}}
    result = heldout.score("my data/rows.csv", truth="y", score="p", **options)
    assert execute([*shlex.split(result.to_dict()["provenance"]["command"])[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["models"] == result.to_dict()["models"]
    assert command(tmp_path / "my data/rows.csv", test="new/b.csv") == "heldout run rows.csv --test new/b.csv"
    assert command("my data/rows.csv", model=["linear", Ridge(2)], test=TABLE) == (
        "heldout.run('my data/rows.csv', test=test, model=['linear', Ridge(alpha=2)])"
    )


def test_a_frame_gives_the_python_call():
    result = heldout.score(TABLE, truth="y", score="p", profit={"fp": np.int64(-1)}).to_dict()
    assert eval(result["provenance"]["command"], {"heldout": heldout, "table": TABLE}).to_dict() == result


def test_the_demo_names_no_table():
    assert command(DemoTable(TABLE), target="y", seed=1) == "heldout demo --seed 1"


def test_other_payoffs_are_other_words():
    first, second = (list(option_words(RunOptions.of({"profit": {"a": {"b": cost}}}))) for cost in (-1, -2))
    assert first != second

import io
import json
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import fields

import polars as pl
import pytest

import heldout as library
from heldout.cli.app import build_app, execute
from heldout.options.base import flag
from heldout.options.running import RunOptions
from heldout.workflows.outputs import RUN_FILES
from tests.cli.command import COMMAND, FAST, heldout
from tests.made import table

SCORE = ("score", "t.csv", "--truth", "y", "--score", "a")
PREDICT = ("predict", "heldout-run/model.heldout", "t.csv")


def printed_json(capsys, *arguments):
    assert execute([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def on_a_terminal(*arguments, **environment):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", "NO_COLOR": "", **environment}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends a terminal with an error
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def test_run_prints_the_json_that_it_writes_and_nothing_else(first_run):
    folder, done = first_run
    assert {each.name for each in (folder / "heldout-run").iterdir()} == {*RUN_FILES, ".heldout"}
    assert (done.stdout, done.stderr) == ((folder / "heldout-run/result.json").read_text("utf-8"), "")


def test_only_explore_writes_unasked(folder, capsys):
    before = set(folder.iterdir())
    assert printed_json(capsys, *SCORE)["models"] == library.score("t.csv", truth="y", score="a").to_dict()["models"]
    assert printed_json(capsys, "drift", "t.csv", "t.csv")["drifted"] is False
    assert len(printed_json(capsys, "explore", "t.csv")["columns"]) == 5
    assert set(folder.iterdir()) - before == {folder / "heldout-explore"}


def test_predict_prints_what_it_would_write(folder, capsys):
    done = heldout(*PREDICT, cwd=folder)
    assert printed_json(capsys, *PREDICT, "--out", "new/p.csv")["format"] == 1
    assert done.stdout == (folder / "new/p.csv").read_text("utf-8")
    assert pl.read_csv(io.StringIO(done.stdout)).height == 200


def test_the_demo_runs(tmp_path):
    done = heldout("demo", "--effort", "quick", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "malignant" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert (tmp_path / "heldout-demo/report.html").exists()


def test_an_unmet_requirement_exits_1_and_still_prints(folder, capsys):
    assert execute([*SCORE, "--require", "roc_auc>=0.5"]) == 0
    capsys.readouterr()
    assert execute([*SCORE, "--require", "roc_auc>=0.5", "--require", "roc_auc.low>=0.99", "--json"]) == 1
    assert [each["met"] for each in json.loads(capsys.readouterr().out)["requirements"]] == [True, False]


@pytest.mark.parametrize("labels", [("-1", "1"), (">50K", "<=50K"), ("None", "some"), ("[a]", "b,c")])
def test_a_positive_label_is_taken_as_typed(folder, capsys, labels):
    table().with_columns(pl.col("y").replace(["yes", "no"], labels)).write_csv("t.csv")
    assert str(printed_json(capsys, *SCORE, "--positive", labels[0])["positive"]) == labels[0]


def test_values_reach_the_function_untouched_and_defaults_do_not():
    arguments = ["run", "t.csv", "--group", "none", "--drop", "a,b", "--drop", "[1]", "--target", "007"]
    assert build_app().parse_args(arguments)[1].kwargs == {"group": "none", "drop": ["a,b", "[1]"], "target": "007"}


def test_the_command_line_wins_over_the_configuration_file(folder, capsys):
    (folder / "c.toml").write_text("target = 'y'\nout = 'from-file'\nseed = 5")
    assert printed_json(capsys, "explore", "t.csv", "--config", "c.toml")["provenance"]["seed"] == 5
    assert printed_json(capsys, "explore", "t.csv", "--config", "c.toml", "--seed", "0")["provenance"]["seed"] == 0
    assert (folder / "from-file/report.html").exists()
    assert not (folder / "heldout-explore").exists()


def test_a_narrow_locale_loses_no_json_and_breaks_no_summary(folder):
    table().rename({"a": "점수"}).write_csv("t.csv")
    arguments = (*SCORE[:-1], "점수")
    assert (
        json.loads(heldout(*arguments, "--json", cwd=folder, PYTHONIOENCODING="ascii").stdout)["models"][0]["name"]
        == "점수"
    )
    assert heldout(*arguments, cwd=folder, PYTHONIOENCODING="ascii").returncode == 0


@pytest.mark.parametrize("arguments", [SCORE, (*SCORE, "--json"), PREDICT, ("--help",)])
def test_a_closed_pipe_ends_quietly(folder, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_terminal_gets_a_bar_and_colours_unless_refused_and_no_orders_from_the_table(folder):
    colour = re.compile(r"\x1b\[(\d+;)*3\d")
    table().with_columns(pl.col("y") + "[red]\x1b]0;title\x07").write_csv("t.csv")
    shown = on_a_terminal("run", "t.csv", *FAST)
    assert "Reading the table" in shown
    assert colour.search(shown)
    assert "[red]" in shown
    assert "\x1b]0;" not in shown
    assert not colour.search(on_a_terminal("run", "t.csv", *FAST, NO_COLOR="1"))


def test_help_and_completion_name_every_option(capsys):
    assert execute(["run", "--help"]) == 0
    shown, completion = capsys.readouterr().out, build_app().generate_completion(shell="bash")
    assert "heldout run churn.csv --target Churn" in shown
    for each in fields(RunOptions):
        assert flag(each.name) in shown
        assert flag(each.name) in completion
        assert each.metadata["about"].group in shown


def test_version(capsys):
    assert execute(["--version"]) == 0
    assert capsys.readouterr().out.strip() == library.__version__

"""Nobody pays for a library that their command does not use, and importing changes nothing."""

import subprocess
import sys

import pytest

from tests.cli.command import FAST

NEVER = {"pandas", "dask", "distributed", "xgboost", "skops", "scipy.stats.distributions"}
FITTING = {"sklearn", "scipy", "lightgbm"}
DRAWING = {"altair", "jinja2", "vl_convert"}
UNUSED = {
    ("--help",): {"numpy", "polars", *FITTING, *DRAWING},
    ("score", "t.csv", "--truth", "y", "--score", "a", "--json"): {"rich", "filelock", *FITTING, *DRAWING},
    ("predict", "heldout-run/model.heldout", "t.csv"): {"sklearn", "lightgbm", *DRAWING},
    ("run", "t.csv", *FAST, "--json"): {"altair"},
}

STATE = """
import gc, importlib, logging, os, pkgutil, random, signal, sys, threading, warnings
import heldout
assert not {"numpy", "polars", "cyclopts"} & set(sys.modules)
# What the libraries do when they are imported is theirs.
import cyclopts, distributed, jinja2, numpy, polars, rich.console, sklearn.base, threadpoolctl

def state():
    return repr([
        dict(os.environ), list(warnings.filters), logging.root.handlers, logging.root.level, random.getstate(),
        numpy.random.get_state(), numpy.geterr(), numpy.get_printoptions(), polars.Config.state(), gc.get_threshold(),
        signal.getsignal(signal.SIGINT), sys.path, sys.meta_path, sys.excepthook, sys.getrecursionlimit(),
        threading.active_count(), threadpoolctl.threadpool_info(), os.listdir(), __import__("csv").field_size_limit(),
    ])

before = state()
for module in pkgutil.walk_packages(heldout.__path__, "heldout."):
    importlib.import_module(module.name)
    assert state() == before, module.name
"""


@pytest.mark.parametrize(("arguments", "unused"), UNUSED.items(), ids=[each[0] for each in UNUSED])
def test_a_command_imports_only_what_it_uses(folder, arguments, unused):
    script = "import sys; from heldout.cli.app import execute; c = execute(sys.argv[1:]); print(c, *sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8", check=True)
    code, *imported = done.stdout.splitlines()[-1].split()
    assert code == "0"
    assert not set(imported) & (unused | NEVER)


def test_importing_changes_no_global_state(tmp_path):
    done = subprocess.run([sys.executable, "-c", STATE], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")

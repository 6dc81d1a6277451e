"""Run one tool on one split as a whole process, and score its predictions here, the same way for all."""

import json
import math
import shutil
import subprocess
import sys
from statistics import fmean

from benchmarks.usage import usage
from benchmarks.whole_job.tables import read_rows
from benchmarks.whole_job.tools import command

SMALLEST_PROBABILITY = 1e-15


def stored(tool, job):
    """The last measurement on this very split, or None."""
    path = job.folder / f"{tool}.json"
    if path.exists() and path.stat().st_mtime >= (job.folder / "train.csv").stat().st_mtime:
        return json.loads(path.read_text())
    return None


def measure(tool, job, work):
    """Run the tool from nothing and store what it took. A failure stores nothing."""
    out, record, log = job.folder / tool, job.folder / f"{tool}.json", job.folder / f"{tool}.log"
    shutil.rmtree(out, ignore_errors=True)
    record.unlink(missing_ok=True)
    try:
        with log.open("w") as file:
            figures = usage(command(tool, job, out, work), file, file)
    except subprocess.CalledProcessError:
        print(f"{tool} failed: see {log}", file=sys.stderr)
        return
    figures["loss"] = loss(job, out / "test_predictions.csv")
    record.write_text(json.dumps(figures))
    print(job.folder, tool, *(f"{name}={value:.5g}" for name, value in figures.items()), file=sys.stderr)


def loss(job, path):
    """RMSE or log loss. The truth comes from the test file, and every one of its rows must have a prediction."""
    truth = [row[job.target] for row in _records(job.folder / "test.csv")]
    pairs = list(zip(truth, _records(path), strict=True))
    if job.task == "regression":
        return math.sqrt(fmean((float(value) - float(row["prediction"])) ** 2 for value, row in pairs))
    chances = (float(row.get(f"probability_{label}", 0)) for label, row in pairs)
    return -fmean(math.log(max(chance, SMALLEST_PROBABILITY)) for chance in chances)


def _records(path):
    names, *rows = read_rows(path, "utf-8-sig")
    return [dict(zip(names, row, strict=True)) for row in rows]

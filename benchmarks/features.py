"""Every command and option family, through the command line and through Python, on a small and a large table.

    python -m benchmarks.features [PART OF A CASE'S NAME ...]

The command line is a whole process and writes its files. Python is a call in a process that has done its imports,
reads the same CSV and writes the same files.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import polars as pl

import heldout
from benchmarks.generated import command, table
from heldout.models.families import FAMILIES
from heldout.options.base import flag

SIZES = (500, 30_000)
EXTRAS = ("y", "amount", "person", "day", "w")
SCORES = {"truth": "y", "score": "p"}


def run(target="y", **options):
    """Unless a case is about the effort, it runs at the quick one."""
    used = {target, *(value for value in options.values() if isinstance(value, str))}
    drop = [name for name in (*EXTRAS, "p", "q") if name not in used]
    return "run", {"target": target, "drop": drop, "effort": "quick", **options}


CASES = {
    **{f"run, {effort}": run(effort=effort) for effort in ("quick", "standard", "thorough")},
    "run, regression": run("amount"),
    "run, Korean report": run(language="ko"),
    "run, groups": run(group="person"),
    "run, time order": run(time="day"),
    "run, sliding windows": run(time="day", validation="sliding"),
    "run, holdout": run(validation="holdout"),
    "run, nested": run(validation="nested"),
    "run, leave-one-out, linear": run("amount", validation="loocv", model="linear"),
    "run, weights": run(weight="w"),
    "run, profit and slices": run(profit="tp=0,fp=-1,fn=-5,tn=0", metric="profit", slice="kind"),
    "run, time limit 5 s, thorough": run(effort="thorough", time_limit=5),
    "run, predicted blanks": run(missing="predict"),
    "run, outliers, bins and scale": run(outliers="remove", bin="frequency", scale="minmax"),
    "run, target encoding": run(encode="target"),
    **{f"run, select by {how}": run(select=how) for how in ("chi2", "lasso", "forest")},
    **{f"run, model {name}": run(model=name) for name in FAMILIES},
    "score": ("score", SCORES),
    "score, two models by group": ("score", {**SCORES, "score": ["p", "q"], "group": "person"}),
    "score, time, weights and slices": ("score", {**SCORES, "time": "day", "weight": "w", "slice": "kind"}),
    "score, regression": ("score", {"truth": "amount", "predicted": "x0"}),
    "explore": ("explore", {"target": "y"}),
    "drift": ("drift", {}),
    "predict": ("predict", {}),
}


def both_ways(name, options, folder, path):
    inputs = {"drift": [path, path], "predict": [folder / "model/model.heldout", path]}.get(name, [path])
    with tempfile.TemporaryDirectory() as scratch:
        outs = [Path(scratch) / each for each in ("command.csv", "python.csv")]
        values = {key: value if isinstance(value, list) else [value] for key, value in options.items()}
        words = [f"{flag(key)}={each}" for key, several in values.items() for each in several]
        whole = command(name, *inputs, *words, "--out", outs[0])[0]
        started = time.perf_counter()
        getattr(heldout, name)(*inputs, **options, out=outs[1])
        return whole, time.perf_counter() - started


def main(parts):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = [folder / f"{rows}.csv" for rows in SIZES]
        for path, rows in zip(paths, SIZES, strict=True):
            chances = {"p": 1 / (1 + (-pl.col("x0")).exp()), "q": 1 / (1 + (-pl.col("x3")).exp())}
            blanks = pl.when(pl.col("x9") < 1.5).then("x8")
            table(rows, seed=1).with_columns(blanks, **chances).write_csv(path)
        heldout.run(paths[0], **run()[1], out=folder / "model")
        print(
            "| Seconds |", " | ".join(f"{way}, {rows:,} rows" for rows in SIZES for way in ("Command", "Python")), "|"
        )
        print("|---|--:|--:|--:|--:|")
        for case, (name, options) in CASES.items():
            if not parts or any(part in case for part in parts):
                # Blanks would rule out the leverage shortcut.
                extra = {"drop": [*options["drop"], "x8"]} if "leave-one-out" in case else {}
                figures = [each for path in paths for each in both_ways(name, {**options, **extra}, folder, path)]
                print(f"| {case} |", " | ".join(f"{each:.2f}" for each in figures), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

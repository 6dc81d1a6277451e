"""How often the safety checks raise a false alarm on clean tables, and how often they catch a planted trap.

Run from the checkout: python -m benchmarks.false_alarms [--trials 50] [--listed FOLDER/tables.json]
"""

import argparse
import json
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import datasets

from benchmarks.false_alarms_tables import CLEAN, TRAPS, Case
from heldout.options.splitting import SplitOptions
from heldout.tables.reading import read_table
from heldout.workflows.setup import set_up


def treat(source, **given):
    """What `run` would do with a table before its first fit."""
    options = SplitOptions.of({"target": "y"} | given)
    return set_up(read_table(source, options), options)


def outcome_of(setup):
    """The decisions, in the shape of a `Case`."""
    left_out = {each["name"] for each in setup.columns if each["role"] == "excluded"}
    return left_out, setup.group, setup.time, any(each.code == "copies" for each in setup.findings)


def is_right(case: Case, seed=0):
    return outcome_of(treat(case.frame, seed=seed)) == (case.left_out, case.group, case.time, case.copies)


def print_generated(title, makers, trials):
    print(f"\n| {title} | Treated exactly right, of {trials} |\n|---|---|")
    total = 0
    for name, make in makers.items():
        right = sum(is_right(make(np.random.default_rng([seed, len(name)])), seed) for seed in range(trials))
        total += right
        print(f"| {name} | {right} |", flush=True)
    print(f"| **all** | {total:,} of {trials * len(makers):,} |")


def real_tables(listed):
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits"):
        data = getattr(datasets, f"load_{name}")()
        yield name, pl.DataFrame(data.data, list(map(str, data.feature_names))).with_columns(y=data.target), {}
    for entry in json.loads(listed.read_text("utf-8")) if listed else ():
        target = entry["target"] if entry["header"] else f"column_{entry['target'] + 1}"
        options = {"target": target, "encoding": entry["encoding"], "no_header": not entry["header"]}
        yield Path(entry["file"]).stem, listed.parent / entry["file"], options


def print_real(listed):
    print("\n| Table | Left out | Suspect | Group | Time | Copied rows |\n|---|---|---|---|---|---|")
    for name, source, options in real_tables(listed):
        setup = treat(source, **options)
        left_out = outcome_of(setup)[0]
        reasons = [f"{each} ({found.code})" for found in setup.findings for each in found.columns if each in left_out]
        copies = sum(each.evidence["rows"] for each in setup.findings if each.code == "copies")
        cells = [name, ", ".join(reasons), ", ".join(setup.suspects), setup.group, setup.time, copies]
        print("| " + " | ".join(str(each or "") for each in cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--listed", type=Path, help="JSON list of more tables: file, target, header, encoding")
    arguments = parser.parse_args()
    print_real(arguments.listed)
    print_generated("Clean table", CLEAN, arguments.trials)
    print_generated("Planted trap", TRAPS, arguments.trials)

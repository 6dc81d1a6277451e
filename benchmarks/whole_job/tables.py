"""Any list of tables -> the same clean training and test files for every tool."""

import csv
import json
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

TEST_SHARE = 0.25


@dataclass(frozen=True)
class Table:
    path: Path
    target: str | int  # a number is a position
    task: str | None = None
    separator: str = ","
    encoding: str = "utf-8-sig"
    header: bool = True
    drop: tuple[str, ...] = ()

    @property
    def name(self):
        return self.path.stem


@dataclass(frozen=True)
class Job:
    """One split of one table, as the tools see it."""

    folder: Path
    target: str
    task: str
    seed: int


def list_tables(arguments, folder, drops):
    """Each argument is a JSON manifest, or FILE:TARGET[:TASK] for a UTF-8 file with commas and a header."""
    tables = []
    for argument in arguments:
        tables += _from_manifest(Path(argument), folder) if argument.endswith(".json") else [_from_pair(argument)]
    return [replace(table, drop=(*table.drop, *drops.get(table.path.name, ()))) for table in tables]


def _from_manifest(path, folder):
    keys = ("target", "task", "separator", "encoding", "header", "drop")
    return [
        Table((folder or path.parent) / entry["file"], **{key: entry[key] for key in keys if key in entry})
        for entry in json.loads(path.read_text("utf-8"))
    ]


def _from_pair(argument):
    rest, _, task = argument.rpartition(":")
    if task not in ("binary", "multiclass", "regression"):
        rest, task = argument, None
    file, _, target = rest.rpartition(":")
    return Table(Path(file), target, task)


def write_split(table, seed, work):
    """Write train.csv and test.csv, stratified for classes, with the rows in random order."""
    names, rows, target = _read(table)
    position = names.index(target)
    task = table.task or _task_of({row[position] for row in rows})
    generator = random.Random(seed)
    generator.shuffle(rows)
    strata = defaultdict(list)
    for row in rows:
        strata["" if task == "regression" else row[position]].append(row)
    parts = {"train": [], "test": []}
    for members in strata.values():
        cut = round(len(members) * TEST_SHARE)
        parts["test"] += members[:cut]
        parts["train"] += members[cut:]
    folder = work / table.name / f"seed{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    for part, members in parts.items():
        generator.shuffle(members)
        _write_if_changed(folder / f"{part}.csv", [names, *members])
    return Job(folder, target, task, seed)


def _write_if_changed(path, rows):
    """Measurements older than their split count as stale, so an unchanged split keeps its date."""
    if path.exists() and read_rows(path) == rows:
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def read_rows(path, encoding="utf-8", separator=","):
    with path.open(encoding=encoding, newline="") as file:
        return [[cell.strip() for cell in row] for row in csv.reader(file, delimiter=separator) if "".join(row).strip()]


def _read(table):
    rows = read_rows(table.path, table.encoding, table.separator)
    names = rows.pop(0) if table.header else [f"column_{number + 1}" for number in range(len(rows[0]))]
    target = names[table.target] if isinstance(table.target, int) else table.target
    if unknown := {target, *table.drop} - set(names):
        raise SystemExit(f"{table.path} has no column {sorted(unknown)}")
    kept = [position for position, name in enumerate(names) if name not in table.drop]
    labelled = [row for row in rows if row[names.index(target)] not in ("", "NA")]
    return [names[each] for each in kept], [[row[each] for each in kept] for row in labelled], target


def _task_of(values):
    if len(values) <= 2:
        return "binary"
    try:
        for value in values:
            float(value)
    except ValueError:
        return "multiclass"
    return "regression"

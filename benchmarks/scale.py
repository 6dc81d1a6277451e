"""Whole-process time and peak memory of each command as a table grows long, wide, or rich in levels and classes.

python -m benchmarks.scale [PART OF A SHAPE'S NAME ...]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.generated import command, table

SHAPES = {
    "10,000 x 50": {"rows": 10_000, "columns": 50},
    "100,000 x 50": {"rows": 100_000, "columns": 50},
    "1,000,000 x 50": {"rows": 1_000_000, "columns": 50},
    "2,000 x 5,000": {"rows": 2000, "columns": 5000},
    "300,000 x 20, 100,000 levels": {"rows": 300_000, "levels": 100_000},
    "20,000 x 20, 100 classes": {"rows": 20_000, "classes": 100},
}


def write(path, shape):
    table(**shape).drop("amount", "person", "day", "w").write_csv(path)


def measure(folder, shape):
    path, out = folder / "table.csv", folder / "run"
    # In another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(write, path, shape).result()
    figures = [
        command("run", path, "--target", "y", "--effort", "quick", "--out", out),
        command("predict", out / "model.heldout", path, "--out", folder / "predictions.csv"),
        command("explore", path, "--target", "y", "--out", folder / "explore"),
        command("drift", path, path, "--out", folder / "drift"),
    ]
    cells = [f"{seconds:.1f} s, {megabytes:,.0f} MB" for seconds, megabytes in figures]
    return [*cells, f"{(out / 'report.html').stat().st_size / 1e6:.2f} MB"]


def main(parts):
    print("| Table | `run --effort quick` | `predict` | `explore` | `drift` | Report |\n|---|--:|--:|--:|--:|--:|")
    for name, shape in SHAPES.items():
        if not parts or any(part in name for part in parts):
            with tempfile.TemporaryDirectory() as folder:
                print("|", " | ".join([name, *measure(Path(folder), shape)]), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Generated tables of any size, and the time and memory of one command. Linux and macOS."""

import subprocess

import numpy as np
import polars as pl

from benchmarks.usage import HELDOUT, usage


def table(rows, columns=20, levels=12, classes=2, seed=0):
    """Number columns `x0`..., a `kind`, a `person`, a `day`, a weight `w`, and the targets `y` and `amount`."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((columns - 1, rows), dtype=np.float32).astype(float).round(4)
    kind = rng.integers(levels, size=rows)
    level = x[0] + 0.7 * x[1] * x[2] + np.sin(2 * x[3]) + 0.3 * x[4:10].sum(axis=0) + 0.5 * np.sin(kind)
    amount = level + rng.normal(size=rows)
    cuts = np.quantile(amount, [0.75] if classes == 2 else np.arange(1, classes) / classes)
    numbers = {f"x{index}": column for index, column in enumerate(x)}
    return pl.DataFrame({**numbers, "kind": kind, "y": np.digitize(amount, cuts)}).with_columns(
        kind=pl.format("k{}", "kind"),
        y=pl.format("c{}", "y"),
        amount=(50 + 5 * amount).round(3),
        person=rng.integers(max(rows // 8, 1), size=rows),
        day=rng.integers(700, size=rows),
        w=rng.uniform(0.5, 2, rows).round(2),
    )


def command(*words):
    """Seconds and peak megabytes of `heldout WORDS`."""
    used = usage([*HELDOUT, *map(str, words)], stderr=subprocess.DEVNULL)
    return used["seconds"], used["megabytes"]

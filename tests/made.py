"""Small generated tables for the tests of whole runs."""

import numpy as np
import polars as pl

TASKS = ("binary", "multiclass", "regression")


def table(task="binary", rows=200, seed=0, signal=1.0, blanks=True):
    """Three number columns and a category. `signal` 0 makes the target `y` pure noise."""
    rng = np.random.default_rng(seed)
    a, b, c = rng.normal(size=(3, rows))
    colour = rng.choice(["red", "green", "blue"], rows)
    level = signal * (2 * a + b + 1.5 * (colour == "red")) + rng.normal(size=rows)
    target = {
        "binary": np.where(level > 0.8, "yes", "no"),
        "multiclass": np.array(["low", "mid", "high"])[np.digitize(level, [-0.4, 1.0])],
        "regression": level,
    }[task]
    if blanks:
        b = np.where(rng.random(rows) < 0.05, np.nan, b)
    return pl.DataFrame({"a": a, "b": b, "c": c, "colour": colour, "y": target}).fill_nan(None)


def codes(study):
    return {finding["code"] for finding in study.findings}


def board(study):
    """The leaderboard without its timings."""
    return [{**row, "seconds": None} for row in study.to_dict()["leaderboard"]]

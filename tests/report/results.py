"""The results that the report's tests share. Each is made once."""

from datetime import datetime, timedelta
from functools import cache

import numpy as np

import heldout

MARKUP, DOTTED, PRICED, KOREAN = "</script><b>x", "a.b", "$5 to $10", "이탈 여부"
QUOTED, STYLED = 'say "hi" \\ {0}', "[red]constructor"
QUICK = {"effort": "quick", "jobs": 1, "model": ["ridge", "tree"]}


def churn(rows=500):
    """A two-class table whose every name and label has broken some report."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(4, rows))
    band = rng.choice([PRICED, "constructor", "__proto__"], rows)
    leaves = numbers[0] + 0.7 * numbers[1] + (band == PRICED) + rng.normal(size=rows) > 1
    numbers[2, :20] = np.nan
    return {
        f"{STYLED} id": [f"customer-{row:05}" for row in range(rows)],
        **dict(zip((DOTTED, MARKUP, QUOTED, "나이"), numbers, strict=True)),
        PRICED: band,
        KOREAN: np.where(leaves, MARKUP, "유지"),
    }


def predictions(rows=600):
    rng = np.random.default_rng(1)
    truth = rng.random(rows) < 0.3
    good = np.round(1 / (1 + np.exp(1.5 - 2 * truth - rng.normal(size=rows))), 3)
    return {"y": truth.astype(int), "good": good, "poor": rng.normal(size=rows) + 0.4 * truth}


def classes(count, rows):
    rng = np.random.default_rng(2)
    codes = np.arange(rows) % count
    return {"x": codes + rng.normal(size=rows) / 2, "z": rng.normal(size=rows), "y": [f"kind {code}" for code in codes]}


def many_classes():
    table, rng = classes(50, 2000), np.random.default_rng(3)
    return {"y": table["y"], "p": np.where(rng.random(2000) < 0.7, table["y"], rng.permutation(table["y"]))}


def curve(rows=200, dated=False):
    rng = np.random.default_rng(4)
    x = rng.uniform(-2, 2, rows)
    days = {"day": [datetime(2024, 1, 1) + timedelta(days=row) for row in range(rows)]} if dated else {}
    return {**days, "x": x, "y": x**2 + rng.normal(size=rows) / 3}


def wide(shift=0.0):
    values = np.random.default_rng(5 + bool(shift)).normal(size=(500, 150))
    values[:8] += shift
    return {f"measurement number {place} of the long series": column for place, column in enumerate(values)}


def noise():
    rng = np.random.default_rng(6)
    return {"x": rng.normal(size=200), "y": rng.integers(0, 2, 200)}


MAKERS = {
    "binary": lambda: heldout.run(churn(), KOREAN, slice=PRICED, **QUICK),
    "korean": lambda: heldout.run(churn(200), KOREAN, language="ko", test_size=0, **QUICK),
    "multiclass": lambda: heldout.run(classes(4, 300), "y", **QUICK),
    "regression": lambda: heldout.run(curve(), "y", **{**QUICK, "model": "polynomial"}),
    "timed": lambda: heldout.run(curve(400, dated=True), "y", time="day", **QUICK),
    "noise": lambda: heldout.run(noise(), "y", **QUICK),
    "score": lambda: heldout.score(predictions(), truth="y", score=["good", "poor"], profit="tp=4,fp=-1,fn=-2,tn=0"),
    "many_classes": lambda: heldout.score(many_classes(), truth="y", predicted="p"),
    "explore": lambda: heldout.explore(churn(), target=KOREAN),
    "wide": lambda: heldout.explore(wide()),
    "drift": lambda: heldout.drift(wide(), wide(shift=2)),
}


@cache
def dealt_with(name):
    """A run that finds subjects, a time order or a leak by itself."""
    rng = np.random.default_rng(7)
    x, subject = rng.normal(size=400), np.arange(400) % 40
    tables = {
        "grouped": {"patient_id": [f"p{each}" for each in subject], "x": x, "y": x + 3 * rng.normal(size=40)[subject]},
        "drifting": {"day": curve(400, dated=True)["day"], "x": x, "y": x + rng.normal(size=400).cumsum()},
        "leaking": {"x": x + rng.normal(size=400), "z": 2 * x + 1, "y": x},
    }
    return heldout.run(tables[name], "y", **QUICK)


@cache
def result(name):
    return MAKERS[name]()

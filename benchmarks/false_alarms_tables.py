"""Generated tables whose right treatment is known. The target is always "y", and "c" is the column in question."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

START = np.datetime64("2019-01-01")


@dataclass(frozen=True)
class Case:
    columns: dict
    left_out: set = field(default_factory=set)
    group: str | None = None
    time: str | None = None
    copies: bool = False

    @property
    def frame(self):
        return pl.DataFrame(self.columns)


def honest(rng, rows):
    """Ordinary inputs of several kinds, and the part of the target that they explain."""
    columns = {
        "a": rng.normal(size=rows),
        "b": rng.lognormal(size=rows).round(2),
        "age": rng.integers(18, 80, rows),
        "visits": rng.poisson(3, rows),
        "k": rng.choice(["north", "south", "east", "west"], rows),
    }
    signal = columns["a"] + 0.6 * np.log(columns["b"] + 0.01) + (columns["age"] - 50) / 30 + (columns["k"] == "east")
    return columns, signal


def outcome(rng, signal, task=None):
    """A noisy target of a random task."""
    noisy = signal + rng.normal(size=len(signal))
    task = task or rng.choice(["regression", "binary", "multiclass"])
    if task == "regression":
        return np.exp(noisy / 4).round(4)
    cuts = [rng.uniform(0.5, 0.85)] if task == "binary" else [0.3, 0.7]
    return np.array(["low", "mid", "top"])[np.digitize(noisy, np.quantile(noisy, cuts))]


def size(rng):
    return int(rng.choice([200, 500, 2000]))


def words(rng, count):
    return np.array(["".join(each) for each in rng.choice(list("abcdefghiklmnoprstu"), (count, 7))])


def reordered(columns, order):
    return {name: values[order] for name, values in columns.items()}


def maybe_shuffled(rng, columns):
    return reordered(columns, rng.permutation(len(columns["y"]))) if rng.random() < 0.5 else columns


def with_column(make, rng, effect=0.0, name="c", left_out=False, sort=False):
    """An ordinary table plus one column, which may have a smooth effect on the target."""
    rows = size(rng)
    columns, signal = honest(rng, rows)
    values = make(rng, rows)
    ranks = np.unique(values, return_inverse=True)[1]
    columns |= {name: values, "y": outcome(rng, signal + effect * (ranks - ranks.mean()) / ranks.std())}
    return Case(reordered(columns, np.argsort(ranks)) if sort else columns, {name} if left_out else set())


def plain(rng, rows=None, sort=None):
    columns, signal = honest(rng, rows or size(rng))
    columns["y"] = outcome(rng, signal)
    return Case(reordered(columns, np.argsort(columns[sort])) if sort else columns)


def category(rng, coded):
    rows, levels = int(rng.choice([500, 2000])), int(rng.integers(8, 40))
    columns, signal = honest(rng, rows)
    level = rng.choice(levels, rows, p=rng.dirichlet(np.full(levels, 3.0)))
    labels = np.array([f"N{each:02}" for each in range(levels)]) if coded else words(rng, levels)
    return Case(columns | {"c": labels[level], "y": outcome(rng, signal + rng.normal(size=levels)[level])})


def many_values(rng):
    columns, signal = honest(rng, 2000)
    level = rng.integers(0, 200, 2000)
    labels = np.char.add("city_", level.astype(str))
    return Case(columns | {"c": labels, "y": outcome(rng, signal + rng.uniform(1, 6) * rng.normal(size=200)[level])})


def few_values(rng):
    rows, width = size(rng), int(rng.integers(2, 14))
    shared = rng.normal(size=rows) * rng.uniform(0, 2)
    columns = {
        f"q{each}": np.digitize(shared + rng.normal(size=rows), [-1, 0, 1][: 1 + each % 3]) for each in range(width)
    }
    return Case(columns | {"y": outcome(rng, shared / 2)})


def many_zeros(rng):
    rows = size(rng)
    active = rng.random(rows) < 0.7
    columns = {name: rng.lognormal(size=rows) * active for name in "abc"}
    return Case(columns | {"y": outcome(rng, np.log1p(columns["a"]))})


def wide_noise(rng):
    return Case({f"x{each}": rng.normal(size=60) for each in range(500)} | {"y": outcome(rng, np.zeros(60))})


def strong(rng):
    columns, signal = honest(rng, size(rng))
    return Case(columns | {"c": signal, "y": outcome(rng, signal * rng.uniform(2, 6))})


def huge_effect(rng):
    columns, signal = honest(rng, size(rng))
    treated = rng.integers(0, 2, len(signal))
    return Case(columns | {"c": treated, "y": signal + rng.uniform(5, 30) * treated + rng.normal(size=len(signal))})


def exact_formula(rng):
    columns, _ = honest(rng, size(rng))
    return Case(columns | {"y": 2 * columns["a"] - 0.5 * columns["b"] + 0.1 * columns["age"]})


def yesterday(rng):
    rows = int(rng.choice([500, 5000]))
    walk = np.cumsum(rng.normal(0.1, 1, rows + 1))
    return Case({"day": START + np.arange(rows), "c": walk[:-1], "a": rng.normal(size=rows), "y": walk[1:]}, time="day")


def subjects(rng, label, name="c", traits=True):
    count, each = [(30, 40), (100, 8), (400, 3)][rng.integers(3)]
    subject = np.repeat(np.arange(count), 1 + rng.poisson(each - 1, count))
    columns, signal = honest(rng, len(subject))
    if traits:
        columns["age"] = rng.integers(18, 80, count)[subject]
    labels = {
        "text": np.array([f"S{each:03}" for each in range(count)]),
        "number": np.arange(1, count + 1),
        "sparse": rng.choice(np.arange(100_000, 999_999), count, replace=False),
        "word": words(rng, count),
    }[label]
    columns |= {name: labels[subject], "y": outcome(rng, signal + 2 * rng.normal(size=count)[subject])}
    return Case(maybe_shuffled(rng, columns), group=name)


def diagnosed(rng):
    """Subjects numbered class by class, each with one label and a voice of their own."""
    count = int(rng.integers(20, 80))
    subject = np.repeat(np.arange(count), rng.integers(3, 12, count))
    columns = {f"x{each}": rng.normal(size=count)[subject] + 0.4 * rng.normal(size=len(subject)) for each in range(6)}
    return Case(maybe_shuffled(rng, columns | {"c": subject + 1, "y": (subject >= count / 2) * 1}), group="c")


def dated(rng, form, name="c", change="trend"):
    periods = {"date": 400, "year": 12, "month": 36, "quarter": 16, "count": 40}[form]
    rows = periods * int(rng.choice([1, 5]) if form == "date" else rng.choice([20, 50]))
    period = np.arange(rows) * periods // rows
    columns, signal = honest(rng, rows)
    signal += {
        "trend": 4 * period / periods,
        "wander": np.convolve(rng.normal(size=periods + 9), np.ones(10) / 2, "valid")[period],
        "reversal": -4 * columns["a"] * period / periods + columns["a"],
        "none": 0,
    }[change]
    columns[name] = {
        "date": START + period,
        "year": 2008 + period,
        "month": (2019 + period // 12) * 100 + period % 12 + 1,
        "quarter": np.array([f"{2019 + each // 4}-Q{each % 4 + 1}" for each in period]),
        "count": period + 1,
    }[form]
    columns["y"] = outcome(rng, signal)
    in_order = form == "count" and name == "c"
    return Case(columns if in_order else maybe_shuffled(rng, columns), time=None if change == "none" else name)


def panel(rng):
    count, periods = int(rng.integers(15, 60)), int(rng.integers(15, 50))
    subject, period = np.divmod(np.arange(count * periods), periods)
    columns, signal = honest(rng, len(subject))
    signal += 1.5 * rng.normal(size=count)[subject] + 3 * period / periods
    columns |= {"store": subject + 1, "c": START + 7 * period, "y": outcome(rng, signal)}
    return Case(maybe_shuffled(rng, columns), group="store", time="c")


def copied(rng, share, fresh_ids=False):
    columns = plain(rng).columns
    rows = len(columns["y"])
    order = rng.permutation(np.r_[np.arange(rows), rng.choice(rows, int(share * rows), replace=share > 1)])
    ids = np.arange(len(order)) if fresh_ids else order + 1000
    return Case(reordered(columns, order) | {"c": ids}, {"c"}, copies=True)


def leaking(make, task, rng):
    columns, signal = honest(rng, size(rng))
    truth = outcome(rng, signal, task)
    leaks = make(rng, truth)
    return Case(columns | leaks | {"y": truth}, set(leaks))


def mislabelled(rng, truth):
    wrong = rng.permutation(len(truth)) < 0.004 * len(truth)
    return {"c": np.char.add("was ", np.where(wrong, rng.permutation(truth), truth))}


def parts(rng, truth, sign=1, names=("c", "d")):
    first = rng.uniform(0, 1 if sign > 0 else 500, len(truth)).round(4)
    return dict(zip(names, (first, truth - sign * first), strict=True))


def thresholded(rng):
    columns, signal = honest(rng, size(rng))
    return Case(columns | {"c": signal, "y": np.digitize(signal, [[0.5], [-0.5, 1]][rng.integers(2)])}, {"c"})


def questionnaire(rng):
    columns, signal = honest(rng, size(rng))
    items = {f"q{each}": np.digitize(signal + 2 * rng.normal(size=len(signal)), [-2, 0, 1, 3]) for each in range(20)}
    return Case(columns | items | {"y": sum(items.values())}, set(items))


def many_classes(rng):
    columns, signal = honest(rng, size(rng))
    code = rng.integers(0, 12, len(signal))
    return Case(columns | {"c": np.char.add("D", code.astype(str)), "y": words(rng, 12)[code]}, {"c"})


def days(rng, rows, span, start=START):
    return start + rng.integers(0, span, rows)


def births(rng, rows):
    return days(rng, rows, 20_000, np.datetime64("1945-01-01"))


CLEAN = {
    "ordinary columns": plain,
    "30 rows": partial(plain, rows=30),
    "sorted by the target": partial(plain, sort="y"),
    "sorted by a whole-number input": partial(plain, sort="age"),
    "60 rows, 500 noise columns": wide_noise,
    "category with an effect": partial(category, coded=False),
    "coded category with an effect": partial(category, coded=True),
    "distinct whole-number amounts": partial(
        with_column, lambda rng, rows: rng.lognormal(13, 1, rows).astype(int), effect=1
    ),
    "distinct amounts, sorted": partial(
        with_column, lambda rng, rows: rng.lognormal(13, 1, rows).astype(int), effect=1, sort=True
    ),
    "evenly spread amounts": partial(with_column, lambda rng, rows: rng.integers(20_000, 200_000, rows), effect=1),
    "amounts that never repeat": partial(
        with_column, lambda rng, rows: rng.choice(np.arange(500, 9000), rows, replace=False), effect=1
    ),
    "ten-digit amounts": partial(with_column, lambda rng, rows: rng.normal(1.4e9, 5e7, rows).astype(int), effect=1),
    "year of make with an effect": partial(with_column, lambda rng, rows: 2022 - rng.binomial(14, 0.4, rows), effect=1),
    "category with 200 numbered values": many_values,
    "whole-number scores": partial(with_column, lambda rng, rows: rng.integers(300, 850, rows), effect=1.5),
    "birth date with an effect": partial(with_column, births, effect=1),
    "birth year with an effect": partial(with_column, lambda rng, rows: rng.integers(1940, 2005, rows), effect=1),
    "date without an effect": partial(dated, form="date", change="none"),
    "year without an effect": partial(dated, form="year", change="none"),
    "few distinct values": few_values,
    "many all-zero rows": many_zeros,
    "merely strong column": strong,
    "yes/no column with a huge effect": huge_effect,
    "noise-free linear formula": exact_formula,
    "yesterday's value of a slow series": yesterday,
}

TRAPS = {
    "row counter": partial(with_column, lambda rng, rows: np.arange(rows) + 1, left_out=True),
    "shuffled serial number": partial(with_column, lambda rng, rows: rng.permutation(rows) + 5000, left_out=True),
    "serial number with gaps": partial(
        with_column, lambda rng, rows: rng.integers(1, 40, rows).cumsum(), left_out=True
    ),
    "eight-digit number": partial(with_column, lambda rng, rows: rng.integers(10**7, 10**8, rows), left_out=True),
    "text identifier": partial(with_column, words, left_out=True),
    "2% of rows copied": partial(copied, share=0.02),
    "30% copied, with new identifiers": partial(copied, share=0.3, fresh_ids=True),
    "each row about four times": partial(copied, share=3),
    "subjects, column named so": partial(subjects, label="number", name="patient_id", traits=False),
    "subjects as codes": partial(subjects, label="text"),
    "subjects as 1, 2, 3": partial(subjects, label="number"),
    "subjects as six-digit numbers": partial(subjects, label="sparse"),
    "subjects as words": partial(subjects, label="word"),
    "subjects as codes, no fixed trait": partial(subjects, label="text", traits=False),
    "subjects numbered class by class": diagnosed,
    "dates, trend": partial(dated, form="date"),
    "dates, wandering level": partial(dated, form="date", change="wander"),
    "dates, an effect reverses": partial(dated, form="date", change="reversal"),
    "years": partial(dated, form="year"),
    "months as 202401": partial(dated, form="month"),
    "quarters as 2024-Q1": partial(dated, form="quarter"),
    "periods 1, 2, 3, column named so": partial(dated, form="count", name="period"),
    "periods 1, 2, 3, in file order": partial(dated, form="count"),
    "panel of stores and weeks": panel,
    "target in another unit": partial(leaking, lambda rng, y: {"c": (32 - 18 * y).round(2)}, "regression"),
    "log of the target, and a copy": partial(leaking, lambda rng, y: {"c": np.log(y), "d": y}, "regression"),
    "copy with blanks": partial(
        leaking, lambda rng, y: {"c": np.where(rng.random(len(y)) < 0.5, y, np.nan)}, "regression"
    ),
    "threshold of the target": partial(leaking, lambda rng, y: {"c": y > np.quantile(y, 0.8)}, "regression"),
    "named bands of the target": partial(
        leaking, lambda rng, y: {"c": words(rng, 4)[np.digitize(y, [0.8, 1.1, 1.5])]}, "regression"
    ),
    "twenty numbered bands of the target": partial(
        leaking,
        lambda rng, y: {"c": np.char.add("B", (y.argsort().argsort() * 20 // len(y)).astype(str))},
        "regression",
    ),
    "total of twenty items": questionnaire,
    "twelve classes relabelled": many_classes,
    "a yes/no column per class": partial(leaking, lambda rng, y: {"c": y == "low", "d": y == "top"}, "multiclass"),
    "sum": partial(leaking, parts, "regression"),
    "difference": partial(leaking, partial(parts, sign=-1), "regression"),
    "two sums": partial(leaking, lambda rng, y: parts(rng, y) | parts(rng, y, names="ef"), "regression"),
    "product": partial(leaking, lambda rng, y: {"c": (n := rng.integers(1, 9, len(y))), "d": y / n}, "regression"),
    "classes relabelled": partial(leaking, lambda rng, y: {"c": np.unique(y, return_inverse=True)[1]}, "multiclass"),
    "classes relabelled, 0.4% redrawn": partial(leaking, mislabelled, "binary"),
    "filled in for one class only": partial(
        leaking, lambda rng, y: {"c": np.where(y == "mid", rng.random(len(y)), np.nan)}, "binary"
    ),
    "classes cut from a column": thresholded,
}

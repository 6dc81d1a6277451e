"""How often `drift` raises a false alarm, and how often it finds a real change.

python -m benchmarks.drift [TABLE ...] [--trials 200]

Each given table is cut into two random halves, again and again. So are generated ones, which are then also changed.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_table

Pair = Callable[[np.random.Generator], tuple[pl.DataFrame, pl.DataFrame]]
MOST_ROWS = 4_000


def mixed(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    x = rng.normal(size=rows)
    return pl.DataFrame(
        {
            "x": x,
            "related": 0.8 * x + 0.6 * rng.normal(size=rows),
            "skewed": rng.lognormal(size=rows),
            "count": rng.poisson(1, rows),
            "rare_flag": (rng.random(rows) < 0.02).astype(int),
            "holed": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "few_levels": rng.choice(list("abcd"), rows),
            "many_levels": np.char.add("level ", rng.zipf(1.3, rows).clip(max=500).astype(str)),
        }
    )


def wide(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    return pl.from_numpy(rng.normal(size=(rows, 100)))


def labels(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    sizes = (2, 3, 5, 10, 20, 40, 80, 160)
    return pl.DataFrame(
        {f"of_{size}": np.char.add("level ", rng.integers(0, size, rows).astype(str)) for size in sizes}
    )


CHANGES: dict[str, Callable[[np.random.Generator, pl.DataFrame], pl.DataFrame]] = {
    "mean of one column up by 0.5 standard deviations": lambda rng, t: t.with_columns(pl.col("holed") + 0.5),
    "spread of one column doubled": lambda rng, t: t.with_columns(pl.col("holed") * 2),
    "blanks from 10% to 28%": lambda rng, t: t.with_columns(
        holed=t["holed"] * np.where(rng.random(len(t)) < 0.2, np.nan, 1)
    ),
    "a new level in 15% of rows": lambda rng, t: t.with_columns(
        few_levels=pl.Series(np.where(rng.random(len(t)) < 0.15, "new", t["few_levels"].to_list()))
    ),
    "correlation from 0.8 to 0, columns unchanged": lambda rng, t: t.with_columns(related=rng.normal(size=len(t))),
}


def halves(frame: pl.DataFrame) -> Pair:
    def pair(rng: np.random.Generator) -> tuple[pl.DataFrame, pl.DataFrame]:
        rows = np.array_split(rng.permutation(frame.height)[:MOST_ROWS], 2)
        return frame[np.sort(rows[0])], frame[np.sort(rows[1])]

    return pair


def unchanged(paths: list[Path]) -> Iterator[tuple[str, Pair]]:
    for make, before, after in (
        (mixed, 30, 30),
        (mixed, 300, 300),
        (mixed, 2_000, 10),
        (mixed, 100, 2_000),
        (wide, 200, 200),
        (labels, 300, 300),
        (labels, 150, 2_000),
    ):
        yield (
            f"{make.__name__}, {before:,} and {after:,} rows",
            lambda rng, m=make, b=before, a=after: (m(rng, b), m(rng, a)),
        )
    for path in paths:
        yield path.name, halves(read_table(path, ReadOptions()).frame)


def alarms(pair: Pair, trials: int) -> float:
    results = (heldout.drift(*pair(np.random.default_rng(seed)), seed=seed) for seed in range(trials))
    return sum(each.content["drifted"] for each in results) / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    print(f"| Nothing changed | Drift reported, of {arguments.trials} |\n|---|---|")
    for name, pair in unchanged(arguments.tables):
        print(f"| {name} | {alarms(pair, arguments.trials):.1%} |", flush=True)
    trials = arguments.trials // 4
    print(f"\n| Change found, of {trials} | 100 rows each | 300 | 1,000 |\n|---|---|---|---|")
    for name, change in CHANGES.items():
        shares = [
            alarms(lambda rng, n=rows, change=change: (mixed(rng, n), change(rng, mixed(rng, n))), trials)
            for rows in (100, 300, 1_000)
        ]
        print(f"| {name} | {' | '.join(f'{each:.0%}' for each in shares)} |", flush=True)


if __name__ == "__main__":
    main()

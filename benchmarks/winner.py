"""Does `winner.expected` flatter? Whole runs on generated tables, with a large fresh sample as the truth.

    python -m benchmarks.winner --trials 100 --effort standard

Optimism is in AUC for two classes and in percent of the loss otherwise. Positive means flattering.
"""

import argparse
import itertools
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import heldout

TASKS = ("binary", "multiclass", "regression")
FRESH_ROWS = 10_000


def draw(task, rows, signal, rng):
    """Eight columns, of which four matter: two in a line, one bent, and one through another."""
    x = rng.normal(size=(8, rows))
    level = signal * (0.8 * x[0] + 0.5 * x[1] + 0.6 * (np.abs(x[2]) - 0.8) + 0.5 * x[0] * x[3]) + rng.normal(size=rows)
    cuts = {"binary": [0.4], "multiclass": [-0.5, 0.6]}
    target = level if task == "regression" else np.digitize(level, cuts[task])
    return {**{f"x{index}": column for index, column in enumerate(x)}, "y": target}


def trial(case):
    """The true score of the final model, its validation score, and the corrected estimate with its ends."""
    task, signal, rows, seed, options = case
    warnings.simplefilter("ignore")
    rng = np.random.default_rng([TASKS.index(task), signal, rows, seed])
    study = heldout.run(draw(task, rows, signal, rng), "y", task=task, test_size=0, seed=seed, jobs=1, **options)
    fresh = draw(task, FRESH_ROWS, signal, rng)
    predicted, winner = study.model.predict(fresh), study.to_dict()["winner"]
    if task == "binary":
        truth = heldout.metrics.roc_auc(fresh["y"], predicted["probability_1"].to_numpy())
    elif task == "multiclass":
        truth = heldout.metrics.log_loss(fresh["y"], predicted.drop("prediction").to_numpy())
    else:
        truth = heldout.metrics.rmse(fresh["y"], predicted["prediction"].to_numpy())
    expected = [winner["expected"][end] for end in ("value", "low", "high")]
    return truth, winner["validation"]["value"], *expected, winner["beats_baseline"]


def line(task, results):
    truth, raw, value, low, high, beats = np.array(results, dtype=float).T

    def optimism(estimate):
        gaps = estimate - truth if task == "binary" else 100 * (truth - estimate) / truth.mean()
        digits, unit = (3, "") if task == "binary" else (1, "%")
        return f"{gaps.mean():+.{digits}f}{unit} ± {gaps.std() / np.sqrt(len(gaps)):.{digits}f}"

    covered = np.mean((low <= truth) & (truth <= high))
    return (
        f"{len(truth)} | {truth.mean():.3f} | {optimism(raw)} | {optimism(value)} | {covered:.0%} | {beats.mean():.0%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=20, help="at 100 rows; larger tables vary less and get fewer")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 500, 2000, 6000])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--validation")
    parser.add_argument("--processes", type=int)
    given = parser.parse_args()
    options = {"effort": given.effort, "validation": given.validation}
    print("| Task | Data | Rows | Trials | Truth | Uncorrected | `expected` | Covered | Beats baseline |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    with ProcessPoolExecutor(given.processes, get_context("spawn")) as pool:
        for rows, task, signal in itertools.product(given.rows, given.tasks, (0, 1)):
            seeds = given.first_seed + np.arange(round(given.trials * (100 / rows) ** 0.4))
            results = list(pool.map(trial, [(task, signal, rows, seed, options) for seed in seeds.tolist()]))
            print(f"| {task} | {('noise', 'signal')[signal]} | {rows:,} | {line(task, results)} |", flush=True)


if __name__ == "__main__":
    main()

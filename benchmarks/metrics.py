"""Time heldout's metrics and `score` beside the peers. Prints Markdown tables.

    pip install . scors rapidstats polars-ds
    python -m benchmarks.metrics [--parts metrics interval score] [--rows 100 10000 1000000 10000000]

Scores are float64 and 10% of rows are positive. heldout's times include its input checks. Each tool gets the input
that suits it, prepared beforehand, and is warmed up; the figure is the best of several runs.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import heldout
from benchmarks.usage import megabytes
from heldout import metrics

PEAK_MEMORY = """
import resource, sys, time, heldout
start = time.perf_counter()
heldout.score(sys.argv[1], truth=sys.argv[2], **{sys.argv[3]: sys.argv[4]}).to_dict()
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def seconds(function, budget=0.3):
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 500):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
        if times[0] > 1.5:  # long enough that warming up is lost in it
            break
    return min(times)


def columns(rows):
    rng = np.random.default_rng(0)
    truth = rng.random(rows) < 0.1
    score = 1 / (1 + np.exp(2 - 1.5 * truth - rng.normal(size=rows)))
    number = rng.normal(size=rows)
    return {"y": truth, "p": score, "tied": score.round(2), "a": number, "b": number + rng.normal(size=rows)}


def contests(rows):
    import polars_ds as ds
    import scors
    from rapidstats import metrics as rapid
    from sklearn import metrics as sk

    data = columns(rows)
    y, p, _, a, b = data.values()
    frame = pl.DataFrame(data).with_columns(pl.col("y").cast(pl.UInt32).alias("code"))
    flags, scores, first, second = frame["y"], frame["p"], frame["a"], frame["b"]

    def auc(name):
        return {
            "heldout": lambda: metrics.roc_auc(y, data[name]),
            "scikit-learn": lambda: sk.roc_auc_score(y, data[name]),
            "scors": lambda: scors.roc_auc(y, data[name]),
            "rapidstats": lambda: rapid.roc_auc(flags, frame[name]),
            "polars-ds": lambda: frame.select(ds.query_roc_auc("code", name)),
        }

    yield "ROC AUC", auc("p")
    yield "ROC AUC, 100 distinct scores", auc("tied")
    yield (
        "Average precision",
        {
            "heldout": lambda: metrics.average_precision(y, p),
            "scikit-learn": lambda: sk.average_precision_score(y, p),
            "scors": lambda: scors.average_precision(y, p),
            "rapidstats": lambda: rapid.average_precision(flags, scores),
        },
    )
    yield (
        "Counts at every threshold",
        {
            "heldout": lambda: metrics.threshold_counts(y, p),
            "scikit-learn": lambda: sk.confusion_matrix_at_thresholds(y, p),
            "rapidstats": lambda: rapid.confusion_matrix_at_thresholds(flags, scores, metrics=["tp", "fp", "fn", "tn"]),
            "polars-ds": lambda: frame.select(ds.query_tpr_fpr("code", "p")),
        },
    )
    yield (
        "Counts at one threshold",
        {
            "heldout": lambda: metrics.confusion(y, p),
            "scikit-learn": lambda: sk.confusion_matrix(y, p >= 0.5),
            "rapidstats": lambda: rapid.confusion_matrix(flags, scores >= 0.5),
            "polars-ds": lambda: frame.select(ds.query_confusion_matrix("code", "p")),
        },
    )
    three = [ds.query_l2("a", "b").alias("mse"), ds.query_l1("a", "b").alias("mae"), ds.query_r2("a", "b").alias("r2")]
    yield (
        "MSE, MAE and R²",
        {
            "heldout": lambda: (metrics.mse(a, b), metrics.mae(a, b), metrics.r2(a, b)),
            "scikit-learn": lambda: (sk.mean_squared_error(a, b), sk.mean_absolute_error(a, b), sk.r2_score(a, b)),
            "rapidstats": lambda: (
                rapid.mean_squared_error(first, second),
                (first - second).abs().mean(),  # it has no MAE
                rapid.r2(first, second),
            ),
            "polars-ds": lambda: frame.select(three),
        },
    )


def time_metrics(sizes):
    tools = ["heldout", "scikit-learn", "scors", "rapidstats", "polars-ds"]
    print(f"| Milliseconds | Rows | {' | '.join(tools)} | Fastest peer / heldout | scikit-learn / heldout |")
    print("|---" * (len(tools) + 4) + "|")
    for rows in sizes:
        for name, functions in contests(rows):
            times = {tool: 1000 * seconds(function) for tool, function in functions.items()}
            cells = " | ".join(f"{float(f'{times[tool]:.3g}'):,g}" if tool in times else "" for tool in tools)
            own = times.pop("heldout")
            ratios = f"{min(times.values()) / own:.1f} | {times['scikit-learn'] / own:.1f}"
            print(f"| {name} | {rows:,} | {cells} | {ratios} |", flush=True)


def time_interval():
    import rapidstats

    data = columns(100_000)
    own = seconds(lambda: metrics.interval("roc_auc", data["y"], data["p"]))
    peer = seconds(lambda: rapidstats.Bootstrap(iterations=1000, seed=0).roc_auc(data["y"], data["p"]))
    print(
        "\n| AUC with its interval, 100,000 rows | heldout | rapidstats, 1,000 resamples | Ratio |\n|---|---|---|---|"
    )
    print(f"| Milliseconds | {1000 * own:.1f} | {1000 * peer:,.0f} | {peer / own:,.0f} |", flush=True)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout


def time_score(rows):
    from sklearn.metrics import roc_auc_score

    print("\n| Job | Seconds | Peak memory, MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, "large.parquet"), Path(folder, "small.csv")
        # A child's peak memory starts from its parent's, so the table is made in a process of its own.
        python("-c", f"from benchmarks.metrics import *; pl.DataFrame(columns({rows})).write_parquet({str(large)!r})")
        for task, arguments in (("binary", ("y", "score", "p")), ("regression", ("a", "predicted", "b"))):
            elapsed, peak = map(float, python("-c", PEAK_MEMORY, str(large), *arguments).split())
            print(f"| `heldout.score`, {task}, {rows:,} rows from Parquet | {elapsed:.2f} | {megabytes(peak):,.0f} |")
        data = pl.read_parquet(large, columns=["y", "p"])
        peer = seconds(lambda: roc_auc_score(data["y"].to_numpy(), data["p"].to_numpy()))
        print(f"| scikit-learn's `roc_auc_score` alone, {rows:,} rows in memory | {peer:.2f} | |")
        part = data.head(100_000)
        print(f"| `heldout.score`, 100,000 rows | {seconds(lambda: heldout.score(part, truth='y', score='p')):.3f} | |")
        data.head(500).write_csv(small)
        command = ("-m", "heldout", "score", str(small), "--truth", "y", "--score", "p", "--json")
        print(f"| `heldout score --json`, 500 rows, whole process | {seconds(lambda: python(*command), 3):.2f} | |")
        importing = seconds(lambda: python("-c", "import sklearn.metrics"), 3)
        print(f"| `import sklearn.metrics`, whole process | {importing:.2f} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["metrics", "interval", "score"])
    parser.add_argument("--rows", nargs="+", type=int, default=[100, 10_000, 1_000_000, 10_000_000])
    arguments = parser.parse_args()
    if "score" in arguments.parts:  # first, while this process is still small
        time_score(max(arguments.rows))
        print()
    if "metrics" in arguments.parts:
        time_metrics(arguments.rows)
    if "interval" in arguments.parts:
        time_interval()


if __name__ == "__main__":
    main()

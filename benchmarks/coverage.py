"""How often each default 95% interval holds the true value, in seeded simulations. Prints Markdown tables.

    python -m benchmarks.coverage [--trials 1000] [--only binary] [--each]

A scenario's true values are its metrics on a population of a million rows or more from the same process.
"""

import argparse
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from heldout.metrics.intervals import estimate
from heldout.metrics.paired import compare
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import METRICS

PAYOFFS = np.array([[0.0, -1.0], [-5.0, 2.0]])
TOTALS = ("sse", "ssr", "sst")  # these grow with the rows, so their true value is scaled
# Each of these is a fixed increasing function of another metric, or its complement, and so has the same coverage.
ECHOES = {"lift", "error_rate", "false_positive_rate", "false_negative_rate", "mse", "sse", "msle", "adjusted_r2"}
ECHOES |= {"recall_weighted", "precision_micro", "recall_micro", "f1_micro"}


@dataclass(frozen=True)
class Scenario:
    task: str
    rows: int
    share: float = 0.3  # of the positive class, or of the rarest of four
    errors: str = "normal"
    groups: int = 0  # of unequal sizes; 30% of each variable's variance is shared within a group
    memory: float = 0.0  # correlation of each row's variables with the row before
    weighted: bool = False

    @property
    def name(self):
        parts = [self.task, f"{self.rows:,} rows"]
        parts += [f"{self.errors} errors"] if self.task == "regression" else [f"{self.share:.0%} class"]
        parts += [f"{self.groups} groups"] * bool(self.groups) + [f"autocorrelation {self.memory}"] * bool(self.memory)
        return ", ".join(parts + ["weights"] * self.weighted)


def scenarios():
    for task in ("binary", "multiclass", "regression"):
        base = Scenario(task, 600, 0.15 if task == "multiclass" else 0.3)
        plain = [replace(base, rows=rows) for rows in (60, 300, 10_000)]
        designs = [replace(base, groups=30), replace(base, rows=1000, groups=200), replace(base, weighted=True)]
        designs += [replace(base, rows=200, memory=0.5), replace(base, rows=1000, memory=0.8)]
        yield from plain + designs
        if task == "regression":
            yield from (replace(each, errors="Laplace") for each in (*plain, designs[0], designs[-1]))
            yield from (replace(base, rows=rows, errors="lognormal") for rows in (150, 2000))
        else:
            yield from (replace(base, rows=rows, share=share) for rows, share in ((200, 0.05), (2000, 0.01)))


def draw(scenario, rng):
    """Two models' predictions on the same rows, and how the rows were sampled."""
    from scipy.signal import lfilter
    from scipy.special import ndtr, ndtri, softmax

    rows, group = scenario.rows, None
    if scenario.groups:
        sizes = rng.gamma(4, size=scenario.groups)
        group = np.repeat(np.arange(scenario.groups), rng.multinomial(rows, sizes / sizes.sum()))

    def normal():
        values = rng.normal(size=rows)
        if scenario.memory:
            values[1:] *= np.sqrt(1 - scenario.memory**2)
            return lfilter([1], [1, -scenario.memory], values)
        return values if group is None else 0.7**0.5 * values + 0.3**0.5 * rng.normal(size=scenario.groups)[group]

    weight = rng.lognormal(0, 0.7, rows) if scenario.weighted else None
    if scenario.task == "regression":
        signal, noise = 30 + 3 * np.tanh(normal()) * 1.5, normal()
        if scenario.errors == "Laplace":
            noise = -np.sign(noise) * np.log(2 * ndtr(-np.abs(noise)))
        truth = signal + (np.exp(noise) - 1.65 if scenario.errors == "lognormal" else noise)
        models = [Predictions("regression", truth, signal + each * normal(), weight=weight) for each in (0.3, 0.6)]
    elif scenario.task == "binary":
        truth = (normal() > ndtri(1 - scenario.share)).astype(int)
        evidence, prior = 1.5 * (normal() + 1.5 * (truth - 0.5)), np.log(scenario.share / (1 - scenario.share))
        scores = [1 / (1 + np.exp(-(evidence + each * normal() + prior))) for each in (0, 1)]
        cut = min(0.5, 2 * scenario.share)
        models = [Predictions("binary", truth, score, None, weight, cut, PAYOFFS) for score in scores]
    else:
        shares = np.append(scenario.share, np.array([0.25, 0.3, 0.45]) * (1 - scenario.share))
        truth = np.searchsorted(ndtri(shares.cumsum()[:-1]), normal())
        evidence = 1.5 * (np.column_stack([normal() for _ in shares]) + 1.5 * np.eye(4)[truth]) + np.log(shares) / 2
        scores = [softmax(evidence + each * rng.normal(size=evidence.shape), axis=1) for each in (0, 1)]
        models = [Predictions("multiclass", truth, score, weight=weight, classes=4) for score in scores]
    return *models, Sampling(group, np.arange(rows) if scenario.memory else None)


def metrics_of(task):
    skipped = ECHOES if task == "binary" else {*ECHOES, "profit"}
    return [each for each in METRICS.values() if task in each.tasks and each.key not in skipped]


@cache
def population(task, share, errors):
    """The true values and differences. Groups, memory and weights leave each row's own distribution as it is."""
    size = 1_000_000 if task == "multiclass" else 3_000_000
    first, second, _ = draw(Scenario(task, size, share, errors), np.random.default_rng(1))
    true = {metric.key: metric.value(first) for metric in metrics_of(task)}
    return size, true, {each.key: true[each.key] - each.value(second) for each in metrics_of(task) if each.headline}


def simulate(scenario, trials):
    """Each metric's coverage in percent, and how often RMSE's interval came with a warning."""
    rng, metrics = np.random.default_rng(0), metrics_of(scenario.task)
    size, true, gaps = population(scenario.task, scenario.share, scenario.errors)
    held, warned = defaultdict(list), defaultdict(list)
    for _ in range(trials):
        first, second, sampling = draw(scenario, rng)
        total = (scenario.rows if first.weight is None else first.weight.sum()) / size
        for metric in metrics:
            if metric.key in TOTALS and scenario.weighted:
                continue  # a sum of random weights has no one true value
            found = estimate(metric, first, sampling, 0)
            if found.low is not None:
                held[metric.key].append(
                    found.low <= true[metric.key] * (total if metric.key in TOTALS else 1) <= found.high
                )
                warned[metric.key].append(found.note is not None)
            if metric.key in gaps and (gap := compare(metric, first, second, sampling).difference).low is not None:
                held[f"{metric.key} difference"].append(gap.low <= gaps[metric.key] <= gap.high)
    return {key: 100 * np.mean(each) for key, each in held.items()}, 100 * np.mean(warned.get("rmse", [np.nan]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--only", default="", help="run the scenarios whose name matches this pattern")
    parser.add_argument("--each", action="store_true", help="list every metric's coverage")
    arguments = parser.parse_args()
    print("| Scenario | Metrics: lowest, median, highest | Differences: lowest, highest | Outside 93 to 98 |")
    print("|---|---|---|---|")
    for scenario in (each for each in scenarios() if re.search(arguments.only, each.name)):
        coverage, warned = simulate(scenario, arguments.trials)
        single = [value for key, value in coverage.items() if key in METRICS]
        paired = [value for key, value in coverage.items() if key not in METRICS]
        shown = [f"{key} {value:.1f}" for key, value in coverage.items() if arguments.each or not 93 <= value <= 98]
        shown += [f"(RMSE carried the heavy-tail note in {warned:.0f}%)"] * bool(warned >= 10)
        ends = f"{min(single):.1f}, {np.median(single):.1f}, {max(single):.1f} | {min(paired):.1f}, {max(paired):.1f}"
        print(f"| {scenario.name} | {ends} | {', '.join(shown)} |", flush=True)


if __name__ == "__main__":
    main()

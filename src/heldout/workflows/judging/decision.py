"""Every threshold rule side by side, and the one that the options choose."""

import math

import numpy as np

from heldout.arrays import Array, Floats, Record
from heldout.messages import say
from heldout.metrics.estimate import number
from heldout.metrics.intervals import no_interval
from heldout.metrics.payoffs import CELLS
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.thresholds import (
    FLOORS,
    Stability,
    ThresholdRule,
    best_threshold,
    break_even,
    parse_rule,
    searchable,
    stability,
    sweep,
)
from heldout.options.judging import JudgeOptions
from heldout.tables.target import Target
from heldout.workflows.judging.rows import Rows

TITLES = {
    "youden": say("Youden's index"),
    "closest": say("Closest to the ROC corner"),
    "f1": say("Best F1"),
    "profit": say("Highest profit"),
}


def decide(
    rows: Rows, score: Array, target: Target, options: JudgeOptions, default_rule: str | float
) -> tuple[Record, Record]:
    """The chosen rule's record, and every rule's record by name."""
    rows, score = rows.weighing(score)
    rule = parse_rule(options.threshold, rows.payoffs is not None, default_rule)
    return rule_records(rows.predictions(score, target), rows.sampling, rule, options.seed)


def cutoff(threshold: Record) -> float:
    """The number to compare scores with: infinity when the record says to flag nobody."""
    return math.inf if threshold["value"] is None else threshold["value"]


def rule_records(
    predictions: Predictions, sampling: Sampling, chosen: ThresholdRule, seed: int
) -> tuple[Record, Record]:
    rules = {kind: ThresholdRule(kind) for kind in TITLES if kind != "profit" or predictions.payoffs is not None}
    if predictions.are_probabilities:
        rules["half"] = ThresholdRule("fixed", 0.5)
    rules[chosen.name] = chosen
    values = {name: best_threshold(predictions, rule) for name, rule in rules.items()}
    varies = searchable(predictions) and not no_interval(predictions, sampling)
    searched = [name for name, rule in rules.items() if rule.kind != "fixed" and varies]
    pairs = [(rules[name], values[name]) for name in searched]
    resampled = dict(zip(searched, stability(predictions, pairs, sampling, seed) if pairs else [], strict=True))
    records = {name: _record(predictions, rule, values[name], resampled.get(name)) for name, rule in rules.items()}
    return records[chosen.name], records


def confusion_record(matrix: Floats, weighted: bool) -> Record:
    """The four cells by name: counts, or sums of weight."""
    return {name: float(matrix[cell]) if weighted else int(matrix[cell]) for name, cell in CELLS.items()}


def _record(predictions: Predictions, rule: ThresholdRule, value: float, resampled: Stability | None) -> Record:
    totals, payoffs = sweep(predictions, np.array([value, -np.inf])), predictions.payoffs
    (tp, positives), (fp, negatives) = totals.tp, totals.fp
    record = {
        "rule": rule.name,
        "title": _title(rule),
        "value": number(value),
        "low": resampled and number(resampled.low),
        "high": resampled and number(resampled.high),
        "flags_nobody": not tp + fp,
        **{name: number(totals.measure(name)[0]) for name in totals.reported},
        "confusion": confusion_record(
            np.array([[negatives - fp, fp], [positives - tp, tp]]), predictions.weight is not None
        ),
        "out_of_bag": resampled and {name: number(each) for name, each in resampled.out_of_bag.items()},
        "break_even": break_even(payoffs) if payoffs is not None and predictions.are_probabilities else None,
    }
    if rule.kind != "fixed" and not searchable(predictions):
        record["reason"] = say("Only one class occurs, so no rule can choose a threshold, and 0.5 stands in.")
    elif value == math.inf and rule.kind in FLOORS:
        record["reason"] = say("No threshold that flags a positive row meets {rule}.", rule=rule.name)
    elif value == math.inf:
        record["reason"] = say("By this rule no threshold does better than flagging nobody.")
    return record


def _title(rule: ThresholdRule) -> str:
    if rule.kind == "fixed":
        return say("Fixed at {value:g}", value=rule.level)
    return TITLES.get(rule.kind) or say("Required: {rule}", rule=rule.name)

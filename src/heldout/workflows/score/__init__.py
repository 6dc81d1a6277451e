"""Judge predictions that were made anywhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Integers, Record
from heldout.checks.structure import Structure
from heldout.errors import InputError
from heldout.findings import Finding, Rule, worst_first
from heldout.messages import listing, say
from heldout.metrics.intervals import estimate, unmet_need
from heldout.metrics.metric import Metric
from heldout.metrics.paired import compare, holm
from heldout.metrics.payoffs import payoff_columns
from heldout.metrics.predictions import Predictions
from heldout.metrics.records import METRICS, find_metric
from heldout.metrics.thresholds import parse_rule
from heldout.options.base import takes
from heldout.options.judging import ScoreOptions
from heldout.tables.reading import read_with_spare
from heldout.tables.spare import Spare
from heldout.tables.table import Table, match_column
from heldout.tables.target import Target
from heldout.workflows.judging import DEFAULT_METRIC, baseline_score, check_options, verdict
from heldout.workflows.judging.charts import chart_data
from heldout.workflows.judging.decision import cutoff, rule_records
from heldout.workflows.judging.requirements import parse_requirement, requirements
from heldout.workflows.judging.rows import Rows, gather
from heldout.workflows.outputs import claim
from heldout.workflows.provenance import provenance
from heldout.workflows.result import Result
from heldout.workflows.score.inputs import Columns, Output, find_columns, find_target, read_outputs
from heldout.workflows.score.ties import find_ties, tied

ROWS_SKIPPED = Rule(
    code="rows_skipped",
    severity="warning",
    when="Rows have no truth, or no prediction from one of the models.",
    message="{rows:,} of {total:,} rows were skipped for every model, because they are blank in {names}.",
    remedy="If the hard cases are the ones without a prediction, the figures flatter. Fill them in and score again.",
)
NOT_PROBABILITIES = Rule(
    code="not_probabilities",
    severity="info",
    when="A --score column has values outside 0 to 1.",
    message="The scores run from {low:g} to {high:g}, so they are no probabilities and only their order is judged.",
    remedy="For log loss, the Brier score and calibration, give probabilities between 0 and 1.",
)
THRESHOLD_FLATTERS = Rule(
    code="threshold_flatters",
    severity="info",
    when="A threshold is chosen on the same rows that it is scored on.",
    message="The threshold was chosen on these same rows, which flatters the figures that depend on it. "
    "It gives {measure} {inside:.3g} here, and {outside:.3g} on rows left out of the choice.",
    remedy="Expect the second figure on new rows, or fix the threshold with --threshold and a number.",
)


@takes(ScoreOptions)
def score(table: Any, **options: Any) -> Result:
    """Judge predictions that were made anywhere: every metric with its interval, thresholds, and models in pairs."""
    settings = ScoreOptions.of(options)
    with claim(settings.out, inputs=[table]):
        result = _scored(*_read(table, settings), settings)
        if settings.out is not None:
            result.save(settings.out)
    return result


def _scored(source: Table, spare: Spare, settings: ScoreOptions) -> Result:
    columns = find_columns(source.frame.columns, settings)
    frame, numbers, findings = _complete_rows(source, columns)
    target = find_target(frame, columns, settings)
    check_options(settings, target)
    asked = _asked(settings, target)
    design = {role: _role(frame, settings, role) for role in ("group", "time", "weight")}
    rows = gather(frame, target, settings, design["group"], design["time"], numbers)
    outputs = read_outputs(frame, columns, target, numbers)
    outputs = [replace(each, values=rows.weighing(each.values)[1]) for each in outputs]
    rows = rows.weighing(numbers)[0]
    _check_threshold_applies(settings, outputs)
    used = {columns.truth, *columns.predictions, design["weight"]}
    others = [series for series in source.frame if series.name not in used]
    ties = find_ties(others, spare, rows, outputs, Structure(design["group"], design["time"]), settings)
    source = spare.joined(source, [name for name in (ties.group, ties.time) if name is not None])
    rows, design = tied(rows, source.frame, ties), design | {"group": ties.group, "time": ties.time}
    findings += ties.findings

    models, predictions = [], {}
    for output in outputs:
        record, predictions[output.name], found = _judged(output, rows, target, asked, settings)
        models.append(record)
        findings += [_about(output.name, each, len(outputs)) for each in found if each not in findings]
    headline = asked[0] if settings.metric else _headline(list(predictions.values()))
    guess = _guess(headline, rows, target)
    baseline = estimate(headline, guess, rows.sampling, settings.seed, rows.numbers).to_dict()
    without_model = _profit_without_model(rows, target, settings.seed)
    for model in models:
        beats = _beats(headline, model, predictions[model["name"]], guess, rows)
        model |= {"baseline": baseline, "beats_baseline": beats, **without_model}
    content = {
        "format": 1,
        "task": target.task,
        "task_reason": target.task_reason,
        "target": target.name,
        "positive": target.positive,
        "positive_reason": target.positive_reason,
        "classes": list(target.classes),
        "metric": headline.key,
        "source": source.name,
        "rows": {"read": source.frame.height, "skipped": source.frame.height - frame.height, "scored": frame.height},
        "reading": source.reading,
        "design": design,
        "models": models,
        "comparisons": list(_comparisons(predictions, rows, asked)),
        "requirements": [
            {**each, "model": model["name"]} for model in models for each in requirements(settings, model["metrics"])
        ],
        "findings": worst_first([*source.findings, *findings]),
        "provenance": provenance("score", [source], settings),
    }

    def details() -> Record:
        limits = [cutoff(model["threshold"]) if model["threshold"] else 0.5 for model in models]
        return {
            "models": {
                output.name: chart_data(rows, output.values, target, limit, model["thresholds"])
                for output, model, limit in zip(outputs, models, limits, strict=True)
            }
        }

    return Result("score", content, details, settings.language)


def _read(table: Any, settings: ScoreOptions) -> tuple[Table, Spare]:
    predictions = [*settings.score, *settings.predicted, *settings.probability]
    if settings.truth is None:
        raise InputError("Name the column of true labels or numbers with --truth.")
    if not predictions:
        raise InputError(
            "Name the predictions: --score for scores or probabilities of the positive class, "
            "--predicted for labels or numbers, or one --probability for each of many classes."
        )
    roles = [name for name in (settings.group, settings.time) if name not in (None, "none")]
    amounts = [name.removeprefix("-") for name in payoff_columns(settings.profit)]
    wanted = [settings.truth, *predictions, *roles, settings.weight, *settings.slice, *amounts]
    return read_with_spare(table, settings, only=[name for name in wanted if name is not None])


def _role(frame: pl.DataFrame, settings: ScoreOptions, role: str) -> str | None:
    name = getattr(settings, role)
    if name is None or (name == "none" and role != "weight"):
        return None
    return match_column(frame.columns, name, f"--{role}")


def _complete_rows(source: Table, columns: Columns) -> tuple[pl.DataFrame, Integers, list[Finding]]:
    """The rows that have a truth and every model's prediction, so that all models are judged on the same ones."""
    frame, needed = source.frame, [columns.truth, *columns.predictions]
    for finding in source.findings:
        if finding.code == "oversized_values" and (names := [name for name in finding.columns if name in needed]):
            raise InputError(
                f"There are infinite values in {listing(names)}. Skipping those rows would flatter the model: "
                "replace them with finite numbers."
            )
    gaps = [name for name in needed if frame[name].has_nulls()]
    if not gaps:
        return frame, np.arange(frame.height), []
    complete = ~np.any([frame[name].is_null().to_numpy() for name in gaps], axis=0)
    if not complete.any():
        raise InputError(f"No row has both a truth and every prediction: see the blanks in {listing(gaps)}.")
    skipped = ROWS_SKIPPED.found(gaps, rows=int((~complete).sum()), total=frame.height, names=listing(gaps))
    return frame.filter(complete), np.flatnonzero(complete), [skipped]


def _asked(settings: ScoreOptions, target: Target) -> list[Metric]:
    """The metrics that --metric limits the work to, with those that --require tests."""
    if not settings.metric:
        return []
    keys = [*settings.metric, *(parse_requirement(text).metric for text in settings.require)]
    return list(dict.fromkeys(find_metric(key, target.task) for key in keys))


def _check_threshold_applies(settings: ScoreOptions, outputs: Sequence[Output]) -> None:
    if settings.threshold is not None and all(output.kind == "labels" for output in outputs):
        raise InputError("--threshold needs scores, but only predicted labels were given. Give scores with --score.")


def _judged(
    output: Output, rows: Rows, target: Target, asked: Sequence[Metric], settings: ScoreOptions
) -> tuple[Record, Predictions, list[Finding]]:
    predictions = rows.predictions(output.values, target, predictors=settings.predictors)
    thresholds: Record = {}
    threshold, findings = None, []
    if target.task == "binary" and output.kind != "labels":
        default = 0.5 if output.kind == "probabilities" else "youden"
        rule = parse_rule(settings.threshold, rows.payoffs is not None, default)
        threshold, thresholds = rule_records(predictions, rows.sampling, rule, settings.seed)
        predictions = predictions.at(cutoff(threshold))
        findings += _flattery(threshold, rule.kind)
    if output.kind == "scores":
        findings.append(NOT_PROBABILITIES.found(low=float(output.values.min()), high=float(output.values.max())))
    record, found = verdict(predictions, rows, target, asked, settings.seed)
    model = {"name": output.name, "kind": output.kind, **record, "threshold": threshold, "thresholds": thresholds}
    return model, predictions, [*found, *findings]


def _flattery(threshold: Record, kind: str) -> list[Finding]:
    key = "youden" if kind == "closest" else kind
    inside, outside = threshold.get(key), (threshold["out_of_bag"] or {}).get(key)
    if inside is None or outside is None:
        return []
    measure = METRICS[key].title if key in METRICS else say("Youden's index")
    return [THRESHOLD_FLATTERS.found(measure=measure, inside=inside, outside=outside)]


def _about(model: str, finding: Finding, models: int) -> Finding:
    """Say which model a finding concerns, unless it concerns the truth."""
    if finding.columns:
        return finding
    named = say('"{model}": {message}', model=model, message=finding.message)
    return replace(finding, columns=(model,), message=named if models > 1 else finding.message)


def _headline(predictions: Sequence[Predictions]) -> Metric:
    """The task's usual metric, or accuracy when a model gives only labels."""
    usual = METRICS[DEFAULT_METRIC[predictions[0].task]]
    return METRICS["accuracy"] if any(unmet_need(usual, each) for each in predictions) else usual


def _guess(metric: Metric, rows: Rows, target: Target) -> Predictions:
    """A model with no features. Where the threshold matters, it flags everybody or nobody, whichever scores better."""
    guess = rows.predictions(baseline_score(rows.truth, rows.weight, target, len(rows.truth)), target)
    if target.task != "binary" or metric.needs != "labels" or unmet_need(metric, guess):
        return guess
    sign = 1 if metric.higher_is_better else -1
    return max(guess.at(np.inf), guess.at(0), key=lambda each: np.nan_to_num(sign * metric.value(each), nan=-np.inf))


def _profit_without_model(rows: Rows, target: Target, seed: int) -> Record:
    if rows.payoffs is None:
        return {}
    profit = METRICS["profit"]
    return {"profit_without_model": estimate(profit, _guess(profit, rows, target), rows.sampling, seed).to_dict()}


def _beats(metric: Metric, model: Record, predictions: Predictions, guess: Predictions, rows: Rows) -> bool | None:
    """Whether the whole interval of the lead over the guess is on the good side of 0."""
    if metric.needs == "scores":  # a guess ranks nothing, so there is nothing to pair
        low, chance = model["metrics"].get(metric.key, {}).get("low"), metric.value(guess)
        return None if low is None else low > chance
    lead = compare(metric, predictions, guess, rows.sampling).difference
    if lead.low is None or lead.high is None or metric.higher_is_better is None:
        return None
    return bool(lead.low > 0 if metric.higher_is_better else lead.high < 0)


def _comparisons(predictions: dict[str, Predictions], rows: Rows, asked: Sequence[Metric]) -> Iterator[Record]:
    """Every pair on each metric, with Holm's correction over the pairs."""
    task = next(iter(predictions.values())).task
    for metric in asked or [each for each in METRICS.values() if each.headline and task in each.tasks]:
        pairs = list(combinations([name for name, each in predictions.items() if not unmet_need(metric, each)], 2))
        results = [compare(metric, predictions[a], predictions[b], rows.sampling) for a, b in pairs]
        for (a, b), result, adjusted in zip(pairs, results, holm([each.p_value for each in results]), strict=True):
            clear = adjusted is not None and adjusted < 0.05 and metric.higher_is_better is not None
            better = a if ((result.difference.value or 0) > 0) == metric.higher_is_better else b
            outcome = {"p_value": result.p_value, "p_holm": adjusted, "better": better if clear else None}
            yield {"a": a, "b": b, "metric": metric.key, "difference": result.difference.to_dict(), **outcome}

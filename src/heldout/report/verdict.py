"""The first screen of a report, which the terminal summary repeats: the answer, its figures and its caveats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report.words import NOTHING, joined, measure, number, percent, span, value_of

MOST_CONCERNS = 3
LEAKS = ("leak_copy", "leak_determines", "leak_indicators", "leak_sum", "leak_product")
# What heldout dealt with unasked. It changes what the score means, so a reader must see it whatever its severity.
DEALT_WITH = frozenset(("group_found", "time_found", "scored_groups", "scored_time", *LEAKS))
FEW_COPIES = 0.01  # of the rows
Tone = Literal["good", "info", "warning", "critical"]


@dataclass(frozen=True)
class Bar:
    """An estimate on a gauge. Positions are in percent of the way from worse to better."""

    label: str
    text: str
    at: float
    start: float
    end: float


@dataclass(frozen=True)
class Gauge:
    """A score above its baseline, on a line that runs to the perfect score where there is one."""

    bars: Sequence[Bar]
    best: str


@dataclass(frozen=True)
class Tile:
    """One headline figure. The terminal leaves out its `notes`, but not its `advice`."""

    title: str
    value: str
    beside: str | None = None
    notes: Sequence[str] = ()
    gauge: Gauge | None = None
    advice: Sequence[str] = ()


@dataclass(frozen=True)
class Verdict:
    """The question that a command answers, and its answer."""

    subject: str
    question: str
    tone: Tone
    headline: str
    sentences: Sequence[str]
    tiles: Sequence[Tile]
    findings: Sequence[Record]

    @property
    def concerns(self) -> list[Record]:
        """Every serious finding, as many warnings as leave the screen short, and each kind that was dealt with."""
        serious = having(self.findings, "critical")
        shown = serious + having(self.findings, "warning")[: max(0, MOST_CONCERNS - len(serious))]
        for finding in filter(_changes_the_score, self.findings):
            if all(finding["code"] != each["code"] for each in shown):
                shown.append(finding)
        return shown

    @property
    def others(self) -> Sequence[Record]:
        """The findings that are folded away."""
        shown = self.concerns
        return [finding for finding in self.findings if finding not in shown]

    @property
    def more(self) -> str | None:
        """What there is beyond `concerns`."""
        if not self.findings:
            return say("No check raised a finding. Checks cannot see every fault, such as how the rows were collected.")
        notes = len(having(self.others, "info"))
        if notes and len(having(self.findings, "info")) == len(self.findings):
            return say("No check raised a warning. Minor notes: {notes}.", notes=notes)
        if notes < len(self.others):
            return say(
                "More warnings: {warnings}. Minor notes: {notes}.", warnings=len(self.others) - notes, notes=notes
            )
        return say("Minor notes: {notes}.", notes=notes) if notes else None


def _changes_the_score(finding: Record) -> bool:
    if finding["code"] == "copies":
        return bool(finding["evidence"]["rows"] >= FEW_COPIES * finding["evidence"]["total"])
    return finding["code"] in DEALT_WITH


def having(findings: Sequence[Record], severity: str) -> list[Record]:
    """The findings of one severity."""
    return [finding for finding in findings if finding["severity"] == severity]


def score_tile(title: str, metric: str, estimate: Record, baseline: Record | None) -> Tile:
    """A score with its interval, against the baseline's."""
    if estimate["value"] is None:
        return Tile(title, say("Undefined"), notes=[estimate["reason"]])
    notes = [METRICS[metric].meaning]
    estimates: list[tuple[str, Record]] = [(say("This model"), estimate)]
    if baseline and baseline["value"] is not None:
        estimates.append((say("Baseline"), baseline))
        notes.append(say("The baseline is a guess that uses no columns."))
    notes += [estimate["note"]] if estimate.get("note") else []
    gauge = None if METRICS[metric].higher_is_better is None else _gauge(metric, estimates)
    return Tile(title, measure(estimate["value"], metric), interval(estimate, metric), notes, gauge)


def interval(estimate: Record, metric: str = "") -> str:
    """How far an estimate may be off."""
    if estimate["low"] is None:
        return say("no interval could be given")
    if "range" in estimate["method"]:  # the spread of time windows, which makes no 95% claim
        return say("ranging from {span}", span=span(estimate, metric))
    return say("95% interval {span}", span=span(estimate, metric))


def profit_tile(task: str, judged: Record) -> Tile | None:
    """What the decisions earn at the user's payoffs, against the best that can be done with no model."""
    profit, without = judged.get("metrics", {}).get("profit"), value_of(judged.get("profit_without_model"))
    if not profit or profit["value"] is None:
        return None
    against = say("Without a model, giving every row the best single answer: {value}.", value=number(without))
    if task == "binary":
        against = say("Without a model, the better of flagging everybody or nobody: {value}.", value=number(without))
    advice = [] if without is None else [against]
    return Tile(METRICS["profit"].title, number(profit["value"]), interval(profit), advice=advice)


def threshold_tile(threshold: Record, positive: object, judged: Record) -> Tile:
    """The threshold, what to do with it, where it came from and what the customary 0.5 would do instead."""
    origin = say("Rule: {rule}.", rule=threshold["title"])
    if threshold["value"] is None:
        return Tile(say("Threshold"), say("Flag no rows"), notes=[origin], advice=[threshold["reason"]])
    advice = [say('Flag a row as "{positive}" when its score reaches this.', positive=positive)]
    half = (judged.get("at_half") or {}).get("metrics", {})
    if threshold["value"] != 0.5 and all(value_of(half.get(key)) is not None for key in ("recall", "precision")):
        rates = {key: percent(half[key]["value"]) for key in ("recall", "precision")}
        advice.append(say("At 0.5 it would find {recall}, with {precision} of its flags right.", **rates))
    unsure = say("could be {span}", span=span(threshold)) if span(threshold) != NOTHING else None
    return Tile(say("Threshold"), number(threshold["value"]), unsure, [origin], advice=advice)


def in_plain_words(task: str, judged: Record, positive: object) -> str | None:
    """How often, or by how much, a model was wrong, and the bad end of the interval for that."""
    known = {key: each for key, each in judged["metrics"].items() if each["value"] is not None}
    if task == "regression" and "mae" in known:
        error, worst = known["mae"]["value"], known["mae"]["high"]
        return joined(
            say("Its predictions were off by {error} on average.", error=number(error)),
            None
            if worst is None
            else say("Allowing for chance, that could be as much as {worst}.", worst=number(worst)),
        )
    if task == "multiclass" and "accuracy" in known:
        right, worst = known["accuracy"]["value"], known["accuracy"]["low"]
        return joined(
            say("It named the right class for {share} of the rows.", share=percent(right)),
            None
            if worst is None
            else say("Allowing for chance, that could be as low as {worst}.", worst=percent(worst)),
        )
    if task != "binary" or "recall" not in known or "precision" not in judged["metrics"]:
        return None
    if "precision" not in known:
        return say('It flagged no rows at all, so it missed every "{positive}".', positive=positive)
    seen, low = ({key: percent(known[key][end]) for key in ("recall", "precision")} for end in ("value", "low"))
    return joined(
        say(
            'It found {recall} of the "{positive}" rows, and {precision} of the rows that it flagged were right.',
            positive=positive,
            **seen,
        ),
        None
        if NOTHING in low.values()
        else say("Allowing for chance, those could be as low as {recall} and {precision}.", **low),
    )


def perfect_score(metric: str) -> float | None:
    """The best value of a metric, if it has one."""
    record = METRICS[metric]
    end = record.perfect
    return end if math.isfinite(end) else None


def _gauge(metric: str, estimates: list[tuple[str, Record]]) -> Gauge:
    sign = 1 if METRICS[metric].higher_is_better else -1
    ends = [
        sorted(sign * each[end] for end in ("low", "value", "high") if each[end] is not None) for _, each in estimates
    ]
    worst, best = min(each[0] for each in ends), max(each[-1] for each in ends)
    perfect = perfect_score(metric)
    best = best if perfect is None else sign * perfect
    length = (best - worst) * 1.06 or 1

    def place(value: float) -> float:
        return round(100 - 100 * (best - value) / length, 2)

    bars = [
        Bar(label, measure(each["value"], metric), place(sign * each["value"]), place(own[0]), place(own[-1]))
        for (label, each), own in zip(estimates, ends, strict=True)
    ]
    return Gauge(bars, say("better") if perfect is None else say("perfect: {value}", value=number(perfect)))

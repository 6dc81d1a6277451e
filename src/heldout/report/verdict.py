"""The first screen of a report, which the terminal summary repeats: the answer, its figures and its caveats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report.words import number, percent, span, value_of

MOST_CONCERNS = 3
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
    """One headline figure."""

    title: str
    value: str
    beside: str | None = None
    notes: Sequence[str] = ()
    gauge: Gauge | None = None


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
        """Every serious finding, and as many warnings as leave the first screen short."""
        serious = having(self.findings, "critical")
        return serious + having(self.findings, "warning")[: max(0, MOST_CONCERNS - len(serious))]

    @property
    def others(self) -> Sequence[Record]:
        """The findings that are folded away. Results list theirs worst first."""
        return self.findings[len(self.concerns) :]

    @property
    def more(self) -> str | None:
        """What there is beyond `concerns`."""
        if not self.findings:
            return say("No check raised a finding. Checks cannot see every fault, such as how the rows were collected.")
        notes = len(having(self.others, "info"))
        if not self.concerns:
            return say("No check raised a warning. Notes: {notes}.", notes=notes)
        if notes < len(self.others):
            return say("More warnings: {warnings}. Notes: {notes}.", warnings=len(self.others) - notes, notes=notes)
        return say("Notes: {notes}.", notes=notes) if notes else None


def having(findings: Sequence[Record], severity: str) -> list[Record]:
    """The findings of one severity."""
    return [finding for finding in findings if finding["severity"] == severity]


def score_tile(title: str, metric: str, estimate: Record, baseline: Record | None) -> Tile:
    """A score with its interval, against the baseline's."""
    if estimate["value"] is None:
        return Tile(title, say("Undefined"), notes=[estimate["reason"]])
    notes = [METRICS[metric].meaning]
    estimates = [(say("This model"), estimate)]
    if baseline and baseline["value"] is not None:
        estimates.append((say("Baseline"), baseline))
        notes.append(say("The baseline is a guess that uses no columns."))
    return Tile(title, number(estimate["value"]), interval(estimate), notes, _gauge(metric, estimates))


def interval(estimate: Record) -> str:
    """How far an estimate may be off."""
    if estimate["low"] is None:
        return say("no interval could be given")
    if "range" in estimate["method"]:  # the spread of time windows, which makes no 95% claim
        return say("ranging from {span}", span=span(estimate))
    return say("95% interval {span}", span=span(estimate))


def threshold_tile(threshold: Record, positive: object) -> Tile:
    """The threshold, what to do with it and where it came from."""
    origin = say("Rule: {rule}.", rule=threshold["title"])
    if threshold["value"] is None:
        return Tile(say("Threshold"), say("Flag no rows"), notes=[origin])
    value = number(threshold["value"])
    use = say('Rows that score {value} or more are flagged as "{positive}".', value=value, positive=positive)
    unsure = say("could be {span}", span=span(threshold)) if threshold.get("low") is not None else None
    return Tile(say("Threshold"), value, unsure, [use, origin])


def in_plain_words(task: str, judged: Record, positive: object) -> str | None:
    """How often, or by how much, a model is wrong."""
    value = {key: value_of(estimate) for key, estimate in judged["metrics"].items()}
    if task == "regression" and value.get("mae") is not None:
        return say("Its predictions are off by {error} on average.", error=number(value["mae"]))
    if task == "multiclass" and value.get("accuracy") is not None:
        return say("It names the right class for {share} of rows.", share=percent(value["accuracy"]))
    if task != "binary" or value.get("recall") is None or "precision" not in value:
        return None
    if value["precision"] is None:
        return say('It flags no rows at all, so it misses every "{positive}".', positive=positive)
    return say(
        'It finds {recall} of the "{positive}" rows, and {precision} of the rows it flags really are "{positive}".',
        recall=percent(value["recall"]),
        precision=percent(value["precision"]),
        positive=positive,
    )


def _gauge(metric: str, estimates: list[tuple[str, Record]]) -> Gauge:
    record = METRICS[metric]
    sign = 1 if record.higher_is_better else -1
    ends = [
        sorted(sign * each[end] for end in ("low", "value", "high") if each[end] is not None) for _, each in estimates
    ]
    worst, best = min(each[0] for each in ends), max(each[-1] for each in ends)
    perfect = record.range[1 if record.higher_is_better else 0]
    bounded = abs(perfect) != float("inf") and record.higher_is_better is not None
    best = sign * perfect if bounded else best
    length = (best - worst) * 1.06 or 1

    def place(value: float) -> float:
        return round(100 - 100 * (best - value) / length, 2)

    bars = [
        Bar(label, number(each["value"]), place(sign * each["value"]), place(own[0]), place(own[-1]))
        for (label, each), own in zip(estimates, ends, strict=True)
    ]
    return Gauge(bars, say("perfect: {value}", value=number(perfect)) if bounded else say("better"))

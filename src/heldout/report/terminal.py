"""The short summary that a command prints. Users' text is only ever `Text`, never Rich markup."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from heldout.arrays import Record
from heldout.messages import listing, say, translate
from heldout.metrics.records import METRICS
from heldout.report.answers import verdict_of
from heldout.report.sections.comparison import difference_sentences, group_sentence, ranked
from heldout.report.sections.design import design_phrase
from heldout.report.sections.performance import leading_first
from heldout.report.verdict import Verdict, interval
from heldout.report.words import SEVERITY, joined, measure

if TYPE_CHECKING:
    from rich.console import Console

COLOURS = {"good": "green", "info": "cyan", "warning": "yellow", "critical": "red"}
MOST_REASONS, MOST_METRICS = 3, 8
# A cell may hold an escape sequence, which a terminal would obey.
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


def print_summary(console: "Console", kind: str, content: Record, language: str, out: Path | None) -> None:
    """Print the first screen of the report, and where the rest is."""
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    def text(message: str, style: str = "") -> Text:
        return Text(translate(message, language).translate(_VISIBLE), style)

    verdict = verdict_of(kind, content)
    lines = Table.grid(padding=(0, 2))
    lines.add_column(max_width=28, overflow="fold")
    lines.add_column(overflow="fold")
    for label, style, line in _lines(verdict, content):
        lines.add_row(text(label, style), text(line))
    screen = Group(
        text(verdict.subject, "dim"),
        Text(),
        text(verdict.question, "dim"),
        text(verdict.headline, f"bold {COLOURS[verdict.tone]}"),
        *([text(joined(*verdict.sentences))] if verdict.sentences else []),
        Text(),
        lines,
        Text(),
    )
    for segments in console.render_lines(screen, pad=False):
        trimmed = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        trimmed.rstrip()  # Rich pads every cell to its column's width
        console.print(trimmed, soft_wrap=True)
    if out is None:
        console.print(text(say("Add --out FOLDER for the full report with its charts."), "dim"), soft_wrap=True)
    else:
        console.print(text(say("Report: {path}", path=out / "report.html"), "bold"), soft_wrap=True)


def _lines(verdict: Verdict, content: Record) -> Iterator[tuple[str, str, str]]:
    for tile in verdict.tiles:
        yield tile.title, "bold", _figure(tile.value, tile.beside)
        if tile.advice:
            yield "", "", joined(*tile.advice)
        for bar in tile.gauge.bars[1:] if tile.gauge else ():
            yield bar.label, "bold", bar.text
    if "winner" in content:
        yield say("Validation"), "bold", _validation(content)
    if "models" in content:
        yield from _scores(content, [tile.title for tile in verdict.tiles])
        for place, line in enumerate(difference_sentences(content)):
            yield "" if place else say("Difference"), "bold", line
        if grouped := group_sentence(content):
            yield say("Groups"), "bold", grouped
    if content.get("task_reason"):
        yield say("Target"), "bold", joined(content["task_reason"], content.get("positive_reason"))
    for each in content.get("requirements", ()):
        label, tone = (say("Met"), "good") if each["met"] else (say("Not met"), "critical")
        yield label, f"bold {COLOURS[tone]}", each["message"]
    told = [finding["message"] for finding in verdict.concerns]
    for place, line in enumerate(line for line in _left_out(content) if line not in told):
        yield "" if place else say("Left out"), "bold", line
    for finding in verdict.concerns:
        severity = finding["severity"]
        yield SEVERITY[severity], f"bold {COLOURS[severity]}", joined(finding["message"], finding["remedy"])
    if verdict.more:
        yield say("Findings"), "bold", verdict.more


def _validation(content: Record) -> str:
    winner, metric = content["winner"], content["metric"]
    values = {"design": design_phrase(content["design"]), "score": measure(winner["validation"]["value"], metric)}
    if winner["train"] is None:
        return say("{design}: {score}", **values)
    return say("{design}: {score} (training: {train})", train=measure(winner["train"], metric), **values)


def _left_out(content: Record) -> Iterator[str]:
    """A line for each reason. Many reasons name their columns themselves."""
    reasons: dict[str, list[str]] = {}
    for column in content.get("columns", ()):
        if column.get("role") == "excluded":
            reasons.setdefault(column["reason"], []).append(column["name"])
    for reason, names in list(reasons.items())[:MOST_REASONS]:
        yield reason if f'"{names[0]}"' in reason else say("{names}: {reason}", names=listing(names), reason=reason)
    if rest := [name for names in list(reasons.values())[MOST_REASONS:] for name in names]:
        yield say("Also {names}; the report says why.", names=listing(rest))


def _scores(content: Record, told: list[str]) -> Iterator[tuple[str, str, str]]:
    """What `score` adds: the best model's other leading metrics, then the other models."""
    main, (best, *others) = content["metric"], ranked(content)
    metrics = list(leading_first(best["metrics"], main).items())
    if len(metrics) > MOST_METRICS:  # a short list is what --metric asked for, undefined ones included
        metrics = [(key, estimate) for key, estimate in metrics if estimate["value"] is not None][:MOST_METRICS]
    for key, estimate in metrics:
        if key != main and METRICS[key].title not in told:
            yield METRICS[key].title, "", _estimate(estimate, key)
    for model in others[:MOST_METRICS]:
        if main in model["metrics"]:
            label = say('{metric} of "{name}"', metric=METRICS[main].title, name=model["name"])
            yield label, "", _estimate(model["metrics"][main], main)


def _estimate(estimate: Record, metric: str) -> str:
    value = estimate["value"]
    return estimate["reason"] if value is None else _figure(measure(value, metric), interval(estimate, metric))


def _figure(value: str, remark: str | None) -> str:
    return say("{value} ({remark})", value=value, remark=remark) if remark else value

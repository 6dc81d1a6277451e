"""Which sections each command's report has, in which order."""

from collections.abc import Iterator
from dataclasses import replace

from heldout.arrays import Record
from heldout.messages import say
from heldout.report.blocks import Block, Section, section
from heldout.report.chart import Chart
from heldout.report.sections.binary import rule_curves
from heldout.report.sections.comparison import comparison_section, ranked
from heldout.report.sections.data import data_section
from heldout.report.sections.design import design_section
from heldout.report.sections.drift import drift_section
from heldout.report.sections.methods import methods_section
from heldout.report.sections.models import models_section
from heldout.report.sections.performance import (
    coverage_sentence,
    labels,
    performance_blocks,
    requirements_grid,
    slice_blocks,
    weakest_slices,
)
from heldout.report.sections.threshold import threshold_section

MOST_DETAILED = 3


def sections_of(kind: str, content: Record, details: Record) -> list[Section]:
    """The sections that have something to show."""
    first = section("requirements", say("Requirements"), [], [requirements_grid(content.get("requirements", []))])
    middle = {"run": _run, "score": _score, "explore": _explore, "drift": _drift}[kind](content, details)
    return [each for each in (first, *middle, methods_section(kind, content)) if each.blocks]


def _run(content: Record, details: Record) -> Iterator[Section]:
    test, metric = content["test"], content["metric"]
    blocks = performance_blocks(content, test, details["test"] if test else details["validation"], content["threshold"])
    if test:
        intro = say("Measured once, on {rows:,} rows that played no part in any choice.", rows=content["rows"]["test"])
        yield section("performance", say("Test"), [intro, coverage_sentence(test)], blocks)
    else:
        intro = say(
            "With no labelled test rows, these charts show the validation rows, which flatter the winner a little."
        )
        yield section("performance", say("Validation"), [intro], blocks)
    if content["task"] == "binary":
        intro = say("These are validation rows, so you can try thresholds freely: the test rows stay untouched.")
        own = threshold_section(content, details["validation"], labels(content), intro)
        yield replace(own, blocks=[*own.blocks, *rule_curves(details["validation"])]) if test else own
    yield models_section(content, details["fitted_curves"])
    yield section(
        "slices", say("Slices"), [], [*slice_blocks(test, metric), weakest_slices(content["weakest_slices"], metric)]
    )
    if content["drift"]:
        yield drift_section(content["drift"], say("Training rows"), say("Test rows"), brief=True)
    intro = say("Only the {rows:,} training rows are described here.", rows=content["rows"]["train"])
    yield data_section(content, details["profile"], intro)
    yield design_section(content, details["splits"])


def _score(content: Record, details: Record) -> Iterator[Section]:
    yield comparison_section(content, details)
    models = ranked(content)
    caution = say("A threshold picked here is scored on the rows that picked it, so confirm it on new rows.")
    for place, model in enumerate(models[:MOST_DETAILED], 1):
        data, suffix = details["models"][model["name"]], "" if place == 1 else f"_of_model_{place}"
        blocks = performance_blocks(content, model, data, model["threshold"]) + slice_blocks(model, content["metric"])
        title = model["name"] if len(models) > 1 else say("Performance")
        left = len(models) - place if place == MOST_DETAILED else 0
        rest = say("The metrics of the other {count:,} models are in result.json.", count=left) if left else None
        yield section(f"performance{suffix}", title, [rest], [_renamed(block, suffix) for block in blocks])
        if model["threshold"]:
            own = threshold_section(model, data, labels(content), caution, suffix)
            yield replace(own, title=say("Threshold of {name}", name=model["name"])) if len(models) > 1 else own


def _explore(content: Record, details: Record) -> Iterator[Section]:
    yield data_section(content, details["profile"])


def _drift(content: Record, _: Record) -> Iterator[Section]:
    yield drift_section(content, say("Reference rows"), say("Recent rows"), brief=False)


def _renamed(block: Block | None, suffix: str) -> Block | None:
    return replace(block, name=block.name + suffix) if isinstance(block, Chart) else block

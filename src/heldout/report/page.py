"""A result as one HTML file that needs no network."""

from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from heldout.arrays import Record
from heldout.messages import say, translate
from heldout.report.answers import verdict_of
from heldout.report.blocks import Explorer
from heldout.report.bundle import vega_bundle
from heldout.report.chart import plain
from heldout.report.drawing import THEME
from heldout.report.outline import sections_of
from heldout.report.words import OUTCOMES, SEVERITY
from heldout.version import VERSION

if TYPE_CHECKING:
    from jinja2 import Template

ASSETS = Path(__file__).parent / "assets"
LABELS = {
    "sections": say("Sections"),
    "concerns": say("What to know before you rely on this"),
    "worse": say("worse"),
    "numbers": say("Numbers"),
    "all": say("Show all rows"),
    "search": say("Filter rows"),
    "threshold": say("Threshold"),
    "outcomes": say("What happens to the rows, and what each outcome is worth to you"),
    "measures": say("At this threshold"),
    "flagged": say("Flagged"),
    "passed": say("Not flagged"),
    "payoff": say("Payoff"),
    "richest": say("Most profit at these payoffs"),
    "undefined": say("Undefined"),
    "apply": say("To apply this choice, add to the command:"),
    "footer": say("Made by heldout {version}. This file works offline and sends nothing anywhere.", version=VERSION),
}
PAYOFFS = {key: say("Payoff of one row: {outcome}", outcome=outcome) for key, outcome in OUTCOMES.items()}


def render_page(kind: str, content: Record, details: Record, language: str) -> str:
    """The report of a `run`, `score`, `explore` or `drift` result."""
    sections = sections_of(kind, content, details)
    explorers = [block for section in sections for block in section.blocks if isinstance(block, Explorer)]
    data = {
        "theme": THEME,
        "labels": LABELS,
        "charts": {chart.name: vars(chart) for section in sections for chart in section.charts()},
        "explorers": {each.name: {**each.data, "charts": [chart.name for chart in each.charts]} for each in explorers},
    }
    return _template().render(
        language=language,
        verdict=verdict_of(kind, content),
        sections=sections,
        labels=LABELS,
        severity=SEVERITY,
        outcomes=OUTCOMES,
        payoffs=PAYOFFS,
        data=plain(data, language),
        style=_asset("page.css"),
        script=_asset("page.js") + _asset("explorer.js"),
        bundle=vega_bundle(),
    )


def notebook_frame(page: str) -> str:
    """A page inside a sandboxed frame, so that its styles and scripts stay apart from a notebook's."""
    return (
        '<iframe title="heldout" sandbox="allow-scripts allow-downloads" style="width:100%;height:760px;border:0" '
        f'srcdoc="{escape(page)}"></iframe>'
    )


def _asset(name: str) -> str:
    return (ASSETS / name).read_text("utf-8")


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined, pass_context

    @pass_context
    def spoken(context: Any, value: Any) -> Any:
        return translate(value, context["language"])

    environment = Environment(
        autoescape=True, finalize=spoken, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(_asset("page.html"))

"""Numbers, estimates and fixed terms as a reader sees them."""

from collections.abc import Sequence
from typing import Any

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS

NOTHING = "–"
MOST_ROWS = 600  # of a table with a line per column
YEARS = (1000, 2200)  # what may be a year takes no comma
UNITS = {"mape": "%"}


def number(value: float | None, metric: str = "") -> str:
    """About three significant digits, never a perfect 1 by rounding, and the unit of `metric` if it has one."""
    return NOTHING if value is None else _digits(value) + UNITS.get(metric, "")


def _digits(value: float) -> str:
    value = float(f"{value:.12g}")  # beyond this lies rounding error
    size = abs(value)
    if size >= 1e12 or 0 < size < 0.01:
        return f"{value:.3g}"
    if size >= 1000 or value == int(value):
        return f"{value:.0f}" if YEARS[0] <= value < YEARS[1] else f"{value:,.0f}"
    decimals = 1 if size >= 100 else 2 if size >= 1 else 3
    while size < 1 and round(size, decimals) == 1:
        decimals += 1
    return f"{value:.{decimals}f}"


def measure(value: float | None, metric: str = "") -> str:
    """A score. A perfect one keeps its decimals, so that it does not read as a count or a rank."""
    text = number(value, metric)
    return f"{text}.000" if text == "1" else text


def percent(value: float | None) -> str:
    """A whole percentage, with decimals where rounding would claim none or all."""
    if value is None:
        return NOTHING
    decimals = 0
    while value not in (0, 1) and round(100 * value, decimals) in (0, 100) and decimals < 6:
        decimals += 1
    return f"{value:.{decimals}%}"


def directed(metric: str) -> str:
    """A metric's name and which way is better, as an axis title."""
    record = METRICS[metric]
    title = say("{metric}, {unit}", metric=record.title, unit=UNITS[metric]) if metric in UNITS else record.title
    if record.higher_is_better:
        return say("{metric} (higher is better)", metric=title)
    return say("{metric} (lower is better)", metric=title)


def count(value: float) -> str:
    """A number of rows, which weights can make fractional."""
    return f"{value:,.0f}" if value == int(value) else number(value)


def chance(value: float | None) -> str:
    """A p value."""
    return "< 0.001" if value is not None and value < 0.001 else number(value)


def span(estimate: Record | None, metric: str = "") -> str:
    """The ends of an interval."""
    if not estimate or estimate.get("low") is None or estimate.get("high") is None:
        return NOTHING
    return say("{low} to {high}", low=measure(estimate["low"], metric), high=measure(estimate["high"], metric))


def cited(estimate: Record, metric: str) -> str:
    """An estimate with its interval and the method behind it."""
    value = measure(estimate["value"], metric)
    if estimate["low"] is None:
        return value
    values = {"value": value, "span": span(estimate, metric), "method": estimate["method"]}
    if "range" in estimate["method"]:
        return say("{value} ({span}; {method})", **values)
    return say("{value} (95% interval {span}; {method})", **values)


def value_of(estimate: Record | float | None) -> Any:
    """The number in an estimate, or None."""
    return estimate.get("value") if isinstance(estimate, dict) else estimate


def shown(count: int, items: Sequence[Any]) -> str | None:
    """Say so when only the first `count` items are shown."""
    if len(items) <= count:
        return None
    return say("The first {count:,} of {total:,} are shown; result.json has them all.", count=count, total=len(items))


def table_name(source: str) -> str:
    """A file's name, or the words that stand in for one where the table came from Python."""
    unnamed = say("the table")
    return unnamed if source == unnamed else source


def joined(*sentences: str | None) -> str:
    """Whole sentences one after another, still translatable."""
    first, *rest = (sentence for sentence in sentences if sentence)
    return say("{first} {rest}", first=first, rest=joined(*rest)) if rest else first


SEVERITY = {"critical": say("Serious"), "warning": say("Warning"), "info": say("Note")}
OUTCOMES = {
    "tp": say("Found"),
    "fn": say("Missed (type II error)"),
    "fp": say("False alarm (type I error)"),
    "tn": say("Rightly left alone"),
}
TYPES = {
    "number": say("number"),
    "category": say("category"),
    "boolean": say("yes or no"),
    "date": say("date"),
    "text": say("text"),
}

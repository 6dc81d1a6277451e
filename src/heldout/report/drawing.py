"""Small pieces of Vega-Lite, as plain dicts because importing Altair takes longer than the whole page may.

Field names are always ours: Vega reads `a.b` as a path. Users' text goes in data values, scale domains and axis titles.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from heldout.arrays import Record
from heldout.report.words import YEARS

# Okabe and Ito's colours, told apart under each kind of colour-blindness. page.css swaps some of them in dark mode.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
INK, MUTED, GREY, RULE, PAPER = "#1b2430", "#566171", "#98a2b0", "#e3e7ec", "#ffffff"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED)
DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 3], [1, 4])
SHAPES = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down")

_TEXT = {"labelColor": MUTED, "labelFontSize": 12, "titleColor": MUTED, "titleFontSize": 12, "titleFontWeight": 500}
THEME: Record = {
    "aria": False,  # the page describes each chart by its sentence and its table
    "font": "-apple-system, Segoe UI, Roboto, Liberation Sans, Malgun Gothic, Noto Sans CJK KR, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "offset": 12},
    "axis": {**_TEXT, "gridColor": RULE, "domain": False, "ticks": False, "labelPadding": 6, "titlePadding": 10},
    "axisQuantitative": {"tickCount": 5},
    "axisTemporal": {"tickCount": 5},
    "axisX": {"labelAngle": 0, "labelSeparation": 6},
    "axisY": {"labelLimit": 280},
    "legend": {**_TEXT, "orient": "top", "title": None, "labelLimit": 260, "offset": 10, "symbolOpacity": 1},
    "mark": {"color": BLUE},
    "rule": {"color": BLUE},
    "line": {"strokeWidth": 2.2, "strokeJoin": "round"},
    "point": {"filled": True, "size": 70, "opacity": 1},
    "text": {"color": INK, "fontSize": 12},
}


def rows_of(columns: Mapping[str, Sequence[Any]], **constant: Any) -> list[Record]:
    """Parallel lists as rows, each with the `constant` fields too."""
    return [dict(zip(columns, values, strict=True), **constant) for values in zip(*columns.values(), strict=True)]


def mark(kind: str, style: Record | None = None, where: str | None = None, /, **encoding: Any) -> Record:
    """One layer. `where` is a Vega expression that picks its rows."""
    tooltip = None if kind == "line" else {"content": "data"}  # a line knows only its first row
    layer: Record = {"mark": {"type": kind, "tooltip": tooltip, **(style or {})}, "encoding": encoding}
    return {**layer, "transform": [{"filter": where}]} if where else layer


def layers(*parts: Record, **rest: Any) -> Record:
    """Layers on shared axes, first at the back."""
    return {"layer": list(parts), **rest}


def field(name: str) -> Record:
    """A channel whose scale and axis another channel has set."""
    return {"field": name}


def amount(name: str, title: str | None, axis: Record | None = None, **scale: Any) -> Record:
    """A position on a scale of numbers. It never stacks: Vega's stacking fails on a label such as "constructor"."""
    axis = {"title": title, **(axis or {})}
    return {"field": name, "type": "quantitative", "stack": None, "axis": axis, "scale": scale}


def years(values: Iterable[float | None]) -> Record:
    """Axis settings for values that may be years: whole ticks and no comma. Other values need none."""
    known = [value for value in values if value is not None]
    if known and YEARS[0] <= min(known) <= max(known) - 1 and max(known) < YEARS[1]:
        return {"format": "d", "tickMinStep": 1}
    return {}


def share(name: str, title: str | None, **scale: Any) -> Record:
    """A position from 0% to 100%, unless `scale` says otherwise."""
    return amount(name, title, {"format": "~%"}, **(scale or {"domain": [0, 1]}))


def names(name: str, title: str | None = None, **axis: Any) -> Record:
    """A position among labels, in the order of the rows."""
    return {"field": name, "type": "nominal", "sort": None, "axis": {"title": title, **axis}}


def keyed(name: str, labels: Iterable[str], looks: Sequence[Any] = PALETTE) -> Record:
    """A colour, dash or shape for each label, with a legend."""
    domain = list(labels)
    return {"field": name, "type": "nominal", "scale": {"domain": domain, "range": list(looks[: len(domain)])}}


def lines(name: str, labels: Iterable[str], colours: Sequence[str] = PALETTE) -> Record:
    """Channels that tell lines apart by dash as well as colour, for grey print."""
    domain = list(labels)
    if len(domain) == 1:
        return {}
    legend = {"legend": {"symbolType": "stroke", "symbolSize": 400, "symbolStrokeWidth": 2.2}}
    return {"color": keyed(name, domain, colours) | legend, "strokeDash": keyed(name, domain, DASHES) | legend}


def guide(shape: str, rows: list[Record], style: Record | None = None, **channels: str) -> Record:
    """A dashed reference line with rows of its own, which are no part of the chart's data."""
    look = {"color": GREY, "strokeDash": [4, 4], "strokeWidth": 1.3, "tooltip": None, **(style or {})}
    encoding = {channel: {"field": name, "type": "quantitative"} for channel, name in channels.items()}
    return {"data": {"values": rows}, "mark": {"type": shape, **look}, "encoding": encoding}


def level(channel: str, value: float, **style: Any) -> Record:
    """A reference line across the chart at one value of `channel`, x or y."""
    return guide("rule", [{"at": value}], style, **{channel: "at"})


def diagonal(low: float = 0, high: float = 1) -> Record:
    """The line on which x equals y."""
    return guide("line", [{"at": low}, {"at": high}], x="at", y="at")


def bands(count: int, step: int = 24) -> Record:
    """The height of a chart with one band per label."""
    return {"height": max(count * step, min(count * 36, 150), 60)}


def panels(parts: Sequence[Record], margin: int) -> Record:
    """Small charts side by side. The page fits them to its width, and allows `margin` for each one's axis."""
    sized = [{"width": 200, **part} for part in parts]
    return {"concat": sized, "columns": 3, "spacing": 22, "align": "each", "usermeta": {"margin": margin}}


def panel(place: int, title: str, height: int, *parts: Record) -> Record:
    """A small chart of the rows whose field "panel" is `place`."""
    heading = {"text": title, "fontSize": 12.5, "offset": 6, "frame": "group", "limit": 200}
    return layers(*parts, title=heading, height=height, transform=[{"filter": f"datum.panel === {place}"}])


def curves(tables: Mapping[str, Record], x: Record, y: Record) -> tuple[list[Record], Record]:
    """The rows and the layer of several named curves, each drawn in the order of its points."""
    rows = [
        {"name": name, "step": step, **row}
        for name, table in tables.items()
        for step, row in enumerate(rows_of({key: table[key] for key in (x["field"], y["field"])}))
    ]
    return rows, mark("line", x=x, y=y, order=field("step"), **lines("name", tables))


def bins(histogram: Record, **constant: Any) -> list[Record]:
    """A histogram's edges and counts as rows."""
    edges = histogram["edges"]
    return rows_of({"start": edges[:-1], "end": edges[1:], "rows": histogram["counts"]}, **constant)


def middle_half(rows: list[Record]) -> tuple[float, float]:
    """The ends of the run of `bins` that holds the middle half of the rows."""
    running = list(accumulate(row["rows"] for row in rows))
    first, last = (rows[bisect_left(running, part * running[-1])] for part in (0.25, 0.75))
    return first["start"], last["end"]


def columns(x: Record, y: Record, where: str | None = None, **style: Any) -> Record:
    """The layer that draws the rows of `bins`."""
    look = {"stroke": PAPER, "strokeWidth": 0.5, **style}
    return mark("rect", look, where, x=x, x2=field("end"), y=y, y2={"datum": 0})


def bars(value: Record, label: Record, count: int, step: int = 22, **encoding: Any) -> Record:
    """A bar for each of `count` labels."""
    return {
        **mark("bar", {"height": {"band": 0.62}, "cornerRadiusEnd": 2}, x=value, y=label, **encoding),
        **bands(count, step),
    }


def intervals(title: str, label: str, count: int, reference: float | None) -> Record:
    """A point with its interval for each label, from the fields value, low and high."""
    x, y = amount("value", title, zero=False), names(label, grid=True)
    return layers(
        *([] if reference is None else [level("x", reference)]),
        mark("rule", {"strokeWidth": 2.5, "opacity": 0.5}, x={**x, "field": "low"}, x2=field("high"), y=y),
        mark("point", {"size": 100}, x=x, y=y),
        **bands(count, 26),
    )

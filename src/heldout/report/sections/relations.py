"""Charts of how columns go together."""

from itertools import combinations

from heldout.arrays import Record
from heldout.messages import say
from heldout.report import drawing as draw
from heldout.report.chart import Chart
from heldout.report.words import joined

MOST_BARS, MOST_PAIRED, FEW_COLUMNS = 12, 4, 8
COLUMN, FIRST, SECOND = say("Column"), say("First column"), say("Second column")


def association_chart(records: list[Record], target: str) -> Chart | None:
    """How much each column alone says about the target."""
    related = [each for each in records if each["association"] is not None and each["name"] != target]
    best = sorted(related, key=lambda each: -each["association"])[:MOST_BARS]
    if not best:
        return None
    rows = [{"column": each["name"], "association": each["association"]} for each in best]
    link = say("Link to the target (0 is none, 1 is perfect)")
    caption = say(
        'Taken alone, "{column}" says the most about "{target}", at {value:.2f}.',
        column=rows[0]["column"],
        target=target,
        value=rows[0]["association"],
    )
    drawing = draw.bars(draw.amount("association", link, domain=[0, 1]), draw.names("column"), len(rows), 20)
    return Chart(
        "association", say("Links to the target"), caption, {"column": COLUMN, "association": link}, rows, drawing
    )


def correlation_chart(matrix: Record) -> Chart | None:
    """The lower half of the correlation matrix."""
    names = matrix["columns"]
    rows = [
        {"first": names[first], "second": names[second], "correlation": value}
        for first, second in combinations(range(len(names)), 2)
        if (value := matrix["values"][second][first]) is not None
    ]
    if not rows:
        return None
    few, signs = len(names) <= FEW_COLUMNS, (say("Rise together"), say("One rises as the other falls"))
    rows = [{**row, "sign": signs[row["correlation"] < 0]} for row in rows]
    at = {
        "x": {
            **draw.names("first", labelAngle=-40 if few else -90, labelLimit=140, labelOverlap=not few),
            "scale": {"domain": names[:-1]},
        },
        "y": {**draw.names("second"), "scale": {"domain": names[1:]}},
    }
    scale = {"domain": [0, 1], "range": [0.03, 0.7]}
    shade = {"field": "strength", "type": "quantitative", "scale": scale, "legend": None}
    colour = draw.keyed("sign", signs, (draw.BLUE, draw.RED))
    parts = [draw.mark("rect", {"stroke": draw.PAPER, "strokeWidth": 1.5}, fill=colour, fillOpacity=shade, **at)]
    # Where numbers do not fit, a minus sign still tells the two directions apart in grey print.
    text = f"width / {len(names)} > 30 ? format(datum.correlation, '.2f') : datum.correlation < 0 ? '−' : ''"
    parts.append(
        draw.mark("text", {"fontSize": 11, "text": {"expr": text}}, None if few else "datum.strength >= 0.25", **at)
    )
    drawing = draw.layers(
        *parts,
        transform=[{"calculate": "abs(datum.correlation)", "as": "strength"}],
        height=(len(names) - 1) * (30 if few else 20),
    )
    top = max(rows, key=lambda row: abs(row["correlation"]))
    caption = say(
        'Stronger colour is a stronger link. The closest pair is "{first}" and "{second}", at {value:.2f}.',
        first=top["first"],
        second=top["second"],
        value=top["correlation"],
    )
    fields = {"first": FIRST, "second": SECOND, "correlation": say("Correlation")}
    return Chart("correlation", say("Correlations"), caption, fields, rows, drawing, wide=not few)


def scatter_chart(points: Record, target: str, numeric: bool, pairs: dict[frozenset[str], float]) -> Chart | None:
    """A numeric target against its closest column; otherwise the first two columns, with the classes told apart."""
    columns = list(points["columns"].items())
    axes = [*columns[:1], (target, points["target"])] if numeric else columns[:2]
    if len(axes) < 2:
        return None
    (across, xs), (up, ys) = axes
    classes, look = _classes(points, numeric)
    rows = [row for row in draw.rows_of({"x": xs, "y": ys, **classes}) if None not in (row["x"], row["y"])]
    x, y = draw.amount("x", across, draw.years(xs), zero=False), draw.amount("y", up, draw.years(ys), zero=False)
    caption = say('"{y}" against "{x}" for {count:,} of the rows.', x=across, y=up, count=len(rows))
    fields = {"x": across, "y": up, **({"label": target} if classes else {})}
    drawing = draw.mark("point", {"size": 30, "opacity": 0.6}, x=x, y=y, **look)
    return (
        Chart(
            "scatter",
            say("Scatter plot"),
            joined(caption, _closest([across, up], pairs), _apart(look)),
            fields,
            rows,
            drawing,
        )
        if rows
        else None
    )


def pair_chart(points: Record, target: str, numeric: bool, pairs: dict[frozenset[str], float]) -> Chart | None:
    """Every pair among the first few columns of numbers."""
    names = list(points["columns"])[:MOST_PAIRED]
    if len(names) < 3:
        return None
    classes, look = _classes(points, numeric)
    fields = {f"column_{place}": name for place, name in enumerate(names, 1)}
    rows = draw.rows_of({key: points["columns"][name] for key, name in fields.items()} | classes)
    small = {key: {"tickCount": 3, "titleLimit": 150, **draw.years(row[key] for row in rows)} for key in fields}
    panels = [
        {
            **draw.mark(
                "point",
                {"size": 14, "opacity": 0.55},
                x=draw.amount(across, fields[across], small[across], zero=False),
                y=draw.amount(up, fields[up], small[up], zero=False),
                **look,
            ),
            "height": 150,
        }
        for across, up in combinations(fields, 2)
    ]
    caption = say(
        'Every pair among "{first}" and {others} other columns, for {count:,} of the rows.',
        first=names[0],
        others=len(names) - 1,
        count=len(rows),
    )
    drawing = draw.panels(panels, 76)
    headings = {**fields, **({"label": target} if classes else {})}
    return Chart("pairs", say("Pair plot"), joined(caption, _closest(names, pairs)), headings, rows, drawing, wide=True)


def correlations(records: list[Record], matrix: Record, target: str) -> dict[frozenset[str], float]:
    """Every correlation that the profile holds, by its pair of names."""
    names = matrix["columns"]
    pairs = {frozenset((names[a], names[b])): matrix["values"][a][b] for a, b in combinations(range(len(names)), 2)}
    pairs |= {frozenset((record["name"], target)): record["correlation"] for record in records if target}
    return {pair: value for pair, value in pairs.items() if value is not None}


def _closest(names: list[str], pairs: dict[frozenset[str], float]) -> str | None:
    known = [(pairs[key], a, b) for a, b in combinations(names, 2) if (key := frozenset((a, b))) in pairs]
    if not known:
        return None
    value, first, second = max(known, key=lambda each: abs(each[0]))
    if len(names) == 2:
        return say("Their correlation is {value:.2f}.", value=value)
    return say(
        '"{first}" and "{second}" go together most, with a correlation of {value:.2f}.',
        first=first,
        second=second,
        value=value,
    )


def _classes(points: Record, numeric: bool) -> tuple[Record, Record]:
    """Each point's class, and the channels that show it, unless there are more classes than colours."""
    labels = [] if numeric else [str(label) for label in points["target"] or ()]
    distinct = sorted(set(labels))
    if not 0 < len(distinct) <= len(draw.PALETTE):
        return {}, {}
    return {"label": labels}, {
        "color": draw.keyed("label", distinct),
        "shape": draw.keyed("label", distinct, draw.SHAPES),
    }


def _apart(look: Record) -> str | None:
    return say("The further apart the classes lie, the easier they are to predict.") if look else None

"""Charts of one column at a time."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.report import drawing as draw
from heldout.report.chart import Chart
from heldout.report.words import count, joined, number, percent

MOST_PANELS, MOST_LEVELS, MOST_CLASSES, MOST_BARS = 8, 6, 50, 15
COLUMN, ROWS, VALUE = say("Column"), say("Rows"), say("Value")
BINS = {"start": say("From"), "end": say("To"), "rows": ROWS}


def target_chart(column: Record) -> Chart:
    """The classes' sizes, or the histogram of a numeric target."""
    title = say('The target, "{column}"', column=column["name"])
    if "levels" not in column:
        rows, box = draw.bins(column["histogram"]), column["box"]
        x = draw.amount("start", column["name"], {"grid": False, **_ticks(column)}, zero=False)
        drawing = draw.columns(x, draw.amount("rows", ROWS))
        values = {key: number(box[key]) for key in ("q1", "median", "q3")}
        caption = say("The median is {median}, and half of the rows lie between {q1} and {q3}.", **values)
        return Chart("target", title, joined(caption, _beyond([column])), BINS, rows, drawing)
    levels = sorted(_levels(column), key=lambda row: -row["rows"])
    rows = levels[:MOST_CLASSES]
    caption = say(
        '"{most}" makes up {largest} of the rows, and "{least}" {smallest}.',
        most=levels[0]["value"],
        largest=percent(levels[0]["share"]),
        least=levels[-1]["value"],
        smallest=percent(levels[-1]["share"]),
    )
    step = 24 if len(rows) < 15 else 15
    drawing = draw.bars(draw.amount("rows", ROWS), draw.names("value"), len(rows), step)
    return Chart("target", title, caption, {"value": say("Class"), "rows": ROWS, "share": say("Share")}, rows, drawing)


def missing_chart(records: list[Record]) -> Chart | None:
    """The columns with the most blanks."""
    holed = sorted((record for record in records if record["missing"]), key=lambda record: -record["missing"])
    if not holed:
        return None
    rows = [
        {"column": each["name"], "rows": each["missing"], "share": each["missing_share"]} for each in holed[:MOST_BARS]
    ]
    caption = say(
        'Columns with blanks: {count:,} of {total:,}. "{column}" has the most, in {share} of its rows.',
        count=len(holed),
        total=len(records),
        column=rows[0]["column"],
        share=percent(rows[0]["share"]),
    )
    missing = say("Share of rows that are blank")
    drawing = draw.bars(draw.share("share", missing, zero=True), draw.names("column"), len(rows), 20)
    return Chart(
        "missing", say("Missing values"), caption, {"column": COLUMN, "rows": ROWS, "share": missing}, rows, drawing
    )


def histograms(drawn: list[Record]) -> Chart | None:
    """Histograms with a smoothed density over each."""
    columns = [column for column in drawn if column["type"] == "number"][:MOST_PANELS]
    if not columns:
        return None
    y = draw.amount("rows", None, {"tickCount": 3, "minExtent": 36})
    rows, panels = [], []
    for place, column in enumerate(columns):
        x = draw.amount("start", None, {"grid": False, "tickCount": 4, **_ticks(column)}, zero=False, nice=False)
        bars = draw.columns(x, y, "isValid(datum.end)", color=draw.SKY, opacity=0.75)
        line = draw.mark("line", {"strokeWidth": 1.6}, "isValid(datum.density)", x=x, y={**y, "field": "density"})
        own = {"column": column["name"], "panel": place}
        rows += draw.bins(column["histogram"], **own) + draw.rows_of(_density(column), **own)
        panels.append(draw.panel(place, column["name"], 100, bars, *([line] if column["density"] else [])))
    caption = say(
        'Bars count rows and the line is their smoothed density. Half of "{column}" lies between {low} and {high}.',
        column=columns[0]["name"],
        low=number(columns[0]["box"]["q1"]),
        high=number(columns[0]["box"]["q3"]),
    )
    fields = {"column": COLUMN, **BINS, "density": say("Density, in rows per bar")}
    title = say("Histograms and densities")
    return Chart(
        "histograms",
        title,
        joined(caption, _beyond(columns)),
        fields,
        rows,
        draw.panels(panels, 46),
        wide=True,
    )


def _ticks(column: Record) -> Record:
    return draw.years(column["histogram"]["edges"])


def _box(column: Record) -> list[Record]:
    def at(name: str) -> Record:
        return draw.amount(name, None, {"tickCount": 4, **_ticks(column)}, zero=False)

    dots = draw.mark("point", {"color": draw.RED, "size": 22, "opacity": 0.6}, x=at("outlier"))
    return [
        draw.mark("rule", {"color": draw.MUTED}, x=at("low"), x2=draw.field("high")),
        draw.mark("bar", {"color": draw.SKY, "size": 18}, x=at("q1"), x2=draw.field("q3")),
        draw.mark("tick", {"color": draw.INK, "size": 18, "thickness": 2, "opacity": 1}, x=at("median")),
        *([dots] if column["box"]["outliers"] else []),
    ]


def box_plots(drawn: list[Record], records: list[Record]) -> Chart | None:
    """The middle half, the whiskers and some outliers of each column of numbers."""
    spread = (each for each in drawn if each["type"] == "number" and each["box"]["q1"] < each["box"]["q3"])
    columns = list(spread)[:MOST_PANELS]
    if not columns:
        return None
    parts = {"low": say("Lower whisker"), "q1": say("Lower quartile"), "median": say("Median")}
    parts |= {"q3": say("Upper quartile"), "high": say("Upper whisker")}
    rows, panels = [], []
    for place, column in enumerate(columns):
        own, outliers = {"column": column["name"], "panel": place}, column["box"]["outliers"]
        rows += [own | {key: column["box"][key] for key in parts}, *draw.rows_of({"outlier": outliers}, **own)]
        panels.append(draw.panel(place, column["name"], 30, *_box(column)))
    names = {column["name"] for column in columns}
    worst = max((each for each in records if each["name"] in names), key=lambda each: each["outliers"]["boxplot"])
    caption = say("A box holds the middle half of the rows. None of these columns has an outlier.")
    if worst["outliers"]["boxplot"]:
        caption = say(
            'A box holds the middle half of the rows. "{column}" has the most outliers, {count}; dots show a few.',
            column=worst["name"],
            count=count(worst["outliers"]["boxplot"]),
        )
    fields = {"column": COLUMN, **parts, "outlier": say("Outlier")}
    return Chart("box_plots", say("Box plots"), caption, fields, rows, draw.panels(panels, 10), wide=True)


def categories(drawn: list[Record]) -> Chart | None:
    """The commonest values of each column of labels. A value that one row alone has could identify it."""
    columns = [each for each in drawn if "levels" in each and max(each["levels"]["counts"], default=0) > 1][
        :MOST_PANELS
    ]
    if not columns:
        return None
    common = [[row for row in _levels(column)[:MOST_LEVELS] if row["rows"] > 1] for column in columns]
    rows = [{**row, "panel": place} for place, levels in enumerate(common) for row in levels]
    bars = draw.mark(
        "bar",
        {"height": {"band": 0.7}, "color": draw.SKY},
        x=draw.amount("share", None, {"format": "~%", "tickCount": 3}),
        y=draw.names("value", labelLimit=110, minExtent=116),
    )
    top = max(rows, key=lambda row: row["share"])
    caption = say(
        'Of these columns, "{column}" is the most one-sided: {share} of its values are "{value}".',
        column=top["column"],
        share=percent(top["share"]),
        value=top["value"],
    )
    fields = {"column": COLUMN, "value": VALUE, "rows": ROWS, "share": say("Share")}
    panels = [draw.panel(place, own[0]["column"], 18 * len(own), bars) for place, own in enumerate(common)]
    drawing = draw.panels(panels, 120)
    return Chart("categories", say("Commonest values"), caption, fields, rows, drawing, wide=True)


def _levels(column: Record) -> list[Record]:
    levels = column["levels"]
    total = sum(levels["counts"]) + levels["other"]
    return [
        {"column": column["name"], "value": str(label), "rows": rows, "share": rows / total}
        for label, rows in zip(levels["labels"], levels["counts"], strict=True)
    ]


def _density(column: Record) -> Record:
    """The density in the histogram's units."""
    edges, counts = column["histogram"]["edges"], column["histogram"]["counts"]
    scale, curve = sum(counts) * (edges[1] - edges[0]), column["density"] or {"x": [], "y": []}
    return {"start": curve["x"], "density": [scale * y for y in curve["y"]]}


def _beyond(columns: list[Record]) -> str | None:
    far = sum(column["histogram"].get("beyond", 0) for column in columns)
    return say("Values too far out to draw: {count:,}.", count=far) if far else None

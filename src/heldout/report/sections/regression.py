"""Charts of predicted numbers."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Block, Grid
from heldout.report.chart import Chart
from heldout.report.words import joined, number, percent, value_of

TRUTH, PREDICTED, RESIDUAL = say("Truth"), say("Predicted"), say("Truth minus prediction")
FIELDS = {"truth": TRUTH, "predicted": PREDICTED, "residual": RESIDUAL}


def regression_blocks(judged: Record | None, data: Record, target: str) -> list[Block | None]:
    """`judged` holds the metrics of the rows behind `data`, where they were computed."""
    points = draw.rows_of(data["points"])
    metrics = judged["metrics"] if judged else {}
    return [
        _against_truth(points, target),
        _residuals(points, target),
        _spread(data["residuals"], value_of(metrics.get("median_absolute_error"))),
        _largest(data["largest_errors"]),
        _over_time(data["over_time"], data["time_is_date"]) if data["over_time"] else None,
    ]


def _dots(points: list[Record], x: Record, y: Record) -> Record:
    return draw.mark("point", {"size": 26, "opacity": 0.35 if len(points) > 300 else 0.65}, x=x, y=y)


def _against_truth(points: list[Record], target: str) -> Chart:
    truths = [point["truth"] for point in points]
    guesses = [point["predicted"] for point in points]
    ends = [min(*truths, *guesses), max(*truths, *guesses)]
    x = draw.amount("predicted", say('Predicted "{target}"', target=target), draw.years(ends), domain=ends)
    y = draw.amount("truth", say('True "{target}"', target=target), draw.years(ends), domain=ends)
    caption = say(
        "Perfect predictions would lie on the dashed line. In the {count:,} rows drawn, the truth runs from {low} "
        "to {high} and the predictions from {lowest} to {highest}.",
        count=len(points),
        low=number(min(truths)),
        high=number(max(truths)),
        lowest=number(min(guesses)),
        highest=number(max(guesses)),
    )
    drawing = draw.layers(_dots(points, x, y), draw.diagonal(*ends), height=300)
    return Chart("predicted", say("Predicted against actual"), caption, FIELDS, points, drawing)


def _residuals(points: list[Record], target: str) -> Chart:
    ticks = draw.years(point["predicted"] for point in points)
    x = draw.amount("predicted", say('Predicted "{target}"', target=target), ticks, zero=False)
    drawing = draw.layers(_dots(points, x, draw.amount("residual", RESIDUAL)), draw.level("y", 0), height=300)
    caption = say(
        "The prediction was too low for {share} of the rows drawn (above the line). "
        "A curve or a funnel would mean that errors depend on the size of the prediction.",
        share=percent(sum(point["residual"] > 0 for point in points) / len(points)),
    )
    signs = say("Bias is prediction minus truth, so its sign is the opposite of this chart's.")
    return Chart("residuals", say("Residuals"), joined(caption, signs), FIELDS, points, drawing)


def _spread(histogram: Record, median: float | None) -> Chart:
    rows = draw.bins(histogram)
    x, y = draw.amount("start", RESIDUAL, {"grid": False}), draw.amount("rows", say("Rows"))
    if median is None:
        low, high = map(number, draw.middle_half(rows))
        caption = say("The middle half of the errors lie between {low} and {high}.", low=low, high=high)
    else:
        caption = say("Half of the predictions are within {value} of the truth.", value=number(median))
    fields = {"start": say("From"), "end": say("To"), "rows": say("Rows")}
    drawing = draw.layers(draw.columns(x, y), draw.level("x", 0, color=draw.INK), height=320)
    return Chart("errors", say("How large the errors are"), caption, fields, rows, drawing)


def _largest(errors: list[Record]) -> Grid:
    rows = [[str(each["row"]), *(number(each[key]) for key in FIELDS)] for each in errors]
    note = say("Rows are counted from 0, without the header. Check them for mistakes in the data.")
    return Grid(say("The largest errors"), [say("Row"), *FIELDS.values()], rows, (1, 2, 3), note, wide=False)


def _over_time(table: Record, dated: bool) -> Chart:
    measures = {key: METRICS[key].title for key in ("mae", "bias")}
    rows = [
        row
        for key, title in measures.items()
        for row in draw.rows_of({"time": table["time"], "value": table[key], "rows": table["rows"]}, measure=title)
    ]
    x = draw.amount("time", say("Time"), {"format": "~f", **({} if dated else draw.years(table["time"]))}, zero=False)
    if dated:
        hours = len({time[:10] for time in table["time"]}) <= 3
        x = {
            "field": "time",
            "type": "temporal",
            "axis": {"title": None, "format": "%m-%d %H:%M" if hours else "%Y-%m-%d"},
        }
    line = draw.mark("line", x=x, y=draw.amount("value", say("Error")), **draw.lines("measure", measures.values()))
    worst = max(range(len(table["mae"])), key=table["mae"].__getitem__)
    caption = say(
        "The mean error starts at {first}, ends at {last} and peaks at {peak} around {time}. "
        "Bias above 0 means that predictions ran too high.",
        first=number(table["mae"][0]),
        last=number(table["mae"][-1]),
        peak=number(table["mae"][worst]),
        time=table["time"][worst][:10] if dated else f"{table['time'][worst]:.10g}",
    )
    fields = {"time": say("Time"), "measure": say("Metric"), "value": say("Value"), "rows": say("Rows")}
    drawing = draw.layers(draw.level("y", 0), line, height=220)
    return Chart("error_over_time", say("Error over time"), caption, fields, rows, drawing, wide=True)

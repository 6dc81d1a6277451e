"""How good one model's predictions are: its charts, its metrics and its slices."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Block, Cell, Grid
from heldout.report.chart import Chart
from heldout.report.sections.binary import binary_charts
from heldout.report.sections.multiclass import multiclass_blocks
from heldout.report.sections.regression import regression_blocks
from heldout.report.words import count, directed, measure, number, percent, span, value_of

MOST_SLICED = 6
FAMILIAR = ("recall", "specificity", "precision", "balanced_accuracy", "mape")
SEGMENT, ROWS = say("Segment"), say("Rows")


def labels(content: Record) -> list[str]:
    """The classes as text; of two, the positive one is last."""
    return [str(label) for label in content["classes"]]


def performance_blocks(
    content: Record, judged: Record | None, data: Record, chosen: Record | None
) -> list[Block | None]:
    """The charts that suit the task, then every metric."""
    charts: list[Block | None]
    if content["task"] == "binary":
        charts = [*binary_charts(judged, data, labels(content), chosen)]
    elif content["task"] == "multiclass":
        charts = multiclass_blocks(judged, data)
    else:
        charts = regression_blocks(judged, data, content["target"])
    return [*charts, _metrics(judged, content["metric"]) if judged else None]


def leading_first(metrics: Record, main: str) -> Record:
    """The main metric, then the well-known ones, then the rest."""
    order = sorted(metrics, key=lambda key: (key != main, not (METRICS[key].headline or key in FAMILIAR)))
    return {key: metrics[key] for key in order}


def _metrics(judged: Record, main: str) -> Grid:
    half, metrics = (judged.get("at_half") or {}).get("metrics"), leading_first(judged["metrics"], main)
    remarks = {key: [*filter(None, (each["method"], each.get("note")))] for key, each in metrics.items()}
    footnotes = list(dict.fromkeys(remark for own in remarks.values() for remark in own))
    rows = [
        [
            METRICS[key].title,
            measure(estimate["value"], key),
            Cell(span(estimate, key), footnotes=[footnotes.index(remark) + 1 for remark in remarks[key]]),
            *([number(value_of(half[key])) if key in half else ""] if half else []),
            Cell(METRICS[key].meaning, estimate.get("reason")),
        ]
        for key, estimate in metrics.items()
    ]
    head = [say("Metric"), say("Value"), say("95% interval"), *([say("At threshold 0.5")] if half else [])]
    title = say("Every metric, and what it means")
    return Grid(title, [*head, say("What it means")], rows, range(1, len(head)), footnotes=footnotes)


def coverage_sentence(test: Record) -> str | None:
    """Whether the bounds that `predict --interval` gives held on the test rows."""
    if not test.get("coverage"):
        return None
    level, covered = percent(test["coverage"]["level"]), percent(test["coverage"]["covered"]["value"])
    return say("Prediction bounds meant to hold {level} of rows held {covered} of these.", level=level, covered=covered)


def requirements_grid(requirements: list[Record]) -> Grid | None:
    """What --require asked for, and whether it holds."""
    marks = {True: Cell(say("Met"), tone="good"), False: Cell(say("Not met"), tone="critical")}
    rows = [[each["requirement"], marks[each["met"]], each["message"]] for each in requirements]
    return Grid(say("Your requirements"), [say("Requirement"), say("Result"), say("Remark")], rows) if rows else None


def slice_blocks(judged: Record | None, metric: str) -> list[Block | None]:
    """The segments that --slice asked for."""
    slices = judged["slices"] if judged else []
    if not judged or not slices:
        return []
    keys = list(slices[0]["metrics"])
    key = metric if metric in keys else keys[0]
    columns = list(dict.fromkeys(each["column"] for each in slices))[:MOST_SLICED]
    overall = value_of(judged["metrics"].get(key))
    charts = [
        _slices([each for each in slices if each["column"] == column], key, overall, place)
        for place, column in enumerate(columns, 1)
    ]
    rows = [
        [
            each["column"],
            each["segment"],
            count(each["rows"]),
            *(Cell(number(each["metrics"][name]["value"], name), span(each["metrics"][name], name)) for name in keys),
        ]
        for each in slices
    ]
    head = [say("Column"), SEGMENT, ROWS, *(METRICS[name].title for name in keys)]
    return [*charts, Grid(say("Every segment"), head, rows, range(2, len(head)), folded=True)]


def _slices(slices: list[Record], metric: str, overall: float | None, place: int) -> Chart | None:
    rows = [
        {"segment": each["segment"], "rows": each["rows"], **{end: own[end] for end in ("value", "low", "high")}}
        for each in slices
        if (own := each["metrics"][metric])["value"] is not None
    ]
    if not rows:
        return None
    drawing = draw.intervals(directed(metric), "segment", len(rows), overall)
    worst = (min if METRICS[metric].higher_is_better else max)(rows, key=lambda row: row["value"])
    caption = say(
        'The weakest segment is "{segment}", at {value} against {overall} for all rows (dashed).',
        segment=worst["segment"],
        value=number(worst["value"], metric),
        overall=number(overall, metric),
    )
    fields = {"segment": SEGMENT, "rows": ROWS, "value": METRICS[metric].title, "low": say("Low"), "high": say("High")}
    return Chart(f"slices_{place}", say('By "{column}"', column=slices[0]["column"]), caption, fields, rows, drawing)


def weakest_slices(slices: list[Record], metric: str) -> Chart | None:
    """The segments that a run found by itself, on validation rows."""
    if not slices:
        return None
    rows = [
        {**each, "label": say("{column}: {segment}", column=each["column"], segment=each["segment"])} for each in slices
    ]
    x, y = draw.amount("value", directed(metric), zero=False), draw.names("label")
    drawing = draw.layers(
        draw.mark("rule", {"color": draw.GREY}, x=x, x2=draw.field("overall"), y=y),
        draw.mark("point", {"color": draw.RED, "size": 110}, x=x, y=y),
        draw.level("x", rows[0]["overall"]),
        **draw.bands(len(rows), 28),
    )
    caption = say(
        'Where "{column}" is "{segment}" ({rows} validation rows), the winner scores {value} against {overall} overall '
        "(dashed). These are the worst of many segments, so some of each gap is chance.",
        column=rows[0]["column"],
        segment=rows[0]["segment"],
        rows=count(rows[0]["rows"]),
        value=number(rows[0]["value"], metric),
        overall=number(rows[0]["overall"], metric),
    )
    fields = {"column": say("Column"), "segment": SEGMENT, "rows": ROWS, "value": METRICS[metric].title}
    return Chart("weakest_slices", say("Where the winner is weakest"), caption, fields, rows, drawing, wide=True)

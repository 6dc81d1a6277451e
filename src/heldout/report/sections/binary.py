"""Curves of a two-class model."""

from dataclasses import replace

import numpy as np

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.formulas import TOP_SHARE
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.chart import Chart
from heldout.report.words import OUTCOMES, count, joined, number, percent, value_of

RECALL, PRECISION = METRICS["recall"].title, METRICS["precision"].title
FALSE_ALARMS, THRESHOLD = METRICS["false_positive_rate"].title, say("Threshold")


def binary_charts(judged: Record | None, data: Record, classes: list[str], chosen: Record | None) -> list[Chart | None]:
    """`judged` holds the metrics of the rows behind `data`, where they were computed."""
    metrics = judged["metrics"] if judged else {}
    charts = [_confusion(judged["confusion"], classes) if judged and judged["confusion"] else None]
    if data.get("histogram"):
        charts.append(_scores(data["histogram"], classes, value_of(chosen)))
    if data.get("roc"):
        data = {**data, "points": data["points"] or _in_use(metrics, chosen)}
        charts += [
            _roc(data, value_of(metrics.get("roc_auc"))),
            _precision_recall(data),
            _lift(data["lift"], classes[1], value_of(metrics.get("gain"))),
        ]
    if data.get("calibration"):
        charts.append(calibration(data["calibration"], say('Share that really was "{label}"', label=classes[1])))
    return charts


def rule_curves(data: Record) -> list[Chart]:
    """The ROC and precision-recall curves of the validation rows, where the rules chose their points."""
    if not data.get("roc"):  # rows of one class have no curves
        return []
    roc = replace(_roc(data, None), name="roc_validation", title=say("Each rule on the ROC curve"))
    title = say("Each rule on the precision-recall curve")
    return [roc, replace(_precision_recall(data), name="precision_recall_validation", title=title)]


def _in_use(metrics: Record, chosen: Record | None) -> list[Record]:
    """Where a threshold that was chosen on other rows lands on these."""
    keys = {"fpr": "false_positive_rate", "tpr": "recall", "precision": "precision"}
    if not chosen or not all(key in metrics for key in keys.values()):
        return []
    place = {name: metrics[key]["value"] for name, key in keys.items()}
    return [{"title": say("Threshold in use"), "threshold": chosen["value"], **place}]


def calibration(bins: Record, observed: str) -> Chart:
    """Whether probabilities can be taken at face value."""
    rows, predicted = draw.rows_of(bins), say("Predicted probability")
    x, y = draw.share("predicted", predicted), draw.share("observed", observed)
    drawing = draw.layers(
        draw.diagonal(),
        draw.mark("rule", {"opacity": 0.45, "strokeWidth": 2}, x=x, y={**y, "field": "low"}, y2=draw.field("high")),
        draw.mark("line", {"strokeWidth": 1.5}, x=x, y=y),
        draw.mark("point", x=x, y=y),
    )
    worst = max(rows, key=lambda row: abs(row["observed"] - row["predicted"]))
    caption = say(
        "On the dashed line, probabilities mean what they say. The widest gap is where the model said {predicted} "
        "and it came true for {observed} of {rows} rows.",
        predicted=percent(worst["predicted"]),
        observed=percent(worst["observed"]),
        rows=count(worst["rows"]),
    )
    fields = {"predicted": predicted, "observed": observed, "low": say("Low"), "high": say("High"), "rows": say("Rows")}
    return Chart("calibration", say("Calibration"), caption, fields, rows, drawing)


def _confusion(cells: Record, classes: list[str]) -> Chart:
    negative, positive = classes
    places = {
        "tp": (positive, positive),
        "fn": (positive, negative),
        "fp": (negative, positive),
        "tn": (negative, negative),
    }
    rows = [
        {
            "truth": truth,
            "predicted": predicted,
            "rows": cells[key],
            "text": count(cells[key]),
            "outcome": OUTCOMES[key],
        }
        for key, (truth, predicted) in places.items()
    ]
    at = {"x": draw.names("predicted", say("Predicted"), orient="top"), "y": draw.names("truth", say("Truth"))}
    colour = {"condition": {"test": "datum.truth === datum.predicted", "value": draw.BLUE}, "value": draw.ORANGE}
    shade = {"field": "rows", "type": "quantitative", "scale": {"range": [0.1, 0.5], "zero": True}, "legend": None}
    drawing = draw.layers(
        draw.mark(
            "rect", {"cornerRadius": 9, "stroke": draw.PAPER, "strokeWidth": 5}, color=colour, fillOpacity=shade, **at
        ),
        draw.mark("text", {"fontSize": 28, "fontWeight": 700, "dy": -9}, text=draw.field("text"), **at),
        draw.mark("text", {"dy": 18, "lineBreak": "\n"}, text=draw.field("lines"), **at),
        transform=[{"calculate": "replace(datum.outcome, ' (', '\\n(')", "as": "lines"}],
    )
    caption = say(
        'The model found {tp} "{label}" rows and missed {fn}, at the price of {fp} false alarms.',
        label=positive,
        **{key: count(cells[key]) for key in ("tp", "fn", "fp")},
    )
    fields = {"truth": say("Truth"), "predicted": say("Predicted"), "outcome": say("Outcome"), "rows": say("Rows")}
    return Chart("confusion", say("Confusion matrix"), caption, fields, rows, drawing)


def _marked(
    curve: Record, points: list[Record], x: Record, y: Record, reference: Record
) -> tuple[list[Record], Record]:
    """A curve with a point for each threshold rule."""
    line = draw.rows_of(curve)
    rows = [{**row, "step": step, "rule": None} for step, row in enumerate(line)] + points
    rules = [point["rule"] for point in points]
    look = {
        "color": draw.keyed("rule", rules, (*draw.PALETTE[1:], draw.MUTED)),
        "shape": draw.keyed("rule", rules, draw.SHAPES),
    }
    parts = [reference, draw.mark("line", None, "!datum.rule", x=x, y=y, order=draw.field("step"))]
    if points:
        parts.append(
            draw.mark("point", {"size": 150, "filled": False, "strokeWidth": 2.4}, "datum.rule", x=x, y=y, **look)
        )
    return rows, draw.layers(*parts)


def _rule_points(data: Record, **names: str) -> list[Record]:
    return [
        {"rule": point["title"], "threshold": point["threshold"], **{new: point[old] for new, old in names.items()}}
        for point in data.get("points") or ()
    ]


def _roc(data: Record, auc: float | None) -> Chart:
    x, y = draw.share("fpr", FALSE_ALARMS), draw.share("tpr", RECALL)
    rows, drawing = _marked(data["roc"], _rule_points(data, fpr="fpr", tpr="tpr"), x, y, draw.diagonal())
    found = max(tpr for fpr, tpr in zip(data["roc"]["fpr"], data["roc"]["tpr"], strict=True) if fpr <= 0.1)
    caption = joined(
        say("With at most 10% false alarms, the model finds about {share} of the positive rows.", share=percent(found)),
        None
        if auc is None
        else say("The area under the curve is {auc}; the dashed line is guessing.", auc=number(auc)),
    )
    fields = {"rule": say("Rule"), "threshold": THRESHOLD, "fpr": FALSE_ALARMS, "tpr": RECALL}
    return Chart("roc", say("ROC curve"), caption, fields, rows, drawing)


def _precision_recall(data: Record) -> Chart:
    x, y = draw.share("recall", RECALL), draw.share("precision", PRECISION)
    points = _rule_points(data, recall="tpr", precision="precision")
    rows, drawing = _marked(data["pr"], points, x, y, draw.level("y", data["prevalence"]))
    far = next(row for row in sorted(draw.rows_of(data["pr"]), key=lambda row: row["recall"]) if row["recall"] >= 0.8)
    caption = say(
        "When the model finds {recall} of the positive rows, {precision} of its flags are right; "
        "guessing (dashed) gets {prevalence}.",
        recall=percent(far["recall"]),
        precision=percent(far["precision"]),
        prevalence=percent(data["prevalence"]),
    )
    fields = {"rule": say("Rule"), "threshold": THRESHOLD, "recall": RECALL, "precision": PRECISION}
    return Chart("precision_recall", say("Precision and recall"), caption, fields, rows, drawing)


def _lift(curve: Record, positive: str, gain: float | None) -> Chart:
    rows = [row for row in draw.rows_of(curve) if row["share"] > 0]
    reached, lift = say("Share of rows, highest scores first"), say("Lift over picking at random")
    line = draw.mark("line", x=draw.share("share", reached), y=draw.amount("lift", lift))
    if gain is None:
        gain = float(np.interp(TOP_SHARE, [0, *curve["share"]], [0, *curve["gain"]]))
    caption = say(
        'The {share} of rows with the highest scores hold {gain} of all "{label}" rows: {lift} times a random pick.',
        share=percent(TOP_SHARE),
        gain=percent(gain),
        label=positive,
        lift=f"{round(100 * gain) / (100 * TOP_SHARE):.1f}",  # from the rounded share, so that the sentence adds up
    )
    fields = {"share": reached, "gain": say("Share of positive rows reached"), "lift": lift}
    return Chart("lift", say("Lift"), caption, fields, rows, draw.layers(draw.level("y", 1), line))


def _scores(histogram: Record, classes: list[str], threshold: float | None) -> Chart:
    """One class rises and the other hangs, so that neither hides the other and colour is not needed."""
    edges, rows, middles = histogram["edges"], [], []
    for label, key, sign in ((classes[1], "positive", 1), (classes[0], "negative", -1)):
        total = sum(histogram[key]) or 1
        own = draw.rows_of({"start": edges[:-1], "end": edges[1:], "rows": histogram[key]}, truth=label)
        rows += [{**row, "height": sign * row["rows"] / total} for row in own]
        middles.append(draw.middle_half(own))
    bars = draw.mark(
        "rect",
        {"stroke": draw.PAPER, "strokeWidth": 0.5},
        x=draw.amount("start", say("Score"), {"grid": False}, zero=False),
        x2=draw.field("end"),
        y=draw.amount("height", say("Share of the class"), {"labelExpr": "format(abs(datum.value), '~%')"}),
        y2={"datum": 0},
        color=draw.keyed("truth", classes[::-1], (draw.ORANGE, draw.BLUE)),
    )
    rule = [] if threshold is None else [draw.level("x", threshold, color=draw.INK)]
    caption = joined(
        say(
            'The middle half of "{positive}" rows (above) score {high}; of "{negative}" rows (below), {low}.',
            positive=classes[1],
            negative=classes[0],
            **{
                name: say("{low} to {high}", low=number(start), high=number(end))
                for name, (start, end) in zip(("high", "low"), middles, strict=True)
            },
        ),
        say("Rows right of the dashed threshold are flagged.") if rule else None,
    )
    fields = {"truth": say("Truth"), "start": say("From"), "end": say("To"), "rows": say("Rows")}
    return Chart("scores", say("Scores of each class"), caption, fields, rows, draw.layers(bars, *rule))

"""Charts of a model of many classes."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Block, Cell, Grid
from heldout.report.chart import Chart
from heldout.report.sections.binary import FALSE_ALARMS, PRECISION, RECALL, calibration
from heldout.report.words import count, joined, measure, percent, span

MOST_CLASSES, FEW_CLASSES, MOST_CONFUSIONS = 50, 12, 10
CLASS, TRUTH, PREDICTED, ROWS = say("Class"), say("Truth"), say("Predicted"), say("Rows")


def multiclass_blocks(judged: Record | None, data: Record) -> list[Block | None]:
    """`judged` holds the metrics of the rows behind `data`, where they were computed."""
    blocks: list[Block | None] = []
    if judged and judged["confusion"]:
        blocks += [_confusion(judged["confusion"]), _mistakes(judged["confusion"])]
    largest = sorted(data.get("classes") or (), key=lambda each: -each["prevalence"])[: len(draw.PALETTE)]
    if classes := [each for each in data.get("classes") or () if each in largest]:
        blocks += [_roc(classes), _precision_recall(classes)]
    if data.get("calibration"):
        blocks.append(calibration(data["calibration"], say("Share of top guesses that were right")))
    return [*blocks, _per_class(judged["per_class"]) if judged and judged["per_class"] else None]


def _cells(matrix: Record) -> list[Record]:
    labels = [str(label) for label in matrix["labels"]]
    return [
        {"truth": truth, "predicted": predicted, "rows": rows, "text": count(rows), "share": rows and rows / sum(line)}
        for truth, line in zip(labels, matrix["counts"], strict=True)
        for predicted, rows in zip(labels, line, strict=True)
    ]


def _confusion(matrix: Record) -> Chart:
    sizes = {str(label): sum(line) for label, line in zip(matrix["labels"], matrix["counts"], strict=True)}
    largest = set(sorted(sizes, key=lambda label: -sizes[label])[:MOST_CLASSES])
    labels = [label for label in sizes if label in largest]
    few, order = len(labels) <= FEW_CLASSES, {"scale": {"domain": labels}}
    rows = [cell for cell in _cells(matrix) if (few or cell["rows"]) and {cell["truth"], cell["predicted"]} <= largest]
    ruled: Record = {} if few else {"grid": True, "tickBand": "extent", "zindex": 0}
    upright = len(labels) * max(map(len, labels)) <= 36
    x = draw.names(
        "predicted",
        PREDICTED,
        orient="top",
        labelAngle=0 if upright else -90,
        labelLimit=130,
        labelOverlap=True,
        **ruled,
    )
    at = {"x": {**x, **order}, "y": {**draw.names("truth", TRUTH, **ruled), **order}}
    colour = {"condition": {"test": "datum.truth === datum.predicted", "value": draw.BLUE}, "value": draw.ORANGE}
    scale = {"domain": [0, 1], "range": [0.07 if few else 0.15, 0.65], "type": "sqrt"}
    shade = {"field": "share", "type": "quantitative", "scale": scale, "legend": None}
    parts = [
        draw.mark(
            "rect", {"stroke": draw.PAPER, "strokeWidth": 2 if few else 0.5}, color=colour, fillOpacity=shade, **at
        )
    ]
    fits = f"width / {len(labels)} > length(datum.text) * {7 if few else 6} + 4 ? datum.text : ''"
    parts.append(draw.mark("text", {"fontSize": 13 if few else 10, "text": {"expr": fits}}, **at))
    right = {cell["truth"]: cell["share"] for cell in rows if cell["truth"] == cell["predicted"]}
    worst = min((label for label in labels if sizes[label]), key=lambda label: right.get(label, 0))
    caption = joined(
        say(
            'Right answers lie on the diagonal. The lowest share of them is in "{label}", at {share}.',
            label=worst,
            share=percent(right.get(worst, 0)),
        )
        if right.get(worst, 0) < 1
        else say("Every row lies on the diagonal: all were named rightly."),
        say("Only the {count} largest classes are drawn.", count=len(labels)) if len(labels) < len(sizes) else None,
    )
    fields = {"truth": TRUTH, "predicted": PREDICTED, "rows": ROWS, "share": say("Share of the class")}
    drawing = draw.layers(*parts, height=max(250, len(labels) * (26 if few else 18)))
    return Chart("confusion", say("Confusion matrix"), caption, fields, rows, drawing, wide=not few)


def _mistakes(matrix: Record) -> Chart | None:
    wrong = sorted(
        (cell for cell in _cells(matrix) if cell["rows"] and cell["truth"] != cell["predicted"]),
        key=lambda cell: -cell["rows"],
    )
    if not wrong:
        return None
    rows = [{**cell, "mistake": f"{cell['truth']} → {cell['predicted']}"} for cell in wrong[:MOST_CONFUSIONS]]
    x, y = draw.amount("rows", ROWS, {"tickMinStep": 1}), draw.names("mistake", say("Truth → predicted"))
    drawing = draw.bars(x, y, len(rows), 26, color={"value": draw.ORANGE})
    caption = say(
        'The commonest mistake is to take "{truth}" for "{predicted}" (rows: {rows}): a miss (type II error) '
        "for the first class and a false alarm (type I error) for the second.",
        truth=rows[0]["truth"],
        predicted=rows[0]["predicted"],
        rows=rows[0]["text"],
    )
    fields = {"truth": TRUTH, "predicted": PREDICTED, "rows": ROWS}
    return Chart("mistakes", say("Commonest mistakes"), caption, fields, rows, drawing)


def _roc(classes: list[Record]) -> Chart:
    curves = {str(each["label"]): each["roc"] for each in classes}
    rows, line = draw.curves(curves, draw.share("fpr", FALSE_ALARMS), draw.share("tpr", RECALL))
    found = {name: max(row["tpr"] for row in rows if row["name"] == name and row["fpr"] <= 0.1) for name in curves}
    worst = min(found, key=found.__getitem__)
    caption = say(
        'Each line sets one class against the rest. None drawn does worse than "{label}": '
        "with at most 10% false alarms, about {share} of it is found.",
        label=worst,
        share=percent(found[worst]),
    )
    fields = {"name": CLASS, "fpr": FALSE_ALARMS, "tpr": RECALL}
    return Chart(
        "roc", say("ROC curves of the largest classes"), caption, fields, rows, draw.layers(draw.diagonal(), line)
    )


def _precision_recall(classes: list[Record]) -> Chart:
    curves = {str(each["label"]): each["pr"] for each in classes}
    rows, line = draw.curves(curves, draw.share("recall", RECALL), draw.share("precision", PRECISION))
    right = {
        name: max(row["precision"] for row in rows if row["name"] == name and row["recall"] >= 0.8) for name in curves
    }
    worst = min(right, key=right.__getitem__)
    caption = say(
        'To find 80% of "{label}", at best {share} of the flags are right: the lowest of the classes drawn.',
        label=worst,
        share=percent(right[worst]),
    )
    fields = {"name": CLASS, "recall": RECALL, "precision": PRECISION}
    return Chart("precision_recall", say("Precision and recall by class"), caption, fields, rows, line)


def _per_class(records: list[Record]) -> Grid:
    keys = [key for key in ("precision", "recall", "f1", "roc_auc") if records[0].get(key)]
    rows = [
        [str(each["label"]), count(each["rows"]), *(Cell(measure(each[key]["value"]), span(each[key])) for key in keys)]
        for each in records
    ]
    head = [CLASS, ROWS, *(METRICS[key].title for key in keys)]
    note = say("Each class against the rest, with 95% intervals.")
    return Grid(say("Class by class"), head, rows, range(1, len(head)), note)

"""The threshold rules side by side, and an explorer for choosing another."""

from bisect import bisect_left

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Cell, Explorer, Grid, Section, section
from heldout.report.chart import Chart
from heldout.report.words import OUTCOMES, joined, number, percent, span

RATES = ("recall", "specificity", "precision")
EXAMPLE_PAYOFFS = {"tp": 0, "fp": -1, "fn": -1, "tn": 0}
MEASURES = {
    **{key: METRICS[key].title for key in (*RATES, "accuracy", "f1")},
    "flagged": say("Rows flagged"),
    "profit": METRICS["profit"].title,
}
THRESHOLD = say("Threshold")


def threshold_section(decision: Record, data: Record, classes: list[str], intro: str, suffix: str = "") -> Section:
    """`decision` holds the chosen "threshold" and all "thresholds"; `data` is the chart data of the same rows."""
    explorer = _explorer(decision, data["explorer"], classes, suffix) if data.get("roc") else None
    use = say('A lower threshold finds more "{label}" rows and raises more false alarms.', label=classes[1])
    return section(f"threshold{suffix}", THRESHOLD, [use, intro], [explorer, _rules(decision)])


def _rules(decision: Record) -> Grid | None:
    rules = list(decision["thresholds"].values())
    if not rules:
        return None
    keys = [*RATES, "f1"]
    priced = any(rule.get("profit") is not None for rule in rules)
    rows = [
        [
            Cell(rule["title"], say("in use") if rule["rule"] == decision["threshold"]["rule"] else None),
            say("Flag no rows") if rule["value"] is None else number(rule["value"]),
            span(rule),
            *(_rate(rule, key) for key in (keys + ["profit"] * priced)),
        ]
        for rule in rules
    ]
    head = [say("Rule"), THRESHOLD, say("Range in resamples"), *(MEASURES[key] for key in keys + ["profit"] * priced)]
    note = say(
        'A rule looks a little too good on the rows that chose it. "On other rows" is how it did on rows left out '
        "of each resample."
    )
    return Grid(say("What each rule would choose"), head, rows, range(1, len(head)), note)


def _rate(rule: Record, key: str) -> Cell:
    show = number if key == "profit" else percent
    other = (rule.get("out_of_bag") or {}).get(key)
    return Cell(show(rule.get(key)), None if other is None else say("on other rows {value}", value=show(other)))


def _explorer(decision: Record, counts: Record, classes: list[str], suffix: str) -> Explorer:
    steps = draw.rows_of({key: counts[key] for key in ("threshold", *OUTCOMES)})

    def step_of(rule: Record) -> int:
        last = len(steps) - 1
        return last if rule["value"] is None else min(last, bisect_left(counts["threshold"], rule["value"]))

    start, payoffs = step_of(decision["threshold"]), counts.get("payoffs") or EXAMPLE_PAYOFFS
    data = {
        "steps": steps,
        "start": start,
        "rule": decision["threshold"]["rule"],
        "presets": [
            {"title": rule["title"], "step": step_of(rule), "rule": rule["rule"]}
            for rule in decision["thresholds"].values()
        ],
        "payoffs": payoffs,
        "priced": bool(counts.get("payoffs")),
        "measures": MEASURES,
        "negative": say('Truly "{label}"', label=classes[0]),
        "positive": say('Truly "{label}"', label=classes[1]),
    }
    charts = [_trade_off(steps, steps[start], suffix), _profit(counts, steps, steps[start], payoffs, suffix)]
    return Explorer(f"explorer{suffix}", data, charts)


def _cursor() -> Record:
    style = {"color": draw.INK, "strokeDash": [1, 0]}
    return {**draw.guide("rule", [{}], style, x="at"), "transform": [{"calculate": "chosen", "as": "at"}]}


def _rates(step: Record) -> Record:
    tp, fp, fn, tn = (step[key] for key in ("tp", "fp", "fn", "tn"))
    return {"recall": tp / (tp + fn), "specificity": tn / (tn + fp), "precision": tp / (tp + fp) if tp + fp else None}


def _trade_off(steps: list[Record], chosen: Record, suffix: str) -> Chart:
    rows = [
        {"threshold": step["threshold"], "measure": MEASURES[key], "value": value}
        for step in steps
        for key, value in _rates(step).items()
    ]
    x, look = draw.amount("threshold", THRESHOLD, zero=False), draw.lines("measure", [MEASURES[key] for key in RATES])
    line = draw.mark("line", x=x, y=draw.share("value", None), **look)
    drawing = draw.layers(line, _cursor(), params=[{"name": "chosen", "value": chosen["threshold"]}])
    caption = say(
        "At the report's threshold of {threshold}, recall is {recall} and specificity is {specificity}; "
        "raising one lowers the other.",
        threshold=number(chosen["threshold"]),
        **{key: percent(_rates(chosen)[key]) for key in ("recall", "specificity")},
    )
    fields = {"threshold": THRESHOLD, "measure": say("Metric"), "value": say("Value")}
    return Chart(f"trade_off{suffix}", say("The trade-off"), caption, fields, rows, drawing)


def _profit(counts: Record, steps: list[Record], chosen: Record, payoffs: Record, suffix: str) -> Chart:
    earned = " + ".join(f"datum.{key} * pay_{key}" for key in OUTCOMES)
    x, y = draw.amount("threshold", THRESHOLD, zero=False), draw.amount("profit", MEASURES["profit"], zero=False)
    params = {"chosen": chosen["threshold"], **{f"pay_{key}": value for key, value in payoffs.items()}}
    drawing = draw.layers(
        draw.mark("line", x=x, y=y),
        _cursor(),
        transform=[{"calculate": f"({earned}) / (datum.tp + datum.fp + datum.fn + datum.tn)", "as": "profit"}],
        params=[{"name": name, "value": value} for name, value in params.items()],
    )
    best = number(max(reversed(steps), key=lambda step: sum(step[key] * payoffs[key] for key in OUTCOMES))["threshold"])
    caption: str
    if counts.get("payoffs"):
        caption = say("With the payoffs that you gave, profit peaks at a threshold of about {value}.", value=best)
    else:
        caption = joined(
            say("If every error cost the same, about {value} would be best. Type your own payoffs above.", value=best),
            say("Your payoffs differ by row, so this matrix cannot show them.") if counts.get("profit") else None,
        )
    fields = {"threshold": THRESHOLD, **OUTCOMES}
    return Chart(f"profit{suffix}", say("Profit at each threshold"), caption, fields, steps, drawing)

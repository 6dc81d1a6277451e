"""Whether two tables look alike."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.report import drawing as draw
from heldout.report.blocks import Cell, Grid, Section, section
from heldout.report.chart import Chart
from heldout.report.words import MOST_ROWS, TYPES, chance, number, percent, shown, span

MOST_BARS, MOST_PANELS = 12, 6
COLUMN, MOVED = say("Column"), say("Share of rows that moved")
STATES = {True: say("Drifted"), False: say("No clear change")}


def drift_section(drift: Record, reference: str, recent: str, brief: bool) -> Section:
    """`reference` and `recent` name the two sets of rows. A `brief` section dwells on drifted columns alone."""
    columns = by_change(drift)
    measured = [column for column in columns if column["effect"] is not None]
    changed = [column for column in measured if column["shares"] and (column["drifted"] or not brief)]
    intro = say(
        "A column counts as drifted when its change is both large enough to matter and too large to be chance, "
        "given how many columns were compared."
    )
    blocks = [
        _effects(measured) if measured else None,
        _shares(changed[: MOST_PANELS if drift["drifted"] else MOST_PANELS // 2], reference, recent),
        _columns(columns, folded=brief),
    ]
    return section("drift", say("Drift"), [intro, classifier_sentence(drift)], blocks)


def by_change(drift: Record) -> list[Record]:
    """Drifted columns first, the largest change at the top."""
    return sorted(drift["columns"], key=lambda column: (not column["drifted"], -(column["effect"] or 0)))


def classifier_auc(drift: Record) -> Record | None:
    """How well a model could tell the tables apart, if one was tried."""
    auc = drift["classifier"] and drift["classifier"]["auc"]
    return auc if auc and auc["value"] is not None else None


def classifier_sentence(drift: Record) -> str | None:
    """`classifier_auc` in words."""
    if not (auc := classifier_auc(drift)):
        return None
    return say(
        "A model that tried to tell the two sets of rows apart reached an AUC of {value} ({span}); "
        "0.5 means that they look alike.",
        value=number(auc["value"]),
        span=span(auc),
    )


def _effects(measured: list[Record]) -> Chart:
    rows = [
        {"column": column["name"], "effect": column["effect"], "state": STATES[column["drifted"]]}
        for column in measured[:MOST_BARS]
    ]
    x = draw.share("effect", MOVED, domain=[0, max(0.2, *(row["effect"] for row in rows))], nice=True)
    look = draw.keyed("state", STATES.values(), (draw.RED, draw.GREY))
    caption = say(
        'Columns that drifted: {drifted:,} of {total:,}. In "{column}", about {share} of the rows moved.',
        drifted=sum(column["drifted"] for column in measured),
        total=len(measured),
        column=rows[0]["column"],
        share=percent(rows[0]["effect"]),
    )
    fields = {"column": COLUMN, "effect": MOVED, "state": say("Result")}
    drawing = draw.bars(x, draw.names("column"), len(rows), 20, color=look)
    return Chart("drift", say("How much each column changed"), caption, fields, rows, drawing, wide=True)


def _shares(columns: list[Record], reference: str, recent: str) -> Chart | None:
    if not columns:
        return None
    rows = [
        {
            "column": column["name"],
            "value": label,
            "side": side,
            "share": share,
            "recent": key == "recent",
            "panel": place,
        }
        for place, column in enumerate(columns)
        for key, side in (("reference", reference), ("recent", recent))
        for label, share in zip(column["shares"]["labels"], column["shares"][key], strict=True)
    ]
    at = {
        "x": draw.amount("share", None, {"format": "~%", "tickCount": 3}),
        "y": draw.names("value", labelLimit=110, minExtent=116),
        "color": draw.keyed("side", (reference, recent), (draw.INK, draw.SKY)),
    }
    bars = draw.mark("bar", {"height": {"band": 0.7}}, "datum.recent", **at)
    ticks = draw.mark("tick", {"thickness": 2.5, "size": 13, "opacity": 1}, "!datum.recent", **at)
    panels = [
        draw.panel(place, column["name"], 15 * len(column["shares"]["labels"]), bars, ticks)
        for place, column in enumerate(columns)
    ]
    first = max(draw.rows_of(columns[0]["shares"]), key=lambda row: abs(row["recent"] - row["reference"]))
    caption = say(
        'In "{column}", the share of "{value}" went from {before} (tick) to {after} (bar).',
        column=columns[0]["name"],
        value=first["labels"],
        before=percent(first["reference"]),
        after=percent(first["recent"]),
    )
    fields = {"column": COLUMN, "value": say("Value"), "side": say("Data"), "share": say("Share")}
    drawing = draw.panels(panels, 120)
    return Chart("drift_shares", say("The columns that changed most"), caption, fields, rows, drawing, wide=True)


def _columns(columns: list[Record], folded: bool) -> Grid:
    rows = [
        [
            column["name"],
            TYPES[column["type"]],
            Cell(STATES[True], tone="warning") if column["drifted"] else "",
            percent(column["effect"]),
            chance(column["p_value"]),
            " → ".join(percent(column["missing"][side]) for side in ("reference", "recent")),
            column["reason"] or "",
        ]
        for column in columns[:MOST_ROWS]
    ]
    head = [COLUMN, say("Type"), say("Result"), MOVED, say("p value (Holm)"), say("Missing"), say("Remark")]
    return Grid(say("Every column compared"), head, rows, (3, 4, 5), shown(MOST_ROWS, columns), folded)

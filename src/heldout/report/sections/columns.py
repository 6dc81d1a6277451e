"""Tables that summarise each column."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.report.blocks import Cell, Grid
from heldout.report.words import MOST_ROWS, NOTHING, TYPES, count, number, percent, shown

COLUMN = say("Column")
LONGEST_VALUE = 60


def left_out(columns: list[Record]) -> Grid | None:
    """The columns of a run that the model does not see, or those that a run would leave out, and why."""
    reasons = (
        (each["name"], each["reason"] if each.get("role") == "excluded" else each.get("note")) for each in columns
    )
    rows = [[name, reason] for name, reason in reasons if reason]
    if not rows:
        return None
    title = (
        say("Left out of the model, and why") if "role" in columns[0] else say("What a run would leave out, and why")
    )
    return Grid(title, [COLUMN, say("Reason")], rows[:MOST_ROWS], note=shown(MOST_ROWS, rows))


def overview(records: list[Record], drawn: list[Record]) -> Grid:
    """A line for every column, with a tiny picture of those that were profiled in full."""
    shapes = {column["name"]: (column.get("histogram") or column["levels"])["counts"] for column in drawn}
    related = any(record["association"] is not None for record in records)
    ordered = sorted(records, key=lambda record: -(record["association"] or 0))
    rows = [
        [
            record["name"],
            TYPES[record["type"]],
            _spark(shapes.get(record["name"])),
            percent(record["missing_share"]),
            count(record["distinct"]),
            *([_association(record["association"])] if related else []),
            _typical(record),
        ]
        for record in ordered[:MOST_ROWS]
    ]
    head = [COLUMN, say("Type"), say("Shape"), say("Missing"), say("Distinct")]
    head += [say("Link to the target"), say("Typical")] if related else [say("Typical")]
    return Grid(say("Column summaries"), head, rows, (3, 4, 5) if related else (3, 4), _first(ordered))


def statistics(records: list[Record]) -> Grid | None:
    """The usual figures of each column of numbers."""
    numeric = [record for record in records if record["type"] == "number" and record.get("mean") is not None]
    rows = [
        [
            record["name"],
            *(number(record[key]) for key in ("mean", "std", "variance", "min")),
            *(number(record["quantiles"][key]) for key in ("0.25", "0.5", "0.75")),
            number(record["max"]),
            *(count(record["outliers"][key]) for key in ("zscore", "boxplot")),
        ]
        for record in numeric[:MOST_ROWS]
    ]
    head = [COLUMN, say("Mean"), say("Standard deviation"), say("Variance"), say("Lowest"), say("Lower quartile")]
    head += [
        say("Median"),
        say("Upper quartile"),
        say("Highest"),
        say("Outliers by z-score"),
        say("Outliers by box plot"),
    ]
    return (
        Grid(say("Statistics of the numbers"), head, rows, range(1, len(head)), _first(numeric), True) if rows else None
    )


def _first(records: list[Record]) -> str | None:
    if len(records) <= MOST_ROWS:
        return None
    return say(
        "{count:,} of {total:,} are shown; heldout explore --json gives all.", count=MOST_ROWS, total=len(records)
    )


def _association(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.2f}"


def _spark(counts: list[int] | None) -> Cell:
    if not counts or not max(counts):
        return Cell()
    tallest = max(counts)
    return Cell(bars=[-(-20 * each // tallest) for each in counts] + [0] * (8 - len(counts)))


def _typical(record: Record) -> str:
    if record.get("top") is not None and record["top_count"] > 1 and not record.get("note"):
        top = str(record["top"])
        top = top if len(top) <= LONGEST_VALUE else top[:LONGEST_VALUE] + "…"
        return say('"{value}" in {count:,} rows', value=top, count=record["top_count"])
    if record.get("min") is None:
        return ""
    show = (lambda date: date[:10]) if record["type"] == "date" else number
    return say("{median} (from {min} to {max})", **{key: show(record[key]) for key in ("median", "min", "max")})

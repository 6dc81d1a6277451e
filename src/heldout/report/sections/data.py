"""The table itself: for `explore` all of it, for `run` the training rows."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.report.blocks import Section, section
from heldout.report.sections import columns, distributions, relations


def data_section(content: Record, profile: tuple[list[Record], Record], intro: str | None = None) -> Section:
    """Summaries, then one column at a time, then columns together."""
    records, charts = profile
    target, numeric = content["target"], content["task"] == "regression"
    drawn, pairs = charts["columns"], relations.correlations(records, charts["correlation"], target)
    # An identifier among the points would say whose rows they are.
    unused = {record["name"] for record in records if record.get("note")}
    useful = [column for column in drawn if column["name"] not in unused]
    kept = {name: values for name, values in charts["points"]["columns"].items() if name not in unused}
    points = {**charts["points"], "columns": kept}
    complete = None if any(record["missing"] for record in records) else say("No value is missing in these columns.")
    return section(
        "data",
        say("Data"),
        [intro, content.get("task_reason"), content.get("positive_reason"), complete],
        [
            columns.left_out(content["columns"]),
            columns.overview(records, drawn),
            columns.statistics(records),
            distributions.target_chart(charts["target"]) if charts["target"] else None,
            relations.association_chart([record for record in records if record["name"] not in unused], target),
            distributions.missing_chart(records),
            relations.scatter_chart(points, target, numeric, pairs),
            relations.correlation_chart(charts["correlation"]),
            distributions.histograms(useful),
            distributions.box_plots(useful, records),
            distributions.categories(useful),
            relations.pair_chart(points, target, numeric, pairs),
        ],
    )

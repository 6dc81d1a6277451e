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
    complete = None if any(record["missing"] for record in records) else say("No value is missing in these columns.")
    return section(
        "data",
        say("Data"),
        [intro, complete],
        [
            columns.left_out(content["columns"]),
            columns.overview(records, drawn),
            columns.statistics(records),
            distributions.target_chart(charts["target"]) if charts["target"] else None,
            relations.association_chart(records, target),
            distributions.missing_chart(records),
            relations.scatter_chart(charts["points"], target, numeric, pairs),
            relations.correlation_chart(charts["correlation"]),
            distributions.histograms(drawn),
            distributions.box_plots(drawn, records),
            distributions.categories(drawn),
            relations.pair_chart(charts["points"], target, numeric, pairs),
        ],
    )

"""What a profile shows that deserves a word."""

import numpy as np

from heldout.arrays import Record
from heldout.findings import Finding, Rule
from heldout.messages import listing

MOSTLY = 0.5
SAME_NEWS = 0.98
FAR_OUT = 20  # times the range of the middle 90%

MOSTLY_BLANK = Rule(
    code="mostly_blank",
    severity="info",
    when="A column is blank in more than half of the rows.",
    message="More than half of the rows are blank in {columns}.",
    remedy="If a blank means something, such as none, the models will use that. Otherwise check the export.",
)
EXTREME_VALUES = Rule(
    code="extreme_values",
    severity="info",
    when=f"A number lies more than {FAR_OUT} times the range of its column's middle 90% outside that range.",
    message='Some values lie very far from the rest in {columns}. In "{column}", nine in ten are between {low:,.6g} '
    "and {high:,.6g}, but one is {value:,.6g}.",
    remedy="Check for typing errors, mixed units, or a code such as 9999 that stands for a missing value.",
)
TWIN_COLUMNS = Rule(
    code="twin_columns",
    severity="info",
    when=f"Two number columns of the heat map correlate by {SAME_NEWS} or more.",
    message='Some columns say nearly the same: {columns}. The closest are "{first}" and "{second}", with a '
    "correlation of {correlation:.3f}.",
    remedy="Predictions do not suffer, but such columns share their importance. To read it, --drop one of each pair.",
)


def profile_findings(records: list[Record], charts: Record) -> list[Finding]:
    blank = [each["name"] for each in records if each["missing_share"] > MOSTLY]
    findings = [MOSTLY_BLANK.found(blank, columns=listing(blank))] if blank else []
    return [*findings, *_extremes(records), *_twins(charts["correlation"])]


def _extremes(records: list[Record]) -> list[Finding]:
    found = []
    for record in (each for each in records if "quantiles" in each):
        low, high = record["quantiles"]["0.05"], record["quantiles"]["0.95"]
        reach, value = max((record["max"] - high, record["max"]), (low - record["min"], record["min"]))
        if reach > FAR_OUT * (high - low) > 0:
            found.append({"column": record["name"], "low": low, "high": high, "value": value})
    names = [each["column"] for each in found]
    return [EXTREME_VALUES.found(names, columns=listing(names), **found[0])] if found else []


def _twins(heat_map: Record) -> list[Finding]:
    names = heat_map["columns"]
    values = np.triu(np.nan_to_num(np.array(heat_map["values"], float).reshape(len(names), len(names))), 1)
    twins = [names[at] for at in np.unique(np.nonzero(np.abs(values) >= SAME_NEWS))]
    if not twins:
        return []
    first, second = divmod(int(np.abs(values).argmax()), len(names))
    pair = {"first": names[first], "second": names[second], "correlation": float(values[first, second])}
    return [TWIN_COLUMNS.found(twins, columns=listing(twins), **pair)]

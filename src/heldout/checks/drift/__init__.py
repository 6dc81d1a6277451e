"""Whether recent rows still look like the reference rows. A change counts only if it is both large and certain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from heldout.arrays import Floats, Integers, Record
from heldout.checks.drift.significance import compare_levels, compare_ordered, compare_share
from heldout.checks.drift.summary import count_cells, summarise
from heldout.checks.values import group_codes
from heldout.features.encoder import Unseen
from heldout.findings import Finding, Rule
from heldout.messages import listing, say
from heldout.metrics.paired import holm
from heldout.tables.table import Column

DRIFT = Rule(
    code="drift",
    severity="warning",
    when="A column's values or blanks differ between two sets of rows, by a tenth of the rows and beyond chance.",
    message="The new rows differ from the reference rows in {columns}. {reason}",
    remedy="Check how these columns were recorded. If the change is real, a score on the reference rows may not hold "
    "for the new ones: train on rows that are like them.",
)
JOINT_DRIFT = Rule(
    code="drift_joint",
    severity="warning",
    when="No single column has drifted, but a model can tell the two sets of rows apart.",
    message="No single column changed much, but a model tells the new rows from the reference rows (AUC {auc:.2f}, "
    "where 0.5 is guessing), mostly by {columns}.",
    remedy="Check whether these columns still relate to each other as they did.",
)
SPLIT_DRIFT = Rule(
    code="drift_in_split",
    severity="info",
    when="The test rows that a run put aside differ from its training rows.",
    message="The test rows differ from the training rows in {columns}. That is expected of later rows or other "
    "subjects, and is chance in a random split.",
    remedy="Nothing to do: the test score already includes what this costs.",
)
UNSEEN = Rule(
    code="unseen_categories",
    severity="warning",
    when="New rows hold labels that the training or reference rows do not. Under 2% of the rows, it is only a note.",
    message='Some values of {columns} never occur in the reference rows ({count:,} in all, such as "{example}" in '
    '"{column}"), so a model knows nothing about them.',
    remedy="If they are other spellings of known values, correct them. If they are new and common, train again.",
)

LEVEL = 0.04  # the classifier gets the rest of 5%
LEAST_EFFECT = 0.1
FEWEST_ROWS = 10
NOTABLE_UNSEEN = 0.02
NEARLY_ALL = 0.9
CHARTED_COLUMNS, CHARTED_LEVELS = 24, 12
QUICK_ROWS = 2_000


@dataclass(frozen=True)
class Change:
    """One test of one column. A `total` change counts whatever its p value."""

    effect: float
    p_value: float
    reason: str
    total: bool = False


def compare_tables(
    reference: pl.DataFrame,
    recent: pl.DataFrame,
    columns: Sequence[Column],
    seed: int,
    group: str | None = None,
    classifier_rows: int = QUICK_ROWS,
    summaries: Sequence[Record] | None = None,
    any_size: bool = False,
) -> tuple[Record, list[Finding]]:
    """Test each column, then all together. Rows of one `group` are no separate evidence, so one stands for them.

    `summaries` are those of `columns` in all of `reference`, if the caller has them already. With `any_size`,
    a column that is blank in all of one table and in none of the other has drifted, however few the rows.
    """
    from heldout.checks.drift.classifier import tell_apart

    tables = [_one_per_group(table, group, seed) for table in (reference, recent)]
    if summaries is None or tables[0].height < reference.height:
        summaries = summarise(tables[0], columns)
    counts = [count_cells(each, tables[1][each["name"]]) for each in summaries]
    record, findings = compare_summary(summaries, counts, any_size)
    compared = [column for column, own in zip(columns, record["columns"], strict=True) if own["effect"] is not None]
    classifier = tell_apart(tables, compared, classifier_rows, seed)
    if classifier and classifier["drifted"] and not findings:
        names = classifier["columns"]
        findings.append(JOINT_DRIFT.found(names, auc=classifier["auc"]["value"], columns=listing(names)))
    rows = {"reference": reference.height, "recent": recent.height}
    return {**record, "drifted": bool(findings), "rows": rows, "classifier": classifier}, findings


def compare_summary(
    summaries: Sequence[Record], counts: Sequence[Integers], any_size: bool = False
) -> tuple[Record, list[Finding]]:
    """Test each column's counts of recent rows against its summary."""
    changes = [_changes(summary, own, any_size) for summary, own in zip(summaries, counts, strict=True)]
    corrected = (p for p in holm([change.p_value for own in changes for change in own]) if p is not None)
    records = [
        _record(summary, own, [replace(each, p_value=next(corrected)) for each in tests])
        for summary, own, tests in zip(summaries, counts, changes, strict=True)
    ]
    order = sorted(range(len(records)), key=lambda at: (not records[at]["drifted"], -(records[at]["effect"] or 0)))
    for at in order[:CHARTED_COLUMNS]:
        records[at]["shares"] = _shares(summaries[at], counts[at])
    drifted = [records[at] for at in order if records[at]["drifted"]]
    names = [each["name"] for each in drifted]
    findings = [DRIFT.found(names, columns=listing(names), reason=drifted[0]["reason"])] if drifted else []
    rows = {"reference": summaries[0]["rows"], "recent": int(counts[0].sum())} if summaries else None
    return {"drifted": bool(drifted), "rows": rows, "columns": records, "classifier": None}, findings


def within_one_table(findings: Sequence[Finding]) -> list[Finding]:
    """Drift between the parts of one table comes from how it was split, and is no fault of the data."""
    return [SPLIT_DRIFT.found(each.columns, columns=listing(each.columns)) for each in findings]


def unseen_findings(unseen: Mapping[str, Unseen]) -> list[Finding]:
    """Any column with rare labels has a few new ones now and then, which is worth only a note."""
    names = sorted(unseen, key=lambda name: -unseen[name].count)
    if not names:
        return []
    worst, counts = unseen[names[0]], {name: unseen[name].count for name in names}
    evidence = {"count": sum(counts.values()), "counts": counts, "example": worst.example, "column": names[0]}
    finding = UNSEEN.found(names, columns=listing(names), **evidence)
    return [finding if worst.count >= NOTABLE_UNSEEN * worst.rows else replace(finding, severity="info")]


def _one_per_group(table: pl.DataFrame, group: str | None, seed: int) -> pl.DataFrame:
    if group is None or group not in table.columns:
        return table
    order = np.random.default_rng(seed).permutation(table.height)
    return table[np.sort(order[np.unique(group_codes(table[group])[order], return_index=True)[1]])]


def _changes(summary: Record, after: Integers, any_size: bool) -> list[Change]:
    """A test of the values and one of the blanks, as far as both sides have any."""
    before, name = summary["counts"], summary["name"]
    rows, new_rows, changes = summary["rows"], int(after.sum()), []
    total = any_size and (before[-1], after[-1]) in ((0, new_rows), (rows, 0))
    if (min(rows, new_rows) < FEWEST_ROWS and not total) or _moved_on(summary, after):
        return []
    if before[:-1].any() and after[:-1].any():
        changes.append((_ordered_change if "edges" in summary else _level_change)(summary, before[:-1], after[:-1]))
    if before[-1] or after[-1]:
        reason = say(
            'The share of blanks in "{column}" went from {before:.0%} to {after:.0%}.',
            column=name,
            before=before[-1] / rows,
            after=after[-1] / new_rows,
        )
        changes.append(Change(*compare_share(int(before[-1]), rows, int(after[-1]), new_rows), reason, total))
    return changes


def _moved_on(summary: Record, after: Integers) -> bool:
    """Whether the recent dates simply follow the reference's, as the dates of recent rows do."""
    return summary["type"] == "date" and len(summary["edges"]) > 0 and after[-2] > NEARLY_ALL * after[:-1].sum()


def _ordered_change(summary: Record, before: Integers, after: Integers) -> Change:
    above = [1 - np.cumsum(each)[:-1] / each.sum() for each in (before, after)]
    gaps = np.abs(above[0] - above[1])
    at = int(np.flatnonzero(gaps == gaps.max())[-1])
    values = {"column": summary["name"], "edge": _spelt(summary, at), "before": above[0][at], "after": above[1][at]}
    if _just_below(summary["edges"])[at]:
        reason = say('The share of "{column}" at or above {edge} went from {before:.0%} to {after:.0%}.', **values)
    else:
        reason = say('The share of "{column}" above {edge} went from {before:.0%} to {after:.0%}.', **values)
    return Change(*compare_ordered(before, after), reason)


def _level_change(summary: Record, before: Integers, after: Integers) -> Change:
    shares = [each / each.sum() for each in (before, after)]
    at = int(np.abs(shares[0] - shares[1]).argmax())
    values = {"column": summary["name"], "before": shares[0][at], "after": shares[1][at]}
    if at < len(summary["levels"]):
        label = summary["levels"][at]
        reason = say(
            'The share of "{label}" in "{column}" went from {before:.0%} to {after:.0%}.', label=label, **values
        )
    else:
        reason = say('The share of rare or new values in "{column}" went from {before:.0%} to {after:.0%}.', **values)
    return Change(*compare_levels(before, after), reason)


def _record(summary: Record, after: Integers, changes: list[Change]) -> Record:
    def counts(change: Change) -> bool:
        return change.total or (change.p_value < LEVEL and change.effect >= LEAST_EFFECT)

    worst = max(changes, key=lambda each: (counts(each), each.effect), default=None)
    drifted = worst is not None and counts(worst)
    reason = worst.reason if worst and drifted else None
    if _moved_on(summary, after):
        reason = say("These dates follow the reference's, as recent dates do.")
    elif worst is None:
        reason = say("There are too few rows to compare.")
    return {
        "name": summary["name"],
        "type": summary["type"],
        "drifted": drifted,
        "effect": worst and worst.effect,
        "p_value": worst and worst.p_value,
        "missing": dict(zip(("reference", "recent"), _both_shares(summary, after)[:, -1].tolist(), strict=True)),
        "reason": reason,
        "shares": None,
    }


def _shares(summary: Record, after: Integers) -> Record:
    """Both sides over the same cells, for a chart."""
    shares = _both_shares(summary, after)
    if "edges" in summary:
        labels = _ranges(summary)
    else:
        levels = summary["levels"]
        shown = np.sort(np.argsort(-shares[:, : len(levels)].max(axis=0), kind="stable")[:CHARTED_LEVELS])
        others = np.delete(shares[:, :-1], shown, axis=1).sum(axis=1)
        labels = [*(levels[at] for at in shown), say("(other)")]
        shares = np.column_stack([shares[:, shown], others, shares[:, -1]])
    used = shares.max(axis=0) > 0
    labels = [label for label, is_used in zip([*labels, say("(blank)")], used, strict=True) if is_used]
    return {"labels": labels, "reference": shares[0, used].tolist(), "recent": shares[1, used].tolist()}


def _ranges(summary: Record) -> list[str]:
    """Each ordered cell by both of its ends, or by its one value."""
    below = _just_below(summary["edges"])
    if not below:
        return [say("(other)")]
    edges = [_spelt(summary, at) for at in range(len(below))]
    ends = [f"{'<' if strict else '≤'} {edge}" for strict, edge in zip(below, edges, strict=True)]
    inner = [edges[at] if below[at - 1] else f"> {edges[at - 1]}, {ends[at]}" for at in range(1, len(edges))]
    return [ends[0], *inner, f"> {edges[-1]}"]


def _both_shares(summary: Record, after: Integers) -> Floats:
    """(reference and recent, cells)."""
    counts = np.array([summary["counts"], after])
    blank = counts[:, -1:] / np.maximum([[summary["rows"]], [after.sum()]], 1)
    return np.hstack([counts[:, :-1] / np.maximum(counts[:, :-1].sum(axis=1, keepdims=True), 1) * (1 - blank), blank])


def _just_below(edges: Floats) -> list[bool]:
    """Per edge, whether it only marks off the next one's value."""
    return (np.nextafter(edges, np.inf) == np.append(edges[1:], np.nan)).tolist()


def _spelt(summary: Record, at: int) -> str:
    edge = float(summary["edges"][at + _just_below(summary["edges"])[at]])
    if summary["type"] == "date":
        moment = datetime(1970, 1, 1) + timedelta(seconds=round(edge * 86_400))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    return f"{edge:,.0f}" if 1e6 <= abs(edge) < 1e15 else f"{edge:,.6g}"

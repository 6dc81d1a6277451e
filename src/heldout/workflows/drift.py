"""`heldout drift`: whether recent rows still look like earlier ones."""

from dataclasses import replace
from typing import Any

from heldout.arrays import Record
from heldout.checks.drift import compare_tables, unseen_findings
from heldout.checks.identifiers import IDENTIFIER, screen
from heldout.errors import InputError
from heldout.features.encoder import learn_encoder
from heldout.findings import Finding, Rule, worst_first
from heldout.messages import listing, say
from heldout.options.base import takes
from heldout.options.exploring import DriftOptions
from heldout.report.bundle import prefetch
from heldout.tables.reading import read_table
from heldout.tables.table import Column, Table, match_column
from heldout.workflows.explore import chosen_columns
from heldout.workflows.outputs import claim
from heldout.workflows.progress import progress
from heldout.workflows.provenance import provenance
from heldout.workflows.result import Result

CLASSIFIER_ROWS = 20_000

COLUMNS_GONE = Rule(
    code="columns_gone",
    severity="warning",
    when="The recent table lacks columns of the reference table.",
    message="The recent table lacks {columns}, so nothing is known of drift there.",
    remedy="If that is expected, as with a target that is not known yet, pass each to --drop.",
)
COLUMNS_NEW = Rule(
    code="columns_new",
    severity="info",
    when="The recent table has columns that the reference table lacks.",
    message="Only the recent table has {columns}, so there is nothing to compare with.",
    remedy="If a column was renamed, give it the same name in both tables.",
)
FEW_ROWS = Rule(
    code="drift_few_rows",
    severity="warning",
    when="One of the two tables has fewer than 100 rows, or groups.",
    message="One table has so few separate rows ({rows:,}) that only a very large change could be told from chance.",
    remedy="Do not take the lack of drift as proof. Compare again with more rows.",
)
ENOUGH_ROWS = 100


@takes(DriftOptions)
def drift(reference: Any, recent: Any, **options: Any) -> Result:
    """Check, per column and overall, whether the rows of `recent` still look like those of `reference`.

    Each table is a path, a Polars or pandas frame, or a dict of arrays.
    """
    settings = DriftOptions.of(options)
    with claim(settings.out, inputs=[reference, recent]):
        if settings.out is not None:
            prefetch()
        progress("Reading the tables")
        before = read_table(reference, settings)
        after = read_table(recent, settings, known=before.columns)
        group = settings.group and match_column(before.frame.columns, settings.group, "--group")
        if group and group not in after.frame.columns:
            raise InputError(f'{after.name} has no column "{group}" for --group. Add it, or leave the option out.')
        shared, about_columns = _shared_columns(before, after, settings)
        skipped = _not_compared(before, shared, group, settings)
        columns = [each for each in shared if each.name not in skipped]
        if not columns:
            raise InputError("Only identifiers are left to compare. To compare one, pass it to --keep.")
        progress("Comparing the tables")
        record, findings = compare_tables(
            before.frame, after.frame, columns, settings.seed, group, CLASSIFIER_ROWS, any_size=True
        )
        categories = [each for each in columns if each.type in ("category", "boolean")]
        findings += unseen_findings(learn_encoder(before.frame, categories).unseen(after.frame))
        fewest = min(each.frame[group].n_unique() if group else each.frame.height for each in (before, after))
        if fewest < ENOUGH_ROWS and not record["drifted"]:
            findings.append(FEW_ROWS.found(rows=fewest))
        records = {each["name"]: each for each in record["columns"]}
        content = {
            "format": 1,
            "source": after.name,
            "reference": before.name,
            **record,
            "columns": [records.get(each.name) or _skipped(each, before, after, skipped[each.name]) for each in shared],
            "findings": worst_first([*findings, *about_columns, *_about_reading(before, after)]),
            "reading": after.reading,
            "reference_reading": before.reading,
            "provenance": provenance("drift", [before, after], settings, ("numpy", "polars", "lightgbm")),
        }
        result = Result("drift", content, dict, settings.language)
        if settings.out is not None:
            progress("Writing the report")
            result.save(settings.out)
    return result


def _about_reading(before: Table, after: Table) -> list[Finding]:
    return [
        *(replace(each, message=say("Reference table: {message}", message=each.message)) for each in before.findings),
        *(replace(each, message=say("Recent table: {message}", message=each.message)) for each in after.findings),
    ]


def _shared_columns(before: Table, after: Table, settings: DriftOptions) -> tuple[list[Column], list[Finding]]:
    wanted, old, new = chosen_columns(before, settings), set(before.frame.columns), set(after.frame.columns)
    shared = [each for each in wanted if each.name in new]
    if not shared:
        raise InputError(
            f"The tables share no column to compare. {before.name} has {listing([each.name for each in wanted])}, "
            f"and {after.name} has {listing(after.frame.columns)}. Give the columns the same names."
        )
    gone = [each.name for each in wanted if each.name not in new]
    added = [] if settings.feature else [name for name in after.frame.columns if name not in old]
    findings = [(COLUMNS_GONE, gone), (COLUMNS_NEW, added)]
    return shared, [rule.found(names, columns=listing(names)) for rule, names in findings if names]


def _not_compared(before: Table, shared: list[Column], group: str | None, settings: DriftOptions) -> dict[str, str]:
    """New rows have new identifiers. The reference alone decides, so a column that turns into one has drifted."""
    kept = {match_column(before.frame.columns, name, "--keep") for name in settings.keep}
    names = [each.name for each in shared if each.name not in kept]
    reasons = dict.fromkeys(screen(before.frame, names, [IDENTIFIER]), say("An identifier, so it was not compared."))
    return {**reasons, **({group: say("The group, so it was not compared.")} if group else {})}


def _skipped(column: Column, before: Table, after: Table, reason: str) -> Record:
    blank = [each.frame[column.name].null_count() / each.frame.height for each in (before, after)]
    return {
        "name": column.name,
        "type": column.type,
        "drifted": False,
        **dict.fromkeys(("effect", "p_value", "shares")),
        "missing": {"reference": blank[0], "recent": blank[1]},
        "reason": reason,
    }

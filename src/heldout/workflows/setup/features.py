"""Which columns the models get, decided on the training rows."""

from dataclasses import dataclass, replace

import polars as pl

from heldout.checks.identifiers import SCREENS, measures_target, screen
from heldout.checks.leaks import find_leaks
from heldout.errors import InputError
from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.options.splitting import SplitOptions
from heldout.splits.layout import Layout
from heldout.workflows.setup.roles import Roles
from heldout.workflows.setup.ties import Ties

LAST_FEATURE = Rule(
    code="last_feature",
    severity="warning",
    when="The checks would leave out every column, so one stays.",
    message='"{column}" looks like an identifier, a constant or free text. It is used only because no other '
    "column is left.",
    remedy="Unless it is a real measurement, add columns that describe each row.",
)
MANY_LEFT_OUT = Rule(
    code="many_left_out",
    severity="info",
    when="One check leaves out more columns than are worth a finding each.",
    message="{count:,} more columns were left out for the same reason ({reason}): {names}.",
    remedy="The list of columns gives each reason. To use one, pass it to --keep.",
)
MOST_ALIKE = 10


@dataclass(frozen=True)
class Features:
    names: list[str]
    reasons: dict[str, str]
    suspects: tuple[str, ...]
    findings: list[Finding]


def choose_features(train: pl.DataFrame, layout: Layout, roles: Roles, ties: Ties, options: SplitOptions) -> Features:
    """Leave out what cannot teach anything, then what gives the target away."""
    # A period's label, such as 2024-Q1, is never seen again in the rows that follow.
    unusable = {ties.group, ties.time if ties.time and train[ties.time].dtype == pl.String else None}
    wanted = [name for name in roles.wanted if name not in unusable or name in roles.kept]
    if not wanted and not options.needs_features:
        return Features([], roles.unwanted, (), [])
    if not wanted:
        raise InputError("No column is left to predict from. Check --feature, --drop and --group, or add columns.")
    checked = [name for name in wanted if name not in roles.kept and name != ties.time]
    assert layout.strata is not None
    labels = [name for name in checked if name in ties.identifiers and not measures_target(train[name], layout.strata)]
    useless = {name: ties.identifiers[name] for name in labels}
    useless |= screen(train, [name for name in checked if name not in useless], SCREENS)
    findings = []
    if len(useless) == len(wanted):
        last = max(wanted, key=lambda name: (train[name].n_unique() > 1, train[name].dtype != pl.String))
        del useless[last]
        findings.append(LAST_FEATURE.found([last], column=last))
    usable = [name for name in wanted if name not in useless]
    # A trend makes the time look like the target, and the time order already guards against that.
    leaks = find_leaks(
        train, [name for name in usable if name != ties.time], layout, set(roles.kept) & {*usable}, options.seed
    )
    return Features(
        [name for name in usable if name not in leaks.left_out],
        roles.unwanted | {name: finding.message for name, finding in (useless | leaks.left_out).items()},
        leaks.suspects,
        [*findings, *bounded_findings(list(useless.values())), *bounded_findings(leaks.findings)],
    )


def bounded_findings(findings: list[Finding]) -> list[Finding]:
    """A wide table can have thousands of constant columns. Past the first few, one finding stands for the rest."""
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        by_code.setdefault(finding.code, []).append(finding)
    bounded = []
    for code, alike in by_code.items():
        bounded += alike[:MOST_ALIKE]
        if names := [name for finding in alike[MOST_ALIKE:] for name in finding.columns]:
            rest = MANY_LEFT_OUT.found(names, count=len(names), reason=code, names=listing(names))
            bounded.append(replace(rest, severity=alike[0].severity))
    return bounded

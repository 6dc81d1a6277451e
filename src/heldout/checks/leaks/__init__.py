"""Columns that give the target away, judged on training rows only. To add a kind, add a `Leak` to `LEAKS`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import polars as pl

from heldout.checks.leaks.formulas import products, sums
from heldout.checks.leaks.probe import Probe, probe_of
from heldout.checks.leaks.single import FEWEST_ROWS, Found, determiners, indicators, recodings, strength, suspects
from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.splits.layout import Layout


@dataclass(frozen=True)
class Leak:
    """A rule, and the search for columns that break it. A search sees only what the earlier ones left."""

    rule: Rule
    search: Callable[[Probe], Found]


LEAKS = (
    Leak(
        Rule(
            code="leak_copy",
            severity="warning",
            when="A column is a copy or a recoding of the target: other labels, another unit, a log or bands.",
            message="{columns} is the target in another form, so it was left out.",
            remedy="If it really is known before the target is, pass it to --keep.",
        ),
        recodings,
    ),
    Leak(
        Rule(
            code="leak_determines",
            severity="warning",
            when="A column alone tells every class in about 99% of held-out rows.",
            message="{columns} alone tells the class in {share:.1%} of held-out rows. It was probably recorded "
            "after the outcome, so it was left out.",
            remedy="If it really is known before the target is, pass it to --keep.",
        ),
        determiners,
    ),
    Leak(
        Rule(
            code="leak_indicators",
            severity="warning",
            when="Several columns follow from the class and together spell it out.",
            message="Together, {columns} are the target in another form, so these were left out.",
            remedy="If one of them is known before the target is, pass it to --keep.",
        ),
        indicators,
    ),
    Leak(
        Rule(
            code="leak_sum",
            severity="warning",
            when="The target is an exact sum, difference or average of some columns.",
            message="The target is an exact sum, difference or average of {columns}, so these were left out.",
            remedy="If one of them is known before the target is, pass it to --keep.",
        ),
        sums,
    ),
    Leak(
        Rule(
            code="leak_product",
            severity="warning",
            when="The target is an exact product or ratio of some columns.",
            message="The target is an exact product or ratio of {columns}, so these were left out.",
            remedy="If one of them is known before the target is, pass it to --keep.",
        ),
        products,
    ),
)
LEAK_USED = Rule(
    code="leak_used",
    severity="warning",
    when="Columns that give the target away are used, because of --keep or because no other is left.",
    message="The scores rest on {columns}, which seems to give the target away. It is used because of --keep, or "
    "because no other column is left.",
    remedy="Trust the scores only if this is known at the moment of prediction.",
)
SUSPECT = Rule(
    code="leak_suspect",
    severity="warning",
    when="One to three columns each tell most of the target alone, but not all of it.",
    message='"{column}" alone tells much of the target. It may just be a strong column, so it was kept.',
    remedy='If it is recorded after the outcome, pass --drop "{column}".',
)


@dataclass(frozen=True)
class Leaks:
    left_out: dict[str, Finding]
    suspects: tuple[str, ...]
    findings: list[Finding]


def find_leaks(frame: pl.DataFrame, names: Sequence[str], layout: Layout, kept: Collection[str], seed: int) -> Leaks:
    """Search the columns in `names`. Those in `kept` stay, and so does one of them if all would go."""
    if layout.size < FEWEST_ROWS or not names:
        return Leaks({}, (), [])
    whole = probe = probe_of(frame, names, layout, seed)
    caught = []
    for leak in LEAKS:
        found = list(leak.search(probe))
        caught += [(leak.rule, columns, evidence) for columns, evidence in found]
        if gone := {name for columns, _ in found for name in columns}:
            probe = replace(probe, columns={name: each for name, each in probe.columns.items() if name not in gone})
    staying = set(kept)
    if not probe.columns and not staying:
        staying = {min(names, key=lambda name: strength(whole, name))}
    left_out: dict[str, Finding] = {}
    findings = []
    for rule, columns, evidence in caught:
        going = [name for name in columns if name not in staying]
        if going:
            findings.append(replace(rule.found(columns=listing(columns), **evidence), columns=tuple(going)))
            left_out |= dict.fromkeys(going, findings[-1])
        else:
            findings.append(LEAK_USED.found(columns, columns=listing(columns)))
    doubted = suspects(probe, [name for name in probe.columns if name not in staying], others=bool(staying))
    findings += [SUSPECT.found([name], column=name, strength=round(told, 3)) for name, told in doubted.items()]
    return Leaks(left_out, tuple(doubted), findings)

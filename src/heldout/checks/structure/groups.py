"""Which column, if any, names repeated subjects whose rows depend on one another."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from heldout.arrays import Integers
from heldout.checks.names import CATEGORY, PERIOD, says_key, says_period, says_subject
from heldout.checks.structure.signals import UNLIKE, Likeness, Signals, is_rough, likeness
from heldout.checks.values import group_codes, is_flat
from heldout.findings import Finding, Rule
from heldout.metrics.ranking import evenly

GROUP_FOUND = Rule(
    code="group_found",
    severity="info",
    when="A column names repeated subjects, and the rows of one subject resemble one another.",
    message='"{column}" names {groups:,} subjects whose rows resemble one another. Each subject stays on one side '
    "of every split, so the scores are for subjects that the model has never seen.",
    remedy="If you will only ever predict for these same subjects, pass --group none.",
)
GROUP_POSSIBLE = Rule(
    code="group_possible",
    severity="warning",
    when="The rows of one value resemble one another, but the column may be an ordinary category.",
    message='Rows that share a value of "{column}" resemble one another. It is used as an ordinary column, so the '
    "scores hold only for its {groups:,} known values.",
    remedy='If it names subjects and you will predict for new ones, pass --group "{column}".',
)
SUBJECTS_REPEAT = Rule(
    code="subjects_repeat",
    severity="info",
    when="Without a target, a column's name says that it names subjects, and they repeat.",
    message='"{column}" seems to name {groups:,} subjects, some with several rows.',
    remedy='To predict for new subjects, keep each on one side of every split with --group "{column}".',
)

FEWEST_NAMED, FEWEST_KEYED, FEWEST_UNNAMED = 4, 8, 10
LEAST_Z, LEAST_Z_NAMED = 3.0, 2.6
LEAST_SHARE, POSSIBLE_SHARE = 0.03, 0.3
SIGNS_NEEDED = 2
NAME_BONUS = 0.25  # among several subject columns, a telling name outweighs this much likeness


@dataclass(frozen=True)
class Candidate:
    """A column of repeated labels or whole numbers."""

    series: pl.Series
    signals: Signals

    @cached_property
    def codes(self) -> Integers:
        return group_codes(self.series)

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.codes)

    @cached_property
    def levels(self) -> pl.Series:
        """The distinct values, sorted."""
        rows = np.empty(len(self.sizes), np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return self.series.gather(rows).drop_nulls()

    @property
    def clues(self) -> list[str]:
        """The name, and a numbered label such as "patient_07" or "region 3", which says as much."""
        label = self.levels[0]
        return [self.series.name, *([label] if isinstance(label, str) and label[-1:].isdecimal() else [])]

    @cached_property
    def named(self) -> bool:
        name, count = self.series.name, len(self.levels)
        keyed = says_key(name) and not CATEGORY.within(name) and count >= FEWEST_KEYED
        return keyed or (count >= FEWEST_NAMED and any(map(says_subject, self.clues)))

    @cached_property
    def dependence(self) -> Likeness:
        found = (likeness(series, self.codes, self.sizes) for series in self.signals.levels)
        least = LEAST_Z_NAMED if self.named else LEAST_Z
        return max((each for each in found if each.z >= least), default=UNLIKE)

    @cached_property
    def traits(self) -> dict[str, float]:
        """For each other input, the share of its variance that lies between the values of this one."""
        shares = {}
        for name, values in self.signals.features.items():
            other = self.signals.inputs[name]
            share = likeness(values[None], self.codes, self.sizes).share
            renumbered = share > 0.95 and other.dtype != pl.Float64 and other.n_unique() == len(self.levels)
            if name != self.series.name and not renumbered:
                shares[name] = share
        return shares

    def is_measurement(self) -> bool:
        """Whole numbers are a measurement unless they look like labels and close ones are no more alike."""
        # A bare word, such as "school", can head a count as well as a label.
        if self.series.dtype == pl.String or (self.named and (says_key(self.series.name) or _kept_together(self))):
            return False
        target, residual = self.signals.levels
        # Where the target plainly climbs with the number, what is left over does not make it a label.
        climbs = likeness(target, self.codes, self.sizes).share > POSSIBLE_SHARE
        # A table can hold thousands of whole-number columns, and some of them look rough by chance.
        by_chance = np.sqrt(2 * np.log(self.signals.inputs.width))
        least = 2 + (0 if self.named or (self.levels[0] <= 1 and _kept_together(self)) else by_chance)
        if is_rough(target, self.codes, self.sizes, least) or (
            not climbs and is_rough(residual, self.codes, self.sizes, least)
        ):
            return False
        if not (_kept_together(self) or _fixes_target(self)):
            return True
        if self.levels[0] <= 1 and _kept_together(self) and _fixes_target(self) and _has_fixed_trait(self):
            return False
        # Subjects numbered class by class are smooth in the target, and give themselves away in the inputs.
        marks = (self.signals.features[name][None] for name, share in self.traits.items() if share > 0.3)
        return not any(is_rough(series, self.codes, self.sizes, LEAST_Z) for series in marks)


def _looks_coded(column: Candidate) -> bool:
    levels = column.levels
    if levels.dtype == pl.String:
        sample = levels.gather(evenly(len(levels), 200))
        return bool(sample.str.contains(r"\d").to_numpy().mean() > 0.9) and not sample.str.contains(r"^[<>\[(]").any()
    low, high = levels[0], levels[-1]
    # Measurements thin out towards their extremes. Labels are handed out evenly, or written to a fixed width.
    fixed_width = len(str(low)) == len(str(high)) >= 5
    spread = (high >= 1_000 or len(levels) > (high - low) / 2) and is_flat(levels.to_numpy())
    return bool(low >= 0 and (fixed_width or spread or (len(levels) >= 20 and _kept_together(column))))


def _kept_together(column: Candidate) -> bool:
    return bool(np.count_nonzero(np.diff(column.codes)) < min(1.5 * len(column.sizes), 0.8 * len(column.codes)))


def _collected_by_subject(column: Candidate) -> bool:
    """The rows of one value follow one another, or the values have more equal counts than chance would give."""
    return _kept_together(column) or bool(column.sizes.var() < 0.2 * (column.sizes.mean() - 1))


def _many_and_small(column: Candidate) -> bool:
    return len(column.levels) >= 50 and bool(column.sizes.mean() <= 25)


def _has_fixed_trait(column: Candidate) -> bool:
    return max(column.traits.values(), default=0) > 0.95


def _shows_in_most_inputs(column: Candidate) -> bool:
    return sum(share > 0.3 for share in column.traits.values()) >= max(2, len(column.traits) / 2)


def _fixes_target(column: Candidate) -> bool:
    return likeness(column.signals.target, column.codes, column.sizes).share > 0.9


# What tells subjects from an ordinary category when the name does not.
SIGNS: tuple[Callable[[Candidate], bool], ...] = (
    _looks_coded,
    _collected_by_subject,
    _many_and_small,
    _fixes_target,
    _has_fixed_trait,
    _shows_in_most_inputs,
)


def _could_name_subjects(column: Candidate) -> bool:
    """The cheap tests, on the name and the counts alone."""
    series = column.series
    if series.dtype not in (pl.String, pl.Int64) or series.null_count() > len(series) / 2 or says_period(series.name):
        return False
    if series.dtype == pl.String and series.n_unique() < (FEWEST_NAMED if says_subject(series.name) else FEWEST_KEYED):
        return False
    repeated = 1 - len(column.levels) / series.count()
    if column.named:
        return repeated >= 0.02 and bool(column.sizes.max() <= len(series) / 2)
    if len(column.levels) < FEWEST_UNNAMED or repeated < 0.3:
        return False
    if series.dtype == pl.Int64 and (PERIOD.within(series.name) or not _looks_coded(column)):
        return False
    return bool(column.sizes.max() <= max(0.05 * len(series), 5 * np.median(column.sizes)))


def _signs_lacking(column: Candidate) -> int:
    """How many more signs it would take. A category's name, or a mere handful of plain words, needs one extra."""
    if column.named:
        return 0
    shown = {sign for sign in SIGNS if sign(column)}
    if _recodes_target(column):
        return SIGNS_NEEDED
    if any(map(CATEGORY.within, column.clues)):
        return max(SIGNS_NEEDED + 1 - len(shown), not shown & {_collected_by_subject, _shows_in_most_inputs})
    return SIGNS_NEEDED + (len(column.levels) < 20 and _looks_coded not in shown) - len(shown)


def _recodes_target(column: Candidate) -> bool:
    """Other labels for the classes, or bands of the target, fix it too. They are leaks, and no subjects."""
    truth, count = column.signals.truth, len(column.sizes)
    if not _fixes_target(column):
        return False
    if truth.dtype.kind != "f":
        return bool(count < 2 * (truth.max() + 1))
    changes = np.count_nonzero(np.diff(column.codes[np.argsort(truth)]))
    return bool(changes < count < len(np.unique(truth))) and not _has_fixed_trait(column)


def find_group(columns: Iterable[pl.Series], signals: Signals) -> tuple[str | None, list[Finding]]:
    """The group column with its finding, or else a finding for the column that might be one."""
    sure, possible = [], []
    for column in (Candidate(series, signals) for series in columns):
        if not _could_name_subjects(column) or column.dependence.share < LEAST_SHARE or column.is_measurement():
            continue
        lacking = _signs_lacking(column)
        entry = (
            column.dependence.share + NAME_BONUS * column.named,
            column.dependence.share,
            column.series.name,
            len(column.levels),
        )
        if lacking <= 0:
            sure.append(entry)
        elif lacking == 1 and column.dependence.share >= POSSIBLE_SHARE:
            possible.append(entry)
    for rule, entries in ((GROUP_FOUND, sure), (GROUP_POSSIBLE, possible)):
        if entries:
            _, share, name, groups = max(entries, key=lambda entry: entry[0])
            finding = rule.found([name], column=name, groups=groups, intraclass_correlation=round(share, 3))
            return name if sure else None, [finding]
    return None, []


def named_subjects(frame: pl.DataFrame, names: Iterable[str]) -> list[Finding]:
    """The first column of repeated subjects that its name gives away. The rest of the evidence needs a target."""
    signals = Signals(frame, np.empty(0))
    for column in (Candidate(frame[name], signals) for name in names if says_key(name) or says_subject(name)):
        name = column.series.name
        if not (_could_name_subjects(column) and column.named):
            continue
        if column.series.dtype == pl.String or says_key(name) or _kept_together(column):
            return [SUBJECTS_REPEAT.found([name], column=name, groups=len(column.levels))]
    return []

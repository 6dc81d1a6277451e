"""Whether each class, and the test set, has rows enough. To add a check, add a function to `CHECKS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, Integers
from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.tables.target import Target

FEW_TRAINING_ROWS = 100
FEW_TEST_ROWS = 30
FEW_OF_A_CLASS = 10
FEW_GROUPS = 5

SMALL_TABLE = Rule(
    code="small_table",
    severity="warning",
    when=f"There are fewer than {FEW_TRAINING_ROWS} training rows.",
    message="There are only {rows:,} training rows, so every score and the choice of model are rough.",
    remedy="Go by the intervals, prefer a simple model with --pick simplest, and collect more rows if you can.",
)
RARE_CLASS = Rule(
    code="rare_class",
    severity="warning",
    when=f"A class has fewer than {FEW_OF_A_CLASS} training rows, or fewer than there are folds.",
    message="Too few training rows to learn or to judge these classes: {classes}. The rarest has {rows:,}. "
    "They were kept, and spread over the folds as far as they go.",
    remedy="Collect more rows of these classes, or merge them with similar ones.",
)
CLASS_NOT_TESTED = Rule(
    code="class_not_tested",
    severity="warning",
    when="A class occurs in no test row.",
    message="The test rows say nothing about these classes, because they hold none of them: {classes}.",
    remedy="Raise --test-size, or go by the validation scores for these classes.",
)
SMALL_TEST = Rule(
    code="small_test",
    severity="warning",
    when=f"There are fewer than {FEW_TEST_ROWS} test rows.",
    message="With only {rows:,} test rows, the test score could be far from the truth.",
    remedy="Go by the validation score, which uses more rows. Or test on more with --test-size or --test.",
)
SMALL_TEST_CLASS = Rule(
    code="small_test_class",
    severity="warning",
    when=f"One of two classes has fewer than {FEW_OF_A_CLASS} test rows.",
    message='Only {rows:,} test rows are "{label}", so the test score could be far from the truth.',
    remedy="Go by the validation score, which uses more rows. Or test on more with --test-size or --test.",
)
FEW_TEST_GROUPS = Rule(
    code="few_test_groups",
    severity="warning",
    when=f"The test rows come from fewer than {FEW_GROUPS} groups.",
    message="The test rows come from only {groups:,} of the groups, so the test score could be far from the truth.",
    remedy="Go by the validation score, which uses more groups. More subjects help more than more rows of each.",
)


@dataclass(frozen=True)
class Supply:
    """The truth on both sides of the test split."""

    target: Target
    train: Array
    test: Array | None
    test_groups: Integers | None
    folds: int

    def counts(self, truth: Array) -> Integers:
        return np.bincount(truth, minlength=len(self.target.classes)) if self.target.classes else np.zeros(0, int)

    def labels(self, codes: Integers) -> str:
        return listing([self.target.classes[code] for code in codes])


def _small_table(supply: Supply) -> Iterator[Finding]:
    if len(supply.train) < FEW_TRAINING_ROWS:
        yield SMALL_TABLE.found(rows=len(supply.train))


def _rare_classes(supply: Supply) -> Iterator[Finding]:
    counts = supply.counts(supply.train)
    rare = np.flatnonzero(counts < max(FEW_OF_A_CLASS, supply.folds))
    if len(rare):
        yield RARE_CLASS.found([supply.target.name], classes=supply.labels(rare), rows=int(counts.min()))


def _small_test(supply: Supply) -> Iterator[Finding]:
    if supply.test is None:
        return
    counts = supply.counts(supply.test)
    if not counts.all():
        yield CLASS_NOT_TESTED.found([supply.target.name], classes=supply.labels(np.flatnonzero(counts == 0)))
    if len(supply.test) < FEW_TEST_ROWS:
        yield SMALL_TEST.found(rows=len(supply.test))
    elif len(counts) == 2 and 0 < counts.min() < FEW_OF_A_CLASS:
        yield SMALL_TEST_CLASS.found(rows=int(counts.min()), label=str(supply.target.classes[counts.argmin()]))
    elif supply.test_groups is not None and (groups := len(np.unique(supply.test_groups))) < FEW_GROUPS:
        yield FEW_TEST_GROUPS.found(groups=groups)


CHECKS: tuple[Callable[[Supply], Iterator[Finding]], ...] = (_small_table, _rare_classes, _small_test)


def check_supply(supply: Supply) -> list[Finding]:
    return [finding for check in CHECKS for finding in check(supply)]

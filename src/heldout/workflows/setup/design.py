"""From the options and the shape of the rows to the test split and the validation design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.errors import InputError
from heldout.findings import Finding, Rule
from heldout.options.base import flag
from heldout.options.splitting import SplitOptions
from heldout.splits.defaults import PLANS, plan_for
from heldout.splits.design import TIMELESS, WINDOWED, Design, cut_off, make_splits
from heldout.splits.layout import Layout, Split
from heldout.tables.target import Target

FEWER_FITS = Rule(
    code="fewer_folds",
    severity="info",
    when="The table is large enough for fewer folds, or one holdout, to give a steady score.",
    message="With {rows:,} training rows, fewer splits give a steady score, so this run uses {splits:,} to save time.",
    remedy="For more, pass --folds {usual}.",
)
FOLDS_LIMITED = Rule(
    code="folds_limited",
    severity="warning",
    when="There are too few rows, groups, distinct times or rows of a class for the planned folds.",
    message="Validation uses {splits:,} instead of {planned:,} splits: there are too few rows, groups, distinct "
    "times or rows of one class for more.",
    remedy="Expect a rough validation score. More of whatever is scarce would steady it.",
)
TIME_IGNORED = Rule(
    code="time_ignored",
    severity="warning",
    when="--validation kfold or loocv was chosen although the rows have a time order.",
    message='--validation {validation} ignores the time order in "{column}": models learn from rows later than '
    "those they are validated on, which can flatter them. Any test rows put aside are still the latest.",
    remedy="Pass --validation expanding to validate in time order, or --time none if the order does not matter.",
)
OPTION_IDLE = Rule(
    code="option_idle",
    severity="warning",
    when="An option for splitting was given that has no meaning under the design in use.",
    message="{option} had no effect: it has no meaning under this design ({validation}).",
    remedy="Leave it out, or choose another design with --validation.",
)

MOST_FOLDS_REPEATED = 10
# The designs under which each option means something.
APPLIES = {
    "folds": ("kfold", "nested", *WINDOWED),
    "repeats": ("kfold", "nested", "holdout"),
    "validation_size": ("holdout",),
    "window_start": ("nested", *WINDOWED),
    "window_step": ("nested", *WINDOWED),
}


def put_test_aside(layout: Layout, options: SplitOptions) -> Split:
    """The training rows, and as `validation` the test rows."""
    if options.test is not None or not options.test_size:
        return Split(np.arange(layout.size), np.arange(0))
    split = cut_off(layout, options.test_size, options.seed)
    if split is None:
        raise InputError(
            "No test rows can be put aside: there are too few rows, groups or distinct times. "
            "Add rows, check --group, --time and --gap, or pass --test-size 0."
        )
    return split


def choose_design(
    layout: Layout, target: Target, options: SplitOptions, group: str | None, time: str | None
) -> tuple[Layout, Design, Sequence[Split], list[Finding]]:
    """The layout that the models obey, the design and its splits, for the training rows."""
    plan = plan_for(layout.size, options.effort, layout.unit_count())
    validation = options.validation or _default_validation(options, plan.folds, time)
    findings = []
    if time is not None and validation in TIMELESS:
        layout = replace(layout, time=None)
        findings.append(TIME_IGNORED.found([time], validation=validation, column=time))
    _refuse_contradictions(options, time)
    idle = _idle_options(options, validation, layout.time is not None)
    findings += [OPTION_IDLE.found(option=flag(name), validation=validation) for name in idle]
    usual = PLANS[options.effort][0].folds
    planned = options.folds or (plan.folds if plan.folds > 1 else min(usual, 3))
    repeated = validation == "kfold" and planned <= MOST_FOLDS_REPEATED
    repeats = 1 if "repeats" in idle else options.repeats or (plan.repeats if repeated else 1)
    design = Design(
        validation=validation,
        folds=_possible_folds(layout, target, planned, validation, asked=options.folds is not None),
        repeats=repeats,
        share=options.validation_size or Design.share,
        start=options.window_start or Design.start,
        step=options.window_step,
        gap=options.gap,
        group=group,
        time=time,
    )
    splits = make_splits(layout, design, options.seed)
    design = replace(design, folds=len(splits) // repeats)
    counted = validation in APPLIES["folds"] and options.window_step is None
    if counted and design.folds < planned:
        findings.append(FOLDS_LIMITED.found(splits=design.folds, planned=planned))
    elif plan.folds < usual and options.folds is None and (counted or options.validation is None):
        findings.append(FEWER_FITS.found(rows=layout.size, splits=design.folds, usual=usual))
    return layout, design, splits, findings


def _default_validation(options: SplitOptions, folds: int, time: str | None) -> str:
    windowed = options.window_start or options.window_step
    if options.validation_size or (folds == 1 and not (options.folds or windowed)):
        return "holdout"
    return "expanding" if time is not None or windowed else "kfold"


def _idle_options(options: SplitOptions, validation: str, ordered: bool) -> list[str]:
    idle = [name for name, designs in APPLIES.items() if validation not in designs or (name == "repeats" and ordered)]
    return [name for name in idle if getattr(options, name) not in (None, 1)]


def _refuse_contradictions(options: SplitOptions, time: str | None) -> None:
    if time is None and (options.gap or options.window_start or options.window_step):
        raise InputError("--gap, --window-start and --window-step need a time order. Name its column with --time.")
    if options.folds and options.window_step:
        raise InputError("--folds and --window-step both set the number of windows. Give one of them.")


def _possible_folds(layout: Layout, target: Target, planned: int, validation: str, asked: bool) -> int:
    """Both of two classes must reach every fold, or its model could be neither fitted nor scored."""
    units = layout.unit_count()
    if units < 2:
        return planned
    folds = planned if asked or layout.time is not None else min(planned, units)
    if target.task != "binary" or layout.classes is None:
        return folds
    sizes = [layout.take(layout.classes == code).unit_count() for code in (0, 1)]
    if min(sizes) < (1 if validation == "holdout" else 2):
        where = "rows" if layout.group is None else "groups"
        raise InputError(
            f'The class "{target.classes[np.argmin(sizes)]}" occurs in {min(sizes)} of the training {where}, and at '
            f"least 2 are needed: one to learn from and one to validate on. Add {where} of that class, or check "
            "--test-size, --group and --time."
        )
    return folds if folds > units or layout.time is not None else max(2, min(folds, *sizes))

"""Options of `explore` and `drift`."""

from dataclasses import dataclass

from heldout.options.base import ReportOptions, option
from heldout.options.judging import TargetOptions
from heldout.options.reading import ReadOptions


@dataclass(frozen=True, kw_only=True)
class ColumnOptions(ReportOptions, ReadOptions):
    feature: tuple[str, ...] = option((), "Look only at these columns.", "Columns")
    drop: tuple[str, ...] = option((), "Leave this column out.", "Columns")


@dataclass(frozen=True, kw_only=True)
class ExploreOptions(TargetOptions, ColumnOptions):
    target: str | None = option(None, "Column to relate the others to.", "Target")


@dataclass(frozen=True, kw_only=True)
class DriftOptions(ColumnOptions):
    keep: tuple[str, ...] = option((), "Compare this column although it looks like an identifier.", "Columns")
    group: str | None = option(None, "Column whose rows belong together, such as a patient.", "Columns")

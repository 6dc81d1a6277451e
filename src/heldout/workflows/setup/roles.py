"""The roles that the options give to columns, and the role that each column ends up with."""

from collections.abc import Mapping
from dataclasses import dataclass

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.messages import listing, say
from heldout.options.splitting import SplitOptions
from heldout.tables.table import Table, match_column


@dataclass(frozen=True)
class Roles:
    """Exact column names. `inputs` is all but the target and the weight; `wanted` is what may become a feature."""

    target: str
    weight: str | None
    group: str | None
    time: str | None
    inputs: tuple[str, ...]
    wanted: tuple[str, ...]
    kept: tuple[str, ...]
    unwanted: dict[str, str]


def is_off(value: str | None) -> bool:
    return value is not None and value.strip().lower() == "none"


def read_roles(table: Table, options: SplitOptions) -> Roles:
    """Match every column that the options name, and refuse options that contradict one another."""
    names = table.frame.columns
    if options.target is None:
        raise InputError(f"Name the column to predict with --target. The columns are {listing(names, 30)}.")
    given = {"--target": options.target, "--weight": options.weight}
    given |= {
        flag: value for flag, value in (("--group", options.group), ("--time", options.time)) if not is_off(value)
    }
    single = {flag: match_column(names, value, flag) for flag, value in given.items() if value is not None}
    exact = set(names)
    feature, drop, keep = (
        dict.fromkeys(value if value in exact else match_column(names, value, flag) for value in values)
        for flag, values in (("--feature", options.feature), ("--drop", options.drop), ("--keep", options.keep))
    )
    target, weight = single["--target"], single.get("--weight")
    for flag, name in single.items():
        _refuse_both(flag, {name: None}, {other: {each: None} for other, each in single.items() if other != flag})
    _refuse_both("--target", {target: None}, {"--feature": feature, "--drop": drop, "--keep": keep})
    _refuse_both("--drop", drop, {"--feature": feature, "--keep": keep})
    inputs = [name for name in names if name != target and (name != weight or name in feature or name in keep)]
    unwanted: dict[str, str] = dict.fromkeys(drop, say("Left out by --drop."))
    if feature:
        others = (name for name in inputs if name not in feature and name not in keep)
        unwanted = dict.fromkeys(others, say("Not named by --feature.")) | unwanted
    wanted = tuple(name for name in inputs if name not in unwanted)
    group, time = single.get("--group"), single.get("--time")
    return Roles(target, weight, group, time, tuple(inputs), wanted, tuple(keep), unwanted)


def _refuse_both(flag: str, names: Mapping[str, None], others: Mapping[str, Mapping[str, None]]) -> None:
    for other, taken in others.items():
        for name in names:
            if name in taken:
                raise InputError(f'"{name}" is given to both {flag} and {other}. Remove it from one of them.')


def column_records(
    table: Table, special: Mapping[str | None, tuple[str, str]], reasons: Mapping[str, str]
) -> list[Record]:
    """The `columns` of a result. `special` maps a name to its role and reason; `reasons` are for excluded ones."""
    records = []
    for column in table.columns:
        ordinary = ("excluded", reasons[column.name]) if column.name in reasons else ("feature", None)
        role, reason = special.get(column.name, ordinary)
        records.append({"name": column.name, "type": column.type, "role": role, "reason": reason})
    return records

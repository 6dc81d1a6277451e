"""What kind of thing is predicted, which class is the positive one, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from heldout.arrays import Array, Task
from heldout.errors import InputError
from heldout.messages import listing, say
from heldout.metrics.labels import default_positive, find_label

MOST_CLASSES = 200
MOST_NUMBERED_CLASSES = 10


@dataclass(frozen=True)
class Target:
    """`classes` are the user's own labels in the order of their codes; for two classes, (negative, positive)."""

    name: str
    task: Task
    classes: tuple[Any, ...] = ()
    task_reason: str = ""
    positive_reason: str | None = None

    @property
    def positive(self) -> Any:
        return self.classes[1] if self.task == "binary" else None

    def encode(self, series: pl.Series) -> Array:
        """Class codes, or numbers. The series holds no blanks."""
        if self.task == "regression":
            return numbers_of(series, "a regression")
        found = labels_of(series)
        codes = [find_label(label, self.classes) for label in found[: 2 * MOST_CLASSES]]
        unknown = [label for label, code in zip(found, codes, strict=False) if code is None]
        if unknown or series.has_nulls():
            amounts = " If they are amounts, use --task regression." if series.dtype.is_numeric() else ""
            raise InputError(
                f'Column "{series.name}" holds labels that are not classes of "{self.name}": '
                f"{listing(unknown or ['(blank)'], 10)}. Its labels are {listing(found, 10)}, and the classes are "
                f"{listing(self.classes, 10)}. Spell the labels alike in both.{amounts}"
            )
        if len(found) == 2:
            return np.array(codes, dtype=np.int64)[(series == found[1]).to_numpy().view(np.uint8)]
        return series.replace_strict(found, codes, return_dtype=pl.Int64).cast(pl.Int64).to_numpy()

    def decode(self, codes: Array) -> pl.Series:
        """The user's own labels, or the numbers as they are."""
        if self.task == "regression":
            return pl.Series(self.name, codes, dtype=pl.Float64)
        return pl.Series(self.name, self.classes).gather(np.asarray(codes, dtype=np.int64))


def labels_of(series: pl.Series) -> list[Any]:
    """The distinct values in sort order."""
    return series.drop_nulls().unique().sort().to_list()


def numbers_of(series: pl.Series, purpose: str) -> Array:
    """A column as floats, with NaN for blanks."""
    numbers = series.cast(pl.Float64, strict=False)
    if series.dtype.is_temporal() or numbers.null_count() > series.null_count():
        examples = series.drop_nulls() if series.dtype.is_temporal() else series.filter(numbers.is_null()).drop_nulls()
        raise InputError(
            f'Column "{series.name}" must hold numbers for {purpose}, but it holds '
            f"{listing(examples.unique(maintain_order=True).head(3))}. Correct those cells or choose another column."
        )
    return numbers.to_numpy()


def infer_target(series: pl.Series, task: str | None = None, positive: Any = None, also: Iterable[Any] = ()) -> Target:
    """Decide the task and the classes from the values that are not blank. `also` are classes known to exist."""
    values, name = series.drop_nulls(), series.name
    if values.is_empty():
        raise InputError(f'The target "{name}" is blank in every row. Choose a column that holds the true values.')
    if values.dtype.is_temporal():
        raise InputError(f'The target "{name}" holds dates. Turn them into numbers, such as days since a start.')
    extra = list(also)
    if not extra and (values == values[0]).all():
        raise InputError(
            f'The target "{name}" is "{values[0]}" in every row: with one class or value there is nothing to learn. '
            "Use rows that differ in it, or choose another column."
        )
    kind, reason = (task, say("--task says so.")) if task else infer_task(values, len(extra))
    if kind == "regression":
        return regression_target(values, reason, positive)
    _check_class_count(values)
    classes = sorted([*labels_of(values), *extra], key=lambda label: (isinstance(label, str), label))
    if kind == "binary" and len(classes) != 2:
        raise InputError(
            f'A binary target has two classes, but "{name}" has {len(classes):,}: {listing(classes)}. '
            "Merge them into two, or use --task multiclass."
        )
    if len(classes) == 2:
        index, why = _positive(values, classes, positive)
        return Target(name, "binary", (classes[1 - index], classes[index]), reason, why)
    if positive is not None:
        raise InputError(
            f'--positive needs two classes, but "{name}" has {len(classes):,}: {listing(classes)}. '
            "Leave the option out, or merge the classes into two."
        )
    return Target(name, "multiclass", tuple(classes), reason)


def regression_target(values: pl.Series, reason: str, positive: Any) -> Target:
    numbers_of(values, "a regression")
    if positive is not None:
        raise InputError(f'--positive needs two classes, but "{values.name}" is a regression target. Leave it out.')
    return Target(values.name, "regression", (), reason)


def infer_task(values: pl.Series, extra: int = 0) -> tuple[Task, str]:
    """The task that a column without blanks suggests, with the reason. `extra` classes exist besides its own."""
    numeric = values.dtype.is_numeric()
    head = values.head(10_000)
    if values.dtype.is_float() and head.n_unique() > 2 and (head != head.floor()).any():
        return "regression", say("The target holds numbers with fractions.")
    count = values.n_unique() + extra
    if count == 2:
        return "binary", say("The target has two distinct values.")
    if not numeric:
        return "multiclass", say("The target holds {count:,} distinct labels.", count=count)
    if count > MOST_NUMBERED_CLASSES:
        return "regression", say(
            "The target holds {count:,} distinct numbers, too many to be class codes. "
            "If they are, use --task multiclass.",
            count=count,
        )
    sizes = values.rename("value").value_counts().sort("value")["count"].to_numpy()
    if (values != values.floor()).any() or len(values) < 2 * count or _tails_off(sizes):
        return "regression", say(
            "The target's {count:,} distinct numbers look like counts or amounts. "
            "If they are classes, use --task multiclass.",
            count=count,
        )
    return "multiclass", say(
        "The target holds only {count:,} distinct whole numbers, which look like class codes. "
        "If they are amounts, use --task regression.",
        count=count,
    )


def _tails_off(sizes: Array) -> bool:
    """Counts and ratings grow steadily rarer towards their highest value. Class codes have no reason to."""
    tail = sizes[sizes.argmax() :]
    steady = (np.diff(tail.astype(float)) <= 2 * np.sqrt(tail[:-1])).all()
    fall = 25 if len(sizes) == 4 else 10  # four values leave more room for chance
    return bool(len(sizes) >= 4 and len(tail) >= 3 and steady and tail[-1] * fall <= tail[0])


def _check_class_count(values: pl.Series) -> None:
    count, name = values.n_unique(), values.name
    if count <= MOST_CLASSES and (count <= 20 or count <= len(values) / 2):
        return
    if values.dtype.is_numeric():
        advice = "Use --task regression, or merge the values into fewer classes."
    elif (parsed := values.cast(pl.Float64, strict=False)).null_count() < len(values) / 2:
        words = listing(values.filter(parsed.is_null()).unique(maintain_order=True).head(3))
        advice = f"Most of its values are numbers: correct or blank the cells that are not, such as {words}."
    elif count > len(values) / 2:
        advice = "It looks like an identifier or free text. Choose a column of classes or numbers."
    else:
        advice = f"At most {MOST_CLASSES} classes are supported. Merge the rare ones."
    raise InputError(f'The target "{name}" has {count:,} distinct values in {len(values):,} rows. {advice}')


def _positive(values: pl.Series, classes: list[Any], wanted: Any) -> tuple[int, str]:
    if wanted is not None:
        index = find_label(wanted, classes)
        if index is None:
            raise InputError(f'--positive "{wanted}" is not a class of "{values.name}". Use {listing(classes)}.')
        return index, say("--positive says so.")
    return default_positive(classes, int((values == classes[0]).sum()), len(values))

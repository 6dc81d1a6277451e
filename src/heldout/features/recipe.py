"""What to do at each step of preparation, and the combinations that a user asked to compare."""

from dataclasses import dataclass, replace
from itertools import product

from heldout.options.preparing import PrepareOptions

COMPARED = ("duplicates", "missing", "outliers", "scale", "bin", "encode", "select")


@dataclass(frozen=True)
class Recipe:
    """The values of the options, and these, which model families use as their defaults:

    missing="keep": NaN stays in the columns that had it in training. missing="flag": the median, and an indicator.
    outliers="squash": a robust z-score, smoothly bounded, after a logarithm where that undoes a skew.
    encode="native": codes, with NaN for rare and unseen. encode="mixed": one-hot, and target for many levels.
    encode="compact": one-hot for the columns with the fewest levels, as far as the rows allow, and target for the rest.
    """

    missing: str = "keep"
    outliers: str = "keep"
    scale: str = "none"
    bin: str = "none"
    encode: str = "native"
    select: str = "none"
    duplicates: str = "keep"
    outlier_rule: str = "boxplot"
    bins: int = 10
    select_count: int | None = None


def recipes(default: Recipe, options: PrepareOptions) -> list[tuple[str, Recipe]]:
    """A (label, recipe) per combination asked for. The label names the steps that were given several values."""
    base = replace(default, outlier_rule=options.outlier_rule, bins=options.bins, select_count=options.select_count)
    asked = {step: list(dict.fromkeys(getattr(options, step))) for step in COMPARED if getattr(options, step)}
    combinations = [dict(zip(asked, values, strict=True)) for values in product(*asked.values())]
    return [
        (", ".join(f"{step}={value}" for step, value in each.items() if len(asked[step]) > 1), replace(base, **each))
        for each in combinations
    ]

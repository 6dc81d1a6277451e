"""From `--model`, `--effort` and the preparation options to the list of candidates to compare."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.features.recipe import Recipe, recipes
from heldout.models.estimators import estimator_name, own_family
from heldout.models.families import FAMILIES
from heldout.models.family import Family, Scope, Settings
from heldout.models.trees import Trees
from heldout.options.running import RunOptions
from heldout.tables.target import Target

BLEND = "blend"
SKEWED = 0.75


@dataclass(frozen=True)
class Candidate:
    """One family with one choice of settings and preparation. `without` blanks out columns of the matrix."""

    name: str
    family: Family
    settings: Settings
    recipe: Recipe | None
    log_target: bool = False
    without: tuple[int, ...] = ()

    @property
    def needs_trees(self) -> bool:
        """Whether fitting it may import scikit-learn's trees or ensembles."""
        selects = self.recipe is not None and self.recipe.select != "none"
        return selects or self.family.external or Trees in self.family.stores


def list_candidates(options: RunOptions, scope: Scope, target: Target, truth: Floats) -> list[Candidate]:
    """The baseline first, then the rest from simplest to most complex."""
    asked = [each for each in options.model if not (isinstance(each, str) and each == BLEND)]
    if asked:
        searches = [_asked_for(each, replace(scope, breadth=scope.breadth + 1, named=True), target) for each in asked]
    else:
        searches = [
            (each.name, each, _labelled(each.search(scope), {})) for each in FAMILIES.values() if each.joins(scope)
        ]
    baseline = FAMILIES["baseline"]
    found = [
        candidate
        for name, family, tried in searches
        if family is not baseline
        for place, (label, settings) in enumerate(tried.items())
        for log in _log_choices(family.tries_log and place == 0, options, scope, truth)
        for candidate in _variants(name, label, family, settings, options, log)
    ]
    order = [*FAMILIES, "estimator"]
    found.sort(key=lambda each: (order.index(each.family.name), each.settings.get(each.family.complexity or "", 0)))
    return _named_apart([Candidate(baseline.name, baseline, {}, baseline.recipe), *found])


def wants_blend(options: RunOptions) -> bool:
    """Someone who names models wants one of those, unless they name the blend too."""
    return not options.model or any(isinstance(each, str) and each == BLEND for each in options.model)


def _asked_for(model: Any, scope: Scope, target: Target) -> tuple[str, Family, dict[str, Settings]]:
    if not isinstance(model, str):
        return estimator_name(model), own_family(model, target), {"": {}}
    name, _, fixed_text = model.partition(":")
    family = FAMILIES.get(name.strip().lower())
    if family is None:
        raise InputError(f'There is no model "{name}". Choose --model from: {", ".join([*FAMILIES, BLEND])}.')
    if family.needs and find_spec(family.needs) is None:
        raise InputError(f"--model {family.name} needs an extra. Install heldout[{family.needs}].")
    fixed = dict(_setting(family, each) for each in fixed_text.split(",") if each.strip())
    return family.name, family, _labelled(family.search(scope), fixed)


def _labelled(tried: list[Settings], fixed: Settings) -> dict[str, Settings]:
    """Each distinct choice under a label: the fixed settings, and as few of the others as tell it from the rest."""
    free = list(dict.fromkeys(tuple(pair for pair in each.items() if pair[0] not in fixed) for each in tried))
    labelled: dict[str, Settings] = {}
    for own in free:
        telling = (own[:size] for size in range(len(own)) if sum(each[:size] == own[:size] for each in free) == 1)
        label = ", ".join(f"{key}={value:g}" for key, value in (*fixed.items(), *next(telling, own)))
        labelled[label] = {**dict(own), **fixed}
    return labelled


def _setting(family: Family, text: str) -> tuple[str, float]:
    name, _, value = (part.strip() for part in text.partition("="))
    setting = family.settings.get(name)
    if setting is None:
        raise InputError(f'{family.name} has no setting "{name}". It has: {", ".join(family.settings) or "none"}.')
    try:
        number = setting.kind(value)
    except ValueError:
        number = np.nan
    if not setting.low <= number <= setting.high:
        kind = "a whole number" if setting.kind is int else "a number"
        raise InputError(f'{family.name}:{name} takes {kind} from {setting.low:g} to {setting.high:g}, not "{value}".')
    return name, number


def _log_choices(worth_trying: bool, options: RunOptions, scope: Scope, truth: Floats) -> Sequence[bool]:
    """Whether to model the target on its own scale, on the log scale, or to try both."""
    possible = scope.task == "regression" and truth.min() >= 0
    if options.target_scale:
        if "log" in options.target_scale and not possible:
            raise InputError("--target-scale log needs a target of numbers that are 0 or more. Leave the option out.")
        return [each == "log" for each in options.target_scale]
    if not (worth_trying and possible):
        return [False]
    skewed = np.mean((truth - truth.mean()) ** 3) > SKEWED * truth.std() ** 3
    return [False, True] if skewed or scope.metric in ("msle", "rmsle", "mape") else [False]


def _variants(
    name: str, label: str, family: Family, settings: Settings, options: RunOptions, log: bool
) -> Iterator[Candidate]:
    """One candidate for each combination of the preparation options."""
    default = family.recipe
    if default and default.outliers == "squash" and options.outliers:
        default = replace(default, scale="zscore")  # squashing also scales, and a penalty still needs that
    for steps, recipe in [("", None)] if default is None else recipes(default, options):
        shown = ", ".join(filter(None, [label, steps, "log target" if log else ""]))
        yield Candidate(f"{name} ({shown})" if shown else name, family, settings, recipe, log)


def _named_apart(candidates: list[Candidate]) -> list[Candidate]:
    """Drop repeats of our own families, and number users' estimators of one class."""
    seen: Counter[str] = Counter()
    kept = []
    for each in candidates:
        seen[each.name] += 1
        if seen[each.name] == 1:
            kept.append(each)
        elif each.family.external:
            kept.append(replace(each, name=f"{each.name} {seen[each.name]}"))
    return kept

"""What a model family is: how it fits, which settings it has and which of them are worth trying."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from heldout.arrays import Floats, Task
from heldout.features.recipe import Recipe
from heldout.features.sample import Sample

Settings = Mapping[str, Any]


class Predictor(Protocol):
    """A fitted model as frozen, plain data."""

    def predict(self, matrix: Floats) -> Floats:
        """One column of numbers, or one column of probabilities per class."""


@dataclass(frozen=True)
class Scope:
    """What a family may know when it lists its settings: sizes, never values.

    `breadth` is 0, 1 or 2 for quick, standard and thorough, and one more for a family that was `named` by the user.
    """

    task: Task
    rows: int
    columns: int
    outputs: int
    breadth: int
    metric: str
    named: bool = False

    @property
    def cells(self) -> int:
        """A rough measure of what one pass over the table costs."""
        return self.rows * self.columns * self.outputs


@dataclass(frozen=True)
class Control:
    """What a fit takes from outside.

    `classes` are those in the training rows, whose truth is numbered from 0 without gaps. A fit that grows step by
    step keeps what it has once `enough()` is true.
    """

    seed: int
    classes: tuple[int, ...] = ()
    enough: Callable[[], bool] = lambda: False


@dataclass(frozen=True)
class Setting:
    """A setting that users may fix. A default of None is worked out from the training rows."""

    kind: type[int] | type[float]
    default: float | None
    low: float
    high: float
    meaning: str


@dataclass(frozen=True)
class Family:
    """One kind of model. The records in `families.FAMILIES` run from simplest to most complex.

    `search` lists the settings to try. `joins` says whether the family runs when no `--model` is given.
    `complexity` names the setting along which its complexity curve is drawn. A `textbook` family gets no clipping
    or log target unless asked. `design` is given by least-squares families: the matrix whose leverages give
    leave-one-out predictions without refitting. A family that `tries_log` also models a skewed target's logarithm.
    Where it is `slow`, it may be dropped after one split. An `erratic` family's fit depends much on the seed. `needs`
    names an optional package. With no `recipe`, the fit is handed the columns as a frame. An `external` family runs
    the user's code, so its trials are never stored for reuse.
    """

    name: str
    about: str
    fit: Callable[[Sample, Settings, Control], Predictor]
    stores: tuple[type, ...]
    recipe: Recipe | None
    search: Callable[[Scope], list[Settings]] = lambda scope: [{}]
    joins: Callable[[Scope], bool] = lambda scope: True
    settings: Mapping[str, Setting] = field(default_factory=dict)
    complexity: str | None = None
    textbook: bool = False
    design: Callable[[Sample, Settings], Floats] | None = None
    tries_log: bool = False
    slow: Callable[[Scope], bool] = lambda scope: False
    erratic: bool = False
    needs: str | None = None
    external: bool = False

    def complete(self, chosen: Settings) -> Settings:
        """The chosen settings on top of the defaults."""
        return {**{name: setting.default for name, setting in self.settings.items()}, **chosen}


def scaled_truth(sample: Sample) -> tuple[Floats, float, float]:
    """A numeric target as z-scores, with its centre and spread.

    Tree libraries work in single precision or to fixed tolerances, which large or tiny units would exhaust.
    """
    if sample.task != "regression":
        return sample.truth, 0.0, 1.0
    centre, spread = float(sample.truth.mean()), float(sample.truth.std()) or 1.0
    return (sample.truth - centre) / spread, centre, spread

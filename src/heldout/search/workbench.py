"""All that a fit needs, sent once to each worker. It holds training rows only."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import polars as pl

from heldout.features.preparation import Preparation, learn_preparation
from heldout.features.recipe import Recipe
from heldout.features.sample import Sample
from heldout.models.candidates import Candidate
from heldout.models.member import Inputs
from heldout.search.objective import Objective
from heldout.splits.layout import Split

CACHED_BYTES = 300_000_000
Prepared = tuple[Preparation | None, Sample]


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    prepared: Prepared | None = None
    size: int = 0


@dataclass(frozen=True)
class Workbench:
    """`series` holds every list of splits by name: the validation design, the final fit, the learning curve.

    `frame` is there only if a user's pipeline wants the columns by name.
    """

    sample: Sample
    frame: pl.DataFrame | None
    objective: Objective
    series: Mapping[str, Sequence[Split]]
    seed: int
    _slots: OrderedDict[Any, _Slot] = field(default_factory=OrderedDict, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker starts with an empty cache."""
        return Workbench, tuple(getattr(self, each.name) for each in fields(self) if each.init)

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.sample.matrix, self.frame)

    def prepared(self, candidate: Candidate, series: str, index: int) -> Prepared:
        """A split's training rows, prepared once for all the candidates that share a recipe."""
        split = self.series[series][index]
        if candidate.recipe is None:
            assert self.frame is not None
            rows: Any = self.frame[split.train]
            return None, replace(self.sample.take(split.train), matrix=rows)
        with self._lock:
            slot = self._slots.setdefault((series, index, candidate.recipe, candidate.without), _Slot())
        with slot.lock:
            if slot.prepared is None:
                slot.prepared = self._prepare(candidate.recipe, candidate.without, split)
                slot.size = slot.prepared[1].matrix.nbytes
                self._trim()
            return slot.prepared

    def _prepare(self, recipe: Recipe, without: tuple[int, ...], split: Split) -> Prepared:
        whole = len(split.train) == len(self.sample.truth)
        sample = self.sample if whole else self.sample.take(split.train)
        if without:
            sample = replace(sample, matrix=blanked(sample.matrix, without))
        if sample.weight is not None:
            # A penalty or a leaf size must not depend on the unit of the weights.
            sample = replace(sample, weight=sample.relative_weight)
            sample = (
                sample if sample.weight is None or sample.weight.all() else sample.take(np.flatnonzero(sample.weight))
            )
        return learn_preparation(recipe, sample, self.seed)

    def _trim(self) -> None:
        with self._lock:
            held = sum(slot.size for slot in self._slots.values())
            while held > CACHED_BYTES or len(self._slots) > 256:
                held -= self._slots.popitem(last=False)[1].size


def blanked(matrix: Any, columns: tuple[int, ...]) -> Any:
    """A copy in which these columns say nothing."""
    matrix = matrix.copy()
    matrix[:, columns] = 0
    return matrix

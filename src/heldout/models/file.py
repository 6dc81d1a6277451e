"""The model file: a `Fitted` as plain data. Opening one builds only the types listed here."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from heldout.errors import InputError
from heldout.features.preparation import STORED
from heldout.metrics.calibration import Calibration
from heldout.models.conformal import Conformal
from heldout.models.estimators import OwnEstimator, PackedEstimator, pack, unpack
from heldout.models.families import FAMILIES
from heldout.models.fitted import Fitted
from heldout.models.member import LogScale, Member
from heldout.models.storage import dumps, loads
from heldout.tables.table import Column
from heldout.tables.target import Target

MEMBER_TYPES = (Member, LogScale, *STORED, *{kind for family in FAMILIES.values() for kind in family.stores})
TYPES = (Fitted, Target, Column, Calibration, Conformal, PackedEstimator, *MEMBER_TYPES)


def model_bytes(fitted: Fitted, rows: pl.DataFrame | None = None) -> bytes:
    """The file's content. It is read back, and must score `rows` exactly as the live model does."""
    content = dumps(_with_predictors(fitted, lambda each: pack(each) if isinstance(each, OwnEstimator) else each))
    if rows is not None and not np.array_equal(
        _opened(content, "The new model file", True).score(rows), fitted.score(rows)
    ):
        raise InputError("The model would predict otherwise once stored, so it was not saved. Try another --model.")
    return content


def read_model(path: str | os.PathLike[str], trust: bool = False) -> Fitted:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read the model file {path}: {error.strerror}. Give the path of a model.heldout that `run` wrote."
        ) from None
    return _opened(content, f"The model file {path}", trust)


def _opened(content: bytes, name: str, trust: bool) -> Fitted:
    fitted = loads(content, TYPES, name)
    if not isinstance(fitted, Fitted):
        raise InputError(f"{name} holds no model. Give the path of a model.heldout that `run` wrote.")
    return _with_predictors(fitted, lambda each: unpack(each, trust) if isinstance(each, PackedEstimator) else each)


def _with_predictors(fitted: Fitted, change: Callable[[Any], Any]) -> Fitted:
    members = tuple((weight, replace(member, predictor=change(member.predictor))) for weight, member in fitted.members)
    return replace(fitted, members=members)

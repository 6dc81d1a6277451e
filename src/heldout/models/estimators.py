"""Users' own scikit-learn estimators and pipelines, as candidates like any other."""

from copy import copy
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from heldout.arrays import Floats, Integers
from heldout.errors import InputError
from heldout.features.recipe import Recipe
from heldout.features.sample import Sample
from heldout.models.family import Control, Family, Settings
from heldout.models.linear import probabilities
from heldout.tables.target import Target


@dataclass(frozen=True)
class OwnEstimator:
    """A fitted clone. `order` picks its output columns in the order of the classes; it is None for numbers."""

    estimator: Any
    order: Integers | None
    as_pandas: bool

    def predict(self, matrix: Any) -> Floats:
        inputs, estimator = _pandas(matrix) if self.as_pandas else matrix, self.estimator
        if self.order is None:
            return np.asarray(estimator.predict(inputs), dtype=float).reshape(-1, 1)
        if hasattr(estimator, "predict_proba"):
            shares = estimator.predict_proba(inputs)
        elif hasattr(estimator, "decision_function"):
            shares = probabilities(estimator.decision_function(inputs).reshape(len(inputs), -1))
        else:
            shares = np.asarray(estimator.predict(inputs))[:, None] == estimator.classes_
        return np.asarray(shares, dtype=float)[:, self.order]


@dataclass(frozen=True)
class PackedEstimator:
    """An `OwnEstimator` in a model file: skops' format, which holds only under the same scikit-learn."""

    packed: bytes
    version: str
    order: Integers | None
    as_pandas: bool


def pack(own: OwnEstimator) -> PackedEstimator:
    import sklearn

    try:
        return PackedEstimator(_skops().dumps(own.estimator), sklearn.__version__, own.order, own.as_pandas)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Your estimator cannot be stored without pickle ({error}). Use it from the study.") from error


def unpack(stored: PackedEstimator, trust: bool) -> OwnEstimator:
    if not trust:
        raise InputError(
            "This model holds its author's own estimator, and using that can run code that the file names. "
            "If you trust where it came from, open it with --trust (trust=True in Python)."
        )
    import sklearn

    if stored.version != sklearn.__version__:
        raise InputError(
            f"The estimator in this model was fitted under scikit-learn {stored.version}, and {sklearn.__version__} "
            f"is installed. Install scikit-learn=={stored.version}, or fit the model again."
        )
    skops = _skops()
    estimator = skops.loads(stored.packed, trusted=skops.get_untrusted_types(data=stored.packed))
    return OwnEstimator(estimator, stored.order, stored.as_pandas)


def own_family(estimator: Any, target: Target) -> Family:
    """A family of one.

    A pipeline that handles columns itself gets them as a frame, by name. Anything else gets numbers: categories
    one-hot, and blanks filled unless it has an imputer or accepts them.
    """
    from sklearn.base import clone
    from sklearn.utils import get_tags

    try:
        clone(estimator)
        tags = get_tags(estimator)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"--model takes a family's name or a scikit-learn estimator, not {estimator!r}.") from error
    if tags.estimator_type == ("classifier" if target.task == "regression" else "regressor"):
        raise InputError(
            f"{type(estimator).__name__} is a {tags.estimator_type}, but the task is {target.task}. "
            "Pass another estimator, or set --task."
        )
    parts = [estimator, *estimator.get_params().values()]
    if any(type(part).__name__ == "FrozenEstimator" for part in parts):
        raise InputError(
            "A FrozenEstimator is not fitted again in each fold, so it would be scored on rows that it may have "
            "learned from. Pass it unfrozen, or judge its predictions for fresh rows with heldout.score."
        )
    steps = [part for part in parts[1:] if hasattr(part, "fit") and hasattr(part, "transform")]
    frame = any(_handles_columns(step) for step in steps)
    blanks = tags.input_tags.allow_nan or any("Imputer" in type(step).__name__ for step in steps)
    recipe = None if frame else Recipe(missing="keep" if blanks else "median", encode="onehot")
    fit = partial(_fit, estimator, target.classes, frame and find_spec("pandas") is not None)
    return Family("estimator", "Your own estimator.", fit, (), recipe, textbook=True, external=True)


def estimator_name(estimator: Any) -> str:
    last = _last_step(estimator)[1]
    return type(last).__name__ + ("" if last is estimator else " pipeline")


def takes_weights(estimator: Any) -> bool:
    from sklearn.utils.validation import has_fit_parameter

    return has_fit_parameter(_last_step(estimator)[1], "sample_weight")


def _fit(
    estimator: Any, labels: tuple[Any, ...], as_pandas: bool, sample: Sample, settings: Settings, control: Control
) -> OwnEstimator:
    from sklearn.base import clone

    fitted = clone(estimator)
    unseeded = [name for name, value in fitted.get_params().items() if name.endswith("random_state") and value is None]
    fitted.set_params(**dict.fromkeys(unseeded, control.seed))
    weighted = sample.weight is not None and takes_weights(fitted)
    extra = {_last_step(fitted)[0] + "sample_weight": sample.weight} if weighted else {}
    inputs = _pandas(sample.matrix) if as_pandas else copy(sample.matrix)  # other candidates share the matrix
    if sample.task == "regression":
        fitted.fit(inputs, sample.truth, **extra)
        return OwnEstimator(fitted, None, as_pandas)
    # Class weights name the user's own labels. Otherwise they are numbered in sort order, as XGBoost demands.
    present = np.asarray(labels)[list(control.classes)]
    if not any(
        name.endswith("class_weight") and isinstance(value, dict) for name, value in fitted.get_params().items()
    ):
        present = np.argsort(np.argsort(present))
    fitted.fit(inputs, present[sample.truth], **extra)
    known = np.asarray(fitted.classes_).tolist()
    return OwnEstimator(fitted, np.array([known.index(label) for label in present.tolist()]), as_pandas)


def _handles_columns(step: Any) -> bool:
    name, module = type(step).__name__, type(step).__module__
    return (
        name in ("ColumnTransformer", "FunctionTransformer") or "Encoder" in name or not module.startswith("sklearn.")
    )


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The final estimator of a pipeline, and the prefix that routes an argument to it."""
    prefix = ""
    while hasattr(estimator, "steps"):
        name, estimator = estimator.steps[-1]
        prefix += name + "__"
    return prefix, estimator


def _pandas(frame: Any) -> Any:
    """Pipelines are mostly written for pandas, where a blank is NaN in a column of any type."""
    import pandas

    return pandas.DataFrame({column.name: column.to_numpy() for column in frame}).replace({None: np.nan})


def _skops() -> Any:
    try:
        import skops.io
    except ImportError:
        raise InputError("Storing your own estimator needs skops. Install heldout[estimators].") from None
    return skops.io

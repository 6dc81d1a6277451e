"""Gradient boosting by LightGBM or XGBoost. The number of rounds is found on inner rows that obey the design."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.features.sample import Sample
from heldout.models.contrasts import Contrasts, learn_contrasts
from heldout.models.family import Control, Settings, scaled_truth
from heldout.models.linear import probabilities
from heldout.splits.design import inner_holdout
from heldout.splits.layout import Split

MOST_ROUNDS = 3000
ROUNDS_WITHOUT_INNER_ROWS = 60
CHECK_EVERY = 5
LEAST_GAIN = 2e-4
FEW_CLASSES = 4


@dataclass(frozen=True)
class Boosted:
    """Boosted trees in their library's own text. Numbers are fitted as z-scores, whatever their unit."""

    text: str
    rounds: int
    classifies: bool
    centre: float
    spread: float

    def sums(self, matrix: Floats, start: int, end: int) -> Floats:
        """What the rounds from `start` to `end` add to each row."""
        raise NotImplementedError

    def predict(self, matrix: Floats) -> Floats:
        return self._answer(self.sums(matrix, 0, self.rounds))

    def _answer(self, sums: Floats) -> Floats:
        sums = sums.reshape(len(sums), -1).astype(float)
        return probabilities(sums) if self.classifies else sums * self.spread + self.centre


@dataclass(frozen=True)
class LightGBMTrees(Boosted):
    """`text` also holds the `grown - rounds` rounds past the best, which show where overfitting starts."""

    grown: int
    contrasts: Contrasts

    @cached_property
    def booster(self) -> Any:
        return load_lightgbm().Booster(model_str=self.text)

    def sums(self, matrix: Floats, start: int, end: int) -> Floats:
        return self.booster.predict(self.contrasts.expand(matrix), start, end - start, raw_score=True, num_threads=1)

    def stages(self, matrix: Floats) -> Iterator[tuple[int, Floats]]:
        """The prediction after several numbers of rounds, for the price of one."""
        marks = sorted({self.rounds, *np.geomspace(min(3, self.grown), self.grown, 9).round().astype(int).tolist()})
        total: Any = 0.0
        for start, end in zip([0, *marks], marks, strict=False):
            total = total + self.sums(matrix, start, end)
            yield end, self._answer(total)


@dataclass(frozen=True)
class XGBoostTrees(Boosted):
    @cached_property
    def booster(self) -> Any:
        try:
            import xgboost
        except ImportError:
            raise InputError("This model needs XGBoost. Install heldout with its extra: heldout[xgboost].") from None
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.text, "utf-8"))

    def sums(self, matrix: Floats, start: int, end: int) -> Floats:
        return self.booster.inplace_predict(matrix, iteration_range=(start, end), predict_type="margin")


def load_lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"LightGBM cannot load ({error}). It needs the system's OpenMP library: "
            "`apt-get install libgomp1` on Debian or Ubuntu, `brew install libomp` on macOS."
        ) from None
    return lightgbm


def fit_lightgbm(sample: Sample, settings: Settings, control: Control, **extra: Any) -> LightGBMTrees:
    lightgbm = load_lightgbm()
    rows = len(sample.truth)
    parameters = {
        **_objective(sample, settings, ("l2", "l1", "binary", "multiclass")),
        "learning_rate": settings["rate"],
        "num_leaves": settings["leaves"],
        "min_data_in_leaf": settings["leaf_rows"] or int(np.clip(rows // 50, 2, 15)),
        "feature_fraction": settings["column_share"],
        "bagging_fraction": settings["row_share"],
        "bagging_freq": 1,
        **_restraint(sample, settings["penalty"]),
        "extra_trees": bool(settings["random_cuts"]),
        "max_bin": settings["bins"] or _bins(*sample.matrix.shape),
        "max_cat_to_onehot": settings["one_hot"],
        "min_data_in_bin": 1 if rows < 500 else 3,
        "bin_construct_sample_cnt": 50_000,
        "min_data_per_group": 20,
        "cat_smooth": 20,
        "force_col_wise": True,
        "deterministic": True,
        "seed": control.seed,
        "num_threads": 1,
        "verbosity": -1,
        **extra,
    }
    truth, centre, spread = scaled_truth(sample)
    categories = np.flatnonzero(np.asarray(sample.kinds.levels) > 2).tolist()
    contrasts = learn_contrasts(sample, settings["contrasts"])
    data = lightgbm.Dataset(
        contrasts.expand(sample.matrix), truth, weight=sample.weight, categorical_feature=categories, params=parameters
    )
    inner = _stopping_split(sample, settings, control)
    booster = lightgbm.Booster(parameters, data.subset(inner.train.tolist()) if inner else data)
    if inner:
        booster.add_valid(data.subset(inner.validation.tolist()), "inner")
    loss = (lambda: booster.eval_valid()[0][2]) if inner else None
    rounds = _grow(lambda _: booster.update(), loss, sample, settings, control)
    grown = max(booster.current_iteration(), 1)
    text = booster.model_to_string()
    return LightGBMTrees(text, min(rounds, grown), sample.task != "regression", centre, spread, grown, contrasts)


def fit_xgboost(sample: Sample, settings: Settings, control: Control) -> XGBoostTrees:
    import xgboost

    objectives = ("reg:squarederror", "reg:absoluteerror", "binary:logistic", "multi:softprob")
    parameters = {
        **_objective(sample, settings, objectives),
        "eta": settings["rate"],
        "max_depth": settings["depth"],
        "colsample_bytree": settings["column_share"],
        "subsample": settings["row_share"],
        "lambda": settings["penalty"],
        "seed": control.seed,
        "nthread": 1,
    }
    truth, centre, spread = scaled_truth(sample)

    def data(rows: Any) -> Any:
        weight = None if sample.weight is None else sample.weight[rows]
        return xgboost.DMatrix(sample.matrix[rows], truth[rows], weight=weight, nthread=1)

    inner = _stopping_split(sample, settings, control)
    parts = [data(inner.train), data(inner.validation)] if inner else [data(slice(None))]
    booster = xgboost.Booster(parameters, parts)
    loss = (lambda: float(booster.eval(parts[1]).rpartition(":")[2])) if inner else None
    rounds = _grow(lambda done: booster.update(parts[0], done), loss, sample, settings, control)
    return XGBoostTrees(booster[:rounds].save_raw("json").decode(), rounds, sample.task != "regression", centre, spread)


def _grow(
    step: Callable[[int], Any], loss: Callable[[], float] | None, sample: Sample, settings: Settings, control: Control
) -> int:
    """Add rounds until the inner loss has stopped falling, and return the best count."""
    most = settings["rounds"] or (MOST_ROUNDS if loss else ROUNDS_WITHOUT_INNER_ROWS)
    # The log loss of classes that can be separated falls for ever, by ever smaller amounts.
    best, lowest, floor = 0, np.inf, 0 if sample.task == "regression" else LEAST_GAIN
    for done in range(1, most + 1):
        step(done - 1)
        if loss is None:
            best = done
        elif done % CHECK_EVERY == 0 or done == 1:
            # A gain too small to matter does not keep a fit going.
            if (now := loss()) < lowest * (1 - LEAST_GAIN) - floor:
                best, lowest = done, now
            elif done - best >= max(1.5 / settings["rate"], best / 10):
                break
        if control.enough():
            break
    return max(best, 1)


def _restraint(sample: Sample, penalty: float | None) -> dict[str, float]:
    """Among many classes a leaf's loss has little curvature, and a full penalty would make it creep for thousands of
    rounds. There the penalty is light, each leaf's step is capped instead, and cuts that gain nothing are not made."""
    if sample.classes <= FEW_CLASSES:
        return {"lambda_l2": 1 if penalty is None else penalty}
    light = (FEW_CLASSES / sample.classes) ** 2
    return {"lambda_l2": light if penalty is None else penalty, "max_delta_step": 2, "min_gain_to_split": 0.003}


def _bins(rows: int, columns: int) -> int:
    """Fine bins pay on a table of middling size. On a wide one, searching the bins costs more than filling them."""
    if columns > 200:
        return int(np.clip(rows // 100, 15, 127))
    return 1023 if rows > 2000 and rows * columns < 2_000_000 else 255


def _stopping_split(sample: Sample, settings: Settings, control: Control) -> Split | None:
    if settings["rounds"]:
        return None
    return inner_holdout(sample.layout, float(np.clip(200 / len(sample.truth), 0.1, 0.2)), control.seed)


def _objective(sample: Sample, settings: Settings, names: tuple[str, str, str, str]) -> dict[str, Any]:
    squared, absolute, binary, multiclass = names
    if sample.task == "regression":
        return {"objective": absolute if settings["median"] else squared}
    return {"objective": binary} if sample.classes == 2 else {"objective": multiclass, "num_class": sample.classes}

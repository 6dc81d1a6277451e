"""A model that tries to tell two tables apart. It sees what no single column shows, such as a changed relation."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from heldout.arrays import Array, Floats, Mask, Record
from heldout.checks.copies import first_alike
from heldout.features.encoder import learn_encoder
from heldout.features.sample import some_rows
from heldout.metrics.distributions import two_sided_p
from heldout.metrics.intervals import estimate
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import METRICS
from heldout.models.boosting import load_lightgbm
from heldout.tables.table import Column

LEVEL = 0.01
LEAST_AUC = 0.57  # what a normal column gives when it moves by the least effect that counts for a column
FEWEST_ROWS = 20
MOST_CELLS = 1_000_000
MOST_CODES = 250
ROUNDS = 20
PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.25,
    "num_leaves": 12,
    "max_bin": 31,
    "lambda_l2": 5,
    "min_data_per_group": 20,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def tell_apart(tables: Sequence[pl.DataFrame], columns: Sequence[Column], most_rows: int, seed: int) -> Record | None:
    """Fit on half of the rows and test on the rest whether the AUC exceeds 0.5. None if there are too few rows."""
    if not columns or min(table.height for table in tables) < FEWEST_ROWS:
        return None
    size = min(most_rows, max(MOST_CELLS // len(columns), 200))
    parts = [table[some_rows(table.height, size, seed), [each.name for each in columns]] for table in tables]
    frame, truth = pl.concat(parts, how="vertical_relaxed"), np.repeat([0, 1], [part.height for part in parts])
    fitting = _half(frame, seed)
    sizes = np.bincount(truth[~fitting], minlength=2)
    if not (sizes.all() and len(np.unique(truth[fitting])) == 2):
        return None
    score, gains = _fit(frame, columns, truth, fitting, seed)
    auc = estimate(METRICS["roc_auc"], Predictions("binary", truth[~fitting], score), Sampling(), seed)
    assert auc.value is not None
    # Mann and Whitney's variance when the tables are alike. Ties only make the true one smaller.
    statistic = (auc.value - 0.5) / math.sqrt((sizes.sum() + 1) / (12 * sizes.prod()))
    tail = two_sided_p(statistic) / 2
    p_value = tail if statistic > 0 else 1 - tail
    used = [columns[index].name for index in np.argsort(-gains, kind="stable")[:5] if gains[index] > gains.max() / 4]
    drifted = bool(p_value < LEVEL and auc.value >= LEAST_AUC)
    return {"auc": auc.to_dict(), "p_value": p_value, "drifted": drifted, "columns": used}


def _half(frame: pl.DataFrame, seed: int) -> Mask:
    """Equal rows stay together, or the model would recognise copies. Where few rows differ, they are no copies."""
    first, chosen = first_alike(frame), np.random.default_rng(seed).random(frame.height) < 0.5
    return chosen[first] if len(np.unique(first)) > frame.height / 10 else chosen


def _fit(
    frame: pl.DataFrame, columns: Sequence[Column], truth: Array, fitting: Mask, seed: int
) -> tuple[Floats, Array]:
    """The scores of the other rows, and each column's part in the model."""
    lightgbm, encoder = load_lightgbm(), learn_encoder(frame, columns)
    matrix, kinds = encoder.apply(frame), encoder.kinds
    coded = np.flatnonzero((kinds.levels > 2) & (kinds.levels <= MOST_CODES))
    matrix[:, coded] += 1  # LightGBM takes a negative code for a blank
    parameters = {**PARAMETERS, "min_data_in_leaf": int(np.clip(len(truth) // 40, 3, 20)), "seed": seed}
    rows = lightgbm.Dataset(matrix[fitting], truth[fitting], categorical_feature=coded.tolist(), params=parameters)
    booster = lightgbm.train(parameters, rows, ROUNDS, keep_training_booster=True)
    gains = np.bincount(kinds.source, booster.feature_importance("gain"), len(columns))
    return booster.predict(matrix[~fitting], num_threads=1), gains

"""Every model family, from simplest to most complex, with the settings that each effort tries."""

from dataclasses import replace
from functools import partial
from typing import Any

from heldout.features.preparation import Recipe
from heldout.models import boosting, linear, trees
from heldout.models.bases import Hinges, Powers
from heldout.models.family import Family, Scope, Setting, Settings

AS_GIVEN = Recipe(missing="median", encode="onehot")
TAMED = Recipe(missing="flag", outliers="squash", encode="mixed")
FOR_TREES = Recipe(encode="target")
LINEAR = (linear.Linear, Powers, Hinges)
ABSOLUTE_METRICS = ("mae", "median_ae", "mape", "wape")

PENALTY = Setting(float, 10, 0, 1e12, "Strength of the penalty; 0 for none.")
LEAF_ROWS = Setting(int, 1, 1, 10**9, "Fewest rows in a leaf.")
DEPTH = Setting(int, None, 1, 1000, "Most questions from the root to a leaf.")
FOREST = {
    "trees": Setting(int, 128, 1, 5000, "Number of trees."),
    "leaf_rows": LEAF_ROWS,
    "column_share": Setting(float, None, 0.001, 1, "Share of the columns that each cut may choose from."),
    "tree_rows": Setting(int, 20_000, 2, 10**9, "Most rows drawn for one tree."),
}
BOOSTING = {
    "rate": Setting(float, 0.05, 1e-4, 1, "Learning rate."),
    "rounds": Setting(int, None, 1, 100_000, "Number of rounds; by default found on inner rows."),
    "column_share": Setting(float, 0.6, 0.001, 1, "Share of the columns that each tree sees."),
    "row_share": Setting(float, 0.8, 0.01, 1, "Share of the rows that each tree sees."),
    "penalty": replace(PENALTY, default=1),
    "median": Setting(int, 0, 0, 1, "1 predicts the median instead of the mean."),
}


def _along(name: str, scope: Scope, *by_breadth: tuple[float, ...]) -> list[Settings]:
    """The values of one setting; a wider search adds to those of the narrower ones."""
    return [{name: value} for value in sorted(value for step in by_breadth[: scope.breadth + 1] for value in step)]


def _degrees(scope: Scope) -> list[Settings]:
    if scope.columns == 1:
        return _along("degree", scope, (2,), (3, 5), (1, 4, 6, 7, 8, 9, 10))
    return _along("degree", scope, (2,), (), (1, 3) if scope.columns <= 20 else (1,))


def _pieces(scope: Scope) -> list[Settings]:
    if scope.columns == 1 and scope.task == "regression":
        dots = (scope.rows,) if scope.rows <= 200 else (64,)
        return [{**each, "penalty": 0} for each in _along("pieces", scope, (3,), (2, 6, *dots), (1, 4, 10))]
    usual = 4 if scope.rows < 100 * scope.columns else 10
    return _along("pieces", scope, (usual,), (), (2, 6, 20))


def _depths(scope: Scope) -> list[Settings]:
    return _along("depth", scope, (4,), (2, 8) if scope.cells < 200_000 else (), (1, 3, 6, 12, 24))


def _forests(scope: Scope) -> list[Settings]:
    """A forest seldom wins or earns weight in the blend, so a default search keeps it small."""
    if scope.breadth <= 1:
        return [{"trees": 32, "leaf_rows": 3, "tree_rows": 1500}]
    return _along("leaf_rows", scope, (), (), (2, 8), (1, 20))


def _rate(scope: Scope) -> float:
    """Small tables can afford, and need, smaller steps."""
    rate = 0.05 if scope.cells < 30_000 else 0.08 if scope.cells < 3_000_000 else 0.15
    return round(rate * (2, 1, 0.5, 0.5)[scope.breadth], 3)


def _boosters(scope: Scope) -> list[Settings]:
    shapes: list[list[dict[str, Any]]] = [
        [{"leaves": 6 if scope.rows < 8000 else 31}],
        [{"leaves": 31 if scope.rows < 8000 else 6}, {"leaves": 48, "random_cuts": 1}],
        [{"leaves": 16, "column_share": 0.3}, {"leaves": 100, "leaf_rows": 5}],
        [{"leaves": 3}, {"leaves": 12, "random_cuts": 1}],
    ]
    return _with_median(
        scope, [{**each, "rate": _rate(scope)} for step in shapes[: scope.breadth + 1] for each in step]
    )


def _with_median(scope: Scope, tried: list[Settings]) -> list[Settings]:
    return [*tried, {**tried[0], "median": 1}] if scope.metric in ABSOLUTE_METRICS else tried


RECORDS = (
    Family(
        "baseline",
        "Ignores every column: the mean, or the share of each class.",
        linear.fit_baseline,
        (linear.Constant,),
        Recipe(),
        textbook=True,
        design=lambda sample, settings: sample.matrix[:, :0],
    ),
    Family(
        "linear",
        "Least squares, or logistic regression for classes, with no penalty.",
        linear.fit_polynomial,
        LINEAR,
        AS_GIVEN,
        joins=lambda scope: scope.breadth >= 1 and scope.columns <= 60 and scope.cells < 300_000 * scope.breadth**3,
        textbook=True,
        design=linear.polynomial_terms,
    ),
    Family(
        "lasso",
        "A linear model whose penalty drops weak columns.",
        linear.fit_lasso,
        LINEAR,
        TAMED,
        search=lambda scope: _along("penalty", scope, (0.01,), (), (0.003, 0.03), (0.001, 0.1)),
        joins=lambda scope: scope.breadth >= 2 or scope.columns > scope.rows / 2,
        settings={"penalty": replace(PENALTY, default=0.01, low=1e-9, meaning="Strength of the penalty.")},
    ),
    Family(
        "ridge",
        "A linear model whose penalty shrinks every coefficient.",
        linear.fit_ridge,
        LINEAR,
        TAMED,
        search=lambda scope: _along(
            "penalty", scope, (10,), (1, 100) if scope.cells < 200_000 else (), (0.1, 30, 1000)
        ),
        settings={"penalty": PENALTY},
    ),
    Family(
        "polynomial",
        "Least squares or logistic regression on powers and products of the columns.",
        linear.fit_polynomial,
        LINEAR,
        AS_GIVEN,
        search=_degrees,
        joins=lambda scope: scope.columns <= (1, 3, 20)[scope.breadth] and scope.cells < 300_000,
        settings={"degree": Setting(int, 2, 1, 30, "Highest power.")},
        complexity="degree",
        textbook=True,
        design=linear.polynomial_terms,
    ),
    Family(
        "piecewise",
        "Each column's effect is a chain of straight pieces.",
        linear.fit_piecewise,
        LINEAR,
        TAMED,
        search=_pieces,
        joins=lambda scope: scope.columns <= 500 and scope.cells < 1_000_000 * 4**scope.breadth,
        settings={"pieces": Setting(int, 4, 1, 1000, "Straight pieces per column."), "penalty": PENALTY},
        complexity="pieces",
    ),
    Family(
        "tree",
        "One decision tree.",
        trees.fit_tree,
        (trees.Trees,),
        FOR_TREES,
        search=_depths,
        joins=lambda scope: scope.breadth >= 1 and scope.cells < 3_000_000,
        settings={"depth": DEPTH, "leaf_rows": LEAF_ROWS},
        complexity="depth",
    ),
    Family(
        "adaboost",
        "Small trees in sequence, each attending to the rows that the earlier ones got wrong.",
        trees.fit_adaboost,
        (trees.Votes, trees.Trees),
        replace(FOR_TREES, missing="median"),
        search=lambda scope: (
            _along("depth", scope, (3,), (), (), (1, 6)) if scope.breadth != 2 else [{"depth": 2}, {"depth": 4}]
        ),
        joins=lambda scope: scope.breadth >= 2 and scope.cells < 15_000,
        settings={
            "depth": DEPTH,
            "trees": replace(FOREST["trees"], default=60),
            "rate": replace(BOOSTING["rate"], default=0.5),
        },
    ),
    Family(
        "bagging",
        "The mean of trees, each grown on a resample of the rows with every column.",
        partial(trees.fit_forest, "RandomForest"),
        (trees.Trees,),
        FOR_TREES,
        search=_forests,
        joins=lambda scope: scope.breadth >= 2 and scope.cells < 15_000,
        settings={**FOREST, "column_share": replace(FOREST["column_share"], default=1.0)},
    ),
    Family(
        "forest",
        "A random forest: bagging in which each cut sees only some columns.",
        partial(trees.fit_forest, "RandomForest"),
        (trees.Trees,),
        FOR_TREES,
        search=_forests,
        joins=lambda scope: scope.breadth >= 1,
        settings=FOREST,
    ),
    Family(
        "extra_trees",
        "A forest whose cuts fall at random.",
        partial(trees.fit_forest, "ExtraTrees"),
        (trees.Trees,),
        FOR_TREES,
        search=_forests,
        joins=lambda scope: scope.breadth >= 2,
        settings=FOREST,
    ),
    Family(
        "boosting",
        "Gradient-boosted trees by LightGBM.",
        boosting.fit_lightgbm,
        (boosting.LightGBMTrees,),
        Recipe(),
        search=_boosters,
        settings={
            **BOOSTING,
            "leaves": Setting(int, 31, 2, 4096, "Most leaves in a tree."),
            "leaf_rows": replace(LEAF_ROWS, default=None),
            "random_cuts": Setting(int, 0, 0, 1, "1 puts each cut at random."),
            "bins": Setting(int, 255, 2, 4095, "Most bins per column."),
        },
        averaged=True,
    ),
    Family(
        "xgboost",
        "Gradient-boosted trees by XGBoost.",
        boosting.fit_xgboost,
        (boosting.XGBoostTrees,),
        FOR_TREES,
        search=lambda scope: _with_median(
            scope, [{**each, "rate": _rate(scope)} for each in _along("depth", scope, (4,), (), (7,), (2, 10))]
        ),
        joins=lambda scope: False,
        settings={**BOOSTING, "depth": replace(DEPTH, default=6)},
        averaged=True,
        needs="xgboost",
    ),
)
FAMILIES = {family.name: family for family in RECORDS}

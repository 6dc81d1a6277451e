"""Every model family, from simplest to most complex."""

from dataclasses import replace
from functools import partial

from heldout.features.recipe import Recipe
from heldout.models import boosting, kernel, linear, network, process, searches, trees
from heldout.models.bases import Hinges, Powers
from heldout.models.contrasts import Contrasts
from heldout.models.covariance import Covariance
from heldout.models.family import Family, Setting

AS_GIVEN = Recipe(missing="median", encode="onehot")
TAMED = Recipe(missing="flag", outliers="squash", encode="mixed")
COMPACT = replace(TAMED, encode="compact")
FOR_TREES = Recipe(encode="target", scale="zscore")  # in single precision, tiny units and large offsets would blur
LINEAR = (linear.Linear, Powers, Hinges)

PENALTY = Setting(float, 3, 0, 1e12, "Strength of the penalty.")
LEAF_ROWS = Setting(int, 1, 1, 10**9, "Fewest rows in a leaf.")
DEPTH = Setting(int, None, 1, 1000, "Most questions from the root to a leaf.")
TREES = Setting(int, 128, 1, 5000, "Number of trees.")
RATE = Setting(float, 0.05, 1e-4, 1, "Learning rate.")
COLUMN_SHARE = Setting(float, None, 0.001, 1, "Share of the columns that a tree or a cut may choose from.")
FOREST = {
    "trees": TREES,
    "leaf_rows": LEAF_ROWS,
    "column_share": COLUMN_SHARE,
    "tree_rows": Setting(int, 20_000, 2, 10**9, "Most rows drawn for one tree."),
}
BOOSTING = {
    "rate": RATE,
    "rounds": Setting(int, None, 1, 100_000, "Number of rounds; by default found on inner rows."),
    "column_share": replace(COLUMN_SHARE, default=0.5),
    "row_share": Setting(float, 0.85, 0.01, 1, "Share of the rows that each tree sees."),
    "penalty": replace(PENALTY, default=1),
    "median": Setting(int, 0, 0, 1, "1 predicts the median instead of the mean."),
}
LIGHTGBM = {
    **BOOSTING,
    "penalty": replace(PENALTY, default=None),
    "leaves": Setting(int, 31, 2, 4096, "Most leaves in a tree."),
    "leaf_rows": replace(LEAF_ROWS, default=None),
    "random_cuts": Setting(int, 0, 0, 1, "1 puts each cut at random."),
    "one_hot": Setting(int, 4, 1, 1000, "A category with up to this many levels is cut one level at a time."),
    "contrasts": Setting(int, 4, 0, 1000, "Most ratios and differences of related columns to add."),
    "bins": Setting(int, None, 2, 4095, "Most bins per column."),
}

RECORDS = (
    Family(
        name="baseline",
        about="Ignores every column: the mean, or the share of each class.",
        fit=linear.fit_baseline,
        stores=(linear.Constant,),
        recipe=Recipe(),
        textbook=True,
        design=lambda sample, settings: sample.matrix[:, :0],
    ),
    Family(
        name="linear",
        about="Least squares, or logistic regression for classes, with no penalty.",
        fit=linear.fit_polynomial,
        stores=LINEAR,
        recipe=AS_GIVEN,
        joins=lambda scope: scope.breadth >= 1 and scope.columns <= 100 and scope.cells < 500_000 * scope.breadth**3,
        textbook=True,
        design=linear.polynomial_terms,
    ),
    Family(
        name="lasso",
        about="A linear model whose penalty drops weak columns.",
        fit=linear.fit_lasso,
        stores=LINEAR,
        recipe=TAMED,
        search=searches.lassos,
        joins=lambda scope: (scope.breadth >= 2 and scope.cells < 200_000) or scope.columns > scope.rows / 2,
        settings={"penalty": replace(PENALTY, default=0.01, low=1e-9)},
        tries_log=True,
    ),
    Family(
        name="ridge",
        about="A linear model whose penalty shrinks every coefficient.",
        fit=linear.fit_ridge,
        stores=LINEAR,
        recipe=TAMED,
        search=searches.ridges,
        settings={"penalty": PENALTY},
        tries_log=True,
    ),
    Family(
        name="polynomial",
        about="Least squares or logistic regression on powers and products of the columns, with no penalty.",
        fit=linear.fit_polynomial,
        stores=LINEAR,
        recipe=AS_GIVEN,
        search=searches.degrees,
        joins=lambda scope: scope.columns <= (1, 3, 12)[scope.breadth] and scope.cells < 50_000,
        settings={"degree": Setting(int, 2, 1, 30, "Highest power.")},
        complexity="degree",
        textbook=True,
        design=linear.polynomial_terms,
    ),
    Family(
        name="piecewise",
        about="Each column's effect is a chain of straight pieces.",
        fit=linear.fit_piecewise,
        stores=LINEAR,
        recipe=TAMED,
        search=searches.pieces,
        joins=lambda scope: scope.columns <= 500 and scope.cells < 400_000 * 8**scope.breadth,
        settings={"pieces": Setting(int, 4, 1, 1000, "Straight pieces per column."), "penalty": PENALTY},
        complexity="pieces",
        tries_log=True,
    ),
    Family(
        name="tree",
        about="One decision tree.",
        fit=trees.fit_tree,
        stores=(trees.Trees,),
        recipe=FOR_TREES,
        search=searches.depths,
        joins=lambda scope: scope.breadth >= 1 and scope.cells < 3_000_000,
        settings={"depth": DEPTH, "leaf_rows": LEAF_ROWS},
        complexity="depth",
    ),
    Family(
        name="kernel",
        about="Ridge or logistic regression on each row's nearness to some training rows: a smooth surface.",
        fit=kernel.fit_kernel,
        stores=(kernel.Kernel, *LINEAR),
        recipe=TAMED,
        search=searches.kernels,
        joins=lambda scope: scope.breadth >= 2 and scope.columns <= 500 and scope.rows * scope.outputs < 200_000,
        settings={
            "width": Setting(float, 0.7, 0.01, 100, "How far a row's influence reaches."),
            "penalty": replace(PENALTY, default=0.15, low=1e-6),
            "centres": Setting(int, 300, 2, 5000, "Most training rows that serve as centres."),
        },
        tries_log=True,
        slow=lambda scope: True,
    ),
    Family(
        name="gaussian_process",
        about="Predicts from nearby training rows, and learns how much each column counts towards nearness.",
        fit=process.fit_process,
        stores=(process.Process, process.Fork, process.Patch, Covariance, *LINEAR),
        recipe=COMPACT,
        search=searches.processes,
        joins=searches.affords_process,
        settings={
            "steps": Setting(int, 50, 0, 1000, "Steps taken to learn what nearness is."),
            "batch_rows": Setting(int, 160, 10, 2000, "Rows that each of those steps looks at."),
            "patch_rows": Setting(int, 600, 20, 5000, "Most training rows that one prediction is solved from."),
        },
        tries_log=True,
        slow=lambda scope: True,
        erratic=True,
    ),
    Family(
        name="network",
        about="A neural network with two hidden layers.",
        fit=network.fit_network,
        stores=(network.Network, *LINEAR),
        recipe=TAMED,
        search=searches.networks,
        joins=searches.affords_network,
        settings={
            "units": Setting(int, 64, 2, 1024, "Units in the first layer; the second has half as many."),
            "penalty": replace(PENALTY, default=2),
            "steps": Setting(int, 1200, 1, 10**6, "Batches to learn from, within 7 to 60 passes over the rows."),
        },
        tries_log=True,
        slow=lambda scope: True,
        erratic=True,
    ),
    Family(
        name="adaboost",
        about="Small trees in sequence, each attending to the rows that the earlier ones got wrong.",
        fit=trees.fit_adaboost,
        stores=(trees.Votes, trees.Trees),
        recipe=replace(FOR_TREES, missing="median"),
        search=searches.adaboosts,
        joins=lambda scope: False,
        settings={"depth": DEPTH, "trees": replace(TREES, default=60), "rate": replace(RATE, default=0.5)},
    ),
    Family(
        name="bagging",
        about="The mean of trees, each grown on a resample of the rows with every column.",
        fit=trees.fit_forest,
        stores=(trees.Trees,),
        recipe=FOR_TREES,
        search=searches.forests,
        joins=lambda scope: False,
        settings={**FOREST, "column_share": replace(COLUMN_SHARE, default=1.0)},
    ),
    Family(
        name="forest",
        about="A random forest: bagging in which each cut sees only some columns.",
        fit=trees.fit_forest,
        stores=(trees.Trees,),
        recipe=FOR_TREES,
        search=searches.forests,
        joins=lambda scope: scope.breadth >= 1,
        settings=FOREST,
    ),
    Family(
        name="extra_trees",
        about="A forest whose cuts fall at random.",
        fit=partial(trees.fit_forest, random_cuts=True),
        stores=(trees.Trees,),
        recipe=FOR_TREES,
        search=searches.extra_trees,
        joins=lambda scope: scope.rows < (0, 5000, 10_000)[scope.breadth] and scope.columns <= 500,
        settings={**FOREST, "column_share": replace(COLUMN_SHARE, default=0.6)},
        slow=lambda scope: True,
    ),
    Family(
        name="linear_boosting",
        about="Gradient-boosted trees by LightGBM, with a straight line in each leaf.",
        fit=partial(boosting.fit_lightgbm, linear_tree=True, linear_lambda=10),
        stores=(boosting.LightGBMTrees, Contrasts),
        recipe=Recipe(missing="median", outliers="squash"),
        search=searches.linear_boosters,
        joins=lambda scope: scope.breadth >= 2 and scope.rows >= searches.SMALL and scope.cells < 3_000_000,
        settings=LIGHTGBM,
        slow=lambda scope: True,
    ),
    Family(
        name="xgboost",
        about="Gradient-boosted trees by XGBoost.",
        fit=boosting.fit_xgboost,
        stores=(boosting.XGBoostTrees,),
        recipe=FOR_TREES,
        search=searches.xgboosters,
        joins=lambda scope: False,
        settings={**BOOSTING, "depth": replace(DEPTH, default=6)},
        tries_log=True,
        needs="xgboost",
    ),
    Family(
        name="boosting",
        about="Gradient-boosted trees by LightGBM.",
        fit=boosting.fit_lightgbm,
        stores=(boosting.LightGBMTrees, Contrasts),
        recipe=Recipe(),
        search=searches.boosters,
        settings=LIGHTGBM,
        tries_log=True,
        slow=lambda scope: scope.outputs > boosting.FEW_CLASSES or scope.rows >= searches.LARGE,
        erratic=True,
    ),
)
FAMILIES = {family.name: family for family in RECORDS}

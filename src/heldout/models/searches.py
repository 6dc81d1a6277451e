"""The settings that each family tries. They follow from the table's size and the effort, never from a score."""

from collections.abc import Sequence

from heldout.models.boosting import FEW_CLASSES
from heldout.models.family import Scope, Settings

ABSOLUTE_METRICS = ("mae", "median_absolute_error", "mape", "wape")
SMALL = 3000  # rows; below this, smooth models and forests earn much of a blend, and above it boosting does
LARGE = 50_000  # rows; from here on larger trees need fewer rounds and do better
MANY_COLUMNS = 20
CHEAP = 200_000  # cells on which one more linear model or tree costs next to nothing


def widening(scope: Scope, *by_breadth: Sequence[Settings]) -> list[Settings]:
    """A wider search adds to the settings of the narrower ones."""
    return [settings for step in by_breadth[: scope.breadth + 1] for settings in step]


def along(name: str, scope: Scope, *by_breadth: Sequence[float]) -> list[Settings]:
    return widening(scope, *([{name: value} for value in step] for step in by_breadth))


def final_fits(scope: Scope) -> int:
    """How often a blend's erratic members are fitted in the end. Two fits seldom make the same confident mistake."""
    effort_needed = {"multiclass": 1, "binary": 2}
    return 2 if scope.breadth >= effort_needed.get(scope.task, 3) and scope.rows < LARGE else 1


def lassos(scope: Scope) -> list[Settings]:
    return along("penalty", scope, (0.03,), (), (0.003,), (0.001, 0.01, 0.1))


def ridges(scope: Scope) -> list[Settings]:
    if scope.columns > scope.rows / 2:
        return along("penalty", scope, (100,), (10, 1000), (1, 10_000))
    return along("penalty", scope, (3,), (0.1, 30) if scope.cells < CHEAP else (), (300,), (1, 10))


def degrees(scope: Scope) -> list[Settings]:
    if scope.columns == 1:
        return along("degree", scope, (2,), (1, 3, 5), (4, 6, 7, 8, 9, 10))
    return along("degree", scope, (2,), (), (1, 3) if scope.columns <= 12 else (1,))


def pieces(scope: Scope) -> list[Settings]:
    if scope.columns == 1 and scope.task == "regression":
        dots = scope.rows if scope.rows <= 200 else 64
        return [{**each, "penalty": 0} for each in along("pieces", scope, (3,), (2, 6, dots), (1, 4, 10))]
    return along("pieces", scope, (4,), (2, 10) if scope.cells < CHEAP / 4 else (), (2, 10), (1, 6, 20))


def kernels(scope: Scope) -> list[Settings]:
    if not scope.named:
        return [{}]
    more = [{"width": 1, "penalty": 0.03}, {"width": 1, "penalty": 0.5}] if scope.rows < SMALL else []
    wide = [{"width": 0.5, "penalty": 0.1, "centres": 800}]
    return widening(scope, [{}], more, wide, [{"width": 2, "penalty": 0.03}, {"width": 0.3, "penalty": 0.3}])


def affords_process(scope: Scope) -> bool:
    """Its cost grows with the rows and columns, but hardly with the classes."""
    rows = (20_000, 60_000, 200_000)[scope.breadth]
    return scope.columns <= 500 and scope.rows < rows and scope.rows * (scope.columns + scope.outputs) < 70 * rows


def processes(scope: Scope) -> list[Settings]:
    """It tunes itself, so a wider search only gives it longer. More rows bear more steps."""
    breadth = scope.breadth - scope.named
    steps = ((24, 50, 80) if scope.rows < SMALL else (48, 120, 220))[breadth]
    return [{"steps": steps, "batch_rows": (128, 160, 224)[breadth], "patch_rows": (400, 600, 1000)[breadth]}]


def affords_network(scope: Scope) -> bool:
    """Boosting grows trees for every class, while one network serves them all. So many classes get it soonest."""
    if scope.breadth == 1 and scope.task == "multiclass":
        return scope.rows >= (1000 if scope.outputs > FEW_CLASSES else SMALL) and scope.cells < 10_000_000
    fewest = 5000 if scope.task == "regression" else 1000
    return scope.breadth >= 2 and scope.rows >= fewest and scope.cells < 20_000_000


def networks(scope: Scope) -> list[Settings]:
    if scope.named:
        return along("penalty", scope, (2,), (), (10,), (0.3,))
    return [{"penalty": 5 if scope.rows < SMALL else 2, "steps": 600 * scope.breadth}]


def depths(scope: Scope) -> list[Settings]:
    return along("depth", scope, (4,), (2, 8) if scope.cells < CHEAP else (), (1, 6, 12), (3, 24))


def adaboosts(scope: Scope) -> list[Settings]:
    return along("depth", scope, (3,), (), (), (1, 6))


def forests(scope: Scope) -> list[Settings]:
    """A random forest seldom wins or earns weight in the blend, so a default search keeps it small."""
    if not scope.named:
        return [{"trees": 16 * scope.breadth, "leaf_rows": 3, "tree_rows": 1000 * scope.breadth}]
    size = {} if scope.cells < CHEAP else {"trees": 48 * scope.breadth, "tree_rows": 5000 * scope.breadth}
    return [{**each, **size} for each in along("leaf_rows", scope, (), (3,), (1, 10), (30,))]


def extra_trees(scope: Scope) -> list[Settings]:
    if scope.named:
        return forests(scope)
    trees = 40 if scope.breadth == 1 else 100
    return [{"trees": trees, "leaf_rows": 1 if scope.task == "regression" else 2, "tree_rows": 5000 * scope.breadth}]


def boosters(scope: Scope) -> list[Settings]:
    rate = _rate(scope)
    bushy = {"leaves": 31, "rate": rate}
    lean = {"leaves": 10, "rate": rate, "leaf_rows": 4, "row_share": 1, "one_hot": 32}
    deep = {"leaves": 100, "rate": rate, "leaf_rows": 5, "column_share": 0.7}
    random = {"leaves": 31, "rate": rate * 2, "leaf_rows": 5, "column_share": 0.8, "random_cuts": 1}
    stumps = {"leaves": 3, "rate": rate * 2}
    scattered: list[Settings] = []
    if scope.task != "regression" and scope.columns >= MANY_COLUMNS:
        # Greedy trees lean on the few columns that part the training rows. Chance makes them hear the others too.
        lean |= {"rate": rate * 1.3, "column_share": round(max(1.2 / scope.columns**0.5, 0.1), 2)}
        scattered = [{"leaves": 12, "rate": rate * 2, "leaf_rows": 3, "row_share": 1, "one_hot": 32, "random_cuts": 1}]
    if scope.rows >= LARGE:
        leaves = (64 if scope.rows < 3 * LARGE else 128) * (2 if scope.breadth else 1)
        broad = {"leaves": leaves, "rate": rate, "leaf_rows": 20, "column_share": 0.8, "penalty": 10}
        return _with_median(scope, widening(scope, [broad], [bushy], [lean], [random, stumps]))
    if scope.rows >= SMALL:
        return _with_median(scope, widening(scope, [bushy], [lean], [deep, *scattered], [random, stumps]))
    # A small table can spare few rows to stop on, so its first try takes a fixed, modest number of rounds.
    rounds = min(200, 60 + scope.rows // 4)
    fixed = (
        {"leaves": 8, "rate": 0.04, "rounds": rounds}
        if scope.breadth
        else {"leaves": 8, "rate": 0.08, "rounds": rounds // 2}
    )
    return _with_median(scope, widening(scope, [fixed], [lean, *scattered], [random], [bushy, stumps, deep]))


def linear_boosters(scope: Scope) -> list[Settings]:
    return [{**each, "rate": _rate(scope) * 1.5} for each in along("leaves", scope, (8,), (), (), (4, 24))]


def xgboosters(scope: Scope) -> list[Settings]:
    tried = along("depth", scope, (), (4,), (7,), (2, 10))
    return _with_median(scope, [{**each, "rate": _rate(scope)} for each in tried])


def _rate(scope: Scope) -> float:
    """Small tables can afford, and need, smaller steps."""
    rate = 0.05 if scope.rows < SMALL else 0.1 if scope.cells < 3_000_000 else 0.2
    return min(rate * (2, 1, 0.5, 0.5)[scope.breadth - scope.named], 0.3)


def _with_median(scope: Scope, tried: list[Settings]) -> list[Settings]:
    return [*tried, {"median": 1, **tried[0]}] if scope.metric in ABSOLUTE_METRICS else tried

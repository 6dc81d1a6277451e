"""One column's summary figures and its charts. Figures use every row; a chart's size does not depend on the rows."""

import math

import numpy as np
import polars as pl

from heldout.arrays import Floats, Record
from heldout.checks.values import MICROSECONDS_PER_DAY, ascending, commonest
from heldout.features.statistics import BOX_REACH, Z_REACH
from heldout.metrics.forms import chunks, dot
from heldout.metrics.ranking import evenly
from heldout.tables.table import ColumnType

SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_BARS = 30
MOST_LEVELS = 15
DENSITY_POINTS, DENSITY_FINER = 60, 4
DENSITY_ROWS = 10_000  # enough to choose the kernel's width
SHOWN_OUTLIERS = 20
FAR_OUT = 3  # times the range of the middle 98%


def describe(series: pl.Series, kind: ColumnType, drawn: bool) -> tuple[Record, Record | None]:
    """A column's figures and, if it is `drawn`, its chart data. One sort or count of its values serves both."""
    blanks, about = series.null_count(), {"name": series.name, "type": kind}
    record = {**about, "missing": blanks, "missing_share": blanks / max(len(series), 1)}
    if blanks == len(series):
        return {**record, "distinct": 0}, None
    if kind == "number":
        values = ascending(series)
        return record | _number_figures(values), about | _number_chart(values) if drawn else None
    if kind == "date":
        return record | _date_figures(series.drop_nulls()), about | _date_chart(ascending(series)) if drawn else None
    labels, counts, distinct = commonest(series, MOST_LEVELS)
    levels = {"labels": labels, "counts": counts, "other": series.count() - sum(counts)}
    figures = {"distinct": distinct, "top": labels[0], "top_count": counts[0]}
    return record | figures, {**about, "levels": levels} if drawn else None


def _number_chart(values: Floats) -> Record:
    near = _near(values)
    return {"histogram": _histogram(near, len(values)), "density": _density(near, len(values)), "box": _box(values)}


def _date_chart(days: Floats) -> Record:
    bars = _histogram(_near(days), len(days))
    dates = (pl.Series(bars["edges"]) * MICROSECONDS_PER_DAY).cast(pl.Int64).cast(pl.Datetime("us")).dt.round("1s")
    return {"histogram": {**bars, "edges": dates.dt.strftime("%Y-%m-%dT%H:%M:%S").to_list()}}


def _histogram(values: Floats, total: int) -> Record:
    edges = _edges(values)
    counts = np.diff(np.searchsorted(values, edges[:-1]), append=len(values))
    return {"edges": edges.tolist(), "counts": counts.tolist(), "beyond": total - len(values)}


def _date_figures(dates: pl.Series) -> Record:
    marks = {"min": dates.min(), "median": dates.median(), "max": dates.max()}
    return {"distinct": dates.n_unique(), **{key: _spelt(date) for key, date in marks.items()}}


def _spelt(date: object) -> str:
    return str(date)[:19].removesuffix(" 00:00:00")


def _quantiles(values: Floats, shares: tuple[float, ...]) -> list[float]:
    """NumPy's default, linear between neighbours, of values that are sorted already."""
    places = np.array(shares) * (len(values) - 1)
    below, above = values[places.astype(np.intp)], values[np.ceil(places).astype(np.intp)]
    return (below + (above - below) * (places % 1)).tolist()


def _number_figures(values: Floats) -> Record:
    count, marks, varies = len(values), _quantiles(values, SHARES), values[-1] > values[0]
    mean = float(values.mean() if varies else values[0])
    second, third = _moments(values, mean)
    variance = second * count / (count - 1) if count > 1 else None
    low, high = _whiskers(values)
    return {
        "distinct": int(np.count_nonzero(values[1:] != values[:-1])) + 1,
        "mean": mean,
        "median": marks[2],
        "variance": variance,
        "std": None if variance is None else math.sqrt(variance),
        "skewness": third / second**1.5 if second**1.5 else None,
        "min": float(values[0]),
        "max": float(values[-1]),
        "quantiles": dict(zip(map(str, SHARES), marks, strict=True)),
        "outliers": {
            "zscore": _further(values, mean, Z_REACH * math.sqrt(variance)) if variance else 0,
            "boxplot": count - (high - low),
        },
    }


def _moments(values: Floats, mean: float) -> list[float]:
    """The second and third central moments, summed in pieces that stay in the processor's cache."""
    pieces = (values[rows] - mean for rows in chunks(len(values)))
    return (np.sum([(dot(each, each), dot(each * each, each)) for each in pieces], axis=0) / len(values)).tolist()


def _further(values: Floats, centre: float, reach: float) -> int:
    return int(np.searchsorted(values, centre - reach) + len(values) - np.searchsorted(values, centre + reach, "right"))


def _whiskers(values: Floats) -> tuple[int, int]:
    """The slice of sorted values that the box-plot rule does not call outliers."""
    first, third = _quantiles(values, (0.25, 0.75))
    return _within(values, first, third, BOX_REACH)


def _within(values: Floats, low: float, high: float, reach: float) -> tuple[int, int]:
    room = reach * (high - low)
    return int(np.searchsorted(values, low - room)), int(np.searchsorted(values, high + room, side="right"))


def _box(values: Floats) -> Record:
    low, high = _whiskers(values)
    outliers = np.unique(np.concatenate([values[:low], values[high:]]))
    box = dict(zip(("q1", "median", "q3"), _quantiles(values, (0.25, 0.5, 0.75)), strict=True))
    shown = outliers[evenly(len(outliers), SHOWN_OUTLIERS)].tolist()
    return {"low": float(values[low]), **box, "high": float(values[high - 1]), "outliers": shown}


def _near(values: Floats) -> Floats:
    """Without the few values so far out that all the rest would fall in one bar."""
    low, high = _quantiles(values, (0.01, 0.99))
    return values[slice(*_within(values, low, high, FAR_OUT))] if high > low else values


def _edges(values: Floats) -> Floats:
    low, high = values[0], values[-1]
    bars = int(np.clip(math.sqrt(len(values)), 5, MOST_BARS))
    if high - low < 1e-12 * abs(high):  # too close for floats to lie between them
        return np.array([low, high]) + np.array([-1, 1]) * max(0.5, 1e-12 * abs(high))
    if all((part == np.round(part)).all() for part in (values[evenly(len(values), 16)], values)):
        # Bars of whole width, or some would span more whole numbers than others and make a comb.
        width = math.ceil((high - low + 1) / (MOST_BARS if high - low < MOST_BARS else bars))
        return low - 0.5 + float(width) * np.arange((high - low) // width + 2)
    return np.linspace(low, high, bars + 1)


def _density(values: Floats, total: int) -> Record | None:
    """A Gaussian kernel estimate of Silverman's width, from a fine histogram. None for a handful of values."""
    some = values[evenly(len(values), DENSITY_ROWS)]
    steps = np.diff(some)
    steps = steps[steps > 0]
    if len(steps) < 10:
        return None
    first, third = _quantiles(values, (0.25, 0.75))
    deviation = float(some.std(ddof=1))
    width = 0.9 * min(deviation, (third - first) / 1.34 or deviation) * len(values) ** -0.2
    # No finer than the chart can draw, or than the values were recorded.
    width = max(width, (values[-1] - values[0]) / DENSITY_POINTS, 0.6 * float(steps.min()))
    edges = np.linspace(values[0] - 2 * width, values[-1] + 2 * width, DENSITY_POINTS * DENSITY_FINER + 1)
    counts, centres = np.diff(np.searchsorted(values, edges)), (edges[1:] + edges[:-1]) / 2
    places = np.linspace(edges[0], edges[-1], DENSITY_POINTS)
    heights = np.exp(-0.5 * ((places[:, None] - centres) / width) ** 2) @ counts
    return {"x": places.tolist(), "y": (heights / (total * width * math.sqrt(2 * math.pi))).tolist()}

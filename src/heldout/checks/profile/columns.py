"""One column's summary figures and its charts. Figures use every row; a chart's size does not depend on the rows."""

import math

import numpy as np
import polars as pl

from heldout.arrays import Floats, Record
from heldout.checks.drift.summary import ascending, commonest
from heldout.checks.values import MICROSECONDS_PER_DAY, evenly
from heldout.features.statistics import BOX_REACH, Z_REACH
from heldout.tables.table import Column

SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_BARS = 30
MOST_LEVELS = 15
DENSITY_POINTS, DENSITY_FINER = 60, 4
SHOWN_OUTLIERS = 20
FAR_OUT = 3  # times the range of the middle 98%


def describe(series: pl.Series, column: Column) -> Record:
    blanks = series.null_count()
    record = {
        "name": column.name,
        "type": column.type,
        "missing": blanks,
        "missing_share": blanks / max(len(series), 1),
    }
    if blanks == len(series):
        return {**record, "distinct": 0}
    if column.type == "number":
        return record | _number_figures(series)
    if column.type == "date":
        dates = series.drop_nulls()
        marks = {"min": dates.min(), "median": dates.median(), "max": dates.max()}
        return {**record, "distinct": dates.n_unique(), **{key: _spelt(date) for key, date in marks.items()}}
    labels, counts, distinct = commonest(series, 1)
    return {**record, "distinct": distinct, "top": labels[0], "top_count": counts[0]}


def chart(series: pl.Series, column: Column) -> Record:
    """The chart data of a column that has at least one value."""
    about = {"name": column.name, "type": column.type}
    if column.type not in ("number", "date"):
        labels, counts, _ = commonest(series, MOST_LEVELS)
        return {**about, "levels": {"labels": labels, "counts": counts, "other": series.count() - sum(counts)}}
    values = ascending(series)
    near = _near(values)
    edges = _edges(near)
    bars = {"edges": edges.tolist(), "counts": np.histogram(near, edges)[0].tolist(), "beyond": len(values) - len(near)}
    if column.type == "date":
        dates = pl.Series(edges * MICROSECONDS_PER_DAY).cast(pl.Int64).cast(pl.Datetime("us")).dt.round("1s")
        return {**about, "histogram": {**bars, "edges": dates.dt.strftime("%Y-%m-%dT%H:%M:%S").to_list()}}
    return {**about, "histogram": bars, "density": _density(near, len(values)), "box": _box(values)}


def _spelt(date: object) -> str:
    return str(date)[:19].removesuffix(" 00:00:00")


def _quantiles(values: Floats, shares: tuple[float, ...]) -> list[float]:
    """NumPy's default, linear between neighbours, of values that are sorted already."""
    places = np.array(shares) * (len(values) - 1)
    below, above = values[places.astype(np.intp)], values[np.ceil(places).astype(np.intp)]
    return (below + (above - below) * (places % 1)).tolist()


def _number_figures(series: pl.Series) -> Record:
    values = ascending(series)
    count, marks, varies = len(values), _quantiles(values, SHARES), values[-1] > values[0]
    mean = float(values.mean() if varies else values[0])
    centred = values - mean
    squares = centred * centred
    second = float(squares.mean())
    variance = second * count / (count - 1) if count > 1 else None
    low, high = _whiskers(values)
    return {
        "distinct": int(np.count_nonzero(np.diff(values))) + 1,
        "mean": mean,
        "median": marks[2],
        "variance": variance,
        "std": None if variance is None else math.sqrt(variance),
        "skewness": float((squares * centred).mean()) / second**1.5 if second**1.5 else None,
        "min": float(values[0]),
        "max": float(values[-1]),
        "quantiles": dict(zip(map(str, SHARES), marks, strict=True)),
        "outliers": {
            "zscore": int(np.count_nonzero(squares > Z_REACH**2 * (variance or 0))),
            "boxplot": count - (high - low),
        },
    }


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
    if (values == np.round(values)).all():
        # Bars of whole width, or some would span more whole numbers than others and make a comb.
        width = math.ceil((high - low + 1) / (MOST_BARS if high - low < MOST_BARS else bars))
        return low - 0.5 + float(width) * np.arange((high - low) // width + 2)
    return np.linspace(low, high, bars + 1)


def _density(values: Floats, total: int) -> Record | None:
    """A Gaussian kernel estimate of Silverman's width, from a fine histogram. None for a handful of values."""
    steps = np.diff(values)
    steps = steps[steps > 0]
    if len(steps) < 10:
        return None
    first, third = _quantiles(values, (0.25, 0.75))
    deviation = float(values.std(ddof=1))
    width = 0.9 * min(deviation, (third - first) / 1.34 or deviation) * len(values) ** -0.2
    # No finer than the chart can draw, or than the values were recorded.
    width = max(width, (values[-1] - values[0]) / DENSITY_POINTS, 0.6 * float(steps.min()))
    edges = np.linspace(values[0] - 2 * width, values[-1] + 2 * width, DENSITY_POINTS * DENSITY_FINER + 1)
    counts, centres = np.diff(np.searchsorted(values, edges)), (edges[1:] + edges[:-1]) / 2
    places = np.linspace(edges[0], edges[-1], DENSITY_POINTS)
    heights = np.exp(-0.5 * ((places[:, None] - centres) / width) ** 2) @ counts
    return {"x": places.tolist(), "y": (heights / (total * width * math.sqrt(2 * math.pi))).tolist()}

"""Which column, if any, dates the rows, and whether their order matters."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from heldout.arrays import Floats, Integers
from heldout.checks.names import ORIGIN, says_key, says_period, says_subject, words_of
from heldout.checks.structure_signals import UNLIKE, Likeness, Signals, is_rough, likeness
from heldout.checks.values import codes_of, numbers_of
from heldout.errors import InputError
from heldout.findings import Finding, Rule

TIME_FOUND = Rule(
    code="time_found",
    severity="warning",
    when="A column holds dates or periods, and rows close in time resemble one another.",
    message='"{column}" puts the rows in time order, and that order matters. Models learn from earlier rows and '
    "are tested on later ones, as they will be in use.",
    remedy="If you will not predict later rows from earlier ones, pass --time none.",
)

FEWEST_TIMES = 5
MOST_MISSING = 0.1
LEAST_Z = 3.8
LEAST_SHARE = 0.02
LIFETIME_YEARS = 15
# (lowest, highest, units in a year) of whole numbers that spell a year, a month, a day or a Unix time.
CALENDARS = (
    (1_900, 2_100, 1),
    (190_001, 210_012, 100),
    (19_000_101, 21_001_231, 10_000),
    (6e8, 2.2e9, 3.156e7),
    (6e11, 2.2e12, 3.156e10),
)
CYCLES = (6, 7, 11, 12, 23, 24, 30, 31)
PERIOD_LABEL = r"^(?:\D{0,3}(?<year>\d{4})\D{1,3}(?<part>\d{1,2})\D{0,3}|\D{1,2}(?<lead>\d{1,2})\D{1,2}(?<end>\d{4}))$"


def time_values(series: pl.Series) -> pl.Series:
    """A time column as something sortable. Labels must be periods, such as 2024-Q1, Q1 2024 or 2024-W07."""
    if series.dtype != pl.String:
        return series
    periods = _periods(series)
    if periods.null_count() > series.null_count():
        odd = series.filter(periods.is_null()).drop_nulls()[0]
        raise InputError(
            f'--time "{series.name}" must hold dates, numbers or periods such as 2024-Q1, but it holds "{odd}". '
            "If these are dates, say how they are written with --date-format."
        )
    return periods


def _periods(labels: pl.Series) -> pl.Series:
    parts = labels.str.extract_groups(PERIOD_LABEL).struct.unnest().cast(pl.Int64, strict=False)
    return parts.select((pl.coalesce("year", "end") * 100 + pl.coalesce("part", "lead")).alias(labels.name)).to_series()


def dated_columns(columns: Iterable[pl.Series]) -> dict[str, Floats]:
    """The columns whose values are points on the calendar, each in years."""
    found = {}
    for series in columns:
        if not series.count() or series.dtype not in (pl.Datetime, pl.Int64, pl.String):
            continue
        if series.dtype == pl.Datetime:
            found[series.name] = numbers_of(series) / 365.25
        elif not says_subject(series.name) and (years := _in_years(series)) is not None:
            found[series.name] = years
    return found


def _in_years(series: pl.Series) -> Floats | None:
    if series.dtype == pl.String:
        first = series.drop_nulls().head(3)
        if not all(sum(map(str.isdecimal, each)) in (5, 6) for each in first) or _periods(first).null_count():
            return None
        periods = _periods(series)
        if periods.null_count() > series.null_count():
            return None
        series = periods
    values = numbers_of(series)
    low, high = np.nanmin(values), np.nanmax(values)
    for lowest, highest, year in CALENDARS:
        if lowest <= low and high <= highest and (says_period(series.name) or not says_key(series.name)):
            parts = np.unique(values[~np.isnan(values)] % year) if year in (100, 10_000) else None
            if parts is not None and not (parts.min() >= 1 and parts.max() <= (53 if year == 100 else 1231)):
                return None
            return values / year - (1970 if year <= 10_000 else 0)
    return None


def _in_row_order(values: Floats, group: Integers | None = None) -> bool:
    """Whether the file runs forwards or backwards through the values, as a whole or within each group."""
    steps = np.diff(values) if group is None else np.diff(values)[np.diff(group) == 0]
    up, down = int((steps > 0).sum()), int((steps < 0).sum())
    return up + down >= FEWEST_TIMES - 1 and min(up, down) <= 0.05 * (up + down)


def _is_schedule(values: Floats) -> bool:
    """Whether the values follow at even steps with about as many rows at each, as in a series or a panel."""
    moments, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    steps = np.diff(moments)
    even = len(steps) > 1 and np.mean(np.abs(steps / np.median(steps) - 1) < 0.11) >= 0.7
    return bool(even and sizes.var() <= 0.2 * sizes.mean())


def _dates_the_row(series: pl.Series, dated: dict[str, Floats], group: Integers | None) -> bool:
    """Whether a date says when the row happened, rather than when its subject was born or built."""
    years = dated[series.name]
    if ORIGIN.within(series.name) or any(np.nanmax(years) + 1 < np.nanmin(other) for other in dated.values()):
        return False
    if _in_row_order(years) or (group is not None and _in_row_order(years, group)) or _is_schedule(years):
        return True
    has_clock = series.dtype == pl.Datetime and series.dt.time().n_unique() > 2
    return has_clock or says_period(series.name) or bool(np.nanmax(years) - np.nanmin(years) <= LIFETIME_YEARS)


def _counts_periods(series: pl.Series, signals: Signals, group: Integers | None) -> bool:
    """Whether plain numbers count periods. Unless the name says so, the layout of the file has to."""
    named = says_period(series.name)
    if series.dtype != pl.Int64 and not (named and series.dtype == pl.Float64):
        return False
    values = numbers_of(series)
    low, high = np.nanmin(values), np.nanmax(values)
    if named and _in_row_order(values) and (series.is_sorted() or high not in CYCLES):
        return True
    if low not in (0, 1) or says_key(series.name) > named or says_subject(series.name):
        return False
    if named:
        return (high not in CYCLES or _once_per_group(series, group)) and _is_schedule(values)
    if not 12 <= high <= len(series) / 2 or series.null_count() or not words_of(series.name):
        return False
    if not ((series.is_sorted() or _once_per_group(series, group)) and _is_schedule(values)):
        return False
    codes = codes_of(series)
    sizes = np.bincount(codes)
    return likeness(signals.target, codes, sizes).share < 0.99 and not is_rough(signals.target, codes, sizes)


def _once_per_group(series: pl.Series, group: Integers | None) -> bool:
    return group is not None and not pl.DataFrame({"time": series, "group": group}).is_duplicated().any()


def _order_effect(moments: Integers, signals: Signals, group: Integers | None) -> Likeness:
    """The likeness of rows in one stretch of time, tried for long stretches down to a few rows."""
    rows = np.flatnonzero(moments >= 0)
    series = [each[:, rows] for each in (*signals.levels, *signals.slopes)]
    if group is not None:
        _, first, units, sizes = np.unique(group[rows], return_index=True, return_inverse=True, return_counts=True)
        means = [np.array([np.bincount(units, line) for line in each]) / sizes for each in series]
        # What subjects have in common with themselves is no effect of time.
        if likeness(moments[rows][None].astype(float), units, sizes).share > 0.9:
            rows, series = rows[first], means
        else:
            series = [each - mean[:, units] for each, mean in zip(series, means, strict=True)]
    counts = np.bincount(moments[rows])
    place = (np.cumsum(counts) - counts) / len(rows)
    found = []
    for stretches in {3, 12, max(3, len(rows) // 30), max(3, len(rows) // 4)}:
        codes = np.unique((place * stretches).astype(np.intp), return_inverse=True)[1][moments[rows]]
        sizes = np.bincount(codes)
        # Products have tails too heavy for stretches of a few rows.
        tried = series if stretches <= 12 else series[: len(signals.levels)]
        found += [likeness(each, codes, sizes) for each in tried if sizes.all()]
    return max((each for each in found if each.z >= LEAST_Z), default=UNLIKE)


def _starts_with_one_class(moments: Integers, signals: Signals) -> bool:
    """A date that parts the classes is no order to learn along: it gives the target away."""
    return signals.truth.dtype.kind != "f" and not np.ptp(signals.truth[moments <= np.median(moments)])


def find_time(
    columns: Sequence[pl.Series], dated: dict[str, Floats], signals: Signals, group: Integers | None
) -> tuple[str | None, list[Finding]]:
    """The time column with its finding. Dates come before numbers, then the file's own order, then the finer."""
    found = []
    for series in columns:
        if series.null_count() > MOST_MISSING * len(series):
            continue
        if not (
            _dates_the_row(series, dated, group) if series.name in dated else _counts_periods(series, signals, group)
        ):
            continue
        moments = codes_of(time_values(series))
        if moments.max() + 1 < FEWEST_TIMES or _starts_with_one_class(moments, signals):
            continue
        share = _order_effect(moments, signals, group).share
        if share >= LEAST_SHARE:
            rank = (series.dtype == pl.Datetime, series.name in dated, _in_row_order(moments * 1.0), moments.max())
            found.append((rank, series.name, share))
    if not found:
        return None, []
    _, name, share = max(found, key=lambda entry: entry[0])
    return name, [TIME_FOUND.found([name], column=name, intraclass_correlation=round(share, 3))]

"""Which column, if any, dates the rows, and whether their order matters."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
import polars as pl

from heldout.arrays import Floats, Integers
from heldout.checks.names import ORIGIN, PERIOD, says_key, says_period, says_subject
from heldout.checks.structure.signals import Likeness, Signals, is_rough, level_means, likeness, trend
from heldout.checks.values import codes_of, numbers_of
from heldout.errors import InputError
from heldout.findings import Finding, Rule

TIME_FOUND = Rule(
    code="time_found",
    severity="info",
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
UNIX_TIME = 6e8
# (lowest, highest, units in a year) of whole numbers that spell a year, a month, a day or a Unix time.
CALENDARS = (
    (1_900, 2_100, 1),
    (190_001, 210_012, 100),
    (19_000_101, 21_001_231, 10_000),
    (UNIX_TIME, 2.2e9, 3.156e7),
    (6e11, 2.2e12, 3.156e10),
)
CYCLES = (6, 7, 11, 12, 23, 24, 30, 31)
PERIOD_LABEL = (
    r"(?i)^(?:(?:FY)?(?<year>\d{4})(?:[-/_. 년]{1,2}[QWMHP]?|[QWMHP])(?<part>\d{1,2})(?:[QWH월주]|분기)?"
    r"|[QWMHP](?<lead>\d{1,2})[-/_. ]{1,2}(?<end>\d{4}))$"
)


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
    if says_period(series.name) or (series.dtype == pl.Datetime and series.dt.time().n_unique() > 2):
        return True
    if series.dtype == pl.Int64 and series.drop_nulls()[0] >= UNIX_TIME:
        return PERIOD.within(series.name)
    if np.nanmax(years) - np.nanmin(years) > LIFETIME_YEARS:
        return False
    # The years in which things were made thin out towards the oldest. The years of a record are about equally full.
    sizes = np.unique(years[~np.isnan(years)], return_counts=True)[1][1:-1]
    return bool(np.nanmax(years % 1) > 0 or not len(sizes) or sizes.max() <= 3 * sizes.min())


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
    if not 12 <= high <= len(series) / 2 or series.null_count():
        return False
    if not (series.is_sorted() and _is_schedule(values)):
        return False
    codes = codes_of(series)
    sizes = np.bincount(codes)
    return likeness(signals.target, codes, sizes).share < 0.9 and not is_rough(signals.target, codes, sizes, 3)


def _once_per_group(series: pl.Series, group: Integers | None) -> bool:
    return group is not None and not pl.DataFrame({"time": series, "group": group}).is_duplicated().any()


def _order_matters(moments: Integers, signals: Signals, group: Integers | None) -> Likeness | None:
    """The first clear likeness among rows in one stretch of time, tried for long stretches down to a few rows."""
    rows = np.flatnonzero(moments >= 0)
    moments, prepare = _apart_from_groups(moments[rows], None if group is None else group[rows])
    counts = np.bincount(moments)
    place = (np.cumsum(counts) - counts)[counts > 0] / len(moments)
    moments = (np.cumsum(counts > 0) - 1)[moments]
    cuttings = [
        np.unique((place * stretches).astype(np.intp), return_inverse=True)[1][moments]
        for stretches in (3, 12, len(moments) // 30, len(moments) // 4)
    ]
    # Products have tails too heavy for stretches of a few rows.
    for family, tried in ((signals.levels, cuttings), (signals.slopes(), cuttings[:2])):
        for series in family:
            series = prepare(series[:, rows])
            stretched = (likeness(series, codes, np.bincount(codes)) for codes in tried)
            for found in chain([trend(series, place[moments])], stretched):
                if found.z >= LEAST_Z and found.share >= LEAST_SHARE:
                    return found
    return None


def _apart_from_groups(moments: Integers, group: Integers | None) -> tuple[Integers, Callable[[Floats], Floats]]:
    """What a subject has in common with itself is no effect of time.

    Subjects that come and go count once each, by their mean. Those that stay lose their mean.
    """
    if group is None:
        return moments, lambda series: series
    _, first, units, sizes = np.unique(group, return_index=True, return_inverse=True, return_counts=True)
    if likeness(moments[None].astype(float), units, sizes).share > 0.9:
        return moments[first], lambda series: level_means(series, units, sizes)[0]
    return moments, lambda series: series - level_means(series, units, sizes)[0][:, units]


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
        if effect := _order_matters(moments, signals, group):
            rank = (series.dtype == pl.Datetime, series.name in dated, _in_row_order(moments * 1.0), moments.max())
            found.append((rank, series.name, effect.share))
    if not found:
        return None, []
    _, name, share = max(found, key=lambda entry: entry[0])
    return name, [TIME_FOUND.found([name], column=name, intraclass_correlation=round(share, 3))]

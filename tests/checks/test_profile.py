import json
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import heldout
from heldout.checks.profile.relations import association, correlations

RNG = np.random.default_rng(0)
SKEWED = RNG.lognormal(0, 0.7, 500)


def explored(table, **options):
    result = heldout.explore(table, **options)
    json.dumps(result.details, allow_nan=False)
    return {each["name"]: each for each in result.to_dict()["columns"]}, result.details["profile"][1], result


def test_figures_equal_numpy_and_scipy():
    record = explored({"x": [*SKEWED, None], "other": np.ones(501)})[0]["x"]
    first, third = np.quantile(SKEWED, [0.25, 0.75])
    expected = {
        "missing": 1,
        "distinct": 500,
        "mean": SKEWED.mean(),
        "median": np.median(SKEWED),
        "variance": SKEWED.var(ddof=1),
        "std": SKEWED.std(ddof=1),
        "skewness": stats.skew(SKEWED),
    }
    assert {key: record[key] for key in expected} == pytest.approx(expected)
    assert_allclose(list(record["quantiles"].values()), np.quantile(SKEWED, [0.05, 0.25, 0.5, 0.75, 0.95]))
    assert record["outliers"] == {
        "zscore": (np.abs(stats.zscore(SKEWED, ddof=1)) > 3).sum(),
        "boxplot": (np.abs(SKEWED - (first + third) / 2) > 2 * (third - first)).sum(),
    }


def test_the_density_is_close_to_scipy_and_the_box_ends_on_values():
    values = np.random.default_rng(1).normal(size=300)
    chart = explored({"x": values})[1]["columns"][0]
    width = 0.9 * min(values.std(ddof=1), stats.iqr(values) / 1.34) * 300**-0.2
    expected = stats.gaussian_kde(values, width / values.std(ddof=1))(chart["density"]["x"])
    assert_allclose(chart["density"]["y"], expected, atol=0.005)
    assert {chart["box"]["low"], chart["box"]["high"]} <= set(values)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [
        SKEWED,
        [*SKEWED, 1e30],
        [3],
        [0.1] * 9,
        [1, 2, 2, 3],
        np.arange(0, 1000, 3),
        [1e17, 1e17 + 16],
        [1e30] * 3,
        [1e-200, 2e-200],
    ],
)
def test_a_histogram_accounts_for_every_value(values):
    bars = explored({"x": values})[1]["columns"][0]["histogram"]
    assert sum(bars["counts"]) + bars["beyond"] == len(values)
    assert len(bars["edges"]) == len(bars["counts"]) + 1 <= 32
    assert (np.diff(bars["edges"]) > 0).all()


def test_labels_dates_and_empty_columns_are_described():
    days = [datetime(2024, 1, day) for day in (1, 3, 9)]
    records, charts, _ = explored(
        {"kind": ["b", "a", "b"], "day": days, "flag": [True, None, True], "none": [None] * 3}
    )
    assert (records["kind"]["top"], records["kind"]["top_count"], records["kind"]["distinct"]) == ("b", 2, 2)
    assert [records["day"][key] for key in ("min", "median", "max")] == ["2024-01-01", "2024-01-03", "2024-01-09"]
    assert (records["flag"]["missing"], records["none"]["distinct"]) == (1, 0)
    assert [each["name"] for each in charts["columns"]] == ["kind", "day", "flag"]


def test_correlations_use_the_rows_that_have_both_values():
    matrix = RNG.normal(size=(200, 3)) @ RNG.normal(size=(3, 3)) + 1e6
    assert_allclose(correlations(matrix, matrix), np.corrcoef(matrix.T))
    assert np.isnan(correlations(matrix, np.full((200, 1), 0.1))).all()
    matrix[:50, 0] = matrix[30:90, 1] = np.nan
    assert correlations(matrix, matrix)[0, 1] == pytest.approx(np.corrcoef(matrix[90:, :2].T)[0, 1])
    assert np.isnan(correlations(matrix, np.ones((200, 1)))).all()


def test_association_sees_any_shape_and_is_not_fooled_by_many_levels():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    for truth in (x**2, (np.abs(x) > 0.7).astype(int)):
        assert association(pl.Series(x), truth) > 0.7
        assert association(pl.Series(rng.integers(0, 300, 5000).astype(str)), truth) < 0.15
    flag = rng.random(5000) < 0.03
    assert association(pl.Series(flag.astype(int)), flag.astype(int)) == pytest.approx(1)
    assert association(pl.Series(1 - flag.astype(int)), flag.astype(int)) == pytest.approx(1)


def test_association_of_categories_is_cramers_v():
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 4, 20_000)
    truth = (kind + rng.integers(0, 2, 20_000)) % 3
    expected = stats.contingency.association(stats.contingency.crosstab(kind, truth).count)
    assert association(pl.Series(kind.astype(str)), truth) == pytest.approx(expected, abs=0.001)


def test_chart_data_is_bounded_for_a_wide_and_long_table():
    matrix = np.random.default_rng(0).normal(size=(1000, 300))
    table = {f"c{at}": each for at, each in enumerate(matrix.T)} | {
        "y": matrix[:, 250] + matrix[:, 0] / 2 + RNG.normal(size=1000)
    }
    records, charts, _ = explored(table, target="y")
    assert len(records) == 301
    assert [each["name"] for each in charts["columns"][:2]] == ["c250", "c0"]
    assert records["c250"]["correlation"] == pytest.approx(np.corrcoef(matrix[:, 250], table["y"])[0, 1], abs=1e-6)
    assert len(json.dumps(charts)) < 350_000


def test_explore_warns_of_what_a_run_would_leave_out():
    truth = np.where(RNG.random(500) < 0.5, "yes", "no").tolist()
    table = {
        "n": np.arange(500),
        "x": SKEWED,
        "noise": RNG.normal(size=500),
        "same": np.ones(500),
        "y": [None, *truth[1:]],
    }
    records, charts, result = explored({**table, "told": [each.upper() + "!" for each in truth]}, target="y")
    assert [name for name, each in records.items() if each["note"]] == ["n", "same", "told"]
    assert {"identifier", "constant", "target_missing"} < {each["code"] for each in result.findings}
    assert result.to_dict()["rows"] == {"read": 500, "skipped": 1, "repeated": 0}
    assert charts["target"]["levels"]["counts"] == [truth[1:].count("no"), truth[1:].count("yes")]
    assert [name for name, each in explored(table)[0].items() if each["note"]] == ["n", "same"]


def test_odd_columns_get_a_finding():
    table = {
        "x": SKEWED,
        "twin": SKEWED * 2,
        "typo": [*RNG.normal(size=499), 9999],
        "sparse": [1.5, 2.5] + [None] * 498,
    }
    found = {each["code"]: each["columns"] for each in explored(table)[2].findings}
    assert found == {"twin_columns": ["x", "twin"], "extreme_values": ["typo"], "mostly_blank": ["sparse"]}


def test_columns_can_be_chosen():
    table = {"a": [1, 2, 4], "b": [3, 1, 1], "c": [1, 0, 0]}
    assert list(explored(table, feature="A", target="c")[0]) == ["a", "c"]
    assert list(explored(table, drop="a")[0]) == ["b", "c"]
    assert list(explored(table, drop=["a", "b"], target="c")[0]) == ["c"]
    with pytest.raises(heldout.InputError, match="--target"):
        heldout.explore(table, positive=1)


def test_counts_stay_exact_where_shapes_come_from_a_sample():
    values = np.random.default_rng(0).lognormal(size=120_000).round(3)
    records, charts, _ = explored({"x": values})
    first, third = np.quantile(values, [0.25, 0.75])
    assert records["x"]["distinct"] == len(np.unique(values))
    assert records["x"]["outliers"]["boxplot"] == (values > third + 1.5 * (third - first)).sum()
    bars = charts["columns"][0]["histogram"]
    assert bars["counts"] == np.histogram(values, bars["edges"])[0].tolist()


def test_repeated_subjects_are_mentioned_without_a_target(rng):
    table = {"patient_id": np.arange(200) // 5, "customer_age": rng.integers(20, 60, 200), "x": rng.normal(size=200)}
    assert [each["columns"] for each in heldout.explore(table).findings if each["code"] == "subjects_repeat"] == [
        ["patient_id"]
    ]

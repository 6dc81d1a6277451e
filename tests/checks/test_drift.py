from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import heldout
from heldout.checks.drift import compare_summary, compare_tables
from heldout.checks.drift.significance import chi_squared_p, compare_levels, compare_ordered, fisher_p
from heldout.checks.drift.summary import count_cells, summarise
from heldout.tables.table import Column


def table(seed, rows=600):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    return {"x": x, "y": x + rng.normal(0, 0.3, rows), "kind": rng.choice(list("abc"), rows)}


def drifted(result):
    return [each["name"] for each in result.to_dict()["columns"] if each["drifted"]]


def codes(result):
    return [each["code"] for each in result.findings]


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 99])
def test_the_chi_squared_tail_equals_scipy(freedom):
    for statistic in (0.1, 3, 25, 400):
        assert chi_squared_p(statistic, freedom) == pytest.approx(stats.chi2.sf(statistic, freedom), rel=1e-9)


@pytest.mark.parametrize("counts", [(8, 10, 1, 6), (0, 1000, 3, 20), (50_400, 100_000, 49_900, 100_000), (5, 5, 0, 9)])
def test_fishers_test_equals_scipy(counts):
    hits, rows, others, other_rows = counts
    cells = [[hits, rows - hits], [others, other_rows - others]]
    tail = min(stats.fisher_exact(cells, alternative=side).pvalue for side in ("less", "greater"))
    assert fisher_p(*counts) == pytest.approx(2 * tail, rel=1e-6)


def test_effects_are_the_kolmogorov_smirnov_and_total_variation_distances():
    before, after = np.array([100, 60, 40]), np.array([60, 70, 70])
    expected = stats.ks_2samp(np.repeat([0, 1, 2], before), np.repeat([0, 1, 2], after))
    effect, p_value = compare_ordered(before, after)
    assert effect == pytest.approx(expected.statistic)
    assert p_value == pytest.approx(expected.pvalue, rel=0.1)
    assert compare_levels(before, after)[0] == pytest.approx(0.2)


def test_alike_tables_do_not_drift():
    result = heldout.drift(table(0), table(1))
    assert result.to_dict()["drifted"] is False
    assert result.findings == []
    assert heldout.drift(table(0), table(0)).to_dict()["drifted"] is False


def test_the_columns_that_changed_are_named():
    recent = table(1)
    result = heldout.drift(
        table(0), {**recent, "y": recent["y"] + 1, "kind": np.where(recent["x"] > 0.5, "d", recent["kind"])}
    )
    assert drifted(result) == ["y", "kind"]
    assert codes(result) == ["drift", "unseen_categories"]
    for column in result.to_dict()["columns"]:
        assert sum(column["shares"]["reference"]) == pytest.approx(1) == sum(column["shares"]["recent"])


@pytest.mark.parametrize("value", [5, "same"])
def test_constant_sides_do_not_drift_until_one_is_blank(value):
    constant = pl.DataFrame({"x": [value] * 50, "other": [1.5] * 50})
    assert heldout.drift(constant, constant).to_dict()["drifted"] is False
    result = heldout.drift(constant, constant.with_columns(x=None))
    assert result.to_dict()["columns"][0]["missing"] == {"reference": 0, "recent": 1}
    assert drifted(result) == ["x"]
    assert "from 0% to 100%" in result.findings[0]["message"]
    assert drifted(heldout.drift(constant.with_columns(x=None), constant)) == ["x"]


@pytest.mark.parametrize("value", [4.5, 5.5])
def test_a_constant_that_moves_either_way_drifts(value):
    assert drifted(heldout.drift({"x": [5.0] * 50}, {"x": [value] * 50})) == ["x"]


def test_identifiers_and_dates_that_move_on_are_no_drift():
    def stretch(seed, start):
        days = [datetime(2020, 1, 1) + timedelta(day) for day in range(start, start + 600)]
        return {**table(seed), "n": np.arange(600) + start, "key": [f"k{start + at}" for at in range(600)], "day": days}

    result = heldout.drift(stretch(0, 0), stretch(1, 600))
    assert result.to_dict()["drifted"] is False
    assert [each["name"] for each in result.to_dict()["columns"] if each["reason"]] == ["n", "key", "day"]
    assert drifted(heldout.drift(stretch(0, 0), stretch(1, 600), keep="n")) == ["n"]
    assert drifted(heldout.drift(stretch(0, 600), stretch(1, 0))) == ["day"]


def test_the_classifier_sees_a_relation_that_no_column_shows():
    recent = table(1)
    result = heldout.drift(table(0), {**recent, "y": -recent["y"]})
    assert drifted(result) == []
    assert result.to_dict()["drifted"] is True
    assert sorted(result.findings[0]["columns"]) == ["x", "y"]


def test_copies_within_a_table_do_not_let_the_classifier_tell():
    thrice = [pl.concat([pl.DataFrame(table(seed, 1500))] * 3) for seed in (0, 1)]
    assert heldout.drift(*thrice).to_dict()["classifier"]["auc"]["value"] == pytest.approx(0.5, abs=0.05)


def test_a_tiny_but_certain_change_is_no_drift():
    rng = np.random.default_rng(0)
    column = heldout.drift({"x": rng.normal(size=200_000)}, {"x": rng.normal(0.05, size=200_000)}).to_dict()["columns"][
        0
    ]
    assert column["p_value"] < 1e-9
    assert not column["drifted"]


def test_other_subjects_are_no_drift_once_the_group_is_known():
    def visits(seed):
        rng = np.random.default_rng(seed)
        who = np.arange(2000) // 100
        return {"who": who + 100 * seed, "x": rng.normal(size=20)[who] + rng.normal(0, 0.1, 2000)}

    assert heldout.drift(visits(0), visits(1), drop="who").to_dict()["drifted"] is True
    result = heldout.drift(visits(0), visits(1), group="who")
    assert result.to_dict()["drifted"] is False
    assert codes(result) == ["drift_few_rows"]


@pytest.mark.parametrize(("levels", "before", "after"), [(100, 150, 2000), (300, 700, 200), (5, 500, 3)])
def test_rare_levels_and_few_rows_give_few_false_alarms(levels, before, after):
    alarms = 0
    for seed in range(100):
        frame = pl.DataFrame({"x": np.random.default_rng(seed).integers(0, levels, before + after).astype(str)})
        summary = summarise(frame[:before], [Column("x", "category")])
        alarms += compare_summary(summary, [count_cells(summary[0], frame[before:]["x"])])[0]["drifted"]
    assert alarms <= 5


@pytest.mark.parametrize(("count", "severity"), [(1, "info"), (20, "warning")])
def test_unseen_labels_are_named_and_weighed(count, severity):
    recent = table(1)
    recent["kind"][:count] = "z"
    (finding,) = heldout.drift(table(0), recent).findings
    assert (finding["severity"], finding["evidence"]["counts"]) == (severity, {"kind": count})
    assert '"z" in "kind"' in finding["message"]


def test_columns_that_only_one_table_has_are_reported():
    recent = table(1)
    recent["z"] = recent.pop("y")
    assert codes(heldout.drift(table(0), recent)) == ["columns_gone", "columns_new"]
    with pytest.raises(heldout.InputError, match="share no column"):
        heldout.drift(table(0), {"q": [1, 2]})


@pytest.mark.parametrize("group", [None, "who"])
def test_a_summary_at_hand_gives_the_same_comparison(group):
    reference, recent = (pl.DataFrame({**table(seed), "who": np.arange(600) // 5}) for seed in (0, 1))
    columns = [Column("x", "number"), Column("kind", "category")]
    given = compare_tables(reference, recent, columns, 0, group, summaries=summarise(reference, columns))
    assert given == compare_tables(reference, recent, columns, 0, group)


@pytest.mark.parametrize("rows", [1, 3, 8])
def test_a_column_gone_blank_is_drift_on_any_number_of_rows(rows):
    result = heldout.drift({"a": [1] * rows}, {"a": [None] * rows})
    assert drifted(result) == ["a"]
    assert "from 0% to 100%" in result.findings[0]["message"]
    summary = summarise(pl.DataFrame({"a": [1] * 500}), [Column("a", "number")])
    assert compare_summary(summary, [count_cells(summary[0], pl.Series([None] * rows, dtype=pl.Int64))])[1] == []


def test_bins_name_both_of_their_ends():
    labels = heldout.drift({"a": [*range(21)] * 2}, {"a": [-5, 30] * 10}, keep="a").to_dict()["columns"][0]["shares"][
        "labels"
    ]
    assert (labels[:3], labels[-1]) == (["< 0", "0", "> 0, ≤ 1"], "> 20")


def test_drift_in_a_run_warns_only_of_a_test_file(rng):
    frame = pl.DataFrame({"t": range(300), "x": np.arange(300) / 50 + rng.normal(size=300), "y": rng.normal(size=300)})
    inside = heldout.run(frame, "y", time="t", model="baseline")
    assert [(each["code"], each["severity"]) for each in inside.findings if "drift" in each["code"]] == [
        ("drift_in_split", "info")
    ]
    assert "drift" in codes(heldout.run(frame[:240], "y", time="t", model="baseline", test=frame[240:]))

"""What a chart says agrees with what it draws."""

import copy
import re

import numpy as np
import pytest

import heldout
from heldout.report.charts import charts_of
from tests.report.results import curve, result


@pytest.mark.parametrize("name", ["binary", "korean", "score"])
def test_the_lift_sentence_adds_up(name):
    made = result(name)
    caption = charts_of(made.kind, made.content, made.details, "en")["lift"].caption
    share, gain, lift = map(float, re.search(r"The (\d+)% .* hold (\d+)% .*: ([\d.]+) times", caption).groups())
    assert gain / share == pytest.approx(lift)


def test_the_range_given_for_errors_holds_half_of_them():
    errors = np.random.default_rng(0).uniform(-5, 5, 1000)
    truth = np.linspace(0, 100, 1000)
    scored = heldout.score({"y": truth, "p": truth - errors}, truth="y", predicted="p", metric="mae")
    low, high = map(float, re.findall(r"-?\d+\.\d+", scored.charts["errors"].caption))
    assert 0.5 <= np.mean((low <= errors) & (errors <= high)) < 0.6
    assert "Bias is prediction minus truth" in scored.charts["residuals"].caption


def test_a_leader_without_ties_does_not_count_them():
    made = result("binary")
    content = copy.deepcopy(made.content)
    for row in content["leaderboard"][1:]:
        row["tied_with_best"] = False
    assert "no other candidate ties" in charts_of("run", content, made.details, "en")["leaderboard"].caption


@pytest.mark.parametrize("name", ["histograms", "box_plots", "scatter", "pairs"])
def test_years_on_an_axis_are_whole_and_take_no_comma(name):
    table = curve() | {"year": 2007 + np.arange(200) % 3, "z": np.sin(np.arange(200))}
    table["y"] = table["year"] - 2007 + np.random.default_rng(0).normal(size=200)
    if name == "scatter":  # it passes over a column of few values where there is another
        del table["x"], table["z"]
    labels = re.findall(r">(2,?00[\d.]+)</text>", heldout.explore(table, target="y").charts[name]._repr_svg_())
    assert labels
    assert all(label.isdigit() for label in labels)


def test_validation_rows_of_one_class_have_no_curves():
    table = {"t": list(range(80)), "y": ["yes", "no"] * 15 + ["no"] * 34 + ["yes", "no"] * 8}
    study = heldout.run(table, "y", time="t", model="linear", metric="log_loss", jobs=1)
    assert study.details["validation"]["roc"] is None
    assert "report.html" in study.files()
    assert "roc_validation" not in study.charts

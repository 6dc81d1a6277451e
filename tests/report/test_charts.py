"""Charts in Python."""

import itertools

import altair
import numpy as np
import pytest
from sklearn.metrics import roc_curve

from heldout import InputError
from heldout.report.drawing import PALETTE
from tests.report.results import MAKERS, MARKUP, predictions, result

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
COLOUR_BLINDNESS = {
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}


def every_kind_of_chart():
    """Validating takes a tenth of a second a chart, so charts of one name and task are checked once."""
    charts = {}
    for name in MAKERS:
        task = result(name).content.get("task")
        charts |= {
            (key, task if key in ("confusion", "roc", "precision_recall", "target", "scatter") else None): chart
            for key, chart in result(name).charts.items()
        }
    return charts.values()


def test_every_chart_is_valid_vega_lite_to_altair():
    for chart in every_kind_of_chart():
        short = type(chart)(**{**vars(chart), "rows": chart.rows[:3]})
        drawn = short.altair()
        assert isinstance(drawn, altair.TopLevelMixin), chart.name
        assert drawn.title.to_dict(validate=False) == chart.title


@pytest.mark.parametrize("name", MAKERS)
def test_every_chart_has_a_sentence_and_a_frame(name):
    for chart in result(name).charts.values():
        assert chart.caption.endswith((".", '."')), chart.name
        assert "None" not in chart.caption.replace("None of", "").replace("None drawn", "")
        assert chart.data.height == len(chart.rows) > 0


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        (
            "binary",
            "confusion scores roc precision_recall lift calibration trade_off profit roc_validation leaderboard",
        ),
        ("binary", "importance learning_curve complexity_tree slices_1 drift splits"),
        ("explore", "target association missing scatter correlation histograms box_plots categories pairs"),
        ("multiclass", "confusion mistakes roc precision_recall calibration"),
        ("regression", "predicted residuals errors fitted_curves complexity_polynomial"),
        ("timed", "error_over_time splits"),
        ("score", "models roc_of_models roc roc_of_model_2"),
        ("drift", "drift drift_shares"),
    ],
)
def test_the_names_that_the_manual_lists(name, wanted):
    assert set(wanted.split()) <= result(name).charts.keys()


def test_the_roc_chart_lies_on_scikit_learns_curve_and_marks_each_rule():
    table, scored = predictions(), result("score")
    fpr, tpr, _ = roc_curve(table["y"], table["good"], drop_intermediate=False)
    drawn = scored.charts["roc"].data
    assert set(zip(drawn["fpr"].round(9), drawn["tpr"].round(9), strict=True)) <= set(
        zip(fpr.round(9), tpr.round(9), strict=True)
    )
    rules = scored.to_dict()["models"][0]["thresholds"].values()
    assert drawn["rule"].drop_nulls().to_list() == [rule["title"] for rule in rules]


def test_a_chart_saves_as_png_or_svg_and_as_nothing_else(tmp_path):
    chart = result("binary").charts["confusion"]
    chart.save(tmp_path / "chart.PNG")
    chart.save(str(tmp_path / "chart.svg"))
    assert (tmp_path / "chart.PNG").read_bytes().startswith(b"\x89PNG")
    picture = (tmp_path / "chart.svg").read_text("utf-8")
    assert "&lt;/script&gt;&lt;b&gt;x" in picture
    assert MARKUP not in picture
    assert "type II error" in picture
    with pytest.raises(InputError, match=r"\.png or \.svg"):
        chart.save(tmp_path / "chart.jpg")
    with pytest.raises(InputError, match="Cannot write"):
        chart.save(tmp_path / "absent" / "chart.svg")


@pytest.mark.parametrize("kind", COLOUR_BLINDNESS)
def test_the_colours_stay_apart_under_colour_blindness(kind):
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE]) / 255
    seen = 255 * np.clip(rgb**2.2 @ np.transpose(COLOUR_BLINDNESS[kind]), 0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 30

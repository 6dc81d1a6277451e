"""The page as a file: its size, what it holds, and the bundle inside it."""

import html
import re
import subprocess
import sys

import numpy as np
import pytest

import heldout
from heldout.report import bundle
from heldout.report.page import render_page
from tests.report.results import MAKERS, result

RNG = np.random.default_rng(0)
COIN = np.arange(40) % 2


def own_part(page):
    return page[: page.index('<script type="module">')]


def test_a_million_rows_fit_in_two_and_a_half_megabytes():
    truth = RNG.random(1_000_000) < 0.1
    table = {"y": truth, "p": 1 / (1 + np.exp(2 - truth - RNG.normal(size=len(truth))))}
    assert len(heldout.score(table, truth="y", score="p").to_html().encode()) < 2_500_000


@pytest.mark.parametrize("name", MAKERS)
def test_a_page_is_small_and_the_same_every_time(name):
    made = result(name)
    page = made.to_html()
    assert len(page.encode()) < 2_500_000
    assert page == render_page(made.kind, made.content, made.details, made.language)


@pytest.mark.parametrize("name", ["binary", "explore"])
def test_no_identifier_of_a_row_is_embedded(name):
    assert re.findall(r"customer-\d+", result(name).to_html()) == []


def test_a_numeric_identifier_is_not_among_the_points():
    numbers = 7_000_000 + np.arange(300)
    page = heldout.explore({"patient_id": numbers, "a": RNG.random(300), "b": RNG.random(300)}).to_html()
    assert sum(str(number) in own_part(page) for number in numbers) == 0


def test_the_methods_say_how_to_repeat_the_run():
    page, origin = html.unescape(own_part(result("binary").to_html())), result("binary").content["provenance"]
    for part in (origin["data_hash"], origin["command"], "seed 0", f"numpy {np.__version__}"):
        assert part in page


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ({"y": [1, 1, 1], "p": [0.1, 0.1, 0.1]}, {"score": "p"}),
        ({"y": COIN, "p": [0.5] * 40}, {"score": "p"}),
        ({"y": COIN, "p": COIN * 1.0}, {"score": "p"}),
        ({"y": COIN, "p": RNG.normal(size=40) - 5}, {"score": "p", "threshold": "recall>=0.9"}),
        ({"y": COIN, "p": RNG.random(40)}, {"score": "p", "profit": "tp=-1,fp=-1,fn=0,tn=0"}),
        (
            {"y": COIN, "p": RNG.random(40), "w": RNG.random(40)},
            {"score": "p", "weight": "w", "profit": "tp=w,fp=-1,fn=0,tn=0"},
        ),
        ({"y": COIN, "p": RNG.random(40), "q": COIN[::-1]}, {"score": "p", "predicted": "q", "require": "f1>=0.99"}),
        ({"y": COIN, "p": RNG.random(40), "s": COIN}, {"score": "p", "slice": "s", "metric": "calibration_bias"}),
        ({"y": ["fraud", *["ok"] * 4], "p": ["ok"] * 5}, {"predicted": "p"}),
        ({"y": [9, 9, 9, 9], "p": [9, 9, 6, 9], "q": [8, 8, 8, 8]}, {"predicted": ["p", "q"], "task": "regression"}),
        ({"y": [200.0], "p": [180.0]}, {"predicted": "p", "task": "regression"}),
        ({"y": RNG.random(40), "p": RNG.random(40), "t": np.arange(40)}, {"predicted": "p", "time": "t"}),
    ],
)
def test_degenerate_predictions_still_get_a_page(table, options):
    page = own_part(heldout.score(table, truth="y", **options).to_html())
    assert "<h1>" in page
    assert not re.search(r"\b(nan|NaN|None|inf|Infinity)\b(?! (of|was|drawn))", page)


@pytest.mark.parametrize(
    "table",
    [
        {"a": [1]},
        {"a": [None, None], "b": [1, 1]},
        {"a": ["x", "y", "z"]},
        {"a": ["2024-01-01", "2024-02-01"], "b": [True, False]},
    ],
)
def test_degenerate_tables_still_get_a_page(table):
    assert "<h1>" in heldout.explore(table).to_html()
    assert "<h1>" in heldout.drift(table, table).to_html()


def test_a_page_is_built_without_altair():
    code = "import sys, heldout; heldout.explore({'a': [1, 2, 3]}).to_html(); sys.exit('altair' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.fixture
def builds(monkeypatch, tmp_path):
    """An empty cache, and the calls that build a bundle."""
    calls = []
    monkeypatch.setattr(bundle.platformdirs, "user_cache_path", lambda name: tmp_path / "cache" / name)
    monkeypatch.setattr(bundle.vl_convert, "javascript_bundle", lambda **options: calls.append(options) or "script")
    return calls


def test_the_bundle_is_built_once_and_leaves_one_file(builds):
    assert bundle.vega_bundle.__wrapped__() == bundle.vega_bundle.__wrapped__() == "script"
    assert len(builds) == 1
    assert list(bundle.cache_file().parent.iterdir()) == [bundle.cache_file()]


def test_the_bundle_works_when_the_cache_cannot_be_written(builds, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert bundle.vega_bundle.__wrapped__() == "script"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")
def test_prefetch_builds_the_bundle_in_another_process(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(bundle, "_builders", [])
    monkeypatch.delattr(bundle.vl_convert, "javascript_bundle")
    bundle.prefetch()
    script = bundle.vega_bundle.__wrapped__()
    assert "vegaEmbed" in script
    assert not re.search("</script|<!--", script, re.IGNORECASE)

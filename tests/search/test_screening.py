"""Slow candidates leave a large table's comparison early only when they are hopeless, and the result says so."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import heldout
from heldout.models import covariance
from heldout.search import runner, screening
from tests.made import board, codes, table

OPTIONS = {"effort": "quick", "test_size": 0}


def stripes(rows=3300):
    """Sharp steps along one column, which boosting follows and a smooth model cannot."""
    rng = np.random.default_rng(0)
    step, other = rng.integers(200, size=rows), rng.normal(size=rows)
    return pl.DataFrame({"step": step, "other": other, "y": rng.normal(size=200)[step] + rng.normal(0, 0.1, rows)})


@pytest.fixture(autouse=True)
def _untuned_process(monkeypatch):
    """Given its steps, the process would learn the stripes too."""
    monkeypatch.setattr(covariance, "STEP", 0.0)


@pytest.mark.parametrize("roles", [{"time": "none"}, {"time": "hour"}])
def test_a_hopeless_candidate_is_dropped_and_named(roles, monkeypatch):
    frame, options = stripes(6000), {**OPTIONS, **roles, "group": "none"}
    frame = frame.with_columns(hour=pl.int_range(6000)) if roles["time"] == "hour" else frame
    study = heldout.run(frame, "y", **options)
    [finding] = [each for each in study.findings if each["code"] == "candidates_dropped"]
    assert "gaussian_process" in finding["message"]

    monkeypatch.setattr(screening, "FEWEST_ROWS", 10**9)
    whole = heldout.run(frame, "y", **options)
    assert "candidates_dropped" not in codes(whole)
    others = [row for row in board(whole) if row["family"] not in ("gaussian_process", "blend")]
    assert [row for row in board(study) if row["family"] != "blend"] == others
    assert len(others) < len(board(whole))


@pytest.mark.parametrize("options", [{"model": ["gaussian_process", "boosting"]}, {"pick": "simplest"}, {"folds": 4}])
def test_nothing_is_dropped_that_was_asked_for_or_has_few_rows_to_show_it(options):
    study = heldout.run(stripes(), "y", group="none", **OPTIONS, **options)
    assert "gaussian_process" in study.leaderboard["family"]


def test_a_tied_candidate_stays_for_the_correction():
    study = heldout.run(table("binary", 3300, signal=0), "y", **OPTIONS)
    assert "gaussian_process" in study.leaderboard["family"]


def test_a_handful_of_positives_decides_nothing(monkeypatch):
    frame = stripes().with_columns(y=pl.col("step") == 100)
    assert "candidates_dropped" not in codes(heldout.run(frame, "y", group="none", **OPTIONS))
    monkeypatch.setattr(screening, "FEWEST_CASES", 0)
    assert "candidates_dropped" in codes(heldout.run(frame, "y", group="none", **OPTIONS))


def test_a_fit_that_was_cut_short_is_not_called_hopeless(monkeypatch):
    work = runner._work

    def hurried(workbench, job):
        return replace(work(workbench, job), out_of_time=job.candidate.name == "gaussian_process")

    monkeypatch.setattr(runner, "_work", hurried)
    found = codes(heldout.run(stripes(), "y", group="none", time_limit=1000, **OPTIONS))
    assert "time_limit" in found
    assert "candidates_dropped" not in found

import numpy as np
from sklearn.datasets import load_iris

from benchmarks.false_alarms import outcome_of, treat
from benchmarks.false_alarms_tables import START, TRAPS, honest, outcome
from tests.checks.outcomes import codes, features


def test_keeping_one_part_of_a_sum_leaves_the_other_out(rng):
    assert outcome_of(treat(TRAPS["sum"](rng).frame, keep="c"))[0] == {"d"}


def test_sum_is_found_among_blanks_and_many_columns(rng):
    columns = {f"x{each}": rng.lognormal(size=400).round(2) for each in range(300)}
    truth = columns["x3"] + columns["x70"] - columns["x200"]
    columns["x70"][::9] = np.nan
    assert outcome_of(treat(columns | {"y": truth}))[0] == {"x3", "x70", "x200"}


def test_strong_columns_stay_as_suspects():
    iris = load_iris()
    setup = treat(dict(zip("abcd", iris.data.T, strict=True)) | {"y": iris.target})
    assert (features(setup), setup.suspects) == (list("abcd"), ("c", "d"))


def test_value_that_marks_most_of_one_class_is_a_suspect(rng):
    columns, signal = honest(rng, 1000)
    left = outcome(rng, signal, "binary") == "mid"
    assert treat(columns | {"refund": left & (rng.random(1000) < 0.7), "y": left}).suspects == ("refund",)


def test_fixed_trait_of_a_subject_is_no_leak(rng):
    subject = np.repeat(np.arange(80), 10)
    table = {"c": subject, "height": rng.normal(size=80)[subject], "x": rng.normal(size=800)}
    assert features(treat(table | {"y": rng.integers(0, 2, 80)[subject]}, group="c")) == ["height", "x"]


def test_leak_checks_never_read_the_test_rows(rng):
    columns, signal = honest(rng, 500)
    truth = outcome(rng, signal, "regression")
    table = columns | {"day": START + np.arange(500), "y": truth}
    early = np.arange(500) < 400
    assert outcome_of(treat(table | {"c": np.where(early, truth, signal)}, time="day"))[0] == {"c"}
    assert outcome_of(treat(table | {"c": np.where(early, np.nan, truth)}, time="day"))[0] == {"c"}
    assert "leak_copy" not in codes(treat(table | {"c": np.where(early, np.nan, truth)}, time="day"))

import numpy as np
import polars as pl
import pytest

from benchmarks.false_alarms import treat
from benchmarks.false_alarms_tables import CLEAN, TRAPS
from heldout.checks.copies import find_originals, tie
from tests.checks.outcomes import codes, features


def test_wine_copies_stay_together(shared):
    setup = treat(shared / "data" / "winequality_red.csv", target="quality")
    assert [each.evidence["rows"] for each in setup.findings if each.code == "copies"] == [240]
    assert setup.train.frame.join(setup.test.frame, on=features(setup)).is_empty()


def test_copies_are_judged_before_feature_and_drop(rng):
    table = TRAPS["30% copied, with new identifiers"](rng).frame
    assert "copies" in codes(treat(table, feature="k"))
    assert "copies" not in codes(treat(CLEAN["ordinary columns"](rng).frame, feature=["k", "b"]))


@pytest.mark.parametrize("copies", [1, 40])
def test_copies_kept_together_are_no_warning(rng, copies):
    frame = pl.DataFrame(rng.normal(size=(400, 4)), list("abcy"))
    assert [(each.code, each.severity) for each in treat(pl.concat([frame, frame[:copies]])).findings] == [
        ("copies", "info")
    ]


def test_copies_point_at_their_first_row(rng):
    frame = pl.DataFrame(rng.normal(size=(50, 3)))[[*range(50), 7, 3, 7]]
    assert find_originals(frame, 53).tolist() == [*range(50), 7, 3, 7]


def test_groups_that_share_a_copy_merge():
    originals = np.arange(40)
    originals[[39, 20]] = 2, 38
    merged = tie(np.arange(40) // 2, originals)
    assert np.flatnonzero(merged == merged[2]).tolist() == [2, 3, 20, 21, 38, 39]
    assert len(set(merged)) == 18


def test_copies_that_link_too_many_groups_are_left_out(rng):
    frame = pl.DataFrame(rng.normal(size=(400, 4)), list("abcy"))
    who = rng.integers(20, size=500)
    table = pl.concat([frame, frame[:100]]).with_columns(who=who)
    setup, crossing = treat(table, group="who"), np.count_nonzero(who[:100] != who[400:])
    assert [each.evidence["rows"] for each in setup.findings if each.code == "copies_left_out"] == [crossing]
    assert setup.counts["skipped"] == crossing == 500 - setup.counts["train"] - setup.counts["test"]
    train = setup.train.frame
    assert train.equals(table[setup.train.numbers])
    for known, new in [
        (train, setup.test.frame),
        *((train[each.train], train[each.validation]) for each in setup.splits),
    ]:
        assert known.join(new, on="a").is_empty()
    assert "copies_left_out" not in codes(treat(table, group="none"))


def test_subjects_measured_at_the_same_inputs_keep_their_rows(rng):
    tasks = pl.DataFrame(rng.normal(size=(60, 3)), list("abc"))
    setup = treat(pl.concat([tasks] * 8).with_columns(who=np.arange(480) // 60, y=rng.normal(size=480)), group="who")
    assert setup.counts["skipped"] == 0
    assert [code for code in codes(setup) if code.startswith("copies")] == ["copies_cross"]

"""Properties that every design keeps, on random layouts."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from heldout import InputError
from heldout.splits import Design, Layout, make_splits
from heldout.splits.defaults import PLANS, plan_for
from heldout.splits.design import TIMELESS, VALIDATIONS, WINDOWED, cut_off, inner_folds, inner_holdout, subsample

TIES = ["", "group", "time", "group time", "panel time"]
CASES = [(each, ties) for each in VALIDATIONS for ties in TIES if "time" in ties or each not in WINDOWED]


def random_layout(seed, ties):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(80, 300))
    strata = [None, rng.integers(0, 3, size), rng.lognormal(size=size)][seed % 3]
    time = rng.integers(0, 40, size)
    group = None
    if "group" in ties:
        group = 7 * (time + rng.integers(0, 4, size))
    if "panel" in ties:
        group = rng.integers(0, 12, size)
    return Layout(size, strata, group, time if "time" in ties else None, gap=seed % 2)


def assert_sound(layout, split, ordered=True):
    assert len(split.train) > 0
    assert len(split.validation) > 0
    assert not set(split.train) & set(split.validation)
    if layout.group is not None:
        assert not set(layout.group[split.train]) & set(layout.group[split.validation])
    if layout.time is not None and ordered:
        assert layout.time[split.train].max() + layout.gap < layout.time[split.validation].min()


def rows_of(splits):
    return [(split.train.tolist(), split.validation.tolist()) for split in splits]


@pytest.mark.parametrize(("validation", "ties"), CASES)
def test_splits_are_disjoint_ordered_whole_and_repeatable(validation, ties):
    for seed in range(12):
        layout, design = random_layout(seed, ties), Design(validation, folds=2 + seed % 4)
        splits = make_splits(layout, design, seed)
        assert len(splits) > 0
        for split in splits:
            assert_sound(layout, split, ordered=validation not in TIMELESS)
        assert rows_of(splits) == rows_of(make_splits(layout, design, seed))


@pytest.mark.parametrize("validation", ["kfold", "nested", "loocv"])
@pytest.mark.parametrize("ties", ["", "group"])
def test_folds_validate_every_row_once_per_repeat(validation, ties):
    for seed in range(12):
        layout, repeats = random_layout(seed, ties), 1 if validation == "loocv" else 2
        splits = make_splits(layout, Design(validation, repeats=repeats), seed)
        assert all(len(split.train) + len(split.validation) == layout.size for split in splits)
        for repeat in range(repeats):
            validated = np.concatenate([split.validation for split in splits if split.repeat == repeat])
            assert sorted(validated) == list(range(layout.size))


@pytest.mark.parametrize("ties", TIES)
def test_inner_splits_obey_groups_and_time(ties):
    for seed in range(12):
        layout = random_layout(seed, ties)
        for split in [inner_holdout(layout, 0.2, seed), cut_off(layout, 0.3, seed), *inner_folds(layout, 4, seed)]:
            assert_sound(layout, split)


def test_inner_splits_are_absent_where_impossible():
    for layout in (Layout(1), Layout(9, group=np.zeros(9, int)), Layout(9, time=np.zeros(9))):
        assert inner_holdout(layout, 0.2, 0) is None
        assert not inner_folds(layout, 3, 0)
    assert inner_holdout(Layout(10, np.arange(10) // 9, time=np.arange(10)), 0.2, 0) is None


@pytest.mark.parametrize("ties", ["", "group"])
def test_repeats_and_seeds_differ(ties):
    layout = random_layout(1, ties)
    splits = make_splits(layout, Design(repeats=2), 0)
    assert rows_of(splits[:5]) != rows_of(splits[5:])
    assert rows_of(splits) != rows_of(make_splits(layout, Design(repeats=2), 1))


def test_folds_keep_class_shares_and_sizes():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        classes = rng.permutation(np.repeat(np.arange(4), [rng.integers(100, 200), 40, 11, 5]))
        splits = make_splits(Layout(len(classes), classes), Design(), seed)
        counts = np.array([np.bincount(classes[split.validation], minlength=4) for split in splits])
        assert np.abs(counts - np.bincount(classes) / 5).max() < 1
        assert counts.min() > 0
        assert np.ptp(counts.sum(axis=1)) <= 1


def test_numeric_target_is_stratified():
    truth = np.random.default_rng(0).lognormal(size=500)
    splits = make_splits(Layout(500, truth), Design(), 0)
    assert [(truth[split.validation] > np.quantile(truth, 0.9)).sum() for split in splits] == [10] * 5


def test_rare_class_reaches_every_fold_of_groups():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        group = np.repeat(np.arange(40), rng.integers(1, 30, 40))
        classes = (group < 5).astype(int)
        splits = make_splits(Layout(len(group), classes, group), Design(), seed)
        assert all(classes[split.validation].any() for split in splits)


def test_lone_row_of_a_class_is_never_put_aside():
    classes = np.r_[np.arange(60) % 2, 2]
    assert all(60 in cut_off(Layout(61, classes), 0.2, seed).train for seed in range(30))


def test_one_giant_group_leaves_no_fold_empty():
    group = np.r_[np.zeros(500, int), 1, 2, 3, 4]
    for seed in range(10):
        splits = make_splits(Layout(504, group=group), Design(), seed)
        assert sorted(len(split.validation) for split in splits) == [1, 1, 1, 1, 500]


def test_expanding_from_sixty_per_cent_in_steps_of_ten():
    splits = make_splits(Layout(100, time=np.arange(100)), Design("expanding", start=0.6, step=0.1), 0)
    assert rows_of(splits) == [(list(range(end)), list(range(end, end + 10))) for end in (60, 70, 80, 90)]


def test_sliding_window_keeps_its_length_and_its_gap():
    splits = make_splits(Layout(100, time=np.arange(100), gap=3), Design("sliding", folds=2, start=0.4), 0)
    assert rows_of(splits) == [(list(range(37)), list(range(40, 70))), (list(range(30, 67)), list(range(70, 100)))]


def test_windows_follow_one_another_to_the_end():
    layout = replace(random_layout(0, "time"), gap=0)
    splits = make_splits(layout, Design("expanding"), 0)
    assert all(set(b.train) == {*a.train, *a.validation} for a, b in pairwise(splits))
    assert len(splits[-1].train) + len(splits[-1].validation) == layout.size


def test_panel_scores_unseen_groups_in_later_periods():
    group, time = np.divmod(np.arange(30 * 50), 50)
    layout = Layout(1500, None, group, time)
    splits = make_splits(layout, Design("expanding"), 0)
    assert len(splits) == 5
    for split in splits:
        assert_sound(layout, split)
        assert (len(set(group[split.train])), len(set(group[split.validation]))) == (20, 10)
    assert len({each for split in splits for each in group[split.validation]}) >= 27


def test_windows_with_one_class_behind_them_are_dropped():
    classes = np.r_[np.zeros(62, int), np.arange(38) % 2]
    splits = make_splits(Layout(100, classes, time=np.arange(100)), Design("expanding"), 0)
    assert [(split.fold, len(split.train)) for split in splits] == [(0, 70), (1, 80), (2, 90)]


def test_leave_one_out_is_lazy():
    splits = make_splits(Layout(200_000), Design("loocv"), 0)
    assert len(splits) == 200_000
    assert splits[-1].validation.tolist() == [199_999]


@pytest.mark.parametrize("ties", ["", "group", "time"])
def test_subsamples_nest_and_keep_the_ties(ties):
    layout = random_layout(1, ties)
    small, large = subsample(layout, 0.25, 0), subsample(layout, 0.5, 0)
    assert set(small) < set(large)
    assert len(large) / layout.size == pytest.approx(0.5, abs=0.06)
    rest = np.setdiff1d(np.arange(layout.size), large)
    assert layout.group is None or not set(layout.group[large]) & set(layout.group[rest])
    assert layout.time is None or layout.time[rest].max() < layout.time[large].min()
    assert len(subsample(layout, 1, 0)) == layout.size


@pytest.mark.parametrize(
    ("layout", "design", "words"),
    [
        (Layout(4), Design(), "Too few rows.*--folds"),
        (Layout(9, group=np.arange(9) % 3), Design(), "Too few groups"),
        (Layout(9), Design("sliding"), "--time"),
        (Layout(9, time=np.arange(9), gap=20), Design("expanding"), "--gap"),
        (Layout(9, np.arange(9) // 8, time=np.arange(9)), Design("holdout"), "one class"),
        (Layout(9), Design("bootstrap"), "Choose from"),
    ],
)
def test_impossible_designs_name_the_cause(layout, design, words):
    with pytest.raises(InputError, match=words):
        make_splits(layout, design, 0)


@pytest.mark.parametrize("effort", PLANS)
def test_larger_tables_never_get_more_fits(effort):
    fits = [(plan := plan_for(rows, effort)).folds * plan.repeats for rows in (3, 500, 5_000, 100_000, 10**7)]
    assert fits == sorted(fits, reverse=True)

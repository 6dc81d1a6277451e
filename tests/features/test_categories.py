from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from tests.features.samples import learn, sample_of

RNG = np.random.default_rng(0)
CODES = RNG.choice([0, 2, 3, 5], (200, 2)).astype(float)
LATER = RNG.integers(-1, 6, (50, 2)).astype(float)


def test_one_hot_equals_scikit_learn():
    preparation, sample = learn(sample_of(CODES, levels=[6, 6]), encode="onehot")
    assert_array_equal(
        preparation.apply(LATER), OneHotEncoder(handle_unknown="ignore").fit(CODES).transform(LATER).toarray()
    )
    assert sample.kinds.source.tolist() == [0] * 4 + [1] * 4


def test_labels_equal_scikit_learn():
    peer = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(CODES)
    assert_array_equal(learn(sample_of(CODES, levels=[6, 6]), encode="label")[0].apply(LATER), peer.transform(LATER))


def test_target_means_equal_scikit_learn():
    truth = CODES[:, 0] + np.random.default_rng(1).normal(size=200)
    preparation, _ = learn(sample_of(CODES, truth, [6, 6]), encode="target")
    expected = TargetEncoder(smooth=10.0, target_type="continuous").fit(CODES, truth).transform(LATER)
    assert_allclose(preparation.apply(LATER) * truth.std() + truth.mean(), expected)


def test_a_row_without_weight_moves_no_target_mean():
    truth, weight = np.random.default_rng(1).normal(size=200), (np.arange(200) > 20) * 1.0
    tables = [
        learn(sample_of(CODES, each, [6, 6], weight), encode="target")[0].apply(LATER)
        for each in (truth, np.where(weight, truth, 1e3))
    ]
    assert_allclose(*tables)


def test_native_codes_turn_rare_and_unseen_levels_into_blanks():
    preparation, sample = learn(sample_of([0] * 5 + [1] + [3] * 9, levels=[4]))
    assert_array_equal(preparation.apply(np.array([[0], [1], [2], [3], [-1.0]]))[:, 0], [0, np.nan, np.nan, 1, np.nan])
    assert sample.kinds.levels.tolist() == [2]


@pytest.mark.parametrize("how", ["native", "onehot", "mixed", "compact", "label"])
def test_a_blank_first_seen_at_prediction_counts_as_the_commonest_level(how):
    sample = sample_of([0] * 5 + [1] * 20 + [2] * 9, levels=[3])
    blank, commonest = learn(sample, encode=how)[0].apply(np.array([[np.nan], [1]]))
    assert_array_equal(blank, commonest)


def test_target_encoding_gives_a_new_blank_or_level_the_overall_mean():
    preparation, _ = learn(sample_of([0] * 5 + [1] * 20 + [2] * 9, levels=[3]), encode="target")
    assert preparation.apply(np.array([[np.nan], [-1]])).tolist() == [[0], [0]]


def test_a_blank_seen_in_training_is_a_level_of_its_own():
    sample = sample_of([0] * 5 + [1] * 9 + [np.nan] * 4, levels=[2])
    assert len(np.unique(learn(sample, missing="median", encode="onehot")[1].matrix, axis=0)) == 3
    assert len(np.unique(learn(sample, missing="most_frequent", encode="onehot")[1].matrix, axis=0)) == 2


def test_target_encoding_does_not_reveal_a_random_label():
    areas = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        sample = sample_of(rng.integers(0, 30, 200), rng.integers(0, 2, 200), [30])
        areas.append(roc_auc_score(sample.truth, learn(sample, encode="target")[1].matrix[:, 0]))
    assert np.mean(areas) == pytest.approx(0.5, abs=0.03)


def test_target_encoding_keeps_groups_whole():
    group = np.arange(200) // 10
    sample = sample_of(group, np.random.default_rng(0).normal(size=20)[group], [20], group=group)
    assert not learn(sample, encode="target")[1].matrix.any()


def test_target_encoding_never_looks_ahead():
    """Swapping later targets leaves the overall mean and spread as they are."""
    rng = np.random.default_rng(0)
    time = rng.permutation(300)
    sample = sample_of(rng.integers(0, 8, 300), rng.normal(size=300), [8], time=time)
    late, truth = time >= 240, sample.truth.copy()
    truth[late] = truth[late][::-1]
    before, after = (learn(replace(sample, truth=each), encode="target")[1].matrix for each in (sample.truth, truth))
    assert before[~late].any()
    assert_allclose(before[~late], after[~late], atol=1e-12)


@pytest.mark.parametrize(("how", "widest"), [("native", 11), ("onehot", 100), ("mixed", 42), ("target", 10)])
def test_the_width_is_bounded_with_many_levels_and_classes(how, widest):
    rng = np.random.default_rng(0)
    sample = sample_of(rng.integers(0, 100_000, 20_000), np.arange(20_000) % 100, [100_000])
    _, fitting = learn(sample, encode=how)
    assert 0 < fitting.matrix.shape[1] <= widest
    assert fitting.kinds.levels.max() <= 250


@pytest.mark.parametrize(
    ("rows", "widths"), [(1000, [1, 5, 1, 1, 1]), (2500, [1, 5, 20, 20, 1]), (9000, [1, 5, 20, 20, 90])]
)
def test_compact_encoding_affords_more_indicators_with_more_rows(rows, widths):
    levels = [2, 5, 20, 20, 90]
    _, fitting = learn(sample_of(np.arange(rows)[:, None] % levels, levels=levels), encode="compact")
    assert np.bincount(fitting.kinds.source).tolist() == widths


def test_indicators_are_bounded_over_all_columns():
    sample = sample_of(np.random.default_rng(0).integers(0, 50, (300, 100)), levels=[50] * 100)
    _, fitting = learn(sample, encode="onehot")
    assert fitting.matrix.shape[1] == 2000
    assert len(set(fitting.kinds.source)) == 100

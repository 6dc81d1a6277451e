from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, StandardScaler

from heldout import InputError
from heldout.features.statistics import quantiles
from tests.features.samples import learn, sample_of

RNG = np.random.default_rng(0)
TRAIN, LATER = RNG.lognormal(size=(2, 200, 3))
HOLED, LATER_HOLED = (np.where(RNG.random((200, 3)) < 0.2, np.nan, each.round(1)) for each in (TRAIN, LATER))


@pytest.mark.parametrize("how", ["mean", "median", "most_frequent"])
def test_filling_equals_scikit_learn(how):
    preparation, _ = learn(sample_of(HOLED), missing=how)
    assert_allclose(preparation.apply(LATER_HOLED), SimpleImputer(strategy=how).fit(HOLED).transform(LATER_HOLED))


def test_flags_equal_scikit_learn():
    expected = SimpleImputer(strategy="median", add_indicator=True).fit(HOLED).transform(LATER_HOLED)
    assert_allclose(learn(sample_of(HOLED), missing="flag")[0].apply(LATER_HOLED), expected)


@pytest.mark.parametrize(("how", "peer"), [("zscore", StandardScaler), ("minmax", MinMaxScaler)])
def test_scaling_equals_scikit_learn_and_keeps_blanks(how, peer):
    preparation, _ = learn(sample_of(HOLED), scale=how)
    assert_allclose(preparation.apply(LATER_HOLED), peer().fit(HOLED).transform(LATER_HOLED), atol=1e-12)


@pytest.mark.parametrize(("how", "strategy"), [("width", "uniform"), ("frequency", "quantile")])
def test_bins_equal_scikit_learn(how, strategy):
    peer = KBinsDiscretizer(7, encode="ordinal", strategy=strategy, quantile_method="averaged_inverted_cdf").fit(TRAIN)
    assert_array_equal(learn(sample_of(TRAIN), bin=how, bins=7)[0].apply(LATER), peer.transform(LATER))


def test_bins_keep_a_rare_flag_apart():
    flag = np.arange(100) < 3
    assert len(np.unique(learn(sample_of(flag), bin="frequency")[1].matrix)) == 2


def test_quantiles_equal_numpy():
    shares = [0, 0.1, 0.25, 0.5, 1]
    assert_allclose(quantiles(HOLED, shares, None), np.nanquantile(HOLED, shares, 0, method="averaged_inverted_cdf"))


@pytest.mark.parametrize(
    "recipe",
    [
        *({"missing": each} for each in ("mean", "median", "most_frequent")),
        *({"outliers": each} for each in ("clip", "squash")),
        {"outliers": "clip", "outlier_rule": "zscore"},
        {"scale": "zscore"},
        {"scale": "minmax"},
        {"bin": "frequency"},
    ],
    ids=str,
)
def test_a_weight_counts_as_that_many_rows(recipe):
    times = np.random.default_rng(1).integers(0, 4, len(HOLED))
    weighted, _ = learn(sample_of(HOLED, weight=times * 0.3), **recipe)
    repeated, _ = learn(sample_of(HOLED.repeat(times, axis=0)), **recipe)
    assert_allclose(weighted.apply(LATER_HOLED), repeated.apply(LATER_HOLED), atol=1e-12)


@pytest.mark.parametrize("how", ["keep", "flag", "median", "drop_rows", "drop_columns"])
def test_a_blank_first_seen_at_prediction_gets_the_training_median(how):
    preparation, _ = learn(sample_of([1, 2, 3, 4, 100, 7, 5]), missing=how)
    assert preparation.apply(np.array([[np.nan], [50]])).tolist() == [[4], [50]]


def test_the_defaults_of_boosting_and_the_textbook_line_do_not_copy_complete_numbers():
    sample = sample_of(TRAIN)
    assert learn(sample)[1].matrix is sample.matrix
    assert learn(sample, missing="median", encode="onehot")[1].matrix is sample.matrix
    holed = sample_of(HOLED)
    assert learn(holed)[1].matrix is holed.matrix


def test_blanks_are_predicted_from_numbers_and_categories():
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=600), rng.integers(0, 3, 600)
    whole = np.column_stack([x, 2 * x + 5 * (kind == 1) + rng.normal(0, 0.1, 600), kind, kind * 10.0, kind == 2])
    holed = whole.copy()
    holed[:60, 1] = holed[60:120, 2] = np.nan
    preparation, _ = learn(sample_of(holed, levels=[0, 0, 3, 0, 0]), missing="predict", encode="label")
    filled = preparation.apply(holed)
    assert np.abs(filled[:60, 1] - whole[:60, 1]).mean() < 0.3
    assert_array_equal(filled[60:120, -1], kind[60:120])


def test_clipping_by_each_rule():
    first, third = np.quantile(TRAIN, [0.25, 0.75], 0, method="averaged_inverted_cdf")
    box = LATER.clip(first - 1.5 * (third - first), third + 1.5 * (third - first))
    assert_allclose(learn(sample_of(TRAIN), outliers="clip")[0].apply(LATER), box)
    z = LATER.clip(TRAIN.mean(0) - 3 * TRAIN.std(0), TRAIN.mean(0) + 3 * TRAIN.std(0))
    assert_allclose(learn(sample_of(TRAIN), outliers="clip", outlier_rule="zscore")[0].apply(LATER), z)


def test_the_logarithm_takes_any_later_value():
    preparation, _ = learn(sample_of(TRAIN), outliers="log")
    assert_allclose(preparation.apply(np.array([[9.0, 0, -9]])), [[np.log(10), 0, -np.log(10)]])


def test_squash_keeps_the_bulk_straight_bounds_the_rest_and_undoes_a_skew():
    normal = np.random.default_rng(0).normal(size=500).clip(-2.5, 2.5)
    preparation, sample = learn(sample_of(np.column_stack([normal, np.exp(normal)])), outliers="squash")
    assert np.corrcoef(sample.matrix[:, 0], normal)[0, 1] == pytest.approx(1, abs=1e-12)
    assert np.corrcoef(sample.matrix[:, 1], normal)[0, 1] > 0.99
    assert np.abs(preparation.apply(np.array([[1e30, -1e30]]))).max() <= 5


def test_rows_are_removed_from_fitting_only():
    matrix = np.array([*range(20), 3, 1000, np.nan])[:, None]
    sample = sample_of(matrix, matrix[:, 0].clip(0, 20), weight=np.arange(1.0, 24))
    sample = replace(sample, truth=np.nan_to_num(sample.truth))
    preparation, fitting = learn(sample, outliers="remove", missing="drop_rows", duplicates="drop")
    assert fitting.matrix[:, 0].tolist() == fitting.truth.tolist() == list(range(20))
    assert (len(fitting.weight), fitting.layout.size) == (20, 20)
    assert preparation.apply(matrix)[-2:, 0].tolist() == [1000, 13.5]  # the weighted median of 0 to 19


def test_equal_inputs_with_another_target_are_no_duplicates():
    _, fitting = learn(sample_of(np.arange(20) // 2, np.arange(20) % 2), duplicates="drop")
    assert len(fitting.truth) == 20


def test_removing_outliers_spares_rare_flags_and_whole_classes():
    matrix = np.column_stack([[*range(30), 500, 600], np.arange(32) < 2])
    _, fitting = learn(sample_of(matrix, np.arange(32) // 30), outliers="remove")
    assert len(fitting.truth) == 32


def test_dropping_columns_keeps_the_complete_ones():
    _, fitting = learn(sample_of(np.column_stack([HOLED[:, 0], TRAIN[:, 0]])), missing="drop_columns")
    assert fitting.kinds.source.tolist() == [1]
    assert_array_equal(fitting.matrix[:, 0], TRAIN[:, 0])


@pytest.mark.parametrize("how", ["drop_rows", "drop_columns"])
def test_a_step_that_leaves_nothing_says_so(how):
    with pytest.raises(InputError, match=f"--missing {how} leaves"):
        learn(sample_of(np.where(np.eye(10), np.nan, 1)), missing=how)

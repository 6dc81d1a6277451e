import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import Scenario, draw
from heldout import metrics
from heldout.metrics.distributions import t_quantile, two_sided_p
from heldout.metrics.estimate import corrected_t
from heldout.metrics.intervals import estimate, wilson
from heldout.metrics.paired import compare, holm, mcnemar_p
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import METRICS
from heldout.metrics.resampling import draw_counts


def test_check_values():
    assert wilson(0.8, 10) == pytest.approx((0.49016, 0.94332), abs=1e-5)
    assert wilson(1, 10) == pytest.approx((0.72247, 1), abs=1e-5)
    f1 = metrics.interval("f1", [1] * 10 + [0] * 2, [1] * 8 + [0] * 2 + [1] * 2)
    assert (f1.value, f1.low, f1.high) == pytest.approx((0.8, 0.56179, 0.92582), abs=1e-5)
    folds = corrected_t([0.80, 0.82, 0.78, 0.84, 0.76], 1 / 4, METRICS["roc_auc"])
    assert folds.high - folds.value == pytest.approx(0.05890, abs=1e-5)
    assert corrected_t([1, 0.8, 1], 0.5, METRICS["roc_auc"]).high == 1
    assert corrected_t([0.9, np.nan], 1, None).value is None


@pytest.mark.parametrize("df", [1, 1.5, 4, 29, 1000, 1e6, 1e9])
def test_student_t(df):
    for p in (0.1, 0.5, 0.9, 0.975, 0.999):
        assert t_quantile(p, df) == pytest.approx(stats.t.ppf(p, df), rel=1e-6, abs=1e-12)
    assert two_sided_p(-2.5, df) == pytest.approx(2 * stats.t.sf(2.5, df), rel=1e-6)


def test_mcnemar_and_holm():
    for wins, losses in ((0, 1), (3, 3), (2, 11), (50_000, 50_700)):
        assert mcnemar_p(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def test_a_perfect_auc_still_has_an_interval():
    found = metrics.interval("roc_auc", [0] * 10 + [1] * 10, np.arange(20))
    low = found.low
    variance = low * (1 - low) * (1 + 9 * ((1 - low) / (2 - low) + low / (1 + low))) / 100
    assert (found.method, found.high) == ("Newcombe", 1)
    assert 1 - low == pytest.approx(1.959964 * variance**0.5)


def test_one_group_gives_no_interval_and_few_groups_are_noted():
    truth, predicted = np.arange(40.0), np.arange(40.0) + np.sin(np.arange(40))
    assert metrics.interval("mae", truth, predicted, group=["a"] * 40).low is None
    assert "few groups" in metrics.interval("mae", truth, predicted, group=np.arange(40) % 8).note


def test_one_doubtful_row_does_not_make_a_good_model_look_like_chance():
    found = metrics.interval("log_loss", np.arange(70) % 2, np.append(0.45, np.arange(1, 70) % 2 * 0.998 + 0.001))
    assert 3 * found.value < found.high < 0.25


def test_heavy_tails_are_noted_beside_the_interval():
    errors = np.random.default_rng(0).normal(size=500)
    assert metrics.interval("rmse", errors, np.zeros(500)).note is None
    errors[0] = 15
    assert "heavy tails" in metrics.interval("rmse", errors, np.zeros(500)).note


@pytest.mark.parametrize(
    ("scenario", "keys"),
    [
        (Scenario("binary", 600, groups=30), ("roc_auc", "accuracy", "mcc")),
        (Scenario("regression", 500, errors="Laplace", memory=0.7), ("rmse", "bias")),
    ],
)
def test_intervals_cover_under_groups_and_time(scenario, keys):
    rng = np.random.default_rng(0)
    population = draw(Scenario(scenario.task, 200_000, errors=scenario.errors), rng)[0]
    samples = [draw(scenario, rng) for _ in range(200)]

    def coverage(metric, aware):
        true = metric.value(population)
        found = [estimate(metric, each, sampling if aware else Sampling(), 0) for each, _, sampling in samples]
        return np.mean([each.low <= true <= each.high for each in found])

    assert all(0.91 <= coverage(METRICS[key], True) <= 0.995 for key in keys)
    assert min(coverage(METRICS[key], False) for key in keys) < 0.9


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_comparisons_are_symmetric_and_a_model_equals_itself(task):
    first, second, sampling = draw(Scenario(task, 200, 0.2), np.random.default_rng(0))
    for metric in (
        each for each in METRICS.values() if task in each.tasks and each.headline and not each.needs_payoffs
    ):
        forward, back = compare(metric, first, second, sampling), compare(metric, second, first, sampling)
        assert (forward.difference.low, forward.p_value) == pytest.approx((-back.difference.high, back.p_value))
        assert compare(metric, first, first, sampling).p_value == 1


def test_resamples_keep_groups_whole_and_times_in_runs():
    rng, group = np.random.default_rng(0), np.arange(400) % 20 * 7
    counts = draw_counts(400, Sampling(group=group), 50, rng)
    assert (counts[:, :20] == counts[:, 20:40]).all()
    assert (counts.sum(1) == 400).all()
    time = rng.permutation(400)
    in_order = draw_counts(400, Sampling(time=time), 50, rng)[:, time.argsort()]
    assert np.mean(in_order[:, 1:] == in_order[:, :-1]) > 0.85
    assert (in_order.sum(1) == 400).all()


@pytest.mark.parametrize("key", ["rmse", "sse"])
def test_rows_of_no_weight_say_so(key):
    rows = Predictions("regression", np.arange(3.0), np.ones(3), weight=np.zeros(3))
    assert "weight of 0" in estimate(METRICS[key], rows, Sampling(), 0).reason

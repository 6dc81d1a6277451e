"""How much of the winner's score is the luck of having been picked, and which differences are luck.

The rows are resampled into bags, each row with all its repeats. In each bag the choice is made again, the blend's
weights and threshold included, and scored on the rows left out of the bag (Tsamardinos et al. 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.arrays import Floats, Mask
from heldout.messages import say
from heldout.metrics.distributions import t_quantile
from heldout.metrics.estimate import Estimate
from heldout.metrics.predictions import Predictions
from heldout.metrics.resampling import draw_counts
from heldout.search.blend import choose_weights, mixed
from heldout.search.pool import Pool, moved

ENTRIES_IN_ALL_BAGS = 200_000
FEWEST_BAGS, MOST_BAGS = 12, 100
# Each row left out of a bag still helped to fit the models that predicted the rows in it, so the bags see only part
# of the luck. On pure noise they saw from a half to three quarters (benchmarks/winner.py).
INFLATION = 2.0


@dataclass(frozen=True)
class Bags:
    """`counts` is bags x entries. `picked` is the out-of-bag score of each bag's own choice."""

    pool: Pool
    counts: Floats
    picked: Floats = field(default_factory=lambda: np.empty(0))
    _inside: dict[int, Floats] = field(default_factory=dict)

    def inside(self, predictions: Predictions) -> Floats:
        if id(predictions) not in self._inside:
            self._inside[id(predictions)] = self.pool.objective.metric.values(predictions, self.counts)
        return self._inside[id(predictions)]

    def outside(self, predictions: Predictions, bags: Mask | slice = slice(None)) -> Floats:
        return self.pool.objective.metric.values(predictions, (self.counts[bags] == 0).astype(float))


def draw_bags(pool: Pool, candidates: Sequence[Predictions], blend_errors: Floats | None) -> Bags:
    """`candidates` start with the baseline."""
    first, position = pool.distinct
    draws = int(np.clip(ENTRIES_IN_ALL_BAGS // len(position), FEWEST_BAGS, MOST_BAGS))
    counts = draw_counts(len(first), pool.sampling(first), draws, np.random.default_rng(pool.seed))
    bags, merit = Bags(pool, counts.take(position, axis=1)), pool.objective.merit
    merits = np.stack([merit(bags.inside(each)) for each in candidates])
    if pool.objective.needs_threshold and len(candidates) > 1:
        merits[0] = -np.inf  # the baseline cannot win here, and as a bag's choice it would hide the others' luck
    choice, picked = merits.argmax(axis=0), np.full(draws, np.nan)
    if blend_errors is not None:
        products = np.stack([(blend_errors.T * each) @ blend_errors for each in bags.counts])
        scores = [each.score for each in candidates if each.score is not None]
        for bag, weights in enumerate(choose_weights(products)):
            own = bags.counts[bag]
            blend = pool.objective.at(mixed(weights, scores), np.flatnonzero(own))
            inside, outside = pool.objective.metric.values(blend, np.stack([own, own == 0]))
            if merit(inside) > merits[choice[bag], bag]:
                choice[bag], picked[bag] = -1, outside
    for index in np.unique(choice[choice >= 0]):
        picked[choice == index] = bags.outside(candidates[index], choice == index)
    return replace(bags, picked=picked)


def corrected(pool: Pool, bags: Bags, winner: Predictions, validation: Estimate, lucky: bool) -> Estimate:
    """The validation score, less what the bags' own choices lose to the winner on the rows that they left out.

    A winner that ignores every column cannot have been `lucky`.
    """
    metric = pool.objective.metric
    sign = 1 if metric.higher_is_better else -1
    losses = sign * (bags.outside(winner) - bags.picked)
    luck = INFLATION * max(float(np.mean(losses[known])), 0) if (known := np.isfinite(losses)).any() and lucky else 0.0
    assert validation.value is not None
    evened = _evened_shares(pool)
    expected = with_row_interval(
        pool, winner, moved(validation, validation.value - sign * (luck + evened), metric.range)
    )
    method = say("{method}; less the luck of being picked, found by bootstrap", method=validation.method)
    if pool.kind == "windows" or expected.low is None or expected.high is None:
        return replace(expected, method=method)
    # Both corrections are averages: one table can have had none of that luck, or more than its share.
    uncorrected = moved(expected, validation.value, metric.range)
    worse = (expected.low if metric.higher_is_better else expected.high) - sign * (luck + 2 * evened)
    return replace(
        widest(widest(expected, uncorrected), Estimate(None, float(np.clip(worse, *metric.range)))), method=method
    )


def with_row_interval(pool: Pool, predictions: Predictions, over_folds: Estimate) -> Estimate:
    """A few folds can agree by chance, so their interval must be no narrower than that of as many test rows."""
    if pool.kind != "folds" or over_folds.value is None:
        return over_folds
    return widest(over_folds, moved(pool.row_interval(predictions), over_folds.value, pool.objective.metric.range))


def _evened_shares(pool: Pool) -> float:
    """Stratified folds hand each model the class shares of its validation rows, which new rows will not have.

    In log loss that is worth one over the rows for each free share.
    """
    stratified = pool.objective.key == "log_loss" and pool.ratio > 0 and pool.layout.time is None
    rows = len(pool.splits[0]) * (1 + 1 / pool.ratio) if stratified else np.inf
    return (pool.objective.known.classes - 1) / rows


def widest(one: Estimate, other: Estimate) -> Estimate:
    """The first estimate, with ends that also take in those of the second."""
    ends = [end for each in (one, other) for end in (each.low, each.high) if end is not None]
    return replace(one, low=min(ends), high=max(ends), note=one.note or other.note) if ends else one


def margin(pool: Pool, bags: Bags, by_split: Floats | None, one: Predictions, other: Predictions) -> float:
    """The largest difference between two candidates that chance explains, at 95%."""
    if pool.kind == "folds" and by_split is not None and len(by_split) > 2:
        spread = by_split.std(ddof=1) * np.sqrt(1 / len(by_split) + pool.ratio)
        return float(t_quantile(0.975, len(by_split) - 1) * spread)
    guess_is_zero = pool.objective.metric.needs == "labels"  # as for the baseline on the leaderboard
    differences = bags.inside(one) - (np.nan_to_num(bags.inside(other)) if guess_is_zero else bags.inside(other))
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return np.inf
    return float(
        t_quantile(0.975, max(min(len(differences), pool.layout.unit_count()) - 1, 1)) * differences.std(ddof=1)
    )

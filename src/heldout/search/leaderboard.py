"""Compare candidates on the same splits: their scores, the blend, the ties and the winner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Floats
from heldout.errors import InputError
from heldout.messages import say
from heldout.metrics.estimate import Estimate
from heldout.metrics.predictions import Predictions
from heldout.models.candidates import BLEND, Candidate
from heldout.search.blend import blend_errors, fit_blend
from heldout.search.correction import Bags, corrected, draw_bags, margin
from heldout.search.pool import Pool
from heldout.search.trial import Trial

LEADER_SHARES = (0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True, eq=False)
class Entry:
    """A line of the leaderboard. A blend has `parts` instead of a candidate; a failure has only its `error`."""

    name: str
    candidate: Candidate | None
    validation: Estimate
    trials: Sequence[Trial] = ()
    predictions: Predictions | None = None
    values: Floats | None = None
    train: float = np.nan
    parts: Sequence[tuple[float, "Entry"]] = ()
    error: str | None = None

    @property
    def family(self) -> str:
        return BLEND if self.candidate is None else self.candidate.family.name

    @property
    def value(self) -> float:
        return np.nan if self.validation.value is None else self.validation.value

    @property
    def score(self) -> Floats:
        assert self.predictions is not None and self.predictions.score is not None
        return self.predictions.score

    @property
    def members(self) -> Sequence[tuple[float, "Entry"]]:
        """The single candidates behind this entry, heaviest first."""
        return self.parts or [(1.0, self)]

    @property
    def seconds(self) -> float:
        return sum(trial.seconds for _, member in self.members for trial in member.trials)


@dataclass(frozen=True)
class Board:
    """`entries` run from best to worst, then the failures. `tied` cannot be told from the best.

    The candidates that were `dropped` after one split have no entry.
    """

    pool: Pool
    entries: Sequence[Entry]
    tied: Sequence[Entry]
    winner: Entry
    baseline: Entry
    expected: Estimate
    beats_baseline: bool
    dropped: Sequence[str] = ()

    @property
    def all_failed(self) -> bool:
        """Whether there were candidates besides the baseline, and none of them has a score."""
        return len(self.entries) > 1 and all(entry.error for entry in self.entries if entry is not self.baseline)


def rank(pool: Pool, results: Sequence[tuple[Candidate, Sequence[Trial]]], blend: bool, pick: str) -> Board:
    """`results` start with the baseline and grow more complex."""
    singles = [entry_of(pool, candidate, trials) for candidate, trials in results]
    baseline = singles[0]
    if baseline.error:
        raise InputError(
            f"Models cannot be compared by {pool.objective.key} here. {baseline.error} Choose another --metric."
        )
    standing = [entry for entry in singles if not entry.error]
    scores = [entry.score for entry in standing]
    errors = blend_errors(pool, scores) if blend and len(standing) > 2 else None
    bags = draw_bags(pool, [entry.predictions for entry in standing if entry.predictions is not None], errors)
    if errors is not None:
        standing += _blend(pool, standing, errors)

    # A stable sort, so that of equal scores the simpler comes first.
    ranked = sorted(standing, key=lambda entry: -pool.objective.merit(entry.value))
    tied = [entry for entry in standing if entry is ranked[0] or _lead(pool, bags, ranked[0], entry) <= 0]
    winner = _pick(pool, ranked, tied if pick == "simplest" else [], baseline)
    assert winner.predictions is not None
    expected = corrected(pool, bags, winner.predictions, winner.validation, lucky=winner is not baseline)
    flattery = abs(winner.value - (expected.value or 0))
    beats = winner is not baseline and _lead(pool, bags, winner, baseline) > flattery
    return Board(pool, ranked + [entry for entry in singles if entry.error], tied, winner, baseline, expected, beats)


def _pick(pool: Pool, ranked: Sequence[Entry], preferred: Sequence[Entry], baseline: Entry) -> Entry:
    """The baseline may win, except on a metric that depends on the threshold: there the fault may be the rule's."""
    eligible = (entry for entry in (*preferred, *ranked) if entry is not baseline or not pool.objective.needs_threshold)
    return next(eligible, baseline)


def entry_of(pool: Pool, candidate: Candidate, trials: Sequence[Trial]) -> Entry:
    """One failed split fails the candidate: a mean over the rest would be a mean over the easy ones."""
    if error := next((trial.error for trial in trials if trial.error), None):
        return Entry(candidate.name, candidate, Estimate(None, reason=error), trials, error=error)
    measured = [trial.train for trial in trials if np.isfinite(trial.train)]
    score = np.concatenate([trial.score for trial in trials])
    guessing = candidate.family.name == "baseline"
    entry = _scored(pool, candidate.name, pool.objective.guessed(score) if guessing else pool.predictions(score))
    if guessing and entry.error and pool.objective.metric.needs == "labels":
        # MCC, or a mean of precisions, is undefined for one answer to every row. No skill is 0 on their scales.
        entry = replace(entry, validation=Estimate(0.0, method=say("undefined for a guess, so taken as 0")), error=None)
    measured = [entry.value] if guessing and pool.objective.needs_threshold else measured
    return replace(entry, candidate=candidate, trials=trials, train=float(np.mean(measured)) if measured else np.nan)


def _scored(pool: Pool, name: str, predictions: Predictions) -> Entry:
    values = pool.split_values(predictions)
    validation = pool.summary(predictions, values)
    error = None if validation.value is not None else validation.reason or say("The metric is undefined.")
    return Entry(name, None, validation, (), predictions, values, error=error)


def _blend(pool: Pool, singles: Sequence[Entry], errors: Floats) -> list[Entry]:
    """A candidate that leads the blend mostly does so by luck, and does worse than it on new rows.

    So the blend then leans towards that leader, by the least share that puts it ahead.
    """
    weights, score = fit_blend(pool, [entry.score for entry in singles], errors)
    entry, merit = _scored(pool, BLEND, pool.predictions(score)), pool.objective.merit
    leader = max(singles, key=lambda each: merit(each.value))
    if merit(entry.value) <= merit(leader.value) and leader is not singles[0]:
        for share in LEADER_SHARES:
            leaning = _scored(pool, BLEND, pool.predictions(score + share * (leader.score - score)))
            if merit(leaning.value) > merit(leader.value):
                entry, weights = leaning, (1 - share) * weights + share * np.array([each is leader for each in singles])
                break
    parts = [(float(weights[index]), singles[index]) for index in np.argsort(-weights, kind="stable") if weights[index]]
    if len(parts) < 2 or entry.error:
        return []
    return [replace(entry, parts=parts, train=sum(weight * member.train for weight, member in parts))]


def _lead(pool: Pool, bags: Bags, ahead: Entry, behind: Entry) -> float:
    """By how much one entry is ahead of another, beyond what chance explains."""
    merit = pool.objective.merit
    assert ahead.predictions is not None and behind.predictions is not None
    by_split = None if ahead.values is None or behind.values is None else ahead.values - behind.values
    return (
        merit(ahead.value) - merit(behind.value) - margin(pool, bags, by_split, ahead.predictions, behind.predictions)
    )

"""The procedure: validate every candidate, pick a winner and fit it on all the rows; and its nested validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from heldout.errors import InputError
from heldout.messages import say
from heldout.metrics.estimate import Estimate
from heldout.models.candidates import Candidate
from heldout.models.member import Member, blended
from heldout.search.correction import widest
from heldout.search.leaderboard import Board, Entry, rank
from heldout.search.plan import Plan
from heldout.search.pool import moved, pool_of
from heldout.search.runner import Clock, Runner
from heldout.search.trial import Job, Trial

SEARCH_SHARE, REFIT_SHARE = 0.6, 0.85  # of a time limit
FOLD_MODELS = 5
ROWS_FOR_FOLD_MODELS = 10_000  # beyond this, averaging them gains less than their time to predict is worth
MORE_ROUNDS = 1.25  # a fit on all rows bears more rounds than one on a fold's, less the inner rows


@dataclass(frozen=True)
class Search:
    """The candidates and the way to choose among them."""

    runner: Runner
    plan: Plan
    candidates: Sequence[Candidate]
    blend: bool
    pick: str
    clock: Clock

    def jobs(self, candidate: Candidate, series: str, share: float = SEARCH_SHARE) -> list[Job]:
        """The baseline is never given up, so that there is always a result."""
        batches = self.runner.batches(candidate, series)
        deadline = np.inf if candidate is self.candidates[0] else self.clock.at(share)
        # One candidate may use half of what is left, so that the first slow one does not starve the rest.
        allowance = self.clock.left_until(share) * 0.5 / -(-len(batches) // self.runner.executor.workers)
        return [
            Job(candidate, series, batch, self._keeps(candidate, series, batch), deadline, allowance)
            for batch in batches
        ]

    def compare(self, series: str, stage: str, share: float = SEARCH_SHARE) -> Board:
        order = self._order()
        jobs = {candidate.name: self.jobs(candidate, series, share) for candidate in order}
        trials = iter(self.runner.run(stage, [job for own in jobs.values() for job in own]))
        by_name = {name: list(islice(trials, len(own))) for name, own in jobs.items()}
        pool = pool_of(self.runner.workbench, series, self.plan.ordered)
        return rank(pool, [(each, by_name[each.name]) for each in self.candidates], self.blend, self.pick)

    def refits(self, winner: Entry, series: str) -> list[Job]:
        """Jobs that fit the winner's members on the one split of a series. Those with fold models can run out of time."""
        jobs = []
        for _, entry in winner.members:
            assert entry.candidate is not None
            candidate, folds = entry.candidate, _fold_models(entry)
            if folds and "rounds" not in candidate.settings:
                rounds = np.mean([getattr(member.predictor, "rounds", 1) for member in folds])
                candidate = replace(candidate, settings={**candidate.settings, "rounds": int(rounds * MORE_ROUNDS) + 1})
            deadline = self.clock.at(REFIT_SHARE) if folds else np.inf
            jobs.append(Job(candidate, series, range(1), True, deadline, self.clock.left_until(REFIT_SHARE)))
        return jobs

    def final_members(self, winner: Entry, series: str) -> tuple[tuple[float, Member], ...]:
        """The model to keep: each member refitted and, on a small table, averaged with its fold models."""
        refits = self.runner.run("Fitting the winner", self.refits(winner, series))
        return tuple(
            (weight * share, member)
            for (weight, entry), refit in zip(winner.members, refits, strict=True)
            for share, member in self._averaged(entry, refit)
        )

    def nested(self, board: Board) -> Estimate | None:
        """The score of this whole procedure: each outer fold is predicted by the winner of a search without it."""
        workbench, scores = self.runner.workbench, []
        for fold in range(self.plan.outer_folds):
            stage = f"Nested validation, fold {fold + 1} of {self.plan.outer_folds}"
            inner = self.compare(f"inner {fold}", stage, REFIT_SHARE)
            if any(trial.out_of_time for entry in inner.entries for trial in entry.trials):
                return None
            rows = self.plan.series[f"outer {fold}"][0].validation
            scores.append(blended(self.final_members(inner.winner, f"outer {fold}"), workbench.inputs.take(rows)))
        pool = board.pool
        predictions = pool.predictions(np.concatenate(scores))
        expected = pool.summary(predictions, pool.split_values(predictions))
        if pool.kind == "folds" and expected.value is not None:
            expected = widest(
                expected, moved(pool.row_interval(predictions), expected.value, pool.objective.metric.range)
            )
        return replace(expected, method=say("nested validation; {method}", method=expected.method))

    def _averaged(self, entry: Entry, refit: Trial) -> list[tuple[float, Member]]:
        folds = _fold_models(entry)
        if refit.member is None or (refit.out_of_time and folds):
            if not folds:
                raise InputError(
                    f'"{entry.name}" won, but could not be fitted on all rows. {refit.error} Try another --model.'
                )
            folds = folds[-1:] if self.plan.ordered else folds
            return [(1 / len(folds), member) for member in folds]
        assert entry.candidate is not None
        small = len(self.runner.workbench.sample.truth) < ROWS_FOR_FOLD_MODELS
        if len(folds) < 2 or not small or self.plan.ordered or "rounds" in entry.candidate.settings:
            return [(1.0, refit.member)]
        return [(0.5, refit.member), *((0.5 / len(folds), member) for member in folds)]

    def _keeps(self, candidate: Candidate, series: str, batch: range) -> bool:
        probed = series == self.plan.probed and batch.start == self.plan.probes[0]
        return probed or (candidate.family.averaged and batch.start < FOLD_MODELS * len(batch))

    def _order(self) -> list[Candidate]:
        """Slowest first keeps every core busy to the end. Under a time limit, each family's first try goes first."""
        if self.clock.limit is None:
            return list(reversed(self.candidates))
        families = [candidate.family.name for candidate in self.candidates]
        urgent = {"baseline": -3, "ridge": -2, "boosting": -1}
        turn = [(families[:index].count(name), urgent.get(name, 0), index) for index, name in enumerate(families)]
        return [self.candidates[index] for _, _, index in sorted(turn)]


def _fold_models(entry: Entry) -> list[Member]:
    assert entry.candidate is not None
    return [trial.member for trial in entry.trials if trial.member] if entry.candidate.family.averaged else []

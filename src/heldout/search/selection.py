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
from heldout.search.correction import with_row_interval
from heldout.search.leaderboard import Board, Entry, rank
from heldout.search.plan import Plan
from heldout.search.pool import pool_of
from heldout.search.runner import Clock, Runner
from heldout.search.trial import Job

SEARCH_SHARE, REFIT_SHARE = 0.6, 0.85  # of a time limit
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
        return [Job(candidate, series, batch, self._keeps(series, batch), deadline, allowance) for batch in batches]

    def compare(self, series: str, stage: str, share: float = SEARCH_SHARE) -> Board:
        order = self._order()
        jobs = {candidate.name: self.jobs(candidate, series, share) for candidate in order}
        trials = iter(self.runner.run(stage, [job for own in jobs.values() for job in own]))
        by_name = {name: list(islice(trials, len(own))) for name, own in jobs.items()}
        pool = pool_of(self.runner.workbench, series, self.plan.ordered)
        return rank(pool, [(each, by_name[each.name]) for each in self.candidates], self.blend, self.pick)

    def refits(self, winner: Entry, series: str) -> list[Job]:
        """Jobs that fit the winner's members on the one split of a series."""
        jobs = []
        for _, entry in winner.members:
            assert entry.candidate is not None
            candidate, stopped = entry.candidate, [trial.rounds for trial in entry.trials if trial.rounds]
            if stopped and "rounds" not in candidate.settings:
                rounds = int(np.mean(stopped) * MORE_ROUNDS) + 1
                candidate = replace(candidate, settings={**candidate.settings, "rounds": rounds})
            deadline = (
                self.clock.at(REFIT_SHARE) if _fold_model(entry) and candidate is not self.candidates[0] else np.inf
            )
            jobs.append(Job(candidate, series, range(1), True, deadline))
        return jobs

    def final_members(self, winner: Entry, series: str) -> tuple[tuple[float, Member], ...]:
        """The model to keep. Where time ran out on a refit, a model that was validated stands in for it."""
        members = []
        refits = self.runner.run("Fitting the winner", self.refits(winner, series))
        for (weight, entry), refit in zip(winner.members, refits, strict=True):
            member = _fold_model(entry) if refit.out_of_time else refit.member
            if member is None:
                raise InputError(f'"{entry.name}" could not be fitted on all rows. {refit.error} Try another --model.')
            members.append((weight, member))
        return tuple(members)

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
        expected = with_row_interval(pool, predictions, pool.summary(predictions, pool.split_values(predictions)))
        return replace(expected, method=say("nested validation; {method}", method=expected.method))

    def _keeps(self, series: str, batch: range) -> bool:
        return series == self.plan.probed and batch.start == self.plan.probes[0]

    def _order(self) -> list[Candidate]:
        """Slowest first keeps every core busy to the end. Under a time limit, each family's first try goes first."""
        if self.clock.limit is None:
            return list(reversed(self.candidates))
        families = [candidate.family.name for candidate in self.candidates]
        urgent = {"baseline": -3, "ridge": -2, "boosting": -1}
        turn = [(families[:index].count(name), urgent.get(name, 0), index) for index, name in enumerate(families)]
        return [self.candidates[index] for _, _, index in sorted(turn)]


def _fold_model(entry: Entry) -> Member | None:
    return next((trial.member for trial in entry.trials if trial.member), None)

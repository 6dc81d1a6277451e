"""The procedure: validate every candidate, pick a winner and fit it on all the rows; and its nested validation."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from heldout.errors import InputError
from heldout.messages import say
from heldout.metrics.estimate import Estimate
from heldout.models.candidates import Candidate
from heldout.models.member import Member, blended
from heldout.search import screening
from heldout.search.correction import with_row_interval
from heldout.search.leaderboard import Board, Entry, rank
from heldout.search.plan import Plan
from heldout.search.pool import pool_of
from heldout.search.runner import Clock, Runner
from heldout.search.trial import Job, Trial
from heldout.splits.shuffled import LeaveOneOut

SEARCH_SHARE, REFIT_SHARE = 0.6, 0.85  # of a time limit
MORE_ROUNDS = 1.25  # a fit on all rows bears more rounds than one on a fold's, less the inner rows


@dataclass(frozen=True)
class Search:
    """The candidates and the way to choose among them. Those named as `slow` may be dropped early."""

    runner: Runner
    plan: Plan
    candidates: Sequence[Candidate]
    blend: bool
    pick: str
    clock: Clock
    slow: Collection[str]

    def jobs(self, candidate: Candidate, series: str, share: float = SEARCH_SHARE) -> list[Job]:
        """The baseline is never given up, so that there is always a result."""
        batches = self.runner.batches(candidate, series)
        deadline = np.inf if candidate is self.candidates[0] else self.clock.at(share)
        # One candidate may use half of what is left, so that the first slow one does not starve the rest.
        allowance = self.clock.left_until(share) * 0.5 / -(-len(batches) // self.runner.executor.workers)
        return [Job(candidate, series, batch, self._keeps(series, batch), deadline, allowance) for batch in batches]

    def compare(self, series: str, stage: str, share: float = SEARCH_SHARE) -> Board:
        jobs = {candidate.name: self.jobs(candidate, series, share) for candidate in self._order()}
        dropped = self._screen(series, stage, jobs)
        trials = self._run(stage, {name: own for name, own in jobs.items() if name not in dropped})
        pool = pool_of(self.runner.workbench, self.runner.workbench.series[series], self.plan.ordered)
        results = [(each, trials[each.name]) for each in self.candidates if each.name in trials]
        return replace(rank(pool, results, self.blend, self.pick), dropped=dropped)

    def refits(self, winner: Entry, series: str) -> list[Job]:
        """Jobs that fit the winner's members on a series of one split, which may be listed once for each seed."""
        jobs = []
        for _, entry, index in self._shares(winner, series):
            assert entry.candidate is not None
            candidate, stopped = entry.candidate, [trial.rounds for trial in entry.trials if trial.rounds]
            if stopped and "rounds" not in candidate.settings:
                rounds = int(np.mean(stopped) * MORE_ROUNDS) + 1
                candidate = replace(candidate, settings={**candidate.settings, "rounds": rounds})
            deadline = (
                self.clock.at(REFIT_SHARE) if _fold_model(entry) and candidate is not self.candidates[0] else np.inf
            )
            jobs.append(Job(candidate, series, range(index, index + 1), True, deadline))
        return jobs

    def final_members(self, winner: Entry, series: str) -> tuple[tuple[float, Member], ...]:
        """The model to keep. Where time ran out on a refit, a model that was validated stands in for it."""
        members = []
        refits = self.runner.run("Fitting the winner", self.refits(winner, series))
        for (weight, entry, _), refit in zip(self._shares(winner, series), refits, strict=True):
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

    def _shares(self, winner: Entry, series: str) -> Iterator[tuple[float, Entry, int]]:
        """The weight, member and split of each final fit. A blend's erratic members share their weight among seeds."""
        for weight, entry in winner.members:
            erratic = winner.parts and entry.candidate and entry.candidate.family.erratic
            fits = len(self.plan.series[series]) if erratic else 1
            yield from ((weight / fits, entry, index) for index in range(fits))

    def _screen(self, series: str, stage: str, jobs: Mapping[str, list[Job]]) -> list[str]:
        """The candidates that need no further splits. Under time order the latest window decides."""
        workbench, slow = self.runner.workbench, self.slow
        splits = workbench.series[series]
        index = len(splits) - 1 if self.plan.ordered else 0
        large = len(splits) >= screening.FEWEST_SPLITS and len(splits[index].validation) >= screening.FEWEST_ROWS
        if not (slow and large) or isinstance(splits, LeaveOneOut):
            return []
        # The other candidates' other splits keep every core busy meanwhile.
        trials = self._run(stage, {name: [own[index]] if name in slow else own for name, own in jobs.items()})
        pool = pool_of(workbench, [splits[index]], self.plan.ordered)
        results = [(each, [trials[each.name][0 if each.name in slow else index]]) for each in self.candidates]
        return [name for name in screening.hopeless(pool, results) if name in slow]

    def _run(self, stage: str, jobs: Mapping[str, list[Job]]) -> dict[str, list[Trial]]:
        trials = iter(self.runner.run(stage, [job for own in jobs.values() for job in own]))
        return {name: list(islice(trials, len(own))) for name, own in jobs.items()}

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

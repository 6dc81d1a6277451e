"""What the user should know about how the search went."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from heldout.findings import Finding, Rule
from heldout.messages import listing
from heldout.models.families import FAMILIES
from heldout.models.family import Scope
from heldout.search.leaderboard import Board, entry_of
from heldout.search.plan import VALIDATION
from heldout.search.selection import REFIT_SHARE, Search

MOST_SUSPECTS = 3

NO_SIGNAL = Rule(
    code="no_better_than_baseline",
    severity="critical",
    when="The winner's lead over the baseline on validation rows is within what chance and selection explain.",
    message="Nothing beats the baseline: no model is clearly better on validation rows than a guess that "
    "ignores every column.",
    remedy="Do not rely on this model. Look for columns that say more about the target, or collect more rows.",
)
FAILED = Rule(
    code="candidate_failed",
    severity="warning",
    when="A candidate raised an error, or its metric was undefined, on at least one split.",
    message="These candidates could not be scored, and cannot win: {names}. The first one's cause: {cause}",
    remedy="The leaderboard gives each cause. Mend it, or leave these models out.",
)
OUT_OF_TIME = Rule(
    code="time_limit",
    severity="warning",
    when="The time limit stopped a candidate, or the nested validation.",
    message="The time limit of {seconds:g} seconds cut the search short. The scores hold for the models as they were "
    "fitted, but another run may get further and give another result.",
    remedy="Raise --time-limit, or lower --effort.",
)
NARROWED = Rule(
    code="search_narrowed",
    severity="info",
    when="The table's size kept some model families out of the default search.",
    message="On a table this large these families are slow and seldom help, so they were not tried: {names}.",
    remedy="To try one, name it with --model, or raise --effort.",
)
WITHOUT_SUSPECT = Rule(
    code="score_without_suspect",
    severity="warning",
    when="A column that predicts the target suspiciously well was kept.",
    message='Without "{column}", the validation {metric} of {model} goes from {having:.4g} to {lacking:.4g}.',
    remedy="If that column is not known at the moment of prediction, the second figure is the honest one: --drop it.",
)


def narrowed(scope: Scope) -> list[Finding]:
    small = replace(scope, rows=min(scope.rows, 500), columns=min(scope.columns, 20), outputs=1)
    names = [family.name for family in FAMILIES.values() if family.joins(small) and not family.joins(scope)]
    return [NARROWED.found(names=listing(names, len(names)))] if names else []


def search_findings(search: Search, board: Board) -> Iterator[Finding]:
    if not board.beats_baseline and len(search.candidates) > 1:
        yield NO_SIGNAL.found(baseline=board.baseline.value, expected=board.expected.value)
    failed = [entry for entry in board.entries if entry.error and not any(each.out_of_time for each in entry.trials)]
    if failed:
        yield FAILED.found(names=listing(entry.name for entry in failed), cause=failed[0].error)
    if any(trial.out_of_time for trial in search.runner.finished.values()):
        yield OUT_OF_TIME.found(seconds=search.clock.limit)


def scores_without(search: Search, board: Board, suspects: Sequence[str], names: Sequence[str]) -> Iterator[Finding]:
    """The winner's heaviest member, validated again without each suspect column."""
    lead = next((entry for _, entry in board.winner.members if entry.candidate and entry.candidate.recipe), None)
    for column in suspects[:MOST_SUSPECTS] if lead and len(names) > 1 else ():
        assert lead is not None and lead.candidate is not None
        blank = np.flatnonzero(search.runner.workbench.sample.kinds.source == names.index(column))
        candidate = replace(lead.candidate, without=tuple(blank.tolist()))
        trials = search.runner.run("Scoring without a suspect column", search.jobs(candidate, VALIDATION, REFIT_SHARE))
        if not (entry := entry_of(board.pool, candidate, trials)).error:
            metric = board.pool.objective.metric.title
            yield WITHOUT_SUSPECT.found(
                [column], column=column, metric=metric, model=lead.name, having=lead.value, lacking=entry.value
            )

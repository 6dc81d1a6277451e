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
WELL_AHEAD = 0.6  # the share of the baseline's error that is left, after the correction

NO_SIGNAL = Rule(
    code="no_better_than_baseline",
    severity="critical",
    when="The winner's lead over the baseline on validation rows is within what chance and selection explain.",
    message="Nothing beats the baseline: no model is clearly better on validation rows than a guess that "
    "ignores every column.",
    remedy="Do not rely on this model. Look for columns that say more about the target, or collect more rows.",
)
UNDECIDED = Rule(
    code="too_few_rows_to_compare",
    severity="critical",
    when="The winner is far ahead of the baseline, but on too few validation rows to rule out chance.",
    message="The winner is well ahead of the baseline, but {rows:,} validation rows are too few to rule out chance.",
    remedy="Validate on every row with --validation kfold or loocv, or collect more rows.",
)
ALL_FAILED = Rule(
    code="every_candidate_failed",
    severity="critical",
    when="No candidate but the baseline could be scored. No requirement then counts as met.",
    message="No model could be scored, so every figure here is the baseline's: a guess that ignores every column.",
    remedy="The leaderboard gives each cause.",
)
RULE_MISMATCH = Rule(
    code="threshold_ignores_metric",
    severity="warning",
    when="Selection is by a metric that depends on the threshold, and the default rule does not aim at that metric.",
    message="Models were compared by {metric} at the threshold of Youden's rule, which does not aim at that metric.",
    remedy="For accuracy pass --threshold 0.5, and for F1 --threshold f1.",
)
FAILED = Rule(
    code="candidate_failed",
    severity="warning",
    when="A candidate raised an error, or its metric was undefined, on at least one split.",
    message="These candidates could not be scored, and cannot win: {names}. The first one's cause: {cause}",
    remedy="The leaderboard gives each cause. A pipeline is handed only the feature columns: if it needs one that "
    "was left out, pass that to --keep.",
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
DROPPED = Rule(
    code="candidates_dropped",
    severity="info",
    when="On a large table, slow candidates were clearly behind the best on one split and of no use to a blend.",
    message="These candidates were clearly behind after one split, so they were dropped from the comparison: {names}.",
    remedy="To see one on the leaderboard, name its family with --model.",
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
    perfect, rows = board.pool.objective.metric.perfect, len(board.pool.distinct[0])
    if board.all_failed:
        yield ALL_FAILED.found()
    elif not board.beats_baseline and len(board.entries) > 1:
        left = abs(perfect - (board.expected.value or 0))
        well_ahead = left < WELL_AHEAD * abs(perfect - board.baseline.value)
        scores = {"baseline": board.baseline.value, "expected": board.expected.value}
        yield UNDECIDED.found(rows=rows, **scores) if well_ahead else NO_SIGNAL.found(**scores)
    failed = [entry for entry in board.entries if entry.error and not any(each.out_of_time for each in entry.trials)]
    if failed:
        yield FAILED.found(names=listing(entry.name for entry in failed), cause=failed[0].error)
    if board.dropped:
        yield DROPPED.found(names=listing(board.dropped, len(board.dropped)))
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

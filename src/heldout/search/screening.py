"""On a large table, slow candidates are tried on one split first, and go on only if they show promise there."""

from collections.abc import Sequence

import numpy as np

from heldout.models.candidates import Candidate
from heldout.search.leaderboard import entry_of, rank
from heldout.search.pool import Pool
from heldout.search.trial import Trial

FEWEST_ROWS = 1000  # in the split that decides
FEWEST_SPLITS = 3
FEWEST_CASES = 30  # groups, and rows of the rarer of two classes
USEFUL_WEIGHT = 0.1


def hopeless(pool: Pool, results: Sequence[tuple[Candidate, Sequence[Trial]]]) -> list[str]:
    """The names of the candidates that are behind the best beyond chance, and add next to nothing to a blend.

    One that is tied stays, since the winner's correction must see every candidate that luck could have put first.
    """
    known = pool.objective.known
    rarer = np.bincount(known.truth, minlength=2).min() if known.task == "binary" else len(known.truth)
    if min(rarer, pool.layout.unit_count()) < FEWEST_CASES or entry_of(pool, *results[0]).error:
        return []
    board = rank(pool, results, blend=True, pick="best")
    singles = [entry for entry in board.entries if entry.candidate and not entry.error]
    useful = {member.name for entry in board.entries for weight, member in entry.parts if weight >= USEFUL_WEIGHT}
    promising = useful | {entry.name for entry in (singles[0], *board.tied)}
    # A fit that was cut short has not shown what it can do.
    finished = [entry.name for entry in singles if not any(trial.out_of_time for trial in entry.trials)]
    return [name for name in finished if name not in promising]

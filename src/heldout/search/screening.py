"""On a large table, slow candidates are tried on one split first, and go on only if they show promise there."""

from collections.abc import Sequence

from heldout.models.candidates import Candidate
from heldout.search.leaderboard import entry_of, rank
from heldout.search.pool import Pool
from heldout.search.trial import Trial

FEWEST_ROWS = 1000  # in the split that decides
FEWEST_SPLITS = 3
USEFUL_WEIGHT = 0.1


def hopeless(pool: Pool, results: Sequence[tuple[Candidate, Sequence[Trial]]]) -> list[str]:
    """The names of the candidates that are behind the best beyond chance, and add next to nothing to a blend.

    One that is tied stays, since the winner's correction must see every candidate that luck could have put first.
    """
    if entry_of(pool, *results[0]).error:  # not even the baseline has a score on this split
        return []
    board = rank(pool, results, blend=True, pick="best")
    singles = [entry for entry in board.entries if entry.candidate and not entry.error]
    useful = {member.name for entry in board.entries for weight, member in entry.parts if weight >= USEFUL_WEIGHT}
    promising = useful | {entry.name for entry in (singles[0], *board.tied)}
    return [entry.name for entry in singles if entry.name not in promising]

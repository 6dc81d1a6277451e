"""The leaderboard and the winner as result.json holds them."""

import numpy as np

from heldout.arrays import Record
from heldout.checks.fit import Evidence, Fit, fit_verdict, judge_fit
from heldout.findings import Finding
from heldout.search.curves import NEAR_BEST
from heldout.search.leaderboard import Board, Entry
from heldout.workflows.choosing import Choice


def leaderboard_record(board: Board) -> list[Record]:
    return [
        {
            "name": entry.name,
            "family": entry.family,
            "settings": dict(entry.candidate.settings) if entry.candidate else {},
            "train": None if np.isnan(entry.train) else entry.train,
            "validation": entry.validation.to_dict(),
            "tied_with_best": entry in board.tied,
            "fit": None if entry.error else _fit(board, entry),
            "seconds": round(entry.seconds, 3),
            "error": entry.error,
        }
        for entry in board.entries
    ]


def winner_record(choice: Choice, rows_per_column: float) -> tuple[Record, list[Finding]]:
    board, winner = choice.board, choice.board.winner
    fit, merit = _fit(board, winner), board.pool.objective.merit
    last = [merit(point["validation"]) for point in choice.diagnosis["learning_curve"][-2:]]
    improving = len(last) == 2 and last[1] - last[0] > NEAR_BEST * abs(winner.value - board.baseline.value)
    tried = len({entry.family for entry in board.entries if not entry.error}) - 1
    message, remedy, findings = fit_verdict(
        fit, Evidence(winner.train, winner.value, improving, rows_per_column, tried)
    )
    record = {
        "name": winner.name,
        "family": winner.family,
        "expected": board.expected.to_dict(),
        "validation": winner.validation.to_dict(),
        "train": None if np.isnan(winner.train) else winner.train,
        "beats_baseline": bool(board.beats_baseline),
        "fit": fit,
        "fit_message": message,
        "remedy": remedy,
        "members": [{"name": entry.name, "weight": weight} for weight, entry in winner.members],
    }
    # That nothing beats the baseline says all that a finding on its fit would.
    return record, findings if board.beats_baseline else []


def _fit(board: Board, entry: Entry) -> Fit:
    if entry is board.baseline:
        return "underfit"
    return judge_fit(
        board.pool.objective.metric,
        entry.train,
        entry.value,
        board.baseline.value,
        board.entries[0].value,
        entry in board.tied,
    )

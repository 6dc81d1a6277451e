"""Which entry wins, and what is fitted for it in the end."""

import subprocess
import sys

import numpy as np
import pytest

import heldout
from heldout.models.families import FAMILIES
from heldout.search import leaderboard
from heldout.search.correction import draw_bags
from heldout.workflows import choosing
from tests.made import table


@pytest.fixture
def choose(monkeypatch):
    """Like `run`, but gives the board and the fitted model."""
    choices, finish = [], choosing._finish
    monkeypatch.setattr(choosing, "_finish", lambda *given: choices.append(given[:2]) or finish(*given))
    return lambda frame, **options: heldout.run(frame, "y", test_size=0, **options) and choices[-1]


def test_a_blend_that_is_behind_leans_towards_the_leader_until_it_is_ahead(choose, monkeypatch):
    def trusting_the_tree(pool, scores, errors):
        return np.array([0, 0.1, 0.9]), 0.1 * scores[1] + 0.9 * scores[2]

    monkeypatch.setattr(leaderboard, "fit_blend", trusting_the_tree)
    frame, options = table("regression", 300), {"model": ["ridge:penalty=0.001", "tree:depth=6", "blend"]}
    frame = frame.with_columns(y=frame["y"] + 1.5 * frame["c"].abs())
    _, board = choose(frame, **options)
    blend, leader = board.entries[:2]
    assert board.winner is blend and blend.name == "blend" and blend.value < leader.value
    assert leader.family == "ridge" and {each.name: weight for weight, each in blend.members}[leader.name] > 0.3
    assert sum(weight for weight, _ in blend.members) == pytest.approx(1)
    assert blend.score == pytest.approx(sum(weight * each.score for weight, each in blend.members))

    monkeypatch.setattr(leaderboard, "LEADER_SHARES", ())
    assert choose(frame, **options)[1].winner.name == leader.name


def test_a_blend_does_not_lean_towards_the_baseline(choose, monkeypatch):
    def boards():
        return [choose(table("regression", 60, seed, signal=0), effort="quick")[1] for seed in range(6)]

    leaning = boards()
    monkeypatch.setattr(leaderboard, "LEADER_SHARES", ())
    led = [(own, plain) for own, plain in zip(leaning, boards(), strict=True) if plain.winner is plain.baseline]
    assert led
    for own, plain in led:
        assert [each.value for each in own.entries] == [each.value for each in plain.entries]


@pytest.mark.parametrize(("task", "fits"), [("multiclass", 2), ("regression", 1)])
def test_a_blends_erratic_members_share_their_weight_among_seeds(choose, task, fits):
    fitted, board = choose(table(task, 300), model=["tree:depth=3", "boosting:leaves=4,rounds=20", "blend"])
    weights = {entry.family: weight for weight, entry in board.winner.members}
    boosted = [(weight, each.predictor.text) for weight, each in fitted.members if hasattr(each.predictor, "text")]
    assert [weight for weight, _ in boosted] == pytest.approx([weights["boosting"] / fits] * fits)
    assert len({text.partition("end of trees")[0] for _, text in boosted}) == fits
    assert len(fitted.members) == len(weights) + fits - 1
    assert sum(weight for weight, _ in fitted.members) == pytest.approx(1)


def test_a_single_winner_is_one_model(choose):
    fitted, _ = choose(table("multiclass"), model="boosting:leaves=4,rounds=40")
    assert [weight for weight, _ in fitted.members] == [1]


def test_candidates_that_need_no_trees_import_none():
    """Two fitting threads that were the first to import them could fail at random."""
    script = """
import sys, heldout
from tests.made import table
heldout.run(table(rows=60), "y", effort="quick", model=sys.argv[1:], missing="predict")
assert not {"sklearn.tree", "sklearn.ensemble"} & set(sys.modules)
"""
    with_trees = ("tree", "adaboost", "bagging", "forest", "extra_trees")
    others = [name for name in FAMILIES if name not in with_trees]
    done = subprocess.run([sys.executable, "-c", script, *others], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_baseline_that_cannot_win_is_no_bags_choice(choose):
    """On noise, flagging every row has the best F1. As a bag's choice it would hide the winner's luck."""
    _, board = choose(table(rows=100, signal=0), metric="f1", effort="quick")
    bags = draw_bags(board.pool, [board.baseline.predictions, board.winner.predictions], None)
    assert (bags.inside(board.baseline.predictions) > bags.inside(board.winner.predictions)).any()
    assert bags.picked == pytest.approx(bags.outside(board.winner.predictions))

"""Boards, arrays and the environment."""

import pickle
import sys
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from pettingzoo.test import api_test

import chomptb
from chomptb import Board


def test_a_board_is_a_value(tables):
    board = Board("3x4")
    left = board.bite(2, 3)
    assert (board.rows, left.rows, left.conjugate().rows) == ((4, 4, 4), (4, 2, 2), (3, 3, 1, 1))
    assert Board([2, 1]).bites() == [(1, 2), (2, 1)]
    assert {left: 1}[Board("4,2,2,0")] == 1 and pickle.loads(pickle.dumps(left)) == left
    assert tables.outcome(left) == "P" and repr(left) == "Board('4,2,2')"
    assert tables.is_p_batch([board, left]).tolist() == [False, True]
    with pytest.raises(AttributeError):
        board.rows = (1,)
    for row, col, cause in ((1, 1, "poison"), (4, 1, "no cell"), (-1, 1, "cannot be")):
        with pytest.raises(chomptb.BadInputError, match=cause):
            board.bite(row, col)
    outline = ElementTree.fromstring(left._repr_svg_()).find("{*}path")
    assert outline.get("d") == "M0 0H4v1H2v2H0z"


def test_boards_have_cells_followers_and_the_order_of_their_ranks():
    assert Board("3,1").cells == 4
    assert Board("3,1").followers() == [Board("1,1"), Board("2,1"), Board("3")]
    boards = [Board(chomptb.unrank("3x4", rank)) for rank in range(35)]
    assert sorted(boards[::-1]) == boards and boards[3] >= boards[2]


def test_a_batch_takes_positions_in_any_form(tables):
    forms = [[5, 3, 2], (7,), "3x4", Board("2,1"), np.array([2, 2, 0, 0])]
    for batch in (forms, iter(forms), [str(Board(form)) for form in forms]):
        assert tables.grundy_batch(batch).tolist() == [0, 6, 9, 0, 2]
    assert tables.grundy_batch(np.array(["7", "3x4"]), "3x7").tolist() == [6, 9]
    assert tables.winning_masks(forms, "3x7").sum((1, 2)).tolist() == [0, 1, 1, 0, 1]
    conjugates = chomptb.conjugate_batch(forms)
    assert conjugates.shape == (5, 7)
    assert list(map(Board, conjugates)) == [Board(form).conjugate() for form in forms]
    assert chomptb.conjugate_batch([8], "2x3").tolist() == [[2, 2, 1]]


def test_grading_counts_winning_and_best_moves(tables):
    positions = tables.export("4x5")
    perfect = tables.grade(lambda board: Board(tables.best_move(board)["leaves"]), positions)
    won = int((~positions["is_p"]).sum())
    expected = {"positions": 124, "won_positions": won, "winning": 1, "best": 1, "mistakes": []}
    assert perfect == expected

    # On 2,1 both bites lose as slowly. The second row of 3 is not there to bite.
    report = tables.grade(lambda board: (2, 1), ["1,1", "2,1", "2,2", "3", "1"])
    assert (report["positions"], report["winning"], report["best"]) == (4, 1 / 3, 2 / 4)
    assert report["mistakes"] == [
        {"position": [2, 2], "chosen": (2, 1), "leaves": [2], "best_leaves": [2, 1]},
        {"position": [3], "chosen": (2, 1), "leaves": None, "best_leaves": [1]},
    ]
    assert tables.grade(lambda board: (2, 100), ["2x100"])["best"] is None


def test_grading_works_for_variants(tmp_path):
    (tmp_path / "weights.csv").write_text("1,-2,3\n4,5,-6\n")
    for rules in ("crosses", f"weighted:{tmp_path / 'weights.csv'}"):
        tables = chomptb.Tablebase(rules=rules, solve=True)
        moves = {Board(rows): tables.probe(rows, moves=True)["moves"] for rows in ("3,3", "3,1")}
        for index, share in (0, 1), (-1, 0):
            policy = {board: Board(listed[index]["leaves"]) for board, listed in moves.items()}
            assert tables.grade(policy.get, list(moves))["winning"] == share


def test_arrays_agree_with_single_calls():
    box, ranks = (4, 6), np.arange(210)
    rows = chomptb.unrank_batch(box, ranks)
    singles = [Board(chomptb.unrank(box, rank)) for rank in ranks]
    assert [Board(padded) for padded in rows] == singles
    assert np.array_equal(chomptb.rank_batch(box, rows), ranks)
    for positions in (rows, ranks):
        assert np.array_equal(chomptb.boards(positions, box).sum(2), rows)
        masks = chomptb.legal_masks(positions, box)
        bites = [list(map(tuple, np.argwhere(mask) + 1)) for mask in masks]
        assert bites == [board.bites() for board in singles]
    assert chomptb.boards([], box).shape == (0, 4, 6)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda t: t.is_p_batch([1, 2, 6], "2x2"), ValueError, "index 2: rank 6"),
        (lambda t: t.is_p_batch([1, 0], "2x2"), ValueError, "index 1: .*empty"),
        (lambda t: t.is_p_batch([1, -1], "2x2"), ValueError, "index 1: .*negative"),
        (lambda t: t.is_p_batch([[1]] * 5000 + [[999]]), chomptb.NotCoveredError, "index 5000"),
        (lambda t: t.winning_masks([1, 6], "2x2"), ValueError, "index 1"),
        (lambda t: chomptb.unrank_batch("2x2", [5, 6]), ValueError, "index 1"),
        (lambda t: chomptb.rank_batch("2x2", [[1, 1], [3, 0]]), ValueError, "index 1"),
        (lambda t: chomptb.boards([[1, 1], [3, 0]], "2x2"), ValueError, "index 1"),
        (lambda t: chomptb.unrank("2x2", np.array([1, 2])), ValueError, "unrank_batch"),
    ],
)
def test_a_batch_names_the_index_that_fails(tables, call, error, cause):
    with pytest.raises(error, match=cause):
        call(tables)


def test_another_thread_cannot_change_a_batch_under_way(tables):
    # So few numbers are copied without giving up the lock; looking them up does give it up.
    rows = np.tile(np.array([200, 200], np.uint32), (200, 1))
    started, found = threading.Event(), []

    def work():
        started.set()
        found.extend(tables.winning_masks(rows, "2x200")[:, 1, 199])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        started.wait()
        rows[-1] = 1
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert found == [True] * 200


def test_the_environment_conforms_and_perfect_play_wins(tables):
    api_test(chomptb.pettingzoo.env("4x7"), num_cycles=200)
    env, rewards = chomptb.pettingzoo.env("4x7", render_mode="ansi"), {}
    env.reset()
    assert env.render().splitlines() == ["X######"] + ["#######"] * 3
    for agent in env.agent_iter():
        observation, rewards[agent], over, _, _ = env.last()
        move = None if over else tables.best_move(observation["observation"].sum(1))
        env.step(move and (move["row"] - 1) * 7 + move["col"] - 1)
    assert rewards == {"player_0": 1, "player_1": -1}

    env.reset()
    env.step(0)
    assert env.rewards["player_0"] == -1 and all(env.terminations.values())

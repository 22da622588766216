"""Solving what no table covers."""

import _thread
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import chomptb


def shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(command, shell=True, env={**os.environ, "PATH": path})


def records(arguments):
    return list(map(json.loads, shell(f"chomptb {arguments} --format json").splitlines()))


def test_solve_gives_the_record_of_the_command():
    assert chomptb.solve("30,2,1^20")["grundy"] == 13
    assert [chomptb.solve([30, 4, 1], moves=True)] == records("solve 30,4,1 --moves")
    assert [chomptb.solve("12,3", rules="crosses")] == records("solve 12,3 --rules crosses")
    found = chomptb.solve("100,1^99", kinds="outcome", threads=1, memory=10**8)
    assert (found["outcome"], found["grundy"]) == ("P", None)


def test_a_solving_tablebase_answers_as_tables_do(tables):
    solving = pickle.loads(pickle.dumps(chomptb.Tablebase(solve=True)))
    rows = np.array([[12, 9, 4], [3, 1, 0], [11, 11, 11], [12, 12, 1]])
    for call in [
        lambda t: t.probe("12,7,7,1", moves=True),
        lambda t: (t.outcome("2x150"), t.grundy("2x160"), t.length("12,2"), t.best_move("3x12")),
        lambda t: t.sum(["3x12", "11,2", "nim:3"]),
        lambda t: t.grundy_batch(rows).tolist(),
        lambda t: t.is_p_batch(np.arange(1, 455), "3x12").tolist(),
        lambda t: t.winning_masks(rows, "3x12").tolist(),
        lambda t: t.openings("9x12", multiple=True),
        lambda t: t.family("n,n-1,2", n=(1, 12)),
    ]:
        assert call(solving) == call(tables)


def test_openings_and_families_are_the_command_s():
    tables = chomptb.Tablebase(solve=True)
    assert tables.openings("3x20") == records("openings 3x20 --solve")
    assert tables.family("2xn", n=range(1, 41), repeats=True) == records(
        "family 2xn --for n=1..40 --repeats --solve"
    )
    found = tables.family("m,n,n", n=(1, 9), m=(1, 30), first="P")
    expected = records("family m,n,n --for n=1..9 --for m=1..30 --first P --solve")
    assert found == expected
    assert len(found) == 9


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: chomptb.solve("100000x100000"), chomptb.BadInputError, r"2\^62"),
        (lambda: chomptb.solve("30x30"), chomptb.NoRoomError, "of memory"),
        (lambda: chomptb.solve("12,3", threads=-1), chomptb.BadInputError, "threads"),
        (lambda: chomptb.Tablebase().family("n"), chomptb.BadInputError, "one variable"),
        (lambda: chomptb.Tablebase().family("n", n=range(1, 9, 2)), ValueError, "step"),
        (lambda: chomptb.Tablebase().probe("30,2,1^20"), LookupError, "solve=True"),
    ],
)
def test_refusals_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_advice_works_as_printed(tmp_path):
    directory = tmp_path / "it's here"
    directory.mkdir()
    with pytest.raises(chomptb.NotCoveredError) as caught:
        chomptb.Tablebase(directory, "bounded:2").grundy("3x12")
    shell(str(caught.value).split("`")[3])
    expected = chomptb.solve("3x12", rules="bounded:2")["grundy"]
    assert chomptb.Tablebase(directory, "bounded:2").grundy("3x12") == expected


def test_ctrl_c_stops_solving_and_the_tablebase_goes_on():
    tables = chomptb.Tablebase(rules="crosses", solve=True, threads=1)
    # A job that a shell starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        tables.outcome("16x16")
    assert tables.grundy("12") == 11


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_solve():
    expected = chomptb.solve("30,2,1^20")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(chomptb.solve, ["30,2,1^20"]).get(60) == expected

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
    assert "winning_bites" not in chomptb.solve("12,3", bites=False)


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
        lambda t: t.family("n,n-1,2", n=(3, 12)),
        lambda t: t.census("3x12", "winning-moves"),
        lambda t: t.periods("3x12"),
        lambda t: [chunk.tolist() for chunk in t.p_positions("3x12")],
        lambda t: t.plot("grundy", "3x12").svg(),
    ]:
        assert call(solving) == call(tables)


def test_openings_and_families_are_the_command_s():
    tables = chomptb.Tablebase(solve=True)
    assert tables.openings("3x20") == records("openings 3x20 --solve")
    assert tables.family("2xn", n=range(1, 41), repeats=True) == records(
        "family 2xn --for n=1..40 --repeats --solve"
    )
    found = tables.family("m,n,n", n=(1, 9), m=("n", 30), first="P")
    expected = records("family m,n,n --for n=1..9 --for m=n..30 --first P --solve")
    assert found == expected
    assert len(found) == 9
    (law,) = tables.family("a,3,3,1^k", k=(0, 40), a=(3, 60), first="P", repeats=True)
    assert (law["period"], law["starts_at"], law["step"]) == (4, 4, 4)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: chomptb.solve("100000x100000"), chomptb.BadInputError, r"2\^62"),
        (lambda: chomptb.solve("30x30"), chomptb.NoRoomError, "of memory"),
        (lambda: chomptb.solve("12,3", threads=-1), chomptb.BadInputError, "threads"),
        (lambda: chomptb.Tablebase().family("n"), chomptb.BadInputError, "from 1 to 4 variables"),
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
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        tables.outcome("16x16")
    assert tables.grundy("12") == 11


@pytest.fixture(scope="module")
def long_rows(tmp_path_factory):
    path = tmp_path_factory.mktemp("long")
    chomptb.generate("2x20000", path, kinds="outcome")
    return path


# Left alone, each of these would outlast the timeout. Each is the first call of its process.
@pytest.mark.parametrize(
    "call",
    [
        "tables.verify(deep=True)",
        "tables.periods(tails=900_000)",
        "tables.grade(lambda board: (1, 2), [[500, 500]] * 100_000)",
        "tables.winning_masks([[20_000, 20_000]] * 20_000, '2x20000')",
        "chomptb.Tablebase(rules='crosses', solve=True).positions('16x16')",
    ],
)
def test_ctrl_c_stops_long_calls(long_rows, call):
    script = f"""
import _thread, signal, threading, chomptb
tables = chomptb.Tablebase({str(long_rows)!r})
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.3, _thread.interrupt_main).start()
    {call}
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=30) == b"interrupted\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_child_that_is_forked_while_a_thread_solves_can_solve():
    script = """
import os, signal, threading, time, chomptb
tables = chomptb.Tablebase(rules="crosses", solve=True, threads=1)
threading.Thread(target=tables.grundy, args=["15x15"], daemon=True).start()
time.sleep(0.5)
if os.fork() == 0:
    signal.alarm(50)
    os._exit(tables.grundy("12"))
os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 11


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_solve():
    expected = chomptb.solve("30,2,1^20")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(chomptb.solve, ["30,2,1^20"]).get(60) == expected

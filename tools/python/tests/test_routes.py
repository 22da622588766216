"""The same positions through Rust, the command line, Python, C and HTTP."""

import ctypes
import json
import os
import random
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlencode

import numpy as np
import pytest

import chomptb


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def brief(record):
    """A record as the Rust and C examples print it."""
    values = ["-" if record[kind] is None else record[kind] for kind in ("grundy", "length")]
    bites = [f"{bite['row']}:{bite['col']}" for bite in record["winning_bites"]]
    return " ".join(map(str, [record["outcome"], *values, *bites]))


@pytest.fixture
def get(root, directory):
    command = [root / "target/debug/chomptb", "serve", "--port", "0", "--dir", directory]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        connection = HTTPConnection(server.stderr.readline().split("//")[1].strip(), timeout=60)

        def probe(position):
            connection.request("GET", "/v1/probe?" + urlencode({"position": position}))
            return json.load(connection.getresponse())

        yield probe
        server.terminate()


def test_every_route_gives_the_same_answers_and_errors(root, directory, tables, get, tmp_path):
    built, c = root / "target/debug", root / "tools/c"
    source, library = c / "examples/probe.c", built / "libchomptb_c.a"
    run("cc", "-I", c / "include", source, library, "-lm", "-o", tmp_path / "probe", check=True)
    environment = {**os.environ, "CHOMPTB_DIR": str(directory)}

    def rust_and_c(*positions):
        rust = run(built / "examples/probe", directory, *positions)
        return rust, run(tmp_path / "probe", *positions, env=environment)

    choose = random.Random(1).randrange
    positions = ["1", "8x10", "cols:3,3,2,1,1", "171x2", "5,2^2,1"] + [
        " ".join(map(str, chomptb.unrank(box, choose(1, chomptb.count(box)))))
        for box in ("10x12", "12x10", "2x200", "3x3") * 50
    ]
    probe = [built / "chomptb", "probe", "--format", "json"]
    lines = run(*probe, "--batch", "-", input="\n".join(positions), env=environment).stdout
    records = [json.loads(line) for line in lines.splitlines()]
    assert [record.pop("line") for record in records] == list(range(1, 206))
    assert [tables.probe(position) for position in positions] == records
    served = [get(position) for position in positions]
    assert served == [{"rules": "standard", **record} for record in records]
    for ran in rust_and_c(*positions):
        assert ran.stdout.splitlines() == [brief(record) for record in records]

    for position in ("2,3,5", "13x13", "0", "<b>"):
        with pytest.raises(chomptb.ChompError) as caught:
            tables.probe(position)
        rust, from_c = rust_and_c(position)
        program = run(*probe, position, env=environment)
        assert rust.stderr == from_c.stderr
        assert program.returncode == from_c.returncode
        printed = program.stderr.removeprefix("error: ").removesuffix("\n")
        for message in (str(caught.value), get(position)["error"], printed):
            # Each front end follows the facts of an uncovered position with advice of its own.
            facts = message.partition("; ")[0] if position == "13x13" else message
            assert f"{facts}\n" == rust.stderr


def test_numpy_reads_an_export(root, tables, tmp_path):
    export = ["export", "5x7", "--output", "all.npy"]
    run(root / "target/debug/chomptb", *export, cwd=tmp_path, check=True)
    data = np.load(tmp_path / "all.npy")
    assert (len(data), data["is_p"].sum()) == (791, 48)
    assert np.array_equal(data["grundy"], tables.grundy_batch(data["position"]))
    assert np.array_equal(data["length"], tables.length_batch(data["position"]))
    assert np.array_equal(data["winning"], tables.winning_masks(data["position"], "5x7"))


def c_answers(root, directory, box, ranks):
    """Through the C library: each kind's values of the ranks, and some positions' moves."""
    library, tables = ctypes.CDLL(root / "target/debug/libchomptb_c.so"), ctypes.c_void_p()
    assert library.chomptb_open(bytes(directory), None, ctypes.byref(tables), None) == 0
    size, answers = ctypes.c_size_t, []
    for kind in (1, 2, 3):
        values = np.zeros(len(ranks), np.int64)
        arrays = ranks.ctypes, size(len(ranks)), values.ctypes
        assert library.chomptb_values_at(tables, kind, *box, *arrays, None) == 0
        answers.append(values.tolist())
    for rows in chomptb.unrank_batch(box, ranks[:300]):
        moves, count, best = np.zeros((20, 2), np.uint32), size(), np.zeros(2, np.uint32)
        position, room = (tables, rows.ctypes, size(len(rows))), (size(20), ctypes.byref(count))
        assert library.chomptb_winning_moves(*position, moves.ctypes, *room, None) == 0
        assert library.chomptb_best_move(*position, best.ctypes, None) == 0
        answers.append((moves[: count.value].tolist(), best.tolist()))
    library.chomptb_close(tables)
    return answers


def test_python_and_c_give_from_half_a_table_what_they_give_from_all(
    root, directory, tables, tmp_path
):
    chomptb.generate("10x12", tmp_path, kinds="outcome,grundy,length", half=True)
    half = chomptb.Tablebase(tmp_path)
    assert [table["domain"] for table in half.info()[:3]] == ["half"] * 3
    for box in ((10, 12), (12, 10), (11, 3)):
        ranks = np.random.default_rng(2).integers(1, chomptb.count(box), 3000, np.uint64)
        rows = chomptb.unrank_batch(box, ranks)
        for method in ("is_p_batch", "grundy_batch", "length_batch", "winning_masks"):
            for batch in ((ranks, box), (rows, box) if method == "winning_masks" else (rows,)):
                assert np.array_equal(
                    getattr(half, method)(*batch), getattr(tables, method)(*batch)
                )
        for position in rows[:100]:
            assert half.probe(position, moves=True) == tables.probe(position, moves=True)
        assert c_answers(root, tmp_path, box, ranks) == c_answers(root, directory, box, ranks)
    assert np.array_equal(
        np.concatenate(list(half.p_positions("10x12"))), tables.positions("10x12")
    )
    assert half.census("10x12") == tables.census("10x12")
    assert half.periods("4x12") == tables.periods("4x12")
    assert np.array_equal(*(each.sample("9x12", 200, balanced=True) for each in (half, tables)))

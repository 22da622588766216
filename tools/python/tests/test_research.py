"""Each research call gives what the command of the same name prints."""

import hashlib
import io
import json
import multiprocessing
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chomptb

COMMAND = Path(sys.executable).with_name("chomptb")


def command(arguments, directory):
    return subprocess.check_output([COMMAND, *arguments.split(), "--dir", directory])


def records(arguments, directory):
    return list(map(json.loads, command(f"{arguments} --format json", directory).splitlines()))


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("census 4x12", lambda t: t.census("4x12")),
        ("census cells:9", lambda t: t.census("cells:9")),
        ("census 5x5 --by length", lambda t: t.census((5, 5), "length")),
        ("census cells:9 --by cells,grundy", lambda t: t.census("cells:9", "cells,grundy")),
        (
            "census 6x6 --by cells,winning-moves --outcome N",
            lambda t: t.census("6x6", ["cells", "winning-moves"], outcome="N"),
        ),
        (
            "census 8x8 --by cells --winning-moves 2.. --self-conjugate",
            lambda t: t.census("8x8", "cells", winning_moves=(2, None), self_conjugate=True),
        ),
        (
            "census 4x9 --grundy 3 --tail 1 --equal 1,2",
            lambda t: t.census("4x9", grundy=3, tail=[1], equal=(1, 2)),
        ),
        (
            "census 7x7 --by durfee,corners --length 9..15 --cells 20.. --grundy 1..4",
            lambda t: t.census(
                "7x7", "durfee,corners", length=(9, 15), cells="20..", grundy=range(1, 5)
            ),
        ),
        ("periods --tails 130", lambda t: t.periods(tails=130)),
        ("periods 4x12", lambda t: t.periods("4x12")),
        ("periods 3x12 --tail 3", lambda t: t.periods("3x12", tail="3")),
        ("verify", lambda t: t.verify()),
        ("verify --sample 50 --seed 2", lambda t: t.verify(sample=50, seed=2)),
    ],
)
def test_records_are_the_commands(tables, directory, arguments, call):
    expected = records(arguments, directory)
    assert expected
    assert [list(record.items()) for record in call(tables)] == [list(r.items()) for r in expected]


def test_positions_are_the_list(tables, directory):
    for flags, filters in [
        ("--grundy 2 --cells 30", {"grundy": 2, "cells": 30}),
        ("--max winning-moves --distinct", {"max": "winning_moves", "distinct": True}),
    ]:
        expected = records(f"list 6x12 {flags}", directory)
        assert expected
        with_fields = tables.positions("6x12", fields=True, **filters)
        assert chomptb.to_frame(with_fields).to_dict("records") == expected
        assert np.array_equal(tables.positions("6x12", **filters), with_fields["position"])


def test_partial_results_say_so(tables):
    counts = tables.census("5x5", "cells,winning-moves")
    assert all(count["complete"] == (count["cells"] <= 5) for count in counts)
    complete = [tables.periods(box, tail=[3])[0]["complete"] for box in ("3x6", "3x12")]
    assert complete == [False, True]
    with pytest.warns(RuntimeWarning, match="3 members are no positions"):
        assert len(tables.family("n,4", n=(1, 9))) == 6


def test_an_export_takes_filters_a_split_and_best_moves(tables, directory, tmp_path):
    file = tmp_path / "endgames.npy"
    command(f"export 7x7 --cells 1..12 --split 80,20 --best --seed 3 -o {file}", directory)
    data = tables.export("7x7", cells=(1, 12), split=(80, 20), best=True, seed=3)
    assert np.array_equal(data, np.load(file)) and data.flags.writeable
    train, test = (data[data["split"] == side] for side in (0, 1))
    mirrored = chomptb.rank_batch("7x7", chomptb.conjugate_batch(test))
    assert len(test) and not np.isin(mirrored, chomptb.rank_batch("7x7", train)).any()


def test_a_result_that_would_not_fit_is_refused(directory):
    tables = chomptb.Tablebase(directory, memory=10**6)
    with pytest.raises(chomptb.NoRoomError, match="export of 10x12 needs .* 1 MB is allowed"):
        tables.export("10x12")
    with pytest.raises(chomptb.NoRoomError, match="add a filter"):
        tables.positions("10x12", outcome="N")
    assert len(tables.sample("10x12", 100)) == 100


def test_any_result_makes_a_data_frame_that_is_a_batch(tables):
    for result in [
        tables.sample("6x6", 50, best=True, split=(1, 1)),
        tables.positions("5x5"),
        list(tables.p_positions("5x5", chunk=10)),
        tables.family("n,2", n=(2, 9)),
        tables.probe("3x4"),
    ]:
        frame = chomptb.to_frame(result)
        assert tables.grundy_batch(frame).tolist() == [tables.grundy(p) for p in frame["position"]]
    assert len(chomptb.to_frame(tables.p_positions("8x10", chunk=300))) == 1000
    assert chomptb.to_frame(tables.census("cells:9"))["positions"].sum() == 96
    for text, values in ("position\n5 3 2\n7\n", [0, 6]), ("position\n3\n7\n", [2, 6]):
        assert tables.grundy_batch(pd.read_csv(io.StringIO(text))).tolist() == values


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        ("sheet 3x12 --tail 3", lambda t: t.plot("sheet", "3x12", tail=[3])),
        ("sheet 3x12 --row 1=9", lambda t: t.plot("sheet", (3, 12), row=(1, 9))),
        ("three-rows 3x12 --third 2", lambda t: t.plot("three-rows", "3x12", third=2)),
        ("openings 5x6", lambda t: t.plot("openings", "5x6")),
        ("density 5x6", lambda t: t.plot("density", "5x6")),
        ("grundy 5x6", lambda t: t.plot("grundy", "5x6")),
        ("position 5,3,3", lambda t: t.plot("position", [5, 3, 3])),
        ("family 2xn --for n=1..9", lambda t: t.plot("family", "2xn", n=(1, 9))),
    ],
)
def test_plots_are_the_commands(tables, directory, tmp_path, arguments, call):
    command(f"plot {arguments} -o {tmp_path}/command.svg", directory)
    assert call(tables)._repr_svg_() == (tmp_path / "command.svg").read_text()


def test_a_picture_is_saved_by_its_ending(tables, tmp_path):
    picture = tables.plot("position", "2x2")
    picture.save(tmp_path / "a.PNG")
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "a.svg").read_text() == picture.svg()


def test_a_sample_is_a_shuffled_export(tables, directory, tmp_path):
    file = tmp_path / "sample.npy"
    command(f"export 9x12 --sample 300 --balanced --seed 4 -o {file}", directory)
    sample = tables.sample("9x12", 300, balanced=True, seed=4)
    assert np.array_equal(sample, np.load(file)) and sample["is_p"].sum() == 150
    ranks = chomptb.rank_batch("9x12", sample["position"]).tolist()
    assert len(set(ranks)) == 300 and ranks != sorted(ranks)
    assert np.array_equal(sample["winning"], tables.winning_masks(ranks, "9x12"))


def test_exports_of_variants_have_their_own_fields(tmp_path):
    chomptb.generate("3x4", tmp_path, rules="crosses")
    data = chomptb.Tablebase(tmp_path, "crosses").export("3x4")
    wins = data["winning"].any((1, 2)) | data["winning_rows"].any(1) | data["winning_cols"].any(1)
    assert np.array_equal(wins, ~data["is_p"])

    (tmp_path / "weights.csv").write_text("1,-2,3\n4,5,-6\n")
    rules = f"weighted:{tmp_path / 'weights.csv'}"
    chomptb.generate("2x3", tmp_path, rules=rules)
    tables = chomptb.Tablebase(tmp_path, rules)
    data = tables.export("2x3")
    assert np.array_equal(data["score"], tables.score_batch(data["position"]))


def test_a_damaged_file_beside_a_sound_one_is_passed_over(tmp_path):
    chomptb.generate("3x20", tmp_path)
    (tmp_path / "empty.chomp").touch()
    with pytest.warns(RuntimeWarning, match="empty.chomp: it is empty"):
        tables = chomptb.Tablebase(tmp_path)
    assert tables.outcome("20,19") == "P"
    for call in [lambda: tables.outcome("3x21"), tables.verify]:
        with pytest.raises(chomptb.DamagedTableError, match="empty.chomp"):
            call()


def test_one_file_opens_and_damage_is_raised(directory, tmp_path):
    data = bytearray((directory / "10x12.grundy.chomp").read_bytes())
    file = tmp_path / "copy.chomp"
    file.write_bytes(data)
    assert (
        chomptb.Tablebase(file).info(sha256=True)[0]["sha256"] == hashlib.sha256(data).hexdigest()
    )
    data[len(data) // 2] ^= 1
    (tmp_path / "damaged.chomp").write_bytes(data)
    with pytest.raises(chomptb.DamagedTableError, match="damaged.chomp"):
        chomptb.Tablebase(tmp_path).verify()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda t: t.census("13x13"), chomptb.NotCoveredError, "13x13"),
        (lambda t: t.census("3x3", "size"), chomptb.BadInputError, "size"),
        (lambda t: t.census("3x3", grundi=0), TypeError, "'grundi' is no filter"),
        (lambda t: t.periods("3x9", tails=5), ValueError, "either a box"),
        (lambda t: t.plot("density", "3x3", third=1), TypeError, "takes no 'third'"),
        (lambda t: t.plot("sheet", "3x3"), ValueError, "either `tail` or `row`"),
        (lambda t: chomptb.Tablebase().verify(), chomptb.NotCoveredError, "no table file"),
        (lambda t: t.census("3x3", equal=(0, 1)), ValueError, "no row 0"),
        (lambda t: t.census("3x3", cells=-1), ValueError, "cells takes a number"),
        (lambda t: t.periods("2x9"), ValueError, "three rows"),
        (lambda t: t.sample("2x2", 6), ValueError, "2x2 has 5"),
        (lambda t: t.sample("2x2", 0), ValueError, "from 1 to"),
    ],
)
def test_errors_name_their_cause(tables, call, error, cause):
    with pytest.raises(error, match=cause):
        call(tables)


def test_a_forked_worker_can_count_after_its_parent_has(tables):
    expected = tables.census("6x6")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tables.census, ("6x6",)).get(60) == expected


def test_the_command_has_exit_codes_and_stops_on_ctrl_c(tmp_path):
    assert records("generate 12x12", tmp_path)[0]["p_positions"] == 26838
    failed = subprocess.run([COMMAND, "probe", "13x13", "--dir", tmp_path], capture_output=True)
    assert failed.returncode == 3 and b"13x13" in failed.stderr
    with subprocess.Popen(
        [COMMAND, "export", "12x12", "--dir", tmp_path],
        stdout=subprocess.PIPE,
        # A shell's background jobs inherit a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == -signal.SIGINT


def test_the_example_plots(root, tmp_path):
    example = root / "tools/python/examples/three_rows.py"
    assert "such P-positions" in subprocess.check_output(
        [sys.executable, example], cwd=tmp_path, text=True
    )
    assert (tmp_path / "three-rows.png").read_bytes().startswith(b"\x89PNG")

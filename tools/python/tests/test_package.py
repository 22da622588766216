import doctest
import errno
import importlib.metadata
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import chomptb


def padded(box, ranks):
    return np.array([(chomptb.unrank(box, int(rank)) + (0,) * box[0])[: box[0]] for rank in ranks])


def test_positions_in_every_form(tables):
    for position in ("10x12", [12] * 10, (12,) * 10 + (0,), np.full(10, 12, np.uint8)):
        assert tables.outcome(position) == "N"
        assert tables.winning_bites(position) == [(2, 5)]
    assert (tables.grundy("171x2"), tables.length([4, 4, 4])) == (256, 7)
    assert tables.probe("2x171")["length"] is None
    assert tables.best_move("3x4") == {"row": 2, "col": 3, "leaves": [4, 2, 2]}
    assert tables.best_move([1]) is None
    assert chomptb.rank("2x2", (2, 1)) == 4 and chomptb.unrank((2, 2), 4) == (2, 1)


def test_batches_agree_with_single_lookups(tables):
    for box in ((10, 12), (12, 4)):
        ranks = np.random.default_rng(1).integers(1, chomptb.count(box), 5000)
        rows = padded(box, ranks)
        probed = [tables.probe(position) for position in rows]
        for batch in ((rows,), (np.asfortranarray(rows),), (rows.tolist(),), (ranks, box)):
            assert tables.is_p_batch(*batch).tolist() == [p["outcome"] == "P" for p in probed]
            assert tables.grundy_batch(*batch).tolist() == [p["grundy"] for p in probed]
            assert tables.length_batch(*batch).tolist() == [p["length"] for p in probed]
        bites = [
            [index, bite["row"] - 1, bite["col"] - 1]
            for index, record in enumerate(probed)
            for bite in record["winning_bites"]
        ]
        assert np.argwhere(tables.winning_masks(rows, box)).tolist() == bites
        assert np.argwhere(tables.winning_masks(ranks, box)).tolist() == bites
    assert tables.is_p_batch([]).shape == (0,)


def test_p_positions_come_in_chunks(tables):
    chunks = list(tables.p_positions("8x10", chunk=300))
    assert [chunk.shape for chunk in chunks] == [(300, 8)] * 3 + [(100, 8)]
    assert sum(chomptb.rank("8x10", rows) for rows in np.concatenate(chunks)) == 19_766_096


def test_a_batch_releases_the_interpreter_lock(tables):
    ranks = np.arange(1, 200_000, dtype=np.uint64)
    started, done = threading.Event(), threading.Event()

    def work():
        started.set()
        tables.grundy_batch(ranks, "12x10")
        done.set()

    # With so long an interval, this thread runs again only when the other gives up the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        assert started.is_set() and not done.is_set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda t: t.outcome([2, 3, 5]), chomptb.BadInputError, "as in 5,3,2"),
        (lambda t: t.outcome([3, -1]), ValueError, "negative"),
        (lambda t: t.outcome([2.5]), ValueError, "not a whole number"),
        (lambda t: t.outcome([]), ValueError, "empty"),
        (lambda t: t.outcome({3, 2}), TypeError, "set"),
        (lambda t: t.outcome("13x13"), chomptb.NotCoveredError, "generate 13x13"),
        (lambda t: t.length_batch([[200, 1]]), LookupError, "--kinds length"),
        (lambda t: t.is_p_batch([[2, 1], [1, 2]]), ValueError, "index 1"),
        (lambda t: t.is_p_batch([[2, 1], [1], "3x"]), ValueError, "index 2: .*3x4"),
        (lambda t: t.is_p_batch("5,3,2"), ValueError, "not one string"),
        (lambda t: t.outcome("3 by 4"), ValueError, "3x4"),
        (lambda t: t.outcome(532), TypeError, "3x4"),
        (lambda t: t.is_p_batch([[2**32 + 1]]), ValueError, "too large"),
        (lambda t: t.is_p_batch([[1.5]]), ValueError, "integers"),
        (lambda t: t.is_p_batch([6], "2x2"), ValueError, "outside the 2x2 box"),
        (lambda t: t.winning_masks([[3, 1]], "2x2"), ValueError, "outside the 2x2 box"),
        (lambda t: t.sum(["kayles:3"], "misere"), ValueError, "Kayles"),
        (lambda t: chomptb.Tablebase("missing"), chomptb.FileError, "missing"),
        (lambda t: chomptb.generate("0x5"), chomptb.BadInputError, "side of 0"),
        (lambda t: chomptb.generate("30x30"), chomptb.NoRoomError, "of disk"),
    ],
)
def test_errors_name_their_cause(tables, call, error, cause):
    with pytest.raises(error, match=cause) as caught:
        call(tables)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_damaged_table_has_its_own_error(tmp_path):
    (tmp_path / "bad.chomp").write_text("no table")
    with pytest.raises(chomptb.DamagedTableError, match="bad.chomp"):
        chomptb.Tablebase(tmp_path)


def test_a_file_error_has_its_errno(tmp_path):
    (tmp_path / "file").touch()
    for call, code in [
        (lambda: chomptb.Tablebase(tmp_path / "missing"), errno.ENOENT),
        (lambda: chomptb.generate("3x3", tmp_path / "file" / "tables"), errno.ENOTDIR),
    ]:
        with pytest.raises(chomptb.FileError) as caught:
            call()
        assert pickle.loads(pickle.dumps(caught.value)).errno == code


def test_the_package_has_its_licence_and_readme(root):
    package = importlib.metadata.distribution("chomptb")
    for name in ("LICENSE", "NOTICE"):
        assert package.read_text(f"licenses/{name}") == (root / name).read_text()
    assert "winning_bites" in package.read_text("METADATA")


def test_several_directories_are_read_and_the_first_is_written(tmp_path):
    dirs = [tmp_path / "new", tmp_path / "old"]
    chomptb.generate("2x30", dirs[1], kinds="grundy")
    chomptb.generate("3x20", dirs, kinds="outcome")
    assert [path.name for path in dirs[0].iterdir()] == ["3x20.outcome.chomp"]
    tables = pickle.loads(pickle.dumps(chomptb.Tablebase(dirs)))
    assert (tables.grundy("30"), tables.outcome("20,18,2")) == (29, "P")
    with pytest.raises(chomptb.NotCoveredError, match="subfolder has one, so open .*old"):
        chomptb.Tablebase(tmp_path).grundy("30")
    chomptb.generate("2x40", dirs)
    with pytest.raises(chomptb.NotCoveredError, match="has appeared since"):
        tables.grundy("40")


def test_the_notes_of_generate_are_warnings(tmp_path):
    assert chomptb.generate("3x3", tmp_path, kinds="grundy")[0]["codec"] == "packed"
    with pytest.warns(RuntimeWarning, match="has the codec packed, not zstd"):
        assert chomptb.generate("3x3", tmp_path, kinds="grundy", codec="zstd")[0]["kept"]


def test_variants_and_sums(tmp_path):
    chomptb.generate("3x4", tmp_path, rules="bounded:2")
    assert chomptb.Tablebase(tmp_path, "bounded:2").outcome("3x4") == "P"
    assert chomptb.Tablebase().sum([[4, 4, 4], "nim:9"])["outcome"] == "P"

    weights = tmp_path / "weights.csv"
    weights.write_text("1,2,3\n4,5,6\n")
    chomptb.generate("2x3", tmp_path, rules=f"weighted:{weights}")
    weighted = chomptb.Tablebase(tmp_path, f"weighted:{weights}")
    weights.unlink()
    assert pickle.loads(pickle.dumps(weighted)).score_batch([[3, 3]]).tolist() == [5]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_share_a_tablebase_and_can_generate(tables, tmp_path, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(tables.grundy, ["3x4", "2x171"]).get(60) == [9, 256]
        made = pool.apply_async(chomptb.generate, ("8x8", tmp_path)).get(60)
    assert made[0]["p_positions"] == 322


def test_generate_makes_half_tables_and_tables_by_cells(tmp_path):
    (half,) = chomptb.generate("12x12", tmp_path, kinds="outcome", half=True)
    assert (half["domain"], half["p_positions"]) == ("half", 26838)
    (cells,) = chomptb.generate("cells:9", tmp_path, kinds="outcome")
    assert (cells["domain"], cells["positions"], cells["p_positions"]) == ("cells", 96, 15)
    with pytest.raises(chomptb.BadInputError, match="only a box"):
        chomptb.generate("cells:9", tmp_path, half=True)


def test_ctrl_c_stops_generate(tmp_path):
    script = "import chomptb; chomptb.generate('19x19', kinds='outcome')"
    run = subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while run.poll() is None and not list(tmp_path.glob("tables/*/table")):
        time.sleep(0.01)
    run.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in run.communicate(timeout=60)[1]
    assert [path.name for path in tmp_path.glob("tables/*")] == ["19x19.outcome.chomp.journal"]


def test_the_example_and_the_manual(root, tmp_path, monkeypatch):
    example = root / "tools/python/examples/grade_agent.py"
    assert " of 2860 won positions" in subprocess.check_output([sys.executable, example], text=True)
    monkeypatch.chdir(tmp_path)
    manual = (root / "docs/python.md").read_text().replace("```", "")
    test = doctest.DocTestParser().get_doctest(manual, {}, "python.md", None, 0)
    for result in (doctest.DocTestRunner().run(test), doctest.testmod(chomptb)):
        assert result.attempted and not result.failed


def test_the_tutorial(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chomptb.generate("3x400", "tables", kinds=["outcome"])
    page = (root / "docs/tutorial.md").read_text().replace("```", "")
    test = doctest.DocTestParser().get_doctest(page, {}, "tutorial.md", None, 0)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted and not result.failed


def test_the_main_line_is_best_play_to_the_end(tables):
    line, position = tables.main_line("5x7"), "5x7"
    assert [move["length"] for move in line] == list(range(tables.length("5x7")))[::-1]
    for move in line:
        assert tables.best_move(position).items() <= move.items()
        position = move["leaves"]
    assert position == [1] and tables.main_line([1]) == []
    assert chomptb.solve("5x7", line=True)["main_line"] == line


def test_positioned_reads_outlive_their_file(tmp_path):
    chomptb.generate("12x12", tmp_path, kinds="grundy")
    opened = chomptb.Tablebase(tmp_path)
    copy = pickle.loads(pickle.dumps(opened))
    assert opened.grundy("12x12") == 41
    (tmp_path / "12x12.grundy.chomp").write_bytes(b"")
    for tables in opened, copy:
        with pytest.raises(chomptb.DamagedTableError, match="cut short"):
            tables.grundy("11,11,5")

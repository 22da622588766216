//! Solving positions that no table covers.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use chomptb::Error;
use chomptb::answer::{self, Cost, Excess, SolveOptions, Solver};
use chomptb::internal::{Method, SizeOverrides};
use chomptb::reader::{BoxSize, Domain, Kind, Position, Rules, Tablebase, Weights};
use chomptb::research::family::{Family, Question};
use chomptb::research::openings;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::any;
use crate::cases::Cases;
use crate::support::{KINDS, Sandbox, diagrams, number, parse};
use crate::twin::{self, Rows, Twin};

/// A small core with a long arm, a long leg, both or neither; or a rough staircase.
fn any_shape(sort: usize) -> impl Strategy<Value = Position> {
    let stairs = |rough: Rows| (1..).zip(rough).map(|(len, more)| len + more).collect();
    let core = match sort {
        4 => vec(0..2u32, 4..=6).prop_map(stairs).boxed(),
        _ => vec(2..=4u32, 2..=3).boxed(),
    };
    let (arm, leg) = [(70u32, 0usize), (0, 70), (14, 14), (0, 0), (0, 0)][sort];
    (core, arm / 2..=arm, leg / 2..=leg).prop_map(|(mut rows, arm, leg)| {
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows[0] += arm;
        rows.extend(vec![1; leg]);
        Position::new(rows).unwrap()
    })
}

/// A shape, and weights for the box around it.
fn any_weighted_shape(sort: usize) -> impl Strategy<Value = (Position, Vec<i64>)> {
    any_shape(sort).prop_flat_map(|shape| {
        let cells = shape.height() * shape.width();
        (Just(shape), vec(-9..=9i64, cells as usize))
    })
}

/// Every diagram inside some rows.
fn inside(outline: &[u32], longest: u32) -> Vec<Rows> {
    let Some((&cap, below)) = outline.split_first() else { return vec![vec![]] };
    let with_first =
        |len| inside(below, len).into_iter().map(move |tail| [vec![len], tail].concat());
    (1..=cap.min(longest)).flat_map(with_first).chain([vec![]]).collect()
}

/// Options that note the cost of each thing that is solved.
fn watched() -> (SolveOptions, Arc<Mutex<Vec<Cost>>>) {
    let (mut options, solved) = (SolveOptions::default(), Arc::<Mutex<Vec<Cost>>>::default());
    let noted = solved.clone();
    options.starting = Some(Arc::new(move |costs| noted.lock().unwrap().extend_from_slice(costs)));
    (options, solved)
}

fn bare(options: SolveOptions) -> Solver {
    Solver::new(Tablebase::new(Rules::Standard), options)
}

#[test]
fn every_kind_and_variant_is_the_twin_s() {
    let mut cases = Cases::new();
    for sort in 0..5 {
        let runs = (any_weighted_shape(sort), 80..160u64, any::overrides(100..400, Just(0)));
        cases.check(2, runs, |((outline, grid), block, overrides)| {
            let weighted = Rules::Weighted(Weights::from_grid(outline.width(), &grid).unwrap());
            let variants =
                ["standard", "bounded:3", "skew:2", "skew:2,1", "crosses"].map(parse::<Rules>);
            for rules in variants.iter().chain([&weighted]) {
                for &kind in rules.kinds() {
                    let (mut twin, mut squeezed) =
                        (Twin::new(rules, kind), SolveOptions::default());
                    squeezed.method = Some(Method::Blocks(block));
                    squeezed.overrides = Some(overrides);
                    squeezed.threads = Some(3);
                    for options in [SolveOptions::default(), squeezed] {
                        let tables = answer::solve(&outline, rules, &[kind], &options).unwrap();
                        let table = tables.table_for(&outline, kind).unwrap();
                        let all = inside(outline.rows(), u32::MAX).into_iter();
                        for rows in all.filter(|rows| twin::is_position(rules, rows)) {
                            let found =
                                number(table, &Position::new(rows.clone()).unwrap()).unwrap();
                            assert_eq!(
                                found,
                                twin.value(&rows),
                                "{rules} {kind} {rows:?} in {outline}"
                            );
                        }
                    }
                }
            }
        });
    }
}

#[test]
fn it_equals_a_box_table_where_they_overlap() {
    // These are large enough for both orientations and the box to be weighed.
    for (outline, size) in [
        ("24,10,9,7,7,4,3,2,1,1", "10x10"),
        ("9,8,8,6,5,5,3,2,2,1^20", "9x9"),
        ("90,90,88", "3x90"),
        ("3^70,2^5", "3x75"),
    ] {
        let (outline, size): (Position, BoxSize) = (parse(outline), parse(size));
        let solved = answer::solve(&outline, &Rules::Standard, &[], &SolveOptions::default());
        let outcomes = bare(SolveOptions::default());
        let (solved, outcomes) = (solved.unwrap(), outcomes.cover(&outline, &KINDS[..1]).unwrap());
        for kind in KINDS {
            let stored = crate::support::table(&crate::support::solve(size, kind, |_| ()));
            let tables = if kind == Kind::Outcome { &*outcomes } else { &solved };
            let table = tables.table_for(&outline, kind).unwrap();
            let mut shared = 0;
            for position in diagrams(size).filter(|position| table.covers(position)) {
                assert_eq!(number(table, &position).unwrap(), number(&stored, &position).unwrap());
                shared += 1;
            }
            assert!(shared > 10_000, "{outline}: {shared}");
        }
    }
}

#[test]
fn the_command_gives_the_known_values() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("solve 30,2,1^20")[0]["grundy"], 13);
    assert_eq!(sandbox.json("solve 100,1^99")[0]["outcome"], "P");
    let found = &sandbox.json("solve 30,25,10,4,4,2,1^6 --kinds outcome")[0];
    let bites = found["winning_bites"].as_array().unwrap().iter();
    assert!(
        bites.map(|bite| json!([bite["row"], bite["col"]])).eq([json!([2, 18]), json!([5, 1])])
    );
    assert!(found["grundy"].is_null());
    let plan = sandbox.json("solve 30,2,1^20 --dry-run");
    assert_eq!(
        json!([plan[0]["kind"], plan[1]["kind"], plan[1]["diagrams"]]),
        json!(["grundy", "length", 1270])
    );
    // Past 100 million sub-positions, only the outcome is solved unasked.
    assert!(sandbox.json("solve 15x15 --dry-run").iter().map(|cost| &cost["kind"]).eq(["outcome"]));
    sandbox.write("grid.csv", "1,2\n3,4\n");
    assert_eq!(sandbox.json("solve 0 --rules weighted:grid.csv")[0]["score"], 0);
    assert!(sandbox.listing().is_empty());
}

#[test]
fn each_command_solves_what_a_table_would_answer() {
    let (tabled, empty) = (Sandbox::new(), Sandbox::new());
    let input = "13,4,2\n2,3\n3^12,1\n14x4\n12\n";
    for rules in ["standard", "skew:2", "crosses"] {
        for size in ["4x14", "14x4"] {
            tabled.ok(&format!("generate {size} --kinds outcome,grundy,length --rules {rules}"));
        }
        for command in [
            "probe 14,9,9,1 --moves",
            "probe --batch - --format csv",
            "family n,n-2,2 --for n=1..14",
            "family m,n,n --for n=1..5 --for m=1..14 --first P --format json",
            "family n,2^m --for m=1..3 --for n=2..14 --repeats --value length",
            "sum 4x13 12,1 nim:3",
            "openings 4x14",
            "openings 14x4 --format json",
            "play 3x14 --second",
        ] {
            let command = format!("{command} --rules {rules}");
            let (stored, solved) =
                (tabled.feed(&command, input), empty.feed(&format!("{command} --solve"), input));
            assert!(stored.out.lines().count() > 1, "{command}: {stored:?}");
            assert_eq!((solved.code, solved.out), (stored.code, stored.out), "{command}");
        }
    }
    assert!(empty.listing().is_empty());
}

#[test]
fn openings_are_each_rectangle_s_winning_moves_by_either_method() {
    for size in
        ["1x1", "1x9", "9x1", "2x70", "70x2", "4x30", "25x4", "6x13", "9x10"].map(parse::<BoxSize>)
    {
        let tables = bare(SolveOptions::default());
        let tables = tables.cover(&size.rectangle(), &[Kind::Outcome]).unwrap();
        for method in [Method::Stream, Method::Blocks(200)] {
            let (mut options, solved) = watched();
            options.method = Some(method);
            options.overrides = Some(SizeOverrides { section: 300, cache_bytes: 0 });
            let solver = bare(options);
            let found: Vec<_> = openings(&solver, size, &chomptb::Monitor::default())
                .unwrap()
                .map(Result::unwrap)
                .collect();
            assert_eq!(found.len() as u64, size.cells());
            for opening in found {
                let board = BoxSize::new(opening.rows, opening.cols).unwrap().rectangle();
                assert_eq!(opening.moves, tables.winning_moves(&board).unwrap(), "{board}");
            }
            // A stream leaves nothing behind.
            let streams = method == Method::Stream && size.rows().min(size.cols()) > 1;
            assert_eq!(solved.lock().unwrap().len(), 1);
            assert_eq!(
                solver.cost(&size.rectangle(), &[Kind::Outcome]).unwrap().len(),
                usize::from(streams)
            );
        }
    }
}

#[test]
fn what_cannot_fit_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.fails("solve 100000x100000", 2, "more than 2^62 sub-positions");
    sandbox.fails("solve 40000,40000 --kinds grundy", 2, "more than 65535 cells");
    sandbox.fails("solve 30x30", 1, "of memory");
    sandbox.fails("solve 18x18 --memory 1MB --dry-run", 1, "1.00 MB is allowed");
    sandbox.fails("family n^n --for n=1..30 --solve", 1, "of memory");
    sandbox.fails("family n^n --for n=1..1000 --solve", 2, "more than 2^62");
    sandbox.fails("solve 12,3 --kinds score", 2, "no score");
    sandbox.fails("solve 12,3 --threads 0", 2, "threads");
    sandbox.fails("solve 0", 2, "empty");
    let batch = sandbox.feed("probe --batch - --solve", "30x30\n12,11\n");
    assert!(batch.code == 1 && batch.out.contains("line 2: 12,11: P"), "{batch:?}");

    let mut options = SolveOptions::default();
    options.seconds = 1e-3;
    let refused = bare(options).cost(&parse("14x14"), &[]);
    assert!(matches!(refused, Err(Error::Unsolvable { excess: Excess::Time { .. }, .. })));
}

#[test]
fn a_run_of_positions_reuses_what_is_solved() {
    let runs: [fn(u32) -> Rows; 3] = [
        |n| vec![n, n, n],
        |n| [vec![n + 1], vec![1; n as usize]].concat(),
        |n| [vec![3, 2], vec![1; n as usize]].concat(),
    ];
    for rows in runs {
        let (options, solved) = watched();
        let solver = bare(options);
        for n in 1..=300 {
            let position = Position::new(rows(n)).unwrap();
            assert!(solver.cover(&position, &[Kind::Outcome]).unwrap().outcome(&position).is_ok());
        }
        let last = Domain::Inside(Position::new(rows(300)).unwrap()).diagrams().unwrap();
        let solved: Vec<u64> = solved.lock().unwrap().iter().map(|cost| cost.diagrams).collect();
        assert!(solved.len() < 30 && solved.iter().sum::<u64>() < 10 * last, "{solved:?}");
    }

    let (options, solved) = watched();
    let family = Family::new("n+2,n,2", &["n=2..200"]).unwrap();
    let (solver, monitor) = (bare(options), chomptb::Monitor::default());
    family
        .study(&solver, Question::default(), &monitor)
        .unwrap()
        .run(&monitor, |_| Ok::<_, Error>(()))
        .unwrap();
    assert!(solved.lock().unwrap().iter().map(|cost| cost.kind).eq([Kind::Grundy, Kind::Length]));
}

#[test]
fn old_solutions_make_room_for_new_ones() {
    let shapes = ["400,300,1", "60,20,9,4,1,1"].map(parse::<Position>);
    let costs = |solver: &Solver, at: usize| solver.cost(&shapes[at], &[Kind::Grundy]).unwrap();
    let mut options = SolveOptions::default();
    for is_tight in [false, true] {
        // The least memory in which either can be solved leaves none to keep the other.
        while is_tight
            && shapes.iter().all(|shape| {
                let mut less = options.clone();
                less.memory -= less.memory / 100;
                bare(less).cost(shape, &[Kind::Grundy]).is_ok()
            })
        {
            options.memory -= options.memory / 100;
        }
        let solver = bare(options.clone());
        for at in [1, 0] {
            solver.cover(&shapes[at], &[Kind::Grundy]).unwrap();
        }
        assert_eq!([costs(&solver, 0).len(), costs(&solver, 1).len()], [0, usize::from(is_tight)]);
    }
}

#[test]
fn it_reports_progress_and_can_be_stopped() {
    let (mut options, stop) = (SolveOptions::default(), Arc::new(AtomicBool::new(false)));
    let flag = stop.clone();
    options.progress = Some(Arc::new(move |progress| flag.store(progress.done > 0, Relaxed)));
    options.stop = Some(stop);
    let stopped = answer::solve(&parse("13x13"), &Rules::Standard, &[Kind::Grundy], &options);
    assert!(matches!(stopped, Err(Error::Interrupted)));
}

#[cfg(unix)]
#[test]
fn the_cost_comes_first_and_ctrl_c_ends_the_run() {
    use std::io::{BufRead, BufReader};

    let sandbox = Sandbox::new();
    let mut child = sandbox
        .command("solve 14x14 --rules crosses --threads 1 --kinds grundy,length")
        .spawn()
        .unwrap();
    let line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    crate::support::signal(&child, "INT");
    assert!(line.starts_with("solving grundy and length of 40,116,600 diagrams: about"), "{line}");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn kinds_that_nobody_asked_for_are_solved_only_if_they_are_quick() {
    let planned = |position: &str, asked: &[Kind], always: &[Kind]| {
        let mut options = SolveOptions::default();
        options.threads = Some(1);
        options.kinds = always.into();
        let costs = bare(options).cost(&parse(position), asked).unwrap();
        Vec::from_iter(costs.iter().map(|cost| cost.kind))
    };
    assert_eq!(planned("30,2,1^20", &[], &[]), [Kind::Grundy, Kind::Length]);
    assert!(!planned("9000,1^8999", &[], &[]).contains(&Kind::Grundy));
    assert_eq!(planned("9000,1^8999", &[], &[Kind::Grundy]), [Kind::Grundy]);
    assert_eq!(planned("30,2,1^20", &[], &[Kind::Outcome]), [Kind::Outcome]);
    assert_eq!(
        planned("30,2,1^20", &[Kind::Grundy], &[Kind::Length]),
        [Kind::Grundy, Kind::Length]
    );

    let sandbox = Sandbox::new();
    sandbox.ok("sum 12,3 nim:2 --solve --kinds outcome");
    sandbox.fails("sum 2,1 nim:2 --kinds outcome", 2, "--solve");
}

#[test]
fn a_thread_that_waits_for_another_to_solve_can_be_stopped() {
    let first = Solver::new(Tablebase::builtin(), SolveOptions::default());
    let mut stopped = SolveOptions::default();
    stopped.stop = Some(Arc::new(AtomicBool::new(true)));
    let waiting = first.beside(Tablebase::builtin(), stopped);
    // This runs while the solver below has the turn, which it keeps until the call is over.
    let mut options = SolveOptions::default();
    options.starting = Some(Arc::new(move |_: &[Cost]| {
        assert!(matches!(waiting.cover(&parse("13,2"), &[]), Err(Error::Interrupted)));
    }));
    first.beside(Tablebase::builtin(), options).cover(&parse("12,3"), &[]).unwrap();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_solving_batch_keeps_to_its_memory() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::new();
    let mut probe =
        sandbox.command("probe --batch - --solve --kinds grundy --memory 16MB --threads 2");
    let mut probe = probe.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(probe.stdout.take().unwrap()).lines();
    let mut peak_after = |positions: &[&str]| {
        for position in positions {
            writeln!(probe.stdin.as_mut().unwrap(), "{position}").unwrap();
            assert!(answers.next().unwrap().unwrap().contains("grundy"), "{position}");
        }
        1024 * crate::support::peak_memory(&probe)
    };
    let program = peak_after(&["12,11,9,5,3", "6x11"]);
    let peak = peak_after(&["11x14", "9x18", "8x22", "12x13", "7x27", "10x16", "6x36"]);
    assert!(peak - program < 17_600_000, "{program} grew to {peak}");
    assert!(probe.wait().unwrap().success());
}

#[test]
fn a_b_file_has_its_offset_and_no_gap() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("family n --for n=3..5 --format bfile --offset 0"), "0 2\n1 3\n2 4\n");
    assert_eq!(sandbox.ok("openings 2x2 --format bfile --offset -1"), "-1 1\n0 1\n");
    let gap =
        sandbox.run("family m,n,n --for n=50..54 --for m=1..88 --first P --format bfile --solve");
    assert!(gap.code == 1 && gap.out.lines().count() == 1 && gap.err.contains("n=51"), "{gap:?}");
    sandbox.fails("family n --for n=3..5 --offset 0", 2, "--format bfile");
}

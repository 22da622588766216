//! The search of three rows with no table, against tables and published figures.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use chomptb::answer::{SolveOptions, Solver};
use chomptb::reader::{BoxSize, Kind, Tablebase};
use chomptb::research::census::Census;
use chomptb::research::periods::{self, Tail, ThirdRow, Verdict};
use chomptb::research::{Query, openings};
use chomptb::{Error, Monitor};
use serde_json::json;

use crate::support::{Sandbox, expected, parse, published};

fn solving() -> Solver {
    Solver::new(Tablebase::builtin(), SolveOptions::default())
}

/// A solver that has only a table of this box.
fn with_table(size: BoxSize) -> Solver {
    let tables = solving().cover(&size.rectangle(), &[Kind::Outcome]).unwrap().into_owned();
    Solver::without_solving(tables)
}

fn tails(solver: &Solver, size: BoxSize) -> Vec<Tail> {
    let mut tails = Vec::new();
    periods::for_each::<Error>(solver, size, &Monitor::default(), |tail| {
        tails.push(tail);
        Ok(())
    })
    .unwrap();
    tails
}

fn third_rows(last: u32, threads: usize) -> Vec<ThirdRow> {
    let mut options = SolveOptions::default();
    options.threads = Some(threads);
    periods::third_rows(last, &options, &Monitor::default()).unwrap().map(Result::unwrap).collect()
}

#[test]
fn each_verdict_is_that_of_a_table() {
    let size = parse("3x1300");
    let by_table = tails(&with_table(size), size);
    let rows = third_rows(640, 1);
    assert_eq!(rows.len(), 641);
    for (row, tail) in rows.iter().zip(&by_table) {
        let verdict = |tail: &Tail| {
            (tail.tail.clone(), tail.kind, tail.period, tail.starts_at, tail.differences.clone())
        };
        assert_eq!(verdict(&row.proved), verdict(tail));
        let positions = tail.positions.as_ref().unwrap();
        let first = positions.first().map(|rows| rows[0]);
        assert_eq!(row.diagonal, first.unwrap_or_else(|| tail.tail[0] + tail.differences[0]));
        let end = positions.last().filter(|_| tail.kind == Verdict::Finite);
        assert_eq!(row.equal_rows, end.map(|rows| rows[1]));
    }
    for threads in [2, 3, 4, 9] {
        assert_eq!(third_rows(640, threads), rows);
    }
    for last in [0, 1, 63, 64, 255, 256] {
        assert_eq!(third_rows(last, 2), rows[..=last as usize]);
    }
}

#[test]
fn the_counts_are_the_published_ones() {
    let known = &expected("golden/three-rows.tsv")[0];
    let mut counts = BTreeMap::new();
    for row in third_rows(parse(&known["last"]), 2) {
        let name = row.proved.period.map_or("finite".into(), |period| period.to_string());
        *counts.entry(name).or_insert(0) += 1;
    }
    counts.remove("1");
    let known = known.iter().filter(|&(name, count)| name != "last" && count != "0");
    assert_eq!(counts, known.map(|(name, count)| (name.clone(), parse(count))).collect());
}

#[test]
fn solving_a_box_gives_what_its_table_does() {
    let tables = with_table(parse("3x600"));
    let solver = solving();
    let monitor = Monitor::default();
    for cols in [11, 64, 255, 256, 257, 600] {
        let size = BoxSize::new(3, cols).unwrap();
        assert_eq!(tails(&solver, size), tails(&tables, size), "{size}");
        let tail = BoxSize::new(1, cols / 2).unwrap().rectangle();
        let one = |solver| periods::of_tail(solver, size, &tail, &monitor).unwrap();
        assert_eq!(one(&solver), one(&tables), "{size}");
        let counts = |solver| {
            let census = Census::new(solver, size.into(), "", &Query::default());
            census.unwrap().records(&monitor).unwrap()
        };
        assert_eq!(counts(&solver), counts(&tables), "{size}");
        for size in [size, BoxSize::new(cols, 3).unwrap()] {
            let all = |solver: &Solver| -> Vec<_> {
                openings(solver, size, &monitor).unwrap().map(Result::unwrap).collect()
            };
            assert_eq!(all(&solver), all(&tables), "{size}");
        }
    }
}

#[test]
fn a_list_is_complete_if_a_wider_box_adds_nothing() {
    for (size, wider) in [("3x100", "3x300"), ("4x20", "4x70")] {
        let wider = tails(&solving(), parse(wider));
        let mut finite = tails(&solving(), parse(size));
        assert!(finite.iter().all(|tail| tail.kind != Verdict::Undecided || !tail.complete));
        finite.retain(|tail| tail.kind == Verdict::Finite);
        for tail in &finite {
            let whole = wider.iter().find(|other| other.tail == tail.tail).unwrap();
            assert!(whole.complete);
            assert_eq!(tail.complete, tail.positions == whole.positions, "{tail:?}");
        }
        assert!(finite.iter().any(|tail| !tail.complete));
    }
    let sandbox = Sandbox::new();
    let command = "periods 3x1000 --tail 706 --solve";
    assert_eq!(sandbox.json(command)[0]["complete"], false);
    assert!(sandbox.ok(&format!("{command} --format csv")).ends_with(",false\n"));
    assert!(sandbox.ok(command).contains("too wide for the box"));
}

#[test]
fn each_call_stops_after_its_first_report() {
    let stops = |call: &dyn Fn(&Monitor) -> Result<(), Error>| {
        let stop = AtomicBool::new(false);
        let report = |_, _| stop.store(true, Ordering::Relaxed);
        matches!(call(&Monitor::new(Some(&stop), &report)), Err(Error::Interrupted))
    };
    let options = SolveOptions::default();
    assert!(stops(&|monitor| {
        periods::third_rows(1000, &options, monitor)?.try_for_each(|row| row.map(drop))
    }));
    for size in ["3x1000", "6x12"].map(parse) {
        assert!(stops(&|monitor| periods::for_each(&solving(), size, monitor, |_| Ok(()))));
        assert!(stops(&|monitor| {
            openings(&solving(), size, monitor)?.try_for_each(|board| board.map(drop))
        }));
    }
}

#[test]
fn the_command_prints_each_format_and_refuses_what_it_cannot_do() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.json("periods --tails 3")[3],
        json!({"tail": [3], "kind": "finite", "period": null, "starts_at": null, "checked_to": 5,
            "differences": [], "complete": true, "diagonal": 6, "equal_rows": 5})
    );
    assert!(sandbox.ok("periods --tails 3").ends_with("ending at 5,5,3; diagonal 6,3,3\n"));
    assert_eq!(sandbox.ok("periods --tails 2010 --format bfile"), published("A147983").concat());
    sandbox.fails("periods --tails 4000001", 2, "4000000, the limit");
    sandbox.fails("periods --tails 100000 --memory 1MB", 1, "of memory");
    sandbox.fails("periods 3x50000 --solve --memory 100MB", 1, "of memory");
    sandbox.fails("periods 3x10 --tails 5", 2, "cannot be used with");
    sandbox.fails("periods 3x1000", 3, "--solve");
    sandbox.fails("openings 3x100000", 3, "; run `chomptb openings 3x100000 --solve` (about 4 s");
}

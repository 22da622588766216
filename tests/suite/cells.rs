//! Tables by cells: their values, their runs, and their counts.

use std::fs;
use std::sync::Arc;

use chomptb::internal::{Method, SizeOverrides};
use chomptb::reader::{Domain, Kind, Position, Rules};
use chomptb::{Options, Stage, TableReport, generate_domain};
use proptest::prelude::*;
use proptest::sample::select;

use crate::any;
use crate::cases::Cases;
use crate::resume::interrupt;
use crate::support::{
    KINDS, Sandbox, diagrams, expected, in_project, number, number_if_position, parse, published,
    solve, table,
};
use crate::twin::{Rows, Twin, is_position};

/// Every diagram of 1 to `most` cells.
pub fn partitions(most: u32) -> Vec<Rows> {
    let mut all: Vec<Rows> = vec![Vec::new()];
    let mut next = 0;
    while let Some(rows) = all.get(next).cloned() {
        let longest = (most - rows.iter().sum::<u32>()).min(*rows.last().unwrap_or(&most));
        all.extend((1..=longest).map(|len| [&rows[..], &[len]].concat()));
        next += 1;
    }
    all.split_off(1)
}

fn make(cells: u32, options: &Options) -> (Vec<u8>, TableReport) {
    let made = generate_domain(&Domain::Cells(cells), options).unwrap().tables.remove(0);
    (fs::read(&made.file).unwrap(), made)
}

fn fresh(cells: u32, rules: &Rules, kind: Kind, change: impl FnOnce(&mut Options)) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut options = sandbox.options(kind, None);
    options.rules = rules.clone();
    change(&mut options);
    make(cells, &options).0
}

/// Small sections, a cache that is soon full, and a number of threads.
fn any_squeeze(section: u64) -> impl Strategy<Value = (SizeOverrides, usize)> {
    (any::overrides(section..2 * section, select(vec![0, 1 << 16])), 1..4usize)
}

fn force(
    options: &mut Options,
    (overrides, threads): (SizeOverrides, usize),
    block_bits: Option<u32>,
) {
    options.method = block_bits.map(|bits| Method::Blocks(1 << bits));
    (options.overrides, options.threads) = (Some(overrides), Some(threads));
}

#[test]
fn every_kind_and_game_equals_the_twin_whatever_the_sections() {
    let mut cases = Cases::new();
    for (rules, most) in
        [("standard", 24), ("crosses", 16), ("bounded:1", 16), ("bounded:3", 16), ("skew:3,1", 16)]
    {
        for kind in KINDS {
            let rules: Rules = parse(rules);
            let (bytes, mut twin) = (fresh(most, &rules, kind, |_| ()), Twin::new(&rules, kind));
            let (table, mut positions) = (table(&bytes), 0);
            table.verify().unwrap();
            for rows in partitions(most) {
                let expected = is_position(&rules, &rows).then(|| twin.value(&rows));
                let found = number_if_position(&table, &Position::new(&rows[..]).unwrap());
                assert_eq!(found, expected, "{rules} {kind} of {rows:?}");
                positions += u64::from(expected.is_some());
            }
            assert_eq!(table.info().positions, positions);
            cases.check(4, (any_squeeze(150), 0..12u32), |(overrides, block_bits)| {
                let squeezed = fresh(most, &rules, kind, |o| force(o, overrides, Some(block_bits)));
                assert!(squeezed == bytes, "{rules} {kind}");
            });
        }
    }
}

#[test]
fn the_empty_diagram_is_a_position_if_nothing_is_absent() {
    let rules = Rules::Skew(Position::default());
    for kind in KINDS {
        let table = table(&fresh(9, &rules, kind, |_| ()));
        table.verify().unwrap();
        let mut twin = Twin::new(&rules, kind);
        let all = [vec![Vec::new()], partitions(9)].concat();
        for rows in &all {
            let found = number(&table, &Position::new(&rows[..]).unwrap()).unwrap();
            assert_eq!(found, twin.value(rows), "{kind} of {rows:?}");
        }
        // Whoever moves can eat the whole board, so only the empty one is lost.
        assert_eq!((table.info().positions, table.info().p_positions), (all.len() as u64, 1));
        let lost: Vec<Position> = table.p_positions().map(Result::unwrap).collect();
        assert_eq!(lost, [Position::default()]);
    }
}

#[test]
fn the_smallest_tables_have_their_values() {
    for (most, kind) in (1..5).flat_map(|most| KINDS.map(|kind| (most, kind))) {
        let (table, mut twin) = (
            table(&fresh(most, &Rules::Standard, kind, |_| ())),
            Twin::new(&Rules::Standard, kind),
        );
        table.verify().unwrap();
        for rows in partitions(most) {
            assert_eq!(
                number(&table, &Position::new(&rows[..]).unwrap()).unwrap(),
                twin.value(&rows)
            );
        }
    }
}

/// At this size a layer crosses several of the cache's chunks.
#[test]
fn larger_tables_equal_those_of_boxes() {
    let mut cases = Cases::new();
    for kind in KINDS {
        let bytes = fresh(48, &Rules::Standard, kind, |_| ());
        cases.check(3, any_squeeze(20_000), |overrides| {
            let squeezed = fresh(48, &Rules::Standard, kind, |o| force(o, overrides, Some(16)));
            assert!(squeezed == bytes, "{kind}");
        });
        let by_cells = table(&bytes);
        for size in ["3x46", "5x20", "9x9"].map(parse) {
            let by_box = table(&solve(size, kind, |_| ()));
            for position in diagrams(size).filter(|position| (1..=48).contains(&position.cells())) {
                let expected = number(&by_box, &position).unwrap();
                for position in [position.conjugate(), position] {
                    assert_eq!(
                        number(&by_cells, &position).unwrap(),
                        expected,
                        "{kind} {position}"
                    );
                }
            }
        }
    }
}

#[test]
fn stopped_runs_resume_and_smaller_tables_grow_into_the_same_bytes() {
    let mut cases = Cases::new();
    for (rules, most) in [("standard", 38), ("crosses", 28)] {
        for kind in KINDS {
            let stops = [0.3..0.5, 0.7..0.8].map(|share| (share, any_squeeze(2000)));
            cases.check(2, stops, |stops: [(f64, _); 2]| {
                let (sandbox, rules) = (Sandbox::new(), parse::<Rules>(rules));
                let (mut options, whole) =
                    (sandbox.options(kind, None), fresh(most, &rules, kind, |_| ()));
                options.rules = rules;
                for (share, overrides) in stops {
                    let mut options = options.clone();
                    force(&mut options, overrides, None);
                    interrupt(Domain::Cells(most), &options, Stage::Solving, share);
                }
                let (resumed, report) = make(most, &options);
                assert!(resumed == whole && report.resumed > report.info.positions / 2, "{kind}");

                fs::remove_file(report.file).unwrap();
                let smaller = make(most - 3, &options).1;
                // The first report comes before any solving, so it shows what is skipped.
                let first = Arc::new(std::sync::OnceLock::new());
                let seen = first.clone();
                options.progress = Some(Arc::new(move |progress| _ = seen.set(progress.done)));
                let (grown, report) = make(most, &options);
                assert!(grown == whole && report.grown_from == Some(smaller.file), "{kind}");
                assert_eq!(first.get(), Some(&(smaller.info.positions + 1)));
            });
        }
    }
}

#[test]
fn killed_runs_resume_into_the_same_bytes() {
    let sandbox = Sandbox::new();
    let command = "generate cells:52 --kinds grundy --section-limit 30000 --block-limit 60000";
    for millis in [25, 110, 45, 85, 65] {
        let mut run = sandbox.command(command).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(millis));
        run.kill().unwrap();
        run.wait().unwrap();
    }
    sandbox.ok("generate cells:52 --kinds grundy");
    let whole = fresh(52, &Rules::Standard, Kind::Grundy, |_| ());
    assert!(sandbox.read("tables/cells-52.grundy.chomp") == whole);
    assert_eq!(sandbox.listing().len(), 1);
}

#[test]
fn what_cannot_be_made_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.txt", "1,2\n3,4");
    sandbox.fails("generate cells:100000", 2, "more than 2^62 diagrams");
    sandbox.fails("generate cells:99999999999", 2, "cells:N");
    sandbox.fails("generate cells:0", 2, "no position");
    sandbox.fails("generate cells:300 --kinds grundy", 2, "limit for grundy is 255");
    sandbox.fails("generate cells:340 --kinds outcome", 1, "would fit");
    sandbox.fails("generate cells:20 --half", 2, "only a box");
    sandbox.fails("generate cells:3 --rules skew:3,1", 2, "holds no position");
    sandbox.fails("generate cells:2 --rules weighted:weights.txt", 2, "weighted");
    sandbox.fails("census cells:20", 3, "cells:20");
    sandbox.fails("census cells:5 --by box", 2, "by cells");
    sandbox.fails("census cells:5 --by grundy,length,cells", 2, "two different");
    sandbox.fails("census cells:5 --winning-moves 3..1", 2, "rising range");
    assert!(sandbox.listing().is_empty());
}

#[test]
fn the_dry_run_gives_about_the_size() {
    let sandbox = Sandbox::new();
    for flags in ["cells:45 --codec packed", "cells:55", "cells:30 --rules crosses"] {
        let command = format!("generate {flags} --kinds outcome,grundy,length --force");
        let said = sandbox.json(&format!("{command} --dry-run"));
        for (said, made) in said.iter().zip(sandbox.json(&command)) {
            let ratio = said["bytes"].as_f64().unwrap() / made["bytes"].as_f64().unwrap();
            assert!((0.8..1.3).contains(&ratio), "{said} {made}");
            assert_eq!(said["positions"], made["positions"]);
        }
    }
}

#[test]
fn the_counts_are_the_published_ones() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate cells:80 --kinds outcome");
    sandbox.ok("generate cells:69 --kinds grundy");
    let (counted, golden) = (sandbox.json("census cells:80"), expected("golden/cells.tsv"));
    assert_eq!(counted.len(), golden.len());
    for (counted, golden) in counted.iter().zip(golden) {
        golden.iter().for_each(|(column, value)| assert_eq!(&counted[column].to_string(), value));
    }
    for (source, flags) in [
        ("A112470", "cells:56"),
        ("A112471", "cells:40 --outcome N"),
        ("A112472", "cells:40 --winning-moves 1"),
        ("A112473", "cells:40 --winning-moves 2.."),
        ("A284686", "cells:46 --by cells,winning-moves"),
        ("A284687", "cells:55 --grundy 1"),
        ("A284688", "cells:55 --grundy 2"),
        ("A284689", "cells:56 --grundy 3"),
        ("A284784", "cells:65 --grundy 10"),
        ("A284965", "cells:69 --grundy 1 --self-conjugate"),
        ("A401278", "cells:13 --by cells,grundy"),
    ] {
        let bfile = published(source).concat();
        assert_eq!(sandbox.ok(&format!("census {flags} --format bfile")), bfile, "{source}");
    }

    // The stored results go further, and start with these.
    for (file, flags) in [
        ("cells", "cells:80"),
        ("cells-grundy", "cells:69 --by cells,grundy"),
        ("cells-winning-moves", "cells:60 --by cells,winning-moves"),
    ] {
        let stored = fs::read_to_string(in_project(&format!("data/{file}.csv"))).unwrap();
        let counted = sandbox.ok(&format!("census {flags} --format csv"));
        assert!(
            stored.starts_with(&counted.replace(",complete", "").replace(",true", "")),
            "{file}"
        );
    }
}

//! Exports under every rules, against the definition.

use std::collections::{BTreeSet, HashMap};

use chomptb::Monitor;
use chomptb::answer::Solver;
use chomptb::reader::{Kind, Move, Position, Rules};
use chomptb::research::Query;
use chomptb::research::export::{Export, ExportOptions, Format};

use crate::support::{Sandbox, diagrams, parse};
use crate::twin::{Twin, is_position};

fn records(csv: &str) -> Vec<HashMap<&str, &str>> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let names = lines.next().unwrap();
    lines.map(|cells| names.clone().zip(cells).collect()).collect()
}

#[test]
fn every_game_exports_its_positions_with_their_values_and_winning_moves() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.csv", "1,-2,3,0\n4,5,-6,1\n2,2,7,-1\n");
    let weighted = format!("weighted:{}", sandbox.path("weights.csv").display());
    for name in ["standard", "bounded:2", "skew:3,1", "crosses", &weighted] {
        let rules = Rules::load(name).unwrap();
        let kind = if name == weighted { Kind::Score } else { Kind::Grundy };
        sandbox.ok(&format!("generate 3x4 --rules {name}"));
        let (csv, tables) =
            (sandbox.ok(&format!("export 3x4 --rules {name}")), sandbox.open(rules.clone()));
        let positions: Vec<Position> =
            diagrams(parse("3x4")).filter(|p| is_position(&rules, p.rows())).collect();
        let (records, mut twin) = (records(&csv), Twin::new(&rules, kind));
        assert_eq!(records.len(), positions.len(), "{name}");
        for (record, position) in records.iter().zip(&positions) {
            assert_eq!(
                &Position::new(["r1", "r2", "r3"].map(|row| parse(record[row]))).unwrap(),
                position
            );
            assert_eq!(parse::<i64>(record[&*kind.to_string()]), twin.value(position.rows()));
            let column = |(action, _)| match action {
                Move::Bite(bite) => format!("w{}_{}", bite.row, bite.col),
                Move::DeleteRow(row) => format!("delete_row{row}"),
                Move::DeleteColumn(col) => format!("delete_col{col}"),
                _ => unreachable!(),
            };
            let marked =
                record.iter().filter(|&(name, &cell)| name.starts_with(['w', 'd']) && cell == "1");
            assert_eq!(
                BTreeSet::from_iter(marked.map(|(name, _)| name.to_string())),
                tables.winning_moves(position).unwrap().into_iter().map(column).collect()
            );
        }
        let whole = format!("export 3x4 --rules {name} --sample {}", positions.len());
        assert_eq!(
            BTreeSet::from_iter(sandbox.ok(&whole).lines()),
            csv.lines().collect(),
            "{name}"
        );
    }
    sandbox.fails(&format!("export 3x4 --rules {weighted} --sample 2 --balanced"), 2, "no P-pos");

    let all = sandbox.ok("export 3x4 --rules skew:3,1");
    let balanced = sandbox.ok("export 3x4 --rules skew:3,1 --sample 7 --balanced");
    assert!(balanced.lines().all(|line| all.contains(line)));
    assert_eq!(BTreeSet::from_iter(balanced.lines()).len(), 8);
    assert_eq!(balanced.matches('P').count(), 3);
}

#[test]
fn samples_and_shuffled_exports_are_in_a_seeded_random_order() {
    let sandbox = Sandbox::new();
    // Half of the box's positions are as wide as it. In rank order, they all come last.
    let wide_in_first =
        |csv: &str| records(csv)[..400].iter().filter(|record| record["r1"] == "6").count();
    let ordered = sandbox.ok("export 6x6");
    assert_eq!(wide_in_first(&ordered), 0);
    for command in ["export 6x6 --sample 600 --seed 3", "export 6x6 --shuffle"] {
        let shuffled = sandbox.ok(command);
        assert_eq!(shuffled, sandbox.ok(command));
        assert!((150..250).contains(&wide_in_first(&shuffled)));
    }
    let shuffled = sandbox.ok("export 6x6 --shuffle");
    assert_eq!(BTreeSet::from_iter(ordered.lines()), BTreeSet::from_iter(shuffled.lines()));
}

/// The position of a record.
fn position(record: &HashMap<&str, &str>) -> Position {
    let rows = (1..).map_while(|row| record.get(&*format!("r{row}")));
    Position::new(rows.map(|len| parse(len)).collect::<Vec<u32>>()).unwrap()
}

#[test]
fn a_split_depends_only_on_the_seed_and_the_position_either_way_up() {
    let sandbox = Sandbox::new();
    let parts = |flags: &str| -> HashMap<Position, usize> {
        let csv = sandbox.ok(&format!("export {flags}"));
        records(&csv).iter().map(|record| (position(record), parse(record["split"]))).collect()
    };
    let all = parts("7x7 --split 70,20,10 --seed 5");
    assert!(all.iter().all(|(position, part)| all[&position.conjugate()] == *part));
    for (part, share) in [0.7, 0.2, 0.1].into_iter().enumerate() {
        let found = all.values().filter(|&&own| own == part).count() as f64 / all.len() as f64;
        assert!((found - share).abs() < 0.04, "{part}: {found}");
    }
    for flags in ["5x7 --sample 80 --balanced", "cells:7", "7x6 --cells 1..20 --sample 50"] {
        let some = parts(&format!("{flags} --split 70,20,10 --seed 5"));
        assert!(some.len() > 40 && some.iter().all(|(position, part)| all[position] == *part));
    }
    assert!(parts("4x4 --split 70,20,10").iter().any(|(position, part)| all[position] != *part));
    sandbox.fails("export 2x2 --split 80", 2, "two or three shares");
}

#[test]
fn the_best_moves_are_the_fastest_wins_or_the_slowest_losses() {
    let sandbox = Sandbox::new();
    for name in ["standard", "crosses", "skew:2"] {
        let rules: Rules = parse(name);
        let mut twin = Twin::new(&rules, Kind::Length);
        let csv = sandbox.ok(&format!("export 4x5 --best --solve --rules {name}"));
        for record in records(&csv) {
            let moves = rules.moves(&position(&record)).unwrap();
            let lengths: Vec<i64> = moves.iter().map(|(_, left)| twin.value(left.rows())).collect();
            let fastest_win = lengths.iter().filter(|&length| length % 2 == 0).min();
            let best = fastest_win.or(lengths.iter().max());
            let column = |action| match action {
                Move::Bite(bite) => format!("best{}_{}", bite.row, bite.col),
                Move::DeleteRow(row) => format!("best_delete_row{row}"),
                Move::DeleteColumn(col) => format!("best_delete_col{col}"),
                _ => unreachable!(),
            };
            let expected = moves.iter().zip(&lengths).filter(|&(_, length)| Some(length) == best);
            let marked =
                record.iter().filter(|&(name, &cell)| name.starts_with("best") && cell == "1");
            assert_eq!(
                BTreeSet::from_iter(marked.map(|(name, _)| name.to_string())),
                expected.map(|((action, _), _)| column(*action)).collect()
            );
        }
    }
    sandbox.fails("export 3x11 --best", 3, "--kinds length");
}

#[test]
fn the_size_of_an_export_is_known_before_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.csv", "1,0,0\n0,1,0\n");
    let weighted = format!("weighted:{}", sandbox.path("weights.csv").display());
    for name in ["standard", "crosses", &weighted] {
        sandbox.ok(&format!("generate 2x3 --rules {name}"));
        let solver = Solver::without_solving(sandbox.open(Rules::load(name).unwrap()));
        let monitor = Monitor::default();
        let mut options = ExportOptions::default();
        options.split = vec![1, 1];
        let export =
            Export::new(&solver, parse("2x3"), &Query::default(), &options, &monitor).unwrap();
        for format in [Format::Npy, Format::Csv] {
            let mut pieces = Vec::new();
            let keep = |piece: &[u8]| {
                pieces.push(piece.to_vec());
                Ok::<_, chomptb::Error>(())
            };
            export.write(format, &monitor, keep).unwrap();
            let body = pieces.into_iter().skip(1).flatten();
            let body = body.filter(|&byte| format == Format::Npy || byte != b'-');
            assert_eq!(export.least_bytes(format), body.count() as u64, "{name} {format:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_export_that_no_disk_holds_is_refused_with_a_sample_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 2x100000 --kinds outcome");
    for (output, size, each) in
        [("-o all.npy", "1.00 PB", 200_009), ("> all.csv", "2.00 PB", 400_006)]
    {
        // The limit keeps a fault from filling the disk.
        let script = format!("ulimit -f 100; chomptb export 2x100000 {output}");
        let ran = crate::support::Ran::of(sandbox.program("sh").args(["-c", &script]));
        assert!(ran.code == 1 && ran.err.contains(&format!("needs {size} or more")), "{ran:?}");
        let advised = ran.err.split("`--sample ").nth(1).unwrap().split('`').next().unwrap();
        assert!(
            parse::<u64>(advised) * each < fs4::available_space(sandbox.path("tables")).unwrap()
        );
    }
    assert!(!sandbox.path("all.npy").exists());
}

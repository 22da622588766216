//! Exports under every rules, against the definition.

use std::collections::{BTreeSet, HashMap};

use chomptb::reader::{Kind, Move, Position, Rules};
use chomptb::research::QUIET;
use chomptb::research::export::{Export, Format};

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
        assert_eq!(sandbox.ok(&whole), csv, "{name}");
    }
    sandbox.fails(&format!("export 3x4 --rules {weighted} --sample 2 --balanced"), 2, "no P-pos");

    let all = sandbox.ok("export 3x4 --rules skew:3,1");
    let balanced = sandbox.ok("export 3x4 --rules skew:3,1 --sample 7 --balanced");
    assert!(balanced.lines().all(|line| all.contains(line)));
    assert_eq!(BTreeSet::from_iter(balanced.lines()).len(), 8);
    assert_eq!(balanced.matches('P').count(), 3);
}

#[test]
fn a_shuffled_sample_has_the_same_positions_in_a_seeded_order() {
    let sandbox = Sandbox::new();
    let command = "export 8x8 --sample 1000 --seed 3";
    let (ordered, shuffled) = (sandbox.ok(command), sandbox.ok(&format!("{command} --shuffle")));
    assert_eq!(shuffled, sandbox.ok(&format!("{command} --shuffle")));
    assert_eq!(BTreeSet::from_iter(ordered.lines()), BTreeSet::from_iter(shuffled.lines()));
    // Half of the box's positions are as wide as it. In rank order, they all come last.
    let wide_in_first =
        |csv| records(csv)[..400].iter().filter(|record| record["r1"] == "8").count();
    assert_eq!(wide_in_first(&ordered), 0);
    assert!((150..250).contains(&wide_in_first(&shuffled)));
}

#[test]
fn the_size_of_an_export_is_known_before_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.csv", "1,0,0\n0,1,0\n");
    let weighted = format!("weighted:{}", sandbox.path("weights.csv").display());
    for name in ["standard", "crosses", &weighted] {
        sandbox.ok(&format!("generate 2x3 --rules {name}"));
        let tables = sandbox.open(Rules::load(name).unwrap());
        let export = Export::all(&tables, parse("2x3")).unwrap();
        for format in [Format::Npy, Format::Csv] {
            let body = export.encode(format, QUIET).skip(1).flat_map(Result::unwrap);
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

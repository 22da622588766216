//! Every field and pair of filters of `list`, `census` and `export`, against the definition.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use chomptb::answer::{SolveOptions, Solver};
use chomptb::reader::{Domain, Kind, Position, Rules, Tablebase};
use chomptb::research::census::Census;
use chomptb::research::export::{Export, ExportOptions, Format};
use chomptb::research::family::{Family, Question};
use chomptb::research::list::List;
use chomptb::research::{Query, verify};
use chomptb::{Error, Monitor};
use serde_json::{Value, json};

use crate::cells::partitions;
use crate::naive::holds;
use crate::support::{KINDS, Sandbox, parse};
use crate::twin::{Rows, Twin, followers, is_position};

const FIELDS: [&str; 6] = ["cells", "corners", "durfee", "grundy", "length", "winning_moves"];

/// A position, and its fields by name.
struct Known {
    rows: Rows,
    fields: BTreeMap<&'static str, i64>,
}

/// Every position of a region in its order, from the definitions.
fn know(rules: &Rules, region: &Domain) -> Vec<Known> {
    let [mut outcome, mut grundy, mut length] = KINDS.map(|kind| Twin::new(rules, kind));
    let mut all = partitions(region.cells() as u32);
    all.retain(|rows| {
        is_position(rules, rows) && holds(region, &Position::new(&rows[..]).unwrap())
    });
    all.sort();
    if let Domain::Cells(_) = region {
        all.sort_by_key(|rows| rows.iter().sum::<u32>());
    }
    let know = |rows: Rows| {
        let wins = followers(rules, &rows).iter().filter(|left| outcome.value(left) == 0).count();
        let square = (1..=rows.len()).filter(|&side| rows[side - 1] as usize >= side).max();
        let numbers = [
            rows.iter().sum::<u32>().into(),
            BTreeSet::from_iter(&rows).len() as i64,
            square.unwrap() as i64,
            grundy.value(&rows),
            length.value(&rows),
            wins as i64,
        ];
        Known { fields: FIELDS.into_iter().zip(numbers).collect(), rows }
    };
    all.into_iter().map(know).collect()
}

type Filter = (&'static str, &'static str, fn(&Known) -> bool);

/// The extremes come last, as they apply to what the others keep.
const FILTERS: [Filter; 19] = [
    ("outcome", "P", |known| known.fields["grundy"] == 0),
    ("outcome", "n", |known| known.fields["grundy"] > 0),
    ("grundy", "0", |known| known.fields["grundy"] == 0),
    ("grundy", "2..5", |known| (2..=5).contains(&known.fields["grundy"])),
    ("length", "6..", |known| known.fields["length"] >= 6),
    ("winning-moves", "0", |known| known.fields["winning_moves"] == 0),
    ("winning-moves", "2..", |known| known.fields["winning_moves"] >= 2),
    ("cells", "7..10", |known| (7..=10).contains(&known.fields["cells"])),
    ("corners", "3", |known| known.fields["corners"] == 3),
    ("durfee", "..2", |known| known.fields["durfee"] <= 2),
    ("tail", "2,1", |known| known.rows.get(2..) == Some(&[2, 1])),
    ("equal", "2,3", |known| known.rows.get(1) == known.rows.get(2)),
    ("self-conjugate", "true", |known| {
        Position::new(&known.rows[..]).unwrap().conjugate().rows() == known.rows
    }),
    ("distinct", "true", |known| known.fields["corners"] == known.rows.len() as i64),
    ("max", "length", |_| true),
    ("max", "winning_moves", |_| true),
    ("max", "cells", |_| true),
    ("min", "grundy", |_| true),
    ("min", "corners", |_| true),
];

fn kept<'a>(all: impl Iterator<Item = &'a Known>, filters: &[Filter]) -> Vec<&'a Known> {
    let mut kept: Vec<&Known> = all.collect();
    for &(name, text, keep) in filters {
        let values = kept.iter().map(|known| known.fields.get(text).copied());
        let extreme = if name == "max" { values.max() } else { values.min() }.flatten();
        kept.retain(|known| keep(known) && known.fields.get(text).copied() == extreme);
    }
    kept
}

/// A region, with its tables and all that is known of it.
struct Case {
    solver: Solver,
    region: Domain,
    all: Vec<Known>,
}

impl Case {
    /// `turn` chooses what the census is by.
    fn check(&self, filters: &[Filter], turn: usize) {
        let mut query = Query::default();
        filters.iter().for_each(|(name, text, _)| query.set(name, text).unwrap());
        let about = format!("{} {} {query:?}", self.region, self.solver.tables().rules());
        let all = kept(self.all.iter(), filters);
        let names_play = filters.iter().any(|(name, text, _)| {
            ["outcome", "grundy", "length", "winning"]
                .iter()
                .any(|play| format!("{name}{text}").contains(play))
        });
        let lost = || kept(self.all.iter().filter(|known| known.fields["grundy"] == 0), filters);
        self.check_list(&query, &if names_play { all.clone() } else { lost() }, &about);
        self.check_census(&query, &all, &[FIELDS[turn % 6], FIELDS[turn / 6 % 6]], &about);
        self.check_census(&query, &all, &["cells"], &about);
        if let Domain::Box(_) = self.region {
            self.check_census(&query, &all, &["box"], &about);
        }
        if turn.is_multiple_of(8) {
            self.check_export(&query, &all, &about);
        }
    }

    fn check_list(&self, query: &Query, kept: &[&Known], about: &str) {
        let monitor = Monitor::default();
        let list = List::new(&self.solver, self.region.clone(), query, &monitor).unwrap();
        let mut found = Vec::new();
        let keep = |rows: &[u32], values: &[i64]| {
            found.push((Position::new(rows)?.rows().to_vec(), values.to_vec()));
            Ok::<_, Error>(())
        };
        list.for_each(&monitor, keep).unwrap();
        let values = |known: &Known| {
            Vec::from_iter(list.columns()[1..].iter().map(|field| known.fields[&**field]))
        };
        let expected = kept.iter().map(|known| (known.rows.clone(), values(known)));
        assert_eq!(found, Vec::from_iter(expected), "{about}");
    }

    fn check_census(&self, query: &Query, kept: &[&Known], by: &[&str], about: &str) {
        let monitor = Monitor::default();
        let mut keys = by.to_vec();
        keys.dedup();
        let census =
            Census::new(&self.solver, self.region.clone(), &keys.join(","), query).unwrap();
        let mut total = 0;
        for count in census.records(&monitor).unwrap() {
            let number = |name: &str| count.key[name].as_i64().unwrap();
            let counted = kept.iter().filter(|known| match by {
                ["box"] => {
                    known.rows.len() as i64 <= number("rows")
                        && i64::from(known.rows[0]) <= number("cols")
                }
                _ => by.iter().all(|name| known.fields[name] == number(name)),
            });
            let lost = counted.clone().filter(|known| known.fields["grundy"] == 0).count() as u64;
            assert_eq!(count.positions, counted.count() as u64, "{about} {count:?}");
            assert!(count.p_positions.is_none_or(|found| found == lost), "{about} {count:?}");
            assert_eq!(count.complete.is_some(), by.contains(&"cells"));
            total = count.positions + if by == ["box"] { 0 } else { total };
        }
        assert_eq!(total, kept.len() as u64, "{about} {by:?}");
    }

    fn check_export(&self, query: &Query, kept: &[&Known], about: &str) {
        let monitor = Monitor::default();
        let exported = |options: &ExportOptions| {
            let export =
                Export::new(&self.solver, self.region.clone(), query, options, &monitor).unwrap();
            let mut csv = String::new();
            let keep = |bytes: &[u8]| {
                csv += str::from_utf8(bytes).unwrap();
                Ok::<_, Error>(())
            };
            export.write(Format::Csv, &monitor, keep).unwrap();
            let height = self.region.extent().0 as usize;
            let rows = |line: &str| {
                line.split(',').take(height).map(parse).filter(|&len| len > 0).collect()
            };
            csv.lines().skip(1).map(rows).collect::<Vec<Rows>>()
        };
        let mut options = ExportOptions::default();
        assert!(exported(&options).iter().eq(kept.iter().map(|known| &known.rows)), "{about}");

        let lost = kept.iter().filter(|known| known.fields["grundy"] == 0).count();
        let each = lost.min(kept.len() - lost);
        if each > 0 {
            options.sample = Some(2 * each as u64);
            options.balanced = true;
            let sample = BTreeSet::from_iter(exported(&options));
            let chosen = kept.iter().filter(|known| sample.contains(&known.rows));
            assert_eq!(chosen.clone().count(), 2 * each, "{about}");
            assert_eq!(chosen.filter(|known| known.fields["grundy"] == 0).count(), each, "{about}");
        }
    }
}

fn check_every_pair(rules: &str, region: &str, tables: &[&str]) {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("tables")).unwrap();
    for table in tables {
        sandbox.ok(&format!("generate {table} --rules {rules}"));
    }
    let rules: Rules = parse(rules);
    // The built-in tables are left out, so that only these answer.
    let mut own = Tablebase::new(rules.clone());
    sandbox.open(rules.clone()).added_tables().for_each(|table| own.add(table.clone()).unwrap());
    let solver = match tables {
        [] => Solver::new(own, SolveOptions::default()),
        _ => Solver::without_solving(own),
    };
    let region = parse(region);
    let case = Case { all: know(&rules, &region), solver, region };
    (0..36).for_each(|turn| case.check(&[], turn));
    let mut turn = 0;
    for (index, &first) in FILTERS.iter().enumerate() {
        case.check(&[first], 8 * index);
        for &second in FILTERS[index..].iter().filter(|second| second.0 != first.0) {
            turn += 1;
            case.check(&[first, second], turn);
        }
    }
}

const ALL: &str = "--kinds outcome,grundy,length";

#[test]
fn pairs_of_filters_hold_in_full_tables() {
    check_every_pair("standard", "4x5", &[&format!("4x6 {ALL}")]);
    check_every_pair("standard", "5x4", &["4x5 --kinds grundy", "6x6 --kinds length"]);
}

#[test]
fn pairs_of_filters_hold_in_half_tables() {
    check_every_pair("standard", "5x5", &[&format!("5x5 --half {ALL}")]);
    check_every_pair(
        "standard",
        "6x3",
        &["4x6 --half --kinds outcome,length", "6x6 --kinds grundy"],
    );
}

#[test]
fn pairs_of_filters_hold_by_cells() {
    check_every_pair("standard", "cells:11", &[&format!("cells:12 {ALL}")]);
    check_every_pair("skew:2", "cells:10", &[&format!("cells:10 {ALL}")]);
}

#[test]
fn pairs_of_filters_hold_in_variants_and_when_solved() {
    check_every_pair("crosses", "4x4", &[&format!("4x4 --half {ALL}")]);
    check_every_pair("skew:3,1", "4x5", &[&format!("4x5 {ALL}")]);
    check_every_pair("standard", "inside:6,4,4,2,1", &[]);
    check_every_pair("bounded:3", "cells:8", &[]);
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("census cells:50 --solve --format bfile").ends_with("\n50 4976\n"));
    sandbox.fails("census cells:300 --by grundy --solve", 1, "grundy of cells:300");
}

#[test]
fn scores_are_a_field_under_weighted_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("w.csv", "1,-2,3\n4,5,-6\n");
    let rules = Rules::load(&format!("weighted:{}", sandbox.path("w.csv").display())).unwrap();
    let mut twin = Twin::new(&rules, Kind::Score);
    let all = crate::support::diagrams(parse("2x3"));
    let all: Vec<Value> =
        all.map(|p| json!({"position": p.rows(), "score": twin.value(p.rows())})).collect();
    let list =
        |flags: &str| sandbox.json(&format!("list 2x3 --rules weighted:w.csv --solve {flags}"));
    let score = |record: &Value| record["score"].as_i64().unwrap();
    let least = all.iter().map(score).min().unwrap();
    assert!(list("--score -99..0").iter().eq(all.iter().filter(|record| score(record) <= 0)));
    assert!(list("--min score").iter().eq(all.iter().filter(|record| score(record) == least)));
}

#[test]
fn the_extremes_of_larger_boxes_are_the_known_ones() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate 12x12 --kinds outcome");
    let most = sandbox.json("list 12x12 --max winning-moves");
    let tables = sandbox.open(Rules::Standard);
    assert_eq!(most.len(), 2);
    for record in most {
        let rows: Rows = serde_json::from_value(record["position"].clone()).unwrap();
        assert_eq!(tables.winning_bites(&Position::new(rows).unwrap()).unwrap().len(), 7);
        assert_eq!(record["winning_moves"], 7);
    }
    let counts = sandbox.ok("census 11x11 --by winning-moves --format csv");
    assert!(counts.ends_with("\n6,22\n"), "{counts}");
    // More positions than are remembered share this extreme.
    assert_eq!(sandbox.ok("census 10x10 --max outcome"), sandbox.ok("census 10x10 --outcome N"));
}

#[test]
fn bad_queries_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.fails("list 3x3 --cells 2..x", 2, "rising range");
    sandbox.fails("list 3x3 --max size", 2, "no field");
    sandbox.fails("list 3x3 --score 1", 2, "no score");
    sandbox.fails("export 3x3 --equal 0,1", 2, "no row 0");
    sandbox.fails("census 3x3 --by durfee,corners --format bfile", 2, "no sequence");
    assert_eq!(sandbox.ok("list cells:5 --cells 6.. --max length"), "");
}

#[test]
fn long_calls_report_progress_and_stop() {
    let solver = Solver::without_solving(Tablebase::builtin());
    let query = Query::default();
    let square = || parse::<Domain>("10x10");
    let family = Family::new("a,b,c", &["a=1..10", "b=0..a", "c=0..b"]).unwrap();
    let table = solver.tables().tables().next().unwrap();
    let by = "winning-moves";
    type Call<'a> = &'a dyn Fn(&Monitor) -> Result<(), Error>;
    let calls: [Call; 5] = [
        &|monitor| List::new(&solver, square(), &query, monitor)?.for_each(monitor, |_, _| Ok(())),
        &|monitor| Census::new(&solver, square(), by, &query)?.records(monitor).map(drop),
        &|monitor| {
            let export =
                Export::new(&solver, square(), &query, &ExportOptions::default(), monitor)?;
            export.write(Format::Npy, monitor, |_| Ok(()))
        },
        &|monitor| {
            family.study(&solver, Question::default(), monitor)?.run(monitor, |_| Ok(())).map(drop)
        },
        &|monitor| verify::check(table, verify::Depth::All, monitor).map(drop),
    ];
    for call in calls {
        let stop = AtomicBool::new(false);
        let report = |done, total| {
            assert!(done <= total);
            stop.store(true, Relaxed);
        };
        assert!(matches!(call(&Monitor::new(Some(&stop), &report)), Err(Error::Interrupted)));
    }
}

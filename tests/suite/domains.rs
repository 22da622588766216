//! Tables of half a box, by cells and inside a diagram give what full tables give.

use chomptb::reader::walk::{Cursor, Limits, Scan, View, Want};
use chomptb::reader::{BoxSize, Codec, Domain, ErrorKind, Kind, Outcome, Position, Rank, Rules};
use chomptb::reader::{Table, Tablebase};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;

use crate::cases::Cases;
use crate::naive::{altered, diagrams_of, table_of};
use crate::support::{KINDS, Sandbox, diagrams, number, parse, solve, table};
use crate::twin::Twin;

const SYMMETRIC: [&str; 4] = ["standard", "bounded:3", "skew:2,1", "crosses"];

fn full(size: &str, rules: &str, kind: Kind) -> Table {
    let codec = if kind == Kind::Length { Codec::Packed } else { Codec::Zstd };
    table(&solve(parse(size), kind, |o| (o.rules, o.codec) = (parse(rules), Some(codec))))
}

fn alone(table: &Table) -> Tablebase {
    let mut tables = Tablebase::new(table.info().rules.clone());
    tables.add(table.clone()).unwrap();
    tables
}

/// A result, with an error as its message.
fn shown<T>(result: chomptb::reader::Result<T>) -> Result<T, String> {
    result.map_err(|error| error.to_string())
}

#[test]
fn a_half_table_answers_as_the_full_one_does() {
    let standard = ["1x1", "1x5", "2x2", "3x11", "6x7", "7x7"].map(|size| (size, "standard"));
    let variants = SYMMETRIC[1..].iter().flat_map(|&rules| [("5x5", rules), ("4x6", rules)]);
    for ((size, rules), kind) in
        standard.into_iter().chain(variants).flat_map(|case| KINDS.map(|kind| (case, kind)))
    {
        let full = full(size, rules, kind);
        let (half, size) = (table(&table_of(&format!("half:{size}"), &full)), full.index().size());
        half.verify().unwrap();
        let totals = |table: &Table| {
            let info = table.info();
            (
                info.domain.box_size(),
                info.positions,
                info.p_positions,
                info.min_value,
                info.max_value,
            )
        };
        assert_eq!((totals(&half), half.info().format_version), (totals(&full), 2));
        assert!(
            half.p_ranks(size).unwrap().map(shown).eq(full.p_ranks(size).unwrap().map(shown)),
            "{size} {rules} {kind}"
        );
        assert!(half.p_positions().map(shown).eq(full.p_positions().map(shown)));

        let (halves, fulls) = (alone(&half), alone(&full));
        let around = BoxSize::new(size.rows() + 1, size.cols()).unwrap();
        for asked in [size, size.transposed(), around] {
            let mut covered = (Vec::new(), Vec::new());
            for (rank, position) in (0..).map(Rank).zip(diagrams(asked)) {
                assert_eq!(shown(number(&half, &position)), shown(number(&full, &position)));
                let by_rank = |tables: &Tablebase| shown(tables.get_at::<Outcome>(asked, rank));
                assert_eq!(by_rank(&halves), by_rank(&fulls));
                let wins = |tables: &Tablebase| shown(tables.winning_moves(&position));
                assert_eq!(wins(&halves), wins(&fulls), "{position}");
                assert_eq!(half.covers(&position), full.covers(&position));
                if full.covers(&position) {
                    covered.0.push(rank);
                    covered.1.push(position);
                }
            }
            let expected: Vec<Outcome> = full.get_many(&covered.1).unwrap();
            assert_eq!(halves.get_many_at::<Outcome>(asked, &covered.0).unwrap(), expected);
            assert_eq!(halves.get_many::<Outcome>(&covered.1).unwrap(), expected);
        }
    }
}

#[test]
fn tables_by_cells_and_inside_a_diagram_answer_what_they_hold() {
    let weights = Rules::Weighted(parse(&"3,-1,4,1,-5,9,2,6\n".repeat(8)));
    let scores = table(&solve(parse("8x8"), Kind::Score, |o| o.rules = weights.clone()));
    let games = [("standard", Kind::Outcome), ("standard", Kind::Grundy), ("skew:2", Kind::Length)];
    for full in games.map(|(rules, kind)| full("8x8", rules, kind)).into_iter().chain([scores]) {
        let (rules, fulls) = (&full.info().rules, alone(&full));
        for (domain, square) in [("cells:8", "2x2"), ("inside:8,4,3,1,1", "3x3")] {
            let (own, held) = (table(&table_of(domain, &full)), diagrams_of(&parse(domain), &full));
            let info = own.info();
            assert_eq!((&info.domain, info.domain.box_size()), (&parse(domain), None));
            assert_eq!(own.index().size(), parse(square));
            for size in ["1x8", "2x4", "4x2", "5x1", "8x1", "3x3", "4x4"].map(parse::<BoxSize>) {
                let ranks = |table: &Table| {
                    table.p_ranks(size).ok().map(|ranks| Vec::from_iter(ranks.map(Result::unwrap)))
                };
                let holds = own.index().holds(size.rectangle().rows());
                assert_eq!(ranks(&own), ranks(&full).filter(|_| holds), "{domain} {size}");
            }
            assert_eq!(info.domain.positions(rules).unwrap(), info.positions);
            own.verify().unwrap();
            let (tables, mut twin) = (alone(&own), Twin::new(rules, info.kind));
            for position in diagrams(parse("8x8")).filter(|position| full.covers(position)) {
                let turned = rules.is_symmetric() && held.contains(&position.conjugate());
                if held.contains(&position) || turned {
                    assert_eq!(number(&own, &position).unwrap(), twin.value(position.rows()));
                    assert_eq!(tables.moves(&position).unwrap(), fulls.moves(&position).unwrap());
                    let wins = |tables: &Tablebase| tables.winning_bites(&position).unwrap();
                    assert_eq!(wins(&tables), wins(&fulls));
                } else {
                    assert_eq!(number(&own, &position).unwrap_err().kind(), ErrorKind::NotCovered);
                }
            }
            let mut listed: Vec<Position> = own.p_positions().map(Result::unwrap).collect();
            listed.sort();
            assert!(full.p_positions().map(Result::unwrap).filter(|p| held.contains(p)).eq(listed));
        }
    }
}

/// A way to walk a region.
#[derive(Debug)]
struct Walk {
    want: Want,
    limits: Limits,
    piece: u64,
    in_pairs: bool,
    /// The positions that a cursor holds at once.
    held: usize,
}

fn any_rows(height: u32, width: u32) -> impl Strategy<Value = Vec<u32>> {
    vec(0..=width, 0..=height as usize).prop_map(|mut rows| {
        rows.sort_by(|a, b| b.cmp(a));
        rows
    })
}

fn any_limits((height, width): (u32, u32)) -> impl Strategy<Value = Limits> {
    let least = weighted(0.33, any_rows(height + 1, width / 2 + 1));
    let most = weighted(0.33, any_rows(2 * height, width + 2));
    (least, most, weighted(0.25, (0..20u64, 0..8u64))).prop_map(|(least, most, cells)| {
        let mut limits = Limits::default();
        (limits.least, limits.most) = (least.unwrap_or_default(), most);
        limits.cells = cells.map(|(fewest, more)| fewest..=fewest + more);
        limits
    })
}

fn any_walk() -> impl Strategy<Value = (Domain, Walk)> {
    let side = || (1..=8u32, 1..=7u32).prop_map(|(a, b)| a.max(b));
    let region = prop_oneof![
        4 => (side(), side()).prop_map(|(rows, cols)| BoxSize::new(rows, cols).unwrap().into()),
        1 => side().prop_map(|cells| Domain::Cells(cells.min(7))),
    ];
    region.prop_flat_map(|region: Domain| {
        let stored = (1..4i64, 0..3i64).prop_map(|(low, more)| Want::Between(low, low + more));
        let want = prop_oneof![2 => Just(Want::P), 1 => Just(Want::All), 1 => Just(Want::Unread), 1 => stored];
        // So few are held that even these small boxes take many windows.
        let walk = (want, any_limits(region.extent()), 1..2000u64, any::<bool>(), 0..10).prop_map(
            |(want, limits, piece, in_pairs, log)| Walk {
                want,
                limits,
                piece,
                in_pairs,
                held: 1usize << log,
            },
        );
        (Just(region), walk)
    })
}

fn is_within(limits: &Limits, position: &Position) -> bool {
    let fits = |inner: &[u32], outer: &[u32]| {
        inner.iter().enumerate().all(|(row, len)| len <= outer.get(row).unwrap_or(&0))
    };
    fits(&limits.least, position.rows())
        && limits.most.as_ref().is_none_or(|most| fits(position.rows(), most))
        && limits.cells.as_ref().is_none_or(|cells| cells.contains(&position.cells()))
}

/// Checks both walks of a region against lookups in a full table. It gives the positions met.
fn check_walks(view: &View, full: &Table, walk: Walk) -> usize {
    let Walk { want, limits, piece, in_pairs, held } = walk;
    let (region, kind) = (view.region(), full.info().kind);
    let case = format!("{region} in {:?}: {want:?} {limits:?}", view.table().info());
    let wanted = |position: &Position| match (want, number(full, position)) {
        (_, Err(_)) => false,
        (Want::P, Ok(value)) => kind.is_p(value),
        (Want::Between(least, most), Ok(value)) => (least..=most).contains(&value),
        (Want::All | Want::Unread, Ok(_)) => true,
    };
    // A box may fit the table only transposed.
    let mut expected = match region {
        Domain::Box(size) => crate::support::diagrams(*size).collect(),
        _ => diagrams_of(region, full),
    };
    expected.retain(|position| is_within(&limits, position) && wanted(position));

    let mut met = Vec::new();
    let whole = Scan::new(view, want, &limits);
    let mut whole = if in_pairs { whole.in_pairs() } else { whole };
    while let Some(mut scan) = whole.split_off(piece) {
        while scan.advance().unwrap() {
            let position = Position::new(scan.rows()).unwrap();
            let is_unread = matches!(want, Want::P | Want::Unread);
            assert!(is_unread || scan.stored() == number(full, &position).unwrap());
            assert_eq!(scan.cells(), position.cells());
            assert_eq!(Some(scan.rank()), view.order().locate(position.rows()).unwrap().place());
            met.extend(scan.is_pair().then(|| position.conjugate()));
            met.push(position);
        }
    }
    met.sort();
    assert_eq!(met, expected, "{case}");

    let mut cursor = Cursor::new(view, want, &limits).holding(held);
    met.clear();
    while cursor.advance().unwrap() {
        let position = Position::new(cursor.rows()).unwrap();
        if let Domain::Box(size) = region {
            assert_eq!(cursor.rank(), size.rank(&position).unwrap());
        }
        met.push(position);
    }
    if let Domain::Cells(_) = region {
        expected.sort_by_key(Position::cells);
    }
    assert_eq!(met, expected, "{case}");
    met.len()
}

#[test]
fn walks_meet_what_lookups_find_in_every_layout() {
    let (mut cases, mut met) = (Cases::new(), 0);
    let variants = [("skew:2,1", Kind::Outcome), ("bounded:3", Kind::Grundy)];
    for (rules, kind) in KINDS.map(|kind| ("standard", kind)).into_iter().chain(variants) {
        let full = full("7x8", rules, kind);
        for domain in ["7x8", "half:7x8", "half:7x7", "half:4x8", "cells:7", "inside:8,6,6,3,1,1"] {
            let tables = alone(&table(&table_of(domain, &full)));
            cases.check(60, any_walk(), |(region, walk)| {
                if let Ok(view) = View::upright(&tables, region, kind) {
                    met += check_walks(&view, &full, walk);
                }
            });
        }
    }
    assert!(met > 50_000, "only {met} were met");
}

#[test]
fn commands_print_from_a_half_table_what_they_print_from_a_full_one() {
    let sandbox = Sandbox::new();
    let mut tables = vec![full("11x11", "standard", Kind::Outcome)];
    tables.extend([Kind::Grundy, Kind::Length].map(|kind| full("7x11", "standard", kind)));
    tables.extend([full("3x60", "standard", Kind::Outcome), full("6x6", "crosses", Kind::Grundy)]);
    for (name, full) in tables.iter().enumerate() {
        let size = full.index().size();
        sandbox.write(&format!("half/{name}.chomp"), table_of(&format!("half:{size}"), full));
        let options = |o: &mut chomptb::Options| o.rules = full.info().rules.clone();
        sandbox.write(&format!("full/{name}.chomp"), solve(size, full.info().kind, options));
    }
    for command in [
        "list 11x11",
        "list 11x8 --format csv",
        "list 9x11 --cells 40",
        "list 11x11 --self-conjugate",
        "list 11x11 --tail 2,1,1 --format json",
        "list 11x11 --equal 2,3 --format bfile",
        "list 7x11 --grundy 9",
        "list cells:11",
        "list 6x6 --rules crosses",
        "census 11x11",
        "census 11x9 --by cells",
        "census 7x11 --by grundy",
        "census 11x5 --by length",
        "census 6x5 --rules crosses",
        "openings 11x11",
        "openings 60x3 --format csv",
        "periods 3x60",
        "periods 5x11 --format json",
        "export 5x4",
        "export 11x11 --sample 300 --balanced --seed 4",
        "family n,n,3 --for n=3..60",
        "probe 7,7,5,5,2,2,2,1,1,1,1 --moves",
        "sum 4x11 11x3 5,4,1",
        "plot sheet 3x60 --tail 9 -o plot.svg",
        "plot three-rows 3x60 -o plot.svg",
        "plot density 11x11 -o plot.svg",
    ] {
        let [half, full] = ["half", "full"].map(|dir| {
            let printed = sandbox.ok(&format!("{command} --dir {dir}")).into_bytes();
            if command.starts_with("plot") { sandbox.read("plot.svg") } else { printed }
        });
        assert!(half == full && !full.is_empty(), "{command}");
    }
    assert_eq!(sandbox.ok("list 60x3 --dir half"), sandbox.ok("list 60x3 --dir full"));
    sandbox.fails("list cells:40 --dir half", 3, "chomptb generate cells:40");
    let info = &sandbox.json("info half/0.chomp")[0];
    let fields =
        ["domain", "cells", "format_version", "positions"].map(|name| info[name].to_string());
    assert_eq!(fields, ["\"half\"", "121", "2", "705431"]);
}

#[test]
fn a_table_by_cells_is_listed_and_counted_as_a_box_is() {
    let (sandbox, full) = (Sandbox::new(), full("11x11", "bounded:4", Kind::Grundy));
    sandbox.write("cells/cells.chomp", table_of("cells:11", &full));
    sandbox.ok("generate 11x11 --kinds grundy --rules bounded:4");
    for command in ["list cells:11", "list cells:9 --grundy 2", "list 2x5", "census 3x3"] {
        let [by_cells, by_box] = ["cells", "tables"]
            .map(|dir| sandbox.ok(&format!("{command} --rules bounded:4 --dir {dir}")));
        assert!(by_cells == by_box && !by_box.is_empty(), "{command}");
    }
    sandbox.fails("list 3x4 --rules bounded:4 --dir cells", 3, "3x4");

    let exported = "r1,r2,outcome,grundy,length,w1_1,w1_2,w2_1,w2_2\n\
        1,0,P,0,0,0,0,0,0\n1,1,N,1,1,0,0,1,0\n2,0,N,1,1,0,1,0,0\n";
    assert_eq!(sandbox.ok("export cells:2"), exported);
    let sample = sandbox.ok("export cells:10 --sample 20 --balanced");
    assert_eq!((sample.matches(",P,").count(), sample.matches(",N,").count()), (10, 10));
}

#[test]
fn deep_verification_finds_wrong_values_in_every_domain() {
    let sandbox = Sandbox::new();
    let games =
        KINDS.map(|kind| ("standard", kind)).into_iter().chain([("crosses", Kind::Outcome)]);
    for full in games.map(|(rules, kind)| full("9x9", rules, kind)) {
        for domain in ["half:7x7", "half:5x8", "cells:9", "inside:9,5,5,2,1"] {
            sandbox.write("right.chomp", table_of(domain, &full));
            sandbox.ok("verify right.chomp --deep");
            sandbox.ok("verify right.chomp --deep --sample 50");

            // One conjugate pair, and then all of some sizes, with a header that agrees.
            let pair: [Position; 2] = [parse("4,3,1"), parse("3,2,2,1")];
            let one = altered(domain, &full, |p, value| value ^ i64::from(pair.contains(p)));
            let is_wrong = |p: &Position| p.cells() > 5 && p.height() != p.width();
            let many = altered(domain, &full, |p, value| value ^ i64::from(is_wrong(p)));
            for (wrong, flags) in [(one, "--deep"), (many, "--deep --sample 50")] {
                sandbox.write("wrong.chomp", wrong);
                sandbox.ok("verify wrong.chomp");
                sandbox.fails(&format!("verify wrong.chomp {flags}"), 4, "but its followers give");
            }
        }
    }
}

#[test]
fn half_a_box_needs_symmetric_rules_and_no_more_rows_than_columns() {
    let index = |domain, rules| {
        chomptb::reader::raw::Index::new(parse(domain), &parse(rules), Kind::Grundy)
    };
    assert!(shown(index("half:4x4", "skew:2")).unwrap_err().contains("conjugate differ"));
    assert!(shown(index("half:5x4", "standard")).unwrap_err().contains("4x5"));
    for text in ["cells:0", "cells:352", "cells:x", "inside:0", "inside:99x99", "rows:3", "half:"] {
        assert_eq!(text.parse::<Domain>().unwrap_err().kind(), ErrorKind::BadInput, "{text}");
    }
    for text in ["3x4", "half:3x4", "cells:351", "inside:5,3,2"] {
        assert_eq!(parse::<Domain>(text).to_string(), text);
    }
    assert_eq!(parse::<Domain>(" Cells: 12 "), Domain::Cells(12));
}

//! The fast paths against the definition, and facts that hold for every board.

use std::sync::LazyLock;

use chomptb::internal::Method;
use chomptb::reader::raw::{Ranker, next_diagram};
use chomptb::reader::{Bite, BoxSize, Grundy, Kind, Outcome, Position, Rank, Rules};
use chomptb::reader::{Length, Tablebase};
use proptest::collection::vec;

use crate::any;
use crate::cases::Cases;
use crate::support::{KINDS, diagrams, parse, solve, table};
use crate::twin::{self, Twin};

/// Tables of every kind, for a square box and for one with values past 255.
static TABLES: LazyLock<Tablebase> = LazyLock::new(|| {
    let mut tables = Tablebase::new(Rules::Standard);
    for (size, kind) in ["12x12", "2x400"].into_iter().flat_map(|size| KINDS.map(|k| (size, k))) {
        tables.add(table(&solve(parse(size), kind, |_| ()))).unwrap();
    }
    tables
});

#[test]
fn rank_and_unrank_are_inverse_and_keep_the_order() {
    let mut cases = Cases::new();
    for size in ["1x1", "1x100000", "3x100000", "7x5", "20x20", "32x32", "300x4"] {
        let (size, ranker): (BoxSize, _) = (parse(size), Ranker::new(parse(size)));
        cases.check(200, 0..size.count() - 1, |rank| {
            let [position, next] = [rank, rank + 1].map(|rank| size.unrank(Rank(rank)).unwrap());
            assert_eq!(size.rank(&position).unwrap(), Rank(rank));
            assert!(position.rows() < next.rows());

            let mut rows = vec![0; size.rows() as usize];
            ranker.unrank(rank, &mut rows);
            assert_eq!(Position::new(&rows[..]).unwrap(), position);
            next_diagram(&mut rows);
            assert_eq!(ranker.rank(rows), rank + 1);
        });
        assert_eq!(size.unrank(Rank(size.count() - 1)).unwrap(), size.rectangle());
        assert!(size.unrank(Rank(size.count())).is_err());
    }
}

#[test]
fn every_method_agrees_with_the_definition() {
    let mut cases = Cases::new();
    for kind in KINDS {
        let mut twin = Twin::new(&Rules::Standard, kind);
        let runs =
            (any::box_of_at_most(6000), any::codec(), 1..40u64, any::overrides(1..300, 0..3000u64));
        cases.check(25, runs, |(size, codec, block, overrides)| {
            let bytes = solve(size, kind, |options| options.codec = Some(codec));
            twin.check(&table(&bytes), size);

            let mut methods = vec![Method::Blocks(block), Method::Blocks(1 << 9)];
            methods.extend((size.rows().min(size.cols()) > 1).then_some(Method::Stream));
            for (method, overrides) in
                methods.into_iter().flat_map(|m| [(m, None), (m, Some(overrides))])
            {
                let forced = solve(size, kind, |options| {
                    (options.codec, options.method, options.overrides) =
                        (Some(codec), Some(method), overrides);
                });
                assert!(forced == bytes, "{size} {kind} by {method:?} in {overrides:?}");
            }
        });
    }
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_method() {
    for size in ["11x12", "5x40", "3x200", "2x600"] {
        for kind in KINDS {
            let bytes = solve(parse(size), kind, |options| options.threads = Some(1));
            for (threads, method) in [
                (2, None),
                (7, None),
                (7, Some(Method::Blocks(700))),
                (2, Some(Method::Blocks(1 << 18))),
                (1, Some(Method::Stream)),
                (7, Some(Method::Stream)),
            ] {
                let other =
                    solve(parse(size), kind, |o| (o.threads, o.method) = (Some(threads), method));
                assert!(other == bytes, "{size} {kind}, {threads} threads, {method:?}");
            }
        }
    }
}

#[test]
fn triangles_of_several_planes_agree_with_blocks() {
    for size in ["4x63", "4x64", "4x260", "5x130", "6x66", "7x30", "9x17"] {
        let by =
            |method| solve(parse(size), Kind::Outcome, |options| options.method = Some(method));
        assert!(by(Method::Stream) == by(Method::Blocks(1 << 14)), "{size}");
    }
}

#[test]
fn conjugates_agree_and_so_do_the_kinds() {
    let agree = |position: Position| {
        let values = TABLES.values(&position).unwrap();
        assert_eq!(TABLES.values(&position.conjugate()).unwrap(), values, "{position}");
        let is_p = values.outcome.unwrap().is_p();
        assert_eq!(values.grundy.unwrap().0 == 0, is_p, "{position}");
        assert_eq!(values.length.unwrap().0.is_multiple_of(2), is_p, "{position}");
    };
    for size in ["12x12", "2x400"] {
        let p_positions = TABLES.table_for(&parse(size), Kind::Outcome).unwrap().p_positions();
        p_positions.step_by(5).map(Result::unwrap).for_each(agree);
        Cases::new().check(5000, any::position(parse(size)), agree);
    }
}

#[test]
fn hooks_two_rows_rectangles_and_squares_are_as_proved() {
    for (rows, cols) in (1..=12u32).flat_map(|rows| (1..=12).map(move |cols| (rows, cols))) {
        let hook = parse(&format!("{cols},1^{}", rows - 1));
        assert_eq!(TABLES.grundy(&hook).unwrap(), Grundy((rows - 1) ^ (cols - 1)));
        let rectangle = BoxSize::new(rows, cols).unwrap().rectangle();
        assert_eq!(TABLES.outcome(&rectangle).unwrap().is_p(), rows * cols == 1);
        if rows == cols && rows > 1 {
            assert_eq!(TABLES.winning_bites(&rectangle).unwrap(), [Bite::new(2, 2)]);
        }
    }
    for position in diagrams(parse("2x400")).skip(1) {
        let second = position.rows().get(1).unwrap_or(&0);
        assert_eq!(TABLES.outcome(&position).unwrap().is_p(), position.width() == second + 1);
    }
    assert_eq!(TABLES.grundy(&parse("2x171")).unwrap(), Grundy(256));
    assert_eq!(TABLES.length(&parse("129x2")).unwrap(), Length(257));
}

#[test]
fn batches_and_ranks_in_any_box_give_the_single_answers() {
    let mut cases = Cases::new();
    for size in ["12x12", "12x5", "4x9", "2x100", "300x2"].map(parse::<BoxSize>) {
        cases.check(4, vec(any::position(size), 0..600), |positions| {
            let ranks: Vec<_> = positions.iter().map(|p| size.rank(p).unwrap()).collect();
            let outcomes: Vec<_> = positions.iter().map(|p| TABLES.outcome(p).unwrap()).collect();
            let values: Vec<_> = positions.iter().map(|p| TABLES.grundy(p).unwrap()).collect();
            assert_eq!(TABLES.get_many::<Outcome>(&positions).unwrap(), outcomes);
            assert_eq!(TABLES.get_many_at::<Outcome>(size, &ranks).unwrap(), outcomes);
            assert_eq!(TABLES.get_many_at::<Grundy>(size, &ranks).unwrap(), values);
            assert!(
                ranks.iter().map(|&rank| TABLES.get_at::<Grundy>(size, rank).unwrap()).eq(values)
            );
        });
        assert!(TABLES.get_at::<Grundy>(size, Rank(0)).is_err());
        assert!(TABLES.get_many_at::<Outcome>(size, &[Rank(1), Rank(size.count())]).is_err());
    }
}

#[test]
fn winning_and_best_bites_follow_their_rules() {
    let (mut lengths, size) = (Twin::new(&Rules::Standard, Kind::Length), parse("4x7"));
    let [with_lengths, without] = [Kind::Length, Kind::Outcome].map(|kind| {
        let mut tables = Tablebase::new(Rules::Standard);
        tables.add(table(&solve(size, kind, |_| ()))).unwrap();
        tables
    });
    for position in diagrams(size).chain(diagrams(size.transposed())).filter(|p| !p.is_empty()) {
        let judged = |(row, col, left): (_, _, twin::Rows)| {
            (Bite::new(row, col), lengths.value(&left), left.iter().sum::<u32>())
        };
        let bites: Vec<_> = twin::bites(position.rows()).into_iter().skip(1).map(judged).collect();
        let winning: Vec<_> = bites.iter().filter(|bite| bite.1 % 2 == 0).collect();
        let found = without.winning_bites(&position).unwrap();
        assert!(winning.iter().map(|bite| bite.0).eq(found), "{position}");

        let slowest = bites.iter().min_by_key(|bite| -bite.1);
        let best = winning.iter().copied().min_by_key(|bite| bite.1).or(slowest);
        assert_eq!(
            with_lengths.best_move(&position).unwrap().and_then(|(action, _)| action.as_bite()),
            best.map(|bite| bite.0)
        );
        let least = bites.iter().min_by_key(|bite| -i64::from(bite.2));
        let best = winning.first().copied().or(least);
        assert_eq!(
            without.best_move(&position).unwrap().and_then(|(action, _)| action.as_bite()),
            best.map(|bite| bite.0)
        );
    }
}

#[test]
fn the_generator_still_gives_the_built_in_tables() {
    let (builtin, size) = (Tablebase::builtin(), parse("10x10"));
    let mut fresh = Tablebase::new(Rules::Standard);
    KINDS.into_iter().for_each(|kind| fresh.add(table(&solve(size, kind, |_| ()))).unwrap());
    builtin.tables().for_each(|table| table.verify().unwrap());
    for position in diagrams(size).skip(1) {
        assert_eq!(builtin.values(&position).unwrap(), fresh.values(&position).unwrap());
    }
}

//! Tables of other rules.

use chomptb::internal::Method;
use chomptb::reader::{BoxSize, Kind, Position, Rank, Rules, Table, Tablebase, Weights};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::any;
use crate::cases::Cases;
use crate::support::{
    KINDS, Sandbox, box_of, diagrams, expected, number, number_if_position, parse, solve, table,
};
use crate::twin::{self, Twin};

fn solved(size: BoxSize, rules: &Rules, kind: Kind) -> Table {
    table(&solve(size, kind, |options| options.rules = rules.clone()))
}

/// Checks the rows of `variants.tsv` for which `game` gives each position's value and the best
/// followers of the rectangle, and counts them.
pub fn check_rows(game: impl Fn(&str, BoxSize) -> Option<(Vec<i64>, Vec<Position>)>) -> usize {
    let mut checked = 0;
    for row in expected("golden/variants.tsv") {
        let Some((values, mut best)) = game(&row["rules"], box_of(&row)) else { continue };
        let found = [
            values.len() as i64,
            values.iter().filter(|&&value| value == 0).count() as i64,
            values[values.len() - 1],
            *values.iter().max().unwrap(),
            values.iter().sum(),
        ];
        let columns = ["positions", "zeros", "rectangle", "max_value", "sum"];
        assert_eq!(found, columns.map(|name| parse::<i64>(&row[name])), "{row:?}");
        let mut listed: Vec<Position> =
            row["best"].split(';').filter(|&b| b != "-").map(parse).collect();
        listed.sort();
        best.sort();
        best.dedup();
        assert_eq!(best, listed, "{row:?}");
        checked += 1;
    }
    checked
}

#[test]
fn tables_give_the_expected_totals() {
    let checked = check_rows(|name, size| {
        let (rules, kind) = if name == "weighted" {
            let cells: Vec<i64> = (1..=size.cells() as i64).collect();
            (Rules::Weighted(Weights::from_grid(size.cols(), &cells).unwrap()), Kind::Score)
        } else {
            (name.parse().ok()?, Kind::Grundy)
        };
        let (table, mut tables) = (solved(size, &rules, kind), Tablebase::new(rules));
        let values: Vec<i64> =
            diagrams(size).filter_map(|p| number_if_position(&table, &p)).collect();
        assert_eq!(table.info().positions, values.len() as u64);
        tables.add(table).unwrap();
        let best = tables.winning_moves(&size.rectangle()).unwrap();
        Some((values, best.into_iter().map(|(_, leaves)| leaves).collect()))
    });
    assert_eq!(checked, 315);
}

/// A box, with rules of one of the four sorts that fit it.
fn any_game(sort: u8) -> impl Strategy<Value = (BoxSize, Rules)> {
    any::box_of_at_most(1500).prop_flat_map(move |size| {
        let rules = match sort {
            0 => (1..12u64).prop_map(Rules::Bounded).boxed(),
            1 => (1..size.count() / 2)
                .prop_map(move |rank| Rules::Skew(size.unrank(Rank(rank)).unwrap()))
                .boxed(),
            2 => Just(Rules::Crosses).boxed(),
            _ => (0..50)
                .prop_flat_map(move |bits| vec(-1i64 << bits..=1i64 << bits, size.cells() as usize))
                .prop_map(move |cells| Weights::from_grid(size.cols(), &cells).unwrap())
                .prop_map(Rules::Weighted)
                .boxed(),
        };
        (Just(size), rules)
    })
}

#[test]
fn the_general_engine_agrees_with_the_definitions() {
    let agrees = |((size, rules), block): ((BoxSize, Rules), u64)| {
        for &kind in rules.kinds() {
            let bytes = solve(size, kind, |options| options.rules = rules.clone());
            Twin::new(&rules, kind).check(&table(&bytes), size);
            let small = solve(size, kind, |options| {
                (options.rules, options.threads) = (rules.clone(), Some(3));
                options.method = Some(Method::Blocks(block));
            });
            assert!(small == bytes, "{size} {rules} {kind}");
        }
        for position in diagrams(size).filter(|p| twin::is_position(&rules, p.rows())) {
            let mut left: Vec<_> =
                rules.moves(&position).unwrap().into_iter().map(|m| m.1).collect();
            left.sort();
            assert!(left.iter().map(Position::rows).eq(&twin::followers(&rules, position.rows())));
        }
    };
    let mut cases = Cases::new();
    (0..4).for_each(|sort| cases.check(10, (any_game(sort), 1..30u64), agrees));
}

#[test]
fn closed_forms_hold_on_larger_boxes() {
    let size = parse("8x9");
    for (name, kind) in ["skew:1", "bounded:72"].into_iter().flat_map(|n| KINDS.map(|k| (n, k))) {
        let (variant, standard) =
            (solved(size, &parse(name), kind), solved(size, &Rules::Standard, kind));
        assert!(
            diagrams(size)
                .all(|p| number_if_position(&variant, &p) == number_if_position(&standard, &p))
        );
    }
    for most in [1, 2, 7, 300] {
        let row = solved(parse("1x1000"), &Rules::Bounded(most as u64), Kind::Grundy);
        for len in 1..=1000 {
            let value = number(&row, &Position::new([len]).unwrap()).unwrap();
            assert_eq!(value, (i64::from(len) - 1) % (most + 1));
        }
    }
}

#[test]
fn commands_take_rules_and_tables_answer_for_no_others() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.ok("generate 3x4 --rules bounded:2").ends_with("Winning openings of 3x4: none\n")
    );
    sandbox.ok("generate 4x3 --rules skew:2 --kinds length");
    sandbox.ok("generate 12x3 --rules crosses --kinds outcome");
    sandbox.ok("generate 4x4 --rules skew:2,1 --kinds outcome");
    let names = [
        "3x12.crosses.outcome",
        "3x4.bounded-2.grundy",
        "3x4.bounded-2.outcome",
        "4x3.skew-2.length",
        "4x4.skew-2_1.outcome",
    ];
    assert_eq!(sandbox.listing(), names.map(|name| format!("{name}.chomp")));
    assert_eq!(sandbox.ok("verify --deep").lines().count(), 5);
    assert_eq!(sandbox.ok("verify --sample 9 --rules bounded:2").lines().count(), 2);

    assert_eq!(sandbox.json("probe 4x3 --rules bounded:2")[0]["outcome"], "P");
    assert_eq!(sandbox.json("probe 4x3")[0]["outcome"], "N");
    sandbox.fails("probe 3x12", 3, "generate 3x12 --kinds outcome`");
    sandbox.fails("probe 3x4 --rules bounded:3", 3, "--rules bounded:3");
    sandbox.fails("probe 3x4 --rules skew:2", 3, "generate 3x4 --kinds outcome --rules skew:2");
    sandbox.fails("probe 1,1 --rules skew:2", 2, "must contain 2");
    assert!(
        sandbox.open(parse("crosses")).add(table(&crate::fixtures::fixture("outcome"))).is_err()
    );

    let probed = &sandbox.json("probe 4,3,2 --rules crosses")[0];
    let deletion = json!({"row": 2, "col": null, "leaves": [4, 2], "type": "delete_row"});
    assert_eq!((&probed["winning_moves"][2], probed["winning_bites"].get(2)), (&deletion, None));
    assert_eq!(sandbox.ok("list 3x4 --rules crosses").lines().count(), 7);
    assert!(sandbox.ok("census 3x4 --rules skew:2,1 --format csv").ends_with("\n3,4,28,6\n"));
    assert!(sandbox.ok("openings 3x4 --rules crosses --format csv").ends_with("\n3,4,1,3,2 2 2\n"));
    assert!(sandbox.feed("play 3,2,1 --rules crosses", "row 2\n").out.contains("You delete row 2"));
    let played = sandbox.feed("play 3x3 --rules crosses --solve", "row 2\nundo\nrow 3\n").out;
    assert!(played.contains("You delete row 2") && played.contains("You delete row 3"), "{played}");
}

#[test]
fn weights_read_the_same_however_they_are_saved() {
    let sandbox = Sandbox::new();
    for text in [
        "1,-2,3\n4,5,60\n",
        "\u{feff}1;-2;3;;\r\n4;5;60;;\r\n;;;;\r\n",
        "My weights,,\nA,B,C\n\"1\",\"-2\",\"3\"\n\n4, 5, 60",
        "# by hand\n1 −2 3\n4   5 60.0\n",
        "1\t-2\t3\r4\t5\t60\r",
        "1.00,-2.00,3.00\n4.00,5.00,60.00\n",
        "1.000e+00 -2.000e+00 3.000e+00\n4.000e+00 5.000e+00 6.000e+01\n",
        "Row,c1,c2,c3\n1,1,-2,3\n2,4,5,60\n",
        ",0,1,2\n0,1,-2,3\n1,4,5,60\n",
        "row\\col;1;2;3\n1;1;-2;3\n2;4;5;60\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1 -2 3\n\"2\" 4 5 60\n",
        "```\n1,-2,3\n4,5,60\n```\n",
        "top,1,-2,3\nbottom,4,5,60\n",
        "Weights; second try, by Monday\n1,-2,3\n4,5,60\n",
        ",,Weights\n1,-2,3\n4,5,60\n",
    ] {
        sandbox.write("w.csv", text);
        sandbox.ok("generate 2x3 --rules weighted:w.csv");
    }
    let wide = "\u{feff}1\t-2\t3\r\n4\t5\t60\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("w.csv", wide.collect::<Vec<u8>>());
    sandbox.ok("generate 2x3 --rules weighted:w.csv");
    assert_eq!(sandbox.listing(), ["2x3.weighted-b21daaff8cfc3400.score.chomp"]);
    let score = Twin::new(&Rules::Weighted(parse("1,-2,3\n4,5,60")), Kind::Score).value(&[3, 3]);
    assert_eq!(sandbox.json("probe 2x3 --rules weighted:w.csv")[0]["score"], score);
    sandbox.ok("verify --deep");
    sandbox.write("w.csv", "1,2,3\n1,2,3\n4,5,6\n");
    let doubt = "the grid has 3 rows and the box 2, so its first line may be a header";
    sandbox.fails("generate 2x3 --rules weighted:w.csv", 0, doubt);
    assert_eq!(sandbox.run("generate 3x3 --rules weighted:w.csv").err, "");

    for (text, cause) in [
        ("NaN,NaN,NaN\n4,5,6\n7,8,9\n", "line 1, column 1"),
        ("None 2 3\n4 5 6\n7 8 9\n", "line 1, column 1"),
        ("1;2;3\n4;5;6.000\n", "may be 6 or 6000"),
        ("1,2,3\n4,5,1.23457E+11\n", "has lost its last digits"),
        ("1,2,3\n4,5\n", "w.csv: line 2, column 3: this row has 2 weights"),
        ("1,2,3\n\n4,five,6\n", "line 3, column 2: \"five\" is no 64-bit whole number"),
        ("1,,3\n4,5,6\n", "line 1, column 2: the weight is missing"),
        ("1,2,3\n4,5,6.5\n", "line 2, column 3"),
        ("l,2,3\n4,5,6\n7,8,9\n", "line 1, column 1"),
        ("#DIV/0!,2,3\n4,5,6\n7,8,9\n", "line 1, column 1: \"#DIV/0!\""),
        ("1,2,3,#N/A\n4,5,6,7\n", "line 1, column 4: \"#N/A\""),
        ("1,2,3\n4,5,9223372036854775807\n", "could overflow"),
        ("a,b,c,row\n1,2,3,1\n4,5,6,2\n", "line 1, column 4: this column has labels"),
        ("row,a,b,c\n1,2,3,\n2,5,6,\n", "line 1, column 1: this column has labels"),
        ("1,2\n3,4\n", "does not cover 2x3"),
        ("", "there are no weights"),
    ] {
        sandbox.write("w.csv", text);
        sandbox.fails("generate 2x3 --rules weighted:w.csv", 2, cause);
    }
}

//! Sums of games, against a search of the combined game.

use std::collections::{BTreeSet, HashMap};

use chomptb::reader::sum::{Convention, Part, solve};
use chomptb::reader::{Position, Tablebase};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::Union;
use serde_json::json;

use crate::any;
use crate::cases::Cases;
use crate::support::{Sandbox, diagrams, parse};
use crate::twin::{bites, mex};
use crate::variants::check_rows;

/// What can take a part's place after one move in it.
fn moves(part: &Part, convention: Convention) -> Vec<Vec<Part>> {
    let one = |part| vec![part];
    match *part {
        Part::Board(ref board) => {
            let left =
                bites(board.rows()).into_iter().skip((convention == Convention::Poison).into());
            left.map(|(.., rows)| one(Part::Board(Position::new(rows).unwrap()))).collect()
        }
        Part::Nim(heap) => (0..heap).map(Part::Nim).map(one).collect(),
        Part::Subtract { most, heap } => (heap.saturating_sub(most)..heap)
            .map(|heap| one(Part::Subtract { most, heap }))
            .collect(),
        Part::Nimble(ref coins) => {
            let slides =
                (0..coins.len()).flat_map(|coin| (0..coins[coin]).map(move |to| (coin, to)));
            slides
                .map(|(coin, to)| {
                    one(Part::Nimble([&coins[..coin], &[to], &coins[coin + 1..]].concat()))
                })
                .collect()
        }
        Part::Kayles(pins) => {
            let pairs = (0..pins).flat_map(|a| (0..pins).map(move |b| (a, b)));
            let pairs = pairs.filter(|(a, b)| a + b + 1 == pins || a + b + 2 == pins);
            pairs.map(|(a, b)| vec![Part::Kayles(a), Part::Kayles(b)]).collect()
        }
        _ => unreachable!(),
    }
}

/// The same text for sums that differ only in order and in empty rows of pins.
fn key(parts: &[Part]) -> String {
    let name = |part: &Part| match part.clone() {
        Part::Nimble(mut coins) => {
            coins.sort_unstable();
            Part::Nimble(coins).to_string()
        }
        other => other.to_string(),
    };
    let mut names: Vec<_> = parts.iter().map(name).filter(|name| name != "kayles:0").collect();
    names.sort();
    names.join("+")
}

/// Each move's part, what replaces that, and the whole sum after it.
fn followers(parts: &[Part], convention: Convention) -> Vec<(usize, String, Vec<Part>)> {
    let after = |at: usize, left: Vec<Part>| {
        (at, key(&left), [&parts[..at], &left, &parts[at + 1..]].concat())
    };
    (0..parts.len())
        .flat_map(|at| moves(&parts[at], convention).into_iter().map(move |left| after(at, left)))
        .collect()
}

/// The Grundy value; under misère play, a sum with no move has 1.
fn search(parts: &[Part], convention: Convention, known: &mut HashMap<String, i64>) -> i64 {
    if let Some(&value) = known.get(&key(parts)) {
        return value;
    }
    let values: Vec<i64> =
        followers(parts, convention).iter().map(|f| search(&f.2, convention, known)).collect();
    let value =
        if values.is_empty() { (convention == Convention::Misere).into() } else { mex(&values) };
    known.insert(key(parts), value);
    value
}

fn any_part(convention: Convention) -> impl Strategy<Value = Part> {
    let mut sorts = vec![
        (1, (0..5u32).prop_map(Part::Nim).boxed()),
        (2, any::position(parse("3x3")).prop_map(Part::Board).boxed()),
        (1, vec(0..4u32, 1..4).prop_map(Part::Nimble).boxed()),
        (1, (1..4u32, 0..8u32).prop_map(|(most, heap)| Part::Subtract { most, heap }).boxed()),
    ];
    if convention != Convention::Misere {
        sorts.push((1, (0..7u32).prop_map(Part::Kayles).boxed()));
    }
    Union::new_weighted(sorts)
}

#[test]
fn small_sums_agree_with_a_search() {
    let (mut cases, tables) = (Cases::new(), Tablebase::builtin());
    for convention in [Convention::Poison, Convention::Edible, Convention::Misere] {
        let mut known = HashMap::new();
        cases.check(300, vec(any_part(convention), 1..=3), |parts| {
            let (solution, value) = (
                solve(&tables, &parts, convention).unwrap(),
                search(&parts, convention, &mut known),
            );
            let grundy = (convention != Convention::Misere).then_some(value as u32);
            assert_eq!(
                (solution.outcome.is_p(), solution.grundy.map(|g| g.0)),
                (value == 0, grundy)
            );

            let winning = followers(&parts, convention)
                .into_iter()
                .filter(|f| search(&f.2, convention, &mut known) == 0);
            let found =
                solution.winning_moves.iter().map(|winning| (winning.part, key(&winning.leaves)));
            assert_eq!(
                found.collect::<BTreeSet<_>>(),
                winning.map(|(part, left, _)| (part, left)).collect(),
                "{convention} {parts:?}"
            );
        });
    }
}

/// The rows that some parts stand for.
fn rows_of(parts: &[Part]) -> Position {
    let rows = |part: &Part| match *part {
        Part::Board(ref board) => board.rows().to_vec(),
        Part::Nimble(ref coins) => coins.clone(),
        Part::Nim(len) | Part::Kayles(len) | Part::Subtract { heap: len, .. } => vec![len],
        _ => unreachable!(),
    };
    let mut rows: Vec<u32> = parts.iter().flat_map(rows).collect();
    rows.sort_unstable_by(|a, b| b.cmp(a));
    Position::new(rows).unwrap()
}

#[test]
fn sums_give_the_expected_totals() {
    let tables = Tablebase::builtin();
    let checked = check_rows(|name, size| {
        let convention = match name {
            "edible" => Convention::Edible,
            "misere" | "nim-misere" => Convention::Misere,
            "nim" | "subtract:3" | "kayles" => Convention::Poison,
            _ => return None,
        };
        let parts = |position: &Position| match name {
            "edible" | "misere" => vec![Part::Board(position.clone())],
            "nim" => vec![Part::Nimble(position.rows().to_vec())],
            "nim-misere" => position.rows().iter().copied().map(Part::Nim).collect(),
            _ => position.rows().iter().map(|len| parse(&format!("{name}:{len}"))).collect(),
        };
        let solved = |parts: &[Part]| solve(&tables, parts, convention).unwrap();
        // A misère sum has no Grundy value in the answer, so that is built up from its followers',
        // and the answer's outcome must agree with it.
        let mut known = HashMap::new();
        let value = |position: Position| {
            let (parts, solution) = (parts(&position), solved(&parts(&position)));
            let value = solution
                .grundy
                .map_or_else(|| search(&parts, convention, &mut known), |g| g.0.into());
            assert_eq!(solution.outcome.is_p(), value == 0, "{name} {position}");
            value
        };
        let (values, whole) = (diagrams(size).map(value).collect(), parts(&size.rectangle()));
        let best = solved(&whole).winning_moves.into_iter();
        let best =
            best.map(|m| rows_of(&[&whole[..m.part], &m.leaves, &whole[m.part + 1..]].concat()));
        Some((values, best.collect()))
    });
    assert_eq!(checked, 246);
}

#[test]
fn the_command_tells_moves_in_each_part_s_terms() {
    let sandbox = Sandbox::new();
    let slide = json!({"part": 1, "move": "move a coin from 3 to 0", "from": 3, "to": 0, "leaves": ["nimble:0,3,3"]});
    assert_eq!(
        sandbox.json("sum nimble:3,3,3"),
        [json!({"outcome": "N", "grundy": 3, "winning_moves": [slide]})]
    );
    assert_eq!(sandbox.json("sum nimble:3,3")[0]["outcome"], "P");
    assert_eq!(
        sandbox.json("sum 1 --convention misere"),
        [json!({"outcome": "P", "grundy": null, "winning_moves": []})]
    );
    assert!(sandbox.ok("sum 2,1 subtract:3:10").contains("in part 2 (subtract:3:10): take 2"));
    assert_eq!(sandbox.json("sum kayles:12 nim:4000000000")[0]["grundy"], 4 ^ 4_000_000_000u32);
    sandbox.fails("sum 3x4 kayles:3 --convention misere", 2, "misère Kayles");
    sandbox.fails("sum nim:-1", 2, "no whole number");
    sandbox.fails("sum 11x11 nim:1", 3, "generate 11x11 --kinds grundy");
}

#[cfg(target_os = "linux")]
#[test]
fn the_moves_of_a_sum_are_not_all_held() {
    use std::io::Read;

    let sandbox = Sandbox::new();
    let peak = |parts: usize| {
        let arguments = format!("sum{} --format json", " kayles:100000".repeat(parts));
        let mut child = sandbox.command(&arguments).spawn().unwrap();
        // It has begun to print, and waits for the pipe, which is far smaller than its output.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let peak = crate::support::peak_memory(&child);
        child.kill().and_then(|()| child.wait()).unwrap();
        peak
    };
    assert!(peak(41) < 2 * peak(1));
}

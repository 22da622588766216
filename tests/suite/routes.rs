//! The routes as a function, with no server: their limits, the main line, and pending bytes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chomptb::answer::{self, SolveOptions};
use chomptb::internal::{Games, MoveRecord, PositionRecord, RecordOptions, Request};
use chomptb::reader::{Kind, Position, Rules, Tablebase, Weights};
use serde_json::{Value, json};

use crate::sources::Host;
use crate::support::{diagrams, parse, solve};

fn request<'a>(target: &'a str, body: &'a str) -> Request<'a> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let method = if body.is_empty() { "GET" } else { "POST" };
    Request { method, path, query, body: body.as_bytes() }
}

fn ask(games: &Games, target: &str, body: &str) -> (u16, Value) {
    let response = games.respond(&request(target, body));
    (response.status, serde_json::from_slice(&response.json).unwrap())
}

#[track_caller]
fn refuses(games: &Games, target: &str, body: &str, status: u16, cause: &str) {
    let found = ask(games, target, body);
    assert!(found.0 == status && found.1["error"].as_str().unwrap().contains(cause), "{found:?}");
}

fn solved(position: &str, rules: &Rules, kinds: &[Kind]) -> Tablebase {
    answer::solve(&parse(position), rules, kinds, &SolveOptions::default()).unwrap()
}

fn games(position: &str, rules: &Rules) -> Games {
    Games::new(vec![solved(position, rules, &rules.kinds()[..1])], None)
}

fn batch(position: &str, times: usize) -> String {
    json!(vec![position; times]).to_string()
}

/// The main line, and whether it claims to be best play.
fn main_line(tables: &Tablebase, start: &Position) -> (Vec<MoveRecord>, bool) {
    let options = RecordOptions { line: true, ..RecordOptions::default() };
    let record = PositionRecord::new(tables, start.clone(), &options).unwrap();
    (record.main_line.unwrap(), record.best_play.unwrap())
}

#[test]
fn a_main_line_is_legal_and_as_long_as_the_game() {
    for rules in ["standard", "crosses", "bounded:2", "skew:2,1"].map(parse::<Rules>) {
        let [all, outcomes] = [&[][..], &[Kind::Outcome]].map(|kinds| solved("4x5", &rules, kinds));
        for start in diagrams(parse("4x5")).filter(|it| rules.check(it.rows()).is_ok()) {
            let length = all.length(&start).unwrap().0 as usize;
            for (tables, is_quickest) in [(&all, true), (&outcomes, false)] {
                let (mut position, mut moves) = (start.clone(), 0);
                let (line, is_best) = main_line(tables, &start);
                assert_eq!(is_best, is_quickest);
                for ply in line {
                    let legal = rules.moves(&position).unwrap();
                    assert!(legal.contains(&(ply.action, ply.leaves.clone())));
                    let left = ply.values.unwrap().get(Kind::Outcome).unwrap();
                    assert_ne!(left, all.number(Kind::Outcome, &position).unwrap());
                    (position, moves) = (ply.leaves, moves + 1);
                }
                assert_eq!(rules.moves(&position).unwrap(), []);
                assert!(!is_quickest || moves == length, "{rules} {start}");
            }
        }
    }
    let options = RecordOptions { line: true, ..RecordOptions::default() };
    assert!(PositionRecord::new(&Tablebase::builtin(), parse("11x11"), &options).is_err());
}

#[test]
fn a_weighted_main_line_earns_the_score() {
    let rules = Rules::Weighted(parse("1,2,3,4\n4,5,-6,1\n2,9,1,3"));
    let tables = solved("3x4", &rules, &[]);
    let weight = |position: &Position| rules.with_game(|game| game.weight(position.rows()));
    for start in diagrams(parse("3x4")) {
        let (mut left, mut earned) = (weight(&start), 0);
        let (line, is_best) = main_line(&tables, &start);
        assert!(is_best);
        for (ply, sign) in line.iter().zip([1, -1].into_iter().cycle()) {
            let after = weight(&ply.leaves);
            (left, earned) = (after, earned + sign * (left - after));
        }
        assert_eq!(earned, tables.score(&start).unwrap().0, "{start}");
    }
}

#[test]
fn a_probe_and_a_batch_give_the_main_line() {
    let games = Games::new(vec![Tablebase::builtin()], None);
    let line = json!([
        {"row": 2, "col": 2, "leaves": [2, 1], "outcome": "P", "grundy": 0, "length": 2},
        {"row": 1, "col": 2, "leaves": [1, 1], "outcome": "N", "grundy": 1, "length": 1},
        {"row": 2, "col": 1, "leaves": [1], "outcome": "P", "grundy": 0, "length": 0},
    ]);
    assert_eq!(ask(&games, "/v1/probe?position=2x2&line=true", "").1["main_line"], line);
    let body = "{\"positions\": [\n\t[\n\t\t2,\r\n\t\t2\n\t], 1, null], \"line\": true}";
    let results = &ask(&games, "/v1/probe", body).1["results"];
    assert_eq!([&results[0]["main_line"], &results[1]["main_line"]], [&line, &json!([])]);
    assert_eq!(results[2]["status"], 400);
}

#[test]
fn an_unknown_name_or_a_wrong_type_is_refused() {
    let games = Games::new(vec![Tablebase::builtin()], None);
    for (target, body, cause) in [
        ("/v1/probe?position=2&rule=crosses", "", "unknown field `rule`"),
        ("/v1/probe?position=2&moves=no", "", "moves: write true or false"),
        ("/v1/probe?position=2&position=3", "", "duplicate field"),
        ("/v1/openings?size=2x2", "", "`box`"),
        ("/v1/reply?position=2&difficulty=easy", "", "`level`"),
        ("/v1/game?position=2&moves=1.2", "", "`played`"),
        ("/v1/puzzle?level=easy", "", "`difficulty`"),
        ("/v1/tables?rules=crosses", "", "unknown field `rules`"),
        ("/v1/probe?position=2", "[1]", "unknown field `position`"),
        ("/v1/probe", r#"{"positions":[1],"rules":["crosses"]}"#, "rules: invalid type"),
        ("/v1/probe", r#"{"positions":[1],"moves":"no"}"#, "moves: invalid type"),
        ("/v1/probe", r#"{"positions":[1],"rule":"crosses"}"#, "unknown field `rule`"),
        ("/v1/probe", "[1] [2]", "trailing"),
    ] {
        refuses(&games, target, body, 400, cause);
    }
    for (flag, is_set) in [("True", true), ("1", true), ("false", false), ("0", false)] {
        let probed = ask(&games, &format!("/v1/probe?position=2&moves={flag}"), "").1;
        assert_eq!(probed["moves"].is_array(), is_set);
    }
}

#[test]
fn a_tall_position_lists_its_moves_as_its_conjugate_does() {
    let games = games("3x300", &Rules::Standard);
    let moves = |position: &str, row: &str, col: &str| {
        let probed = ask(&games, &format!("/v1/probe?moves=true&position={position}"), "").1;
        let told = |it: &Value| format!("{} {} {}", it[row], it[col], it["outcome"]);
        let mut moves: Vec<_> = probed["moves"].as_array().unwrap().iter().map(told).collect();
        moves.sort();
        moves
    };
    let tall = moves("300x3", "col", "row");
    assert_eq!((tall.len(), &tall), (899, &moves("3x300", "row", "col")));
    assert_eq!(ask(&games, "/v1/reply?position=300x3&level=random", "").0, 200);
}

#[test]
fn limits_follow_the_cost() {
    let standard = games("1x60000", &Rules::Standard);
    assert_eq!(ask(&standard, "/v1/probe?position=60000x1", "").0, 200);
    refuses(&standard, "/v1/probe?position=60000x1&moves=true", "", 413, "4000000 rows");
    refuses(&standard, "/v1/reply?position=60000x1", "", 413, "10000000 lookups");
    refuses(&standard, "/v1/probe", &batch("1x60000", 167), 413, "10000000 lookups");
    refuses(&standard, "/v1/probe?moves=true", &batch("1x60000", 8), 413, "32 MiB");
    refuses(&standard, "/v1/probe?position=60001x1&moves=true", "", 404, "no outcome table");

    // With no weight anywhere every move is a best one, and would be listed with its rows.
    let rules = Rules::Weighted(Weights::from_grid(1, &[0; 2001]).unwrap());
    let target = format!("/v1/probe?position=2001x1&rules={rules}");
    let solving = Games::new(vec![Tablebase::new(rules)], Some(SolveOptions::default()));
    refuses(&solving, &target, "", 413, "4000000 rows");
    // A position with few moves is cheap, however tall.
    let target = "/v1/probe?position=3000x1&rules=bounded:2&moves=true";
    assert_eq!(ask(&games("3000x1", &parse("bounded:2")), target, "").0, 200);
}

#[test]
fn lookups_stop_when_they_are_told_to() {
    let mut options = SolveOptions::default();
    options.stop = Some(Arc::new(AtomicBool::new(true)));
    let games = Games::new(vec![Tablebase::builtin()], Some(options));
    refuses(&games, "/v1/probe", "[1]", 503, "try again");
    refuses(&games, "/v1/openings", "", 503, "try again");
}

#[test]
fn a_number_that_javascript_would_round_also_comes_as_text() {
    for (weight, is_rounded) in [((1 << 53) - 1, false), (1 << 53, true), (-(1 << 60) - 1, true)] {
        let rules = Rules::Weighted(Weights::from_grid(1, &[weight]).unwrap());
        let (games, text) = (games("1", &rules), json!(is_rounded.then(|| weight.to_string())));
        let probed = ask(&games, &format!("/v1/probe?position=1&rules={rules}"), "").1;
        assert_eq!([&probed["score"], &probed["score_text"]], [&json!(weight), &text]);
        let listed = ask(&games, "/v1/tables", "").1;
        let extreme = if weight < 0 { "min_value_text" } else { "max_value_text" };
        assert_eq!(listed["games"][0]["weights_text"][0][0], text);
        assert_eq!(listed["tables"][0][extreme], text);
    }
}

#[test]
fn bytes_that_are_not_fetched_yet_are_told_apart_and_asked_for_together() {
    let bytes = solve(parse("11x11"), Kind::Outcome, |_| {});
    let whole = games("11x11", &Rules::Standard);
    for (target, body) in [
        ("/v1/probe?position=11x11&moves=true", ""),
        ("/v1/probe", r#"["11x11","9,8,3","11,5,5,5,1",[2,3]]"#),
        ("/v1/reply?position=11x11", ""),
    ] {
        let (tables, host) = Host::open(bytes.clone());
        let games = Games::new(vec![tables], None);
        let (response, rounds) = Host::retry(&host, || {
            Some(games.respond(&request(target, body))).filter(|response| !response.is_pending)
        });
        assert!((1..=2).contains(&rounds), "{target} took {rounds} rounds");
        assert_eq!(response.json, whole.respond(&request(target, body)).json);
    }
}

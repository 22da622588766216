//! The routes that the page plays by.

use chomptb::answer::{SolveOptions, solve};
use chomptb::internal::{Games, Request};
use chomptb::reader::{Position, Rules, Tablebase};
use serde_json::{Value, json};

use crate::support::parse;

fn get(games: &Games, path: &str, query: &str) -> (u16, Value) {
    let response = games.respond(&Request { method: "GET", path, query, body: &[] });
    (response.status, serde_json::from_slice(&response.json).unwrap())
}

fn weighted(grid: &str, start: &str, played: &str) -> Value {
    let rules = Rules::Weighted(parse(grid));
    let tables = solve(&parse(start), &rules, &[], &SolveOptions::default()).unwrap();
    let query = format!("rules={rules}&position={start}&played={played}");
    get(&Games::new(vec![tables], None), "/v1/game", &query).1
}

#[test]
fn a_game_is_replayed_and_reviewed() {
    let games = Games::new(vec![Tablebase::builtin()], Some(SolveOptions::default()));
    let turns =
        json!([{"row": 1, "col": 2, "leaves": [1, 1]}, {"row": 2, "col": 1, "leaves": [1]}]);
    let slip =
        json!({"turn": 1, "winner": "first", "better": {"row": 2, "col": 3, "leaves": [3, 2]}});
    assert_eq!(
        get(&games, "/v1/game", "position=2x3&played=1.2,2.1").1,
        json!({"rules": "standard", "start": [3, 3], "turns": turns, "position": [1], "over": true, "winner": "second", "slip": slip})
    );
    let going = get(&games, "/v1/game", "rules=crosses&position=4,3,2&played=r2,c2").1;
    assert_eq!(
        [&going["position"], &going["over"], &going["winner"]],
        [&json!([3, 1]), &json!(false), &Value::Null]
    );
}

#[test]
fn the_weights_eaten_stay_exact() {
    let huge = weighted("9007199254740993,2\n4,6", "2x2", "2.1,1.1");
    assert_eq!(huge["eaten_text"], json!(["10", "9007199254740995"]));
    assert_eq!([&huge["winner"], &huge["slip"]["turn"]], [&json!("first"), &json!(2)]);
}

#[test]
fn a_game_that_cannot_be_is_refused() {
    let games = Games::new(vec![Tablebase::builtin()], None);
    for (query, status, cause) in [
        ("position=3x4&played=2.2,3.3", 400, "move 2 is not legal"),
        ("position=3x4&played=1.1", 400, "move 1 is not legal"),
        ("position=3x4&played=0.0", 400, "move 1 is not legal"),
        ("position=3x4&played=r2", 400, "move 1 is not legal"),
        ("position=3x4&played=2,3", 400, "\"2\" is no move"),
        ("position=11x11&played=1.2", 404, "11x11"),
    ] {
        let (found, body) = get(&games, "/v1/game", query);
        assert!(found == status && body["error"].as_str().unwrap().contains(cause), "{body}");
    }
}

#[test]
fn a_seed_gives_one_puzzle() {
    let games = Games::new(vec![Tablebase::builtin()], None);
    let puzzle = |seed: u64| get(&games, "/v1/puzzle", &format!("difficulty=hard&seed={seed}")).1;
    assert_eq!(puzzle(1), puzzle(1));
    assert_ne!(puzzle(1), puzzle(2));
    let position: Position = parse(&puzzle(1)["position"].to_string());
    assert_eq!(Tablebase::builtin().winning_bites(&position).unwrap().len(), 1);
}

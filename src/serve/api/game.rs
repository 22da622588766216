//! `GET /v1/game`: a game replayed from its moves, with its result and the move that decided it.

use chomptb_reader::{Bite, Error, Move, Position};
use serde::{Deserialize, Serialize};

use super::call::{Ask, Call, check_listed};
use super::{Answer, json_under};
use crate::answer::history::{History, Player, Slip};
use crate::answer::records::{MoveRecord, may_be_rounded};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    position: String,
    rules: Option<String>,
    #[serde(default)]
    played: String,
}

#[derive(Serialize)]
struct Replay<'a> {
    start: &'a [u32],
    turns: Vec<MoveRecord>,
    position: &'a [u32],
    over: bool,
    winner: Option<Player>,
    #[serde(skip_serializing_if = "Option::is_none")]
    eaten: Option<[i64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    eaten_text: Option<[String; 2]>,
    slip: Option<Slip>,
}

/// Reads `2.3`, `r2` or `c4`. These need no escaping in an address, and contain no comma.
fn parse_move(text: &str) -> Result<Move, Error> {
    let action = || match (text.strip_prefix('r'), text.strip_prefix('c')) {
        (Some(row), _) => Some(Move::DeleteRow(row.parse().ok()?)),
        (_, Some(col)) => Some(Move::DeleteColumn(col.parse().ok()?)),
        _ => {
            let (row, col) = text.split_once('.')?;
            Some(Move::Bite(Bite::new(row.parse().ok()?, col.parse().ok()?)))
        }
    };
    action().ok_or_else(|| {
        let advice = "write the bite (2,3) as 2.3, and deleting a row or column as r2 or c3";
        Error::argument(format!("\"{text:.40}\" is no move; {advice}"))
    })
}

pub(super) fn game(call: &Call) -> Answer {
    let query: Query = call.query()?;
    let solver = call.solver(query.rules.as_deref())?;
    let start: Position = query.position.parse()?;
    let rules = solver.tables().rules();
    // The start is solved only to review a finished game. Refuse it now if that would fail.
    if !call.is_covered(&solver, &start) {
        call.plan(&solver, &start)?;
    }
    call.count(solver.tables(), &start, Ask::Best)?;

    let mut history = History::new(rules, start.clone())?;
    let mut turns = Vec::new();
    let mut rows = 0;
    for text in query.played.split_terminator(',') {
        let action = parse_move(text)?;
        history.play(action)?;
        rows += u64::from(history.now().height());
        check_listed(rows)?;
        call.count(solver.tables(), history.now(), Ask::Best)?;
        turns.push(MoveRecord::new(rules, action, history.now().clone()));
    }

    let over = history.is_over();
    let slip = match over {
        true => history.slip(&*call.cover(&solver, &start, Ask::Winning)?)?,
        false => None,
    };
    let players = [Player::First, Player::Second];
    let eaten = history.is_scored().then(|| players.map(|player| history.eaten(player)));
    let rounded = eaten.filter(|totals| totals.iter().copied().any(may_be_rounded));
    let replay = Replay {
        start: start.rows(),
        turns,
        position: history.now().rows(),
        over,
        winner: history.winner().filter(|_| over),
        eaten,
        eaten_text: rounded.map(|totals| totals.map(|total| total.to_string())),
        slip,
    };
    json_under(rules, &replay)
}

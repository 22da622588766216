//! `GET /v1/probe`: one position's values, moves and main line.

use chomptb_reader::Position;
use serde::Deserialize;

use super::call::{Ask, Call, check_listed, flag};
use super::{Answer, Problem, json_under};
use crate::answer::Solver;
use crate::answer::records::{PositionRecord, RecordOptions};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    position: String,
    rules: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    moves: bool,
    #[serde(default, deserialize_with = "flag")]
    line: bool,
}

pub(super) fn probe(call: &Call) -> Answer {
    let Query { position, rules, moves, line } = call.query()?;
    let position = position.parse()?;
    let solver = call.solver(rules.as_deref())?;
    let options = RecordOptions { moves, line, ..RecordOptions::default() };
    json_under(solver.tables().rules(), &look_up(call, &solver, position, &options)?)
}

pub(super) fn look_up(
    call: &Call,
    solver: &Solver,
    position: Position,
    options: &RecordOptions,
) -> Result<PositionRecord, Problem> {
    let ask = if options.moves { Ask::Moves } else { Ask::Winning };
    let tables = call.cover(solver, &position, ask)?;
    // The main line's length may not be known ahead, so each move is counted as it comes.
    let mut rows = 0;
    PositionRecord::checked(&tables, position, options, |next| {
        rows += u64::from(next.height());
        check_listed(rows)?;
        call.count(&tables, next, Ask::Best)
    })
}

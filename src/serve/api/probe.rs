//! `GET /v1/probe`: one position's values, moves and main line.

use chomptb_reader::{Position, Tablebase};
use serde::Deserialize;

use super::call::{Ask, Call, check_listed, flag};
use super::{Answer, Problem, json_under};
use crate::answer::probed::{Probed, ValuedMove};
use crate::answer::{Ply, Solver, main_line};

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

/// The fields that a record has only on request.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub moves: bool,
    pub line: bool,
}

pub(super) fn probe(call: &Call) -> Answer {
    let Query { position, rules, moves, line } = call.query()?;
    let position = position.parse()?;
    let solver = call.solver(rules.as_deref())?;
    let probed = probed(call, &solver, &position, Extras { moves, line })?;
    json_under(solver.tables().rules(), &probed)
}

pub(super) fn probed(
    call: &Call,
    solver: &Solver,
    position: &Position,
    extras: Extras,
) -> Result<Probed, Problem> {
    let tables =
        call.cover(solver, position, if extras.moves { Ask::Moves } else { Ask::Winning })?;
    let mut probed = Probed::new(&tables, position, extras.moves)?;
    probed.main_line = extras.line.then(|| line(call, &tables, position)).transpose()?;
    Ok(probed)
}

/// The main line. Its length may not be known ahead, so each move is counted as it comes.
fn line(call: &Call, tables: &Tablebase, position: &Position) -> Result<Vec<ValuedMove>, Problem> {
    let (mut line, mut rows) = (Vec::new(), 0);
    call.count(tables, position, Ask::Best)?;
    for ply in main_line(tables, position) {
        let Ply { action, leaves, values } = ply?;
        rows += u64::from(leaves.height());
        check_listed(rows)?;
        call.count(tables, &leaves, Ask::Best)?;
        line.push(ValuedMove::new(tables.rules(), action, leaves, values));
    }
    Ok(line)
}

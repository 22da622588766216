//! `GET /v1/probe`: one position's values, moves and main line.

use chomptb_reader::{Position, Tablebase};
use serde::Deserialize;

use super::call::{Ask, Call, check_listed, is_set};
use super::{Answer, Problem, json};
use crate::answer::probed::{Probed, ValuedMove};
use crate::answer::{Ply, Solver, main_line};

#[derive(Deserialize)]
pub(super) struct Query {
    position: Option<String>,
    pub rules: Option<String>,
    moves: Option<String>,
    line: Option<String>,
}

/// The fields that a record has only on request.
#[derive(Clone, Copy)]
pub(super) struct Extras {
    pub moves: bool,
    pub line: bool,
}

impl Query {
    pub fn extras(&self) -> Extras {
        Extras { moves: is_set(&self.moves), line: is_set(&self.line) }
    }
}

pub(super) fn probe(call: &Call) -> Answer {
    let query: Query = call.query()?;
    let position = query.position.as_deref().unwrap_or_default().parse()?;
    json(&probed(call, &call.solver(query.rules.as_deref())?, &position, query.extras())?)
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

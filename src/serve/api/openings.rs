//! `GET /v1/openings`: the winning first moves of each rectangle in a box.

use chomptb_reader::BoxSize;
use serde::Deserialize;

use super::call::{Call, flag};
use super::{Answer, List, Problem};
use crate::research;

const MAX_CELLS: u64 = 2_500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    #[serde(rename = "box")]
    size: Option<String>,
    rules: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    multiple: bool,
}

pub(super) fn openings(call: &Call) -> Answer {
    let query: Query = call.query()?;
    let size: BoxSize = query.size.as_deref().unwrap_or("10x10").parse()?;
    let solver = call.solver(query.rules.as_deref())?;
    // Each cell is the corner of a rectangle, which has a move for each of its own.
    call.exert(size.cells().saturating_pow(2) / 2)?;
    let is_covered = call.is_covered(&solver, &size.rectangle());
    if size.cells() > MAX_CELLS {
        if !is_covered {
            call.plan(&solver, &size.rectangle())?;
        }
        return Err(Problem::too_large("the box", format!("{MAX_CELLS} cells")));
    }
    if !is_covered {
        call.allow_solving()?;
    }
    let mut openings = List::new(solver.tables().rules(), "openings");
    let mut pending = None;
    for board in research::openings(&solver, size, &crate::Monitor::default())? {
        call.exert(1)?;
        match board.map_err(Problem::from) {
            Ok(board) if board.moves.len() > usize::from(query.multiple) => {
                board.records().try_for_each(|record| openings.push(&record))?;
            }
            Ok(_) => {}
            Err(problem) if problem.is_pending() => pending = Some(problem),
            Err(problem) => return Err(problem),
        }
    }
    pending.map_or_else(|| openings.finish(), Err)
}

//! `POST /v1/probe`: many positions, each with its record or its own error.

use chomptb_reader::{Error, Position};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::call::{Call, MILLISECOND, flag};
use super::probe::look_up;
use super::{Answer, List, Problem};
use crate::answer::records::{PositionRecord, RecordOptions};

const MAX_POSITIONS: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    rules: Option<String>,
    #[serde(default, deserialize_with = "flag")]
    moves: bool,
    #[serde(default, deserialize_with = "flag")]
    line: bool,
}

/// What the body sets overrides the query.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object or a list")]
struct Body<'a> {
    /// They stay as text, since a tree of JSON values would take 36 times the body's size.
    #[serde(borrow)]
    positions: Vec<&'a RawValue>,
    rules: Option<String>,
    moves: Option<bool>,
    line: Option<bool>,
}

pub(super) fn batch(call: &Call) -> Answer {
    let query: Query = call.query()?;
    call.exert(call.request.body.len() as u64)?;
    let body = read(call.request.body).map_err(|why| {
        let example = r#"{"positions":["3x4",[5,3,2]]}"#;
        Problem::new(400, format!("send JSON such as {example}: {why:.200}"))
    })?;
    if body.positions.len() > MAX_POSITIONS {
        return Err(Problem::too_large("the batch", format!("{MAX_POSITIONS} positions")));
    }
    let solver = call.solver(body.rules.or(query.rules).as_deref())?;
    let options = RecordOptions {
        moves: body.moves.unwrap_or(query.moves),
        line: body.line.unwrap_or(query.line),
        ..RecordOptions::default()
    };

    let mut results = List::new(solver.tables().rules(), "results");
    let mut pending = None;
    for (line, item) in (1..).zip(body.positions) {
        let position = position(item);
        if position.is_err() {
            // A short text, such as `1^100000,z`, can be slow to refuse.
            call.exert(MILLISECOND / 10)?;
        }
        match position.map_err(Problem::from).and_then(|it| look_up(call, &solver, it, &options)) {
            Ok(record) => results.push(&PositionRecord { line: Some(line), ..record })?,
            // Go on, so that a remote table is asked for all the missing bytes in one round.
            Err(problem) if problem.is_pending() => pending = Some(problem),
            Err(problem @ (Problem::Table(_) | Problem::Unsolvable(_)))
                if problem.status() < 500 =>
            {
                let error = problem.message();
                results
                    .push(&json!({ "line": line, "error": error, "status": problem.status() }))?;
            }
            Err(problem) => return Err(problem),
        }
    }
    pending.map_or_else(|| results.finish(), Err)
}

/// Reads a body, which may also be a bare list of positions.
fn read(bytes: &[u8]) -> Result<Body<'_>, String> {
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let body = match bytes.trim_ascii_start().first() {
        Some(b'[') => serde_path_to_error::deserialize(&mut json)
            .map(|positions| Body { positions, ..Body::default() }),
        _ => serde_path_to_error::deserialize(&mut json),
    };
    let body = body.map_err(|error| error.to_string())?;
    json.end().map_err(|error| error.to_string())?;
    Ok(body)
}

fn position(item: &RawValue) -> Result<Position, Error> {
    let text = item.get();
    match serde_json::from_str::<String>(text) {
        Ok(text) => text.parse(),
        Err(_) if text.starts_with(['{', 't', 'f', 'n', '"']) => {
            Err(Error::position("give text or a list of rows"))
        }
        // JSON may lay a list out over several lines, which no notation of a position does.
        Err(_) => text.replace(['\n', '\r', '\t'], " ").parse(),
    }
}

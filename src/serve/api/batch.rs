//! `POST /v1/probe`: many positions, each with its record or its own error.

use std::collections::HashMap;

use chomptb_reader::{Error, Position};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::call::{Call, MILLISECOND};
use super::probe::{Query, probed};
use super::{Answer, List, Problem};
use crate::answer::probed::Probed;

const MAX_POSITIONS: usize = 10_000;

#[derive(Serialize)]
struct Numbered {
    line: u64,
    #[serde(flatten)]
    probed: Probed,
}

/// The fields of a body, still as text: a tree of values would take 36 times its size.
type Fields<'a> = HashMap<String, &'a RawValue>;

pub(super) fn batch(call: &Call) -> Answer {
    let query: Query = call.query()?;
    call.exert(call.request.body.len() as u64)?;
    let (items, fields) = read(call.request.body).map_err(|why| {
        Problem::new(400, format!(r#"send JSON such as {{"positions":["3x4",[5,3,2]]}}: {why}"#))
    })?;
    if items.len() > MAX_POSITIONS {
        return Err(Problem::too_large("the batch", format!("{MAX_POSITIONS} positions")));
    }
    let solver = call.solver(field(&fields, "rules").or(query.rules.clone()).as_deref())?;
    let mut extras = query.extras();
    extras.moves = field(&fields, "moves").unwrap_or(extras.moves);
    extras.line = field(&fields, "line").unwrap_or(extras.line);

    let (mut results, mut pending) = (List::new("results"), None);
    for (line, item) in (1..).zip(items) {
        let position = position(item);
        if position.is_err() {
            // A few bytes can spell 100,000 rows before their fault.
            call.exert(MILLISECOND / 10)?;
        }
        match position.map_err(Problem::from).and_then(|it| probed(call, &solver, &it, extras)) {
            Ok(probed) => results.push(&Numbered { line, probed })?,
            // Going on tells the source of all the bytes that are wanted.
            Err(problem) if problem.is_pending() => pending = Some(problem),
            Err(problem @ (Problem::Table(_) | Problem::Unsolvable(_)))
                if problem.status() < 500 =>
            {
                let (error, status) = (problem.message(), problem.status());
                results.push(&json!({ "line": line, "error": error, "status": status }))?;
            }
            Err(problem) => return Err(problem),
        }
    }
    pending.map_or_else(|| results.finish(), Err)
}

/// The items and the other fields of a body, which may also be a bare list.
fn read(body: &[u8]) -> Result<(Vec<&RawValue>, Fields<'_>), String> {
    let whole: &RawValue = serde_json::from_slice(body).map_err(|error| error.to_string())?;
    let fields: Fields = serde_json::from_str(whole.get()).unwrap_or_default();
    let items = serde_json::from_str(fields.get("positions").unwrap_or(&whole).get());
    Ok((items.map_err(|_| "it has no list of positions")?, fields))
}

fn field<'a, T: serde::Deserialize<'a>>(fields: &Fields<'a>, name: &str) -> Option<T> {
    serde_json::from_str(fields.get(name)?.get()).ok()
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

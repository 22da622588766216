//! The routes under `/v1`. `openapi.json` describes them.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use chomptb_reader::{BoxSize, Error, Position, Rules, Tablebase};
use serde::Deserialize;
use serde_json::{Value, json};

use super::games::{Answer, Games, Request};
use super::problem::Problem;
use crate::answer::Solver;
use crate::answer::opponent::Level;
use crate::answer::records::{self, Record, action_record, has_other_moves, record};
use crate::research;

pub(super) const MAX_BODY: usize = 1 << 20;
const MAX_BATCH: usize = 10_000;
/// The most cells of all the positions of a batch, each of which costs a lookup.
const MAX_BATCH_CELLS: u64 = 10_000_000;
/// The most rows that all the moves of a request may leave: each position's cells times its rows.
const MAX_MOVE_ROWS: u64 = 200_000;
const MAX_ATLAS_CELLS: u64 = 2_500;
/// A position with more cells is looked up away from the threads that serve connections.
const QUICK_CELLS: u64 = 1_000;

fn move_rows(position: &Position) -> u64 {
    position.cells() * u64::from(position.height())
}

fn check_moves(solver: &Solver, position: &Position) -> Result<(), Problem> {
    if move_rows(position) <= MAX_MOVE_ROWS {
        return Ok(());
    }
    solver.cost(position, &[])?;
    Err(Problem::too_large("cells times rows, for listing moves,", MAX_MOVE_ROWS))
}

fn probed(solver: &Solver, position: &Position, moves: bool) -> Result<Record, Problem> {
    Ok(records::probe(&*solver.cover(position, &[])?, position, moves)?)
}

/// Reads a flag in a query: it is set unless it is `false` or `0`.
fn is_set(flag: &Option<String>) -> bool {
    flag.as_deref().is_some_and(|flag| !["false", "0"].contains(&flag.to_lowercase().as_str()))
}

#[derive(Deserialize)]
pub(super) struct ProbeQuery {
    position: Option<String>,
    rules: Option<String>,
    moves: Option<String>,
}

pub(super) async fn probe(
    State(games): State<Arc<Games>>,
    query: Result<Query<ProbeQuery>, QueryRejection>,
) -> Answer {
    let Query(query) = query?;
    let (position, moves) =
        (query.position.unwrap_or_default().parse::<Position>()?, is_set(&query.moves));
    if !moves && position.cells() <= QUICK_CELLS {
        let solver = games.quickly().choose(query.rules.as_deref())?;
        if solver.is_stored(&position, &[]) {
            return Ok(Json(probed(&solver, &position, moves)?).into_response());
        }
    }
    let work = move |request: &Request| {
        let solver = request.choose(query.rules.as_deref())?;
        if moves {
            check_moves(&solver, &position)?;
        }
        Ok(Json(probed(&solver, &position, moves)?).into_response())
    };
    games.slowly(work).await
}

pub(super) async fn probe_batch(
    State(games): State<Arc<Games>>,
    query: Result<Query<ProbeQuery>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Answer {
    let (Query(query), body) = (query?, body?);
    games.slowly(move |request| batch(request, &query, &body)).await
}

fn batch(request: &Request, query: &ProbeQuery, body: &[u8]) -> Answer {
    let bad = |why: String| {
        Problem::new(
            StatusCode::BAD_REQUEST,
            format!(r#"send JSON such as {{"positions":["3x4",[5,3,2]]}}: {why}"#),
        )
    };
    let body: Value = serde_json::from_slice(body).map_err(|error| bad(error.to_string()))?;
    let items = body
        .as_array()
        .or(body["positions"].as_array())
        .ok_or_else(|| bad("it has no list of positions".into()))?;
    if items.len() > MAX_BATCH {
        return Err(Problem::too_large("the batch", format!("{MAX_BATCH} positions")));
    }
    let solver = request.choose(body["rules"].as_str().or(query.rules.as_deref()))?;
    let moves = body["moves"].as_bool().unwrap_or(is_set(&query.moves));
    let (mut results, mut cells, mut rows) = (Vec::new(), 0, 0);
    for (line, item) in (1u64..).zip(items) {
        let position = match item {
            Value::String(text) => text.parse::<Position>(),
            Value::Array(_) | Value::Number(_) => item.to_string().parse(),
            _ => Err(Error::position("give text or a list of rows")),
        };
        if let Ok(position) = &position {
            // One that is not covered costs only its rows, unless it is sized up for solving.
            let covered = solver.options().is_some() || solver.is_stored(position, &[]);
            cells += if covered { position.cells() } else { position.height().into() };
            rows += if moves && covered { move_rows(position) } else { 0 };
            if cells > MAX_BATCH_CELLS || rows > MAX_MOVE_ROWS {
                let limits = format!(
                    "{MAX_BATCH_CELLS} cells, or with moves {MAX_MOVE_ROWS} cells times rows"
                );
                return Err(Problem::too_large("the batch", limits));
            }
        }
        let mut result = record([("line", line.into())]);
        result.extend(
            match position
                .map_err(Problem::from)
                .and_then(|position| probed(&solver, &position, moves))
            {
                Ok(fields) => fields,
                Err(problem) if problem.status.is_server_error() => return Err(problem),
                Err(problem) => record([
                    ("error", problem.message.into()),
                    ("status", problem.status.as_u16().into()),
                ]),
            },
        );
        results.push(result);
    }
    Ok(Json(record([("results", results.into())])).into_response())
}

#[derive(Deserialize)]
pub(super) struct ReplyQuery {
    position: String,
    rules: Option<String>,
    #[serde(default)]
    level: Level,
    seed: Option<u64>,
}

pub(super) async fn reply(
    State(games): State<Arc<Games>>,
    query: Result<Query<ReplyQuery>, QueryRejection>,
) -> Answer {
    let Query(query) = query?;
    let work = move |request: &Request| {
        let (solver, position) = (request.choose(query.rules.as_deref())?, query.position.parse()?);
        check_moves(&solver, &position)?;
        let tables = &*solver.cover(&position, &[])?;
        let mut random = query.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
        let reply = query.level.reply(tables, &position, &mut random)?;
        let reply = reply.map(|(action, leaves)| {
            action_record(action, &leaves, has_other_moves(tables.rules()))
        });
        Ok(Json(json!({ "move": reply })).into_response())
    };
    games.slowly(work).await
}

#[derive(Deserialize)]
pub(super) struct OpeningsQuery {
    #[serde(rename = "box")]
    size: Option<String>,
    rules: Option<String>,
    multiple: Option<String>,
}

pub(super) async fn openings(
    State(games): State<Arc<Games>>,
    query: Result<Query<OpeningsQuery>, QueryRejection>,
) -> Answer {
    let Query(query) = query?;
    let work = move |request: &Request| {
        let size: BoxSize = query.size.as_deref().unwrap_or("10x10").parse()?;
        let solver = request.choose(query.rules.as_deref())?;
        if size.cells() > MAX_ATLAS_CELLS {
            solver.cost(&size.rectangle(), &[])?;
            return Err(Problem::too_large("the box", format!("{MAX_ATLAS_CELLS} cells")));
        }
        let mut openings = Vec::new();
        for board in research::openings(&solver, size)? {
            let board = board?;
            if board.moves.len() > usize::from(is_set(&query.multiple)) {
                openings.extend(board.records());
            }
        }
        Ok(Json(record([("openings", openings.into())])).into_response())
    };
    games.slowly(work).await
}

pub(super) async fn tables(State(games): State<Arc<Games>>) -> Json<Record> {
    let described = |table: &chomptb_reader::Table| {
        let mut info = records::fields(&crate::research::info::Info::new(table));
        // Clients have no business with the server's directories.
        info["file"] = table.file().file_name().unwrap_or_default().to_string_lossy().into();
        info
    };
    let game = |tables: &Tablebase| {
        let rules = tables.rules();
        let mut game = record([
            ("rules", rules.to_string().into()),
            ("symmetric", rules.is_symmetric().into()),
        ]);
        if let Rules::Weighted(grid) = rules {
            let cells: Vec<i64> = grid.cells().collect();
            game.insert("weights".into(), cells.chunks(grid.cols() as usize).collect());
        }
        game
    };
    let tables = games.all.iter().flat_map(Tablebase::tables).map(described);
    let budget = games.solving().map(|o| json!({ "seconds": o.seconds, "memory_bytes": o.memory }));
    let games = games.all.iter().map(game);
    Json(record([
        ("tables", tables.collect()),
        ("games", games.collect()),
        ("solve", budget.into()),
    ]))
}

//! The routes under `/v1`. `openapi.json` describes them.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use chomptb_reader::{BoxSize, Error, Position, Rules, Tablebase};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::problem::Problem;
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

type Answer = Result<Response, Problem>;

pub(super) struct Games {
    all: Vec<Tablebase>,
    /// Long requests take turns, so that they leave memory and processors for the quick ones.
    turns: Arc<Semaphore>,
}

impl Games {
    pub fn new(all: Vec<Tablebase>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { all, turns: Arc::new(Semaphore::new(4 * cores)) }
    }

    /// The tables of some rules. A client names weights by their hash, and never by a file.
    fn choose(&self, rules: Option<&str>) -> Result<&Tablebase, Problem> {
        let Some(name) = rules else { return Ok(&self.all[0]) };
        let name = if name.starts_with("weighted:") {
            name.into()
        } else {
            name.parse::<Rules>()?.to_string()
        };
        self.all.iter().find(|tables| tables.rules().to_string() == name).ok_or_else(|| {
            let message =
                format!("no table is for {name:.80} rules; /v1/tables lists those that there are");
            Problem::new(StatusCode::NOT_FOUND, message)
        })
    }

    async fn slowly(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Answer + Send + 'static,
    ) -> Answer {
        let turn = self.turns.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(&self), turn).0).await;
        done.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
    }
}

fn move_rows(position: &Position) -> u64 {
    position.cells() * u64::from(position.height())
}

fn check_moves(tables: &Tablebase, position: &Position) -> Result<(), Problem> {
    tables.values(position)?;
    let refusal = || Problem::too_large("cells times rows, for listing moves,", MAX_MOVE_ROWS);
    if move_rows(position) > MAX_MOVE_ROWS { Err(refusal()) } else { Ok(()) }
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
    let quick = !moves && position.cells() <= QUICK_CELLS;
    let work = move |games: &Games| {
        let tables = games.choose(query.rules.as_deref())?;
        if moves {
            check_moves(tables, &position)?;
        }
        Ok(Json(records::probe(tables, &position, moves)?).into_response())
    };
    if quick { work(&games) } else { games.slowly(work).await }
}

pub(super) async fn probe_batch(
    State(games): State<Arc<Games>>,
    query: Result<Query<ProbeQuery>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Answer {
    let (Query(query), body) = (query?, body?);
    games.slowly(move |games| batch(games, &query, &body)).await
}

fn batch(games: &Games, query: &ProbeQuery, body: &[u8]) -> Answer {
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
    let tables = games.choose(body["rules"].as_str().or(query.rules.as_deref()))?;
    let moves = body["moves"].as_bool().unwrap_or(is_set(&query.moves));
    let (mut results, mut cells, mut rows) = (Vec::new(), 0, 0);
    for (line, item) in (1u64..).zip(items) {
        let position = match item {
            Value::String(text) => text.parse::<Position>(),
            Value::Array(_) | Value::Number(_) => item.to_string().parse(),
            _ => Err(Error::position("give text or a list of rows")),
        };
        if let Ok(position) = &position {
            // One that is not covered costs only its rows.
            let covered = tables.table_for(position, tables.rules().kinds()[0]).is_ok();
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
                .and_then(|position| records::probe(tables, &position, moves))
                .map_err(Problem::from)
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
    let work = move |games: &Games| {
        let (tables, position) = (games.choose(query.rules.as_deref())?, query.position.parse()?);
        check_moves(tables, &position)?;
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
    let work = move |games: &Games| {
        let size: BoxSize = query.size.as_deref().unwrap_or("10x10").parse()?;
        let boards = research::openings(games.choose(query.rules.as_deref())?, size)?;
        if size.cells() > MAX_ATLAS_CELLS {
            return Err(Problem::too_large("the box", format!("{MAX_ATLAS_CELLS} cells")));
        }
        let mut openings = Vec::new();
        for board in boards {
            let board = board?;
            for (action, leaves) in board
                .moves
                .iter()
                .filter(|_| board.moves.len() > usize::from(is_set(&query.multiple)))
            {
                let mut opening =
                    record([("rows", board.rows.into()), ("cols", board.cols.into())]);
                opening.extend(action_record(*action, leaves, false));
                openings.push(opening);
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
    Json(record([("tables", tables.collect()), ("games", games.all.iter().map(game).collect())]))
}

//! `GET /v1/puzzle`: a random position in which one move wins.

use serde::Deserialize;

use super::call::{Call, MILLISECOND};
use super::{Answer, Problem, json_under};
use crate::answer::puzzle::Difficulty;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    rules: Option<String>,
    #[serde(default)]
    difficulty: Difficulty,
    seed: Option<u64>,
}

pub(super) fn puzzle(call: &Call) -> Answer {
    let query: Query = call.query()?;
    let solver = call.solver(query.rules.as_deref())?;
    call.exert(10 * MILLISECOND)?;
    if !call.is_covered(&solver, &query.difficulty.size().rectangle()) {
        call.allow_solving()?;
    }
    let mut random = query.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let position = query.difficulty.puzzle(&solver, &mut random)?.ok_or_else(|| {
        Problem::new(404, "no puzzle was found under these rules; try another difficulty")
    })?;
    json_under(solver.tables().rules(), &serde_json::json!({ "position": position.rows() }))
}

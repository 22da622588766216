//! `GET /v1/reply`: the opponent's move.

use serde::{Deserialize, Serialize};

use super::call::{Ask, Call};
use super::{Answer, json_under};
use crate::answer::opponent::Level;
use crate::answer::records::MoveRecord;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {
    position: String,
    rules: Option<String>,
    #[serde(default)]
    level: Level,
    seed: Option<u64>,
}

#[derive(Serialize)]
struct Reply {
    r#move: Option<MoveRecord>,
}

pub(super) fn reply(call: &Call) -> Answer {
    let query: Query = call.query()?;
    let solver = call.solver(query.rules.as_deref())?;
    let position = query.position.parse()?;
    let tables = call.cover(&solver, &position, Ask::Best)?;
    let mut random = query.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
    let reply = query.level.reply(&tables, &position, &mut random)?;
    let r#move = reply.map(|(action, leaves)| MoveRecord::new(tables.rules(), action, leaves));
    json_under(tables.rules(), &Reply { r#move })
}

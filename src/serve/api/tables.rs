//! `GET /v1/tables`: the tables, their games, and the budget for solving.

use chomptb_reader::{Rules, Table, TableInfo, Tablebase};
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, MILLISECOND};
use super::{Answer, json};
use crate::answer::records::{Record, fields, may_be_rounded, record};
use crate::research::info::Info;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Query {}

pub(super) fn tables(call: &Call) -> Answer {
    let Query {} = call.query()?;
    call.exert(MILLISECOND)?;
    let budget = (call.games.solving.as_ref())
        .map(|options| json!({ "seconds": options.seconds, "memory_bytes": options.memory }));
    json(&record([
        ("tables", call.all.iter().flat_map(Tablebase::tables).map(table).collect()),
        ("games", call.all.iter().map(|tables| game(tables.rules())).collect()),
        ("solve", budget.into()),
    ]))
}

fn table(table: &Table) -> Record {
    let mut info = fields(&Info::new(table));
    // Do not reveal the server's paths.
    info["file"] = table.file().file_name().unwrap_or_default().to_string_lossy().into();
    let &TableInfo { min_value, max_value, .. } = table.info();
    for (name, value) in [("min_value_text", min_value), ("max_value_text", max_value)] {
        info.extend(may_be_rounded(value).then(|| (name.into(), value.to_string().into())));
    }
    info
}

fn game(rules: &Rules) -> Record {
    let mut game =
        record([("rules", rules.to_string().into()), ("symmetric", rules.is_symmetric().into())]);
    if let Rules::Weighted(grid) = rules {
        let cells: Vec<i64> = grid.cells().collect();
        let cols = grid.cols() as usize;
        game.insert("weights".into(), cells.chunks(cols).collect());
        if cells.iter().any(|&cell| may_be_rounded(cell)) {
            let texts = |row: &[i64]| row.iter().map(i64::to_string).collect::<Value>();
            game.insert("weights_text".into(), cells.chunks(cols).map(texts).collect());
        }
    }
    game
}

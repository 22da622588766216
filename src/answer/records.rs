//! The JSON records that the command line, the server and the Python module share.

use chomptb_reader::sum::{PartMove, Solution};
use chomptb_reader::{Move, Position, Result, Rules, Tablebase, Values};
use serde_json::{Map, Value, json};

/// A JSON object, whose fields keep their order.
pub type Record = Map<String, Value>;

/// A record with these fields.
pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Record {
    fields.into_iter().map(|(name, value)| (name.to_string(), value)).collect()
}

/// The fields of a struct, in their order.
pub fn fields(record: &impl serde::Serialize) -> Record {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("records are structs of plain values"),
    }
}

/// A position's values and winning bites, and with `moves` all its moves, best first.
pub fn probe(tables: &Tablebase, position: &Position, moves: bool) -> Result<Record> {
    let rules = tables.rules();
    let mut probed = record([("position", position.rows().into())]);
    add_values(&mut probed, tables.values(position)?);
    let winning = tables.winning_moves(position)?;
    let listed = |bites_only: bool| -> Value {
        let wanted = winning.iter().filter(|(action, _)| !bites_only || action.as_bite().is_some());
        wanted.map(|(action, leaves)| action_record(*action, leaves, !bites_only)).collect()
    };
    probed.insert("winning_bites".into(), listed(true));
    if has_other_moves(rules) {
        probed.insert("winning_moves".into(), listed(false));
    }
    if moves {
        let valued = tables.moves(position)?.into_iter().map(|follower| {
            let mut valued =
                action_record(follower.action, &follower.leaves, has_other_moves(rules));
            add_values(&mut valued, follower.values);
            valued
        });
        probed.insert("moves".into(), valued.collect());
    }
    Ok(probed)
}

/// Whether some moves are not bites.
pub fn has_other_moves(rules: &Rules) -> bool {
    *rules == Rules::Crosses
}

/// Adds the fields `outcome`, `grundy` and `length`, and `score` if there is one.
pub(crate) fn add_values(record: &mut Record, values: Values) {
    record.insert("outcome".into(), values.outcome.map(|outcome| outcome.to_string()).into());
    record.insert("grundy".into(), values.grundy.map(|grundy| grundy.0).into());
    record.insert("length".into(), values.length.map(|length| length.0).into());
    if let Some(score) = values.score {
        record.insert("score".into(), score.0.into());
    }
}

/// A move and what it leaves. If `typed`, a field says what sort of move it is.
pub fn action_record(action: Move, leaves: &Position, typed: bool) -> Record {
    let (sort, row, col) = move_fields(action);
    let mut fields =
        record([("row", row.into()), ("col", col.into()), ("leaves", leaves.rows().into())]);
    fields.extend(typed.then(|| ("type".into(), sort.into())));
    fields
}

/// A move's type, row and column.
pub fn move_fields(action: Move) -> (&'static str, Option<u32>, Option<u32>) {
    match action {
        Move::Bite(bite) => ("bite", Some(bite.row), Some(bite.col)),
        Move::DeleteRow(row) => ("delete_row", Some(row), None),
        Move::DeleteColumn(col) => ("delete_column", None, Some(col)),
        _ => ("other", None, None),
    }
}

/// The value of a sum and its winning moves, whose parts count from 1.
pub fn sum(solution: &Solution) -> Record {
    let moves = solution.winning_moves.iter().map(|winning| {
        let leaves: Vec<String> = winning.leaves.iter().map(ToString::to_string).collect();
        let mut fields = record([
            ("part", (winning.part + 1).into()),
            ("move", winning.action.to_string().into()),
        ]);
        fields.extend(match winning.action {
            PartMove::Board(action) => {
                let (_, row, col) = move_fields(action);
                record([("row", row.into()), ("col", col.into())])
            }
            PartMove::Take(count) => record([("take", count.into())]),
            PartMove::Slide { from, to } => record([("from", from.into()), ("to", to.into())]),
            PartMove::Knock { pin, count } => {
                record([("pin", pin.into()), ("count", count.into())])
            }
            _ => Record::new(),
        });
        fields.insert("leaves".into(), json!(leaves));
        fields
    });
    record([
        ("outcome", solution.outcome.to_string().into()),
        ("grundy", solution.grundy.map(|grundy| grundy.0).into()),
        ("winning_moves", moves.collect()),
    ])
}

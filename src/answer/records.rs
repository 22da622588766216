//! The JSON records that the command line, the server and the Python module share.

use chomptb_reader::{Move, Position, Result, Tablebase, Values};
use serde_json::{Map, Value};

pub use super::probed::has_other_moves;
use super::probed::{MoveFields, Probed, ValueFields, ValuedMove};
pub use super::summed::sum;
use super::{Ply, main_line};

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
    Ok(fields(&Probed::new(tables, position, moves)?))
}

/// Adds the field `main_line`: the moves of best play, each as in the field `moves`.
pub fn add_main_line(record: &mut Record, tables: &Tablebase, position: &Position) -> Result<()> {
    let valued = |ply: Ply| ValuedMove::new(tables.rules(), ply.action, ply.leaves, ply.values);
    let line = main_line(tables, position).map(|ply| Ok(fields(&valued(ply?))));
    record.insert("main_line".into(), line.collect::<Result<_>>()?);
    Ok(())
}

/// Adds the fields `outcome`, `grundy` and `length`, and `score` if there is one.
pub(crate) fn add_values(record: &mut Record, values: Values) {
    record.extend(fields(&ValueFields::from(values)));
    // These records also become rows of CSV, which must all have the same columns.
    record.shift_remove("score_text");
}

/// A move and what it leaves. If `typed`, a field says what sort of move it is.
pub fn action_record(action: Move, leaves: &Position, typed: bool) -> Record {
    fields(&MoveFields::new(action, leaves.clone(), typed))
}

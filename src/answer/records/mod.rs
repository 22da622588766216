//! The records about positions and sums. Text, CSV, JSON, HTTP and Python all take their fields
//! from these structs.

mod moves;
mod position;
mod sum;
mod values;

pub use moves::{MoveRecord, has_other_moves};
pub use position::{PositionRecord, RecordOptions};
use serde_json::{Map, Value};
pub use sum::SumRecord;
pub use values::ValueFields;
pub(crate) use values::may_be_rounded;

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

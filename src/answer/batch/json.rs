//! The position in a JSON object.

use std::fmt;

use chomptb_reader::{Error, Position, Result};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;

use super::columns::{Columns, Reason, listed};

/// Whether some text was meant as an object, and not as rows in braces.
pub(super) fn is_object(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{').map(str::trim_start);
    inside.is_some_and(|inside| inside.starts_with('"')) && text.contains(':')
}

/// Reads the fields that a header's rules would choose, but never guesses. `is_cut` says that the
/// text is only the start of the object, which is enough where a long list of moves ends it.
pub(super) fn position(text: &str, is_cut: bool, asked: &[String]) -> Result<Position> {
    let mut fields = Fields::default();
    let mut json = serde_json::Deserializer::from_str(text);
    match json.deserialize_map(&mut fields).and_then(|()| json.end()) {
        Err(error) if !(is_cut && error.is_eof()) => {
            let why = error.to_string().replace(" at line 1 column", " at column");
            return Err(Error::position(format!("it is no JSON object: {why}")));
        }
        _ => {}
    }
    let Fields { names, values } = fields;
    let columns = Columns::choose(&names, asked).filter(|c| c.reason != Reason::Remaining);
    // The rest of a cut object could have more rows, or more digits of a number.
    let is_whole = |columns: &Columns| matches!(columns.read[..], [at] if !values[at].is_number());
    let Some(columns) = columns.filter(|columns| !is_cut || is_whole(columns)) else {
        let wanted = if asked.is_empty() { "position".into() } else { listed(asked.iter()) };
        let limit = if is_cut { " within the limit of 1 MiB" } else { "" };
        return Err(Error::position(format!("the object has no {wanted}{limit}")));
    };
    columns.check(&names).map_err(Error::position)?;
    let text = |(at, value): (usize, &Value)| match value {
        Value::String(text) => text.clone(),
        Value::Array(rows) if rows.is_empty() => "0".into(),
        _ if value.is_null() || !columns.read.contains(&at) => String::new(),
        other => other.to_string(),
    };
    let cells: Vec<String> = values.iter().enumerate().map(text).collect();
    columns.position(|at| &cells[at])
}

/// The fields that were read before an object ended, or its text did.
#[derive(Default)]
struct Fields {
    names: Vec<String>,
    values: Vec<Value>,
}

impl<'de> Visitor<'de> for &mut Fields {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.names.push(name);
            self.values.push(value);
        }
        Ok(())
    }
}

//! The record of a move.

use std::fmt;

use chomptb_reader::{Move, Position, Rules};
use serde::{Serialize, Serializer};

use super::ValueFields;

/// A move and what it leaves.
#[derive(Clone, Debug, Serialize)]
pub struct MoveRecord {
    /// The move, which the fields `row`, `col` and `type` describe.
    #[serde(skip)]
    pub action: Move,
    /// Its row, unless it deletes a column.
    pub row: Option<u32>,
    /// Its column, unless it deletes a row.
    pub col: Option<u32>,
    /// The position after it.
    #[serde(serialize_with = "rows")]
    pub leaves: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<&'static str>,
    /// The values of `leaves`, in a list of moves that has them.
    #[serde(flatten)]
    pub values: Option<ValueFields>,
}

impl MoveRecord {
    /// A record with no `type`, for a list that has only bites.
    pub fn untyped(action: Move, leaves: Position) -> Self {
        let (_, row, col) = type_row_and_col(action);
        Self { action, row, col, leaves, r#type: None, values: None }
    }

    /// A record that has a `type` if these rules have moves other than bites.
    pub fn new(rules: &Rules, action: Move, leaves: Position) -> Self {
        let r#type = has_other_moves(rules).then_some(type_row_and_col(action).0);
        Self { r#type, ..Self::untyped(action, leaves) }
    }
}

/// Such as `bite (2,3) leaves 3,2: P, grundy 0`.
impl fmt::Display for MoveRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} leaves {:#}", self.action, self.leaves)?;
        self.values.map_or(Ok(()), |values| write!(f, ": {values}"))
    }
}

/// Whether some moves are not bites.
pub fn has_other_moves(rules: &Rules) -> bool {
    rules.with_game(|game| game.capabilities().deletions)
}

pub(super) fn type_row_and_col(action: Move) -> (&'static str, Option<u32>, Option<u32>) {
    match action {
        Move::Bite(bite) => ("bite", Some(bite.row), Some(bite.col)),
        Move::DeleteRow(row) => ("delete_row", Some(row), None),
        Move::DeleteColumn(col) => ("delete_column", None, Some(col)),
        _ => ("other", None, None),
    }
}

pub(super) fn rows<S: Serializer>(position: &Position, serializer: S) -> Result<S::Ok, S::Error> {
    position.rows().serialize(serializer)
}

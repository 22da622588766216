//! The fields of a position's record, as types that serialize.
//!
//! A row takes 4 bytes here and 72 in a tree of JSON values, so the server writes these directly.

use chomptb_reader::{Move, Position, Result, Rules, Tablebase, Values};
use serde::{Serialize, Serializer};

/// A position's values and winning moves.
#[derive(Serialize)]
pub(crate) struct Probed {
    #[serde(serialize_with = "rows")]
    position: Position,
    #[serde(flatten)]
    values: ValueFields,
    winning_bites: Vec<MoveFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winning_moves: Option<Vec<MoveFields>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<ValuedMove>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_line: Option<Vec<ValuedMove>>,
}

impl Probed {
    /// With `moves`, it also lists every move, best first.
    pub fn new(tables: &Tablebase, position: &Position, moves: bool) -> Result<Self> {
        let rules = tables.rules();
        // All three are asked for before an error is given, as their bytes may be pending.
        let (values, winning) = (tables.values(position), tables.winning_moves(position));
        let followers = moves.then(|| tables.moves(position));
        let (values, winning, followers) = (values?.into(), winning?, followers.transpose()?);
        let winning_moves = has_other_moves(rules).then(|| {
            let typed = |(action, leaves)| MoveFields::new(action, leaves, true);
            winning.iter().cloned().map(typed).collect()
        });
        let winning_bites = (winning.into_iter())
            .filter(|(action, _)| action.as_bite().is_some())
            .map(|(action, leaves)| MoveFields::new(action, leaves, false))
            .collect();
        let moves = followers.map(|all| {
            all.into_iter()
                .map(|it| ValuedMove::new(rules, it.action, it.leaves, it.values))
                .collect()
        });
        let position = position.clone();
        Ok(Self { position, values, winning_bites, winning_moves, moves, main_line: None })
    }
}

/// The values of a position.
#[derive(Serialize)]
pub(crate) struct ValueFields {
    outcome: Option<char>,
    grundy: Option<u32>,
    length: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<i64>,
    /// The score again, if a reader of JSON might round it.
    #[serde(skip_serializing_if = "Option::is_none")]
    score_text: Option<String>,
}

impl From<Values> for ValueFields {
    fn from(values: Values) -> Self {
        let score = values.score.map(|score| score.0);
        Self {
            outcome: values.outcome.map(|outcome| if outcome.is_p() { 'P' } else { 'N' }),
            grundy: values.grundy.map(|grundy| grundy.0),
            length: values.length.map(|length| length.0),
            score,
            score_text: score.filter(|&score| may_be_rounded(score)).map(|score| score.to_string()),
        }
    }
}

/// Whether a number is past those that a double, which JavaScript reads it into, tells apart.
pub(crate) fn may_be_rounded(number: i64) -> bool {
    number.unsigned_abs() >= 1 << 53
}

/// A move and what it leaves.
#[derive(Serialize)]
pub(crate) struct MoveFields {
    row: Option<u32>,
    col: Option<u32>,
    #[serde(serialize_with = "rows")]
    leaves: Position,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    sort: Option<&'static str>,
}

impl MoveFields {
    /// If `typed`, a field says what sort of move it is.
    pub fn new(action: Move, leaves: Position, typed: bool) -> Self {
        let (sort, row, col) = move_fields(action);
        Self { row, col, leaves, sort: typed.then_some(sort) }
    }
}

/// A move, what it leaves, and the values of that.
#[derive(Serialize)]
pub(crate) struct ValuedMove {
    #[serde(flatten)]
    action: MoveFields,
    #[serde(flatten)]
    values: ValueFields,
}

impl ValuedMove {
    pub fn new(rules: &Rules, action: Move, leaves: Position, values: Values) -> Self {
        let action = MoveFields::new(action, leaves, has_other_moves(rules));
        Self { action, values: values.into() }
    }
}

/// Whether some moves are not bites.
pub fn has_other_moves(rules: &Rules) -> bool {
    *rules == Rules::Crosses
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

fn rows<S: Serializer>(position: &Position, serializer: S) -> Result<S::Ok, S::Error> {
    position.rows().serialize(serializer)
}

//! The record of a position: its values, its winning moves and, on request, more.

use chomptb_reader::{Error, Kind, Move, Position, Result, Tablebase, Values};
use serde::Serialize;

use super::moves::rows;
use super::{MoveRecord, ValueFields, has_other_moves};

/// Which fields a [`PositionRecord`] has. The default is all known values, and the winning moves.
#[derive(Clone, Debug, Default)]
pub struct RecordOptions {
    /// Only these values, which the tables must have; or if it is empty, all that they have.
    pub kinds: Vec<Kind>,
    /// Leave out the winning moves, which cost a lookup for each cell.
    pub no_bites: bool,
    /// Add every move, best first.
    pub moves: bool,
    /// Add the main line.
    pub line: bool,
}

/// What `probe` gives for a position.
#[derive(Debug, Serialize)]
pub struct PositionRecord {
    /// Its line or place in a batch, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The position.
    #[serde(serialize_with = "rows")]
    pub position: Position,
    /// Its values, for the player to move.
    #[serde(flatten)]
    pub values: ValueFields,
    /// The bites that win, or under weighted rules those that get the best score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winning_bites: Option<Vec<MoveRecord>>,
    /// The same for moves of every type, if the rules have more than bites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winning_moves: Option<Vec<MoveRecord>>,
    /// Every move, best first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<MoveRecord>>,
    /// [`Tablebase::best_move`] for each side in turn, to the end of the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_line: Option<Vec<MoveRecord>>,
    /// Whether the main line is best play. Without lengths the winner still wins, but may not
    /// hurry, and the loser may not delay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_play: Option<bool>,
}

impl PositionRecord {
    /// Looks a position up.
    ///
    /// # Errors
    /// As [`Tablebase::values`], or [`Tablebase::number`] for each kind that the options name.
    pub fn new(tables: &Tablebase, position: Position, options: &RecordOptions) -> Result<Self> {
        Self::checked(tables, position, options, |_| Ok(()))
    }

    /// As [`PositionRecord::new`], but `check` sees each position of the main line before its best
    /// move is sought, and may stop the work.
    pub(crate) fn checked<E: From<Error>>(
        tables: &Tablebase,
        position: Position,
        options: &RecordOptions,
        mut check: impl FnMut(&Position) -> Result<(), E>,
    ) -> Result<Self, E> {
        let rules = tables.rules();
        // Make every lookup before giving an error, so that a remote table is asked for all the
        // missing bytes in one round.
        let values = value_fields(tables, &position, &options.kinds);
        let winning = (!options.no_bites).then(|| tables.winning_moves(&position));
        let followers = options.moves.then(|| tables.moves(&position));
        let values = values?;
        let winning = winning.transpose()?;

        let valued = |action: Move, leaves: Position, values: Values| {
            let mut record = MoveRecord::new(rules, action, leaves);
            record.values = Some(ValueFields::new(rules, &options.kinds, |it| values.number(it)));
            record
        };
        let moves = followers.transpose()?.map(|followers| {
            followers.into_iter().map(|it| valued(it.action, it.leaves, it.values)).collect()
        });
        let mut main_line: Option<Vec<MoveRecord>> = options.line.then(Vec::new);
        while let Some(line) = &mut main_line {
            let now = line.last().map_or(&position, |last| &last.leaves);
            check(now)?;
            let Some((action, leaves)) = tables.best_move(now)? else { break };
            let values = tables.values(&leaves)?;
            line.push(valued(action, leaves, values));
        }
        let best_play = options.line.then(|| {
            !rules.kinds().contains(&Kind::Length)
                || tables.table_for(&position, Kind::Length).is_ok()
        });

        let winning_moves = winning.as_ref().filter(|_| has_other_moves(rules)).map(|winning| {
            let typed = |(action, leaves)| MoveRecord::new(rules, action, leaves);
            winning.iter().cloned().map(typed).collect()
        });
        let winning_bites = winning.map(|winning| {
            let bites = winning.into_iter().filter(|(action, _)| action.as_bite().is_some());
            bites.map(|(action, leaves)| MoveRecord::untyped(action, leaves)).collect()
        });
        Ok(Self {
            line: None,
            position,
            values,
            winning_bites,
            winning_moves,
            moves,
            main_line,
            best_play,
        })
    }
}

/// Looks up only the kinds that were asked for, if any were.
fn value_fields(tables: &Tablebase, position: &Position, asked: &[Kind]) -> Result<ValueFields> {
    if asked.is_empty() {
        let values = tables.values(position)?;
        return Ok(ValueFields::new(tables.rules(), asked, |kind| values.number(kind)));
    }
    let mut failure = None;
    let number = |kind| tables.number(kind, position).map_err(|error| failure = Some(error)).ok();
    let fields = ValueFields::new(tables.rules(), asked, number);
    failure.map_or(Ok(fields), Err)
}

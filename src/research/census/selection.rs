//! What a census counts, and by what.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use chomptb_reader::{Grundy, Kind, Length, Outcome, Position, Result, Score, Tablebase};

use crate::research::list::Filter;

/// How many positions have each key, such as their cells, and each value of some measure.
pub(crate) type Counts<K> = BTreeMap<(K, i64), u64>;

/// A number that each position has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Its value of this kind. An outcome is 0 for P and 1 for N.
    Value(Kind),
    /// Its number of winning moves.
    WinningMoves,
}

impl Measure {
    /// The outcome.
    pub const OUTCOME: Self = Self::Value(Kind::Outcome);

    /// The kind of table that it comes from.
    pub(super) fn kind(self) -> Kind {
        if let Self::Value(kind) = self { kind } else { Kind::Outcome }
    }

    /// Whether exactly the P-positions have 0.
    pub(super) fn is_zero_on_p(self) -> bool {
        matches!(self.kind(), Kind::Outcome | Kind::Grundy)
    }

    pub(super) fn look_up(self, tables: &Tablebase, rows: &[u32]) -> Result<i64> {
        Ok(match self {
            Self::WinningMoves => tables.winning_moves(&Position::new(rows)?)?.len() as i64,
            Self::Value(Kind::Outcome) => (tables.get_rows::<Outcome>(rows)? == Outcome::N).into(),
            Self::Value(Kind::Grundy) => tables.get_rows::<Grundy>(rows)?.0.into(),
            Self::Value(Kind::Length) => tables.get_rows::<Length>(rows)?.0.into(),
            Self::Value(_) => tables.get_rows::<Score>(rows)?.0,
        })
    }
}

/// The name of its column.
impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(kind) => kind.fmt(f),
            Self::WinningMoves => f.pad("winning_moves"),
        }
    }
}

/// The positions that are counted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// The shapes to keep.
    pub shape: Filter,
    /// A measure, and the values of it to keep.
    pub values: Option<(Measure, RangeInclusive<i64>)>,
}

impl Selection {
    /// Whether the filter keeps or drops all diagrams of equally many cells alike.
    pub(super) fn keeps_whole_layers(&self) -> bool {
        self.shape.tail.is_none() && !self.shape.self_conjugate && self.shape.equal.is_empty()
    }

    pub(super) fn keeps_all_shapes(&self) -> bool {
        self.keeps_whole_layers() && self.shape.cells.is_none()
    }

    pub(super) fn keeps_all(&self) -> bool {
        self.keeps_all_shapes() && self.values.is_none()
    }

    pub(super) fn keeps_cells(&self, cells: u64) -> bool {
        self.shape.cells.is_none_or(|wanted| wanted == cells)
    }

    /// Whether it keeps the P-positions, and no others.
    pub(super) fn keeps_only_p(&self) -> bool {
        matches!(&self.values, Some((measure, kept)) if measure.is_zero_on_p() && *kept == (0..=0))
    }
}

pub(super) fn merge<K: Ord>(mut all: Counts<K>, more: Counts<K>) -> Counts<K> {
    more.into_iter().for_each(|(key, count)| *all.entry(key).or_default() += count);
    all
}

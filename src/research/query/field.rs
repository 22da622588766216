//! The numbers that every position has.

use std::fmt;
use std::str::FromStr;

use chomptb_reader::{Error, Kind, Rules};
use serde_json::Value;

/// A number that each position has, to filter or count by.
///
/// It displays as its column's name, such as `winning_moves`, and parses with `-` or `_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Field {
    /// The number of cells.
    Cells,
    /// The number of different row lengths.
    Corners,
    /// The side of the largest square inside the diagram.
    Durfee,
    /// The value of this kind. An outcome is 0 for P and 1 for N.
    Value(Kind),
    /// The number of winning moves, or under weighted rules of moves that get the best score.
    WinningMoves,
}

impl Field {
    /// The outcome.
    pub const OUTCOME: Self = Self::Value(Kind::Outcome);

    pub(in crate::research) fn depends_on_play(self) -> bool {
        matches!(self, Self::Value(_) | Self::WinningMoves)
    }

    /// The kind of table that a walk needs to give it.
    pub(super) fn kind(self, rules: &Rules) -> Kind {
        if let Self::Value(kind) = self { kind } else { rules.kinds()[0] }
    }

    /// Whether exactly the P-positions have 0.
    pub(super) fn is_zero_on_p(self, rules: &Rules) -> bool {
        self.depends_on_play() && matches!(self.kind(rules), Kind::Outcome | Kind::Grundy)
    }

    /// One of its numbers, as a record has it.
    pub(in crate::research) fn cell(self, number: i64) -> Value {
        match self {
            Self::OUTCOME => if number == 0 { "P" } else { "N" }.into(),
            _ => number.into(),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cells => f.pad("cells"),
            Self::Corners => f.pad("corners"),
            Self::Durfee => f.pad("durfee"),
            Self::Value(kind) => kind.fmt(f),
            Self::WinningMoves => f.pad("winning_moves"),
        }
    }
}

impl FromStr for Field {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase().replace('-', "_");
        let others = [Self::Cells, Self::Corners, Self::Durfee, Self::WinningMoves];
        let other = others.into_iter().find(|field| field.to_string() == name);
        other.or_else(|| name.parse().ok().map(Self::Value)).ok_or_else(|| {
            Error::argument(format!(
                "{text:?} is no field; choose grundy, length, score, winning-moves, cells, \
                 corners or durfee"
            ))
        })
    }
}

/// [`Field::Corners`] of rows that may end in zeros.
#[inline]
pub(super) fn corners(rows: &[u32]) -> usize {
    let steps = rows.windows(2).filter(|pair| pair[0] > pair[1]).count();
    steps + usize::from(rows.last().is_some_and(|&len| len > 0))
}

/// [`Field::Durfee`] of rows that may end in zeros.
#[inline]
pub(super) fn durfee(rows: &[u32]) -> usize {
    (0..).zip(rows).take_while(|&(above, &len)| len > above).count()
}

//! The games that are played on diagrams.

mod bounded;
mod crosses;
mod game;
mod grid;
mod skew;
mod weighted;

use std::fmt;
use std::str::FromStr;

pub use game::{Capabilities, Game};
pub use weighted::Weights;

use crate::error::quoted;
use crate::{Bite, BoxSize, Error, Kind, Position, Result};

/// Which game a table is for. A table never answers for other rules.
///
/// Rules display as, and parse from, `standard`, `bounded:K`, `skew:MU` and `crosses`. Weighted
/// rules display as `weighted:HASH`, and come from [`Rules::load`] or [`Weights`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// Chomp: any bite but the poison.
    #[default]
    Standard,
    /// Chomp, where a bite removes at most this many cells.
    Bounded(u64),
    /// The cells of this diagram are absent, and any other can be bitten.
    Skew(Position),
    /// Crosses and Piles: Chomp's bites, or deleting a row or column other than the first.
    Crosses,
    /// Any bite, until the board is empty; each player minimises the total of what they eat.
    Weighted(Weights),
}

/// A move under any [`Rules`]. Rows and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Move {
    /// A bite.
    Bite(Bite),
    /// Deletes this row and closes the gap.
    DeleteRow(u32),
    /// Deletes this column and closes the gap.
    DeleteColumn(u32),
}

impl Move {
    /// The bite, if this move is one.
    pub fn as_bite(self) -> Option<Bite> {
        match self {
            Self::Bite(bite) => Some(bite),
            _ => None,
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bite(bite) => write!(f, "bite {bite}"),
            Self::DeleteRow(row) => write!(f, "delete row {row}"),
            Self::DeleteColumn(col) => write!(f, "delete column {col}"),
        }
    }
}

impl Rules {
    /// Parses rules as [`FromStr`] does, and also `weighted:FILE`, by reading that file.
    /// Do not pass it text from someone who may not read your files.
    ///
    /// # Errors
    /// [`Error::BadArgument`] for unknown rules or bad weights, [`Error::Io`] for the file.
    pub fn load(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some((name, file)) if name.trim().eq_ignore_ascii_case("weighted") => {
                Weights::read(file.as_ref()).map(Self::Weighted)
            }
            _ => text.parse(),
        }
    }

    /// Whether a position and its conjugate are the same game, so that tables answer transposed.
    pub fn is_symmetric(&self) -> bool {
        self.with_game(|game| game.is_symmetric())
    }

    /// The kinds of table that these rules have. The first is the one that every answer needs.
    pub fn kinds(&self) -> &'static [Kind] {
        match self {
            Self::Standard | Self::Bounded(_) | Self::Skew(_) | Self::Crosses => Kind::WITH_WINNERS,
            Self::Weighted(_) => Kind::WITH_SCORES,
        }
    }

    /// The legal moves, in [`Move`]'s order, each with the position that it leaves. No two leave
    /// the same position. It copies the rows once a move.
    ///
    /// # Errors
    /// [`Error::BadPosition`] if the diagram is no position under these rules.
    pub fn moves(&self, position: &Position) -> Result<Vec<(Move, Position)>> {
        self.check(position.rows())?;
        let mut moves = Vec::new();
        self.with_game(|game| {
            game.moves(position.rows(), &mut Vec::new(), &mut |action, leaves| {
                moves.push((action, Position::from_sorted(leaves)));
            });
        });
        moves.sort_unstable_by_key(|&(action, _)| action);
        Ok(moves)
    }

    /// Lends the game that defines these rules.
    #[inline]
    pub fn with_game<R>(&self, work: impl FnOnce(&dyn Game) -> R) -> R {
        match self {
            Self::Standard => work(&bounded::Bounded(u64::MAX)),
            Self::Bounded(most) => work(&bounded::Bounded(*most)),
            Self::Skew(absent) => work(&skew::Skew(absent)),
            Self::Crosses => work(&crosses::Crosses),
            Self::Weighted(weights) => work(weights),
        }
    }

    /// Refuses a diagram that is no position under these rules. Its rows must be in order.
    ///
    /// # Errors
    /// [`Error::BadPosition`], which says what the rules require.
    #[inline]
    pub fn check(&self, rows: &[u32]) -> Result<()> {
        self.with_game(|game| match game.is_position(rows) {
            true => Ok(()),
            false => Err(Error::position(game.requirement())),
        })
    }

    /// Refuses a kind that these rules do not have.
    ///
    /// # Errors
    /// [`Error::BadArgument`], which lists the kinds that they have.
    pub fn check_kind(&self, kind: Kind) -> Result<()> {
        if self.kinds().contains(&kind) {
            return Ok(());
        }
        let kinds: Vec<String> = self.kinds().iter().map(Kind::to_string).collect();
        Err(Error::argument(format!("{self} rules have no {kind}, only {}", kinds.join(", "))))
    }

    /// The box whose table is written for `size`: the one with fewer rows, where both answer.
    pub fn stored_box(&self, size: BoxSize) -> BoxSize {
        if size.rows() > size.cols() && self.is_symmetric() { size.transposed() } else { size }
    }

    /// The rules' number and parameters in a table's header.
    pub(crate) fn encode(&self) -> (u16, Vec<i64>) {
        match self {
            Self::Standard => (1, Vec::new()),
            Self::Bounded(most) => (2, vec![*most as i64]),
            Self::Skew(absent) => (3, absent.rows().iter().map(|&len| len.into()).collect()),
            Self::Crosses => (4, Vec::new()),
            Self::Weighted(weights) => (5, weights.encode()),
        }
    }

    /// The inverse of `encode`: `None` for an unknown number, an error for bad parameters.
    pub(crate) fn decode(number: u16, parameters: &[i64]) -> Option<Result<Self>> {
        let side = |&len: &i64| u32::try_from(len).unwrap_or(u32::MAX);
        Some(match (number, parameters) {
            (1, []) => Ok(Self::Standard),
            (2, &[most]) => Ok(Self::Bounded(most as u64)),
            (3, rows) => Position::new(rows.iter().map(side).collect::<Vec<_>>()).map(Self::Skew),
            (4, []) => Ok(Self::Crosses),
            (5, [cols, grid @ ..]) => Weights::from_grid(side(cols), grid).map(Self::Weighted),
            (1..=5, _) => Err(Error::argument("the rules have the wrong number of parameters")),
            _ => return None,
        })
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Bounded(most) => write!(f, "bounded:{most}"),
            Self::Skew(absent) => write!(f, "skew:{absent}"),
            Self::Crosses => f.write_str("crosses"),
            Self::Weighted(weights) => write!(f, "weighted:{:016x}", weights.fingerprint()),
        }
    }
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| Error::argument(format!("bad rules {}: {why}", quoted(text)));
        let (name, parameter) = text.split_once(':').unwrap_or((text, ""));
        match (name.trim().to_ascii_lowercase().as_str(), parameter.trim()) {
            ("standard" | "chomp", "") => Ok(Self::Standard),
            ("crosses", "") => Ok(Self::Crosses),
            ("bounded", most) => match most.parse() {
                Ok(most @ 1..) => Ok(Self::Bounded(most)),
                _ => Err(refuse("K in bounded:K is a whole number of cells, at least 1")),
            },
            ("skew", absent) => match absent.parse::<Position>() {
                Ok(absent) if absent.is_empty() => Err(refuse("MU in skew:MU needs a cell")),
                Ok(absent) => Ok(Self::Skew(absent)),
                Err(error) => Err(refuse(&error.to_string())),
            },
            ("weighted", _) => Err(refuse("weighted rules come from a file of weights")),
            _ => Err(refuse("choose standard, bounded:K, skew:MU, crosses or weighted:FILE")),
        }
    }
}

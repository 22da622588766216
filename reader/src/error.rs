//! The crate's one error type.

use std::io;
use std::path::PathBuf;

use crate::{BoxSize, Kind, Position, Rank, Rules};

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. [`Error::kind`] sorts the variants by what a caller can do about them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Error {
    /// The text or the rows are no position, or none under these rules.
    #[error("bad position: {reason}")]
    #[non_exhaustive]
    BadPosition { reason: String },
    /// The box is misspelt, empty or past the limits.
    #[error("bad box: {reason}")]
    #[non_exhaustive]
    BadBox { reason: String },
    /// Some other argument is wrong: rules, weights, a kind, a move or a part of a sum.
    #[error("{reason}")]
    #[non_exhaustive]
    BadArgument { reason: String },
    /// The box has no diagram of that rank.
    #[error("rank {rank} is outside the {size} box, whose last rank is {}", size.count() - 1)]
    #[non_exhaustive]
    BadRank { rank: Rank, size: BoxSize },
    /// No table of this kind covers `outline`, which holds all that was asked for, and fits a
    /// `rows` by `cols` board.
    #[error("no {kind} table covers {}", outline.label())]
    #[non_exhaustive]
    NotCovered { rows: u32, cols: u32, kind: Kind, rules: Rules, outline: Position },
    /// No one table of this kind has every diagram of at most so many cells.
    #[error("no {kind} table covers cells:{cells}")]
    #[non_exhaustive]
    CellsNotCovered { cells: u32, kind: Kind, rules: Rules },
    /// The table is for other rules than the tablebase.
    #[error("{} is for {found} rules, not {expected}", file.display())]
    #[non_exhaustive]
    WrongRules { file: PathBuf, expected: Rules, found: Rules },
    /// The file is no table, or fails a check.
    #[error("{}: {reason}", file.display())]
    #[non_exhaustive]
    Damaged { file: PathBuf, reason: String },
    /// The file is sound, and needs a later version of this crate.
    #[error("{}: {reason}; it needs a newer chomptb", file.display())]
    #[non_exhaustive]
    NewerFormat { file: PathBuf, reason: String },
    /// The file needs a Cargo feature that this build leaves out.
    #[error("{}: reading it needs the `{feature}` feature of chomptb-reader", file.display())]
    #[non_exhaustive]
    MissingFeature { file: PathBuf, feature: &'static str },
    /// The operating system refused.
    #[error("cannot read {}: {error}", file.display())]
    #[non_exhaustive]
    Io { file: PathBuf, error: io::Error },
}

/// The classes of [`Error`]. The command line has an exit code for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is wrong.
    BadInput,
    /// No table covers the request.
    NotCovered,
    /// A table is damaged.
    Damaged,
    /// A table is of a newer format.
    NewerFormat,
    /// Anything else, such as a file that cannot be read.
    Other,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::BadPosition { .. }
            | Self::BadBox { .. }
            | Self::BadArgument { .. }
            | Self::BadRank { .. }
            | Self::WrongRules { .. } => ErrorKind::BadInput,
            Self::NotCovered { .. } | Self::CellsNotCovered { .. } => ErrorKind::NotCovered,
            Self::Damaged { .. } => ErrorKind::Damaged,
            Self::NewerFormat { .. } => ErrorKind::NewerFormat,
            Self::MissingFeature { .. } | Self::Io { .. } => ErrorKind::Other,
        }
    }

    /// Whether the function of [`Table::from_source`](crate::Table::from_source) did not have some
    /// bytes yet, so that the same call may succeed later.
    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Io { error, .. } if error.kind() == io::ErrorKind::WouldBlock)
    }

    /// An [`Error::BadPosition`], for a program that checks positions of its own.
    pub fn position(reason: impl Into<String>) -> Self {
        Self::BadPosition { reason: reason.into() }
    }

    /// An [`Error::BadArgument`], for a program that checks arguments of its own.
    pub fn argument(reason: impl Into<String>) -> Self {
        Self::BadArgument { reason: reason.into() }
    }

    /// An [`Error::Damaged`], for a program that finds a fault in a table.
    pub fn damaged(file: impl Into<PathBuf>, reason: impl Into<String>) -> Self {
        Self::Damaged { file: file.into(), reason: reason.into() }
    }
}

/// Collects the results of lookups, or gives the first error. After one that is pending it still
/// makes the other lookups, so that their source hears of all the bytes that are wanted.
pub(crate) fn gather<T, C: FromIterator<T>>(results: impl Iterator<Item = Result<T>>) -> Result<C> {
    let mut pending = None;
    let ready = results.filter_map(|result| match result {
        Err(error) if error.is_pending() => {
            pending = Some(error);
            None
        }
        other => Some(other),
    });
    let gathered = ready.collect::<Result<C>>()?;
    pending.map_or(Ok(gathered), Err)
}

/// Users' text for a message: quoted, escaped and cut short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

//! Why generating or solving fails.

use std::io;
use std::path::{Path, PathBuf};

use chomptb_reader::{Codec, Kind, MAX_VALUE_CELLS, Position};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why [`generate`](crate::generate) or [solving](crate::answer) stopped. Generating leaves its
/// finished work in the journal, and the same call resumes from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Error {
    /// The request is wrong, or a table that is already there is damaged or too new.
    #[error(transparent)]
    Table(#[from] chomptb_reader::Error),
    /// The operating system refused.
    #[error("cannot {action} {}: {error}", path.display())]
    #[non_exhaustive]
    Io { action: &'static str, path: PathBuf, error: io::Error },
    /// Another run is making the same table.
    #[error("another run holds the lock on {}; wait for it to end", journal.display())]
    #[non_exhaustive]
    Locked { journal: PathBuf },
    /// A journal is in the way. It can be resumed with `codec`, or if that is `None`, not by this
    /// version. [`force`](crate::Options::force) deletes it.
    #[error("{} holds unfinished work {}", journal.display(), match codec {
        Some(codec) => format!("in the codec {codec}"),
        None => "from another version of chomptb, or for another table".into(),
    })]
    #[non_exhaustive]
    OtherJournal { journal: PathBuf, codec: Option<Codec> },
    /// The run would not fit the disk or the memory. The reason says what would.
    #[error("{reason}")]
    #[non_exhaustive]
    NoRoom { reason: String },
    /// Solving a position would pass a limit.
    #[error("cannot solve the {kind} of {}: {excess}", position.label())]
    #[non_exhaustive]
    Unsolvable { position: Position, kind: Kind, excess: Excess },
    /// The flag to stop was set.
    #[error("interrupted")]
    Interrupted,
    /// Another process of the [`Team`](crate::internal::Team) failed, and has the cause.
    #[error("another process failed")]
    Peer,
}

impl From<chomptb_engine::Error> for Error {
    fn from(error: chomptb_engine::Error) -> Self {
        match error {
            chomptb_engine::Error::Interrupted => Self::Interrupted,
            chomptb_engine::Error::Peer => Self::Peer,
            chomptb_engine::Error::WriteOnly => {
                Self::Table(chomptb_reader::Error::argument(error.to_string()))
            }
            chomptb_engine::Error::Table(error) => Self::Table(error),
            chomptb_engine::Error::Storage(error) => {
                *error.downcast().expect("this crate's sinks fail with this crate's errors")
            }
        }
    }
}

/// Lets a sink pass its error through the engine, and get it back unchanged.
impl From<Error> for chomptb_engine::Error {
    fn from(error: Error) -> Self {
        Self::Storage(Box::new(error))
    }
}

/// The limit that solving a position would pass. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Excess {
    /// The position has more than 2^62 sub-positions.
    #[error("it has more than 2^62 sub-positions")]
    SubPositions,
    /// Grundy values and lengths are for positions of at most 65,535 cells.
    #[error("it has more than {} cells, the limit", MAX_VALUE_CELLS)]
    Cells,
    /// The bytes are past the memory that the options allow.
    #[error("it needs about {} of memory, and {} is allowed", bytes(*needed), bytes(*allowed))]
    Memory { needed: u64, allowed: u64 },
    /// The seconds are past what is left of the time that the options allow.
    #[error("it needs about {needed:.2} s, and {allowed:.2} s is allowed")]
    Time { needed: f64, allowed: f64 },
}

/// A size in decimal units, to three figures.
pub(crate) fn bytes(count: u64) -> String {
    let unit = count.max(1).ilog10() as usize / 3;
    let scaled = count as f64 / 1e3f64.powi(unit as i32);
    let decimals = if unit == 0 { 0 } else { 2 - scaled.log10() as usize % 3 };
    format!("{scaled:.decimals$} {}", ["B", "kB", "MB", "GB", "TB", "PB", "EB"][unit])
}

/// Names what was being done to which file, for `map_err`.
pub(crate) fn failed<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::Io { action, path: path.into(), error }
}

//! Why generating fails.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why [`generate`](crate::generate) stopped. Finished work stays in the journal, and the same
/// call resumes from it.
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
    /// The run would not fit the disk or the memory. The reason says what would.
    #[error("{reason}")]
    #[non_exhaustive]
    NoRoom { reason: String },
    /// [`Options::stop`](crate::Options::stop) was set.
    #[error("interrupted; the same command resumes")]
    Interrupted,
    #[doc(hidden)]
    #[error("another process failed")]
    Peer,
}

/// Names what was being done to which file, for `map_err`.
pub(crate) fn failed<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::Io { action, path: path.into(), error }
}

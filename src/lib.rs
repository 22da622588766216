//! Generates Chomp tablebases. To read them, use [`reader`], which is a crate of its own.
//!
//! ```
//! use chomptb::reader::{Outcome, Tablebase};
//!
//! # let dir = tempfile::tempdir()?;
//! let mut options = chomptb::Options::default();
//! options.dir = dir.path().into();
//! let report = chomptb::generate("11x11".parse()?, &options)?;
//! assert_eq!(report.tables[0].info.positions, 705_431);
//!
//! // SAFETY: nothing shortens or rewrites the files while they are open.
//! let tables = unsafe { Tablebase::open(&options.dir)? };
//! assert_eq!(tables.outcome(&"11,1^10".parse()?)?, Outcome::P);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod generate;
mod journal;
#[cfg(feature = "cli")]
mod opponent;
mod records;
#[cfg(feature = "cli")]
mod research;
#[cfg(feature = "cli")]
mod serve;
mod team;
mod verify;

pub use chomptb_reader as reader;
pub use error::Error;
pub use generate::{Options, Progress, Report, Stage, TableReport, generate};

/// What the other chomptb crates, the tests and the benchmarks need. It is outside the
/// compatibility promise, as is every other item that these docs hide.
#[doc(hidden)]
pub mod internal {
    pub use crate::engine::{Method, WaveLoad, wave_loads};
    pub use crate::generate::{Estimate, estimate, file_name, generate_in_team};
    pub use crate::records::{Record, action_record, has_other_moves, info, probe, sum};
    pub use crate::team::Team;
}

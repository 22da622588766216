//! Generates Chomp tablebases. To read them, use [`reader`], which is a crate of its own.
//!
//! ```
//! use chomptb::reader::{Outcome, Rules, Tablebase};
//!
//! # let dir = tempfile::tempdir()?;
//! let mut options = chomptb::Options::default();
//! options.dir = dir.path().into();
//! let report = chomptb::generate("11x11".parse()?, &options)?;
//! assert_eq!(report.tables[0].info.positions, 705_431);
//!
//! let tables = Tablebase::from_dir(&options.dir, Rules::Standard)?;
//! assert_eq!(tables.outcome(&"11,1^10".parse()?)?, Outcome::P);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod answer;
#[cfg(feature = "cli")]
pub mod cli;
mod error;
mod generate;
pub mod research;
mod serve;

pub use chomptb_engine::Monitor;
pub use chomptb_reader as reader;
pub use error::Error;
pub use generate::{
    Journal, Notice, Options, Progress, Report, Stage, TableReport, generate, generate_domain,
};

/// The layer below generating and answering, for front ends, tests and benchmarks.
///
/// It follows the engine, so it is outside the compatibility promise and any release may change it.
///
/// | To | Use |
/// |---|---|
/// | Share a run among processes | [`generate_in_team`](internal::generate_in_team), with a [`Team`](internal::Team) |
/// | Learn what a run would take | [`estimate`](internal::estimate) and [`round_loads`](internal::round_loads) |
/// | Choose how a run is solved | [`Method`](internal::Method) and [`SizeOverrides`](internal::SizeOverrides), in [`Options`] |
/// | Run a query on threads of its own | [`thread_pool`](internal::thread_pool) |
/// | Give the command's records | [`PositionRecord`](internal::PositionRecord) and [`SumRecord`](internal::SumRecord) |
/// | Say what to do about an uncovered position | [`Adviser`](internal::Adviser) |
pub mod internal {
    pub use crate::answer::advice::Adviser;
    pub use crate::answer::records::{
        MoveRecord, PositionRecord, Record, RecordOptions, SumRecord, ValueFields, fields,
    };
    pub use crate::generate::machine::thread_pool;
    pub use crate::generate::{Estimate, estimate, generate_in_team};
    pub use crate::serve::api::{Games, Request, Response};
    pub use chomptb_engine::{Method, RoundLoad, SizeOverrides, Team, Work, round_loads};
}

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

pub mod answer;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod generate;
pub mod research;
mod serve;

pub use chomptb_reader as reader;
pub use error::Error;
pub use generate::{
    Notice, Options, Progress, Report, Stage, TableReport, generate, generate_domain,
};

/// What the other chomptb crates, the tests and the benchmarks need. It is outside the
/// compatibility promise, as is every other item that these docs hide.
#[doc(hidden)]
pub mod internal {
    pub use crate::answer::advice::Adviser;
    pub use crate::answer::records::{
        Record, action_record, add_main_line, fields, has_other_moves, probe, sum,
    };
    pub use crate::engine::{Method, RoundLoad, Squeeze, Team, round_loads};
    pub use crate::generate::{Estimate, estimate, generate_in_team};
    pub use crate::serve::api::{Games, Request, Response};
}

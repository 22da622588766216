//! Checking a table against its checksums, and against the definition of its game.
//!
//! ```
//! use chomptb::Monitor;
//! use chomptb::reader::Tablebase;
//! use chomptb::research::verify;
//!
//! let depth = verify::Depth::Sample { count: 500, seed: 0 };
//! for table in Tablebase::builtin().tables() {
//!     assert_eq!(verify::check(table, depth, &Monitor::default())?.values_checked, 500);
//! }
//! # Ok::<(), chomptb::Error>(())
//! ```

mod deep;

use chomptb_reader::Table;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::generate::check::checksums;
use chomptb_engine::Monitor;

/// How much of a table is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// Every byte against its checksum, and that every page decodes.
    Checksums,
    /// That, and that some values follow from their followers'. Half of them are stored
    /// P-positions.
    Sample {
        /// How many. If the table has no more, all are checked.
        count: u64,
        /// The seed of the choice.
        seed: u64,
    },
    /// The checksums, and that every value follows from its followers'.
    All,
}

impl Depth {
    /// A sample if a count is given, or else all the values if `deep`, or else the checksums.
    pub fn new(deep: bool, sample: Option<u64>, seed: u64) -> Self {
        match sample {
            Some(count) => Self::Sample { count, seed },
            None if deep => Self::All,
            None => Self::Checksums,
        }
    }
}

/// The record of a table that passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// The table's file.
    pub file: String,
    /// Always true, as a table that fails gives an error.
    pub ok: bool,
    /// The number of values that were found to follow from their followers'.
    pub values_checked: u64,
}

/// Checks a table on all threads. Progress starts again from 0 when the checksums are done.
///
/// # Errors
/// `Damaged`, which names the fault, and [`Error::Interrupted`].
pub fn check(table: &Table, depth: Depth, monitor: &Monitor) -> Result<Verified> {
    let positions = table.info().positions;
    monitor.start(table.index().places());
    checksums(table, |places| {
        monitor.advance(places);
        monitor.check().map_err(Error::from)
    })?;
    let values_checked = match depth {
        Depth::Checksums => 0,
        Depth::Sample { count, seed } if count < positions => {
            deep::sample(table, count, seed, monitor)?;
            count
        }
        Depth::Sample { .. } | Depth::All => {
            deep::all(table, monitor)?;
            positions
        }
    };
    Ok(Verified { file: table.file().to_string_lossy().into(), ok: true, values_checked })
}

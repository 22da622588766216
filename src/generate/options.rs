//! What a run is asked for, and what it reports.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use chomptb_reader::{BoxSize, Codec, Kind, Rules, TableInfo};

use crate::engine::Method;

type Callback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How to [`generate`](crate::generate). Start from the default, and set what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where the tables go; it is made if need be. The default is `tables`.
    pub dir: PathBuf,
    /// The game. The default is standard Chomp.
    pub rules: Rules,
    /// The tables to make. Empty means outcome and Grundy, or the score under weighted rules.
    pub kinds: Vec<Kind>,
    /// How tables other than outcomes are coded: [`Codec::Zstd`], the default, or [`Codec::Packed`].
    pub codec: Codec,
    /// The number of threads, at most 1,024. `None` means one for each core.
    pub threads: Option<usize>,
    /// The most heap to use, in bytes. `None` means three quarters of what the machine and the
    /// process's control group allow.
    pub memory: Option<u64>,
    /// Whether to replace tables that are there. Readers of the old files are not disturbed.
    pub force: bool,
    /// Set this flag to end the run with [`Error::Interrupted`](crate::Error::Interrupted).
    pub stop: Option<Arc<AtomicBool>>,
    /// Called often, from any thread, as work is done.
    pub progress: Option<Callback>,
    /// Overrides the choice of method.
    #[doc(hidden)]
    pub method: Option<Method>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dir: "tables".into(),
            rules: Rules::Standard,
            kinds: Vec::new(),
            codec: Codec::Zstd,
            threads: None,
            memory: None,
            force: false,
            stop: None,
            progress: None,
            method: None,
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("dir", &self.dir)
            .field("rules", &self.rules)
            .field("kinds", &self.kinds)
            .field("codec", &self.codec)
            .field("threads", &self.threads)
            .field("memory", &self.memory)
            .field("force", &self.force)
            .finish_non_exhaustive()
    }
}

/// The steps that each table goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Finding the values, into the journal.
    Solving,
    /// Turning the journal into the table.
    Writing,
}

/// How far one stage of one table has come, in diagrams.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The table's kind.
    pub kind: Kind,
    /// The stage.
    pub stage: Stage,
    /// The diagrams done, `resumed` included.
    pub done: u64,
    /// The diagrams that an earlier run did.
    pub resumed: u64,
    /// All the diagrams.
    pub total: u64,
}

/// What a run did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The box of the tables: the one asked for, or its transpose if that has fewer rows and
    /// answers the same.
    pub size: BoxSize,
    /// One for each kind.
    pub tables: Vec<TableReport>,
}

/// What a run did for one kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableReport {
    /// The table.
    pub file: PathBuf,
    /// Its header.
    pub info: TableInfo,
    /// Whether it was there already, and was only checked.
    pub kept: bool,
    /// The diagrams that were taken from an earlier run's journal.
    pub resumed: u64,
    /// The time that it took.
    pub elapsed: Duration,
}

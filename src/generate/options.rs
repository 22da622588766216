//! What a run is asked for, and what it reports.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use chomptb_reader::{BoxSize, Codec, Kind, Rules, TableInfo};

use chomptb_engine::{Method, SizeOverrides};

type Callback<T> = Arc<dyn Fn(&T) + Send + Sync>;

/// How to [`generate`](crate::generate). Start from the default, and set what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where the tables go; it is made if need be. The default is `tables`.
    pub dir: PathBuf,
    /// More directories in which to look for a smaller table to start from.
    pub other_dirs: Vec<PathBuf>,
    /// The game. The default is standard Chomp.
    pub rules: Rules,
    /// The tables to make. Empty means outcome and Grundy, or the score under weighted rules.
    pub kinds: Vec<Kind>,
    /// How tables other than outcomes are coded. `None` takes the codec of an unfinished run, or
    /// else [`Codec::Packed`] for Grundy values and [`Codec::Zstd`] for lengths and scores.
    pub codec: Option<Codec>,
    /// The number of threads, at most 1,024. `None` means one for each core.
    pub threads: Option<usize>,
    /// The most heap to use, in bytes. `None` allows three quarters of the machine, or of what the
    /// process's limits leave, and takes up to half of what is unused. More saves reading back.
    pub memory: Option<u64>,
    /// Whether to replace tables that are there. Readers of the old files are not disturbed,
    /// but on Windows they may have to close them first.
    /// The run is a fresh one: it does not start from a smaller table, and it deletes a journal
    /// that it cannot resume.
    pub force: bool,
    /// Set this flag to end the run with [`Error::Interrupted`](crate::Error::Interrupted).
    pub stop: Option<Arc<AtomicBool>>,
    /// Called often, from any thread, as work is done.
    pub progress: Option<Callback<Progress>>,
    /// Called when a run does something that its user may not expect.
    pub notices: Option<Callback<Notice>>,
    /// Overrides the choice of method. Like [its type](crate::internal), it may change in any release.
    pub method: Option<Method>,
    /// Overrides the sizes of sections and of the cache. It too may change in any release.
    pub overrides: Option<SizeOverrides>,
}

impl Options {
    pub(super) fn notify(&self, notice: Notice) {
        self.notices.iter().for_each(|callback| callback(&notice));
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dir: "tables".into(),
            other_dirs: Vec::new(),
            rules: Rules::Standard,
            kinds: Vec::new(),
            codec: None,
            threads: None,
            memory: None,
            force: false,
            stop: None,
            progress: None,
            notices: None,
            method: None,
            overrides: None,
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
    /// Finding the values, and writing them as they are found.
    Solving,
    /// Checking the table, and giving it its header and its name. It is reported once.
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
    /// All the diagrams that are solved. For half a box, that is more than the table stores.
    pub total: u64,
}

/// Something that a run does, and that its user may not expect. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Notice {
    /// It starts from a smaller table, which it has checked.
    #[error("starting from {from}")]
    #[non_exhaustive]
    Growing { from: PathBuf },
    /// A smaller table that it would have started from is damaged.
    #[error("not starting from {reason}")]
    #[non_exhaustive]
    PassedOver { reason: String },
    /// A table that is kept is not in the codec that was asked for.
    #[error("note: {file} has the codec {found}, not {asked}; --force makes it again")]
    #[non_exhaustive]
    OtherCodec { file: PathBuf, found: Codec, asked: Codec },
    /// Some finished work in the journal fails its checksums, and is done again.
    #[error("note: some of the work in {journal} is damaged, and is done again")]
    #[non_exhaustive]
    DamagedJournal { journal: PathBuf },
    /// The file system has no locks, so nothing would refuse a second run.
    #[error("note: files in {dir} cannot be locked, so start no second run of this table")]
    #[non_exhaustive]
    NoLock { dir: PathBuf },
    /// The file system cannot be made to put bytes on its disk.
    #[error("note: files in {dir} cannot be synced, so run `chomptb verify` after a power cut")]
    #[non_exhaustive]
    NoSync { dir: PathBuf },
    /// The box leaves some weights unused, as it would if labels had been read as weights.
    #[error("note: {}the weights at its top left are used", spare_lines(*rows, *cols, *size))]
    #[non_exhaustive]
    SpareWeights { rows: u32, cols: u32, size: BoxSize },
}

/// A clause for each direction in which a grid is larger than its box.
fn spare_lines(rows: u32, cols: u32, size: BoxSize) -> String {
    let clause = |grid: u32, used: u32, lines: &str, doubt: &str| match grid > used {
        true => format!("the grid has {grid} {lines} and the box {used}, so its first {doubt}; "),
        false => String::new(),
    };
    clause(rows, size.rows(), "rows", "line may be a header")
        + &clause(cols, size.cols(), "columns", "column may be labels")
}

/// What a run did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The box of the tables: the one asked for, or its transpose if that has fewer rows and
    /// answers the same. For a table by cells, it is the largest square that the table holds.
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
    /// The smaller table that it started from, if any.
    pub grown_from: Option<PathBuf>,
    /// The time that it took.
    pub elapsed: Duration,
}

//! What a job may use, and what it will take. Each method's own `cost.rs` counts its work.

use std::ops::{Add, Mul};

use serde::{Deserialize, Serialize};

/// The work in a round, and so about what a kill can lose. Longer rounds would gain a few percent.
pub const ROUND_SECONDS: f64 = 4.0;

/// How a job is solved. Every method gives the same table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Blocks of at most this many diagrams.
    Blocks(u64),
    /// Row by row from the top, for standard Chomp in thin boxes.
    Stream,
}

/// For tests: forces tiny sections and a tiny cache, so that a small box crosses many of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeOverrides {
    /// The most diagrams in a section. A round has about four.
    pub section: u64,
    /// The bytes of finished values that stay in memory, besides those that a round needs.
    pub cache_bytes: u64,
}

/// What a run has to work with, and what it is told to do.
#[derive(Clone, Copy)]
pub struct Resources {
    /// The threads in each process.
    pub threads: usize,
    pub processes: usize,
    /// The bytes of heap for each process.
    pub memory: f64,
    /// The memory that the sink takes while it writes runs, for each byte of them.
    pub writing: f64,
    /// Whether a killed run resumes from the sink, so that no round may be long.
    pub resumable: bool,
    pub method: Option<Method>,
    pub overrides: Option<SizeOverrides>,
}

/// How a job will be solved, and what that takes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub method: Method,
    /// The most diagrams in a section; for a stream, in a round of several layers.
    pub section_limit: u64,
    pub round_seconds: f64,
    /// The most bytes of finished values to hold.
    pub cache_bytes: u64,
    /// As in [`Resources`].
    pub writing: f64,
    pub work: Work,
    /// The time on all the threads.
    pub seconds: f64,
    /// The bytes of heap in each process. It passes what is allowed only if nothing fits.
    pub memory: f64,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident = $nanos:literal,)*) => {
        /// The steps that the cost models count.
        #[derive(Clone, Copy)]
        pub enum Op { $($(#[$doc])* $name),* }

        const OPS: usize = [$($nanos),*].len();

        impl Work {
            /// The name of each step, and its nanoseconds on one core.
            pub const RATES: [(&str, f64); OPS] = [$((stringify!($name), $nanos)),*];
        }
    };
}

// `cargo bench -- fit` measures these nanoseconds again, and prints them to paste here.
operations! {
    /// Finding where one bite in a block's head leads.
    Bite = 111.0,
    /// Reading one byte of finished values back from the sink.
    ReadBack = 2.94,
    /// The recursion for one tail, in up to 64 blocks of outcomes at once.
    OutcomeTail = 4.77,
    /// Collecting and writing one P-position.
    OutcomeFound = 10.9,
    /// Pulling one P-position into a batch of blocks.
    OutcomePull = 0.69,
    /// The recursion for one diagram, in one window of Grundy values.
    GrundyTail = 10.4,
    GrundyPull = 0.27,
    /// The recursion for one tail, in up to 8 blocks of lengths at once.
    LengthTail = 9.34,
    LengthFound = 6.66,
    LengthPull = 0.092,
    /// Finishing one diagram on its own, and pulling one number for that.
    Step = 34.1,
    StepPull = 0.27,
    /// Listing one move, and looking up what it leaves.
    Move = 8.8,
    /// Streaming's leaves of outcomes, each word of their carries, and each P-position.
    StreamLeaf = 38.0,
    StreamWord = 0.14,
    StreamFound = 23.0,
    /// Streaming one Grundy value or length through one carry.
    StreamGrundy = 9.13,
    StreamGrundyWord = 0.31,
    StreamLength = 6.4,
    /// One diagram of a table by cells, for each cell of the largest.
    CellsOutcome = 0.036,
    CellsGrundy = 1.17,
    CellsLength = 0.62,
    /// As `Move`, where a lookup ranks the diagram by its cells.
    CellsMove = 22.0,
}

/// How often each of the steps in [`Work::RATES`] is done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Work(pub [f64; OPS]);

impl Work {
    /// The time on one core.
    pub fn seconds(&self) -> f64 {
        self.0.iter().zip(Self::RATES).map(|(count, (_, nanos))| count * nanos).sum::<f64>() / 1e9
    }
}

impl Mul<f64> for Op {
    type Output = Work;

    fn mul(self, count: f64) -> Work {
        let mut work = Work::default();
        work.0[self as usize] = count;
        work
    }
}

impl Mul<f64> for Work {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self(self.0.map(|count| count * times))
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|op| self.0[op] + other.0[op]))
    }
}

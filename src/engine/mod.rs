//! Solves a box into a journal, by the methods of `docs/method.md`.

mod blocks;
mod cost;
mod stream;
mod summary;

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

pub use blocks::{WaveLoad, wave_loads};
use chomptb_reader::internal::Ranker;
use chomptb_reader::{BoxSize, Kind, Rules};
pub(crate) use cost::{Cost, largest_value, methods, p_share};
use rayon::ThreadPool;

use crate::error::{Error, Result};
use crate::journal::Journal;
use crate::team::Team;

/// How a box is solved. Every method gives the same table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Blocks of at most this many diagrams, in waves.
    Blocks(u64),
    /// Row by row from the top, for standard Chomp in thin boxes.
    Stream,
}

impl Method {
    pub(crate) fn encode(self) -> u64 {
        match self {
            Self::Blocks(limit) => limit,
            Self::Stream => 0,
        }
    }

    pub(crate) fn decode(number: u64) -> Self {
        if number == 0 { Self::Stream } else { Self::Blocks(number) }
    }
}

/// One table to solve.
pub(crate) struct Job<'a> {
    pub size: BoxSize,
    pub rules: &'a Rules,
    pub kind: Kind,
    pub ranker: &'a Ranker,
}

impl Job<'_> {
    fn rows(&self) -> usize {
        self.size.rows() as usize
    }

    fn cols(&self) -> usize {
        self.size.cols() as usize
    }
}

/// Counts finished ranks for the caller, and tells workers when to stop.
pub(crate) struct Watch<'a> {
    stop: Option<&'a AtomicBool>,
    /// Takes the ranks done, and how many of them an earlier run did.
    report: &'a (dyn Fn(u64, u64) + Sync),
    done: AtomicU64,
    resumed: AtomicU64,
}

impl<'a> Watch<'a> {
    pub fn new(stop: Option<&'a AtomicBool>, report: &'a (dyn Fn(u64, u64) + Sync)) -> Self {
        Self { stop, report, done: AtomicU64::new(0), resumed: AtomicU64::new(0) }
    }

    pub fn check(&self) -> Result<()> {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }

    pub fn advance(&self, ranks: u64) {
        (self.report)(self.done.fetch_add(ranks, Relaxed) + ranks, self.resumed());
    }

    fn resume(&self, ranks: u64) {
        self.resumed.store(ranks, Relaxed);
        self.advance(ranks);
    }

    pub fn resumed(&self) -> u64 {
        self.resumed.load(Relaxed)
    }
}

/// What a method works with.
#[derive(Clone, Copy)]
pub(crate) struct Crew<'a> {
    pub team: &'a dyn Team,
    pub pool: &'a ThreadPool,
    pub watch: &'a Watch<'a>,
}

/// Fills every slot of the journal in `dir` that is not filled yet.
pub(crate) fn solve(
    job: &Job,
    method: Method,
    dir: &Path,
    seal: u32,
    crew: &Crew,
) -> Result<Journal> {
    match method {
        Method::Blocks(limit) => blocks::solve(job, limit, dir, seal, crew),
        Method::Stream => stream::solve(job, dir, seal, crew),
    }
}

/// Runs a closure that is marked `#[inline(always)]`, compiled for the best vector instructions
/// that this processor has.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
))]
pub(crate) fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Ends a loop's body that is vector code already. Left alone, the compiler vectorises the loop
/// around it too, with gathers that are several times slower.
#[inline(always)]
fn keep_loop() {
    std::hint::black_box(());
}

//! Solves a domain into a store, by the methods of `docs/method.md`.
//!
//! Nothing here knows of a path, a clock or a file lock: those belong to the [`Store`].

mod blocks;
pub mod cells;
mod cost;
mod error;
mod losses;
mod memory;
mod monitor;
pub mod pages;
mod plan;
mod record;
mod store;
mod stream;
mod summary;
mod team;

pub use blocks::{RoundLoad, round_loads};
use chomptb_reader::raw::Ranker;
use chomptb_reader::{Kind, Rules};
pub use cost::{largest_value, p_share};
pub use losses::LossList;
pub use memory::MemoryStore;
pub use monitor::Monitor;
pub use plan::{Means, Plan};
pub use plan::{Method, Squeeze};
use rayon::ThreadPool;
pub use record::{Record, Values, overlapping};
pub use store::Store;
pub use team::Alone;
pub use team::Team;

pub use error::{Error, Result};

/// The values of one kind, for the diagrams inside an outline: a box, or any diagram.
pub struct Job<'a> {
    pub rules: &'a Rules,
    pub kind: Kind,
    pub ranker: &'a Ranker,
}

impl Job<'_> {
    fn rows(&self) -> usize {
        self.ranker.rows()
    }

    fn cols(&self) -> usize {
        self.ranker.cap(self.rows())
    }

    fn cells(&self) -> usize {
        (1..=self.rows()).map(|k| self.ranker.cap(k)).sum()
    }

    fn is_box(&self) -> bool {
        self.ranker.cap(1) == self.cols()
    }
}

/// Who does the work: the processes, this one's threads, and what they report to.
#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub team: &'a dyn Team,
    pub pool: &'a ThreadPool,
    pub watch: &'a Monitor<'a>,
}

/// Gives the store every value of the job that it lacks.
pub fn solve(job: &Job, plan: &Plan, store: &mut dyn Store, workers: &Workers) -> Result<()> {
    workers.watch.reach(store.held(job.ranker.count()));
    match plan.method {
        Method::Blocks(limit) => blocks::solve(job, plan, limit, store, workers),
        Method::Stream => stream::solve(job, plan, store, workers),
    }
}

/// Runs a closure that is marked `#[inline(always)]`, compiled for the best vector instructions
/// that this processor has.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
))]
pub fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Ends a loop's body that is vector code already. Left alone, the compiler vectorises the loop
/// around it too, with gathers that are several times slower.
#[inline(always)]
fn keep_loop() {
    std::hint::black_box(());
}

/// The places of a word's set bits, from the lowest.
#[inline(always)]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        // Taking away one turns the lowest set bit off, and changes none above it.
        word &= word.wrapping_sub(1);
        lowest
    })
}

//! What solving may use, and whom it tells.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use chomptb_reader::Kind;

use super::Cost;
use crate::Progress;
use crate::generate::machine::{Memory, thread_count};
use chomptb_engine::{Method, SizeOverrides};

type Callback<T> = Arc<dyn Fn(&T) + Send + Sync>;

/// How to solve. Start from the default, and set what differs.
#[derive(Clone)]
#[non_exhaustive]
pub struct SolveOptions {
    /// Kinds to solve for every position, beside those that a call asks for.
    pub kinds: Vec<Kind>,
    /// The number of threads, at most 1,024. `None` means one for each core.
    pub threads: Option<usize>,
    /// The most heap, in bytes, for solving and for all that is kept. The default is 1 GB.
    pub memory: u64,
    /// The most time that a solver spends on all its calls, in seconds. It is counted by the
    /// estimates, so work past it is refused before it starts. The default is infinite.
    pub seconds: f64,
    /// Set this flag to end solving with [`Error::Interrupted`](crate::Error::Interrupted).
    pub stop: Option<Arc<AtomicBool>>,
    /// Called with the cost of each kind before a position is solved.
    pub starting: Option<Callback<[Cost]>>,
    /// Called often, from any thread, as work is done.
    pub progress: Option<Callback<Progress>>,
    /// Overrides the choice of method. Like [its type](crate::internal), it may change in any release.
    pub method: Option<Method>,
    /// Overrides the sizes of sections and of the cache. It too may change in any release.
    pub overrides: Option<SizeOverrides>,
}

impl SolveOptions {
    /// The default, with three quarters of the memory of this machine or of the process's control
    /// group. It asks the operating system.
    pub fn for_this_machine() -> Self {
        Self { memory: Memory::new(None).allowed, ..Self::default() }
    }

    /// The number of threads to use.
    ///
    /// # Errors
    /// A bad argument if [`threads`](Self::threads) is out of range.
    pub fn thread_count(&self) -> chomptb_reader::Result<usize> {
        thread_count(self.threads)
    }
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            kinds: Vec::new(),
            threads: None,
            memory: 1_000_000_000,
            seconds: f64::INFINITY,
            stop: None,
            starting: None,
            progress: None,
            method: None,
            overrides: None,
        }
    }
}

impl fmt::Debug for SolveOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SolveOptions")
            .field("threads", &self.threads)
            .field("memory", &self.memory)
            .field("seconds", &self.seconds)
            .finish_non_exhaustive()
    }
}

//! Progress out, and the wish to stop in.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::{Error, Result};

/// Counts finished diagrams for the caller, and tells workers when to stop.
pub(crate) struct Watch<'a> {
    stop: Option<&'a AtomicBool>,
    /// Takes the number of diagrams that are done.
    report: &'a (dyn Fn(u64) + Sync),
    done: AtomicU64,
}

impl<'a> Watch<'a> {
    pub fn new(stop: Option<&'a AtomicBool>, report: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { stop, report, done: AtomicU64::new(0) }
    }

    /// Fails once the caller wants the run to end.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.stop.is_some_and(|stop| stop.load(Relaxed)) {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }

    /// Counts diagrams that this process has just solved.
    pub fn advance(&self, diagrams: u64) {
        (self.report)(self.done.fetch_add(diagrams, Relaxed) + diagrams);
    }

    /// Sets the count, to take in the work of other processes and earlier runs.
    pub fn reach(&self, done: u64) {
        self.done.store(done, Relaxed);
        (self.report)(done);
    }
}

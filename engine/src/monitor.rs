//! Progress and cancelling, for every long call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::{Error, Result};

/// Reports a long call's progress, and lets its caller stop it.
pub struct Monitor<'a> {
    stop: Option<&'a AtomicBool>,
    report: &'a (dyn Fn(u64, u64) + Sync),
    done: AtomicU64,
    total: AtomicU64,
}

impl<'a> Monitor<'a> {
    /// The call ends soon after `stop` is set. `report` gets how much work is done and how much
    /// there is, often and from any thread.
    pub fn new(stop: Option<&'a AtomicBool>, report: &'a (dyn Fn(u64, u64) + Sync)) -> Self {
        Self { stop, report, done: AtomicU64::new(0), total: AtomicU64::new(0) }
    }

    /// A monitor that stops when this one does, and reports nothing.
    pub fn silent(&self) -> Self {
        Self::new(self.stop, &|_, _| ())
    }

    /// Begins a step that has this much work.
    pub fn start(&self, total: u64) {
        self.total.store(total, Relaxed);
        self.done.store(0, Relaxed);
    }

    /// The work of the current step.
    pub fn total(&self) -> u64 {
        self.total.load(Relaxed)
    }

    /// Fails once the caller wants the call to end.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.stop {
            Some(stop) if stop.load(Relaxed) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    /// Counts work that has just been done.
    pub fn advance(&self, work: u64) {
        let done = self.done.fetch_add(work, Relaxed) + work;
        (self.report)(done, self.total());
    }

    /// Raises the count to `done`, to take in the work of other processes and earlier runs.
    pub fn reach(&self, done: u64) {
        let done = self.done.fetch_max(done, Relaxed).max(done);
        (self.report)(done, self.total());
    }
}

/// A monitor that reports to nobody, and never stops the call.
impl Default for Monitor<'_> {
    fn default() -> Self {
        Self::new(None, &|_, _| ())
    }
}

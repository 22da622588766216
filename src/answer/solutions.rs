//! What solvers share: the solutions that are kept, and the one turn to solve more.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use chomptb_reader::{Kind, Position, Rules, Table};

use super::SolveOptions;
use super::outline::Trend;
use crate::error::Result;
use chomptb_engine::Monitor;

/// Each call looks through the solutions that are kept, so they must be few.
const MOST_KEPT: usize = 64;

#[derive(Default)]
pub(super) struct Shared {
    /// Held while solving, so that the memory is promised to one job at a time.
    turn: Mutex<()>,
    pub kept: Mutex<Kept>,
}

/// The right to solve.
pub(super) type Turn<'a> = MutexGuard<'a, ()>;

impl Shared {
    pub fn try_turn(&self) -> Option<Turn<'_>> {
        match self.turn.try_lock() {
            Ok(turn) => Some(turn),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// It polls, so that the flag to stop also ends the wait.
    pub fn wait_for_turn(&self, options: &SolveOptions) -> Result<Turn<'_>> {
        loop {
            if let Some(turn) = self.try_turn() {
                return Ok(turn);
            }
            check_stop(options)?;
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

pub(super) fn check_stop(options: &SolveOptions) -> Result<()> {
    Ok(Monitor::new(options.stop.as_deref(), &|_, _| ()).check()?)
}

#[derive(Default)]
pub(super) struct Kept {
    /// From the least recently used to the most.
    pub tables: Vec<Table>,
    /// The trends of the last rules that were asked about.
    trends: (Rules, HashMap<Kind, Trend>),
}

impl Kept {
    pub fn find(&mut self, rules: &Rules, position: &Position, kind: Kind) -> Option<Table> {
        let answers = |table: &Table| {
            table.info().kind.answers(kind)
                && table.info().rules == *rules
                && table.covers(position)
        };
        let at = self.tables.iter().rposition(answers)?;
        self.tables[at..].rotate_left(1);
        self.tables.last().cloned()
    }

    pub fn trend(&mut self, rules: &Rules, kind: Kind) -> &mut Trend {
        if self.trends.0 != *rules {
            self.trends = (rules.clone(), HashMap::new());
        }
        self.trends.1.entry(kind).or_default()
    }

    /// Drops solutions until they take at most `bytes`, and there is a place for one more.
    pub fn shrink(&mut self, bytes: u64) {
        while self.tables.len() >= MOST_KEPT || self.tables.iter().map(heap).sum::<u64>() > bytes {
            self.tables.remove(0);
        }
    }
}

/// The bytes of a table in memory, with its index.
pub(super) fn heap(table: &Table) -> u64 {
    table.info().bytes + 8 * table.info().domain.cells()
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns freed memory to the system, now and from now on. The GNU C library otherwise keeps tens
/// of megabytes of it for each thread, which a job on another thread cannot use.
pub(super) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these take no pointer, and change only what happens to memory that is free.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
        libc::malloc_trim(0);
    }
}

//! Checking a table. None of this shares solving code with the engine.

#[cfg(feature = "cli")]
pub(crate) mod deep;

use chomptb_reader::{Result, Table};
use rayon::prelude::*;

/// [`Table::verify`] on all threads. `advance` takes the places just checked.
pub(crate) fn checksums(table: &Table, advance: &(dyn Fn(u64) + Sync)) -> Result<()> {
    const PAGES: u64 = 256;
    let check = |task: u64| {
        let pages = task * PAGES..table.pages().count().min((task + 1) * PAGES);
        advance(table.pages().places(pages.end - 1).end - table.pages().places(pages.start).start);
        table.pages().verify(pages)
    };
    let tasks = (0..table.pages().count().div_ceil(PAGES)).into_par_iter();
    table.pages().verify_total(tasks.map(check).sum::<Result<u64>>()?)
}

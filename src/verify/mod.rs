//! Checking a table. None of this shares solving code with the engine.

#[cfg(feature = "cli")]
pub(crate) mod deep;

use chomptb_reader::{Result, Table};
use rayon::prelude::*;

/// [`Table::verify`] on all threads. `advance` takes the ranks just checked.
pub(crate) fn checksums(table: &Table, advance: &(dyn Fn(u64) + Sync)) -> Result<()> {
    const PAGES: u64 = 256;
    let check = |task: u64| {
        let pages = task * PAGES..table.page_count().min((task + 1) * PAGES);
        advance(table.page_ranks(pages.end - 1).end - table.page_ranks(pages.start).start);
        table.verify_pages(pages)
    };
    let tasks = (0..table.page_count().div_ceil(PAGES)).into_par_iter();
    table.verify_total(tasks.map(check).sum::<Result<u64>>()?)
}

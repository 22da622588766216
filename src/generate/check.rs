//! Checking a finished table's checksums on all threads.

use chomptb_reader::{Error, Table};
use rayon::prelude::*;

/// [`Table::verify`] on the current pool. `advance` takes the places about to be checked, and can
/// end the check with an error.
pub(crate) fn checksums<E: From<Error> + Send>(
    table: &Table,
    advance: impl Fn(u64) -> Result<(), E> + Sync,
) -> Result<(), E> {
    const PAGES: u64 = 256;
    let pages = table.pages();
    let check = |task: u64| {
        let task = task * PAGES..pages.count().min((task + 1) * PAGES);
        advance(pages.places(task.end - 1).end - pages.places(task.start).start)?;
        Ok(pages.verify(task)?)
    };
    let tasks = (0..pages.count().div_ceil(PAGES)).into_par_iter();
    Ok(pages.verify_total(tasks.map(check).sum::<Result<u64, E>>()?)?)
}

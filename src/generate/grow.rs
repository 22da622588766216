//! Starting from a smaller table, whose places are the first of the one being made.

use chomptb_reader::raw::{Header, table_files};
use chomptb_reader::{Domain, Table};
use rayon::prelude::*;

use crate::engine::pages::Gathered;
use crate::engine::{Record, Store, Workers};
use crate::error::Result;

/// Whether every place of the first domain has the same diagram in the second, which is larger.
fn starts(smaller: &Domain, larger: &Domain) -> bool {
    match (smaller, larger) {
        (Domain::Box(smaller), Domain::Box(larger))
        | (Domain::Half(smaller), Domain::Half(larger)) => {
            smaller.rows() == larger.rows() && smaller.cols() < larger.cols()
        }
        (Domain::Cells(smaller), Domain::Cells(larger)) => smaller < larger,
        _ => false,
    }
}

/// The tables in a directory that start the one with this header, the largest first.
pub(super) fn candidates(dir: &std::path::Path, header: &Header) -> Vec<Table> {
    let (wanted, files) = (&header.info, table_files(dir).unwrap_or_default());
    // SAFETY: tables are replaced by renaming, and never changed in place.
    let tables = files.into_iter().filter_map(|file| unsafe { Table::open(file) }.ok());
    let is_start = |table: &Table| {
        let info = table.info();
        (&info.rules, info.kind) == (&wanted.rules, wanted.kind)
            && starts(&info.domain, &wanted.domain)
    };
    let mut tables: Vec<Table> = tables.filter(is_start).collect();
    tables.sort_by_key(|table| std::cmp::Reverse(places(table)));
    tables
}

/// The number of a table's places.
pub(super) fn places(table: &Table) -> u64 {
    table.pages().places(table.pages().count() - 1).end
}

/// Gives the store the values of a smaller table. They are decoded and encoded again, as the
/// larger table may have other pages or another codec.
pub(super) fn copy(smaller: &Table, store: &mut dyn Store, workers: &Workers) -> Result<()> {
    // A page decodes to a few kilobytes at most, so a task has about 100 kB and a round 12 MB.
    const TASKS: u64 = 128;
    let task_pages = if smaller.info().kind == chomptb_reader::Kind::Outcome { 256 } else { 32 };
    let (Workers { team, pool, watch }, pages) = (*workers, smaller.pages());
    let Some(gap) = store.missing(0..places(smaller)).first().cloned() else { return Ok(()) };
    let read = |first: u64| {
        watch.check()?;
        let mut run = Gathered::new(smaller.info().kind, pages.places(first).start);
        (first..pages.count().min(first + task_pages))
            .try_for_each(|_| run.push_table_page(smaller))?;
        Ok(run.record(run.places.clone()))
    };
    let share = TASKS * task_pages;
    for round in (pages.page_of(gap.start)..pages.count()).step_by(share as usize * team.size()) {
        let own = round + share * team.index() as u64;
        let firsts: Vec<u64> =
            (own..pages.count().min(own + share)).step_by(task_pages as usize).collect();
        let records =
            pool.install(|| firsts.into_par_iter().map(read).collect::<Result<Vec<Record>>>());
        store.write(&team.agree(records)?.iter().collect::<Vec<_>>(), workers)?;
    }
    Ok(())
}

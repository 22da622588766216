//! Starting from a smaller table, whose places are the first of the one being made.

use std::path::Path;

use chomptb_reader::raw::table_files;
use chomptb_reader::{Domain, Table, TableInfo};
use rayon::prelude::*;

use super::request::Target;
use super::{Notice, Options};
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

/// Whether a file has the name that a table which starts the target would be given.
fn is_named_as_start(file: &Path, target: &Target) -> Option<bool> {
    let (domain, rest) = file.file_name()?.to_str()?.split_once('.')?;
    let (_, target_rest) = target.file.file_name()?.to_str()?.split_once('.')?;
    let mut domain: Domain = domain.replace('-', ":").parse().ok()?;
    if target.is_half() {
        domain = domain.halved().ok()?;
    }
    Some(rest == target_rest && starts(&domain, &target.header.info.domain))
}

/// The tables that start the target, the largest first.
pub(super) fn candidates(target: &Target, options: &Options) -> Vec<Table> {
    let wanted = &target.header.info;
    let is_start = |found: &TableInfo| {
        found.rules == wanted.rules
            && found.kind == wanted.kind
            && starts(&found.domain, &wanted.domain)
    };
    let mut tables = Vec::new();
    let dirs = std::iter::once(&options.dir).chain(&options.other_dirs);
    for file in dirs.flat_map(|dir| table_files(dir).unwrap_or_default()) {
        match Table::from_file(&file) {
            Ok(table) if is_start(table.info()) => tables.push(table),
            Err(error) if is_named_as_start(&file, target) == Some(true) => {
                options.notify(Notice::PassedOver { reason: error.to_string() });
            }
            _ => {}
        }
    }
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

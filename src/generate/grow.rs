//! Starting from a smaller table, whose places are the first of the one being made.

use std::path::{Path, PathBuf};

use chomptb_engine::table::is_quicker_to_copy;
use chomptb_engine::{Context, Plan, Sink, Source};
use chomptb_reader::{Catalog, Domain, Kind, Table, TableInfo};

use super::request::Target;
use super::{Notice, check};
use crate::error::{Error, Result};

/// A path in a message to other processes. Only an `OsString` need not be UTF-8, and serde has
/// none for WebAssembly.
#[cfg(not(target_family = "wasm"))]
type SentPath = std::ffi::OsString;
#[cfg(target_family = "wasm")]
type SentPath = PathBuf;

/// Gives the sink the values of the largest sound table that starts the target, and names that.
/// They are decoded and encoded again, as the target may have other pages or another codec.
pub(super) fn grow(
    target: &Target,
    plan: &Plan,
    sink: &mut dyn Sink,
    cx: &Context,
) -> Result<Option<PathBuf>> {
    let Context { team, pool, monitor } = *cx;
    let mut checked = None;
    let file = team.follow(|| {
        for table in candidates(target) {
            let is_held = sink.missing(0..table.index().places()).is_empty();
            if is_held || !is_quicker_to_copy(&table, &target.header, plan) {
                continue;
            }
            match pool.install(|| check::checksums(&table, |_| Ok(monitor.check()?))) {
                Ok(()) => {
                    target.options.notify(Notice::Growing { from: table.file().into() });
                    return Ok(Some(SentPath::from(checked.insert(table).file().as_os_str())));
                }
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(error) => {
                    target.options.notify(Notice::PassedOver { reason: error.to_string() })
                }
            }
        }
        Ok(None)
    })?;
    let Some(file) = file.map(PathBuf::from) else { return Ok(None) };
    let opened = checked.map_or_else(|| Table::from_file(&file), Ok);
    let smaller = team.agree(opened.map_err(Error::from))?;
    // A task then decodes to about 100 kB.
    let task_pages = if smaller.info().kind == Kind::Outcome { 256 } else { 32 };
    let task_len = task_pages * smaller.pages().places(0).end;
    let read = |places| Ok(vec![smaller.read_one(places)?]);
    chomptb_engine::copy(sink.missing(0..smaller.index().places()), task_len, &read, sink, cx)?;
    Ok(Some(file))
}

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
fn candidates(target: &Target) -> Vec<Table> {
    let options = target.options;
    let wanted = &target.header.info;
    let is_start = |TableInfo { rules, kind, domain, .. }: &TableInfo| {
        *rules == wanted.rules && *kind == wanted.kind && starts(domain, &wanted.domain)
    };
    let mut tables = Vec::new();
    let dirs = std::iter::once(&options.dir).chain(&options.other_dirs);
    for file in dirs.flat_map(|dir| Catalog::files(dir).unwrap_or_default()) {
        match Table::from_file(&file) {
            Ok(table) if is_start(table.info()) => tables.push(table),
            Err(error) if is_named_as_start(&file, target) == Some(true) => {
                options.notify(Notice::PassedOver { reason: error.to_string() });
            }
            _ => {}
        }
    }
    tables.sort_by_key(|table| std::cmp::Reverse(table.index().places()));
    tables
}

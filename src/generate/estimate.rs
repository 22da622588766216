//! What a run would take, and whether there is room for it.

use std::path::{Path, PathBuf};

use chomptb_reader::internal::Ranker;
use chomptb_reader::{BoxSize, Kind};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Options;
use super::rates::Rates;
use super::request::Request;
use crate::engine::{Cost, Method, methods};
use crate::error::{Error, Result};

/// What one table would take.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The table.
    pub file: PathBuf,
    /// Its kind.
    pub kind: Kind,
    /// Whether it is there, and would be kept.
    pub kept: bool,
    /// The method that would be used.
    pub method: Method,
    /// The number of positions.
    pub positions: u64,
    /// The size of the table.
    pub table_bytes: u64,
    /// The size of the whole journal, which is deleted once the table is written.
    pub journal_bytes: u64,
    /// The heap of each process.
    pub memory_bytes: u64,
    /// The time, very roughly.
    pub seconds: f64,
    /// The bytes that an earlier run has left in the journal.
    journalled: u64,
    resumes: bool,
}

impl Estimate {
    /// The most disk that these tables take at once, made in this order.
    pub fn peak_bytes(estimates: &[Self]) -> u64 {
        let (mut written, mut peak) = (0u64, 0);
        for estimate in estimates.iter().filter(|estimate| !estimate.kept) {
            written = written.saturating_add(estimate.table_bytes);
            peak = peak.max(written.saturating_add(estimate.journal_bytes));
        }
        peak
    }
}

/// What each table of a run by some processes would take, and why the run would be refused, if so.
pub fn estimate(
    size: BoxSize,
    options: &Options,
    processes: usize,
) -> Result<(Vec<Estimate>, Result<()>)> {
    let request = Request::new(size, options)?;
    let estimates = of(&request, &Ranker::new(request.size), processes);
    let room = check_room(&request, &estimates, processes);
    Ok((estimates, room))
}

pub(super) fn of(request: &Request, ranker: &Ranker, processes: usize) -> Vec<Estimate> {
    let (options, size, threads) = (request.options, request.size, request.threads);
    let allowed = memory_allowed(options) as f64;
    // Besides the method's own: the coefficients, and the pages on their way to the table.
    let overhead =
        (2e6 * threads as f64).min(size.count() as f64) + 1e6 + 8.0 * size.cells() as f64;
    let one = |&kind: &Kind| {
        let (job, home, file) = (request.job(kind, ranker), request.home(kind), request.file(kind));
        let begun = home.method();
        let mut costs = match options.method.or(begun) {
            Some(method) => vec![Cost::new(&job, method, threads)],
            None => methods(&job, threads, processes),
        };
        let fitting = costs.iter().position(|cost| cost.memory + overhead <= allowed);
        if fitting.is_none() {
            costs.sort_by(|a, b| a.memory.total_cmp(&b.memory));
        }
        let cost = costs[fitting.unwrap_or(0)];

        let (ranks, rates) =
            (size.count() as f64, Rates::new(size, &options.rules, kind, request.codec(kind)));
        let sharing = if cost.method == Method::Stream { 1.0 } else { processes as f64 };
        Estimate {
            kept: !options.force && file.exists(),
            file,
            kind,
            method: cost.method,
            positions: options.rules.with_game(|game| game.positions(size)),
            table_bytes: (140.0 + ranks * rates.table_bits / 8.0) as u64,
            journal_bytes: (ranks * rates.journal_bytes + cost.slots * rates.record_bytes) as u64,
            memory_bytes: (cost.memory + overhead) as u64,
            seconds: cost.seconds / sharing + ranks * rates.write_nanos / 1e9 / threads as f64,
            journalled: home.bytes(),
            resumes: begun.is_some(),
        }
    };
    request.kinds.iter().map(one).collect()
}

fn memory_allowed(options: &Options) -> u64 {
    options.memory.unwrap_or_else(|| {
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let group = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        system.total_memory().min(group) / 4 * 3
    })
}

/// The free space where `dir` is or would be. If none is known, writing will tell.
fn disk_free(dir: &Path) -> u64 {
    let dir = std::path::absolute(dir).unwrap_or_default();
    dir.ancestors().find_map(|dir| fs4::available_space(dir).ok()).unwrap_or(u64::MAX)
}

/// What the tables lack, in words.
fn shortage(request: &Request, estimates: &[Estimate]) -> Option<String> {
    let (allowed, free) = (memory_allowed(request.options), disk_free(&request.options.dir));
    let to_make = || estimates.iter().filter(|estimate| !estimate.kept);
    let disk =
        Estimate::peak_bytes(estimates).saturating_sub(to_make().map(|e| e.journalled).sum());
    if disk > free {
        let dir = request.options.dir.display();
        return Some(format!("about {} of disk, and {dir} has {} free", bytes(disk), bytes(free)));
    }
    let hungry = to_make().find(|estimate| estimate.memory_bytes > allowed)?;
    let mut lack = format!(
        "about {} of memory, and {} is allowed",
        bytes(hungry.memory_bytes),
        bytes(allowed)
    );
    if hungry.resumes {
        let journal = request.home(hungry.kind).dir;
        lack += &format!(", to resume; deleting {} starts afresh", journal.display());
    }
    Some(lack)
}

/// Refuses a run that cannot fit, and says what would.
pub(super) fn check_room(
    request: &Request,
    estimates: &[Estimate],
    processes: usize,
) -> Result<()> {
    let Some(lack) = shortage(request, estimates) else { return Ok(()) };
    let (size, options) = (request.size, request.options);
    let fits = |size: BoxSize, options: &Options| {
        Request::new(size, options).is_ok_and(|smaller| {
            shortage(&smaller, &of(&smaller, &Ranker::new(smaller.size), processes)).is_none()
        })
    };
    let mut remedies = Vec::new();
    if fits(size, &Options { kinds: vec![Kind::Outcome], ..options.clone() }) {
        remedies.push("`--kinds outcome`".to_string());
    }
    if fits(size, &Options { threads: Some(1), ..options.clone() }) {
        remedies.push("`--threads 1`".to_string());
    }
    // Shorten the longer side, by bisection, and the other once they are equal.
    let capped = |side: u32| BoxSize::new(size.rows().min(side), size.cols().min(side));
    let sides: Vec<u32> = (1..size.rows().max(size.cols())).collect();
    let longest = sides.partition_point(|&side| capped(side).is_ok_and(|size| fits(size, options)));
    remedies.extend(capped(longest as u32).map(|size| format!("the box {size}")));
    let remedy = match remedies.is_empty() {
        true => String::new(),
        false => format!("; {} would fit", remedies.join(" or ")),
    };
    Err(Error::NoRoom { reason: format!("{size} needs {lack}{remedy}") })
}

/// A size in decimal units, to three figures.
pub(crate) fn bytes(count: u64) -> String {
    let unit = count.max(1).ilog10() as usize / 3;
    let scaled = count as f64 / 1e3f64.powi(unit as i32);
    let decimals = if unit == 0 { 0 } else { 2 - scaled.log10() as usize % 3 };
    format!("{scaled:.decimals$} {}", ["B", "kB", "MB", "GB", "TB", "PB", "EB"][unit])
}

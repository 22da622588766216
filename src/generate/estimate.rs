//! What a run would take, and whether there is room for it.

use std::path::PathBuf;

use chomptb_reader::{BoxSize, Domain, Kind};

use super::machine::{Memory, disk_free};
use super::request::{Target, targets};
use super::{Options, half, rates};
use crate::error::{Error, Result, bytes};
use chomptb_engine::{Plan, Resources};

/// What one table would take.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The table.
    pub file: PathBuf,
    /// Its kind.
    pub kind: Kind,
    /// Whether it is there, and would be kept.
    pub kept: bool,
    /// The number of positions.
    pub positions: u64,
    /// The size of the table.
    pub table_bytes: u64,
    /// The most disk that its journal takes, the table included.
    pub peak_bytes: u64,
    /// The heap of each process.
    pub memory_bytes: u64,
    /// The time, very roughly.
    pub seconds: f64,
    /// How it would be solved.
    pub plan: Plan,
    /// The bytes that an earlier run has left in the journal.
    journalled: u64,
}

impl Estimate {
    /// The most disk that these tables take at once, made in this order.
    pub fn peak_of_all(estimates: &[Self]) -> u64 {
        let mut written = 0u64;
        let mut peak = 0;
        for estimate in estimates.iter().filter(|estimate| !estimate.kept) {
            peak = peak.max(written.saturating_add(estimate.peak_bytes));
            written = written.saturating_add(estimate.table_bytes);
        }
        peak
    }
}

/// What each table of a run by some processes would take, and why the run would be refused, if so.
pub fn estimate(
    domain: &Domain,
    options: &Options,
    processes: usize,
) -> Result<(Vec<Estimate>, Result<()>)> {
    assess(&targets(domain, options)?, processes, disk_free(&options.dir))
}

/// As [`estimate`], with `free` bytes of disk.
pub(super) fn assess(
    targets: &[Target],
    processes: usize,
    free: u64,
) -> Result<(Vec<Estimate>, Result<()>)> {
    let estimates = of_all(targets, processes)?;
    let options = targets[0].options;
    let Some(lack) = shortage(options, &estimates, free) else { return Ok((estimates, Ok(()))) };
    let domain = &targets[0].header.info.domain;
    let name = domain.to_string().replace("half:", "half of ");
    let reason = match &remedies(domain, options, processes, free)[..] {
        [] => format!("{name} needs {lack}"),
        remedies => format!("{name} needs {lack}; {} would fit", remedies.join(" or ")),
    };
    Ok((estimates, Err(Error::NoRoom { reason })))
}

/// Whether one table could be made on this machine.
pub(crate) enum Prospect {
    Fits(Box<Estimate>),
    /// The bytes that it would need. The memory is not worked out if the disk is too small anyway.
    Needs {
        disk: u64,
        memory: Option<u64>,
    },
}

/// As [`estimate`] for the first kind, but quick for a table that does not fit: it seeks no remedy.
pub(crate) fn prospect(domain: &Domain, options: &Options) -> Result<Prospect> {
    let target = &targets(domain, options)?[0];
    let free = disk_free(&options.dir);
    let disk = rates::table_bytes(&target.header) as u64;
    if disk > free.saturating_add(target.journal.bytes()) {
        return Ok(Prospect::Needs { disk, memory: None });
    }
    let estimate = of_one(target, 1)?;
    if shortage(options, std::slice::from_ref(&estimate), free).is_some() {
        return Ok(Prospect::Needs {
            disk: estimate.peak_bytes,
            memory: Some(estimate.memory_bytes),
        });
    }
    Ok(Prospect::Fits(Box::new(estimate)))
}

fn of_all(targets: &[Target], processes: usize) -> Result<Vec<Estimate>> {
    targets.iter().map(|target| of_one(target, processes)).collect()
}

fn of_one(target: &Target, processes: usize) -> Result<Estimate> {
    let Target { options, threads, .. } = *target;
    let info = &target.header.info;
    if target.kept {
        // A file that is cut short, or is some other table, would stop the run.
        target.open_kept()?;
    }
    let table = rates::table_bytes(&target.header);
    // A half table's journal has the square too. In a cluster, pieces wait for their turn, and are
    // in two places while they are copied.
    let square = target.is_half().then(|| rates::table_bytes(&half::square_header(&target.header)));
    let written = table + square.unwrap_or(0.0);
    let copying = if processes > 1 || target.is_half() { 0.1 * table } else { 0.0 };

    // Besides the engine's own: the program, its coefficients, each thread's pages, and four bytes
    // for the checksum of each chunk, in a list that grows by doubling.
    let count = target.job().ranker.count() as f64;
    let overhead = 1.5e6
        + 8.0 * info.domain.cells() as f64
        + (2e6 * threads as f64).min(count)
        + written / 512.0;
    // Where even the smallest plan needs more than is spare, that is the one taken.
    let resources = Resources {
        threads,
        processes,
        memory: Memory::new(options.memory).spare as f64 - overhead,
        // Halving copies a round's runs, and a team encodes a whole round before it writes.
        writing: 0.35 + f64::from(target.is_half()) + if processes > 1 { 0.6 } else { 0.0 },
        resumable: true,
        method: options.method,
        overrides: options.overrides,
    };
    let plan = Plan::new(&target.job(), resources);
    Ok(Estimate {
        file: target.file.clone(),
        kind: info.kind,
        kept: target.kept,
        positions: info.domain.positions(&info.rules)?,
        table_bytes: table as u64,
        peak_bytes: (1.002 * written + copying + 300.0) as u64,
        memory_bytes: (plan.memory + overhead) as u64,
        seconds: plan.seconds,
        plan,
        journalled: target.journal.bytes(),
    })
}

/// What the tables lack, in words.
fn shortage(options: &Options, estimates: &[Estimate], free: u64) -> Option<String> {
    let allowed = Memory::new(options.memory).allowed;
    let to_make = || estimates.iter().filter(|estimate| !estimate.kept);
    let disk =
        Estimate::peak_of_all(estimates).saturating_sub(to_make().map(|e| e.journalled).sum());
    if disk > free {
        let dir = options.dir.display();
        return Some(format!("about {} of disk, and {dir} has {} free", bytes(disk), bytes(free)));
    }
    let hungry = to_make().find(|estimate| estimate.memory_bytes > allowed)?;
    let needed = bytes(hungry.memory_bytes);
    Some(format!("about {needed} of memory, and {} is allowed", bytes(allowed)))
}

/// The changes to a request, each of which would make it fit.
fn remedies(domain: &Domain, options: &Options, processes: usize, free: u64) -> Vec<String> {
    let fits = |domain: &Domain, options: &Options| {
        let estimates = targets(domain, options).and_then(|other| of_all(&other, processes));
        estimates.is_ok_and(|estimates| shortage(options, &estimates, free).is_none())
    };
    let mut remedies = Vec::new();
    if fits(domain, &Options { kinds: vec![Kind::Outcome], ..options.clone() }) {
        remedies.push("`--kinds outcome`".to_string());
    }
    if fits(domain, &Options { threads: Some(1), ..options.clone() }) {
        remedies.push("`--threads 1`".to_string());
    }
    if matches!(*domain, Domain::Box(size) if fits(&Domain::Half(size), options)) {
        remedies.push("`--half`".to_string());
    }

    // Find by bisection the greatest limit that fits: on the sides of a box, or on the cells.
    let limited = |most: u32| {
        let Some(size) = domain.box_size() else { return Domain::Cells(most) };
        let size =
            BoxSize::new(size.rows().min(most), size.cols().min(most)).expect("it lies in a box");
        if matches!(domain, Domain::Half(_)) { Domain::Half(size) } else { Domain::Box(size) }
    };
    // Under skew rules the very smallest hold no position, which does not count against them.
    let is_empty = |domain: &Domain| domain.positions(&options.rules).is_ok_and(|count| count == 0);
    let (rows, cols) = domain.extent();
    let limits: Vec<u32> = (1..rows.max(cols)).collect();
    let fitting =
        limits.partition_point(|&most| is_empty(&limited(most)) || fits(&limited(most), options));
    if let Some(smaller) = limits[..fitting].last().map(|&most| limited(most))
        && !is_empty(&smaller)
    {
        remedies
            .push(smaller.box_size().map_or(smaller.to_string(), |size| format!("the box {size}")));
    }
    remedies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_is_offered_just_when_it_fits_the_disk() {
        let dir = tempfile::tempdir().unwrap();
        let options = Options {
            dir: dir.path().into(),
            kinds: vec![Kind::Outcome],
            memory: Some(1 << 32),
            ..Options::default()
        };
        let request = |domain: &str| targets(&domain.parse().unwrap(), &options).unwrap();
        let peak = |domain| Estimate::peak_of_all(&of_all(&request(domain), 1).unwrap());
        let room = |free| assess(&request("16x16"), 1, free).unwrap().1;
        let refusal = |free| room(free).unwrap_err().to_string();
        assert!(room(peak("16x16")).is_ok());
        assert!(refusal(peak("half:16x16")).ends_with("`--half` or the box 15x15 would fit"));
        assert!(refusal(peak("half:16x16") - 1).ends_with("free; the box 15x15 would fit"));
    }
}

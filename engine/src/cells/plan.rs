//! Sizes of work that fit the memory, and what they take. No choice here changes a value.

use chomptb_reader::{Kind, Rules};

use super::Job;
use super::cache::CHUNK;
use crate::plan::ROUND_SECONDS;
use crate::{Means, Method, Plan};

/// What the cache needs, in sections. The sources of one add up to about 25 times its size.
const SOURCES: f64 = 40.0;
/// The chunks that hold the ends of a section's sources, and so are cached but little used.
const EDGE_CHUNKS: f64 = 768.0;
/// Smaller sections would save no memory, as their edges are most of it.
const LEAST_SECTION: u64 = 1 << 20;

/// The longest sections, up to a few seconds' work, that fit the memory; or else the shortest.
pub fn plan(job: &Job, means: Means) -> Plan {
    let (ranker, threads) = (job.ranker, means.threads as f64);
    let last = ranker.layer(ranker.cells() as usize);
    let longest = (ROUND_SECONDS * threads * 1e9 / nanos(job)) as u64;
    let mut section = longest.min((last.end - last.start).div_ceil(means.processes as u64));
    loop {
        let plan = with_section(job, means, section);
        if plan.memory <= means.memory || section <= LEAST_SECTION {
            return plan;
        }
        section = section / 4 * 3;
    }
}

fn with_section(job: &Job, means: Means, section: u64) -> Plan {
    let (ranker, threads) = (job.ranker, means.threads as f64);
    let tails = match means.method {
        Some(Method::Blocks(limit)) => limit,
        _ => best_block_limit(job, section),
    };
    let place_bytes = match job.kind {
        Kind::Outcome => 2.0 * p_share(job.rules, ranker.cells()) + 0.006,
        _ => 1.0,
    };
    // Clipped tails add about as many entries as a block's limit counts.
    let buffers = threads * 2.0 * entry_bytes(job) * tails.min(ranker.count()) as f64;
    let fixed = buffers + (1.0 + means.writing) * place_bytes * section as f64;
    let useful = place_bytes * ranker.layer(ranker.cells() as usize).start as f64;
    let needed = useful.min(place_bytes * (SOURCES * section as f64 + EDGE_CHUNKS * CHUNK as f64));
    let cache = (means.memory - fixed).floor().clamp(needed, useful);
    // Threads finish their batches before a full cache is cleared, so it is full a little early.
    let full = if cache < useful { 0.9 * cache } else { 2.0 * useful + 1e6 };
    Plan {
        method: Method::Blocks(tails),
        section_limit: means.squeeze.map_or(section, |squeeze| squeeze.section),
        round_seconds: ROUND_SECONDS,
        writing: means.writing,
        cache_bytes: means.squeeze.map_or(full as u64, |squeeze| squeeze.cache_bytes),
        seconds: ranker.count() as f64 * nanos(job) / 1e9 / threads / means.processes as f64,
        memory: fixed + cache,
    }
}

/// The limit on a block's tails, with the smaller ones that they read, in a section of this size.
pub(super) fn block_limit(job: &Job, plan: &Plan, section: u64) -> u64 {
    let best = best_block_limit(job, section);
    if let Method::Blocks(limit) = plan.method { best.min(limit) } else { best }
}

fn best_block_limit(job: &Job, section: u64) -> u64 {
    match (job.rules, job.kind) {
        // A section must have enough blocks to fill the lanes; past that, larger blocks pull less.
        (Rules::Standard, Kind::Outcome) => (32 * section.isqrt()).clamp(1 << 10, 1 << 19),
        (Rules::Standard, Kind::Grundy) => 1 << 16,
        (Rules::Standard, _) => 1 << 18,
        _ => 1 << 14,
    }
}

fn entry_bytes(job: &Job) -> f64 {
    match job.kind {
        Kind::Outcome => 8.0,
        Kind::Grundy if job.ranker.cells() <= 128 => 16.0,
        Kind::Grundy => 32.0,
        _ => 2.0,
    }
}

/// The time for one place on one core, as measured.
fn nanos(job: &Job) -> f64 {
    let cells = f64::from(job.ranker.cells());
    match (job.rules, job.kind) {
        (Rules::Standard, Kind::Outcome) => 0.045 * cells.max(70.0),
        (Rules::Standard, Kind::Grundy) => 20.0 + 0.8 * cells,
        (Rules::Standard, _) => 45.0,
        (Rules::Bounded(most), _) => 100.0 + 0.6 * cells * cells.min(6.0 * *most as f64),
        _ => 100.0 + 0.6 * cells * cells,
    }
}

/// The share of P-positions among the diagrams of at most so many cells, fitted to tables.
///
/// It sets the size of a table's pages, so changing it changes the bytes that are written. For the
/// same reason it uses only arithmetic that rounds alike on every processor.
pub fn p_share(rules: &Rules, cells: u32) -> f64 {
    let standard = 1.0 / (3.4 * f64::from(cells).sqrt() + 0.31 * f64::from(cells));
    match *rules {
        Rules::Bounded(most) => standard.max(1.0 / (1.0 + most as f64)),
        Rules::Crosses => 1.5 * standard,
        _ => standard,
    }
}

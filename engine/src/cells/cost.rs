//! Sizes of work that fit the memory, and what they take.

use chomptb_reader::raw::CellRanker;

use super::cache::CHUNK;
use crate::cost::{Method, Op, Plan, ROUND_SECONDS, Resources, Work};
use crate::job::Job;
use crate::table::cells_p_share;
use crate::values::{Form, Kernel};

/// What the cache needs, in sections. The sources of one add up to about 25 times its size.
const SOURCES: f64 = 40.0;
/// The chunks that hold the ends of a section's sources, and so are cached but little used.
const EDGE_CHUNKS: f64 = 768.0;
/// Smaller sections would save no memory, as their edges are most of it.
const LEAST_SECTION: u64 = 1 << 20;

/// The longest sections, up to a few seconds' work, that fit the memory; or else the shortest.
pub fn plan(job: &Job<CellRanker>, resources: Resources) -> Plan {
    let last = job.ranker.layer(job.ranker.cells() as usize);
    let longest = (ROUND_SECONDS * resources.threads as f64 / work(job).seconds()) as u64;
    let mut section = longest.min((last.end - last.start).div_ceil(resources.processes as u64));
    loop {
        let plan = with_section(job, resources, section);
        if plan.memory <= resources.memory || section <= LEAST_SECTION {
            return plan;
        }
        section = section / 4 * 3;
    }
}

fn with_section(job: &Job<CellRanker>, resources: Resources, section: u64) -> Plan {
    let ranker = job.ranker;
    let threads = resources.threads as f64;
    let tails = match resources.method {
        Some(Method::Blocks(limit)) => limit,
        Some(Method::Stream) | None => best_block_limit(job, section),
    };
    let place_bytes = match job.rule().form {
        Form::Losses => 2.0 * cells_p_share(job) + 0.006,
        Form::Counts | Form::Scores => 1.0,
    };
    // Clipped tails add about as many entries as a block's limit counts, and lists grow by doubling.
    let buffers = threads * (1e6 + 3.0 * entry_bytes(job) * tails.min(ranker.count()) as f64);
    let fixed = buffers + (1.5 + resources.writing) * place_bytes * section as f64;
    // A chunk has a directory and some padding, and the allocator leaves gaps between chunks.
    let cached_bytes = 1.4 * place_bytes;
    let most = cached_bytes * ranker.layer(ranker.cells() as usize).start as f64;
    let least = most.min(place_bytes * (SOURCES * section as f64 + EDGE_CHUNKS * CHUNK as f64));
    let cache = (resources.memory - fixed).floor().clamp(least, most);
    // Threads finish their batches before a full cache is cleared, and each thread's part of the
    // heap then keeps gaps that the others cannot use. So it counts as full early.
    let full = if cache < most { 0.7 * cache } else { 2.0 * most + 1e6 };
    // The fewer blocks a section has, the emptier are its lanes and the more it reads back.
    let last = ranker.layer(ranker.cells() as usize);
    let longest = ((last.end - last.start) as f64).min(ROUND_SECONDS / work(job).seconds());
    let work = work(job) * (ranker.count() as f64 * (longest / section as f64).max(1.0).powf(0.3));
    Plan {
        method: Method::Blocks(tails),
        section_limit: resources.overrides.map_or(section, |o| o.section),
        round_seconds: ROUND_SECONDS,
        writing: resources.writing,
        cache_bytes: resources.overrides.map_or(full as u64, |o| o.cache_bytes),
        work,
        seconds: work.seconds() / threads / resources.processes as f64,
        memory: fixed + cache,
    }
}

/// The limit on a block's tails, with the smaller ones that they read, in a section of this size.
pub fn block_limit(job: &Job<CellRanker>, plan: &Plan, section: u64) -> u64 {
    let best = best_block_limit(job, section);
    if let Method::Blocks(limit) = plan.method { best.min(limit) } else { best }
}

fn best_block_limit(job: &Job<CellRanker>, section: u64) -> u64 {
    match job.standard_kernel() {
        // A section must have enough blocks to fill the lanes; past that, larger blocks pull less.
        Some(Kernel::Outcomes) => (32 * section.isqrt()).clamp(1 << 10, 1 << 19),
        Some(Kernel::Grundy) => 1 << 16,
        Some(Kernel::Lengths) => 1 << 18,
        None => 1 << 14,
    }
}

fn entry_bytes(job: &Job<CellRanker>) -> f64 {
    match job.standard_kernel() {
        Some(Kernel::Outcomes) | None => 8.0,
        Some(Kernel::Grundy) if job.ranker.cells() <= 128 => 16.0,
        Some(Kernel::Grundy) => 32.0,
        Some(Kernel::Lengths) => 2.0,
    }
}

/// The work for one place.
fn work(job: &Job<CellRanker>) -> Work {
    let cells = f64::from(job.ranker.cells());
    match job.standard_kernel() {
        Some(Kernel::Outcomes) => Op::CellsOutcome * cells.max(70.0),
        Some(Kernel::Grundy) => Op::CellsGrundy * cells,
        Some(Kernel::Lengths) => Op::CellsLength * cells,
        None => {
            // Ranking what a move leaves takes a step for each row.
            let limit = job.capabilities().bite_limit.unwrap_or(u64::MAX);
            Op::CellsMove * (7.0 + cells.min(6.0 * limit as f64) * cells / 23.0)
        }
    }
}

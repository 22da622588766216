//! Choosing sizes of block, section and round that fit the memory.

use chomptb_reader::raw::Ranker;

use super::cost::Model;
use super::grid::{Cutter, Part, TailShape};
use super::kernel::Approach;
use crate::cost::{Method, Op, Plan, ROUND_SECONDS, Resources, SizeOverrides};
use crate::job::Job;
use crate::values::Kernel;

/// A round pulls from about this many times its own number of diagrams.
const SOURCES: f64 = 10.0;

/// Tries rounds of [`ROUND_SECONDS`], and then shorter ones until they fit with their sources.
/// Those only get slower, so it gives up once they take more than `rival_seconds`.
pub fn plan(job: &Job<Ranker>, resources: Resources, rival_seconds: f64) -> Plan {
    let count = job.ranker.count();
    let seconds = Model::new(job, block_limit(job, count), count).work(0..count, 64).seconds();
    let share = ROUND_SECONDS * resources.threads as f64 / seconds;
    let mut round = ((share * count as f64) as u64).clamp(1, count);
    let mut least = best_with_round(job, resources, round);
    while least.memory > resources.memory && least.seconds < rival_seconds && round > 1 << 12 {
        round = round / 4 * 3;
        let smaller = best_with_round(job, resources, round);
        least = if smaller.memory < least.memory { smaller } else { least };
    }
    least
}

/// The plan for rounds of about this many diagrams in each process.
fn best_with_round(job: &Job<Ranker>, resources: Resources, round: u64) -> Plan {
    // A team's rounds are often cut short.
    let mut limit = block_limit(job, round.div_ceil(if resources.processes > 1 { 4 } else { 1 }));
    if let Some(Method::Blocks(limit)) = resources.method {
        return with_sizes(job, resources, round, limit);
    } else if let Some(overrides) = resources.overrides {
        return with_sizes(job, resources, round, limit.min(overrides.section));
    }
    // A head with long rows has so many bites that much larger blocks are quicker, up to one block
    // for the whole job. The model knows nothing of caches, so they must win clearly.
    let mut best = with_sizes(job, resources, round, limit);
    while limit < job.ranker.count() {
        limit = job.ranker.count().min(4 * limit);
        let plan = with_sizes(job, resources, round, limit);
        // A block cannot be saved half done.
        let block_seconds = plan.work.seconds() * limit as f64 / job.ranker.count() as f64;
        if plan.memory > resources.memory || (resources.resumable && block_seconds > ROUND_SECONDS)
        {
            break;
        }
        if plan.seconds < 0.5 * best.seconds {
            best = plan;
        }
    }
    best
}

fn with_sizes(job: &Job<Ranker>, resources: Resources, round: u64, block_limit: u64) -> Plan {
    let count = job.ranker.count();
    let threads = resources.threads as f64;
    let is_team = resources.processes > 1;
    let model = Model::new(job, block_limit, round);
    // A cluster needs finer sections, to give every process an equal share.
    let wanted = round / if is_team { 64 } else { 4 };
    let section_limit = resources.overrides.map_or(wanted, |o| o.section).max(block_limit);
    let sections = Cutter::new(job.ranker, section_limit);

    // The cache need not pass all the values, and must hold a round or a section with its sources.
    let all_bytes = model.run_bytes(0..count);
    let rank_bytes = all_bytes / count as f64;
    let writing = resources.writing * rank_bytes * round as f64;
    let most_cache = all_bytes + writing;
    let held = most_pulled(job, &model, &sections) * if is_team { 4.0 } else { 1.0 };
    let least_cache = most_cache.min(rank_bytes * held.max(round as f64) + writing);

    let fixed = threads.min(model.blocks_in(count as f64)) * model.buffers()
        + 120.0 * sections.count() as f64
        + 200.0 * model.blocks_in(round as f64);
    // Once runs are dropped, each thread's part of the heap keeps gaps that others cannot use.
    let gaps = if fixed + most_cache <= resources.memory { 1.0 } else { 1.75 };
    let cache = ((resources.memory - fixed) / gaps).floor().clamp(least_cache, most_cache);

    // A small cache cuts the rounds short, and their sources must be read back.
    let dropped = 1.0 - cache / most_cache;
    let fitting = cache / rank_bytes / (1.0 + SOURCES * dropped);
    let model = Model::new(job, block_limit, round.min(fitting as u64).max(1));
    let work = model.work(0..count, 64) + Op::ReadBack * (SOURCES * dropped.powi(8) * all_bytes);
    let busy = (threads * resources.processes as f64).min(model.width);
    let four_sections = |o: SizeOverrides| 4.0 * o.section as f64 / count as f64 * work.seconds();
    let round_work = resources.overrides.map_or(ROUND_SECONDS * threads.min(busy), four_sections);
    Plan {
        method: Method::Blocks(block_limit),
        section_limit,
        round_seconds: round_work / threads,
        cache_bytes: resources.overrides.map_or(cache as u64, |o| o.cache_bytes),
        writing: resources.writing,
        work,
        seconds: work.seconds() / busy,
        memory: fixed + (gaps * cache).min(most_cache),
    }
}

/// The most diagrams in a section and its sources. Those that pull most have a head of full rows.
fn most_pulled(job: &Job<Ranker>, model: &Model, sections: &Cutter) -> f64 {
    let ranker = job.ranker;
    let count = job.ranker.count();
    let with_tail_rows = |k: usize| {
        let shape = TailShape { tail: k as u32, bound: sections.fits[k] as u32 };
        let part = Part { first: count - ranker.size(k, usize::MAX), shape, head_cells: 0 };
        shape.size(ranker) as f64 + model.pulled(part)
    };
    let fewest = sections.part_at(count - 1).shape.tail as usize;
    (fewest..=job.rows()).take(64).map(with_tail_rows).fold(0.0, f64::max)
}

/// The best size of block for rounds of this many diagrams.
fn block_limit(job: &Job<Ranker>, round: u64) -> u64 {
    let bits = round.ilog2();
    let best = match Approach::of(job) {
        // A round must have enough blocks to fill the lanes; past that, larger blocks pull less.
        Approach::Bites(Kernel::Outcomes) => ((bits + 6) / 2).clamp(10, 21),
        Approach::Bites(Kernel::Grundy) => (bits / 2 + 3).clamp(10, 17),
        Approach::Bites(Kernel::Lengths) => (bits / 2 + 3).clamp(10, 18),
        Approach::WithDeletions(_) | Approach::Weighted => (bits / 2 + 3).clamp(10, 16),
        Approach::Listed => (bits / 2 + 3).clamp(10, 18),
    };
    // A single row or column is one block.
    (1 << best).max(job.rows().max(job.cols()) as u64 + 1)
}

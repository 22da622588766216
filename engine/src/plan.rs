//! Choosing a method, and sizes of work that fit the memory. No choice here changes a value.

use chomptb_reader::{Kind, Rules};
use serde::{Deserialize, Serialize};

use super::blocks::grid::{Cutter, Part, Shape};
use super::cost::Model;
use super::{Job, stream};

/// What a kill can lose. Longer rounds would fill more lanes, and gain a few percent.
pub(super) const ROUND_SECONDS: f64 = 4.0;

/// A block cannot be left half done, and this many diagrams take about a second.
const LARGEST_BLOCK: u64 = 1 << 24;

/// How a job is solved. Every method gives the same table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Blocks of at most this many diagrams.
    Blocks(u64),
    /// Row by row from the top, for standard Chomp in thin boxes.
    Stream,
}

/// For tests: forces tiny sections and a tiny cache, so that a small box crosses many of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Squeeze {
    /// The most diagrams in a section. A round has about four.
    pub section: u64,
    /// The bytes of finished values that stay in memory, besides those that a round needs.
    pub cache_bytes: u64,
}

/// What a run has to work with, and what it is told to do.
#[derive(Clone, Copy)]
pub struct Means {
    /// In each process.
    pub threads: usize,
    pub processes: usize,
    /// The bytes of heap for each process.
    pub memory: f64,
    /// The memory that the store takes to write records, for each byte of them.
    pub writing: f64,
    pub method: Option<Method>,
    pub squeeze: Option<Squeeze>,
}

/// How a job will be solved, and what that takes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub method: Method,
    /// The most diagrams in a section; for a stream, in a round of several layers.
    pub section_limit: u64,
    pub round_seconds: f64,
    /// The most bytes of finished values to hold.
    pub cache_bytes: u64,
    /// As in [`Means`].
    pub writing: f64,
    /// The time on all the threads.
    pub seconds: f64,
    /// The bytes of heap in each process. It passes what is allowed only if nothing fits.
    pub memory: f64,
}

impl Plan {
    /// The quickest plan that fits the memory, or else the one that needs least.
    pub fn new(job: &Job, means: Means) -> Self {
        let streams = *job.rules == Rules::Standard && job.rows() >= 2 && job.is_box();
        let stream = streams.then(|| stream::plan(job, means));
        let blocks = Self::blocks(job, means);
        let unfit = |plan: &Self| if plan.memory > means.memory { plan.memory } else { 0.0 };
        let better = |plan: &Self| match means.method {
            Some(method) => method == Method::Stream,
            None => (unfit(plan), plan.seconds) < (unfit(&blocks), blocks.seconds),
        };
        stream.filter(better).unwrap_or(blocks)
    }

    /// Tries rounds of [`ROUND_SECONDS`], and then halves them until they fit with their sources.
    fn blocks(job: &Job, means: Means) -> Self {
        let count = job.ranker.count();
        let each = Model::new(job, block_limit(job, count), count).all_seconds() / count as f64;
        let mut round = ((ROUND_SECONDS * means.threads as f64 / each) as u64).clamp(1, count);
        let mut least = Self::best_with_round(job, means, round);
        while least.memory > means.memory && round > 1 << 12 {
            round = round / 4 * 3;
            let smaller = Self::best_with_round(job, means, round);
            least = if smaller.memory < least.memory { smaller } else { least };
        }
        least
    }

    /// The plan for rounds of about this many diagrams in each process.
    fn best_with_round(job: &Job, means: Means, round: u64) -> Self {
        // A team's rounds are often cut short.
        let usual = block_limit(job, if means.processes > 1 { round.div_ceil(4) } else { round });
        if let Some(Method::Blocks(limit)) = means.method {
            return Self::with_sizes(job, means, round, limit);
        } else if let Some(squeeze) = means.squeeze {
            return Self::with_sizes(job, means, round, usual.min(squeeze.section));
        }
        // A head with long rows has so many bites that much larger blocks are quicker. The model
        // knows nothing of caches, so they must win clearly.
        let mut best = Self::with_sizes(job, means, round, usual);
        if best.memory > means.memory {
            return best;
        }
        let larger = std::iter::successors(Some(4 * usual), |limit| Some(4 * limit));
        for limit in
            larger.take_while(|&limit| limit <= LARGEST_BLOCK && limit / 4 < job.ranker.count())
        {
            let plan = Self::with_sizes(job, means, round, limit);
            if plan.memory <= means.memory && plan.seconds < 0.5 * best.seconds {
                best = plan;
            }
        }
        best
    }

    fn with_sizes(job: &Job, means: Means, round: u64, block_limit: u64) -> Self {
        let (ranker, count) = (job.ranker, job.ranker.count());
        let model = Model::new(job, block_limit, round);
        // A cluster needs finer sections, to give every process an equal share.
        let wanted = round / if means.processes > 1 { 64 } else { 4 };
        let section_limit =
            means.squeeze.map_or(wanted, |squeeze| squeeze.section).max(block_limit);
        let sections = Cutter::new(ranker, section_limit);

        // The sections that pull most have a head of full rows.
        let pulls = |k: usize| {
            let shape = Shape { tail: k as u32, bound: sections.fits[k] as u32 };
            let part = Part { first: count - ranker.size(k, usize::MAX), shape, head_cells: 0 };
            shape.size(ranker) as f64 + model.pulled(part)
        };
        let whole = sections.part_at(count - 1).shape.tail as usize;
        let most_pulled = (whole..=job.rows()).take(64).map(pulls).fold(0.0, f64::max);
        let all = model.record_bytes(0..count);
        let writing = means.writing * all * round as f64 / count as f64;
        let useful = all + writing;
        let needed = (most_pulled * if means.processes > 1 { 4.0 } else { 1.0 }).max(round as f64);
        let needed = useful.min(all * needed / count as f64 + writing);

        let fixed = (means.threads as f64).min(model.blocks_in(count as f64)) * model.buffers()
            + 120.0 * sections.count() as f64
            + 200.0 * model.blocks_in(round as f64);
        // Once records are dropped, each thread's part of the heap keeps gaps that others cannot use.
        let gaps = if fixed + useful <= means.memory { 1.0 } else { 1.75 };
        let cache = ((means.memory - fixed) / gaps).floor().clamp(needed, useful);
        let (seconds, threads) = (model.all_seconds(), means.threads as f64);
        let busy = (threads * means.processes as f64).min(model.width);
        let squeezed = |squeeze: Squeeze| 4.0 * squeeze.section as f64 / count as f64 * seconds;
        Self {
            method: Method::Blocks(block_limit),
            section_limit,
            round_seconds: means.squeeze.map_or(ROUND_SECONDS, |s| squeezed(s) / threads),
            cache_bytes: means.squeeze.map_or(cache as u64, |squeeze| squeeze.cache_bytes),
            writing: means.writing,
            seconds: seconds / busy,
            memory: fixed + (gaps * cache).min(useful),
        }
    }
}

/// The best size of block for rounds of this many diagrams.
fn block_limit(job: &Job, round: u64) -> u64 {
    let bits = round.ilog2();
    let best = match (job.rules, job.kind) {
        // A round must have enough blocks to fill the lanes; past that, larger blocks pull less.
        (Rules::Standard, Kind::Outcome) => ((bits + 6) / 2).clamp(10, 21),
        (Rules::Standard, Kind::Grundy) => (bits / 2 + 3).clamp(10, 17),
        (Rules::Standard, _) => (bits / 2 + 4).clamp(10, 19),
        _ => (bits / 2 + 1).clamp(10, 18),
    };
    // A single row or column is one block.
    (1 << best).max(job.rows().max(job.cols()) as u64 + 1)
}

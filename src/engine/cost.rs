//! What each method would cost. The constants are fitted to the runs in `docs/performance.md`.

use chomptb_reader::{BoxSize, Kind, Rules};

use super::blocks::plan::{self, Shape};
use super::{Job, Method, stream};

/// The share of positions that are P. In standard Chomp it is inverse to the number of cells,
/// by a factor that depends on how square the box is.
pub(crate) fn p_share(size: BoxSize, rules: &Rules) -> f64 {
    let (short, long) =
        (f64::from(size.rows().min(size.cols())), f64::from(size.rows().max(size.cols())));
    let aspect = short / long;
    let factor = match short as u32 {
        1 => 1.0,
        2 => 0.25,
        _ => 0.31 + 0.15 * aspect + 0.27 * aspect.powi(4),
    };
    let standard = 1.0 / (factor * short * long).max(1.0);
    match *rules {
        Rules::Bounded(most) => standard.max(1.0 / (1.0 + most as f64)),
        _ => standard,
    }
}

/// About the largest Grundy value, length or score.
pub(crate) fn largest_value(size: BoxSize, rules: &Rules, kind: Kind) -> f64 {
    let standard = size.cells() as f64 * if size.rows().min(size.cols()) > 5 { 0.58 } else { 0.72 };
    match (rules, kind) {
        (Rules::Weighted(grid), _) => {
            4.0 * grid.cells().map(|w| w.abs() as f64).fold(0.0, f64::max)
        }
        (Rules::Bounded(most), Kind::Grundy) => standard.min(4.0 * *most as f64),
        _ => standard,
    }
}

/// The time of a block on one core, in nanoseconds, and what it reads.
pub(super) struct BlockCost {
    /// Paid once for a batch of blocks.
    pub batch: f64,
    pub each: f64,
    pub pulled_ranks: f64,
    pub pulled_runs: f64,
}

pub(super) fn block_cost(job: &Job, head: &[u32], shape: Shape) -> BlockCost {
    let (size, k) = (shape.size(job.ranker) as f64, shape.tail as usize);
    let run = |keep: u32| job.ranker.size(k, keep.min(shape.bound) as usize) as f64;
    let short_runs: f64 = (0..shape.bound).map(run).sum();
    let row_pull = |&len: &u32| short_runs + f64::from(len.saturating_sub(shape.bound)) * size;
    let pulled_ranks: f64 = head.iter().map(row_pull).sum();
    let pulled_runs: f64 = head.iter().copied().map(f64::from).sum();
    let p_share = p_share(job.size, job.rules);
    let (batch, solve, pull) = match (job.rules, job.kind) {
        (Rules::Standard, Kind::Outcome) => (5.0, 0.01 + 5.0 * p_share, 0.6 * p_share),
        (Rules::Standard, Kind::Grundy) => {
            let windows = (largest_value(job.size, job.rules, job.kind) / 200.0).max(1.0);
            (0.0, 12.0 * windows, 0.17 * windows)
        }
        (Rules::Standard, _) => (0.0, 6.0, 0.07),
        (rules, _) => {
            let mut moves = pulled_runs + f64::from(shape.tail * shape.bound) / 2.0;
            if let Rules::Bounded(most) = *rules {
                moves = moves.min(most as f64 * job.rows().min(job.cols()) as f64 / 3.0);
            }
            (0.0, 20.0 + moves * (10.0 + job.rows() as f64 / 2.0), 0.0)
        }
    };
    let each = 2000.0 + solve * size + pull * pulled_ranks + 70.0 * pulled_runs;
    BlockCost { batch: batch * size, each, pulled_ranks, pulled_runs }
}

/// The bytes that a thread needs for blocks, given the largest bound for each number of tail rows.
fn block_buffers(job: &Job, fits: &[usize]) -> f64 {
    let largest = |entries: &dyn Fn(usize) -> f64| (1..fits.len()).map(entries).fold(0.0, f64::max);
    let diagrams = largest(&|k| job.ranker.size(k, fits[k]) as f64);
    let carries =
        largest(&|k| (job.ranker.size(k, fits[k]) as f64) * k as f64 / (fits[k] + 1) as f64);
    // Lists grow by doubling, and the early blocks have the most P-positions.
    let (summary, record, sources) = match (job.rules, job.kind) {
        (Rules::Standard, Kind::Outcome) => (8.0, 640.0 * p_share(job.size, job.rules), 3000.0),
        (Rules::Standard, Kind::Grundy) => (48.0, 8.0, 512.0),
        (Rules::Standard, _) => (4.0, 8.0, 512.0),
        _ => (0.0, 32.0, 24.0),
    };
    summary * (diagrams + carries) + record * diagrams + sources * job.size.cells() as f64
}

/// What solving a box by one method takes.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub method: Method,
    /// The time on all the threads.
    pub seconds: f64,
    /// The bytes of heap, in each process.
    pub memory: f64,
    /// The number of journal records.
    pub slots: f64,
}

impl Cost {
    pub fn new(job: &Job, method: Method, threads: usize) -> Self {
        match method {
            Method::Blocks(limit) => Self::blocks(job, limit, threads as f64),
            Method::Stream => Self::stream(job, threads as f64),
        }
    }

    fn blocks(job: &Job, limit: u64, threads: f64) -> Self {
        // Average the cost of a rank over the blocks of some evenly spaced ranks.
        const SAMPLES: u64 = 64;
        let (fits, mut rows) = (plan::largest_bounds(job, limit), vec![0; job.rows()]);
        let mut nanos = 0.0;
        for sample in 0..SAMPLES {
            job.ranker.unrank(
                job.size.count() / SAMPLES * sample + job.size.count() / SAMPLES / 2,
                &mut rows,
            );
            let fitting = |&row: &usize| rows[row] as usize <= fits[job.rows() - row];
            let head = &rows[..(0..job.rows()).find(fitting).unwrap_or(job.rows())];
            let tail = job.rows() - head.len();
            let bound = head.last().copied().unwrap_or(u32::MAX).min(fits[tail] as u32);
            let shape = Shape { tail: tail as u32, bound };
            let cost = block_cost(job, head, shape);
            nanos +=
                (cost.batch / 40.0 + cost.each) / shape.size(job.ranker) as f64 / SAMPLES as f64;
        }
        let slots = plan::count(job, limit) as f64;
        let buffers = block_buffers(job, &fits);
        Self {
            method: Method::Blocks(limit),
            seconds: nanos * job.size.count() as f64 / 1e9 / threads.min(slots),
            // Slots are numbered in 32 bits.
            memory: if slots < 4e9 { 36.0 * slots + threads * buffers } else { f64::INFINITY },
            slots,
        }
    }

    fn stream(job: &Job, threads: f64) -> Self {
        let (rows, cols) = (job.rows(), job.cols());
        // The box has as many lines as its last layer has diagrams.
        let lines = job.ranker.size(rows - 1, cols) as f64;
        let carries = (rows - 1) as f64;
        let (per_line, per_rank, found) = match job.kind {
            Kind::Outcome => {
                (2.0 * carries, 0.008 * carries, 2.0 * p_share(job.size, job.rules) + 1e-4)
            }
            Kind::Grundy => (20.0, carries * (6.0 + job.size.cells() as f64 / 150.0), 2.0),
            _ => (12.0 * carries, 2.5, 2.0),
        };
        let (carry, slice) = stream::carry_bytes(job);
        let (threads, band) =
            if rows == 2 { (1.0, 1.0) } else { (threads, stream::band_layers(slice) as f64) };
        // Lists grow by doubling, and each thread has a draft besides its band.
        let bands = threads * (band * 1.1 * slice + (1.5 * band + 2.0) * found * lines);
        let fits_a_record = found * lines < 8e9;
        Self {
            method: Method::Stream,
            seconds: (per_line * lines + per_rank * job.size.count() as f64) / 1e9 / threads,
            memory: if fits_a_record { carry + bands + 200.0 * cols as f64 } else { f64::INFINITY },
            slots: cols as f64 + 1.0,
        }
    }
}

/// The methods that can solve a job, best first. Smaller blocks come last, for when memory is short.
pub(crate) fn methods(job: &Job, threads: usize, processes: usize) -> Vec<Cost> {
    let bits = job.size.count().ilog2();
    let best = match (job.rules, job.kind) {
        // Waves must be wide enough to fill the lanes; past that, larger blocks pull less.
        (Rules::Standard, Kind::Outcome) => ((bits + 5) / 2).clamp(10, 22),
        (Rules::Standard, _) => (bits / 2 + 3).clamp(10, 19),
        _ => (bits / 2 + 1).clamp(10, 18),
    };
    // A single row or column is one block.
    let least = job.size.rows().max(job.size.cols()) + 1;
    let limits = (10..=best).rev().map(|bits| Method::Blocks((1 << bits).max(least).into()));
    let mut costs: Vec<Cost> = limits.map(|method| Cost::new(job, method, threads)).collect();
    if *job.rules == Rules::Standard && job.rows() >= 2 {
        let stream = Cost::new(job, Method::Stream, threads);
        let quicker = stream.seconds < costs[0].seconds / processes as f64;
        costs.insert(if quicker { 0 } else { costs.len() }, stream);
    }
    costs
}

//! What blocks cost in time and memory. The constants are fitted to `docs/performance.md`.

use std::ops::Range;

use chomptb_reader::{Kind, Rules};

use super::Job;
use super::blocks::BLOCK_BYTES;
use super::blocks::grid::{Cutter, Part};

/// The share of positions that are P. In standard Chomp it is inverse to the number of cells,
/// by a factor that depends on how square the outline is.
///
/// It sets the size of a table's pages, so changing it changes the bytes that are written. For the
/// same reason it uses only arithmetic that rounds alike on every processor.
pub fn p_share(job: &Job) -> f64 {
    let aspect = aspect(job);
    let factor = match job.rows().min(job.cols()) {
        1 => 1.0,
        2 => 0.25,
        _ => 0.3 + 0.24 * aspect + 0.14 * (aspect * aspect) * (aspect * aspect),
    };
    let standard = 1.0 / (factor * job.cells() as f64).max(1.0);
    match *job.rules {
        Rules::Bounded(most) => standard.max(1.0 / (1.0 + most as f64)),
        Rules::Crosses => (1.9 * standard).min(1.0),
        _ => standard,
    }
}

/// The outline's shorter side over its longer.
fn aspect(job: &Job) -> f64 {
    job.rows().min(job.cols()) as f64 / job.rows().max(job.cols()) as f64
}

/// The mean of a function at evenly spaced ranks.
fn mean(ranks: Range<u64>, samples: u64, at: impl Fn(u64) -> f64) -> f64 {
    let step = (ranks.end - ranks.start) / samples;
    (0..samples).map(|sample| at(ranks.start + step * sample + step / 2)).sum::<f64>()
        / samples as f64
}

/// About the largest Grundy value, length or score.
pub fn largest_value(job: &Job) -> f64 {
    let standard = job.cells() as f64 * if job.rows().min(job.cols()) > 5 { 0.58 } else { 0.72 };
    match (job.rules, job.kind) {
        (Rules::Weighted(grid), _) => {
            4.0 * grid.cells().map(|w| w.abs() as f64).fold(0.0, f64::max)
        }
        (Rules::Bounded(most), Kind::Grundy) => standard.min(4.0 * *most as f64),
        _ => standard,
    }
}

/// Estimates for a job that is cut into blocks of some size.
pub(super) struct Model<'a> {
    job: &'a Job<'a>,
    blocks: Cutter<'a>,
    cells: f64,
    p_share: f64,
    largest: f64,
    mean_block: f64,
    /// About how many blocks can be solved at once.
    pub width: f64,
}

impl<'a> Model<'a> {
    /// The model for rounds of about `round` diagrams.
    pub fn new(job: &'a Job, block_limit: u64, round: u64) -> Self {
        let blocks = Cutter::new(job.ranker, block_limit);
        let (count, last) = (blocks.count() as f64, blocks.part_at(job.ranker.count() - 1));
        Self {
            job,
            // The longest chain of blocks that wait for each other adds a cell of head at each step.
            width: (count * (round as f64 / job.ranker.count() as f64).sqrt()
                / f64::from(last.head_cells + 1))
            .max(1.0),
            cells: job.cells() as f64,
            p_share: p_share(job),
            largest: largest_value(job),
            mean_block: job.ranker.count() as f64 / count,
            blocks,
        }
    }

    /// The diagrams that the bites in a part's head lead to.
    pub fn pulled(&self, part: Part) -> f64 {
        let (ranker, shape) = (self.job.ranker, part.shape);
        let run = |keep: u32| ranker.size(shape.tail as usize, keep as usize) as f64;
        let short_runs: f64 = (0..shape.bound).map(run).sum();
        let row = |len: u32| short_runs + f64::from(len - shape.bound) * run(shape.bound);
        part.head(ranker).into_iter().map(row).sum()
    }

    /// The nanoseconds of one core for each diagram of the block that holds a rank.
    fn nanos_at(&self, rank: u64) -> f64 {
        let (job, block) = (self.job, self.blocks.part_at(rank));
        let (size, runs) = (block.shape.size(job.ranker) as f64, f64::from(block.head_cells));
        let (solve, pull) = match (job.rules, job.kind) {
            (Rules::Standard, Kind::Outcome) => {
                let lanes = self.width.min(64.0);
                (5.0 / lanes + 10.0 * self.p_share, (0.5 + 1.0 / lanes) * self.p_share)
            }
            (Rules::Standard, Kind::Grundy) => {
                let windows = (self.largest / 150.0).max(1.0);
                (4.0 + 9.0 * windows, 0.3 * windows)
            }
            (Rules::Standard, _) => (10.0, 0.07),
            (rules, _) => {
                let tail_cells = f64::from(block.shape.tail) * f64::from(block.shape.bound);
                let mut moves = runs + tail_cells.min(self.cells) / 2.0;
                if let Rules::Bounded(most) = *rules {
                    moves = moves.min(most as f64 * job.rows().min(job.cols()) as f64 / 3.0);
                }
                (20.0 + moves * (10.0 + job.rows() as f64 / 2.0), 0.0)
            }
        };
        solve + (2000.0 + pull * self.pulled(block) + 70.0 * runs) / size
    }

    /// The time of some ranks on one core.
    fn seconds_of(&self, ranks: Range<u64>, samples: u64) -> f64 {
        (ranks.end - ranks.start) as f64 * mean(ranks, samples, |rank| self.nanos_at(rank)) / 1e9
    }

    /// The time of a section on one core.
    pub fn seconds(&self, section: Part) -> f64 {
        self.seconds_of(section.ranks(self.job.ranker), 4)
    }

    /// The time of the whole job on one core.
    pub fn all_seconds(&self) -> f64 {
        self.seconds_of(0..self.job.ranker.count(), 64)
    }

    /// The bytes for each diagram of the block that holds a rank.
    ///
    /// This must not be a mean over the job: bites lead to small diagrams, so what a round pulls
    /// from has up to three times the usual share of P-positions.
    fn bytes_at(&self, rank: u64) -> f64 {
        let block = self.blocks.part_at(rank);
        let head = f64::from(block.head_cells);
        let tail =
            (f64::from(block.shape.tail) * f64::from(block.shape.bound)).min(self.cells - head);
        match self.job.kind {
            Kind::Score => 8.0,
            Kind::Outcome => {
                // A diagram of the mean size has half the cells. The share falls with the size, and
                // the more steeply the squarer the outline is.
                let smallness = self.cells / (2.0 * head + tail);
                let steepness = 0.75 + 0.75 * aspect(self.job);
                2.0 * (self.p_share * smallness.powf(steepness).min(8.0)).min(1.0) + 1e-4
            }
            // A record is wide if any of its values passes 255.
            _ => (1.3 * self.largest * (head + tail) / self.cells / 100.0 - 1.2).clamp(1.0, 2.0),
        }
    }

    /// The memory of the records of some ranks.
    pub fn record_bytes(&self, ranks: Range<u64>) -> f64 {
        let len = (ranks.end - ranks.start) as f64;
        let samples = (self.blocks_in(len).sqrt() as u64).clamp(1, 64);
        len * (mean(ranks, samples, |rank| self.bytes_at(rank)) + BLOCK_BYTES / self.mean_block)
    }

    /// The blocks among so many ranks.
    pub fn blocks_in(&self, ranks: f64) -> f64 {
        ranks / self.mean_block
    }

    /// The bytes that each thread needs for the blocks that it is solving.
    pub fn buffers(&self) -> f64 {
        let (job, fits) = (self.job, &self.blocks.fits);
        let size = |k: usize, bound: usize| job.ranker.size(k, bound) as f64;
        let diagrams = (1..fits.len()).map(|k| size(k, fits[k])).fold(0.0, f64::max);
        // Each row but the last has a carry, unless it is a single cell. In a box they together
        // hold k / (bound + 1) of a block.
        let single = (1..=job.rows()).take_while(|&k| job.ranker.cap(k) == 1).count();
        let carried = |k: usize| {
            let in_a_box = size(k, fits[k]) * (k - 1) as f64 / (fits[k] + 1) as f64;
            in_a_box.min((k - single) as f64 * size(k - 1, fits[k]))
        };
        let carries = (1..fits.len()).filter(|&k| fits[k] > 1).map(carried).fold(0.0, f64::max);
        // Lists grow by doubling, and the early blocks have the most P-positions.
        let (summary, values, source) = match (job.rules, job.kind) {
            (Rules::Standard, Kind::Outcome) => (10.0, 500.0 * self.p_share, 3000.0),
            (Rules::Standard, Kind::Grundy) if self.largest < 100.0 => (16.0, 4.0, 128.0),
            (Rules::Standard, Kind::Grundy) => (48.0, 4.0, 128.0),
            (Rules::Standard, _) => (2.0, 6.0, 128.0),
            _ => (0.0, 24.0, 0.0),
        };
        let last = self.blocks.part_at(job.ranker.count() - 1);
        summary * (diagrams + carries) + values * diagrams + source * f64::from(last.head_cells)
    }
}

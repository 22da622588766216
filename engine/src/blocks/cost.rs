//! What blocks cost in time and memory.

use std::ops::Range;

use chomptb_reader::raw::Ranker;

use super::grid::{Cutter, Part};
use super::kernel::Approach;
use super::length;
use crate::cost::{Op, Work};
use crate::job::Job;
use crate::table::{outline_largest_value, outline_p_share};
use crate::values::{Form, Kernel};

/// What a block takes in the cache besides its values.
const BLOCK_BYTES: f64 = 80.0;

/// Evenly spaced ranks.
fn samples(ranks: Range<u64>, count: u64) -> impl Iterator<Item = u64> {
    let step = (ranks.end - ranks.start) / count;
    (0..count).map(move |sample| ranks.start + step * sample + step / 2)
}

/// Estimates for a job that is cut into blocks of some size.
pub struct Model<'a> {
    job: &'a Job<'a, Ranker>,
    approach: Approach,
    blocks: Cutter<'a>,
    cells: f64,
    aspect: f64,
    p_share: f64,
    /// About the largest Grundy value or length.
    largest: f64,
    block_count: u64,
    mean_block: f64,
    /// About how many blocks can be solved at once.
    pub width: f64,
}

impl<'a> Model<'a> {
    /// The model for rounds of about `round` diagrams.
    pub fn new(job: &'a Job<Ranker>, block_limit: u64, round: u64) -> Self {
        let count = job.ranker.count();
        let blocks = Cutter::new(job.ranker, block_limit);
        let block_count = blocks.count();
        let mean_block = count as f64 / block_count as f64;
        // In a chain of blocks that wait for each other, each has one more cell in its head. The
        // heads in a round share their first rows, and differ in at least one.
        let head_cells = blocks.part_at(count - 1).head_cells;
        let shared = Cutter::new(job.ranker, round.max(block_limit)).part_at(count - 1).head_cells;
        let chain = (head_cells - shared).max(head_cells.min(job.cols() as u32)) + 1;
        Self {
            job,
            approach: Approach::of(job),
            cells: job.cells() as f64,
            aspect: job.aspect(),
            p_share: outline_p_share(job),
            largest: outline_largest_value(job),
            width: (round as f64 / mean_block / f64::from(chain)).max(1.0),
            block_count,
            mean_block,
            blocks,
        }
    }

    /// How many blocks of lengths are solved at once. A few large blocks wait for each other, so
    /// further lanes would only take memory.
    pub fn length_lanes(&self) -> usize {
        if self.block_count < 64 { 1 } else { length::LANES }
    }

    /// The diagrams that the bites in a part's head lead to.
    pub fn pulled(&self, part: Part) -> f64 {
        let ranker = self.job.ranker;
        let shape = part.shape;
        let k = shape.tail as usize;
        let bound = shape.bound as usize;
        // The bites that keep less than the bound leave each shorter length of row once.
        let row = |len: u32| {
            ranker.step(k + 1, bound) as f64
                + f64::from(len - shape.bound) * shape.size(ranker) as f64
        };
        part.head(ranker).into_iter().map(row).sum()
    }

    /// The most cells that a block's tail can have.
    fn tail_cells(&self, block: Part) -> f64 {
        let in_a_box = f64::from(block.shape.tail) * f64::from(block.shape.bound);
        in_a_box.min(self.cells - f64::from(block.head_cells))
    }

    /// The work for each diagram of the block that holds a rank.
    fn work_at(&self, rank: u64) -> Work {
        let block = self.blocks.part_at(rank);
        let size = block.shape.size(self.job.ranker) as f64;
        let pulled = self.pulled(block) / size;
        let head_cells = f64::from(block.head_cells);
        let corners = self.job.rows().min(self.job.cols()) as f64 / 2.0;
        let solving = match self.approach {
            Approach::Bites(Kernel::Outcomes) => {
                let lanes = self.width.min(64.0);
                Op::OutcomeTail * (1.0 / lanes)
                    + Op::OutcomeFound * self.p_share
                    + Op::OutcomePull * (pulled * self.p_share * (1.0 + 2.0 / lanes))
            }
            Approach::Bites(Kernel::Grundy) => {
                (Op::GrundyTail * 1.0 + Op::GrundyPull * pulled) * (self.largest / 150.0).max(1.0)
            }
            Approach::Bites(Kernel::Lengths) => {
                let lanes = self.width.min(self.length_lanes() as f64);
                Op::LengthTail * (1.0 / lanes) + Op::LengthFound * 1.0 + Op::LengthPull * pulled
            }
            Approach::WithDeletions(kernel) => {
                let passes =
                    if kernel == Kernel::Grundy { (self.cells / 200.0).max(1.0) } else { 1.0 };
                (Op::Step * 1.0 + Op::StepPull * pulled) * passes + Op::Move * (2.0 * corners)
            }
            Approach::Weighted => Op::Step * 1.0 + Op::StepPull * pulled,
            Approach::Listed => {
                let bites = head_cells + self.tail_cells(block) / 2.0;
                let limit = self.job.capabilities().bite_limit.unwrap_or(u64::MAX);
                Op::Move * (bites.min(limit as f64 * corners) + self.job.rows() as f64)
            }
        };
        solving + Op::Bite * ((head_cells + 30.0) / size)
    }

    /// The work of some ranks, from so many samples.
    pub fn work(&self, ranks: Range<u64>, count: u64) -> Work {
        let each = (ranks.end - ranks.start) as f64 / count as f64;
        samples(ranks, count).fold(Work::default(), |all, rank| all + self.work_at(rank)) * each
    }

    /// The time of a section on one core.
    pub fn seconds(&self, section: Part) -> f64 {
        self.work(section.ranks(self.job.ranker), 4).seconds()
    }

    /// The bytes for each diagram of the block that holds a rank.
    ///
    /// This must not be a mean over the job: bites lead to small diagrams, so what a round pulls
    /// from has up to three times the usual share of P-positions.
    fn bytes_at(&self, rank: u64) -> f64 {
        let block = self.blocks.part_at(rank);
        let head = f64::from(block.head_cells);
        let tail = self.tail_cells(block);
        match self.job.rule().form {
            Form::Losses => {
                // A diagram of the mean size has half the cells. The share falls with the size, and
                // the more steeply the squarer the outline is.
                let smallness = self.cells / (2.0 * head + tail);
                let steepness = 0.75 + 0.75 * self.aspect;
                2.0 * (self.p_share * smallness.powf(steepness).min(8.0)).min(1.0) + 1e-4
            }
            // A run takes two bytes a number if any of its values passes 255.
            Form::Counts => {
                (1.3 * self.largest * (head + tail) / self.cells / 100.0 - 1.2).clamp(1.0, 2.0)
            }
            Form::Scores => 8.0,
        }
    }

    /// The memory of the runs of some ranks.
    pub fn run_bytes(&self, ranks: Range<u64>) -> f64 {
        let len = (ranks.end - ranks.start) as f64;
        let count = (self.blocks_in(len).sqrt() as u64).clamp(1, 64);
        let total: f64 = samples(ranks, count).map(|rank| self.bytes_at(rank)).sum();
        len * (total / count as f64 + BLOCK_BYTES / self.mean_block)
    }

    /// The blocks among so many ranks.
    pub fn blocks_in(&self, ranks: f64) -> f64 {
        ranks / self.mean_block
    }

    /// The most diagrams that a block can have.
    pub fn largest_block(&self) -> u64 {
        let fits = self.blocks.fits.iter().enumerate();
        fits.map(|(k, &bound)| self.job.ranker.size(k, bound)).max().unwrap_or(1)
    }

    /// The bytes that each thread needs for the blocks that it is solving.
    pub fn buffers(&self) -> f64 {
        let job = self.job;
        let fits = &self.blocks.fits;
        let size = |k: usize, bound: usize| job.ranker.size(k, bound) as f64;
        let diagrams = self.largest_block() as f64;
        // Each row but the last has a carry, unless it is a single cell. In a box they together
        // hold k / (bound + 1) of a block.
        let single = (1..=job.rows()).take_while(|&k| job.ranker.cap(k) == 1).count();
        let carried = |k: usize| {
            let in_a_box = size(k, fits[k]) * (k - 1) as f64 / (fits[k] + 1) as f64;
            in_a_box.min((k - single) as f64 * size(k - 1, fits[k]))
        };
        let carries = (1..fits.len()).filter(|&k| fits[k] > 1).map(carried).fold(0.0, f64::max);
        // The bytes of a summary, of a diagram's value, and of a bite in the head. Lists grow by
        // doubling, and the early blocks have the most P-positions.
        let is_alone = self.block_count == 1;
        let (summary, value, bite) = match self.approach {
            Approach::Bites(Kernel::Outcomes) if is_alone => (2.0, 8.0 * self.p_share, 0.0),
            Approach::Bites(Kernel::Outcomes) => (10.0, 500.0 * self.p_share, 3000.0),
            Approach::Bites(Kernel::Grundy) if self.largest < 100.0 => (16.0, 4.0, 128.0),
            Approach::Bites(Kernel::Grundy) => (48.0, 4.0, 128.0),
            Approach::Bites(Kernel::Lengths) => (4.0 * self.length_lanes() as f64, 4.0, 128.0),
            Approach::WithDeletions(_) | Approach::Weighted => (16.0, 40.0, 128.0),
            Approach::Listed => (0.0, 24.0, 0.0),
        };
        let last = self.blocks.part_at(job.ranker.count() - 1);
        summary * (diagrams + carries) + value * diagrams + bite * f64::from(last.head_cells)
    }
}

//! Cutting a box into blocks, and ordering the blocks in waves.

use chomptb_reader::internal::Ranker;

use crate::engine::Job;
use crate::journal::Slots;

/// What follows a block's head: `tail` rows of at most `bound` cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) struct Shape {
    pub tail: u32,
    pub bound: u32,
}

impl Shape {
    pub fn size(self, ranker: &Ranker) -> usize {
        ranker.size(self.tail as usize, self.bound as usize) as usize
    }
}

/// A block: its slot in the journal, which gives its head, and its shape.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub slot: u32,
    pub shape: Shape,
}

/// For each number of tail rows, the largest bound whose diagrams fit in a block.
pub(in crate::engine) fn largest_bounds(job: &Job, limit: u64) -> Vec<usize> {
    let fitting =
        |tail| (1..=job.cols()).take_while(|&b| job.ranker.size(tail, b) <= limit).count();
    (0..=job.rows()).map(fitting).collect()
}

/// The number of blocks, without listing them.
pub(in crate::engine) fn count(job: &Job, limit: u64) -> u64 {
    let mut blocks = vec![1u64; job.cols() + 1];
    for &fits in &largest_bounds(job, limit)[1..] {
        blocks[..=fits].fill(1);
        (fits + 1..=job.cols()).for_each(|bound| blocks[bound] += blocks[bound - 1]);
    }
    blocks[job.cols()]
}

/// Cuts a box into blocks. A wave has those whose largest diagrams have one number of cells, which
/// never read each other.
pub(super) fn waves(job: &Job, limit: u64) -> (Vec<Vec<Block>>, Slots) {
    let (fits, mut waves) = (largest_bounds(job, limit), Vec::<Vec<Block>>::new());
    let mut starts = Vec::with_capacity(count(job, limit) as usize + 1);
    let (mut head, mut cells, mut first) = (Vec::<usize>::new(), 0, 0);
    loop {
        let tail = job.rows() - head.len();
        let bound = head.last().copied().unwrap_or(job.cols()).min(fits[tail]);
        let (wave, shape) =
            (cells + tail * bound, Shape { tail: tail as u32, bound: bound as u32 });
        waves.resize(waves.len().max(wave + 1), Vec::new());
        waves[wave].push(Block { slot: starts.len() as u32, shape });
        starts.push(first);
        first += job.ranker.size(tail, bound);
        if first == job.size.count() {
            waves.retain(|wave| !wave.is_empty());
            waves.iter_mut().for_each(Vec::shrink_to_fit);
            return (waves, Slots::new(starts, first));
        }

        // The next head is the diagram after this block's last: the first row of length
        // `bound` grows, and those below it go.
        while head.pop_if(|len| *len == bound).is_some() {
            cells -= bound;
        }
        head.push(bound + 1);
        cells += bound + 1;
    }
}

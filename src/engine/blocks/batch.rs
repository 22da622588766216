//! Sharing a wave among processes and threads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use chomptb_reader::internal::Ranker;
use chomptb_reader::{BoxSize, Kind, Rules};

use super::lanes;
use super::plan::{self, Block};
use crate::engine::Job;
use crate::engine::cost::{BlockCost, block_cost};
use crate::journal::Slots;

/// Blocks that one thread solves together.
#[derive(Default)]
pub(super) struct Batch<'a> {
    pub blocks: &'a [Block],
    pub ranks: u64,
    pub process: usize,
    nanos: u64,
    pulled_ranks: f64,
    pulled_runs: f64,
}

/// Cuts a wave into batches, dearest first, and gives each to the process with the idlest thread.
/// `workers` has each process's number of threads.
pub(super) fn cut<'a>(
    job: &Job,
    slots: &Slots,
    wave: &'a mut [Block],
    workers: &[u64],
) -> Vec<Batch<'a>> {
    wave.sort_by_key(|block| Reverse(block.shape));
    let costed = |group: &'a [Block]| {
        // Blocks of one shape and wave have heads of as many cells, so one stands for all.
        let Block { slot, shape } = group[group.len() / 2];
        let mut head = vec![0; job.rows() - shape.tail as usize];
        job.ranker.unrank(slots.ranks(slot as usize).start, &mut head);
        (group, block_cost(job, &head, shape))
    };
    let groups: Vec<(&[Block], BlockCost)> =
        wave.chunk_by(|a, b| a.shape == b.shape).map(costed).collect();

    // Full batches are the cheapest, but none should take more than a thread's share.
    let total: f64 =
        groups.iter().map(|(group, cost)| cost.batch + cost.each * group.len() as f64).sum();
    let (share, lanes) = (total / workers.iter().sum::<u64>() as f64, lanes(job));
    let mut batches: Vec<Batch> = Vec::new();
    let costs =
        groups.iter().flat_map(|(group, cost)| group.iter().map(move |block| (block, cost)));
    for (at, (block, cost)) in costs.enumerate() {
        let has_room = |batch: &Batch| {
            batch.blocks.len() < lanes
                && batch.blocks[0].shape.tail == block.shape.tail
                && (batch.nanos as f64) < share.max(2.0 * cost.batch)
        };
        if !batches.last().is_some_and(has_room) {
            batches.push(Batch { nanos: cost.batch as u64, ..Batch::default() });
        }
        if let Some(batch) = batches.last_mut() {
            batch.blocks = &wave[at - batch.blocks.len()..=at];
            batch.ranks += slots.size(block.slot as usize);
            batch.nanos += cost.each as u64;
            batch.pulled_ranks += cost.pulled_ranks;
            batch.pulled_runs += cost.pulled_runs;
        }
    }
    batches.sort_by_key(|batch| Reverse(batch.nanos));

    let threads =
        |(process, &count): (usize, &u64)| (0..count).map(move |t| Reverse((0, t, process)));
    let mut idlest: BinaryHeap<_> = workers.iter().enumerate().flat_map(threads).collect();
    for batch in &mut batches {
        if let Some(mut top) = idlest.peek_mut() {
            let Reverse((load, _, process)) = &mut *top;
            *load += batch.nanos;
            batch.process = *process;
        }
    }
    batches
}

/// The estimated work of one wave, for projecting a run on a cluster.
#[derive(Clone, Copy, Debug)]
pub struct WaveLoad {
    /// Its blocks.
    pub blocks: u64,
    /// Its diagrams.
    pub ranks: u64,
    /// The diagrams of other blocks that it pulls from.
    pub pulled_ranks: f64,
    /// The runs that those lie in.
    pub pulled_runs: f64,
    /// The time of all its batches.
    pub seconds: f64,
    /// The time of its busiest core.
    pub longest_seconds: f64,
}

/// The waves of an outcome run in blocks of `limit`, shared as a run on `cores` would share them.
pub fn wave_loads(size: BoxSize, limit: u64, cores: usize) -> Vec<WaveLoad> {
    let job =
        Job { size, rules: &Rules::Standard, kind: Kind::Outcome, ranker: &Ranker::new(size) };
    let (waves, slots) = plan::waves(&job, limit);
    let load = |mut wave: Vec<Block>| {
        let blocks = wave.len() as u64;
        let (mut busy, mut ranks, mut pulled_ranks, mut pulled_runs) =
            (vec![0.0; cores], 0, 0.0, 0.0);
        for batch in cut(&job, &slots, &mut wave, &vec![1; cores]) {
            pulled_ranks += batch.pulled_ranks;
            pulled_runs += batch.pulled_runs;
            busy[batch.process] += batch.nanos as f64 / 1e9;
            ranks += batch.ranks;
        }
        let (seconds, longest_seconds) = (busy.iter().sum(), busy.into_iter().fold(0.0, f64::max));
        WaveLoad { blocks, ranks, pulled_ranks, pulled_runs, seconds, longest_seconds }
    };
    waves.into_iter().map(load).collect()
}

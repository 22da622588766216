//! Sharing a wave among processes and threads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use chomptb_reader::internal::Ranker;
use chomptb_reader::{BoxSize, Kind, Rules};

use super::lanes;
use super::plan::{Plan, Shape};
use crate::engine::Job;
use crate::engine::cost::{BlockCost, block_cost};
use crate::journal::Slots;

/// Blocks of one shape that one thread solves together.
pub(super) struct Batch<'a> {
    pub shape: Shape,
    pub slots: &'a [u32],
    pub ranks: u64,
    pub process: usize,
    nanos: u64,
}

/// Cuts a wave into batches, dearest first, and gives each to the process with the idlest thread.
/// `workers` has each process's number of threads.
pub(super) fn cut<'a>(
    job: &Job,
    shapes: &[Shape],
    slots: &Slots,
    wave: &'a mut [u32],
    workers: &[u64],
) -> Vec<Batch<'a>> {
    let shape_of = |slot: &u32| shapes[*slot as usize];
    wave.sort_by_key(shape_of);
    let costed = |group: &'a [u32]| {
        // Blocks of one shape and wave have heads of as many cells, so one stands for all.
        let (slot, shape) = (group[group.len() / 2], shape_of(&group[0]));
        let mut head = vec![0; job.rows() - shape.tail as usize];
        job.ranker.unrank(slots.ranks(slot as usize).start, &mut head);
        (group, block_cost(job, &head, shape))
    };
    let groups: Vec<(&[u32], BlockCost)> =
        wave.chunk_by(|a, b| shape_of(a) == shape_of(b)).map(costed).collect();

    // Full batches are the cheapest, but none should take more than a thread's share.
    let nanos = |cost: &BlockCost, blocks: usize| cost.batch + cost.each * blocks as f64;
    let total: f64 = groups.iter().map(|(group, cost)| nanos(cost, group.len())).sum();
    let share = total / workers.iter().sum::<u64>() as f64;
    let mut batches = Vec::new();
    for (group, cost) in groups {
        let most = ((share.max(2.0 * cost.batch) / cost.each) as usize).clamp(1, lanes(job));
        for slots in group.chunks(group.len().div_ceil(group.len().div_ceil(most))) {
            let shape = shape_of(&slots[0]);
            let ranks = (shape.size(job.ranker) * slots.len()) as u64;
            batches.push(Batch {
                shape,
                slots,
                ranks,
                process: 0,
                nanos: nanos(&cost, slots.len()) as u64,
            });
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
    let (plan, slots) = Plan::new(&job, limit);
    let load = |mut wave: Vec<u32>| {
        let blocks = wave.len() as u64;
        let (mut busy, mut ranks, mut pulled_ranks, mut pulled_runs) =
            (vec![0.0; cores], 0, 0.0, 0.0);
        for batch in cut(&job, &plan.shapes, &slots, &mut wave, &vec![1; cores]) {
            let mut head = vec![0; job.rows() - batch.shape.tail as usize];
            job.ranker.unrank(slots.ranks(batch.slots[0] as usize).start, &mut head);
            let (cost, count) = (block_cost(&job, &head, batch.shape), batch.slots.len() as f64);
            pulled_ranks += cost.pulled_ranks * count;
            pulled_runs += cost.pulled_runs * count;
            busy[batch.process] += batch.nanos as f64 / 1e9;
            ranks += batch.ranks;
        }
        let (seconds, longest_seconds) = (busy.iter().sum(), busy.into_iter().fold(0.0, f64::max));
        WaveLoad { blocks, ranks, pulled_ranks, pulled_runs, seconds, longest_seconds }
    };
    plan.waves.into_iter().map(load).collect()
}

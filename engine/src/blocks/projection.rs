//! The rounds of a run that is only planned, for projecting it on a cluster.

use chomptb_reader::raw::Ranker;
use chomptb_reader::{BoxSize, Kind, Rules};
use rangemap::RangeSet;

use super::cost::Model;
use super::grid::Grid;
use super::plan::plan;
use super::rounds::{Rounds, Share};
use crate::cost::{Method, Resources};
use crate::job::Job;

/// The estimated work of one round.
#[derive(Clone, Copy, Debug)]
pub struct RoundLoad {
    /// The time of all its sections on one core.
    pub seconds: f64,
    /// The time of its busiest process, on all its threads.
    pub longest_seconds: f64,
    /// The most diagrams that a process solves.
    pub solved: u64,
    /// The most diagrams that a process reads back, if it keeps only the last round's.
    pub read: u64,
}

/// The rounds of an outcome run in blocks, shared as these processes would share them.
pub fn round_loads(size: BoxSize, processes: usize, threads: usize, memory: u64) -> Vec<RoundLoad> {
    let ranker = Ranker::new(size);
    let job = Job { rules: &Rules::Standard, kind: Kind::Outcome, ranker: &ranker };
    let resources = Resources {
        threads,
        processes,
        memory: memory as f64,
        writing: 0.8,
        resumable: true,
        method: None,
        overrides: None,
    };
    let plan = plan(&job, resources, f64::MAX);
    let Method::Blocks(limit) = plan.method else { return Vec::new() };
    let grid = Grid::new(&ranker, plan.section_limit, limit);
    let model = Model::new(&job, limit, size.count());
    let mut held = vec![RangeSet::new(); processes];
    let rounds = Rounds::new(&grid, &model, &plan, vec![threads; processes]);
    let load = |shares: Vec<Share>| {
        let mut load = RoundLoad { seconds: 0.0, longest_seconds: 0.0, solved: 0, read: 0 };
        for (share, held) in shares.into_iter().zip(&mut held) {
            let solved = share.sections.iter().map(|&at| grid.sections()[at].shape.size(&ranker));
            let solved: u64 = solved.sum();
            let new = share.needs.iter().flat_map(|run| held.gaps(run));
            load.read = load.read.max(new.map(|run| run.end - run.start).sum::<u64>() - solved);
            load.solved = load.solved.max(solved);
            load.seconds += share.seconds;
            load.longest_seconds = load.longest_seconds.max(share.seconds / threads as f64);
            *held = share.needs;
        }
        load
    };
    rounds.map(load).collect()
}

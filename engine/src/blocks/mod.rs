//! The method of blocks, for any outline and any game.
//!
//! A **block** is the diagrams that share their first rows, the **head**, and differ in the rest,
//! the **tail**. It first **pulls** the values that bites in its head lead to, from finished
//! blocks. Then it is solved alone. A **section** is a larger group of the same sort, and a round
//! is some sections that are solved in memory.

mod cache;
mod cost;
mod fillers;
mod followers;
mod grid;
mod grundy;
#[cfg(target_arch = "x86_64")]
mod grundy_avx2;
mod kernel;
mod leaf;
mod length;
mod listed;
mod moves;
mod outcome;
mod outline_leaf;
mod plan;
mod projection;
mod pull;
mod queue;
mod recursion;
mod rounds;
mod stepwise;

use std::ops::Range;

use cache::BlockCache;
use chomptb_reader::raw::Ranker;
use cost::Model;
use grid::Grid;
use kernel::{Approach, BlockSolver, Finished};
use length::Lengths;
use outcome::Outcomes;
pub use plan::plan;
pub use projection::{RoundLoad, round_loads};
use queue::Queue;
use rangemap::RangeSet;
use rayon::prelude::*;
use rounds::{Rounds, Share};
use stepwise::Stepwise;

use crate::cost::Plan;
use crate::drive::{Context, Producer, Sink, drive};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Best, Greatest, Kernel, Run, Set};

pub fn solve(
    job: &Job<Ranker>,
    plan: &Plan,
    block_limit: u64,
    sink: &mut dyn Sink,
    cx: &Context,
) -> Result<()> {
    let grid = Grid::new(job.ranker, plan.section_limit, block_limit);
    let model = Model::new(job, block_limit, job.ranker.count());
    let threads = cx.pool.current_num_threads();
    let mut rounds = Rounds::new(&grid, &model, plan, cx.team.exchange(threads)?);
    rounds.resume(sink);
    let mut producer = Blocks {
        model: &model,
        plan,
        next: rounds.next().map(|mut shares| shares.swap_remove(cx.team.index())),
        rounds,
        round: 0,
        solvers: (0..threads).map(|_| solver(job, &model)).collect(),
        cache: BlockCache::new(&grid, &model),
    };
    drive(&mut producer, sink, cx)
}

fn solver<'a>(job: &'a Job<Ranker>, model: &Model) -> Box<dyn BlockSolver + 'a> {
    match Approach::of(job) {
        Approach::Bites(Kernel::Outcomes) => Box::new(Outcomes::new(job, model.largest_block())),
        Approach::Bites(Kernel::Grundy) => Box::new(grundy::Grundies::new(job)),
        Approach::Bites(Kernel::Lengths) => Box::new(Lengths::new(job, model.length_lanes())),
        Approach::WithDeletions(Kernel::Outcomes) => Box::new(Stepwise::<u16>::new(job)),
        Approach::WithDeletions(Kernel::Grundy) => Box::new(Stepwise::<Set<2>>::new(job)),
        Approach::WithDeletions(Kernel::Lengths) => Box::new(Stepwise::<Best>::new(job)),
        Approach::Weighted => Box::new(Stepwise::<Greatest>::new(job)),
        Approach::Listed => Box::new(listed::Listed::new(job)),
    }
}

struct Blocks<'a> {
    model: &'a Model<'a>,
    plan: &'a Plan,
    rounds: Rounds<'a>,
    /// This process's share of the coming round, which is known a round ahead.
    next: Option<Share>,
    /// The number of the current round, from 1.
    round: u32,
    /// One for each thread.
    solvers: Vec<Box<dyn BlockSolver + 'a>>,
    cache: BlockCache<'a>,
}

impl Producer for Blocks<'_> {
    fn next_round(&mut self, sink: &dyn Sink, cx: &Context) -> Result<Option<Vec<&Run>>> {
        let Some(share) = self.next.take() else { return Ok(None) };
        self.next = self.rounds.next().map(|mut shares| shares.swap_remove(cx.team.index()));
        self.round += 1;
        let next_needs = self.next.as_ref().map(|next| next.needs.clone()).unwrap_or_default();
        let absent = self.make_room(&share, &next_needs);

        let cache = &self.cache;
        let solvers = &mut self.solvers;
        let source = sink.source()?;
        let monitor = cx.monitor;
        cx.pool.install(|| cache.load(&absent, source, monitor))?;
        let upcoming = cache.absent(&next_needs);
        let lanes = solvers[0].lanes();
        let queue = cx.pool.install(|| Queue::new(cache.grid, &share.sections, lanes));
        let work = |solver: &mut Box<dyn BlockSolver>| {
            queue.work(|blocks| {
                monitor.check()?;
                solver.solve(blocks, Finished { cache, source, monitor })
            })
        };
        // This thread would only wait, so it has the disk fetch the next round's sources.
        let mut solved = Ok(());
        cx.pool.in_place_scope(|scope| {
            scope.spawn(|_| solved = solvers.par_iter_mut().with_max_len(1).try_for_each(work));
            let wanted = upcoming.into_iter().take_while(|_| monitor.check().is_ok());
            wanted.for_each(|places| source.fetch_ahead(places));
        });
        solved.map(|()| Some(cache.runs(&share.sections)))
    }
}

impl Blocks<'_> {
    /// Evicts enough blocks for a share to fit, and gives the ranks that it must read back.
    fn make_room(&mut self, share: &Share, next_needs: &RangeSet<u64>) -> Vec<Range<u64>> {
        // Evict old blocks first, then the next round's, never this round's.
        let this_round = 2 * self.round;
        self.cache.mark(next_needs, this_round - 1);
        self.cache.mark(&share.needs, this_round);
        let mut sources = share.needs.clone();
        let mut new_bytes = 0.0;
        for &section in &share.sections {
            let ranks = self.cache.grid.sections()[section].ranks(self.cache.grid.ranker);
            new_bytes += (1.0 + self.plan.writing) * self.model.run_bytes(ranks.clone());
            sources.remove(ranks);
        }
        let absent = self.cache.absent(&sources);
        new_bytes += absent.iter().map(|ranks| self.model.run_bytes(ranks.clone())).sum::<f64>();
        self.cache.shrink(self.plan.cache_bytes.saturating_sub(new_bytes as u64), this_round);
        absent
    }
}

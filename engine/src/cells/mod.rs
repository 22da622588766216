//! The method for all diagrams of at most so many cells, a **layer** of equally many at a time.
//!
//! Every move takes cells away, so a layer depends only on those before it, and its places can be
//! solved in any order. A round is one section of a layer, cut into blocks as a box is.

mod blocks;
mod cache;
mod cost;
mod layout;
mod listed;
mod marks;
mod numbers;
mod pull;
mod section;
mod tails;
mod winning;

use chomptb_reader::raw::{CellRanker, FILLER};
pub use cost::plan;
use listed::Listed;
use marks::Marker;
use section::{BlockSolver, SectionSolver};
use tails::Summaries;
pub use winning::winning_moves;

use crate::cost::Plan;
use crate::drive::{Context, Producer, Sink, drive};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Best, Form, Kernel, Run, Set};

/// The most cells for Grundy values and lengths. Neither passes the cells, so both fit a byte.
pub const MAX_VALUE_CELLS: u64 = 255;

pub fn solve(job: &Job<CellRanker>, plan: &Plan, sink: &mut dyn Sink, cx: &Context) -> Result<()> {
    if job.rule().form == Form::Scores {
        let reason = format!("{} has no tables by cells; give a box", job.kind);
        return Err(chomptb_reader::Error::argument(reason).into());
    }
    let ranker = job.ranker;
    let new_solver = || -> Box<dyn BlockSolver> {
        match job.standard_kernel() {
            Some(Kernel::Outcomes) => Box::new(Marker::<u64>(Summaries::new(ranker))),
            Some(Kernel::Grundy) if ranker.cells() <= 128 => {
                Box::new(Summaries::<Set<2>>::new(ranker))
            }
            Some(Kernel::Grundy) => Box::new(Summaries::<Set<4>>::new(ranker)),
            Some(Kernel::Lengths) => Box::new(Summaries::<Best>::new(ranker)),
            None => Box::new(Listed(job)),
        }
    };
    let threads = cx.pool.current_num_threads();
    let solver = SectionSolver::new(ranker, threads, plan.cache_bytes, &new_solver);
    drive(&mut Layers { job, plan, solver, runs: Vec::new() }, sink, cx)
}

struct Layers<'a> {
    job: &'a Job<'a, CellRanker>,
    plan: &'a Plan,
    solver: SectionSolver<'a>,
    runs: Vec<Run>,
}

impl Producer for Layers<'_> {
    /// Each process takes a section of the first places that the sink lacks.
    fn next_round(&mut self, sink: &dyn Sink, cx: &Context) -> Result<Option<Vec<&Run>>> {
        let Self { job, plan, solver, runs } = self;
        runs.clear();
        let Some(gap) = sink.missing(0..job.ranker.count()).into_iter().next() else {
            return Ok(None);
        };
        if gap.start == 0 {
            // The empty diagram has no move, unless it is no position at all.
            let value = job.rules.check(&[]).map_or(FILLER, |()| (job.rule().value)(&[]));
            runs.extend(cx.team.leads().then(|| Run::of_numbers(job.rule().form, 0, &[value])));
            return Ok(Some(runs.iter().collect()));
        }
        let end = gap.end.min(job.ranker.layer(job.ranker.cells_at(gap.start)).end);
        let process = cx.team.index() as u64;
        let processes = cx.team.size() as u64;
        // Equal sections leave no short one at the end, which would fill its lanes badly.
        let rounds = (end - gap.start).div_ceil(plan.section_limit * processes);
        let size = (end - gap.start).div_ceil(rounds * processes);
        let start = |process: u64| end.min(gap.start + process * size);
        let section = start(process)..start(process + 1);
        let mut blocks = blocks::meeting(job.ranker, section, cost::block_limit(job, plan, size));
        // A block that crosses into this section belongs to the process before.
        blocks.retain(|block| process == 0 || block.start >= start(process));

        let source = sink.source()?;
        let monitor = cx.monitor;
        let read = |places| source.read_one(places);
        *runs = cx.pool.install(|| solver.solve(&blocks, &read, monitor))?;
        Ok(Some(runs.iter().collect()))
    }
}

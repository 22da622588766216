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

use std::ops::Range;

use cache::{ChunkLosses, ChunkNumbers};
use chomptb_reader::raw::{CellRanker, FILLER};
pub use cost::plan;
use listed::Listed;
use marks::Marker;
use numbers::NumberSolver;
use section::{BlockSolver, SectionSolver};
pub use winning::winning_moves;

use crate::cost::Plan;
use crate::drive::{Context, Producer, Sink, drive};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Best, Form, Kernel, Run, Set};

/// The most cells for Grundy values and lengths. Neither passes the cells, so both fit a byte.
pub const MAX_VALUE_CELLS: u64 = 255;

pub fn solve(job: &Job<CellRanker>, plan: &Plan, sink: &mut dyn Sink, cx: &Context) -> Result<()> {
    let ranker = job.ranker;
    let mut producer = match (job.standard_kernel(), job.rule().form) {
        (Some(Kernel::Outcomes), _) => producer(job, plan, cx, || Marker::<u64>::new(ranker)),
        (Some(Kernel::Grundy), _) if ranker.cells() <= 128 => {
            producer(job, plan, cx, || NumberSolver::<Set<2>>::new(ranker))
        }
        (Some(Kernel::Grundy), _) => {
            producer(job, plan, cx, || NumberSolver::<Set<4>>::new(ranker))
        }
        (Some(Kernel::Lengths), _) => producer(job, plan, cx, || NumberSolver::<Best>::new(ranker)),
        (None, Form::Losses) => producer(job, plan, cx, || Listed::<ChunkLosses>::new(job)),
        (None, Form::Counts) => producer(job, plan, cx, || Listed::<ChunkNumbers>::new(job)),
        (None, Form::Scores) => {
            let reason = format!("{} has no tables by cells; give a box", job.kind);
            return Err(chomptb_reader::Error::argument(reason).into());
        }
    };
    drive(&mut *producer, sink, cx)
}

fn producer<'a, S: BlockSolver + 'a>(
    job: &'a Job<CellRanker>,
    plan: &'a Plan,
    cx: &Context,
    new_solver: impl Fn() -> S,
) -> Box<dyn Producer + 'a> {
    let solvers = (0..cx.pool.current_num_threads()).map(|_| new_solver()).collect();
    let solver = SectionSolver::new(job.ranker, solvers, plan.cache_bytes);
    Box::new(Layers { job, plan, solver, runs: Vec::new() })
}

struct Layers<'a, S: BlockSolver> {
    job: &'a Job<'a, CellRanker>,
    plan: &'a Plan,
    solver: SectionSolver<'a, S>,
    runs: Vec<Run>,
}

impl<S: BlockSolver> Producer for Layers<'_, S> {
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
        let (process, processes) = (cx.team.index() as u64, cx.team.size() as u64);
        // Equal sections leave no short one at the end, which would fill its lanes badly.
        let rounds = (end - gap.start).div_ceil(plan.section_limit * processes);
        let size = (end - gap.start).div_ceil(rounds * processes);
        let start = |process: u64| end.min(gap.start + process * size);
        let section = start(process)..start(process + 1);
        let mut blocks = blocks::meeting(job.ranker, section, cost::block_limit(job, plan, size));
        // A block that crosses into this section belongs to the process before.
        blocks.retain(|block| process == 0 || block.start >= start(process));

        let (source, monitor) = (sink.source()?, cx.monitor);
        let read = |places: Range<u64>| source.read_one(places);
        *runs = cx.pool.install(|| solver.solve(&blocks, &read, monitor))?;
        Ok(Some(runs.iter().collect()))
    }
}

//! Streaming, for standard Chomp in thin boxes: the recursion from the first row down, so that no
//! finished value is ever read back.
//!
//! Each row has a **carry**, the summary of the bites in that row for each way to fill the rows
//! below it; `docs/method.md` has an example. A **layer** is the diagrams with one length of first
//! row, and a round is some layers.

mod bands;
mod carry;
mod cost;
mod numbers;
mod outcome;
mod triangles;

use bands::Stream;
use carry::{CarryLayout, Leaf};
use chomptb_reader::raw::Ranker;
use numbers::{Grundies, Lengths, Lines};

use crate::cost::{Plan, Resources};
use crate::drive::{Context, Producer, Sink, drive};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Kernel, Run};

/// Evaluates `$work` with `$layout` as the layout of the job's carries, whose type depends on it.
macro_rules! with_layout {
    ($job:expr, $kernel:expr, |$layout:ident| $work:expr) => {
        match $kernel {
            // A triangle of three rows would be a whole layer, and leave threads no slices to
            // share.
            Kernel::Outcomes if $job.rows() > 3 => {
                let $layout = CarryLayout::new($job, triangles::Triangles);
                $work
            }
            Kernel::Outcomes => {
                let $layout = CarryLayout::new($job, outcome::Outcomes);
                $work
            }
            Kernel::Grundy => {
                let $layout = CarryLayout::new($job, Lines(Grundies::new($job)));
                $work
            }
            Kernel::Lengths => {
                let $layout = CarryLayout::new($job, Lines(Lengths));
                $work
            }
        }
    };
}

/// The plan for streaming a job, if it can be streamed.
pub fn plan(job: &Job<Ranker>, resources: Resources) -> Option<Plan> {
    let kernel = job.standard_kernel().filter(|_| job.rows() >= 2 && job.is_box())?;
    Some(cost::plan(job, kernel, resources, with_layout!(job, kernel, |layout| layout.bytes())))
}

pub fn solve(job: &Job<Ranker>, plan: &Plan, sink: &mut dyn Sink, cx: &Context) -> Result<()> {
    let kernel = job.standard_kernel().expect("only such a job is given a plan to stream");
    let Some(gap) = sink.missing(0..job.ranker.count()).into_iter().next() else { return Ok(()) };
    let first = job.ranker.length_at(job.rows(), gap.start, None);
    // The carry lives in the leading process alone, and the others only join in writing.
    let threads = cx.team.exchange(cx.pool.current_num_threads())?[0];
    with_layout!(job, kernel, |layout| {
        let stream = Stream::new(job, layout, threads, cx.monitor);
        cx.team.follow(|| {
            let source = (first > 0).then(|| sink.source()).transpose()?;
            cx.pool.install(|| source.map_or(Ok(()), |source| stream.rebuild(first, source)))
        })?;
        drive(&mut Layers { job, plan, stream, first, threads, runs: Vec::new() }, sink, cx)
    })
}

struct Layers<'a, L: Leaf> {
    job: &'a Job<'a, Ranker>,
    plan: &'a Plan,
    stream: Stream<'a, L>,
    /// The first layer of the next round.
    first: usize,
    threads: usize,
    runs: Vec<Run>,
}

impl<L: Leaf> Producer for Layers<'_, L> {
    fn next_round(&mut self, _: &dyn Sink, cx: &Context) -> Result<Option<Vec<&Run>>> {
        self.runs.clear();
        if self.first > self.job.cols() {
            return Ok(None);
        }
        let slice_bytes = self.stream.layout.bytes().1;
        let (end, band) = cost::round(self.job, self.plan, slice_bytes, self.first, self.threads);
        if cx.team.leads() {
            self.runs = self.stream.solve(self.first..end, band, cx.pool)?;
        }
        self.first = end;
        Ok(Some(self.runs.iter().collect()))
    }
}

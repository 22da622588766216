//! Choosing a method, and running it. No choice here changes a value.

use chomptb_reader::raw::Ranker;

use crate::cost::{Method, Plan, ROUND_SECONDS, Resources};
use crate::drive::{Context, Sink};
use crate::error::Result;
use crate::job::{Job, Space};
use crate::{blocks, cells, stream};

impl Plan {
    /// The quickest plan that fits the memory, or else the one that needs least.
    pub fn new(job: &Job, resources: Resources) -> Self {
        match job.ranker {
            Space::Outline(ranker) => for_outline(&job.with_ranker(ranker), resources),
            Space::Cells(ranker) => cells::plan(&job.with_ranker(ranker), resources),
        }
    }
}

fn for_outline(job: &Job<Ranker>, resources: Resources) -> Plan {
    let stream = stream::plan(job, resources).filter(|stream| match resources.method {
        Some(method) => method == Method::Stream,
        // A stream cannot save part of a layer, so a kill could lose too much of a large one.
        None => !resources.resumable || stream.round_seconds <= 3.0 * ROUND_SECONDS,
    });
    let Some(stream) = stream else { return blocks::plan(job, resources, f64::MAX) };
    if resources.method.is_some() {
        return stream;
    }
    let excess = |plan: &Plan| (plan.memory - resources.memory).max(0.0);
    let rival_seconds = if excess(&stream) > 0.0 { f64::MAX } else { stream.seconds };
    let blocks = blocks::plan(job, resources, rival_seconds);
    // A large carry is slower than the model knows, so it must win clearly to be worth its memory.
    let margin = if stream.memory > 2.0 * blocks.memory { 1.3 } else { 1.0 };
    let streams = (excess(&stream), margin * stream.seconds) < (excess(&blocks), blocks.seconds);
    if streams { stream } else { blocks }
}

/// Gives the sink every value of the job that it lacks. The monitor counts places.
pub fn solve(job: &Job, plan: &Plan, sink: &mut dyn Sink, cx: &Context) -> Result<()> {
    match (job.ranker, plan.method) {
        (Space::Outline(ranker), Method::Blocks(limit)) => {
            blocks::solve(&job.with_ranker(ranker), plan, limit, sink, cx)
        }
        (Space::Outline(ranker), Method::Stream) => {
            stream::solve(&job.with_ranker(ranker), plan, sink, cx)
        }
        (Space::Cells(ranker), _) => cells::solve(&job.with_ranker(ranker), plan, sink, cx),
    }
}

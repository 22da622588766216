//! The one loop that runs a job: a producer makes a **round** of values, and a sink keeps them.
//!
//! A diagram's **place** is its index in the table, and a [`Run`] has the values of consecutive
//! places.

use std::ops::Range;

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::team::Team;
use crate::values::Run;

/// Who does the work: the processes, this process's threads, and what they report to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub team: &'a dyn Team,
    pub pool: &'a ThreadPool,
    pub monitor: &'a Monitor<'a>,
}

/// Finished values that can be read.
pub trait Source: Sync {
    /// Gives a run for each range `cuts[i]..cuts[i + 1]`. All those places must be finished.
    fn read(&self, cuts: &[u64]) -> Result<Vec<Run>>;

    /// Hints that some finished places will be read soon. It may wait for a disk.
    fn fetch_ahead(&self, _places: Range<u64>) {}

    /// The run of some finished places.
    fn read_one(&self, places: Range<u64>) -> Result<Run> {
        Ok(self.read(&[places.start, places.end])?.swap_remove(0))
    }
}

/// Where finished values go.
pub trait Sink {
    /// The ranges among `places` that it does not have yet, in order.
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>>;

    /// Takes runs, which are in order of place, and skips the places that it has already.
    ///
    /// Every process of a team calls it at once, with its own runs or with none. Afterwards each
    /// can read what any of them wrote.
    fn write(&mut self, runs: &[&Run], cx: &Context) -> Result<()>;

    /// What has been written. Only the streaming method, when it is not resuming, never reads back.
    fn source(&self) -> Result<&dyn Source> {
        Err(Error::WriteOnly)
    }

    /// How many of the first `count` places it has.
    fn held(&self, count: u64) -> u64 {
        count - self.missing(0..count).iter().map(|gap| gap.end - gap.start).sum::<u64>()
    }
}

/// Makes the values that a sink lacks, a few seconds' work at a time.
pub(crate) trait Producer {
    /// This process's runs of the next round, in order of place, or `None` once the job is done.
    /// All processes of a team must have equally many rounds.
    fn next_round(&mut self, sink: &dyn Sink, cx: &Context) -> Result<Option<Vec<&Run>>>;
}

pub(crate) fn drive(producer: &mut dyn Producer, sink: &mut dyn Sink, cx: &Context) -> Result<()> {
    loop {
        cx.monitor.reach(sink.held(cx.monitor.total()));
        // If one process fails, all must stop before the write, where they wait for each other.
        match cx.team.agree(producer.next_round(sink, cx))? {
            Some(runs) => sink.write(&runs, cx)?,
            None => return Ok(()),
        }
    }
}

/// Gives a sink values that need no solving, such as those of a smaller table. It reports no
/// progress, as the sink may number its places differently from the job.
///
/// `ranges` are cut into tasks of `task_len` places, and `read` gives the runs of one task.
pub fn copy(
    ranges: Vec<Range<u64>>,
    task_len: u64,
    read: &(dyn Fn(Range<u64>) -> Result<Vec<Run>> + Sync),
    sink: &mut dyn Sink,
    cx: &Context,
) -> Result<()> {
    let cut = |Range { start, end }: Range<u64>| {
        let firsts = (0..).map(move |task| start + task * task_len);
        let firsts = firsts.take_while(move |&first| first < end);
        firsts.map(move |first| first..end.min(first + task_len))
    };
    let tasks = &mut ranges.into_iter().flat_map(cut);
    let cx = Context { monitor: &cx.monitor.silent(), ..*cx };
    drive(&mut Copier { tasks, read, runs: Vec::new() }, sink, &cx)
}

struct Copier<'a> {
    tasks: &'a mut dyn Iterator<Item = Range<u64>>,
    read: &'a (dyn Fn(Range<u64>) -> Result<Vec<Run>> + Sync),
    runs: Vec<Run>,
}

impl Producer for Copier<'_> {
    fn next_round(&mut self, _: &dyn Sink, cx: &Context) -> Result<Option<Vec<&Run>>> {
        /// The tasks that each process does in a round.
        const TASKS: usize = 64;
        self.runs.clear();
        let round: Vec<Range<u64>> = self.tasks.take(TASKS * cx.team.size()).collect();
        if round.is_empty() {
            return Ok(None);
        }
        let own = round.chunks(TASKS).nth(cx.team.index()).unwrap_or_default();
        let read = self.read;
        let monitor = cx.monitor;
        let task = |places: &Range<u64>| monitor.check().and_then(|()| read(places.clone()));
        let runs: Vec<Vec<Run>> =
            cx.pool.install(|| own.par_iter().map(task).collect::<Result<_>>())?;
        self.runs.extend(runs.into_iter().flatten());
        self.runs.sort_unstable_by_key(|run| run.places.start);
        Ok(Some(self.runs.iter().collect()))
    }
}

//! Choosing the sections that each process solves next.
//!
//! In a **round**, each process solves some sections in memory, and then all write. A section's
//! **predecessors** are those whose heads have one cell fewer. It can join a process's **share** if
//! each of them is finished or in that share. Every process makes the same choice, so they need not
//! talk.

use std::ops::Range;

use rangemap::RangeSet;

use super::cost::Model;
use super::grid::{Grid, Part};
use crate::cost::Plan;
use crate::drive::Sink;

/// One process's part of a round.
#[derive(Clone, Default)]
pub struct Share {
    /// In rank order.
    pub sections: Vec<usize>,
    /// The ranks that must be in memory meanwhile: the sections', and those that they pull from.
    pub needs: RangeSet<u64>,
    /// Estimates of the memory of `needs`, and of the work on one core.
    pub bytes: f64,
    pub seconds: f64,
}

/// What becomes of a section whose predecessors are all finished.
#[derive(Clone, Copy)]
enum Assignment {
    /// It goes to the first process with room. Neighbours stay together, and share their sources.
    Packed,
    /// It goes to the idlest process, which keeps more of them busy when few sections are ready.
    Spread,
}

pub struct Rounds<'a> {
    grid: &'a Grid<'a>,
    model: &'a Model<'a>,
    plan: &'a Plan,
    /// Each process's number of threads.
    threads: Vec<usize>,
    /// Whether each section is in an earlier round, and so is finished before the next begins.
    scheduled: Vec<bool>,
    /// The sections before this one are all scheduled.
    first_unscheduled: usize,
    predecessors: Vec<Box<[u32]>>,
    /// Each section's work on one core.
    seconds: Vec<f32>,
    /// The most seconds that a team's next round may take.
    time_limit: f64,
}

impl<'a> Rounds<'a> {
    pub fn new(grid: &'a Grid, model: &'a Model, plan: &'a Plan, threads: Vec<usize>) -> Self {
        let sections = grid.sections();
        let predecessors = |section: &Part| {
            section.predecessors(grid.ranker).map(|rank| grid.section_of(rank) as u32).collect()
        };
        Self {
            grid,
            model,
            plan,
            threads,
            scheduled: vec![false; sections.len()],
            first_unscheduled: 0,
            time_limit: plan.round_seconds / 4.0,
            predecessors: sections.iter().map(predecessors).collect(),
            seconds: sections.iter().map(|&section| model.seconds(section) as f32).collect(),
        }
    }

    /// Leaves out what a sink has. A section is solved again if one that it depends on is missing,
    /// because a finished section must imply that all below it are finished.
    pub fn resume(&mut self, sink: &dyn Sink) {
        for (at, section) in self.grid.sections().iter().enumerate() {
            self.scheduled[at] = sink.missing(section.ranks(self.grid.ranker)).is_empty()
                && self.predecessors[at].iter().all(|&before| self.scheduled[before as usize]);
        }
    }

    /// Fills each process's share in rank order, as far as `seconds` on its threads and its memory.
    fn assign(&self, seconds: f64, assignment: Assignment) -> Vec<Share> {
        let mut shares = vec![Share::default(); self.threads.len()];
        let mut with_room: Vec<usize> = (0..shares.len()).collect();
        let mut owners = vec![None; self.scheduled.len() - self.first_unscheduled];
        for section in
            (self.first_unscheduled..self.scheduled.len()).filter(|&at| !self.scheduled[at])
        {
            let unfinished = self.predecessors[section].iter().map(|&before| before as usize);
            let mut waits_for = unfinished
                .filter(|&before| !self.scheduled[before])
                .map(|before| owners[before - self.first_unscheduled]);
            let process = match (waits_for.next(), assignment) {
                (None, Assignment::Packed) => with_room[0],
                (None, Assignment::Spread) => {
                    let busy = |&process: &usize| (1e9 * self.busy(&shares, process)) as u64;
                    with_room.iter().copied().min_by_key(busy).unwrap_or(0)
                }
                (Some(Some(owner)), _)
                    if with_room.contains(&owner)
                        && waits_for.all(|other| other == Some(owner)) =>
                {
                    owner
                }
                _ => continue,
            };
            let added = self.add(section, &mut shares[process]);
            if added {
                owners[section - self.first_unscheduled] = Some(process);
            }
            if !added || self.busy(&shares, process) >= seconds {
                with_room.retain(|&other| other != process);
            }
            if with_room.is_empty() {
                break;
            }
        }
        shares
    }

    fn busy(&self, shares: &[Share], process: usize) -> f64 {
        shares[process].seconds / self.threads[process] as f64
    }

    /// Adds a section to a share, unless that has others and would outgrow its memory.
    fn add(&self, section: usize, share: &mut Share) -> bool {
        let grid = self.grid;
        let part = self.grid.sections()[section];
        let mut runs = vec![part.ranks(grid.ranker)];
        part.for_each_bite(grid.ranker, |_, keep, first| {
            let len =
                grid.ranker.size(part.shape.tail as usize, part.shape.bound.min(keep) as usize);
            runs.push(grid.whole_blocks(first..first + len));
        });
        let runs: RangeSet<u64> = runs.into_iter().collect();
        let new: Vec<Range<u64>> = runs.iter().flat_map(|run| share.needs.gaps(run)).collect();
        // The section's own values take extra memory while the sink encodes them.
        let bytes = new.iter().map(|run| self.model.run_bytes(run.clone())).sum::<f64>()
            + self.plan.writing * self.model.run_bytes(part.ranks(grid.ranker));
        if share.bytes + bytes > self.plan.cache_bytes as f64 && !share.sections.is_empty() {
            return false;
        }
        share.sections.push(section);
        share.needs.extend(new);
        share.bytes += bytes;
        share.seconds += f64::from(self.seconds[section]);
        true
    }

    fn longest_of(&self, shares: &[Share]) -> f64 {
        (0..shares.len()).map(|process| self.busy(shares, process)).fold(0.0, f64::max)
    }

    /// Whether the processes are busy for most of a round, which is taken as 70% of it.
    fn is_even(&self, shares: &[Share]) -> bool {
        let busy: f64 = (0..shares.len()).map(|process| self.busy(shares, process)).sum();
        busy > 0.7 * self.longest_of(shares) * shares.len() as f64
    }

    /// The work that a round gets done in a second. A small share has fewer blocks to solve side by
    /// side, and the time that this loses is taken to grow as the square root of its length.
    fn pace(&self, shares: &[Share]) -> f64 {
        let longest = self.longest_of(shares);
        let overhead = 0.25 * (longest * self.plan.round_seconds).sqrt();
        shares.iter().map(|share| share.seconds).sum::<f64>() / (longest + overhead)
    }
}

impl Iterator for Rounds<'_> {
    /// Each process's share of the next round.
    type Item = Vec<Share>;

    fn next(&mut self) -> Option<Vec<Share>> {
        self.first_unscheduled +=
            self.scheduled[self.first_unscheduled..].iter().position(|&done| !done)?;
        let best = if self.threads.len() == 1 {
            self.assign(self.plan.round_seconds, Assignment::Packed)
        } else {
            // Where few sections are free, shorter rounds leave fewer processes idle. One that
            // leaves many idle anyway should be as short as can be, as it frees more for the next.
            let choices = (0..4).flat_map(|halvings| {
                let seconds = self.time_limit / f64::from(1 << halvings);
                [Assignment::Packed, Assignment::Spread]
                    .map(|assignment| (halvings, self.assign(seconds, assignment)))
            });
            let choices =
                choices.filter(|(halvings, shares)| *halvings == 3 || self.is_even(shares));
            choices
                .map(|(_, shares)| shares)
                .max_by(|a, b| self.pace(a).total_cmp(&self.pace(b)))?
        };
        self.time_limit = self.plan.round_seconds.min(2.0 * self.time_limit);
        best.iter().flat_map(|share| &share.sections).for_each(|&at| self.scheduled[at] = true);
        Some(best)
    }
}

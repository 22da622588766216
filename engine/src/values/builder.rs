//! Joining runs and pages, and cutting the result into other runs.

use std::ops::Range;

use chomptb_reader::Kind;

use super::losses::LossList;
use super::rule::{Form, Rule};
use super::run::{Run, RunData, overlapping};
use crate::vector::vectorised;

/// The values of consecutive places, in plain lists that can grow.
pub struct RunBuilder {
    pub places: Range<u64>,
    pub(crate) numbers: Numbers,
}

pub enum Numbers {
    /// The places of the P-positions.
    Losses(Vec<u64>),
    Counts(Vec<u16>),
    Scores(Vec<i64>),
}

impl RunBuilder {
    /// An empty builder that starts at a place.
    pub fn new(kind: Kind, first: u64) -> Self {
        let numbers = match Rule::of(kind).form {
            Form::Losses => Numbers::Losses(Vec::new()),
            Form::Counts => Numbers::Counts(Vec::new()),
            Form::Scores => Numbers::Scores(Vec::new()),
        };
        Self { places: first..first, numbers }
    }

    /// One run of the places that some runs have between them.
    pub fn copy(kind: Kind, runs: &[&Run], places: Range<u64>) -> Run {
        let mut builder = Self::new(kind, places.start);
        overlapping(runs, places.clone()).for_each(|(run, at)| builder.push_run(run, at));
        builder.run(places)
    }

    /// Empties it, to start at another place.
    pub(crate) fn restart(&mut self, first: u64) {
        self.places = first..first;
        match &mut self.numbers {
            Numbers::Losses(places) => places.clear(),
            Numbers::Counts(counts) => counts.clear(),
            Numbers::Scores(scores) => scores.clear(),
        }
    }

    /// Appends a run's values at some offsets, whose places follow on from the builder's.
    #[inline(always)]
    pub fn push_run(&mut self, run: &Run, offsets: Range<u64>) {
        self.places.end += offsets.end - offsets.start;
        let within = offsets.start as usize..offsets.end as usize;
        match (&mut self.numbers, &run.data) {
            (Numbers::Losses(out), RunData::Losses(_)) => {
                run.losses().for_each(offsets, |offset| out.push(run.places.start + offset));
            }
            (Numbers::Counts(out), RunData::Narrow(counts, _)) => {
                out.extend(counts[within].iter().map(|&count| u16::from(count)));
            }
            (Numbers::Counts(out), RunData::Wide(counts, _)) => out.extend(&counts[within]),
            (Numbers::Scores(out), RunData::Scores(scores)) => out.extend(&scores[within]),
            _ => unreachable!("a builder is given runs of its own kind"),
        }
    }

    /// The run of some of its places.
    pub fn run(&self, places: Range<u64>) -> Run {
        let offset = |place: u64| (place - self.places.start) as usize;
        let first = places.start;
        let within = offset(first)..offset(places.end);
        match &self.numbers {
            Numbers::Losses(all) => {
                let before = |end: u64| all.partition_point(|&place| place < end);
                let mut list = LossList::default();
                vectorised(
                    #[inline(always)]
                    || list.extend(&all[before(first)..before(places.end)], first),
                );
                Run::of_losses(places, &mut list)
            }
            Numbers::Counts(counts) => Run::of_counts(first, &counts[within]),
            Numbers::Scores(scores) => Run::of_scores(first, &scores[within]),
        }
    }

    /// A run from each of `cuts` to the next.
    pub fn runs(&self, cuts: &[u64]) -> Vec<Run> {
        cuts.windows(2).map(|pair| self.run(pair[0]..pair[1])).collect()
    }
}

//! A **run** is the values of consecutive places, in the form that is quickest to read.

use std::ops::Range;

use bytemuck::cast_slice;
use chomptb_reader::raw::prefetch;
use serde::{Deserialize, Serialize};

use super::losses::{LossList, Losses};
use super::rule::Form;
use crate::vector::vectorised;

/// The numbers that may be read past a run's last, so that vector loops need no ending.
pub const SLACK: usize = 32;

/// The values of some consecutive places. Journals hold runs, so the order of fields is fixed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub places: Range<u64>,
    pub data: RunData,
}

/// Grundy values and lengths are followed by 32 zeros, for vector loops.
#[derive(Clone, Serialize, Deserialize)]
pub enum RunData {
    /// Outcomes, which [`Run::losses`] reads.
    Losses(Box<[u32]>),
    /// Numbers below 256, and the largest of them.
    Narrow(Box<[u8]>, u16),
    /// Numbers, and the largest of them.
    Wide(Box<[u16]>, u16),
    Scores(Box<[i64]>),
}

impl Run {
    /// The outcomes of a run whose P-positions have these offsets. It empties the list.
    pub fn of_losses(places: Range<u64>, list: &mut LossList) -> Self {
        Self { data: RunData::Losses(list.take(places.end - places.start)), places }
    }

    /// The Grundy values or lengths of the places from `first`.
    pub fn of_counts(first: u64, counts: &[u16]) -> Self {
        let data = vectorised(
            #[inline(always)]
            || {
                let max = counts.iter().copied().fold(0, u16::max);
                if max > 255 {
                    RunData::Wide([counts, &[0; SLACK]].concat().into(), max)
                } else {
                    let mut bytes = Vec::with_capacity(counts.len() + SLACK);
                    bytes.extend(counts.iter().map(|&count| count as u8));
                    bytes.extend([0; SLACK]);
                    RunData::Narrow(bytes.into(), max)
                }
            },
        );
        Self { places: first..first + counts.len() as u64, data }
    }

    /// The scores of the places from `first`.
    pub fn of_scores(first: u64, scores: &[i64]) -> Self {
        Self { places: first..first + scores.len() as u64, data: RunData::Scores(scores.into()) }
    }

    /// The numbers of the places from `first`, as a table stores them.
    pub fn of_numbers(form: Form, first: u64, numbers: &[i64]) -> Self {
        match form {
            Form::Losses => {
                let mut list = LossList::default();
                (0..).zip(numbers).filter(|(_, n)| **n == 0).for_each(|(at, _)| list.push(at));
                Self::of_losses(first..first + numbers.len() as u64, &mut list)
            }
            Form::Counts => {
                let counts: Vec<u16> = numbers.iter().map(|&number| number as u16).collect();
                Self::of_counts(first, &counts)
            }
            Form::Scores => Self::of_scores(first, numbers),
        }
    }

    /// The same values at other places.
    pub fn moved(self, to: impl Fn(u64) -> u64) -> Self {
        Self { places: to(self.places.start)..to(self.places.end), ..self }
    }

    /// The number of places.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "no run is empty")]
    pub fn len(&self) -> u64 {
        self.places.end - self.places.start
    }

    /// The memory that it takes, with what the allocator adds.
    pub fn bytes(&self) -> u64 {
        16 + self.memory().len() as u64
    }

    #[inline(always)]
    fn memory(&self) -> &[u8] {
        match &self.data {
            RunData::Losses(words) => cast_slice(words),
            RunData::Narrow(counts, _) => counts,
            RunData::Wide(counts, _) => cast_slice(counts),
            RunData::Scores(scores) => cast_slice(scores),
        }
    }

    /// Starts fetching the beginning of the values.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..2).for_each(|line| prefetch(self.memory(), 64 * line));
    }

    /// The P-positions of a run of outcomes.
    #[inline(always)]
    pub fn losses(&self) -> Losses<'_> {
        let RunData::Losses(words) = &self.data else { unreachable!("it has outcomes") };
        Losses::new(words, self.len())
    }

    /// The largest value in a run of Grundy values or lengths.
    #[inline(always)]
    pub fn max_count(&self) -> u16 {
        match self.data {
            RunData::Narrow(_, max) | RunData::Wide(_, max) => max,
            _ => unreachable!("it has Grundy values or lengths"),
        }
    }

    /// Bounds on its numbers: none is below the first, or above the second.
    pub fn bounds(&self) -> (i64, i64) {
        match &self.data {
            RunData::Losses(_) => (0, 1),
            RunData::Narrow(_, max) | RunData::Wide(_, max) => (0, i64::from(*max)),
            RunData::Scores(scores) => bounds(scores),
        }
    }

    /// Replaces `out` by the numbers at some offsets.
    #[inline(always)]
    pub(crate) fn copy_numbers(&self, offsets: Range<u64>, out: &mut Vec<i64>) {
        let within = offsets.start as usize..offsets.end as usize;
        out.clear();
        match &self.data {
            RunData::Losses(_) => {
                out.resize(within.len(), 1);
                self.losses().for_each(offsets, |at| out[at as usize - within.start] = 0);
            }
            RunData::Narrow(counts, _) => out.extend(counts[within].iter().map(|&n| i64::from(n))),
            RunData::Wide(counts, _) => out.extend(counts[within].iter().map(|&n| i64::from(n))),
            RunData::Scores(scores) => out.extend(&scores[within]),
        }
    }

    /// The number at an offset; an outcome is 0 for P and 1 for N.
    #[inline(always)]
    pub fn get(&self, offset: u64) -> i64 {
        match &self.data {
            RunData::Losses(_) => (!self.losses().contains(offset)).into(),
            RunData::Narrow(counts, _) => counts[offset as usize].into(),
            RunData::Wide(counts, _) => counts[offset as usize].into(),
            RunData::Scores(scores) => scores[offset as usize],
        }
    }
}

/// The least and the greatest of some numbers and 0.
#[inline(always)]
pub fn bounds(numbers: &[i64]) -> (i64, i64) {
    numbers.iter().fold((0, 0), |(min, max), &number| (number.min(min), number.max(max)))
}

/// Cuts `places` into the runs that hold them, each with its offsets. The runs are in order.
#[inline(always)]
pub fn overlapping<'a>(
    runs: &[&'a Run],
    places: Range<u64>,
) -> impl Iterator<Item = (&'a Run, Range<u64>)> {
    let from = runs.partition_point(|run| run.places.end <= places.start);
    let runs = runs[from..].iter().take_while(move |run| run.places.start < places.end);
    runs.map(move |&run| {
        let Range { start, end } = run.places;
        (run, places.start.max(start) - start..places.end.min(end) - start)
    })
}

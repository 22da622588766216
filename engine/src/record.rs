//! The values of a run of places, in the form that is quickest to pull from.

use std::ops::Range;

use bytemuck::cast_slice;
use chomptb_reader::raw::prefetch;
use serde::{Deserialize, Serialize};

use super::losses::{LossList, Losses};

/// The numbers that may be read past a record's last, so that vector loops need no ending.
pub const SLACK: usize = 32;

/// The values of one run of places.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub places: Range<u64>,
    pub values: Values,
}

/// Grundy values and lengths are followed by [`SLACK`] zeros.
#[derive(Clone, Serialize, Deserialize)]
pub enum Values {
    /// Outcomes, which [`Record::losses`] reads.
    Losses(Box<[u32]>),
    /// Numbers below 256, and the largest of them.
    Narrow(Box<[u8]>, u16),
    /// Numbers, and the largest of them.
    Wide(Box<[u16]>, u16),
    Scores(Box<[i64]>),
}

impl Record {
    /// The outcomes of a run whose P-positions have these offsets. It empties the list.
    pub fn of_losses(places: Range<u64>, list: &mut LossList) -> Self {
        Self { values: Values::Losses(list.take(places.end - places.start)), places }
    }

    /// The Grundy values or lengths of the places from `first`.
    #[inline(always)]
    pub fn of_counts(first: u64, counts: &[u16]) -> Self {
        let max = counts.iter().copied().fold(0, u16::max);
        let values = if max > 255 {
            Values::Wide([counts, &[0; SLACK]].concat().into(), max)
        } else {
            let mut bytes = Vec::with_capacity(counts.len() + SLACK);
            bytes.extend(counts.iter().map(|&count| count as u8));
            bytes.extend([0; SLACK]);
            Values::Narrow(bytes.into(), max)
        };
        Self { places: first..first + counts.len() as u64, values }
    }

    /// The scores of the places from `first`.
    pub fn of_scores(first: u64, scores: &[i64]) -> Self {
        Self { places: first..first + scores.len() as u64, values: Values::Scores(scores.into()) }
    }

    /// The same values at other places.
    pub fn moved(self, to: impl Fn(u64) -> u64) -> Self {
        Self { places: to(self.places.start)..to(self.places.end), ..self }
    }

    /// The number of places.
    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.places.end - self.places.start
    }

    /// The memory that it takes, with what the allocator adds.
    pub fn bytes(&self) -> u64 {
        16 + self.memory().len() as u64
    }

    #[inline(always)]
    fn memory(&self) -> &[u8] {
        match &self.values {
            Values::Losses(words) => cast_slice(words),
            Values::Narrow(counts, _) => counts,
            Values::Wide(counts, _) => cast_slice(counts),
            Values::Scores(scores) => cast_slice(scores),
        }
    }

    /// Starts fetching the beginning of the values.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..2).for_each(|line| prefetch(self.memory(), 64 * line));
    }

    /// The P-positions of a record of outcomes.
    #[inline(always)]
    pub fn losses(&self) -> Losses<'_> {
        let Values::Losses(words) = &self.values else { unreachable!("it has outcomes") };
        Losses::new(words, self.len())
    }

    /// The largest value in a record of Grundy values or lengths.
    #[inline(always)]
    pub fn max_count(&self) -> u16 {
        match self.values {
            Values::Narrow(_, max) | Values::Wide(_, max) => max,
            _ => unreachable!("it has Grundy values or lengths"),
        }
    }

    /// The number at an offset; an outcome is 0 for P and 1 for N.
    #[inline]
    pub fn get(&self, offset: u64) -> i64 {
        match &self.values {
            Values::Losses(_) => (!self.losses().contains(offset)).into(),
            Values::Narrow(counts, _) => counts[offset as usize].into(),
            Values::Wide(counts, _) => counts[offset as usize].into(),
            Values::Scores(scores) => scores[offset as usize],
        }
    }
}

/// Cuts `places` into the records that hold them, each with its offsets. The records are in order.
#[inline(always)]
pub fn overlapping<'a>(
    records: &[&'a Record],
    places: Range<u64>,
) -> impl Iterator<Item = (&'a Record, Range<u64>)> {
    let from = records.partition_point(|record| record.places.end <= places.start);
    let records = records[from..].iter().take_while(move |record| record.places.start < places.end);
    records.map(move |&record| {
        let Range { start, end } = record.places;
        (record, places.start.max(start) - start..places.end.min(end) - start)
    })
}

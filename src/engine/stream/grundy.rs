//! Lines of Grundy values: a set for each entry, with a bit for each cell of the box. A scan
//! stops at the value, so the sets' unused words cost memory but no time.

use chomptb_reader::Kind;
use chomptb_reader::internal::FILLER;

use super::carry::{Carry, Lines, first_clear};
use crate::engine::Job;
use crate::journal::record::Draft;

pub(super) struct Grundies {
    words: usize,
}

impl Grundies {
    pub fn new(job: &Job) -> Self {
        Self { words: (job.size.cells() as usize).next_multiple_of(512) / 64 }
    }
}

#[derive(Default)]
pub(super) struct Found {
    values: Vec<u16>,
    /// The values of the line so far, which bites in the last row lead to.
    shorter: Vec<u64>,
}

impl Lines for Grundies {
    type Unit = u64;
    type Found = Found;

    #[inline(always)]
    fn units(&self, last: usize) -> usize {
        (last + 1) * self.words
    }

    #[inline(always)]
    fn extend(&self, line: &mut [u64], last: usize) {
        line.copy_within(last * self.words..self.units(last), self.units(last));
    }

    #[inline(always)]
    fn insert(&self, line: &mut [u64], entry: usize, value: u16) {
        line[entry * self.words + usize::from(value / 64)] |= 1 << (value % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], last: usize, found: &mut Found) {
        found.shorter.clear();
        found.shorter.resize(self.words, 0);
        for entry in 0..last + 1 {
            let own = |word: usize| found.shorter.as_chunks().0[word / 8];
            let value = first_clear(carries, entry * self.words, self.words, own) as u16;
            carries
                .iter_mut()
                .for_each(|carry| self.insert(&mut carry.units[carry.at..], entry, value));
            self.insert(&mut found.shorter, 0, value);
            found.values.push(value);
        }
    }

    fn skip_empty(found: &mut Found) {
        found.values.push(FILLER as u16);
    }

    fn record<'d>(found: &mut Found, draft: &'d mut Draft) -> &'d mut Draft {
        draft.values(Kind::Grundy, &found.values);
        found.values.clear();
        draft
    }
}

//! Lines of Grundy values and of lengths.

use chomptb_reader::raw::{FILLER, Ranker};

use super::carry::{Carry, Leaf, first_clear};
use crate::job::Job;
use crate::values::{Best, Join, Run, Summary, chain, join};

/// How a kind of number is summarised, with a fixed number of units for each entry of a line.
pub trait Entries: Sync {
    type Unit: Copy + Default + Send;

    /// The units of one entry.
    fn width(&self) -> usize;

    /// Joins a value into the entry that starts `units`.
    fn insert(units: &mut [Self::Unit], value: u16);

    /// Appends the values of a line of `len` entries, and joins them into every carry.
    fn solve(
        &self,
        carries: &mut [Carry<Self::Unit>],
        len: usize,
        found: &mut LayerNumbers<Self::Unit>,
    );
}

#[derive(Default)]
pub struct LayerNumbers<U> {
    values: Vec<u16>,
    scratch: Vec<U>,
}

/// The leaf for any kind of number.
pub struct Lines<E>(pub E);

impl<E: Entries> Leaf for Lines<E> {
    const ROWS: usize = 1;
    type Unit = E::Unit;
    type Output = LayerNumbers<E::Unit>;

    #[inline(always)]
    fn units(&self, last: usize) -> usize {
        (last + 1) * self.0.width()
    }

    #[inline(always)]
    fn extend(&self, line: &mut [E::Unit], last: usize) {
        line.copy_within(last * self.0.width()..self.units(last), self.units(last));
    }

    #[inline(always)]
    fn insert(&self, line: &mut [E::Unit], _: usize, entry: u64, value: u16) {
        E::insert(&mut line[entry as usize * self.0.width()..], value);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<E::Unit>], last: usize, found: &mut Self::Output) {
        found.scratch.clear();
        self.0.solve(carries, last + 1, found);
    }

    fn skip_empty(found: &mut Self::Output) {
        found.values.push(FILLER as u16);
    }

    fn run(found: &mut Self::Output, first: u64) -> Run {
        let run = Run::of_counts(first, &found.values);
        found.values.clear();
        run
    }
}

/// A set for each entry, with a bit for each cell of the box. A scan stops at the value, so the
/// sets' unused words cost memory but no time.
pub struct Grundies {
    words: usize,
}

impl Grundies {
    pub fn new(job: &Job<Ranker>) -> Self {
        Self { words: job.cells().next_multiple_of(512) / 64 }
    }
}

impl Entries for Grundies {
    type Unit = u64;

    #[inline(always)]
    fn width(&self) -> usize {
        self.words
    }

    #[inline(always)]
    fn insert(set: &mut [u64], value: u16) {
        set[usize::from(value / 64)] |= 1 << (value % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], len: usize, found: &mut LayerNumbers<u64>) {
        // The values of the line so far, which bites in the last row lead to.
        let shorter = &mut found.scratch;
        shorter.resize(self.words, 0);
        for start in (0..len).map(|entry| entry * self.words) {
            let own = |word: usize| shorter.as_chunks().0[word / 8];
            let value = first_clear(carries, start, self.words, own) as u16;
            for carry in &mut *carries {
                Self::insert(&mut carry.units[carry.at + start..], value);
            }
            Self::insert(shorter, value);
            found.values.push(value);
        }
    }
}

/// The best follower for each entry.
pub struct Lengths;

impl Entries for Lengths {
    type Unit = Best;

    #[inline(always)]
    fn width(&self) -> usize {
        1
    }

    #[inline(always)]
    fn insert(entry: &mut [Best], value: u16) {
        entry[0] = entry[0].join(Best::of_length(value));
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<Best>], len: usize, found: &mut LayerNumbers<Best>) {
        let line = &mut found.scratch;
        line.resize(len, Best::NONE);
        carries.iter().for_each(|carry| join(line, &carry.units[carry.at..]));
        chain(line, Best::settle);
        carries.iter_mut().for_each(|carry| join(&mut carry.units[carry.at..][..len], line));
        found.values.extend(line.iter().map(|best| best.length()));
    }
}

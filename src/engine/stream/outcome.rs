//! Lines of outcomes, for two or three rows: a bit for each entry, and at most one P-position.

use super::carry::{Carry, Leaf, first_clear};
use crate::engine::{LossList, Record};

pub(super) struct Outcomes;

/// A layer's P-positions so far.
#[derive(Default)]
pub(super) struct Found {
    pub list: LossList,
    /// The diagrams so far.
    pub ranks: u64,
    /// The words at the start of the last carry that have no clear bit left. With two or three
    /// rows that carry is one line, which only gains bits until the layer ends.
    full: usize,
}

impl Found {
    pub fn record(&mut self, first: u64) -> Record {
        self.full = 0;
        Record::of_losses(first..first + std::mem::take(&mut self.ranks), &mut self.list)
    }
}

impl Leaf for Outcomes {
    const ROWS: usize = 1;
    type Unit = u64;
    type Found = Found;

    #[inline(always)]
    fn units(&self, last: usize) -> usize {
        last / 64 + 1
    }

    #[inline(always)]
    fn extend(&self, line: &mut [u64], last: usize) {
        let (bit, new) = (line[last / 64] >> (last % 64) & 1, last + 1);
        line[new / 64] = line[new / 64] & !(1 << (new % 64)) | bit << (new % 64);
    }

    #[inline(always)]
    fn insert(&self, line: &mut [u64], _: usize, entry: u64, _: u16) {
        line[entry as usize / 64] |= 1 << (entry % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], last: usize, found: &mut Found) {
        let own = &carries[carries.len() - 1].units;
        while found.full < last / 64 && own[found.full] == u64::MAX {
            found.full += 1;
        }
        let clear = first_clear(carries, found.full, self.units(last) - found.full, |_| [0; 8]);
        let entry = clear.saturating_add(64 * found.full);
        if entry <= last {
            for carry in carries {
                self.insert(&mut carry.units[carry.at..], last, entry as u64, 0);
            }
            found.list.push(found.ranks + entry as u64);
        }
        found.ranks += last as u64 + 1;
    }

    fn skip_empty(found: &mut Found) {
        found.ranks += 1;
    }

    fn record(found: &mut Found, first: u64) -> Record {
        found.record(first)
    }
}

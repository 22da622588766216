//! Lines of outcomes, for two or three rows: a bit for each entry, and at most one P-position.
//!
//! A carry only gains bits, and its lines fill up from their starts. So a line's first word counts
//! the words after it that are known to be full, and a search starts past those.

use super::carry::{Carry, Leaf, first_clear};
use crate::values::{LossList, Run};

pub struct Outcomes;

/// A layer's P-positions so far.
#[derive(Default)]
pub struct LayerOutcomes {
    pub list: LossList,
    /// The diagrams so far.
    pub ranks: u64,
}

impl LayerOutcomes {
    pub fn run(&mut self, first: u64) -> Run {
        Run::of_losses(first..first + std::mem::take(&mut self.ranks), &mut self.list)
    }
}

impl Leaf for Outcomes {
    const ROWS: usize = 1;
    type Unit = u64;
    type Output = LayerOutcomes;

    #[inline(always)]
    fn units(&self, last: usize) -> usize {
        last / 64 + 2
    }

    #[inline(always)]
    fn extend(&self, line: &mut [u64], last: usize) {
        let line = &mut line[1..];
        let bit = line[last / 64] >> (last % 64) & 1;
        let new = last + 1;
        line[new / 64] = line[new / 64] & !(1 << (new % 64)) | bit << (new % 64);
    }

    #[inline(always)]
    fn insert(&self, line: &mut [u64], _: usize, entry: u64, _: u16) {
        line[1 + entry as usize / 64] |= 1 << (entry % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], last: usize, found: &mut LayerOutcomes) {
        let mut full = 0;
        for carry in &mut *carries {
            let line = &mut carry.units[carry.at..];
            while (line[0] as usize) < last / 64 && line[1 + line[0] as usize] == u64::MAX {
                line[0] += 1;
            }
            full = full.max(line[0] as usize);
        }
        let clear = first_clear(carries, 1 + full, last / 64 + 1 - full, |_| [0; 8]);
        let entry = clear.saturating_add(64 * full);
        if entry <= last {
            for carry in carries {
                self.insert(&mut carry.units[carry.at..], last, entry as u64, 0);
            }
            found.list.push(found.ranks + entry as u64);
        }
        found.ranks += last as u64 + 1;
    }

    fn skip_empty(found: &mut LayerOutcomes) {
        found.ranks += 1;
    }

    fn run(found: &mut LayerOutcomes, first: u64) -> Run {
        found.run(first)
    }
}

//! Lines of outcomes: a bit for each entry. A line has at most one P-position.

use std::ops::Range;

use super::carry::{Carry, Lines, first_clear};
use crate::journal::Journal;
use crate::journal::record::{Draft, LossList};

pub(super) struct Outcomes;

#[derive(Default)]
pub(super) struct Found {
    list: LossList,
    ranks: u64,
}

impl Lines for Outcomes {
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
    fn insert(&self, line: &mut [u64], entry: usize, _: u16) {
        line[entry / 64] |= 1 << (entry % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], last: usize, found: &mut Found) {
        let entry = if last < 64 {
            carries.iter().fold(0, |won, carry| won | carry.units[carry.at]).trailing_ones()
                as usize
        } else {
            first_clear(carries, 0, self.units(last), |_| Default::default())
        };
        if entry <= last {
            carries
                .iter_mut()
                .for_each(|carry| self.insert(&mut carry.units[carry.at..], entry, 0));
            found.list.push(found.ranks + entry as u64);
        }
        found.ranks += last as u64 + 1;
    }

    fn skip_empty(found: &mut Found) {
        found.ranks += 1;
    }

    fn record<'d>(found: &mut Found, draft: &'d mut Draft) -> &'d mut Draft {
        draft.losses(&mut found.list, std::mem::take(&mut found.ranks))
    }

    fn recorded(
        journal: &Journal,
        layer: usize,
        offsets: Range<u64>,
        mut visit: impl FnMut(u64, u16),
    ) {
        journal.losses(layer).for_each(offsets, |offset| visit(offset, 0));
    }
}

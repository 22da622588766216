//! Lines of lengths: the best follower for each entry.

use chomptb_reader::Kind;
use chomptb_reader::internal::FILLER;

use super::carry::{Carry, Lines};
use crate::engine::summary::{Best, Summary, chain, join};
use crate::journal::record::Draft;

pub(super) struct Lengths;

#[derive(Default)]
pub(super) struct Found {
    values: Vec<u16>,
    line: Vec<Best>,
}

impl Lines for Lengths {
    type Unit = Best;
    type Found = Found;

    #[inline(always)]
    fn units(&self, last: usize) -> usize {
        last + 1
    }

    #[inline(always)]
    fn extend(&self, line: &mut [Best], last: usize) {
        line[last + 1] = line[last];
    }

    #[inline(always)]
    fn insert(&self, line: &mut [Best], entry: usize, value: u16) {
        line[entry] = line[entry].join(Best::of_length(value));
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<Best>], last: usize, found: &mut Found) {
        found.line.clear();
        found.line.resize(last + 1, Best::NONE);
        carries.iter().for_each(|carry| join(&mut found.line, &carry.units[carry.at..]));
        chain(&mut found.line);
        carries
            .iter_mut()
            .for_each(|carry| join(&mut carry.units[carry.at..][..=last], &found.line));
        found.values.extend(found.line.iter().map(|best| best.length()));
    }

    fn skip_empty(found: &mut Found) {
        found.values.push(FILLER as u16);
    }

    fn record<'d>(found: &mut Found, draft: &'d mut Draft) -> &'d mut Draft {
        draft.values(Kind::Length, &found.values);
        found.values.clear();
        draft
    }
}

//! The outcomes of small positions, as plain bits.
//!
//! Winning bites take a lookup for each cell, and most positions that people ask about are small.
//! Those have the first places of a table, whatever its size, so these are decoded just once.

use std::sync::OnceLock;

use bitvec::prelude::{BitSlice, BitVec};

use super::{Pages, Table};
use crate::{Kind, Result};

/// The places that are decoded. They take 32 KiB, and hold all of 10x10.
const PLACES: u64 = 1 << 18;

pub(super) type SmallOutcomes = OnceLock<BitVec>;

impl Table {
    /// Whether each of the first places is P. It is empty unless this is a table of outcomes, the
    /// position has one of those places, and they can be read.
    #[inline]
    pub(crate) fn small_outcomes(&self, rows: &[u32]) -> &BitSlice {
        let place = self.index().locate(rows).and_then(|location| location.place());
        if self.info().kind != Kind::Outcome || place.is_none_or(|place| place >= PLACES) {
            return BitSlice::empty();
        }
        // A failure is not kept, as the bytes may be pending. Ordinary lookups report it.
        let bits = self.small.get().or_else(|| {
            let decoded = decode(&self.pages).ok()?;
            Some(self.small.get_or_init(|| decoded))
        });
        bits.map_or(BitSlice::empty(), BitVec::as_bitslice)
    }
}

#[cold]
fn decode(pages: &Pages) -> Result<BitVec> {
    let len = pages.header.index.places().min(PLACES);
    let mut p_places = Vec::new();
    for page in 0..=pages.page_of(len - 1) {
        pages.p_places(page, &mut p_places)?;
    }
    let mut bits = BitVec::repeat(false, len as usize);
    for place in p_places.into_iter().filter(|&place| place < len) {
        bits.set(place as usize, true);
    }
    Ok(bits)
}

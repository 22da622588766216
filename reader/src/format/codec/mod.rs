//! The codings of a page. Each file has an encoder beside its decoder, and each decoder gives
//! `None` for a page that is malformed.

pub(crate) mod elias_fano;
pub(crate) mod packed;
pub(crate) mod zstd;

use std::io;

use super::{Codec, FILLER, Header};
use crate::Kind;

pub(crate) const MIN_PAGE_BITS: u32 = 6;
pub(crate) const MAX_OUTCOME_PAGE_BITS: u32 = 24;
pub(crate) const MAX_VALUE_PAGE_BITS: u32 = 16;
/// The page size that tables of numbers are written with.
const VALUE_PAGE_BITS: u32 = 11;

/// Folds a score's sign into its lowest bit. Other kinds have no sign.
#[inline]
fn to_unsigned(kind: Kind, value: i64) -> u64 {
    (if kind.is_signed() { value << 1 ^ value >> 63 } else { value }) as u64
}

#[inline]
pub(crate) fn to_signed(kind: Kind, stored: u64) -> i64 {
    if kind.is_signed() { (stored >> 1) as i64 ^ -((stored & 1) as i64) } else { stored as i64 }
}

/// Coding the table's pages. Each `encode` and `decode` method appends to `out`.
impl Header {
    /// Sets the size of page, given about how many places are P. Outcome pages aim at 128 to 256
    /// P-positions: fewer would swell the directory, and more would slow a lookup.
    pub fn choose_page_size(&mut self, p_places: u64) {
        let places = self.index.places();
        let for_256 = (u128::from(places) * 256 / u128::from(p_places.max(1))).max(1).ilog2();
        let wanted = if self.info.kind == Kind::Outcome { for_256 } else { VALUE_PAGE_BITS };
        let whole_table = places.next_power_of_two().ilog2();
        self.page_bits = wanted.min(whole_table).clamp(MIN_PAGE_BITS, MAX_OUTCOME_PAGE_BITS);
    }

    /// The least [`Header::value_bytes`] that holds the numbers from `min` to `max`.
    pub fn value_bytes_for(&self, min: i64, max: i64) -> usize {
        let kind = self.info.kind;
        let widest = to_unsigned(kind, min).max(to_unsigned(kind, max.max(FILLER)));
        if kind == Kind::Outcome {
            0
        } else {
            (widest.ilog2() as usize / 8 + 1).next_power_of_two()
        }
    }

    /// Encodes an outcome page, given its P-positions' rising offsets from its first place.
    #[inline(always)]
    pub fn encode_outcomes(&self, offsets: &[u32], out: &mut Vec<u8>) {
        elias_fano::encode(offsets, self.page_bits, out);
    }

    /// Decodes the offsets of an outcome page's P-positions, each plus `first`.
    #[inline]
    pub fn decode_outcomes(&self, page: &[u8], first: u64, out: &mut Vec<u64>) -> Option<()> {
        elias_fano::decode(page, self.page_bits, first, out)
    }

    /// Encodes a page of any other kind.
    pub fn encode_values(&self, values: &[i64], out: &mut Vec<u8>) -> io::Result<()> {
        let unsigned = values.iter().map(|&value| to_unsigned(self.info.kind, value));
        self.encode_unsigned(&Vec::from_iter(unsigned), out)
    }

    /// Decodes the `count` numbers of a page of any other kind.
    pub fn decode_values(&self, page: &[u8], count: usize, out: &mut Vec<i64>) -> Option<()> {
        let mut unsigned = Vec::new();
        self.decode_unsigned(page, count, &mut unsigned)?;
        out.extend(unsigned.into_iter().map(|stored| to_signed(self.info.kind, stored)));
        Some(())
    }

    /// As [`Header::encode_values`] for a kind with no sign, in `u16` or `u64`. It is quicker.
    #[inline(always)]
    pub fn encode_unsigned<T: Unsigned>(&self, values: &[T], out: &mut Vec<u8>) -> io::Result<()> {
        match self.info.codec {
            Codec::Packed => packed::encode(values, self.value_bytes, out),
            Codec::Zstd => zstd::encode(values, self.value_bytes, out)?,
            Codec::EliasFano => return Err(io::Error::other("elias-fano codes only outcomes")),
        }
        Ok(())
    }

    /// The inverse of [`Header::encode_unsigned`].
    #[inline(always)]
    pub fn decode_unsigned<T: Unsigned>(
        &self,
        page: &[u8],
        count: usize,
        out: &mut Vec<T>,
    ) -> Option<()> {
        match self.info.codec {
            Codec::Packed => packed::decode(page, count, self.value_bytes, out),
            Codec::Zstd => zstd::decode(page, count, self.value_bytes, out),
            Codec::EliasFano => None,
        }
    }
}

/// A type that a page's numbers are held in. A narrow one lets loops take more at once.
pub trait Unsigned: Copy + Default + Ord + Into<u64> {
    /// The low bits of `value`.
    fn truncated(value: u64) -> Self;
}

impl Unsigned for u16 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value as Self
    }
}

impl Unsigned for u64 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value
    }
}

//! The codings of a page. Each file has an encoder beside its decoder, and each decoder gives
//! `None` for a page that is malformed.

pub(crate) mod elias_fano;
pub(crate) mod packed;
#[cfg(feature = "zstd")]
pub(crate) mod zstd;

use std::io;

use super::{Codec, FILLER, Header};
use crate::Kind;

pub(crate) const MIN_PAGE_BITS: u32 = 6;
pub(crate) const MAX_OUTCOME_PAGE_BITS: u32 = 24;
pub(crate) const MAX_VALUE_PAGE_BITS: u32 = 16;
/// The page size that tables of numbers are written with.
const VALUE_PAGE_BITS: u32 = 11;

/// The page size for a table. Outcome pages aim at 128 to 256 P-positions: fewer would swell the
/// directory, and more would slow a lookup.
pub fn page_bits(kind: Kind, ranks: u64, p_positions: u64) -> u32 {
    let ranks_for_256 = u128::from(ranks) * 256 / u128::from(p_positions.max(1));
    let wanted = if kind == Kind::Outcome { ranks_for_256.max(1).ilog2() } else { VALUE_PAGE_BITS };
    wanted.min(ranks.next_power_of_two().ilog2()).clamp(MIN_PAGE_BITS, MAX_OUTCOME_PAGE_BITS)
}

/// The least width that holds the numbers from `min` to `max`.
pub fn value_bytes(kind: Kind, min: i64, max: i64) -> usize {
    if kind == Kind::Outcome {
        return 0;
    }
    let widest = to_unsigned(kind, min).max(to_unsigned(kind, max.max(FILLER)));
    (widest.ilog2() as usize / 8 + 1).next_power_of_two()
}

/// Folds a score's sign into its lowest bit. Other kinds have no sign.
#[inline]
fn to_unsigned(kind: Kind, value: i64) -> u64 {
    (if kind.is_signed() { value << 1 ^ value >> 63 } else { value }) as u64
}

#[inline]
pub(crate) fn to_signed(kind: Kind, stored: u64) -> i64 {
    if kind.is_signed() { (stored >> 1) as i64 ^ -((stored & 1) as i64) } else { stored as i64 }
}

/// Encodes the pages of one table, and keeps its buffers between them.
pub struct PageEncoder<'a> {
    header: &'a Header,
    #[cfg(feature = "zstd")]
    zstd: Option<zstd::Encoder>,
}

impl<'a> PageEncoder<'a> {
    /// An encoder for the table with this header.
    pub fn new(header: &'a Header) -> Self {
        Self {
            header,
            #[cfg(feature = "zstd")]
            zstd: None,
        }
    }

    /// Appends an outcome page, given its P-positions' rising offsets from its first rank.
    #[inline(always)]
    pub fn outcomes(&mut self, offsets: &[u32], out: &mut Vec<u8>) {
        elias_fano::encode(offsets, self.header.page_bits, out);
    }

    /// Appends a page of numbers of any kind.
    pub fn values(&mut self, values: &[i64], out: &mut Vec<u8>) -> io::Result<()> {
        let kind = self.header.info.kind;
        let unsigned: Vec<u64> = values.iter().map(|&value| to_unsigned(kind, value)).collect();
        self.unsigned(&unsigned, out)
    }

    /// Appends a page of Grundy values or lengths. It is quicker than [`PageEncoder::values`].
    #[inline(always)]
    pub fn counts(&mut self, values: &[u16], out: &mut Vec<u8>) -> io::Result<()> {
        self.unsigned(values, out)
    }

    #[inline(always)]
    fn unsigned<T: Unsigned>(&mut self, values: &[T], out: &mut Vec<u8>) -> io::Result<()> {
        let width = self.header.value_bytes;
        match self.header.info.codec {
            Codec::Packed => packed::encode(values, width, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => self.zstd.get_or_insert_default().encode(values, width, out)?,
            other => return Err(io::Error::other(format!("cannot write numbers as {other}"))),
        }
        Ok(())
    }
}

/// Decodes whole pages of one table, and undoes [`PageEncoder`]. Each method appends to `out`, and
/// gives `None` for a page that is malformed.
#[derive(Clone, Copy)]
pub struct PageDecoder<'a>(pub &'a Header);

impl PageDecoder<'_> {
    /// The offsets of an outcome page's P-positions, each plus `first`.
    #[inline(always)]
    pub fn outcomes(self, page: &[u8], first: u64, out: &mut Vec<u64>) -> Option<()> {
        elias_fano::decode_inlined(page, self.0.page_bits, first, out)
    }

    /// The `count` numbers of a page of any other kind.
    pub fn values(self, page: &[u8], count: usize, out: &mut Vec<i64>) -> Option<()> {
        let mut unsigned = Vec::new();
        self.unsigned(page, count, &mut unsigned)?;
        out.extend(unsigned.into_iter().map(|stored| to_signed(self.0.info.kind, stored)));
        Some(())
    }

    /// The `count` Grundy values or lengths of a page, more quickly.
    #[inline(always)]
    pub fn counts(self, page: &[u8], count: usize, out: &mut Vec<u16>) -> Option<()> {
        self.unsigned(page, count, out)
    }

    #[inline(always)]
    fn unsigned<T: Unsigned>(self, page: &[u8], count: usize, out: &mut Vec<T>) -> Option<()> {
        match self.0.info.codec {
            Codec::Packed => packed::decode(page, count, self.0.value_bytes, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::decode(page, None, count, self.0.value_bytes, out),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
            Codec::EliasFano => None,
        }
    }
}

/// A type that a page's numbers are held in. A narrow one lets loops take more at once.
pub(crate) trait Unsigned: Copy + Default + Ord + Into<u64> {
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

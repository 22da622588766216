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

/// The page size for a table. Outcome pages aim at 128 to 256 P-positions: fewer would swell the
/// directory, and more would slow a lookup.
pub fn page_bits(kind: Kind, ranks: u64, p_positions: u64) -> u32 {
    let wanted = match kind {
        Kind::Outcome => (u128::from(ranks) * 256 / u128::from(p_positions.max(1))).max(1).ilog2(),
        _ => 11,
    };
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
    (if kind == Kind::Score { value << 1 ^ value >> 63 } else { value }) as u64
}

#[inline]
pub(crate) fn to_signed(kind: Kind, stored: u64) -> i64 {
    if kind == Kind::Score { (stored >> 1) as i64 ^ -((stored & 1) as i64) } else { stored as i64 }
}

/// Encodes the pages of one table, and keeps its buffers between them.
pub struct PageEncoder<'a> {
    header: &'a Header,
    unsigned: Vec<u64>,
    #[cfg(feature = "zstd")]
    zstd: Option<zstd::Encoder>,
}

impl<'a> PageEncoder<'a> {
    /// An encoder for the table with this header.
    pub fn new(header: &'a Header) -> Self {
        Self {
            header,
            unsigned: Vec::new(),
            #[cfg(feature = "zstd")]
            zstd: None,
        }
    }

    /// Appends an outcome page, given its P-positions' rising offsets from its first rank.
    pub fn outcomes(&mut self, offsets: &[u32], out: &mut Vec<u8>) {
        elias_fano::encode(offsets, self.header.page_bits, out);
    }

    /// Appends a page of numbers.
    pub fn values(&mut self, values: &[i64], out: &mut Vec<u8>) -> io::Result<()> {
        let (kind, width) = (self.header.info.kind, self.header.value_bytes);
        self.unsigned.clear();
        self.unsigned.extend(values.iter().map(|&value| to_unsigned(kind, value)));
        match self.header.info.codec {
            Codec::Packed => packed::encode(&self.unsigned, width, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => self.zstd.get_or_insert_default().encode(&self.unsigned, width, out)?,
            other => return Err(io::Error::other(format!("cannot write numbers as {other}"))),
        }
        Ok(())
    }
}

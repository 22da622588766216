//! The bytes of a table, as `docs/format.md` specifies them.

pub(crate) mod codec;
mod header;

use std::fmt;
use std::str::FromStr;

pub use header::Header;

use crate::error::quoted;
use crate::{Domain, Error, Kind, Result, Rules};

/// The bytes of the body that one checksum covers.
pub const CHUNK: usize = 4096;

/// The number stored for a diagram that is no position. It reads as N in every kind.
pub const FILLER: i64 = 1;

/// The checksum of the body's chunk number `index`, which it depends on so that chunks cannot swap.
pub fn chunk_checksum(index: u64, bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes) ^ index as u32
}

/// How a table's pages are coded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// For outcomes: the P-positions' ranks in Elias-Fano form, or a bitmap where that is smaller.
    EliasFano,
    /// For numbers: a Zstandard frame a page. It makes the smaller files.
    Zstd,
    /// For numbers: runs of 64, as a minimum and offsets of one width. It has the faster lookups.
    Packed,
}

impl Codec {
    const ALL: [Self; 3] = [Self::EliasFano, Self::Zstd, Self::Packed];
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::EliasFano => "elias-fano",
            Self::Zstd => "zstd",
            Self::Packed => "packed",
        })
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = |codec: &Self| codec.to_string().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            Error::argument(format!("{} is no codec; choose zstd or packed", quoted(text)))
        })
    }
}

/// What a table's header says of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableInfo {
    /// The diagrams that were solved. To know whether the table answers for a position, which it
    /// may do by its conjugate, ask [`covers`](crate::Table::covers).
    pub domain: Domain,
    /// The game.
    pub rules: Rules,
    /// What is stored for each position.
    pub kind: Kind,
    /// How it is stored.
    pub codec: Codec,
    /// The version of the file format.
    pub format_version: u32,
    /// The number of positions, which leaves out diagrams that cannot occur under the rules. A half
    /// table counts those of its whole box, here and below.
    pub positions: u64,
    /// The number of P-positions; 0 in a score table.
    pub p_positions: u64,
    /// The least value. An outcome counts as 0 for P and 1 for N.
    pub min_value: i64,
    /// The greatest value.
    pub max_value: i64,
    /// The length of the file.
    pub bytes: u64,
}

/// The little-endian word at `at`, with zeros for whatever lies past the end.
#[inline(always)]
pub(crate) fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

//! A table's bytes: finding a page, checking it and decoding it.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[cfg(feature = "zstd")]
use crate::format::codec::zstd;
use crate::format::codec::{elias_fano, packed, to_signed};
use crate::format::{CHUNK, Header, chunk_checksum, word_at};
use crate::{Codec, Error};

pub(crate) type Bytes = Box<dyn AsRef<[u8]> + Send + Sync>;

/// What is wrong with a page. It is small, so that lookups return it in registers.
#[derive(Clone, Copy)]
pub(super) enum Damage {
    EntryChecksum(u64),
    Checksum(u64),
    Malformed(u64),
}

pub(super) struct Pages {
    pub file: PathBuf,
    pub header: Header,
    bytes: Bytes,
    /// A bit for each chunk, set once its checksum has held.
    checked: Box<[AtomicU64]>,
    #[cfg(feature = "zstd")]
    id: u64,
}

impl Pages {
    pub fn new(file: PathBuf, header: Header, bytes: Bytes) -> Self {
        #[cfg(feature = "zstd")]
        static OPENED: AtomicU64 = AtomicU64::new(0);
        Self {
            checked: (0..header.chunks().div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
            #[cfg(feature = "zstd")]
            id: OPENED.fetch_add(1, Relaxed),
            file,
            header,
            bytes,
        }
    }

    #[cold]
    pub fn error(&self, damage: Damage) -> Error {
        let reason = match damage {
            Damage::EntryChecksum(page) => {
                format!("the directory entry of page {page} fails its checksum")
            }
            Damage::Checksum(page) => format!("page {page} fails its checksum"),
            Damage::Malformed(page) => format!("page {page} is malformed"),
        };
        Error::damaged(&self.file, reason)
    }

    #[inline]
    fn file_bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// Whether the chunks that hold `start..end`, a part of the body, are sound.
    #[inline(always)]
    fn is_sound(&self, start: u64, end: u64) -> bool {
        let body = self.header.body_start;
        let (first, last) = ((start - body) as usize / CHUNK, ((end - body) as usize - 1) / CHUNK);
        let checked =
            |chunk: usize| self.checked[chunk / 64].load(Relaxed) >> (chunk % 64) & 1 == 1;
        (checked(first) & checked(last) & (last - first < 2))
            || (first..=last).all(|chunk| checked(chunk) || self.check_chunk(chunk))
    }

    #[cold]
    fn check_chunk(&self, chunk: usize) -> bool {
        let (start, end) = (self.header.body_start as usize, self.header.body_end as usize);
        let file = self.file_bytes();
        let bytes = &file[start + chunk * CHUNK..end.min(start + (chunk + 1) * CHUNK)];
        let sound = chunk_checksum(chunk as u64, bytes) == word_at(file, end + 4 * chunk) as u32;
        self.checked[chunk / 64].fetch_or(u64::from(sound) << (chunk % 64), Relaxed);
        sound
    }

    #[inline(always)]
    fn entry(&self, page: u64) -> u64 {
        self.header.body_start + 8 * page
    }

    /// The checked bytes of a page. It starts fetching them all, as a lookup soon needs several.
    #[inline(always)]
    fn page<'a>(&self, file: &'a [u8], page: u64) -> Result<&'a [u8], Damage> {
        let entry = self.entry(page);
        let (start, end) = (word_at(file, entry as usize), word_at(file, entry as usize + 8));
        (0..4).for_each(|line| prefetch(file, (start as usize).wrapping_add(64 * line)));
        if !self.is_sound(entry, entry + 16) {
            return Err(Damage::EntryChecksum(page));
        }
        if start < entry + 16 || start > end || end > self.header.body_end {
            return Err(Damage::Malformed(page));
        }
        if !self.is_sound(start - u64::from(start == end), end) {
            return Err(Damage::Checksum(page));
        }
        Ok(&file[start as usize..end as usize])
    }

    /// The number of ranks that a page covers.
    #[inline]
    fn ranks_in(&self, page: u64) -> usize {
        let bits = self.header.page_bits;
        (self.header.info.size.count() - (page << bits)).min(1 << bits) as usize
    }

    #[inline]
    pub fn get(&self, rank: u64) -> Result<i64, Damage> {
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let (page, offset) = (rank >> bits, (rank & ((1 << bits) - 1)) as usize);
        let bytes = self.page(self.file_bytes(), page)?;
        let stored = match self.header.info.codec {
            Codec::EliasFano => elias_fano::contains(bytes, bits, offset).map(|p| u64::from(!p)),
            Codec::Packed => packed::get(bytes, self.ranks_in(page), width, offset),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::get(bytes, (self.id, page), self.ranks_in(page), width, offset),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        };
        stored.map(|stored| to_signed(self.header.info.kind, stored)).ok_or(Damage::Malformed(page))
    }

    /// Calls `found` with each rank's index and number, in any order.
    pub fn get_many(&self, ranks: &[u64], mut found: impl FnMut(usize, i64)) -> Result<(), Damage> {
        if self.header.info.codec == Codec::Zstd {
            let mut order: Vec<(u64, usize)> = ranks.iter().copied().zip(0..).collect();
            order.sort_unstable_by_key(|&(rank, _)| rank >> self.header.page_bits);
            return order.iter().try_for_each(|&(rank, at)| self.get(rank).map(|n| found(at, n)));
        }
        const AHEAD: usize = 8;
        let file = self.file_bytes();
        let entry = |&rank: &u64| self.entry(rank >> self.header.page_bits) as usize;
        for (index, &rank) in ranks.iter().enumerate() {
            if let Some(later) = ranks.get(index + 2 * AHEAD) {
                prefetch(file, entry(later));
            }
            if let Some(soon) = ranks.get(index + AHEAD) {
                let (start, end) = (word_at(file, entry(soon)), word_at(file, entry(soon) + 8));
                (0..3).for_each(|line| prefetch(file, (start as usize).wrapping_add(64 * line)));
                // The place in the page that is as far along as the rank is.
                let along = (soon & ((1 << self.header.page_bits) - 1))
                    .wrapping_mul(end.wrapping_sub(start));
                prefetch(file, start.wrapping_add(32 + (along >> self.header.page_bits)) as usize);
            }
            found(index, self.get(rank)?);
        }
        Ok(())
    }

    /// Appends the ranks of an outcome page's P-positions, or else the page's unsigned numbers.
    pub fn decode(&self, page: u64, out: &mut Vec<u64>) -> Result<(), Damage> {
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let (bytes, count) = (self.page(self.file_bytes(), page)?, self.ranks_in(page));
        let decoded = match self.header.info.codec {
            Codec::EliasFano => elias_fano::decode(bytes, bits, page << bits, out)
                .filter(|()| out.last().is_none_or(|&last| last < self.header.info.size.count())),
            Codec::Packed => packed::decode(bytes, count, width, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::decode(bytes, (self.id, page), count, width, out),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        };
        decoded.ok_or(Damage::Malformed(page))
    }

    /// Whether the pages fill the body from the directory to the checksums.
    pub fn fill_body(&self) -> bool {
        let offset = |page| word_at(self.file_bytes(), self.entry(page) as usize);
        offset(0) == self.header.pages_start()
            && offset(self.header.pages()) == self.header.body_end
    }
}

/// Hints that `bytes[at]` will be read soon. `at` may be out of range.
#[inline(always)]
pub fn prefetch(bytes: &[u8], at: usize) {
    let address = bytes.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has this vector instruction, which ignores a bad address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

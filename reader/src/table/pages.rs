//! A table's bytes: finding a page, checking it and decoding it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[cfg(feature = "zstd")]
use crate::format::codec::zstd;
use crate::format::codec::{elias_fano, packed, to_signed};
use crate::format::{CHUNK, Header, chunk_checksum, word_at};
use crate::index::Location;
use crate::{Codec, Error, Kind, Result};

pub(crate) type Bytes = Box<dyn AsRef<[u8]> + Send + Sync>;

/// What is wrong with a page. It is small, so that lookups return it in registers.
#[derive(Clone, Copy)]
enum Damage {
    EntryChecksum(u64),
    Checksum(u64),
    Malformed(u64),
}

/// A table's numbers, by place. A **page** is a run of places that is coded as one piece.
///
/// Every method that reads checks the bytes that it touches, and gives [`Error::Damaged`] if they
/// are not sound. A page or location of another table is a mistake, and may panic.
pub struct Pages {
    pub(super) file: PathBuf,
    pub(super) header: Header,
    bytes: Bytes,
    /// A bit for each chunk, set once its checksum has held.
    checked: Box<[AtomicU64]>,
    #[cfg(feature = "zstd")]
    id: u64,
}

impl Pages {
    pub(super) fn new(file: PathBuf, header: Header, bytes: Bytes) -> Self {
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
    fn error(&self, damage: Damage) -> Error {
        let reason = match damage {
            Damage::EntryChecksum(page) => {
                format!("the directory entry of page {page} fails its checksum")
            }
            Damage::Checksum(page) => format!("page {page} fails its checksum"),
            Damage::Malformed(page) => format!("page {page} is malformed"),
        };
        Error::damaged(&self.file, reason)
    }

    /// The whole file, as it is: these bytes have not been checked.
    #[inline]
    pub fn file_bytes(&self) -> &[u8] {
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

    /// The number of places that a page covers.
    #[inline]
    fn places_in(&self, page: u64) -> usize {
        let bits = self.header.page_bits;
        (self.header.index.places() - (page << bits)).min(1 << bits) as usize
    }

    #[inline]
    fn read(&self, place: u64) -> Result<i64, Damage> {
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let (page, offset) = (place >> bits, (place & ((1 << bits) - 1)) as usize);
        let bytes = self.page(self.file_bytes(), page)?;
        let stored = match self.header.info.codec {
            Codec::EliasFano => elias_fano::contains(bytes, bits, offset).map(|p| u64::from(!p)),
            Codec::Packed => packed::get(bytes, self.places_in(page), width, offset),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::get(bytes, (self.id, page), self.places_in(page), width, offset),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        };
        stored.map(|stored| to_signed(self.header.info.kind, stored)).ok_or(Damage::Malformed(page))
    }

    /// The number of a diagram that the table's index has located.
    #[inline]
    pub fn get(&self, location: Location) -> Result<i64> {
        location.number(|place| self.read(place)).map_err(|damage| self.error(damage))
    }

    /// Calls `found` with each location's index and number, in any order.
    pub(super) fn get_many(
        &self,
        locations: &[Location],
        mut found: impl FnMut(usize, i64),
    ) -> Result<()> {
        let bits = self.header.page_bits;
        // A diagram with no place borrows the first one, to be sorted and fetched by.
        let place = |location: &Location| location.place().unwrap_or(0);
        if self.header.info.codec == Codec::Zstd {
            let mut order: Vec<(Location, usize)> = locations.iter().copied().zip(0..).collect();
            order.sort_unstable_by_key(|(location, _)| place(location) >> bits);
            return order.iter().try_for_each(|&(at, index)| self.get(at).map(|n| found(index, n)));
        }
        const AHEAD: usize = 8;
        let file = self.file_bytes();
        let entry = |place: u64| self.entry(place >> bits) as usize;
        for (index, &location) in locations.iter().enumerate() {
            if let Some(later) = locations.get(index + 2 * AHEAD).map(place) {
                prefetch(file, entry(later));
            }
            if let Some(soon) = locations.get(index + AHEAD).map(place) {
                let (start, end) = (word_at(file, entry(soon)), word_at(file, entry(soon) + 8));
                (0..3).for_each(|line| prefetch(file, (start as usize).wrapping_add(64 * line)));
                // The byte that is as far along the page as the place is.
                let along = (soon & ((1 << bits) - 1)).wrapping_mul(end.wrapping_sub(start));
                prefetch(file, start.wrapping_add(32 + (along >> bits)) as usize);
            }
            found(index, self.get(location)?);
        }
        Ok(())
    }

    /// The number of pages.
    pub fn count(&self) -> u64 {
        self.header.pages()
    }

    /// The places that a page covers.
    pub fn places(&self, page: u64) -> Range<u64> {
        let first = page << self.header.page_bits;
        first..first + self.places_in(page) as u64
    }

    /// The page that covers a place.
    pub fn page_of(&self, place: u64) -> u64 {
        place >> self.header.page_bits
    }

    /// Appends the places of a page's P-positions, rising.
    pub fn p_places(&self, page: u64, out: &mut Vec<u64>) -> Result<()> {
        let (kind, start) = (self.header.info.kind, out.len());
        self.decode(page, out).map_err(|damage| self.error(damage))?;
        if kind != Kind::Outcome {
            let mut kept = start;
            for (at, place) in (start..).zip(self.places(page)) {
                if kind.is_p(out[at] as i64) {
                    out[kept] = place;
                    kept += 1;
                }
            }
            out.truncate(kept);
        }
        Ok(())
    }

    /// Appends the number at each place of a page; outcomes are 0 for P and 1 for N.
    pub fn numbers(&self, page: u64, out: &mut Vec<i64>) -> Result<()> {
        let (kind, mut decoded) = (self.header.info.kind, Vec::new());
        self.decode(page, &mut decoded).map_err(|damage| self.error(damage))?;
        if kind == Kind::Outcome {
            let (start, first) = (out.len(), self.places(page).start);
            out.resize(start + self.places_in(page), 1);
            decoded.iter().for_each(|place| out[start + (place - first) as usize] = 0);
        } else {
            out.extend(decoded.iter().map(|&stored| to_signed(kind, stored)));
        }
        Ok(())
    }

    /// Checks some pages, and gives the number of P-positions that they stand for.
    pub fn verify(&self, pages: Range<u64>) -> Result<u64> {
        let (mut found, mut count) = (Vec::new(), 0);
        for page in pages {
            found.clear();
            self.p_places(page, &mut found)?;
            let Some((&first, &last)) = found.first().zip(found.last()) else { continue };
            let below = |end: u64| found.partition_point(|&place| place < end) as u64;
            for (run, weight) in self.header.index.weights(first..last + 1) {
                count += weight * (below(run.end) - below(run.start));
            }
        }
        Ok(count)
    }

    /// Checks what is left of the file, given the sum of [`Pages::verify`] over all the pages.
    pub fn verify_total(&self, found: u64) -> Result<()> {
        let found = found + self.header.index.implied_p_positions();
        let stated = self.header.info.p_positions;
        let fault = if !self.fill_body() {
            "it has bytes outside its pages".into()
        } else if found != stated {
            format!("it holds {found} P-positions, and its header says {stated}")
        } else {
            return Ok(());
        };
        Err(Error::damaged(&self.file, fault))
    }

    /// Appends the places of an outcome page's P-positions, or else the page's unsigned numbers.
    fn decode(&self, page: u64, out: &mut Vec<u64>) -> Result<(), Damage> {
        assert!(page < self.count(), "page {page} is outside the table");
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let (bytes, count) = (self.page(self.file_bytes(), page)?, self.places_in(page));
        let decoded = match self.header.info.codec {
            Codec::EliasFano => elias_fano::decode(bytes, bits, page << bits, out)
                .filter(|()| out.last().is_none_or(|&last| last < self.header.index.places())),
            Codec::Packed => packed::decode(bytes, count, width, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::decode(bytes, (self.id, page), count, width, out),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        };
        decoded.ok_or(Damage::Malformed(page))
    }

    /// Whether the pages fill the body from the directory to the checksums.
    fn fill_body(&self) -> bool {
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

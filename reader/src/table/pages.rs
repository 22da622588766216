//! A table's bytes: finding a page, checking it and decoding it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::fetched::Fetched;
use super::held::Held;
use crate::error::gather;
use crate::format::codec::{elias_fano, packed, to_signed, zstd};
use crate::format::{Header, word_at};
use crate::index::Location;
use crate::{Codec, Error, Kind, Result};

/// No codec makes a longer page, so a directory that claims one is not followed.
const MAX_PAGE_BYTES: u64 = 1 << 22;

/// Where a table's bytes come from.
pub(super) enum Source {
    Held(Held),
    Fetched(Fetched),
}

impl Source {
    /// The bytes, if they are all in memory or mapped.
    #[inline(always)]
    fn held(&self) -> Result<&Held, &Fetched> {
        match self {
            Self::Held(held) => Ok(held),
            Self::Fetched(fetched) => fetched.copy().ok_or(fetched),
        }
    }
}

/// A table's numbers, by place. A **page** is a run of places that is coded as one piece.
///
/// Every method that reads checks the bytes that it touches, and gives [`Error::Damaged`] if they
/// are not sound. A page or location of another table is a mistake, and may panic.
pub struct Pages {
    pub(super) file: PathBuf,
    pub(super) header: Header,
    source: Source,
    /// Tells it from other tables in the cache of decompressed pages.
    id: u64,
}

impl Pages {
    pub(super) fn new(file: PathBuf, header: Header, source: Source) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        Self { id: OPENED.fetch_add(1, Relaxed), file, header, source }
    }

    #[cold]
    fn damaged(&self, reason: String) -> Error {
        Error::damaged(&self.file, reason)
    }

    /// Passes the whole file to `visit` in pieces, as it is: these bytes are not checked.
    pub fn read_file<E: From<Error>>(
        &self,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        const PIECE: u64 = 1 << 20;
        let len = self.header.info.bytes;
        let mut piece = Vec::new();
        match &self.source {
            Source::Held(held) => held.file().chunks(PIECE as usize).try_for_each(visit)?,
            Source::Fetched(fetched) => {
                for offset in (0..len).step_by(PIECE as usize) {
                    piece.resize(PIECE.min(len - offset) as usize, 0);
                    fetched.read_unchecked(&self.file, offset, &mut piece)?;
                    visit(&piece)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn entry(&self, page: u64) -> u64 {
        self.header.body_start + 8 * page
    }

    /// Whether a page can lie where its directory entry says.
    #[inline(always)]
    fn can_lie(&self, entry: u64, start: u64, end: u64) -> bool {
        entry + 16 <= start && start <= end && end <= self.header.body_end
    }

    /// Where a page starts and ends, by its entry in the directory, which is not checked.
    #[inline(always)]
    fn unchecked_bounds(&self, file: &[u8], page: u64) -> (u64, u64) {
        let entry = self.entry(page) as usize;
        (word_at(file, entry), word_at(file, entry + 8))
    }

    /// Starts loading the bytes that a lookup of `place` will need. It has to read the start of the
    /// page to learn where its number is, so guessing that saves waiting for memory twice.
    #[inline(always)]
    fn prefetch_place(&self, file: &[u8], place: u64) {
        let bits = self.header.page_bits;
        let (start, end) = self.unchecked_bounds(file, place >> bits);
        let load = |at: u64| prefetch(file, at as usize);
        if self.header.info.codec == Codec::EliasFano {
            return (0..4).for_each(|line| load(start.wrapping_add(64 * line)));
        }
        // After 64 bytes of widths and minimums, the numbers are spread about evenly.
        let numbers = start.wrapping_add(64);
        let along = (place & ((1 << bits) - 1)).wrapping_mul(end.wrapping_sub(numbers)) >> bits;
        let guess = numbers.wrapping_add(along);
        for at in [start, numbers, guess.wrapping_sub(32), guess.wrapping_add(32)] {
            load(at);
        }
    }

    /// Lends a part of the body, or gives `None` if it fails its checksum.
    fn with_range<R>(&self, range: Range<u64>, read: impl FnOnce(&[u8]) -> R) -> Result<Option<R>> {
        let Range { start, end } = range;
        match self.source.held() {
            _ if range.is_empty() => Ok(Some(read(&[]))),
            Ok(held) => Ok((held.is_sound(&self.header, start, end))
                .then(|| read(&held.file()[start as usize..end as usize]))),
            Err(fetched) => fetched.with_range(&self.file, &self.header, range, read),
        }
    }

    /// Where a page starts and ends, by its checked entry in the directory.
    fn bounds(&self, page: u64) -> Result<(u64, u64)> {
        let entry = self.entry(page);
        let bounds =
            self.with_range(entry..entry + 16, |bytes| (word_at(bytes, 0), word_at(bytes, 8)))?;
        bounds.ok_or_else(|| {
            self.damaged(format!("the directory entry of page {page} fails its checksum"))
        })
    }

    /// Lends the checked bytes of a page to a decoder, which gives `None` if they are malformed.
    fn with_page<R>(&self, page: u64, decode: impl FnOnce(&[u8]) -> Option<R>) -> Result<R> {
        assert!(page < self.count(), "page {page} is outside the table");
        let malformed = || self.damaged(format!("page {page} is malformed"));
        let (start, end) = self.bounds(page)?;
        if !self.can_lie(self.entry(page), start, end) || end - start > MAX_PAGE_BYTES {
            return Err(malformed());
        }
        match self.with_range(start..end, decode)? {
            Some(decoded) => decoded.ok_or_else(malformed),
            None => Err(self.damaged(format!("page {page} fails its checksum"))),
        }
    }

    /// The number of places that a page covers.
    #[inline]
    fn places_in(&self, page: u64) -> usize {
        let places = self.places(page);
        (places.end - places.start) as usize
    }

    /// The number at a place, given the bytes of its page.
    #[inline(always)]
    fn number(&self, bytes: &[u8], place: u64) -> Option<i64> {
        let Header { page_bits: bits, value_bytes: width, .. } = self.header;
        let page = place >> bits;
        let offset = (place & ((1 << bits) - 1)) as usize;
        let stored = match self.header.info.codec {
            Codec::EliasFano => elias_fano::contains(bytes, bits, offset).map(|p| u64::from(!p)),
            Codec::Packed => packed::get(bytes, self.places_in(page), width, offset),
            Codec::Zstd => zstd::get(bytes, (self.id, page), self.places_in(page), width, offset),
        };
        stored.map(|stored| to_signed(self.header.info.kind, stored))
    }

    /// The quick way to the number at a place. It gives `None` at any fault.
    #[inline]
    fn read_held(&self, held: &Held, place: u64) -> Option<i64> {
        let file = held.file();
        self.prefetch_place(file, place);
        let page = self.page_of(place);
        let entry = self.entry(page);
        let (start, end) = self.unchecked_bounds(file, page);
        // An empty page has the byte before it checked, which saves a branch.
        let is_sound = held.is_sound(&self.header, entry, entry + 16)
            && self.can_lie(entry, start, end)
            && held.is_sound(&self.header, start - u64::from(start == end), end);
        if is_sound { self.number(&file[start as usize..end as usize], place) } else { None }
    }

    /// The way that serves any source, and says what a fault is.
    #[inline(never)]
    fn read(&self, place: u64) -> Result<i64> {
        self.count_lookups(1);
        self.with_page(self.page_of(place), |bytes| self.number(bytes, place))
    }

    fn count_lookups(&self, lookups: usize) {
        if let Err(fetched) = self.source.held() {
            fetched.count_lookups(&self.header, lookups as u64);
        }
    }

    /// The number of a diagram that the table's index has located.
    #[inline]
    pub fn get(&self, location: Location) -> Result<i64> {
        location.number(|place| {
            let quick = self.source.held().ok().and_then(|held| self.read_held(held, place));
            quick.map_or_else(|| self.read(place), Ok)
        })
    }

    /// The numbers at many locations.
    pub(super) fn get_many(&self, locations: &[Location]) -> Result<Vec<i64>> {
        self.count_lookups(locations.len());
        let file = match self.source.held() {
            Ok(held) if self.header.info.codec != Codec::Zstd => held.file(),
            _ => return self.get_by_page(locations),
        };
        // Lookups this far ahead have their pages loaded, and twice as far their directory entries.
        const AHEAD: usize = 8;
        let mut numbers = Vec::with_capacity(locations.len());
        let place_of = |index: usize| locations.get(index)?.place();
        for (index, &location) in locations.iter().enumerate() {
            if let Some(place) = place_of(index + 2 * AHEAD) {
                prefetch(file, self.entry(self.page_of(place)) as usize);
            }
            if let Some(place) = place_of(index + AHEAD) {
                self.prefetch_place(file, place);
            }
            numbers.push(self.get(location)?);
        }
        Ok(numbers)
    }

    /// [`Pages::get_many`] in the order of the file, so that each page is read or decompressed once.
    fn get_by_page(&self, locations: &[Location]) -> Result<Vec<i64>> {
        let mut numbers = vec![0; locations.len()];
        let mut wanted: Vec<(u64, usize)> = Vec::with_capacity(locations.len());
        for (index, &location) in locations.iter().enumerate() {
            match location.place() {
                Some(place) => wanted.push((place, index)),
                None => numbers[index] = self.get(location)?,
            }
        }
        let bits = self.header.page_bits;
        wanted.sort_unstable_by_key(|&(place, _)| place >> bits);
        gather::<(), ()>(wanted.chunk_by(|a, b| a.0 >> bits == b.0 >> bits).map(|in_page| {
            self.with_page(in_page[0].0 >> bits, |bytes| {
                for &(place, index) in in_page {
                    numbers[index] = self.number(bytes, place)?;
                }
                Some(())
            })
        }))?;
        Ok(numbers)
    }

    /// The number of pages.
    pub fn count(&self) -> u64 {
        self.header.pages()
    }

    /// The places that a page covers.
    pub fn places(&self, page: u64) -> Range<u64> {
        self.header.places_of(page)
    }

    /// The page that covers a place.
    pub fn page_of(&self, place: u64) -> u64 {
        place >> self.header.page_bits
    }

    /// Appends the places of a page's P-positions, rising.
    pub fn p_places(&self, page: u64, out: &mut Vec<u64>) -> Result<()> {
        let header = &self.header;
        let places = self.places(page);
        if header.info.kind == Kind::Outcome {
            return self.with_page(page, |bytes| {
                header.decode_outcomes(bytes, places.start, out)?;
                out.last().is_none_or(|&last| last < header.index.places()).then_some(())
            });
        }
        let mut numbers: Vec<u64> = Vec::with_capacity(self.places_in(page));
        self.with_page(page, |bytes| {
            header.decode_unsigned(bytes, self.places_in(page), &mut numbers)
        })?;
        let lost = places.zip(numbers).filter(|&(_, number)| header.info.kind.is_p(number as i64));
        lost.for_each(|(place, _)| out.push(place));
        Ok(())
    }

    /// Appends the number at each place of a page; outcomes are 0 for P and 1 for N.
    pub fn numbers(&self, page: u64, out: &mut Vec<i64>) -> Result<()> {
        let count = self.places_in(page);
        if self.header.info.kind != Kind::Outcome {
            return self.with_page(page, |bytes| self.header.decode_values(bytes, count, out));
        }
        let mut p_places = Vec::new();
        self.p_places(page, &mut p_places)?;
        let start = out.len();
        let first = self.places(page).start;
        out.resize(start + count, 1);
        p_places.iter().for_each(|place| out[start + (place - first) as usize] = 0);
        Ok(())
    }

    /// Checks some pages, and gives the number of P-positions that they stand for.
    pub fn verify(&self, pages: Range<u64>) -> Result<u64> {
        let mut found = Vec::new();
        let mut count = 0;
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
        let filled = self.bounds(0)?.0..self.bounds(self.count() - 1)?.1;
        let fault = if filled != (self.header.pages_start()..self.header.body_end) {
            "it has bytes outside its pages".into()
        } else if found != stated {
            format!("it holds {found} P-positions, and its header says {stated}")
        } else {
            return Ok(());
        };
        Err(self.damaged(fault))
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
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same holds for this one on aarch64. Its intrinsic is not stable yet.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    let _ = address;
}

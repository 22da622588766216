//! A table's bytes: finding a page, checking it and decoding it.

use std::ops::Range;
use std::path::PathBuf;
#[cfg(feature = "zstd")]
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::fetched::Fetched;
use super::held::Held;
use crate::error::gather;
#[cfg(feature = "zstd")]
use crate::format::codec::zstd;
use crate::format::codec::{elias_fano, packed, to_signed};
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
    source: Source,
    #[cfg(feature = "zstd")]
    id: u64,
}

impl Pages {
    pub(super) fn new(file: PathBuf, header: Header, source: Source) -> Self {
        #[cfg(feature = "zstd")]
        static OPENED: AtomicU64 = AtomicU64::new(0);
        Self {
            #[cfg(feature = "zstd")]
            id: OPENED.fetch_add(1, Relaxed),
            file,
            header,
            source,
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

    /// Passes the whole file to `visit` in pieces, as it is: these bytes are not checked.
    pub fn read_file(&self, mut visit: impl FnMut(&[u8])) -> Result<()> {
        const PIECE: u64 = 1 << 20;
        let (len, mut piece) = (self.header.info.bytes, Vec::new());
        match &self.source {
            Source::Held(held) => visit(held.file()),
            Source::Fetched(fetched) => {
                for offset in (0..len).step_by(PIECE as usize) {
                    piece.resize(PIECE.min(len - offset) as usize, 0);
                    fetched.read_unchecked(&self.file, offset, &mut piece)?;
                    visit(&piece);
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

    /// The checked bytes of a page. It starts fetching them all, as a lookup soon needs several.
    #[inline(always)]
    fn held_page<'a>(&self, held: &'a Held, page: u64) -> Result<&'a [u8], Damage> {
        let (file, entry) = (held.file(), self.entry(page));
        let (start, end) = (word_at(file, entry as usize), word_at(file, entry as usize + 8));
        (0..4).for_each(|line| prefetch(file, (start as usize).wrapping_add(64 * line)));
        if !held.is_sound(&self.header, entry, entry + 16) {
            return Err(Damage::EntryChecksum(page));
        }
        if !self.can_lie(entry, start, end) {
            return Err(Damage::Malformed(page));
        }
        if !held.is_sound(&self.header, start - u64::from(start == end), end) {
            return Err(Damage::Checksum(page));
        }
        Ok(&file[start as usize..end as usize])
    }

    /// Where a page starts and ends, by its checked entry in the directory.
    fn bounds(&self, page: u64) -> Result<(u64, u64)> {
        let (entry, read) = (self.entry(page), |at: &[u8]| (word_at(at, 0), word_at(at, 8)));
        let bounds = match &self.source {
            Source::Held(held) => (held.is_sound(&self.header, entry, entry + 16))
                .then(|| read(&held.file()[entry as usize..])),
            Source::Fetched(fetched) => {
                fetched.with_range(&self.file, &self.header, entry..entry + 16, read)?
            }
        };
        bounds.ok_or_else(|| self.error(Damage::EntryChecksum(page)))
    }

    /// Lends the checked bytes of a page to a decoder, which gives `None` if they are malformed.
    #[inline(never)]
    fn with_page<R>(&self, page: u64, decode: impl FnOnce(&[u8]) -> Option<R>) -> Result<R> {
        let decoded = match &self.source {
            Source::Held(held) => self.held_page(held, page).map(decode),
            Source::Fetched(fetched) => match self.bounds(page)? {
                (start, end)
                    if self.can_lie(self.entry(page), start, end)
                        && end - start <= MAX_PAGE_BYTES =>
                {
                    let read = fetched.with_range(&self.file, &self.header, start..end, decode)?;
                    read.ok_or(Damage::Checksum(page))
                }
                _ => Ok(None),
            },
        };
        let decoded = decoded.and_then(|decoded| decoded.ok_or(Damage::Malformed(page)));
        decoded.map_err(|damage| self.error(damage))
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
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let (page, offset) = (place >> bits, (place & ((1 << bits) - 1)) as usize);
        let stored = match self.header.info.codec {
            Codec::EliasFano => elias_fano::contains(bytes, bits, offset).map(|p| u64::from(!p)),
            Codec::Packed => packed::get(bytes, self.places_in(page), width, offset),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::get(bytes, (self.id, page), self.places_in(page), width, offset),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        };
        stored.map(|stored| to_signed(self.header.info.kind, stored))
    }

    #[inline]
    fn read_held(&self, held: &Held, place: u64) -> Result<i64, Damage> {
        let page = place >> self.header.page_bits;
        self.number(self.held_page(held, page)?, place).ok_or(Damage::Malformed(page))
    }

    /// The number of a diagram that the table's index has located.
    #[inline]
    pub fn get(&self, location: Location) -> Result<i64> {
        location.number(|place| match &self.source {
            Source::Held(held) => self.read_held(held, place).map_err(|damage| self.error(damage)),
            Source::Fetched(_) => {
                self.with_page(self.page_of(place), |bytes| self.number(bytes, place))
            }
        })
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
        let file = match &self.source {
            Source::Held(held) if self.header.info.codec != Codec::Zstd => held.file(),
            // In order, each page is fetched and decompressed once.
            _ => {
                let mut order: Vec<_> = locations.iter().copied().zip(0..).collect();
                order.sort_unstable_by_key(|(location, _)| place(location) >> bits);
                let get = |&(at, index)| self.get(at).map(|number| found(index, number));
                return gather(order.iter().map(get));
            }
        };
        const AHEAD: usize = 8;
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
        self.header.places_of(page)
    }

    /// The page that covers a place.
    pub fn page_of(&self, place: u64) -> u64 {
        place >> self.header.page_bits
    }

    /// Appends the places of a page's P-positions, rising.
    pub fn p_places(&self, page: u64, out: &mut Vec<u64>) -> Result<()> {
        let (kind, start) = (self.header.info.kind, out.len());
        self.decode(page, out)?;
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
        self.decode(page, &mut decoded)?;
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
        let fault = if !self.fill_body()? {
            "it has bytes outside its pages".into()
        } else if found != stated {
            format!("it holds {found} P-positions, and its header says {stated}")
        } else {
            return Ok(());
        };
        Err(Error::damaged(&self.file, fault))
    }

    /// Appends the places of an outcome page's P-positions, or else the page's unsigned numbers.
    fn decode(&self, page: u64, out: &mut Vec<u64>) -> Result<()> {
        assert!(page < self.count(), "page {page} is outside the table");
        let (bits, width) = (self.header.page_bits, self.header.value_bytes);
        let count = self.places_in(page);
        self.with_page(page, |bytes| match self.header.info.codec {
            Codec::EliasFano => elias_fano::decode(bytes, bits, page << bits, out)
                .filter(|()| out.last().is_none_or(|&last| last < self.header.index.places())),
            Codec::Packed => packed::decode(bytes, count, width, out),
            #[cfg(feature = "zstd")]
            Codec::Zstd => zstd::decode(bytes, (self.id, page), count, width, out),
            #[cfg(not(feature = "zstd"))]
            Codec::Zstd => None,
        })
    }

    /// Whether the pages fill the body from the directory to the checksums.
    fn fill_body(&self) -> Result<bool> {
        let (start, end) = (self.bounds(0)?.0, self.bounds(self.count() - 1)?.1);
        Ok(start == self.header.pages_start() && end == self.header.body_end)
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

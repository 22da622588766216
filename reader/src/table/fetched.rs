//! Bytes that are read when they are needed, from a source that may change meanwhile.
//!
//! A chunk's checksum does not say which table the chunk is from. So a chunk and its checksum, read
//! together after the file was overwritten by another table, would agree, and be taken for a part of
//! the old one. Instead all the checksums are read with the header, and every later read must
//! match those.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use quick_cache::sync::Cache;

use super::held::Held;
use crate::error::gather;
use crate::format::{CHUNK, Header, chunk_checksum, word_at};
use crate::{Error, Result};

/// Fills a buffer with the bytes at an offset.
pub(super) type ReadAt = Box<dyn Fn(u64, &mut [u8]) -> io::Result<()> + Send + Sync>;

/// The most chunks in a table's cache: 8 MiB.
const CACHED_CHUNKS: usize = 2048;

pub(super) struct Fetched {
    read_at: ReadAt,
    checksums: Vec<u8>,
    /// Chunks that have passed their checksums, by number.
    cache: Cache<u64, Arc<[u8]>>,
    /// The whole file in memory, which needs no lock and so is as quick as a mapping.
    copy: OnceLock<Held>,
    /// How many more lookups it takes for that copy to be made; 0 if none will be.
    lookups_until_copy: AtomicU64,
}

impl Fetched {
    /// Reads the header and the checksums of a file of `len` bytes. If it `may_copy`, it will read
    /// the whole file into memory after many lookups.
    pub fn open(file: &Path, len: u64, read_at: ReadAt, may_copy: bool) -> Result<(Header, Self)> {
        let (header, start) = read_header(file, len, &read_at)?;
        if len - header.body_end > isize::MAX as u64 {
            return Err(failure(file, io::ErrorKind::OutOfMemory.into()));
        }
        let checksums = read_range(file, &read_at, header.body_end..len)?;
        if read_range(file, &read_at, 0..start.len() as u64)? != start {
            return Err(Error::damaged(file, "it changed while it was being opened"));
        }
        let fetched = Self {
            read_at,
            checksums,
            cache: Cache::new(CACHED_CHUNKS),
            copy: OnceLock::new(),
            // By then, reading a chunk for each lookup has cost about as much as reading them all.
            lookups_until_copy: AtomicU64::new(if may_copy { header.chunks() } else { 0 }),
        };
        Ok((header, fetched))
    }

    /// The file in memory, if it has been read whole.
    #[inline]
    pub fn copy(&self) -> Option<&Held> {
        self.copy.get()
    }

    /// Counts lookups that are about to be made, and copies the file if that is now due. Other
    /// threads do not wait for the copy: they use the cache until it is ready.
    pub fn count_lookups(&self, header: &Header, lookups: u64) {
        let count_down = |left: u64| (left > 0).then(|| left.saturating_sub(lookups));
        let before = self.lookups_until_copy.fetch_update(Relaxed, Relaxed, count_down);
        if before.is_ok_and(|left| left <= lookups) {
            self.cache.clear();
            if let Some(copy) = self.read_whole(header) {
                self.copy.get_or_init(|| copy);
            }
        }
    }

    /// The whole file, if there is memory for it and every chunk is sound. If not, lookups go on
    /// reading chunks, and those that meet the fault report it.
    #[cold]
    fn read_whole(&self, header: &Header) -> Option<Held> {
        let mut bytes = zeroed(header.info.bytes as usize)?;
        let (start, checksums) = bytes.split_at_mut(header.body_end as usize);
        (self.read_at)(0, start).ok()?;
        checksums.copy_from_slice(&self.checksums);
        let copy = Held::new(header, Box::new(bytes));
        copy.is_sound(header, header.body_start, header.body_end).then_some(copy)
    }

    /// Fills a buffer from the source, and checks nothing.
    pub fn read_unchecked(&self, file: &Path, offset: u64, buffer: &mut [u8]) -> Result<()> {
        (self.read_at)(offset, buffer).map_err(|error| failure(file, error))
    }

    /// Lends one or more bytes of the body, or gives `None` if it fails its checksum.
    pub fn with_range<R>(
        &self,
        file: &Path,
        header: &Header,
        range: Range<u64>,
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<Option<R>> {
        let start = range.start - header.body_start;
        let end = range.end - header.body_start;
        let first = start / CHUNK as u64;
        let last = (end - 1) / CHUNK as u64;
        let within = |chunk: u64| {
            let from = chunk * CHUNK as u64;
            start.saturating_sub(from) as usize..(end - from).min(CHUNK as u64) as usize
        };
        if first == last {
            return Ok(self.chunk(file, header, first)?.map(|bytes| read(&bytes[within(first)])));
        }
        let mut joined = Vec::with_capacity((end - start) as usize);
        let sound: Option<()> = gather((first..=last).map(|chunk| {
            let bytes = self.chunk(file, header, chunk)?;
            Ok(bytes.map(|bytes| joined.extend_from_slice(&bytes[within(chunk)])))
        }))?;
        Ok(sound.map(|()| read(&joined)))
    }

    /// A chunk of the body, or `None` if it fails its checksum.
    fn chunk(&self, file: &Path, header: &Header, chunk: u64) -> Result<Option<Arc<[u8]>>> {
        if let Some(bytes) = self.cache.get(&chunk) {
            return Ok(Some(bytes));
        }
        let offset = header.body_start + chunk * CHUNK as u64;
        let mut buffer = [0; CHUNK];
        let buffer = &mut buffer[..(header.body_end - offset).min(CHUNK as u64) as usize];
        self.read_unchecked(file, offset, buffer)?;
        if chunk_checksum(chunk, buffer) != word_at(&self.checksums, 4 * chunk as usize) as u32 {
            return Ok(None);
        }
        let bytes = Arc::<[u8]>::from(&*buffer);
        self.cache.insert(chunk, bytes.clone());
        Ok(Some(bytes))
    }
}

/// Memory in huge pages, which are much quicker both to fill and to look up in at random.
#[cfg(all(feature = "mmap", target_os = "linux"))]
fn zeroed(len: usize) -> Option<memmap2::MmapMut> {
    let memory = memmap2::MmapMut::map_anon(len).ok()?;
    memory.advise(memmap2::Advice::HugePage).ok();
    Some(memory)
}

#[cfg(not(all(feature = "mmap", target_os = "linux")))]
fn zeroed(len: usize) -> Option<Vec<u8>> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(len).ok()?;
    memory.resize(len, 0);
    Some(memory)
}

/// The header of a file of `len` bytes, and the first bytes of the file, which hold it.
pub(super) fn read_header(file: &Path, len: u64, read_at: &ReadAt) -> Result<(Header, Vec<u8>)> {
    let mut start = read_range(file, read_at, 0..len.min(CHUNK as u64))?;
    let stated = Header::stated_len(&start).filter(|&stated| stated <= len);
    if let Some(stated) = stated.filter(|&stated| stated > start.len() as u64) {
        start = read_range(file, read_at, 0..stated)?;
    }
    Ok((Header::decode(file, &start, len)?, start))
}

pub(super) fn read_range(file: &Path, read_at: &ReadAt, range: Range<u64>) -> Result<Vec<u8>> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    read_at(range.start, &mut bytes).map_err(|error| failure(file, error))?;
    Ok(bytes)
}

#[cold]
fn failure(file: &Path, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::damaged(file, "it was cut short while it was open"),
        _ => Error::Io { file: file.into(), error },
    }
}

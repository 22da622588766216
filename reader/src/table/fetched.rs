//! Bytes that are read when they are needed, from a source that may change meanwhile.
//!
//! A chunk's checksum does not say which table the chunk is from. So a chunk and its checksum, read
//! together after the file was overwritten by another table, would agree, and be taken for a part of
//! the old one. Instead all the checksums are read with the header, and every later read must
//! match those.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::error::gather;
use crate::format::{CHUNK, Header, chunk_checksum, word_at};
use crate::{Error, Result};

/// Fills a buffer with the bytes at an offset.
pub(super) type ReadAt = Box<dyn Fn(u64, &mut [u8]) -> io::Result<()> + Send + Sync>;

/// The most chunks that a table keeps: 8 MiB.
const MOST_KEPT: u64 = 2048;

pub(super) struct Fetched {
    read_at: ReadAt,
    checksums: Vec<u8>,
    /// Copies of chunks that were sound. Chunk `i` can only be in slot `i % MOST_KEPT`.
    slots: Box<[Mutex<Slot>]>,
}

#[derive(Default)]
struct Slot {
    chunk: Option<u64>,
    bytes: Vec<u8>,
}

impl Fetched {
    /// Reads the header and the checksums of a file of `len` bytes.
    pub fn open(file: &Path, len: u64, read_at: ReadAt) -> Result<(Header, Self)> {
        let read = |range: Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            read_at(range.start, &mut bytes).map(|()| bytes).map_err(|error| failure(file, error))
        };
        let mut start = read(0..len.min(CHUNK as u64))?;
        let stated = Header::stated_len(&start).filter(|&stated| stated <= len);
        if let Some(stated) = stated.filter(|&stated| stated > start.len() as u64) {
            start = read(0..stated)?;
        }
        let header = Header::decode(&start, len).map_err(|refusal| refusal.into_error(file))?;
        if len - header.body_end > isize::MAX as u64 {
            return Err(failure(file, io::ErrorKind::OutOfMemory.into()));
        }
        let checksums = read(header.body_end..len)?;
        if read(0..start.len() as u64)? != start {
            return Err(Error::damaged(file, "it changed while it was being opened"));
        }
        let slots = (0..header.chunks().min(MOST_KEPT)).map(|_| Mutex::default()).collect();
        Ok((header, Self { read_at, checksums, slots }))
    }

    /// Fills a buffer from the source, and checks nothing.
    pub fn read_unchecked(&self, file: &Path, offset: u64, buffer: &mut [u8]) -> Result<()> {
        (self.read_at)(offset, buffer).map_err(|error| failure(file, error))
    }

    /// Lends a part of the body, or gives `None` if it fails its checksum.
    pub fn with_range<R>(
        &self,
        file: &Path,
        header: &Header,
        range: Range<u64>,
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<Option<R>> {
        if range.is_empty() {
            return Ok(Some(read(&[])));
        }
        let (start, end) = (range.start - header.body_start, range.end - header.body_start);
        let (first, last) = (start / CHUNK as u64, (end - 1) / CHUNK as u64);
        let within = |chunk: u64| {
            let from = chunk * CHUNK as u64;
            start.saturating_sub(from) as usize..(end - from).min(CHUNK as u64) as usize
        };
        if first == last {
            return self.with_chunk(file, header, first, |bytes| read(&bytes[within(first)]));
        }
        let mut joined = Vec::new();
        let sound: Option<()> = gather((first..=last).map(|chunk| {
            self.with_chunk(file, header, chunk, |bytes| joined.extend(&bytes[within(chunk)]))
        }))?;
        Ok(sound.map(|()| read(&joined)))
    }

    fn with_chunk<R>(
        &self,
        file: &Path,
        header: &Header,
        chunk: u64,
        read: impl FnOnce(&[u8]) -> R,
    ) -> Result<Option<R>> {
        let slot = &self.slots[(chunk % MOST_KEPT) as usize];
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.chunk != Some(chunk) {
            slot.chunk = None;
            let offset = header.body_start + chunk * CHUNK as u64;
            slot.bytes.resize((header.body_end - offset).min(CHUNK as u64) as usize, 0);
            self.read_unchecked(file, offset, &mut slot.bytes)?;
            let expected = word_at(&self.checksums, 4 * chunk as usize) as u32;
            if chunk_checksum(chunk, &slot.bytes) != expected {
                return Ok(None);
            }
            slot.chunk = Some(chunk);
        }
        Ok(Some(read(&slot.bytes)))
    }
}

#[cold]
fn failure(file: &Path, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::damaged(file, "it was cut short while it was open"),
        _ => Error::Io { file: file.into(), error },
    }
}

//! One process's file of records: appending to it, checking it and mapping it.
//!
//! A record is four 32-bit words and a payload: the slot, the payload's length in 8-byte words,
//! the payload's checksum, and a checksum of those three and the plan.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, pod_read_unaligned};
use chomptb_reader::internal::prefetch;
use memmap2::{Mmap, MmapOptions, MmapRaw};

use super::lock::Lock;
use super::record::{Draft, HEAD};
use crate::error::{Result, failed};

pub(super) fn path(dir: &Path, part: usize) -> PathBuf {
    dir.join(format!("part-{part}"))
}

/// One more than the highest number of a part that is there.
pub(super) fn count(dir: &Path) -> Result<usize> {
    let names = dir.read_dir().map_err(failed("read", dir))?.flatten().map(|e| e.file_name());
    let numbers =
        names.filter_map(|name| name.to_str()?.strip_prefix("part-")?.parse::<u16>().ok());
    Ok(numbers.max().map_or(0, |last| usize::from(last) + 1))
}

fn head_checksum(seal: u32, [slot, words, payload]: [u32; 3]) -> u32 {
    crc32fast::hash(cast_slice(&[seal, slot, words, payload]))
}

/// Records of one part, as processes tell each other of them.
pub(super) struct Batch<'a> {
    pub part: usize,
    pub bytes: Range<u64>,
    records: &'a [u64],
}

impl Batch<'_> {
    /// Each record's slot and offset.
    pub fn records(&self) -> impl Iterator<Item = (usize, u64)> {
        self.records.chunks_exact(2).map(|record| (record[0] as usize, record[1]))
    }

    fn write(&self, news: &mut Vec<u64>) {
        if !self.records.is_empty() {
            news.extend([
                self.part as u64,
                self.bytes.start,
                self.bytes.end,
                self.records.len() as u64,
            ]);
            news.extend(self.records);
        }
    }
}

pub(super) fn batches(mut news: &[u64]) -> impl Iterator<Item = Batch<'_>> {
    std::iter::from_fn(move || {
        let (&[part, start, end, len], rest) = news.split_first_chunk()?;
        let records;
        (records, news) = rest.split_at(len as usize);
        Some(Batch { part: part as usize, bytes: start..end, records })
    })
}

/// Adds a part's sound records to `news`, and gives the end of the last one.
pub(super) fn scan(dir: &Path, part: usize, seal: u32, news: &mut Vec<u64>) -> Result<u64> {
    let path = path(dir, part);
    if !path.exists() {
        return Ok(0);
    }
    // SAFETY: the journal is locked, and a part is cut only after this map is gone.
    let map = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
    let map = map.map_err(failed("read", &path))?;
    let (mut at, mut end, mut records) = (0, 0, Vec::new());
    while let Some(head) = map.get(at..at + HEAD) {
        let [slot, words, payload_checksum, checksum] = pod_read_unaligned::<[u32; 4]>(head);
        let next = at + HEAD + 8 * words as usize;
        let sound = next <= map.len()
            && checksum == head_checksum(seal, [slot, words, payload_checksum])
            && payload_checksum == crc32fast::hash(&map[at + HEAD..next]);
        if sound {
            records.extend([slot.into(), at as u64]);
            (at, end) = (next, next as u64);
        } else {
            at += 8;
        }
    }
    Batch { part, bytes: 0..end, records: &records }.write(news);
    Ok(end)
}

/// The part that this process writes.
pub(super) struct Appender {
    path: PathBuf,
    part: usize,
    seal: u32,
    state: Mutex<Unpublished>,
}

struct Unpublished {
    file: Lock,
    bytes: Range<u64>,
    records: Vec<u64>,
}

impl Appender {
    /// The part has a lock of its own, as a process may outlive its leader.
    pub fn open(dir: &Path, part: usize, seal: u32) -> Result<Self> {
        let path = path(dir, part);
        let state = Unpublished { file: Lock::take(dir, &path)?, bytes: 0..0, records: Vec::new() };
        Ok(Self { path, part, seal, state: Mutex::new(state) })
    }

    /// Drops a torn record, and whatever else lies past `end`.
    pub fn cut(&mut self, end: u64) -> Result<()> {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        state.bytes = end..end;
        state.file.0.set_len(end).map_err(failed("write", &self.path))
    }

    pub fn append(&self, slot: usize, draft: &mut Draft) -> Result<()> {
        let bytes = draft.padded();
        let (head, payload) = bytes.split_at_mut(HEAD);
        let words = u32::try_from(payload.len() / 8).expect("a plan keeps records below 32 GiB");
        let fields = [slot as u32, words, crc32fast::hash(payload)];
        head[..12].copy_from_slice(cast_slice(&fields));
        head[12..].copy_from_slice(&head_checksum(self.seal, fields).to_ne_bytes());

        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let at = state.bytes.end;
        if let Err(error) = state.file.0.write_all(bytes) {
            // Other threads may yet append, and their records must start where one ended.
            state.file.0.set_len(at).ok();
            return Err(failed("write", &self.path)(error));
        }
        state.records.extend([slot as u64, at]);
        state.bytes.end += bytes.len() as u64;
        Ok(())
    }

    /// Tells of the records appended since the last call.
    pub fn take_news(&mut self, sync: bool) -> Result<Vec<u64>> {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        if sync && !state.records.is_empty() {
            state.file.0.sync_data().map_err(failed("write", &self.path))?;
        }
        let mut news = Vec::new();
        Batch { part: self.part, bytes: state.bytes.clone(), records: &state.records }
            .write(&mut news);
        state.bytes.start = state.bytes.end;
        state.records.clear();
        Ok(news)
    }
}

/// The maps of all parts. A place is a map's number, from 1, and an offset in it.
#[derive(Default)]
pub(super) struct Windows {
    maps: Vec<MmapRaw>,
    /// For each part, the bytes that its latest map spans, and the place of the first.
    latest: Vec<(Range<u64>, u64)>,
}

const OFFSET_BITS: u32 = 44;

impl Windows {
    /// Makes some written bytes of a part readable, and gives the place of the first.
    pub fn cover(&mut self, dir: &Path, part: usize, bytes: Range<u64>) -> Result<u64> {
        // Opening the file again is what makes NFS show another machine's writes.
        let path = path(dir, part);
        let file = File::open(&path).map_err(failed("read", &path))?;
        if file.metadata().map_err(failed("read", &path))?.len() < bytes.end {
            return Err(failed("read", &path)(std::io::Error::other("it is shorter than written")));
        }
        self.latest.resize(self.latest.len().max(part + 1), (0..0, 0));
        let (span, place) = &mut self.latest[part];
        if bytes.end > span.end {
            // Mapping past the end, where that is allowed, spares a new map after every wave.
            *span = bytes.start..if cfg!(unix) { 2 * bytes.end } else { bytes.end };
            let mut options = MmapOptions::new();
            options.offset(span.start).len((span.end - span.start) as usize);
            self.maps.push(options.map_raw_read_only(&file).map_err(failed("map", &path))?);
            *place = (self.maps.len() as u64) << OFFSET_BITS;
        }
        Ok(*place + (bytes.start - span.start))
    }

    #[inline]
    fn bytes(&self, place: u64, len: usize) -> &[u8] {
        let map = &self.maps[((place >> OFFSET_BITS) as usize).wrapping_sub(1)];
        let at = (place & ((1 << OFFSET_BITS) - 1)) as usize;
        assert!(at + len <= map.len(), "a record lies inside its map");
        // SAFETY: the range is mapped, and is part of a whole record. Those never change: parts
        // are locked, and only appended to or cut after their last record.
        unsafe { std::slice::from_raw_parts(map.as_ptr().add(at), len) }
    }

    #[inline]
    pub fn prefetch(&self, place: u64) {
        (0..2).for_each(|line| prefetch(self.bytes(place, HEAD), 64 * line));
    }

    /// The payload of the record at a place.
    #[inline]
    pub fn payload(&self, place: u64) -> &[u8] {
        let words: u32 = pod_read_unaligned(self.bytes(place + 4, 4));
        self.bytes(place + HEAD as u64, 8 * words as usize)
    }
}

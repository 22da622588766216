//! A directory and its pages in a file that is still being written, with every read checked.
//!
//! Several processes may each write a part of one checksummed chunk. They need not read each
//! other's bytes for that, because a CRC is linear: with the CRC of zeros taken out, a chunk's is the
//! xor of those of its parts, each padded with zeros. That remainder is called a **sum** here.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use chomptb_reader::raw::{CHUNK, chunk_checksum};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, failed};
use crate::generate::disk::{self, if_present};
use chomptb_engine::Monitor;
use chomptb_engine::table::Encoded;

/// The bytes that are read at once when many are checked.
const STRETCH: u64 = 1 << 18;

const ZEROS: [u8; CHUNK] = [0; CHUNK];
static ZEROS_CRC: LazyLock<u32> = LazyLock::new(|| crc32fast::hash(&ZEROS));

/// What some bytes add to the sums of the chunks that they lie in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Sums {
    /// Where they are, from the start of the directory.
    bytes: Range<u64>,
    values: Vec<u32>,
}

impl Sums {
    fn of(at: u64, bytes: &[u8]) -> Self {
        let mut sums = Self { bytes: at..at, values: Vec::new() };
        sums.push(bytes);
        sums
    }

    /// Adds the bytes that follow.
    fn push(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let lead = self.bytes.end as usize % CHUNK;
            let (part, rest) = bytes.split_at(bytes.len().min(CHUNK - lead));
            let mut hasher = crc32fast::Hasher::new();
            hasher.update(&ZEROS[..lead]);
            hasher.update(part);
            hasher.update(&ZEROS[lead + part.len()..]);
            let sum = hasher.finalize() ^ *ZEROS_CRC;
            match self.values.last_mut() {
                Some(same_chunk) if lead > 0 => *same_chunk ^= sum,
                _ => self.values.push(sum),
            }
            self.bytes.end += part.len() as u64;
            bytes = rest;
        }
    }
}

pub(super) struct PageFile {
    pub path: PathBuf,
    /// Where the directory starts.
    body: u64,
    /// The pages that it has room for, and the first of them that is not written.
    pages: Range<u64>,
    next_page: u64,
    /// Where the written pages end.
    pub end: u64,
    sums: Vec<u32>,
    /// Whether other machines write to it too.
    shared: bool,
}

impl PageFile {
    pub fn new(path: PathBuf, body: u64, pages: Range<u64>, shared: bool) -> Self {
        let end = body + 8 * (pages.end - pages.start + 1);
        Self { path, body, next_page: pages.start, pages, end, sums: Vec::new(), shared }
    }

    /// Where the directory says that a page starts.
    fn entry(&self, page: u64) -> u64 {
        self.body + 8 * (page - self.pages.start)
    }

    /// Opens it for writing. Each use opens it anew, which makes NFS show other machines' writes.
    pub fn open(&self) -> io::Result<File> {
        let options = &mut disk::writable();
        // Others are only sure to see what is synced. This flag also keeps NFS from sending the
        // whole of a block that was written in part, over what another machine put in the rest.
        #[cfg(unix)]
        if self.shared {
            std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_DSYNC);
        }
        options.open(&self.path)
    }

    /// Writes pages from number `first`, at the offset `at`. They count once they are taken in.
    pub fn write(&self, first: u64, at: u64, runs: &[Encoded]) -> Result<[Sums; 2]> {
        // Each page brings the entry that ends it, so that no byte is written twice.
        let is_first = first == self.pages.start;
        let mut entries: Vec<u8> = at.to_le_bytes().into_iter().filter(|_| is_first).collect();
        let entry = self.entry(first + u64::from(!is_first));
        let mut page_sums = Sums::of(at - self.body, &[]);
        for run in runs {
            let start = page_sums.bytes.end;
            entries.extend(run.ends.iter().flat_map(|end| (self.body + start + end).to_le_bytes()));
            page_sums.push(&run.bytes);
        }
        let write = || {
            // Each write to a shared file waits for the disk, so those are made large.
            let mut file = BufWriter::with_capacity(usize::from(self.shared) << 23, self.open()?);
            file.seek(SeekFrom::Start(entry))?;
            file.write_all(&entries)?;
            file.seek(SeekFrom::Start(at))?;
            runs.iter().try_for_each(|run| file.write_all(&run.bytes))?;
            file.flush()
        };
        write().map_err(failed("write", &self.path))?;
        Ok([Sums::of(entry - self.body, &entries), page_sums])
    }

    /// Counts as written what some process wrote, so that the pages now end at `next_page` and `end`.
    pub fn take_in(&mut self, written: &[Sums], next_page: u64, end: u64) {
        for Sums { bytes, values } in written {
            let first = (bytes.start / CHUNK as u64) as usize;
            self.sums.resize(self.sums.len().max(first + values.len()), 0);
            self.sums[first..].iter_mut().zip(values).for_each(|(sum, value)| *sum ^= value);
        }
        self.next_page = next_page;
        self.end = end;
    }

    /// Whether the file still has what was written. A read that fails proves nothing either way.
    pub fn holds(&self, written: &[Sums], monitor: &Monitor) -> Result<bool> {
        for sums in written {
            let Range { start, end } = sums.bytes;
            let mut found = Sums::of(start, &[]);
            for at in (start..end).step_by(STRETCH as usize) {
                monitor.check()?;
                let bytes = self.unchecked(self.body + at..self.body + end.min(at + STRETCH));
                found.push(
                    &if_present(bytes).map_err(failed("read", &self.path))?.unwrap_or_default(),
                );
            }
            if found != *sums {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The number of stretches that the written bytes make.
    pub fn stretches(&self) -> usize {
        (self.end - self.body).div_ceil(STRETCH) as usize
    }

    pub fn check_stretch(&self, stretch: usize) -> Result<()> {
        let start = self.body + stretch as u64 * STRETCH;
        self.checked(start..self.end.min(start + STRETCH)).map(drop)
    }

    fn unchecked(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut file = File::open(&self.path)?;
        let len = range.end - range.start;
        let mut bytes = Vec::with_capacity(len as usize + CHUNK);
        file.seek(SeekFrom::Start(range.start))?;
        file.take(len).read_to_end(&mut bytes)?;
        // What is cut off reads as zeros, and so fails its checksum.
        bytes.resize(len as usize, 0);
        Ok(bytes)
    }

    /// Reads bytes that are written, and checks the chunks that they lie in.
    fn checked(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let first = (range.start - self.body) / CHUNK as u64;
        let start = self.body + first * CHUNK as u64;
        let end = self.body + (range.end - self.body).next_multiple_of(CHUNK as u64);
        let mut bytes = self.unchecked(start..end).map_err(failed("read", &self.path))?;
        // The sums know nothing of what a killed run left, or of what others are writing now.
        let within = |at: u64| (at.clamp(start, end) - start) as usize;
        bytes[within(self.entry(self.next_page + 1))..within(self.entry(self.pages.end + 1))]
            .fill(0);
        bytes[within(self.end)..].fill(0);
        let found = Sums::of(start - self.body, &bytes).values;
        if self.sums.get(first as usize..first as usize + found.len()) != Some(&found) {
            return Err(self.damaged());
        }
        bytes.truncate(within(range.end));
        bytes.drain(..within(range.start));
        Ok(bytes)
    }

    pub fn damaged(&self) -> Error {
        let reason = "a finished section fails its checksum; the same command solves it again";
        chomptb_reader::Error::damaged(&self.path, reason).into()
    }

    /// Where each of some written pages starts, and then where the last ends.
    fn offsets(&self, pages: Range<u64>) -> Result<Vec<u64>> {
        let entries = self.checked(self.entry(pages.start)..self.entry(pages.end + 1))?;
        Ok(entries.as_chunks().0.iter().map(|&entry| u64::from_le_bytes(entry)).collect())
    }

    /// Reads written pages.
    pub fn read(&self, pages: Range<u64>) -> Result<Encoded> {
        if pages.is_empty() {
            return Ok(Encoded::default());
        }
        let offsets = self.offsets(pages)?;
        let (start, end) = (offsets[0], offsets[offsets.len() - 1]);
        let bytes = if start < end { self.checked(start..end)? } else { Vec::new() };
        Ok(Encoded { bytes, ends: offsets[1..].iter().map(|offset| offset - start).collect() })
    }

    /// Reads written pages only so that the system caches them. Any fault shows at the real read.
    pub fn fetch(&self, pages: Range<u64>) -> Option<()> {
        let offsets = (!pages.is_empty()).then(|| self.offsets(pages))?.ok()?;
        let mut file = File::open(&self.path).ok()?;
        file.seek(SeekFrom::Start(offsets[0])).ok()?;
        let pages = file.take(offsets[offsets.len() - 1] - offsets[0]);
        io::copy(&mut io::BufReader::with_capacity(1 << 18, pages), &mut io::sink()).ok().map(drop)
    }

    /// The checksums that end a table's file, once all its pages are written.
    pub fn checksums(&self) -> Result<Vec<u8>> {
        let whole = (self.end - self.body) / CHUNK as u64;
        let crc = |(index, sum): (u64, &u32)| sum ^ *ZEROS_CRC ^ chunk_checksum(index, &[]);
        let mut bytes: Vec<u8> =
            (0..whole).zip(&self.sums).map(crc).flat_map(u32::to_le_bytes).collect();
        // The last chunk is not padded in a finished table.
        let rest = self.body + whole * CHUNK as u64..self.end;
        if !rest.is_empty() {
            bytes.extend(chunk_checksum(whole, &self.checked(rest)?).to_le_bytes());
        }
        Ok(bytes)
    }
}

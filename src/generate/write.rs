//! The last pass: the journal, in rank order, into a table.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use chomptb_reader::internal::{
    CHUNK, Header, PageEncoder, chunk_checksum, page_bits, value_bytes,
};
use chomptb_reader::{Kind, TableInfo};
use rayon::prelude::*;

use crate::engine::{Watch, vectorised};
use crate::error::{Result, failed};
use crate::journal::Journal;

/// The pages that one thread encodes at a time.
const TASK_PAGES: u64 = 64;

/// Writes the table to `scratch`, syncs it, and renames it to `file`.
pub(super) fn table(
    mut header: Header,
    journal: &Journal,
    scratch: &Path,
    file: &Path,
    watch: &Watch,
) -> Result<TableInfo> {
    fill_totals(&mut header, journal);
    let written = write(&mut header, journal, scratch, watch);
    // Half a table is of no use, and may be what filled the disk.
    written.inspect_err(|_| drop(fs::remove_file(scratch)))?;
    fs::rename(scratch, file).map_err(failed("write", file))?;
    if cfg!(unix) {
        let dir = file.with_file_name(".");
        File::open(&dir).and_then(|dir| dir.sync_all()).map_err(failed("sync", &dir))?;
    }
    Ok(header.info)
}

fn fill_totals(header: &mut Header, journal: &Journal) {
    let info = &mut header.info;
    let totals = |slot| match info.kind {
        Kind::Outcome => (0, 1, journal.losses(slot).count()),
        _ => {
            let numbers = journal.numbers(slot);
            (numbers.min, numbers.max, numbers.p_positions)
        }
    };
    let all = (0..journal.slots.len()).into_par_iter().map(totals);
    (info.min_value, info.max_value, info.p_positions) =
        all.reduce(|| (0, 0, 0), |a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
    info.positions = info.rules.with_game(|game| game.positions(info.size));
    if info.p_positions == info.positions {
        // Only the filler was above 0.
        info.max_value = 0;
    }
    header.page_bits = page_bits(info.kind, info.size.count(), info.p_positions);
    header.value_bytes = value_bytes(info.kind, info.min_value, info.max_value);
}

fn write(header: &mut Header, journal: &Journal, path: &Path, watch: &Watch) -> Result<()> {
    let io = failed("write", path);
    let file = File::options().read(true).write(true).create(true).truncate(true).open(path);
    let mut out =
        Output { file: file.map_err(&io)?, entry: header.body_start, end: header.pages_start() };

    // One round's pages are written while the next round's are encoded.
    let round_pages = TASK_PAGES * 4 * rayon::current_num_threads() as u64;
    let (shared, mut encoded) = (&*header, Vec::new());
    for first in (0..shared.pages()).step_by(round_pages as usize) {
        watch.check()?;
        let end = shared.pages().min(first + round_pages);
        let tasks: Vec<u64> = (first..end).step_by(TASK_PAGES as usize).collect();
        let task = |&first: &u64| encode(shared, journal, first..end.min(first + TASK_PAGES));
        let (next, written) = rayon::join(
            || tasks.par_iter().with_max_len(1).map(task).collect::<io::Result<Vec<Pages>>>(),
            || out.append(&encoded),
        );
        encoded = written.and(next).map_err(&io)?;
        watch.advance(
            (end << shared.page_bits).min(shared.info.size.count()) - (first << shared.page_bits),
        );
    }
    out.append(&encoded).and_then(|()| out.finish(header)).map_err(&io)
}

/// Some encoded pages, and where each starts among them.
#[derive(Default)]
struct Pages {
    bytes: Vec<u8>,
    starts: Vec<u64>,
}

fn encode(header: &Header, journal: &Journal, pages: Range<u64>) -> io::Result<Pages> {
    let (mut encoder, mut out) = (PageEncoder::new(header), Pages::default());
    let (mut offsets, mut values) = (Vec::new(), Vec::new());
    for first in pages.map(|page| page << header.page_bits) {
        out.starts.push(out.bytes.len() as u64);
        let pieces =
            journal.slots.cut(first..header.info.size.count().min(first + (1 << header.page_bits)));
        if header.info.kind == Kind::Outcome {
            offsets.clear();
            for (slot, piece) in pieces {
                let start = journal.slots.ranks(slot).start;
                journal
                    .losses(slot)
                    .for_each(piece, |at| offsets.push((start + at - first) as u32));
            }
            encoder.outcomes(&offsets, &mut out.bytes);
        } else {
            values.clear();
            vectorised(
                #[inline(always)]
                || {
                    for (slot, piece) in pieces {
                        journal.numbers(slot).read(piece, &mut values);
                    }
                },
            );
            encoder.values(&values, &mut out.bytes)?;
        }
    }
    Ok(out)
}

/// A table's file, whose directory and pages grow side by side.
struct Output {
    file: File,
    /// Where the next directory entry goes.
    entry: u64,
    /// Where the next page goes.
    end: u64,
}

impl Output {
    fn write_at(&mut self, at: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(at))?;
        self.file.write_all(bytes)
    }

    fn append(&mut self, round: &[Pages]) -> io::Result<()> {
        let (mut entries, mut bytes) = (Vec::new(), Vec::new());
        for pages in round {
            let first = self.end + bytes.len() as u64;
            entries.extend(pages.starts.iter().flat_map(|start| (first + start).to_le_bytes()));
            bytes.extend_from_slice(&pages.bytes);
        }
        self.write_at(self.entry, &entries)?;
        self.write_at(self.end, &bytes)?;
        self.entry += entries.len() as u64;
        self.end += bytes.len() as u64;
        Ok(())
    }

    /// Ends the directory, reads the body back for its checksums, and writes the header.
    fn finish(mut self, header: &mut Header) -> io::Result<()> {
        self.write_at(self.entry, &self.end.to_le_bytes())?;
        header.body_end = self.end;
        header.info.bytes = self.end + 4 * header.chunks();
        let mut buffer = vec![0; 64 * CHUNK];
        for at in (header.body_start..self.end).step_by(buffer.len()) {
            buffer.truncate((self.end - at) as usize);
            self.file.seek(SeekFrom::Start(at))?;
            self.file.read_exact(&mut buffer)?;
            let first = (at - header.body_start) / CHUNK as u64;
            let checksums =
                (first..).zip(buffer.chunks(CHUNK)).map(|(i, chunk)| chunk_checksum(i, chunk));
            self.write_at(
                self.end + 4 * first,
                &checksums.flat_map(u32::to_le_bytes).collect::<Vec<u8>>(),
            )?;
        }
        self.write_at(0, &header.encode())?;
        self.file.sync_all()
    }
}

//! A table that is built in memory.

use std::ops::Range;

use chomptb_reader::raw::{CHUNK, Header, chunk_checksum};
use chomptb_reader::{Codec, Domain, Error, Table};

use super::frozen::lay_out;
use super::pages::{self, Totals};
use crate::drive::{Context, Sink, Source};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Form, Run, RunBuilder};

/// The bytes of a table, as one process solves it from its first place to its last.
pub struct MemoryTable {
    header: Header,
    /// Room for the header and the directory, and then the pages so far.
    bytes: Vec<u8>,
    /// Where each of those pages starts, and then where the last ends.
    directory: Vec<u64>,
    /// The values so far of the next page.
    partial_page: Option<Run>,
    totals: Totals,
}

impl MemoryTable {
    /// An empty table for a job, whose ranks are the places of `domain`.
    pub fn new(domain: Domain, job: &Job) -> Result<Self> {
        // These pages are the quickest to read, and a wider number hardly makes them longer.
        let (codec, value_bytes) = match job.rule().form {
            Form::Losses => (Codec::EliasFano, 0),
            Form::Counts => (Codec::Packed, 2),
            Form::Scores => (Codec::Packed, 8),
        };
        let mut header = Header::new(domain, job.rules.clone(), job.kind, codec)?;
        lay_out(&mut header, job);
        header.value_bytes = value_bytes;
        let bytes = vec![0; header.pages_start() as usize];
        let directory = vec![header.pages_start()];
        Ok(Self { header, bytes, directory, partial_page: None, totals: Totals::default() })
    }

    /// The number of pages that are written.
    fn pages(&self) -> u64 {
        self.directory.len() as u64 - 1
    }

    /// The first place that is not in a page.
    fn paged(&self) -> u64 {
        self.header.index.places().min(self.pages() << self.header.page_bits)
    }

    /// Finishes it, once it has all its places.
    pub fn into_table(mut self) -> Result<Table> {
        assert_eq!(self.pages(), self.header.pages(), "every page is written before the end");
        self.totals.complete(&mut self.header, self.bytes.len() as u64)?;
        let (head, body) = self.bytes.split_at_mut(self.header.body_start as usize);
        head.copy_from_slice(&self.header.encode());
        let directory = self.directory.iter().flat_map(|start| start.to_le_bytes());
        body.iter_mut().zip(directory).for_each(|(room, byte)| *room = byte);
        let checksums = (0..).zip(body.chunks(CHUNK)).map(|(at, chunk)| chunk_checksum(at, chunk));
        let checksums: Vec<u8> = checksums.flat_map(u32::to_le_bytes).collect();
        self.bytes.extend(checksums);
        self.bytes.shrink_to_fit();
        Ok(Table::from_bytes(self.bytes)?)
    }
}

impl Source for MemoryTable {
    fn read(&self, cuts: &[u64]) -> Result<Vec<Run>> {
        let bits = self.header.page_bits;
        let end = cuts[cuts.len() - 1];
        let pages = cuts[0] >> bits..self.pages().min(end.div_ceil(1 << bits));
        let mut builder = RunBuilder::new(self.header.info.kind, pages.start << bits);
        let start = |page: u64| self.directory[page as usize] as usize;
        let pages = pages.map(|page| &self.bytes[start(page)..start(page + 1)]);
        let decoded = builder.push_pages(&self.header, pages);
        decoded.expect("pages in memory are as they were encoded");
        if let Some(partial_page) = self.partial_page.as_ref().filter(|run| run.places.start < end)
        {
            builder.push_run(partial_page, 0..partial_page.len());
        }
        Ok(builder.runs(cuts))
    }
}

impl Sink for MemoryTable {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let held = self.partial_page.as_ref().map_or(self.paged(), |run| run.places.end);
        Some(places.start.max(held)..places.end).into_iter().filter(|gap| !gap.is_empty()).collect()
    }

    fn source(&self) -> Result<&dyn Source> {
        Ok(self)
    }

    fn write(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        let Some(end) = runs.last().map(|last| last.places.end) else { return Ok(()) };
        let partial_page = self.partial_page.take();
        let runs: Vec<&Run> = partial_page.iter().chain(runs.iter().copied()).collect();
        let pages = pages::whole_pages(&self.header, self.paged()..end);
        let encoded = cx.pool.install(|| pages::encode(&self.header, &runs, pages));
        let (tasks, totals) = encoded.map_err(|error| Error::argument(error.to_string()))?;
        self.bytes.reserve_exact(tasks.iter().map(|task| task.bytes.len()).sum());
        for task in tasks {
            self.directory.extend(task.ends.iter().map(|end| self.bytes.len() as u64 + end));
            self.bytes.extend(task.bytes);
        }
        self.totals = self.totals.plus(totals);
        let kind = self.header.info.kind;
        let rest = self.paged()..end;
        self.partial_page = (!rest.is_empty()).then(|| RunBuilder::copy(kind, &runs, rest));
        Ok(())
    }
}

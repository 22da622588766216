//! A store in memory, which ends as a table.

use std::ops::Range;

use chomptb_reader::raw::{CHUNK, Header, chunk_checksum};
use chomptb_reader::{Codec, Domain, Error, Kind, Table};

use super::pages::{self, Gathered, Totals};
use super::{Job, Record, Store, Workers, p_share};
use crate::error::Result;

/// The bytes of a table, as one process solves it from its first place to its last.
pub struct MemoryStore {
    header: Header,
    /// Room for the header, the directory, and the pages so far.
    bytes: Vec<u8>,
    /// The first page that is not written, and its values so far.
    page: u64,
    loose: Option<Record>,
    totals: Totals,
}

impl MemoryStore {
    /// An empty store for a job, whose ranks are the places of `domain`.
    pub fn new(domain: Domain, job: &Job) -> Result<Self> {
        // These pages are the quickest to read, and a wider number hardly makes them longer.
        let (codec, value_bytes) = match job.kind {
            Kind::Outcome => (Codec::EliasFano, 0),
            Kind::Score => (Codec::Packed, 8),
            _ => (Codec::Packed, 2),
        };
        let mut header = Header::for_domain(domain, job.rules.clone(), job.kind, codec)?;
        pages::choose_pages(&mut header, p_share(job));
        header.value_bytes = value_bytes;
        let bytes = vec![0; header.pages_start() as usize];
        let mut store = Self { header, bytes, page: 0, loose: None, totals: Totals::default() };
        store.set_start(0, store.header.pages_start());
        Ok(store)
    }

    fn entry(&self, page: u64) -> Range<usize> {
        let at = (self.header.body_start + 8 * page) as usize;
        at..at + 8
    }

    fn set_start(&mut self, page: u64, start: u64) {
        let entry = self.entry(page);
        self.bytes[entry].copy_from_slice(&start.to_le_bytes());
    }

    fn page_bytes(&self, page: u64) -> &[u8] {
        let start =
            |page| bytemuck::pod_read_unaligned::<u64>(&self.bytes[self.entry(page)]).to_le();
        &self.bytes[start(page) as usize..start(page + 1) as usize]
    }

    /// The first place that is not in a page.
    fn paged(&self) -> u64 {
        self.header.index.places().min(self.page << self.header.page_bits)
    }

    /// The table of a store that has all its places.
    pub fn into_table(mut self) -> Result<Table> {
        assert_eq!(self.page, self.header.pages(), "every page is written before the end");
        self.totals.complete(&mut self.header, self.bytes.len() as u64)?;
        let (head, body) = self.bytes.split_at_mut(self.header.body_start as usize);
        head.copy_from_slice(&self.header.encode());
        let checksums = (0..).zip(body.chunks(CHUNK)).map(|(at, chunk)| chunk_checksum(at, chunk));
        let checksums: Vec<u8> = checksums.flat_map(u32::to_le_bytes).collect();
        self.bytes.extend(checksums);
        self.bytes.shrink_to_fit();
        Ok(Table::from_bytes(self.bytes)?)
    }
}

impl Store for MemoryStore {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let held = self.loose.as_ref().map_or(self.paged(), |loose| loose.places.end);
        Some(places.start.max(held)..places.end).into_iter().filter(|gap| !gap.is_empty()).collect()
    }

    fn read(&self, cuts: &[u64]) -> Result<Vec<Record>> {
        let (bits, end) = (self.header.page_bits, cuts[cuts.len() - 1]);
        let pages = cuts[0] >> bits..self.page.min(end.div_ceil(1 << bits));
        let mut run = Gathered::new(self.header.info.kind, pages.start << bits);
        let decoded = run.push_pages(&self.header, pages.map(|page| self.page_bytes(page)));
        decoded.expect("pages in memory are as they were encoded");
        if let Some(loose) = self.loose.as_ref().filter(|loose| loose.places.start < end) {
            run.push_record(loose, 0..loose.len());
        }
        Ok(run.records(cuts))
    }

    fn write(&mut self, records: &[&Record], workers: &Workers) -> Result<()> {
        let Some(end) = records.last().map(|last| last.places.end) else { return Ok(()) };
        let loose = self.loose.take();
        let records: Vec<&Record> = loose.iter().chain(records.iter().copied()).collect();
        let pages = pages::whole_pages(&self.header, self.paged()..end);
        let encoded = workers.pool.install(|| pages::encode(&self.header, &records, pages));
        let (runs, totals) = encoded.map_err(|error| Error::argument(error.to_string()))?;
        self.bytes.reserve_exact(runs.iter().map(|run| run.bytes.len()).sum());
        for run in runs {
            for end in &run.ends {
                self.page += 1;
                self.set_start(self.page, self.bytes.len() as u64 + end);
            }
            self.bytes.extend(run.bytes);
        }
        self.totals = self.totals.plus(totals);
        let (kind, rest) = (self.header.info.kind, self.paged()..end);
        self.loose = (!rest.is_empty()).then(|| Gathered::copy(kind, &records, rest));
        Ok(())
    }
}

//! The table that is being written, which is the engine's sink and source.
//!
//! Its directory has the `table` itself without its header and checksums, a `log` of checkpoints,
//! and a `piece-…` for each run of places that was finished ahead of its turn. Every process keeps
//! the same account of these.

mod append;
mod file;
mod log;
mod piece;
mod resume;
mod widen;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use chomptb_reader::TableInfo;
use chomptb_reader::raw::Header;
use file::PageFile;
use log::Checkpoint;
pub(super) use piece::is_piece;
use piece::{Piece, StoredPiece};
use rayon::prelude::*;
pub(super) use widen::{WIDTHS, widened_dir};

use super::{Notice, Options, disk};
use crate::error::{Result, failed};
use chomptb_engine::{Context, Run, RunBuilder, Sink, Source};

pub(super) struct TableStore {
    pub header: Header,
    /// The folder that it was opened in, and the one that has its files, which differ once widened.
    journal: PathBuf,
    dir: PathBuf,
    /// The checksum of the run's plan.
    plan_crc: u32,
    table: StoredPiece,
    /// The pieces that wait for their turn, by first place.
    pending: BTreeMap<u64, StoredPiece>,
    /// Whether any work that an earlier run had finished failed its checksums.
    pub found_damage: bool,
    /// The least time between the starts of two syncs.
    pub sync_interval: Duration,
    last_sync: Instant,
    syncing: Option<JoinHandle<std::io::Result<()>>>,
}

impl TableStore {
    /// Opens the store in `dir`, which is locked, with what an earlier run left there.
    pub fn open(dir: &Path, header: Header, plan_crc: u32, cx: &Context) -> Result<Self> {
        let mut store = Self::open_in(dir, dir.into(), header, plan_crc, cx)?;
        // An earlier run may have begun a wider store.
        for value_bytes in WIDTHS {
            let wider = widened_dir(dir, value_bytes);
            let exists = cx.team.follow(|| wider.try_exists().map_err(failed("read", &wider)))?;
            if exists && value_bytes > store.header.value_bytes {
                store.widen(value_bytes, cx)?;
            }
        }
        Ok(store)
    }

    fn open_in(
        journal: &Path,
        dir: PathBuf,
        header: Header,
        plan_crc: u32,
        cx: &Context,
    ) -> Result<Self> {
        cx.team.follow(|| fs::create_dir_all(&dir).map_err(failed("create", &dir)))?;
        let is_shared = cx.team.size() > 1;
        let file =
            PageFile::new(dir.join("table"), header.body_start, 0..header.pages(), is_shared);
        let mut store = Self {
            header,
            journal: journal.into(),
            dir,
            plan_crc,
            table: StoredPiece { piece: Piece::default(), file },
            pending: BTreeMap::new(),
            found_damage: false,
            sync_interval: Duration::ZERO,
            last_sync: Instant::now(),
            syncing: None,
        };
        store.resume(cx)?;
        Ok(store)
    }

    fn log_path(&self) -> PathBuf {
        self.dir.join("log")
    }

    /// Counts the table as written up to a checkpoint.
    fn take_in(&mut self, checkpoint: Checkpoint) {
        let Checkpoint { page, end, totals, partial_page: after, written } = checkpoint;
        self.table.file.take_in(&written, page, end);
        let paged = self.header.index.places().min(page << self.header.page_bits);
        let places = 0..after.as_ref().map_or(paged, |run| run.places.end);
        let bytes = end - self.header.pages_start();
        self.table.piece = Piece { places, pages: 0..page, bytes, totals, before: None, after };
    }

    /// The table so far, and then the pending pieces.
    fn stored(&self) -> impl Iterator<Item = &StoredPiece> {
        std::iter::once(&self.table).chain(self.pending.values())
    }

    /// Those that hold any of some places, in order.
    fn holding(&self, places: Range<u64>) -> impl Iterator<Item = &StoredPiece> {
        let from = self.pending.range(..=places.start).next_back().map_or(0, |(&first, _)| first);
        let pending = self.pending.range(from..places.end.max(from)).map(|(_, stored)| stored);
        let all = std::iter::once(&self.table).chain(pending);
        all.filter(move |stored| stored.piece.places.end > places.start)
    }

    /// Has the disk catch up while the next round is solved, so that a power cut loses little.
    fn sync_meanwhile(&mut self) -> std::io::Result<()> {
        let is_due =
            !self.table.piece.pages.is_empty() && self.last_sync.elapsed() >= self.sync_interval;
        if is_due && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.end_sync()?;
            let files = [self.table.file.open()?, log::open(&self.log_path())?];
            let sync = move || files.iter().try_for_each(|file| disk::sync(file).map(drop));
            self.syncing = Some(std::thread::Builder::new().spawn(sync)?);
            self.last_sync = Instant::now();
        }
        Ok(())
    }

    /// The system may report a failed write only once, so each sync's result is looked at.
    fn end_sync(&mut self) -> std::io::Result<()> {
        self.syncing.take().and_then(|thread| thread.join().ok()).unwrap_or(Ok(()))
    }

    /// Reads the whole table back and checks it, each process its share. The checksums that end
    /// the file come from what was written, and something may have changed the file since.
    pub fn check_all(&self, cx: &Context) -> Result<()> {
        let check = |stretch| {
            cx.monitor.check()?;
            self.table.file.check_stretch(stretch).map(|()| true)
        };
        check_each(self.table.file.stretches(), &check, cx).map(drop)
    }

    /// Gives a table that has all its places its checksums and header, and renames it to `file`.
    pub fn finish(mut self, file: &Path, options: &Options) -> Result<TableInfo> {
        assert_eq!(
            self.table.piece.pages.end,
            self.header.pages(),
            "every page is written before the end"
        );
        self.table.piece.totals.complete(&mut self.header, self.table.file.end)?;
        let checksums = self.table.file.checksums()?;
        let path = self.table.file.path.clone();
        let mut complete = || {
            self.end_sync()?;
            let mut table = self.table.file.open()?;
            table.set_len(self.table.file.end)?;
            table.seek(SeekFrom::Start(self.table.file.end))?;
            table.write_all(&checksums)?;
            table.rewind()?;
            table.write_all(&self.header.encode())?;
            disk::sync(&table)
        };
        if !complete().map_err(failed("write", &path))? {
            options.notify(Notice::NoSync { dir: options.dir.clone() });
        }
        // Windows may refuse to replace a file that a program has open or mapped.
        let advise = |error: std::io::Error| {
            let advice = "the table is finished, so close or move what has that name, \
                          and run the same command again";
            std::io::Error::new(error.kind(), format!("{error}; {advice}"))
        };
        fs::rename(&path, file).map_err(advise).map_err(failed("write", file))?;
        let dir = file.with_file_name(".");
        disk::sync_directory(&dir).map_err(failed("sync", &dir))?;
        Ok(self.header.info)
    }
}

/// Shares some numbered checks among the team's threads, and gives the numbers of those that fail.
fn check_each(
    count: usize,
    check: &(dyn Fn(usize) -> Result<bool> + Sync),
    cx: &Context,
) -> Result<Vec<usize>> {
    let own = (cx.team.index()..count).into_par_iter().step_by(cx.team.size());
    let failing = own.filter_map(|at| check(at).map(|holds| (!holds).then_some(at)).transpose());
    Ok(cx.team.gather(cx.pool.install(|| failing.collect::<Result<Vec<_>>>()))?.concat())
}

impl Sink for TableStore {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let mut gaps = Vec::new();
        let mut start = places.start;
        for stored in self.holding(places.clone()) {
            gaps.push(start..stored.piece.places.start);
            start = stored.piece.places.end;
        }
        gaps.push(start..places.end.min(self.header.index.places()));
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    fn write(&mut self, runs: &[&Run], cx: &Context) -> chomptb_engine::Result<()> {
        self.widen_for(runs, cx)?;
        Ok(self.append(runs, cx)?)
    }

    fn source(&self) -> chomptb_engine::Result<&dyn Source> {
        Ok(self)
    }
}

impl Source for TableStore {
    fn read(&self, cuts: &[u64]) -> chomptb_engine::Result<Vec<Run>> {
        let header = &self.header;
        let places = cuts[0]..cuts[cuts.len() - 1];
        assert!(self.missing(places.clone()).is_empty(), "only finished places are read");
        // Pages are decoded whole, so reading starts with the first page, or with its piece.
        let mut holders = self.holding(places.clone()).peekable();
        let piece_start = holders.peek().map_or(0, |stored| stored.piece.places.start);
        let page_start = places.start >> header.page_bits << header.page_bits;
        let mut builder = RunBuilder::new(header.info.kind, page_start.max(piece_start));
        holders.try_for_each(|stored| stored.read_into(&mut builder, places.end, header))?;
        Ok(builder.runs(cuts))
    }

    fn fetch_ahead(&self, places: Range<u64>) {
        for stored in self.holding(places.clone()) {
            stored.file.fetch(stored.piece.pages_among(&places, &self.header));
        }
    }
}

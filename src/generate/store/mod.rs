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
use log::WritePosition;
use piece::PendingPiece;
pub(super) use piece::is_piece;
use rayon::prelude::*;
pub(super) use widen::{WIDTHS, widened_dir};

use super::{Notice, Options, disk};
use crate::error::{Result, failed};
use chomptb_engine::table::Totals;
use chomptb_engine::{Context, Run, RunBuilder, Sink, Source};

pub(super) struct TableStore {
    pub header: Header,
    /// The folder that it was opened in, and the one that has its files, which differ once widened.
    journal: PathBuf,
    dir: PathBuf,
    /// The checksum of the run's plan.
    plan_crc: u32,
    table: PageFile,
    front: WritePosition,
    /// By first place.
    parked: BTreeMap<u64, PendingPiece>,
    /// Whether any work that an earlier run had finished failed its checksums.
    pub found_damage: bool,
    /// The least time between the starts of two syncs.
    pub sync_interval: Duration,
    last_sync: Instant,
    syncing: Option<JoinHandle<std::io::Result<()>>>,
}

/// Where some finished places are.
enum Holder<'a> {
    Pages(&'a PageFile),
    Unencoded(&'a Run),
}

impl TableStore {
    /// Opens the store in `dir`, which is locked, with what an earlier run left there.
    pub fn open(dir: &Path, header: Header, plan_crc: u32, cx: &Context) -> Result<Self> {
        let mut store = Self::open_in(dir, dir.into(), header, plan_crc, cx)?;
        store.resume_widening(cx)?;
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
        let table =
            PageFile::new(dir.join("table"), header.body_start, 0..header.pages(), is_shared);
        let mut store = Self {
            front: WritePosition {
                page: 0,
                end: table.end,
                totals: Totals::default(),
                partial_page: None,
            },
            header,
            journal: journal.into(),
            dir,
            plan_crc,
            table,
            parked: BTreeMap::new(),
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

    fn first_place(&self, page: u64) -> u64 {
        self.header.index.places().min(page << self.header.page_bits)
    }

    /// The first place past a front.
    fn first_gap(&self, front: &WritePosition) -> u64 {
        front.partial_page.as_ref().map_or(self.first_place(front.page), |run| run.places.end)
    }

    /// The parked pieces that hold any of some places, in order.
    fn parked_in(&self, places: Range<u64>) -> impl Iterator<Item = &PendingPiece> {
        let from = self.parked.range(..=places.start).next_back().map_or(0, |(&first, _)| first);
        let parked = self.parked.range(from..places.end.max(from)).map(|(_, parked)| parked);
        parked.filter(move |parked| parked.piece.places.end > places.start)
    }

    fn gaps(&self, places: Range<u64>) -> Vec<Range<u64>> {
        let (mut gaps, mut start) = (Vec::new(), places.start.max(self.first_gap(&self.front)));
        for parked in self.parked_in(places.clone()) {
            gaps.push(start..parked.piece.places.start);
            start = start.max(parked.piece.places.end);
        }
        gaps.push(start..places.end.min(self.header.index.places()));
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    /// What holds the finished ones among some places, in order, each with those that it holds.
    fn holders(&self, places: Range<u64>) -> impl Iterator<Item = (Holder<'_>, Range<u64>)> {
        fn unencoded(run: &Option<Run>) -> Option<(Holder<'_>, Range<u64>)> {
            run.as_ref().map(|run| (Holder::Unencoded(run), run.places.clone()))
        }
        let paged = |file, pages: Range<u64>| {
            Some((Holder::Pages(file), self.first_place(pages.start)..self.first_place(pages.end)))
        };
        let table = [paged(&self.table, 0..self.front.page), unencoded(&self.front.partial_page)];
        let parked =
            self.parked_in(places.clone()).flat_map(move |PendingPiece { piece, file, .. }| {
                [
                    unencoded(&piece.before),
                    paged(file, piece.pages.clone()),
                    unencoded(&piece.after),
                ]
            });
        let clipped = move |(holder, held): (_, Range<u64>)| {
            (holder, held.start.max(places.start)..held.end.min(places.end))
        };
        table.into_iter().chain(parked).flatten().map(clipped).filter(|(_, held)| !held.is_empty())
    }

    fn pages_of(&self, places: Range<u64>) -> Range<u64> {
        places.start >> self.header.page_bits..((places.end - 1) >> self.header.page_bits) + 1
    }

    /// Has the disk catch up while the next round is solved, so that a power cut loses little.
    fn sync_meanwhile(&mut self) -> std::io::Result<()> {
        let is_due = self.front.page > 0 && self.last_sync.elapsed() >= self.sync_interval;
        if is_due && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.end_sync()?;
            let files = [self.table.open()?, log::open(&self.log_path())?];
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
        let Context { team, pool, monitor } = *cx;
        let own = (team.index()..self.table.stretches()).into_par_iter().step_by(team.size());
        let check = |stretch| {
            monitor.check()?;
            self.table.check_stretch(stretch)
        };
        team.agree(pool.install(|| own.try_for_each(check)))
    }

    /// Gives a table that has all its places its checksums and header, and renames it to `file`.
    pub fn finish(mut self, file: &Path, options: &Options) -> Result<TableInfo> {
        assert_eq!(self.front.page, self.header.pages(), "every page is written before the end");
        self.front.totals.complete(&mut self.header, self.table.end)?;
        let (checksums, path) = (self.table.checksums()?, self.table.path.clone());
        let mut complete = || {
            self.end_sync()?;
            let mut table = self.table.open()?;
            table.set_len(self.table.end)?;
            table.seek(SeekFrom::Start(self.table.end))?;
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

impl Sink for TableStore {
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>> {
        self.gaps(places)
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
        let kind = self.header.info.kind;
        let places = cuts[0]..cuts[cuts.len() - 1];
        let mut builder: Option<RunBuilder> = None;
        for (holder, held) in self.holders(places.clone()) {
            match holder {
                Holder::Unencoded(run) => {
                    let offsets = held.start - run.places.start..held.end - run.places.start;
                    builder
                        .get_or_insert_with(|| RunBuilder::new(kind, held.start))
                        .push_run(run, offsets);
                }
                Holder::Pages(file) => {
                    let pages = self.pages_of(held);
                    let builder = builder.get_or_insert_with(|| {
                        RunBuilder::new(kind, self.first_place(pages.start))
                    });
                    let pushed = builder.push_pages(&self.header, file.read(pages)?.pages());
                    pushed.ok_or_else(|| file.damaged())?;
                }
            }
        }
        assert!(self.gaps(places).is_empty(), "only finished places are read");
        Ok(builder.map(|builder| builder.runs(cuts)).unwrap_or_default())
    }

    fn fetch_ahead(&self, places: Range<u64>) {
        for (holder, held) in self.holders(places) {
            if let Holder::Pages(file) = holder {
                file.fetch(self.pages_of(held));
            }
        }
    }
}

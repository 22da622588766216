//! Writing half a box while the engine solves a whole one.
//!
//! Bites in a first row lead to tall diagrams, which the engine pulls in rank order and a half
//! table holds only as their conjugates. So the **square** that starts the solved box is kept whole
//! in the journal, and is **folded** into the table as it is solved. The layers past the square are
//! all wide, and go to the table as they are.

mod fold;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use chomptb_engine::table::lay_out;
use chomptb_engine::{Context, Job, Result, Run, RunBuilder, Sink, Source, Space, overlapping};
use chomptb_reader::raw::{Header, Ranker};
use chomptb_reader::{BoxSize, Codec, Kind};
use fold::HalfSelector;
use rayon::prelude::*;

use super::journal;
use super::store::TableStore;

/// The box that is solved for a half table. For a square's outcomes it has a row fewer: diagrams
/// with that row are tall, or as tall as wide, and no wide one leads to them.
pub(super) fn solved_box(header: &Header) -> BoxSize {
    let (rows, cols) = (header.index.size().rows(), header.index.size().cols());
    let spared = header.index.is_wide_only() && rows == cols;
    BoxSize::new(rows - u32::from(spared), cols).unwrap_or(header.index.size())
}

/// The header of the square that a half table's journal keeps whole.
pub(super) fn square_header(header: &Header) -> Header {
    let info = &header.info;
    let side = solved_box(header).rows();
    let size = BoxSize::new(side, side).expect("it lies inside a box");
    let codec = if info.kind == Kind::Outcome { Codec::EliasFano } else { Codec::Packed };
    let mut square = Header::new(size.into(), info.rules.clone(), info.kind, codec)
        .expect("every box has an index");
    let ranker = &Space::Outline(Ranker::new(size));
    lay_out(&mut square, &Job { rules: &info.rules, kind: info.kind, ranker });
    square.value_bytes = if info.kind == Kind::Outcome { 0 } else { 2 };
    square
}

/// A store of the solved box's ranks.
pub(super) struct HalfStore<'a> {
    table: &'a mut TableStore,
    square: TableStore,
    selector: HalfSelector,
    /// The ranks of the square, and the places that they are folded into.
    square_ranks: u64,
    folded_places: u64,
}

impl<'a> HalfStore<'a> {
    pub fn open(
        table: &'a mut TableStore,
        dir: &Path,
        plan_crc: u32,
        cx: &Context,
    ) -> Result<Self> {
        let ranker = Ranker::new(solved_box(&table.header));
        // Its checksums differ from the table's, so that neither could take the other's files.
        let plan_crc = !plan_crc;
        let header = square_header(&table.header);
        let mut square = TableStore::open(&dir.join(journal::SQUARE), header, plan_crc, cx)?;
        // The square is deleted at the end, so a short run never has to wait for its disk.
        square.sync_interval = Duration::from_secs(5);
        let square_ranks = square.header.index.places();
        let folded_places = table.header.index.places() - (ranker.count() - square_ranks);
        let selector =
            HalfSelector::new(table.header.index.clone(), table.header.info.kind, ranker);
        Ok(Self { table, square, selector, square_ranks, folded_places })
    }

    /// Folds the square again if the table lacks any of it, which only damage can cause.
    pub fn mend(&mut self, cx: &Context) -> Result<()> {
        if self.table.missing(0..self.folded_places).is_empty() {
            return Ok(());
        }
        let task_len = if self.table.header.index.is_wide_only() { 1 << 22 } else { 1 << 16 };
        let read = |ranks| Ok(self.selector.fold(&self.square.read_one(ranks)?));
        let all = std::iter::once(0..self.square_ranks).collect();
        chomptb_engine::copy(all, task_len, &read, self.table, cx)
    }

    /// The place of a rank past the square.
    fn place(&self, rank: u64) -> u64 {
        rank - self.square_ranks + self.folded_places
    }

    fn rank(&self, place: u64) -> u64 {
        place - self.folded_places + self.square_ranks
    }

    /// Cuts ranks into those in the square, and the places of those past it.
    fn split(&self, Range { start, end }: Range<u64>) -> (Range<u64>, Range<u64>) {
        let edge = self.square_ranks;
        (start.min(edge)..end.min(edge), self.place(start.max(edge))..self.place(end.max(edge)))
    }
}

impl Sink for HalfStore<'_> {
    fn missing(&self, ranks: Range<u64>) -> Vec<Range<u64>> {
        let (inside, past) = self.split(ranks);
        let mut gaps = self.square.missing(inside);
        gaps.extend(
            self.table.missing(past).iter().map(|gap| self.rank(gap.start)..self.rank(gap.end)),
        );
        gaps
    }

    fn source(&self) -> Result<&dyn Source> {
        Ok(self)
    }

    fn write(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        let kind = self.table.header.info.kind;
        let edge = self.square_ranks;
        let in_square = &runs[..runs.partition_point(|run| run.places.start < edge)];
        let mut halved: Vec<Run> = cx.pool.install(|| {
            in_square.par_iter().flat_map_iter(|run| self.selector.fold(run)).collect()
        });
        halved.extend(overlapping(runs, edge..u64::MAX).map(|(run, offsets)| {
            let past = match offsets.start {
                0 => run.clone(),
                _ => RunBuilder::copy(kind, &[run], edge..run.places.end),
            };
            past.moved(|rank| self.place(rank))
        }));
        // The table goes first, as what the square holds counts as done.
        halved.sort_unstable_by_key(|run| run.places.start);
        self.table.write(&halved.iter().collect::<Vec<_>>(), cx)?;
        self.square.write(in_square, cx)
    }
}

impl Source for HalfStore<'_> {
    fn read(&self, cuts: &[u64]) -> Result<Vec<Run>> {
        let (inside, past) = self.split(cuts[0]..cuts[cuts.len() - 1]);
        if past.is_empty() {
            return self.square.read(cuts);
        }
        if inside.is_empty() {
            let cuts: Vec<u64> = cuts.iter().map(|&rank| self.place(rank)).collect();
            let runs = self.table.read(&cuts)?.into_iter();
            return Ok(runs.map(|run| run.moved(|place| self.rank(place))).collect());
        }
        let kind = self.table.header.info.kind;
        let mut both = self.read(&[inside.start, inside.end])?;
        both.extend(self.read(&[inside.end, cuts[cuts.len() - 1]])?);
        let both = [&both[0], &both[1]];
        Ok(cuts.windows(2).map(|pair| RunBuilder::copy(kind, &both, pair[0]..pair[1])).collect())
    }

    fn fetch_ahead(&self, ranks: Range<u64>) {
        let (inside, past) = self.split(ranks);
        self.square.fetch_ahead(inside);
        self.table.fetch_ahead(past);
    }
}

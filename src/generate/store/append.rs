//! Adding a round's values to the table. Each process writes its own, at offsets that all work out
//! alike from the pieces' sizes.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::ops::Range;

use chomptb_engine::table::Encoded;
use chomptb_engine::{Context, Run, Sink, Team};

use super::TableStore;
use super::file::Sums;
use super::log::{self, Checkpoint};
use super::piece::{Piece, StoredPiece};
use crate::error::{Result, failed};

/// The bytes of pending pieces that a process copies before their files are deleted.
const COPY_BYTES: u64 = 32 << 20;

/// A round is written in this many slabs, unless they would be small.
const SLABS: u64 = 16;
const LEAST_SLAB_PAGES: u64 = 1 << 12;

/// Pieces that have just been solved, by first place. Only its own process has a piece's pages.
type FreshPieces = BTreeMap<u64, (Piece, Option<Vec<Encoded>>)>;

impl TableStore {
    pub(super) fn append(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        let header = self.header.clone();
        let path = self.table.file.path.clone();
        let encode = |slab: &[Range<u64>]| {
            let pieces = slab.iter().map(|places| Piece::encode(&header, runs, places.clone()));
            pieces.collect::<std::io::Result<Vec<_>>>().map_err(failed("write", &path))
        };
        // The pool encodes each slab while this thread writes the one before.
        let slabs = self.slabs(runs, cx.team.size());
        let mut encoded = cx.pool.install(|| encode(&slabs[0]));
        for slab in &slabs[1..] {
            let ready = std::mem::replace(&mut encoded, Ok(Vec::new()));
            cx.pool.in_place_scope(|scope| {
                scope.spawn(|_| encoded = encode(slab));
                self.add(ready, cx)
            })?;
        }
        self.add(encoded, cx)
    }

    /// The runs of places that the runs have and the store lacks, in at least one group. The
    /// processes of a team write in step, and so each has just one.
    fn slabs(&self, runs: &[&Run], processes: usize) -> Vec<Vec<Range<u64>>> {
        let adjacent = runs.chunk_by(|a, b| a.places.end == b.places.start);
        let gaps = adjacent
            .flat_map(|runs| self.missing(runs[0].places.start..runs[runs.len() - 1].places.end));
        let places: u64 = runs.iter().map(|run| run.len()).sum();
        let size = (places / SLABS).max(LEAST_SLAB_PAGES << self.header.page_bits);
        let size = if processes == 1 { size } else { u64::MAX };
        let mut slabs = vec![Vec::new()];
        let mut filled = 0;
        for mut gap in gaps {
            while !gap.is_empty() {
                let slab = (filled / size) as usize;
                let len = (gap.end - gap.start).min(size - filled % size);
                slabs.resize(slab + 1, Vec::new());
                slabs[slab].push(gap.start..gap.start + len);
                gap.start += len;
                filled += len;
            }
        }
        slabs
    }

    /// Writes this process's pieces, in step with the others, and then all that were waiting for them.
    fn add(&mut self, own: Result<Vec<(Piece, Vec<Encoded>)>>, cx: &Context) -> Result<()> {
        let Context { team, monitor, .. } = *cx;
        let own = team.agree(own)?;
        let described: Vec<Piece> = own.iter().map(|(piece, _)| piece.clone()).collect();
        let mut fresh = FreshPieces::new();
        for piece in team.exchange(described)?.into_iter().flatten() {
            fresh.insert(piece.places.start, (piece, None));
        }
        for (piece, pages) in own {
            fresh.insert(piece.places.start, (piece, Some(pages)));
        }
        self.advance(&mut fresh, team)?;

        // The rest are early, and wait in files of their own.
        let saved = fresh.into_values().filter_map(|(piece, pages)| {
            Some(piece.save(&self.dir, &pages?, self.plan_crc, team.size() > 1))
        });
        for saved in team.gather(saved.collect::<Result<Vec<_>>>())?.iter().flatten() {
            self.pending.insert(saved.0.places.start, StoredPiece::new(&self.dir, saved));
        }
        while self.pending.contains_key(&self.table.piece.places.end) {
            team.agree(monitor.check())?;
            self.advance(&mut FreshPieces::new(), team)?;
        }
        team.follow(|| self.sync_meanwhile().map_err(failed("write", &self.table.file.path)))
    }

    /// Moves into the table the pieces that follow on from it, and logs a checkpoint.
    fn advance(&mut self, fresh: &mut FreshPieces, team: &dyn Team) -> Result<()> {
        let mut table = self.table.piece.clone();
        let written = team.gather(self.write_following(&mut table, fresh, team))?.concat();
        let still_early = self.pending.split_off(&table.places.end);
        let copied = std::mem::replace(&mut self.pending, still_early);
        let checkpoint = Checkpoint {
            page: table.pages.end,
            end: self.header.pages_start() + table.bytes,
            totals: table.totals,
            partial_page: table.after,
            written,
        };
        team.follow(|| -> Result<_> {
            // If it reaches the disk and its pages do not, they fail its checksums.
            let frame = log::frame(&checkpoint, self.plan_crc);
            let path = self.log_path();
            log::open(&path)
                .and_then(|mut log| log.write_all(&frame))
                .map_err(failed("write", &path))?;
            copied.values().for_each(|stored| drop(fs::remove_file(&stored.file.path)));
            Ok(())
        })?;
        self.take_in(checkpoint);
        Ok(())
    }

    /// Extends `table` by the pieces that follow on from it, and writes this process's share of
    /// their pages. The process that has copied least copies the next pending piece.
    fn write_following(
        &self,
        table: &mut Piece,
        fresh: &mut FreshPieces,
        team: &dyn Team,
    ) -> Result<Vec<Sums>> {
        let file = &self.table.file;
        let mut copied = vec![0; team.size()];
        let mut written = Vec::new();
        loop {
            let idlest = (0..team.size()).min_by_key(|&process| copied[process]).unwrap_or(0);
            let (piece, pages) = if let Some(fresh) = fresh.remove(&table.places.end) {
                fresh
            } else if let Some(next) = self.pending.get(&table.places.end)
                && copied[idlest] < COPY_BYTES
            {
                copied[idlest] += next.piece.bytes;
                let pages =
                    (idlest == team.index()).then(|| next.file.read(next.piece.pages.clone()));
                (next.piece.clone(), pages.transpose()?.map(|pages| vec![pages]))
            } else {
                return Ok(written);
            };
            let page = table.pages.end;
            let offset = self.header.pages_start() + table.bytes;
            let between =
                table.extend(&piece, &self.header).map_err(failed("write", &file.path))?;
            if let Some(mut pages) = pages.filter(|_| table.pages.end > page) {
                pages.splice(..0, between);
                written.extend(file.write(page, offset, &pages)?);
            }
        }
    }
}

//! Adding a round's values to the table. Each process writes its own, at offsets that all work out
//! alike from the pieces' sizes.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use super::TableStore;
use super::file::Sums;
use super::log::{self, Checkpoint, WritePosition};
use super::piece::{PendingPiece, Piece};
use crate::error::{Result, failed};
use chomptb_engine::table::{self, Encoded};
use chomptb_engine::{Context, Run, RunBuilder};

/// The bytes of parked pieces that a process copies before their files are deleted.
const COPY_BYTES: u64 = 32 << 20;

/// A round is written in this many slabs, unless they would be small.
const SLABS: u64 = 16;
const LEAST_SLAB_PAGES: u64 = 1 << 12;

/// A piece that has just been solved. Only its own process has its pages.
struct Fresh {
    piece: Piece,
    process: usize,
    pages: Vec<Encoded>,
}

/// Pages that this process is to write to the table.
struct Placement {
    page: u64,
    at: u64,
    pages: Vec<Encoded>,
    /// The first place of a parked piece whose pages follow those.
    parked: Option<u64>,
}

/// What a process has written: to the table, and to the file of each piece that it parked.
type Written = (Vec<Sums>, Vec<(u64, [Sums; 2])>);

impl TableStore {
    pub(super) fn append(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        let (header, path) = (self.header.clone(), self.table.path.clone());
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
            .flat_map(|runs| self.gaps(runs[0].places.start..runs[runs.len() - 1].places.end));
        let places: u64 = runs.iter().map(|run| run.len()).sum();
        let size = (places / SLABS).max(LEAST_SLAB_PAGES << self.header.page_bits);
        let size = if processes == 1 { size } else { u64::MAX };
        let (mut slabs, mut slab, mut room) = (Vec::new(), Vec::new(), size);
        for Range { mut start, end } in gaps {
            while end - start > room {
                slab.push(start..start + room);
                slabs.push(std::mem::take(&mut slab));
                (start, room) = (start + room, size);
            }
            slab.push(start..end);
            room = (room - (end - start)).max(1);
        }
        slabs.push(slab);
        slabs
    }

    /// Writes this process's pieces, in step with the others, and then all that were waiting for them.
    fn add(&mut self, own: Result<Vec<(Piece, Vec<Encoded>)>>, cx: &Context) -> Result<()> {
        let Context { team, monitor, .. } = *cx;
        let (pieces, mut pages): (Vec<Piece>, Vec<_>) = team.agree(own)?.into_iter().unzip();
        let mut fresh = BTreeMap::new();
        for (process, pieces) in team.exchange(pieces)?.into_iter().enumerate() {
            for (at, piece) in pieces.into_iter().enumerate() {
                let own = pages.get_mut(at).filter(|_| process == team.index());
                let pages = own.map(std::mem::take).unwrap_or_default();
                fresh.insert(piece.places.start, Fresh { piece, process, pages });
            }
        }
        self.step(fresh, cx)?;
        while self.parked.contains_key(&self.first_gap(&self.front)) {
            team.agree(monitor.check())?;
            self.step(BTreeMap::new(), cx)?;
        }
        let path = self.table.path.clone();
        team.follow(|| self.sync_meanwhile().map_err(failed("write", &path)))
    }

    /// Puts in the table the pieces that follow on from it, and parks the other fresh ones.
    fn step(&mut self, mut fresh: BTreeMap<u64, Fresh>, cx: &Context) -> Result<()> {
        let team = cx.team;
        let (mut front, mut placements) = (self.front.clone(), Vec::new());
        let (mut copying, mut copied) = (vec![0; team.size()], Vec::new());
        loop {
            let (first, page, at) = (self.first_gap(&front), front.page, front.end);
            let idlest = (0..team.size()).min_by_key(|&process| copying[process]).unwrap_or(0);
            let (piece, process, mut pages, parked) =
                match (fresh.remove(&first), self.parked.get(&first)) {
                    (Some(fresh), _) => (fresh.piece, fresh.process, fresh.pages, None),
                    (None, Some(PendingPiece { piece, .. })) if copying[idlest] < COPY_BYTES => {
                        copying[idlest] += piece.bytes;
                        copied.push(first);
                        (piece.clone(), idlest, Vec::new(), Some(first))
                    }
                    _ => break,
                };
            pages.splice(..0, self.advance(&mut front, piece)?);
            if process == team.index() && front.page > page {
                placements.push(Placement { page, at, pages, parked });
            }
        }

        let (own, shared) = (team.index(), team.size() > 1);
        let to_park = fresh.values().filter(|fresh| fresh.process == own);
        let written = self.write_out(placements, to_park, shared);
        let (to_table, to_park): (Vec<_>, Vec<_>) = team.gather(written)?.into_iter().unzip();
        for (first, sums) in to_park.into_iter().flatten() {
            let parked =
                fresh.remove(&first).map(|fresh| PendingPiece::new(&self.dir, fresh.piece, sums));
            self.parked.extend(parked.map(|parked| (first, parked)));
        }
        let checkpoint = Checkpoint { front, written: to_table.concat() };
        let spent: Vec<PendingPiece> =
            copied.iter().filter_map(|first| self.parked.remove(first)).collect();
        team.follow(|| -> Result<_> {
            let path = self.log_path();
            log::append(&path, &checkpoint, self.plan_crc).map_err(failed("write", &path))?;
            spent.iter().for_each(|parked| drop(fs::remove_file(&parked.file.path)));
            Ok(())
        })?;
        self.table.take_in(&checkpoint.written, checkpoint.front.page, checkpoint.front.end);
        self.front = checkpoint.front;
        Ok(())
    }

    /// Moves the front past a piece. It gives the page that the piece's first values fill up, if any.
    fn advance(&self, front: &mut WritePosition, piece: Piece) -> Result<Option<Encoded>> {
        let (header, mut seam) = (&self.header, None);
        if let Some(before) = piece.before {
            let page = header.places_of(front.page);
            let runs: Vec<&Run> = front.partial_page.iter().chain([&before]).collect();
            if before.places.end < page.end {
                front.partial_page =
                    Some(RunBuilder::copy(header.info.kind, &runs, page.start..before.places.end));
                return Ok(None);
            }
            let encoded = table::encode_few(header, &runs, front.page..front.page + 1);
            let (page, totals) = encoded.map_err(failed("write", &self.table.path))?;
            front.end += page.bytes.len() as u64;
            seam = Some(page);
            front.totals = front.totals.plus(totals);
        }
        let (end, totals) = (front.end + piece.bytes, front.totals.plus(piece.totals));
        *front = WritePosition { page: piece.pages.end, end, totals, partial_page: piece.after };
        Ok(seam)
    }

    fn write_out<'a>(
        &self,
        placements: Vec<Placement>,
        to_park: impl Iterator<Item = &'a Fresh>,
        shared: bool,
    ) -> Result<Written> {
        let (mut to_table, mut parked) = (Vec::new(), Vec::new());
        for mut placement in placements {
            let source = placement.parked.map(|first| &self.parked[&first]);
            if let Some(PendingPiece { piece, file, .. }) =
                source.filter(|p| !Range::is_empty(&p.piece.pages))
            {
                placement.pages.push(file.read(piece.pages.clone())?);
            }
            to_table.extend(self.table.write(placement.page, placement.at, &placement.pages)?);
        }
        for Fresh { piece, pages, .. } in to_park {
            parked.push((piece.places.start, piece.park(&self.dir, pages, self.plan_crc, shared)?));
        }
        Ok((to_table, parked))
    }
}

//! Moving to wider numbers when a value does not fit.
//!
//! The width of a table's numbers is chosen before any is known. To widen them, the finished pages
//! are encoded again in a store in a folder of its own, and the narrow store is deleted only once
//! that is on disk. So a kill at any point loses nothing, and nothing is solved twice.

use std::fs;
use std::path::{Path, PathBuf};

use chomptb_engine::{Context, Run, Sink, Source};
use chomptb_reader::raw::Header;

use super::{PendingPiece, TableStore};
use crate::error::{Result, failed};
use crate::generate::disk;

/// The bytes that a widened number can have.
pub(in crate::generate) const WIDTHS: [usize; 3] = [2, 4, 8];

/// The folder, within a journal, of the store that was widened to so many bytes.
pub(in crate::generate) fn widened_dir(journal: &Path, value_bytes: usize) -> PathBuf {
    journal.join(format!("wide-{value_bytes}"))
}

impl TableStore {
    /// Widens the numbers, in every process alike, if any process has a run that needs it.
    pub(super) fn widen_for(&mut self, runs: &[&Run], cx: &Context) -> Result<()> {
        // Values that have not filled a page yet are kept unencoded, and may be too wide as well.
        let pieces = self.parked.values().map(|parked| &parked.piece);
        let waiting = pieces.flat_map(|piece| [&piece.before, &piece.after]);
        let waiting = waiting.chain([&self.front.partial_page]).flatten();
        let bounds = runs.iter().copied().chain(waiting).map(Run::bounds);
        let needed = bounds.map(|(min, max)| self.header.value_bytes_for(min, max)).max();
        match cx.team.exchange(needed)?.into_iter().flatten().max() {
            Some(needed) if needed > self.header.value_bytes => self.widen(needed, cx),
            _ => Ok(()),
        }
    }

    /// Goes on in any wider store that an earlier run began.
    pub(super) fn resume_widening(&mut self, cx: &Context) -> Result<()> {
        for value_bytes in WIDTHS {
            let dir = widened_dir(&self.journal, value_bytes);
            let exists = cx.team.follow(|| dir.try_exists().map_err(failed("read", &dir)))?;
            if exists && value_bytes > self.header.value_bytes {
                self.widen(value_bytes, cx)?;
            }
        }
        Ok(())
    }

    fn widen(&mut self, value_bytes: usize, cx: &Context) -> Result<()> {
        let header = Header { value_bytes, ..self.header.clone() };
        let dir = widened_dir(&self.journal, value_bytes);
        let mut wider = Self::open_in(&self.journal, dir, header, self.plan_crc, cx)?;
        let lacking = wider.missing(0..self.header.index.places());
        let held = lacking.into_iter().flat_map(|gap| self.holders(gap).map(|(_, held)| held));
        let narrow = &*self;
        let read = |places| Ok(vec![narrow.read_one(places)?]);
        chomptb_engine::copy(held.collect(), 32 << self.header.page_bits, &read, &mut wider, cx)?;
        cx.team.follow(|| {
            disk::sync_files(&wider.dir, wider.files()?)?;
            // Windows may keep a file's name while the thread that syncs it has it open.
            self.end_sync().map_err(failed("write", &self.table.path))?;
            let delete = |file: &PathBuf| fs::remove_file(file).map_err(failed("delete", file));
            self.files()?.iter().try_for_each(delete)
        })?;
        wider.found_damage |= self.found_damage;
        *self = wider;
        Ok(())
    }

    /// Its files. The log is first, as one that outlived its pages would look damaged.
    fn files(&self) -> Result<Vec<PathBuf>> {
        Ok([vec![self.log_path(), self.table.path.clone()], PendingPiece::paths(&self.dir)?]
            .concat())
    }
}

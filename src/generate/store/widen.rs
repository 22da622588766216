//! Moving to wider numbers when a value does not fit.
//!
//! The width of a table's numbers is chosen before any is known. To widen them, the finished pages
//! are encoded again in a store in a folder of its own, and the narrow store is deleted only once
//! that is on disk. So a kill at any point loses nothing, and nothing is solved twice.

use std::fs;
use std::path::{Path, PathBuf};

use chomptb_engine::{Context, Run, Sink, Source};
use chomptb_reader::raw::Header;

use super::TableStore;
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
        let waiting = self.stored().flat_map(|stored| [&stored.piece.before, &stored.piece.after]);
        let bounds = runs.iter().copied().chain(waiting.flatten()).map(Run::bounds);
        let needed = bounds.map(|(min, max)| self.header.value_bytes_for(min, max)).max();
        match cx.team.exchange(needed)?.into_iter().flatten().max() {
            Some(needed) if needed > self.header.value_bytes => self.widen(needed, cx),
            _ => Ok(()),
        }
    }

    pub(super) fn widen(&mut self, value_bytes: usize, cx: &Context) -> Result<()> {
        let header = Header { value_bytes, ..self.header.clone() };
        let dir = widened_dir(&self.journal, value_bytes);
        let mut wider = Self::open_in(&self.journal, dir, header, self.plan_crc, cx)?;
        let lacking = self.stored().flat_map(|stored| wider.missing(stored.piece.places.clone()));
        let read = |places| Ok(vec![self.read_one(places)?]);
        chomptb_engine::copy(
            lacking.collect(),
            32 << self.header.page_bits,
            &read,
            &mut wider,
            cx,
        )?;
        cx.team.follow(|| {
            disk::sync_files(&wider.dir, wider.files())?;
            // Windows may keep a file's name while the thread that syncs it has it open.
            self.end_sync().map_err(failed("write", &self.table.file.path))?;
            let delete = |file: &PathBuf| fs::remove_file(file).map_err(failed("delete", file));
            self.files().iter().try_for_each(delete)
        })?;
        wider.found_damage |= self.found_damage;
        *self = wider;
        Ok(())
    }

    /// Its files. The log is first, as one that outlived its pages would look damaged.
    fn files(&self) -> Vec<PathBuf> {
        let pages = self.stored().map(|stored| stored.file.path.clone());
        std::iter::once(self.log_path()).chain(pages).collect()
    }
}

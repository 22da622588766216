//! Taking up what an earlier run wrote, as far as it is sound.

use std::fs;
use std::path::Path;

use chomptb_engine::{Context, Sink};

use super::piece::{self, Description, StoredPiece};
use super::{TableStore, check_each, log};
use crate::error::{Result, failed};
use crate::generate::disk;

impl TableStore {
    /// Reads every byte that was written, each process its share, and drops what fails its
    /// checksums: in the table, all from there on. If any read fails, nothing is dropped.
    pub(super) fn resume(&mut self, cx: &Context) -> Result<()> {
        let (checkpoints, saved) = cx.team.follow(|| -> Result<_> {
            let path = self.log_path();
            let checkpoints = log::read(&path, self.plan_crc).map_err(failed("read", &path))?;
            let mut saved: Vec<Description> = Vec::new();
            for path in piece::files_in(&self.dir)? {
                saved.extend(log::read_last(&path, self.plan_crc).map_err(failed("read", &path))?);
            }
            Ok((checkpoints, saved))
        })?;

        let in_table = |at: usize| self.table.file.holds(&checkpoints[at].0.written, cx.monitor);
        let in_own_file = |at: usize| saved[at].0.file(&self.dir).holds(&saved[at].1, cx.monitor);
        let bad_checkpoints = check_each(checkpoints.len(), &in_table, cx)?;
        let bad_pieces = check_each(saved.len(), &in_own_file, cx)?;
        self.found_damage = !bad_checkpoints.is_empty() || !bad_pieces.is_empty();

        let mut log_end = 0;
        let sound = bad_checkpoints.into_iter().min().unwrap_or(usize::MAX);
        for (checkpoint, end) in checkpoints.into_iter().take(sound) {
            self.take_in(checkpoint);
            log_end = end;
        }
        for (at, saved) in saved.iter().enumerate() {
            // A kill can leave the file of a piece that is in the table already.
            let places = &saved.0.places;
            if !bad_pieces.contains(&at) && self.missing(places.clone()) == [places.clone()] {
                self.pending.insert(places.start, StoredPiece::new(&self.dir, saved));
            }
        }
        cx.team.follow(|| self.discard_the_rest(log_end))
    }

    fn discard_the_rest(&self, log_end: u64) -> Result<()> {
        let cut = |path: &Path, len: u64| {
            let file = disk::writable().open(path);
            file.and_then(|file| file.set_len(len.min(file.metadata()?.len())))
                .map_err(failed("write", path))
        };
        cut(&self.log_path(), log_end)?;
        cut(&self.table.file.path, self.table.file.end)?;
        let mut paths = piece::files_in(&self.dir)?;
        paths.retain(|path| self.pending.values().all(|stored| stored.file.path != *path));
        paths.iter().try_for_each(|path| fs::remove_file(path).map_err(failed("delete", path)))
    }
}

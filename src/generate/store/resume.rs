//! Taking up what an earlier run wrote, as far as it is sound.

use std::fs::{self, File};

use rayon::prelude::*;

use super::TableStore;
use super::log;
use super::piece::PendingPiece;
use crate::error::{Result, failed};
use chomptb_engine::Context;

impl TableStore {
    /// Reads every byte that was written, each process its share, and drops what fails its
    /// checksums: in the table, all from there on. If any read fails, nothing is dropped.
    pub(super) fn resume(&mut self, cx: &Context) -> Result<()> {
        let Context { team, pool, monitor } = *cx;
        let log_path = self.log_path();
        let (checkpoints, pieces) = team.follow(|| -> Result<_> {
            let checkpoints =
                log::read(&log_path, self.plan_crc).map_err(failed("read", &log_path))?;
            let mut pieces = Vec::new();
            for path in PendingPiece::paths(&self.dir)? {
                pieces.extend(PendingPiece::describe(&path, self.plan_crc)?);
            }
            Ok((checkpoints, pieces))
        })?;
        let parked: Vec<PendingPiece> = pieces
            .into_iter()
            .map(|(piece, sums)| PendingPiece::new(&self.dir, piece, sums))
            .collect();

        // Checkpoints and pieces are numbered together, in that order.
        let is_sound = |at: usize| match checkpoints.get(at) {
            Some((checkpoint, _)) => (checkpoint.written.iter())
                .try_fold(true, |sound, sums| Ok(sound && self.table.holds(sums, monitor)?)),
            None => parked[at - checkpoints.len()].is_sound(monitor),
        };
        let mine = (team.index()..checkpoints.len() + parked.len()).into_par_iter();
        let unsound = mine
            .step_by(team.size())
            .filter_map(|at| is_sound(at).map(|sound| (!sound).then_some(at)).transpose());
        let unsound = team.gather(pool.install(|| unsound.collect::<Result<Vec<_>>>()))?.concat();
        self.found_damage = !unsound.is_empty();

        let (count, mut log_end) = (checkpoints.len(), 0);
        let sound = checkpoints.into_iter().enumerate().take_while(|(at, _)| !unsound.contains(at));
        for (_, (checkpoint, end)) in sound {
            self.table.take_in(&checkpoint.written, checkpoint.front.page, checkpoint.front.end);
            (self.front, log_end) = (checkpoint.front, end);
        }
        for (at, parked) in (count..).zip(parked) {
            // A kill can leave the file of a piece that is in the table already.
            let places = parked.piece.places.clone();
            if !unsound.contains(&at) && self.gaps(places.clone()) == [places.clone()] {
                self.parked.insert(places.start, parked);
            }
        }
        team.follow(|| self.discard_the_rest(log_end))
    }

    fn discard_the_rest(&self, log_end: u64) -> Result<()> {
        let cut = |path: &std::path::Path, len: u64| {
            let file = File::options().write(true).create(true).truncate(false).open(path)?;
            file.set_len(len.min(file.metadata()?.len()))
        };
        let log_path = self.log_path();
        cut(&log_path, log_end).map_err(failed("write", &log_path))?;
        cut(&self.table.path, self.table.end).map_err(failed("write", &self.table.path))?;
        let mut paths = PendingPiece::paths(&self.dir)?;
        paths.retain(|path| self.parked.values().all(|parked| parked.file.path != *path));
        paths.iter().try_for_each(|path| fs::remove_file(path).map_err(failed("delete", path)))
    }
}

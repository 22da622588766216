//! A finished run of places on its way into the table.
//!
//! Pages lie in the table in order and without gaps, so a piece can go there only once all before
//! it has. One that is early waits in a file of its own, where all processes can pull from it.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use chomptb_reader::raw::Header;
use serde::{Deserialize, Serialize};

use super::file::{PageFile, Sums};
use super::log::{self, frame, unframe};
use crate::error::{Result, failed};
use crate::generate::disk;
use chomptb_engine::table::{self, Encoded, Totals};
use chomptb_engine::{Monitor, Run, RunBuilder};

/// Whether a file has a name that pieces are given.
pub(in crate::generate) fn is_piece(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let places = name.strip_prefix("piece-").and_then(|places| places.split_once('-'));
    places.is_some_and(|(start, end)| start.parse::<u64>().is_ok() && end.parse::<u64>().is_ok())
}

/// All about a piece but the bytes of its pages.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Piece {
    pub places: Range<u64>,
    /// The pages that lie wholly in it, their bytes and their totals.
    pub pages: Range<u64>,
    pub bytes: u64,
    pub totals: Totals,
    /// The values on either side of those pages. They make up pages with other pieces' values.
    pub before: Option<Run>,
    pub after: Option<Run>,
}

impl Piece {
    /// Encodes some places from runs that cover them.
    pub fn encode(
        header: &Header,
        runs: &[&Run],
        places: Range<u64>,
    ) -> std::io::Result<(Self, Vec<Encoded>)> {
        let pages = table::whole_pages(header, places.clone());
        let (encoded, totals) = table::encode(header, runs, pages.clone())?;
        let start = |page: u64| places.end.min(page << header.page_bits);
        let loose = |places: Range<u64>| {
            (!places.is_empty()).then(|| RunBuilder::copy(header.info.kind, runs, places))
        };
        let (before, after) =
            (loose(places.start..start(pages.start)), loose(start(pages.end)..places.end));
        let bytes = encoded.iter().map(|run| run.bytes.len() as u64).sum();
        Ok((Self { places, pages, bytes, totals, before, after }, encoded))
    }

    fn file(&self, dir: &Path) -> PageFile {
        let path = dir.join(format!("piece-{}-{}", self.places.start, self.places.end));
        PageFile::new(path, 0, self.pages.clone(), false)
    }

    /// Writes it to a file of its own: a directory, the pages, and then its description. If it
    /// is `shared` with other machines, they can read it once this returns.
    pub fn park(
        &self,
        dir: &Path,
        pages: &[Encoded],
        plan_crc: u32,
        shared: bool,
    ) -> Result<[Sums; 2]> {
        let parked = self.file(dir);
        let sums = parked.write(self.pages.start, parked.end, pages)?;
        let describe = |mut file: File| {
            file.set_len(parked.end + self.bytes)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(&frame(&(self, &sums), plan_crc))?;
            if shared { disk::sync(&file).map(drop) } else { Ok(()) }
        };
        parked.open().and_then(describe).map_err(failed("write", &parked.path))?;
        Ok(sums)
    }
}

/// A piece in a file of its own.
pub(super) struct PendingPiece {
    pub piece: Piece,
    pub file: PageFile,
    sums: [Sums; 2],
}

impl PendingPiece {
    pub fn new(dir: &Path, piece: Piece, sums: [Sums; 2]) -> Self {
        let mut file = piece.file(dir);
        file.take_in(&sums, piece.pages.end, file.end + piece.bytes);
        Self { piece, file, sums }
    }

    /// The files of pieces in a directory.
    pub fn paths(dir: &Path) -> Result<Vec<PathBuf>> {
        let mut paths = disk::list(dir)?;
        paths.retain(|path| is_piece(path));
        Ok(paths)
    }

    /// The piece that an earlier run left in a file, if its description is whole and this run's.
    pub fn describe(path: &Path, plan_crc: u32) -> Result<Option<(Piece, [Sums; 2])>> {
        let frame = log::last_frame(path).map_err(failed("read", path))?;
        Ok(unframe(&mut &frame[..], plan_crc))
    }

    /// Whether its file still has what was written.
    pub fn is_sound(&self, monitor: &Monitor) -> Result<bool> {
        Ok(self.file.holds(&self.sums[0], monitor)? && self.file.holds(&self.sums[1], monitor)?)
    }
}

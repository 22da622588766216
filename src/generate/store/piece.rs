//! A finished run of places on its way into the table.
//!
//! Pages lie in the table in order and without gaps, so a piece can go there only once all before
//! it has. One that is early waits in a file of its own, where all processes can pull from it.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use chomptb_reader::raw::Header;
use serde::{Deserialize, Serialize};

use super::file::{PageFile, Sums};
use super::log;
use crate::error::{Result, failed};
use crate::generate::disk;
use chomptb_engine::table::{self, Encoded, Totals};
use chomptb_engine::{Run, RunBuilder};

/// Whether a file has a name that pieces are given.
pub(in crate::generate) fn is_piece(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let places = name.strip_prefix("piece-").and_then(|places| places.split_once('-'));
    places.is_some_and(|(start, end)| start.parse::<u64>().is_ok() && end.parse::<u64>().is_ok())
}

/// The files of pieces in a directory.
pub(super) fn files_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = disk::list(dir)?;
    paths.retain(|path| is_piece(path));
    Ok(paths)
}

/// All about a piece but the bytes of its pages. Journals hold these fields.
#[derive(Clone, Default, Serialize, Deserialize)]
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

/// What ends a piece's file: the piece, and the sums of its directory and of its pages.
pub(super) type Description = (Piece, [Sums; 2]);

impl Piece {
    /// Encodes some places from runs that cover them.
    pub fn encode(
        header: &Header,
        runs: &[&Run],
        places: Range<u64>,
    ) -> io::Result<(Self, Vec<Encoded>)> {
        let pages = table::whole_pages(header, places.clone());
        let (encoded, totals) = table::encode(header, runs, pages.clone())?;
        let start = |page: u64| places.end.min(page << header.page_bits);
        let unencoded = |places: Range<u64>| {
            (!places.is_empty()).then(|| RunBuilder::copy(header.info.kind, runs, places))
        };
        let before = unencoded(places.start..start(pages.start));
        let after = unencoded(start(pages.end)..places.end);
        let bytes = encoded.iter().map(|run| run.bytes.len() as u64).sum();
        Ok((Self { places, pages, bytes, totals, before, after }, encoded))
    }

    /// Takes in the piece that follows. It gives the page between them, if they fill one.
    pub fn extend(&mut self, next: &Self, header: &Header) -> io::Result<Option<Encoded>> {
        self.places.end = next.places.end;
        let mut between = None;
        if let Some(before) = &next.before {
            let page = self.pages.end;
            let places = header.places_of(page);
            let runs: Vec<&Run> = self.after.iter().chain([before]).collect();
            if before.places.end < places.end {
                let so_far = places.start..before.places.end;
                self.after = Some(RunBuilder::copy(header.info.kind, &runs, so_far));
                return Ok(None);
            }
            let (encoded, totals) = table::encode_few(header, &runs, page..page + 1)?;
            self.bytes += encoded.bytes.len() as u64;
            self.totals = self.totals.plus(totals);
            between = Some(encoded);
        }
        self.pages.end = next.pages.end;
        self.bytes += next.bytes;
        self.totals = self.totals.plus(next.totals);
        self.after.clone_from(&next.after);
        Ok(between)
    }

    /// Its own pages that hold any of some places.
    pub fn pages_among(&self, places: &Range<u64>, header: &Header) -> Range<u64> {
        let first = places.start >> header.page_bits;
        let end = places.end.div_ceil(1 << header.page_bits);
        first.max(self.pages.start)..end.min(self.pages.end)
    }

    /// Its own file in `dir`, with nothing taken in yet.
    pub fn file(&self, dir: &Path) -> PageFile {
        let path = dir.join(format!("piece-{}-{}", self.places.start, self.places.end));
        PageFile::new(path, 0, self.pages.clone(), false)
    }

    /// Writes it to a file of its own: a directory, the pages, and then its description. If it
    /// is `shared` with other machines, they can read it once this returns.
    pub fn save(
        self,
        dir: &Path,
        pages: &[Encoded],
        plan_crc: u32,
        shared: bool,
    ) -> Result<Description> {
        let own = self.file(dir);
        let sums = own.write(self.pages.start, own.end, pages)?;
        let describe = |mut file: File| {
            file.set_len(own.end + self.bytes)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(&log::frame(&(&self, &sums), plan_crc))?;
            if shared { disk::sync(&file).map(drop) } else { Ok(()) }
        };
        own.open().and_then(describe).map_err(failed("write", &own.path))?;
        Ok((self, sums))
    }
}

/// A piece whose pages are in a file. The table so far is one too.
pub(super) struct StoredPiece {
    pub piece: Piece,
    pub file: PageFile,
}

impl StoredPiece {
    /// A piece that was saved in `dir`.
    pub fn new(dir: &Path, (piece, sums): &Description) -> Self {
        let mut file = piece.file(dir);
        file.take_in(sums, piece.pages.end, file.end + piece.bytes);
        Self { piece: piece.clone(), file }
    }

    /// Appends its values to a builder that ends at the start of this piece or of a page, until
    /// the builder has the places before `end`.
    pub fn read_into(&self, builder: &mut RunBuilder, end: u64, header: &Header) -> Result<()> {
        let push_unencoded = |builder: &mut RunBuilder, run: &Option<Run>| {
            if let Some(run) = run.as_ref().filter(|run| run.places.start == builder.places.end) {
                builder.push_run(run, 0..run.len());
            }
        };
        push_unencoded(builder, &self.piece.before);
        let pages = self.piece.pages_among(&(builder.places.end..end), header);
        let decoded = builder.push_pages(header, self.file.read(pages)?.pages());
        decoded.ok_or_else(|| self.file.damaged())?;
        push_unencoded(builder, &self.piece.after);
        Ok(())
    }
}

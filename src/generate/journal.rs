//! The directory of an unfinished table: its `lock`, the `plan` that says what the table is to be,
//! and the files that hold the work so far.
//!
//! The directory may be a link to one that has other things in it, so files are deleted by name.

use std::fs;
use std::path::{Path, PathBuf};

use chomptb_reader::Codec;
use chomptb_reader::raw::Header;

use super::disk::{self, Lock, if_present};
use super::store::{WIDTHS, is_piece, widened_dir};
use crate::error::{Error, Result, failed};

/// Raise it whenever the files of a journal change their form.
const VERSION: u32 = 2;

const SUFFIX: &str = ".chomp.journal";

/// The directory, within a half table's journal, of the work on its square.
pub(super) const SQUARE: &str = "square";

/// The directory beside a table that holds the work on it until it is whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Journal {
    /// Where it is.
    pub dir: PathBuf,
}

/// The contents of `plan`: the version, and the header as far as it is known at the start.
fn plan(header: &Header) -> Vec<u8> {
    let mut plan = [&VERSION.to_le_bytes()[..], &header.encode()].concat();
    // Drop the header's CRC, or every plan would get the same checksum.
    plan.truncate(plan.len() - 4);
    plan
}

/// Every other checksum in a journal starts from this one, so no run accepts another's files.
pub(super) fn plan_crc(header: &Header) -> u32 {
    crc32fast::hash(&plan(header))
}

impl Journal {
    pub(super) fn of(table: &Path) -> Self {
        Self { dir: table.with_extension(&SUFFIX[1..]) }
    }

    /// The journals in a directory of tables, by name. A directory that cannot be read has none.
    pub fn all_in(dir: &Path) -> Vec<Self> {
        let mut dirs = disk::list(dir).unwrap_or_default();
        dirs.retain(|dir| dir.to_string_lossy().ends_with(SUFFIX) && dir.join("plan").exists());
        dirs.sort();
        dirs.into_iter().map(|dir| Self { dir }).collect()
    }

    /// The bytes that its work takes on disk.
    pub fn bytes(&self) -> u64 {
        let files = self.work_files().unwrap_or_default();
        files.iter().flat_map(|file| file.metadata()).map(|about| about.len()).sum()
    }

    fn plan_path(&self) -> PathBuf {
        self.dir.join("plan")
    }

    /// The folders within it that can hold work.
    fn folders(&self) -> impl Iterator<Item = PathBuf> {
        WIDTHS.map(|width| widened_dir(&self.dir, width)).into_iter().chain([self.dir.join(SQUARE)])
    }

    /// The files that hold finished work.
    fn work_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = disk::list(&self.dir)?;
        for folder in self.folders() {
            files.extend(disk::list(&folder)?);
        }
        files.retain(|file| file.ends_with("table") || file.ends_with("log") || is_piece(file));
        Ok(files)
    }

    /// The header that a run goes on with: `wanted`, with the codec and width of any work here.
    ///
    /// # Errors
    /// [`Error::OtherJournal`] if the work is not in the `asked` codec, or is not for this table.
    pub(super) fn header_to_resume(&self, wanted: &Header, asked: Option<Codec>) -> Result<Header> {
        let path = self.plan_path();
        let found = if_present(fs::read(&path)).map_err(failed("read", &path))?;
        let is_other_version =
            |plan: &Vec<u8>| plan.len() > 4 && !plan.starts_with(&VERSION.to_le_bytes());
        if self.work_files()?.is_empty() && !found.as_ref().is_some_and(is_other_version) {
            return Ok(wanted.clone());
        }
        let other = |codec| Error::OtherJournal { journal: self.dir.clone(), codec };
        let mut header = wanted.clone();
        for codec in [Codec::EliasFano, Codec::Packed, Codec::Zstd] {
            for value_bytes in [0, 1, 2, 4, 8] {
                header.info.codec = codec;
                header.value_bytes = value_bytes;
                if found == Some(plan(&header)) {
                    let is_asked = asked.is_none_or(|asked| asked == codec);
                    return if is_asked { Ok(header) } else { Err(other(Some(codec))) };
                }
            }
        }
        Err(other(None))
    }

    pub(super) fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.dir).map_err(failed("create", &self.dir))?;
        Lock::take(&self.dir, &self.dir.join("lock"))
    }

    /// Makes it the journal of this table. Work on any other is deleted.
    pub(super) fn prepare(&self, header: &Header) -> Result<()> {
        let path = self.plan_path();
        if if_present(fs::read(&path)).map_err(failed("read", &path))? == Some(plan(header)) {
            return Ok(());
        }
        self.clear()?;
        fs::write(&path, plan(header)).map_err(failed("write", &path))?;
        // Work that outlived its plan in a power cut could not be resumed.
        disk::sync_files(&self.dir, [path])
    }

    /// Deletes the work, and then the plan, so that a kill never leaves work without its plan.
    fn clear(&self) -> Result<()> {
        let delete = |file: &PathBuf| {
            if_present(fs::remove_file(file)).map(drop).map_err(failed("delete", file))
        };
        self.work_files()?.iter().try_for_each(delete)?;
        self.folders().for_each(|folder| drop(fs::remove_dir(folder)));
        delete(&self.plan_path())
    }

    /// Deletes a journal whose `table` has been moved out: its run was killed just as it finished.
    pub(super) fn remove_if_spent(&self) {
        let square = self.dir.join(SQUARE);
        let is_table = |file: &PathBuf| file.ends_with("table") && !file.starts_with(&square);
        if self.dir.exists()
            && let Ok(lock) = self.lock()
            && self.work_files().is_ok_and(|files| !files.iter().any(is_table))
        {
            self.remove(lock);
        }
    }

    /// Deletes the journal. The table is whole by then, so a failure only leaves litter.
    pub(super) fn remove(&self, lock: Lock) {
        // Without a plan, a file with the name of work is somebody else's.
        if self.plan_path().exists() {
            self.clear().ok();
        }
        fs::remove_file(self.dir.join("lock")).ok();
        // NFS and Windows refuse to remove a directory that has an open file in it.
        drop(lock);
        fs::remove_dir(&self.dir).ok();
    }
}

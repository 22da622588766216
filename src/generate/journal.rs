//! The directory of an unfinished table: its `lock`, and the `plan` that says what it is to be.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use chomptb_reader::raw::Header;

use super::lock::Lock;
use crate::error::{Result, failed};

/// Raise it whenever the files of a journal change their form. Release 1's was 1.
const VERSION: u32 = 2;

pub(super) struct Journal {
    pub dir: PathBuf,
}

/// What the plan of a table is: the version, and the header as far as it is known at the start.
fn plan(header: &Header) -> Vec<u8> {
    let mut plan = [&VERSION.to_le_bytes()[..], &header.encode()].concat();
    // The header ends in its own CRC, which would cancel it out of the seal.
    plan.truncate(plan.len() - 4);
    plan
}

/// The checksum that ties all in a journal to its plan.
pub(super) fn seal(header: &Header) -> u32 {
    crc32fast::hash(&plan(header))
}

impl Journal {
    pub fn of(table: &Path) -> Self {
        Self { dir: table.with_extension("chomp.journal") }
    }

    fn plan_path(&self) -> PathBuf {
        self.dir.join("plan")
    }

    /// Whether a run has begun here, of whatever table and version.
    pub fn is_begun(&self) -> bool {
        self.plan_path().exists()
    }

    /// Whether the run that has begun here is of this very table, and by this version.
    pub fn is_for(&self, header: &Header) -> bool {
        fs::read(self.plan_path()).is_ok_and(|found| found == plan(header))
    }

    /// The bytes that its files take.
    pub fn bytes(&self) -> u64 {
        fn under(dir: &Path) -> u64 {
            let size = |entry: fs::DirEntry| match entry.metadata() {
                Ok(about) if about.is_dir() => under(&entry.path()),
                about => about.map_or(0, |about| about.len()),
            };
            dir.read_dir().into_iter().flatten().flatten().map(size).sum()
        }
        under(&self.dir)
    }

    pub fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.dir).map_err(failed("create", &self.dir))?;
        Lock::take(&self.dir, &self.dir.join("lock"))
    }

    /// Makes it the journal of this table. Whatever belongs to another plan is deleted.
    pub fn prepare(&self, header: &Header) -> Result<()> {
        if self.is_for(header) {
            return Ok(());
        }
        let entries = self.dir.read_dir().map_err(failed("read", &self.dir))?.flatten();
        for path in entries.filter(|entry| entry.file_name() != "lock").map(|entry| entry.path()) {
            let removed =
                if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(failed("delete", &path))?;
        }
        let path = self.plan_path();
        File::create(&path)
            .and_then(|mut file| file.write_all(&plan(header)))
            .map_err(failed("write", &path))
    }

    /// Deletes a journal that is older than its table: a run was killed just as it finished.
    pub fn remove_if_spent(&self, table: &Path) {
        let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
        if self.dir.is_dir()
            && modified(&self.plan_path()) <= modified(table)
            && let Ok(lock) = self.lock()
        {
            self.remove(lock);
        }
    }

    /// Deletes the journal. The table is whole by then, so a failure only leaves litter.
    pub fn remove(&self, lock: Lock) {
        // NFS and Windows may refuse to remove a directory that has an open file in it.
        if fs::remove_dir_all(&self.dir).is_err() {
            drop(lock);
            fs::remove_dir_all(&self.dir).ok();
        }
    }
}

//! The journal's directory: its lock and its plan.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use chomptb_reader::internal::Header;
use chomptb_reader::{BoxSize, Codec, Kind, Rules};

use super::lock::Lock;
use super::part;
use crate::engine::Method;
use crate::error::{Result, failed};

/// Raise it whenever the slots of a plan or the coding of a record change.
const ENGINE_VERSION: u32 = 1;

/// The directory of one table's journal.
pub(crate) struct Home {
    pub dir: PathBuf,
    /// What a plan for this table starts with.
    identity: Vec<u8>,
}

impl Home {
    pub fn new(table: &Path, size: BoxSize, rules: &Rules, kind: Kind) -> Self {
        // Records are in the machine's byte order, so the version is too.
        let mut identity = ENGINE_VERSION.to_ne_bytes().to_vec();
        identity.extend(Header::new(size, rules.clone(), kind, Codec::Packed).encode());
        Self { dir: table.with_extension("chomp.journal"), identity }
    }

    fn plan(&self, method: Method) -> Vec<u8> {
        let mut plan = [&self.identity[..], &method.encode().to_le_bytes()].concat();
        plan.extend(self.seal(method).to_le_bytes());
        plan
    }

    /// The checksum that ties records to their plan.
    pub fn seal(&self, method: Method) -> u32 {
        // The header ends in its own CRC, which would cancel it out of a second one.
        let identity = &self.identity[..self.identity.len() - 4];
        crc32fast::hash(&[identity, &method.encode().to_le_bytes()].concat())
    }

    /// The method of the journal that is there, if it is for this very table and engine.
    pub fn method(&self) -> Option<Method> {
        let plan = fs::read(self.dir.join("plan")).ok()?;
        let method =
            Method::decode(u64::from_le_bytes(*plan.get(self.identity.len()..)?.first_chunk()?));
        (plan == self.plan(method)).then_some(method)
    }

    /// The bytes that the directory's files take.
    pub fn bytes(&self) -> u64 {
        let entries = self.dir.read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|about| about.len()).sum()
    }

    pub fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.dir).map_err(failed("create", &self.dir))?;
        Lock::take(&self.dir, &self.dir.join("lock"))
    }

    /// Makes the journal one of `method`. Whatever belongs to another plan is deleted.
    pub fn prepare(&self, method: Method) -> Result<()> {
        if self.method() == Some(method) {
            return Ok(());
        }
        for index in 0..part::count(&self.dir)? {
            fs::remove_file(part::path(&self.dir, index)).ok();
        }
        let path = self.dir.join("plan");
        let write =
            |mut file: File| file.write_all(&self.plan(method)).and_then(|()| file.sync_all());
        File::create(&path).and_then(write).map_err(failed("write", &path))
    }

    /// Deletes a journal that is older than its table: a run was killed just as it finished.
    pub fn remove_if_spent(&self, table: &Path) {
        let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
        if self.dir.is_dir()
            && modified(&self.dir.join("plan")) <= modified(table)
            && let Ok(lock) = self.lock()
        {
            self.remove(lock);
        }
    }

    /// Deletes the journal. The table is whole by then, so a failure only leaves litter.
    pub fn remove(&self, lock: Lock) {
        // NFS cannot remove a directory that has an open file in it.
        if fs::remove_dir_all(&self.dir).is_err() {
            drop(lock);
            fs::remove_dir_all(&self.dir).ok();
        }
    }
}

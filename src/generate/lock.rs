//! Files that only one run may have.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::error::{Error, Result, failed};

/// A file with an exclusive lock that ends with it or with the process.
pub(super) struct Lock(File);

impl Lock {
    pub(super) fn take(journal: &Path, path: &Path) -> Result<Self> {
        // Windows locks only a file that is open for reading or writing, and not for appending.
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = file.map_err(failed("create", path))?;
        match file.try_lock() {
            // The run that held it may have finished, and deleted the file, since it was opened.
            Ok(()) if path.exists() => Ok(Self(file)),
            Ok(()) | Err(TryLockError::WouldBlock) => {
                Err(Error::Locked { journal: journal.into() })
            }
            Err(TryLockError::Error(error)) => Err(failed("lock", path)(error)),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that the program forked meanwhile has the file open too.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_ends_though_a_copy_of_its_file_is_open() {
        let dir = tempfile::tempdir().unwrap();
        let take = || Lock::take(dir.path(), &dir.path().join("lock"));
        let lock = take().unwrap();
        let _inherited = lock.0.try_clone().unwrap();
        assert!(matches!(take(), Err(Error::Locked { .. })));
        drop(lock);
        assert!(take().is_ok());
    }
}

//! Locking, syncing and listing files, also on file systems that have no lock or no sync.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, failed};

/// Turns a missing file into `None`. Any other failure says nothing of the file, and stays one.
pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Opens a file to write anywhere in it. One that is missing is made, and no byte is dropped.
pub(super) fn writable() -> OpenOptions {
    File::options().write(true).create(true).truncate(false).clone()
}

/// The paths in a directory. One that is missing has none.
pub(super) fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = if_present(dir.read_dir()).map_err(failed("read", dir))?;
    entries
        .into_iter()
        .flatten()
        .map(|entry| Ok(entry.map_err(failed("read", dir))?.path()))
        .collect()
}

/// Whether the file system lacks the operation altogether.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(code) = error.raw_os_error() {
        use libc::{EINVAL, ENOSYS, ENOTSUP, ENOTTY, EOPNOTSUPP};
        return [ENOTSUP, EOPNOTSUPP, ENOTTY, EINVAL, ENOSYS].contains(&code);
    }
    error.kind() == ErrorKind::Unsupported
}

/// Waits until a file's bytes are on the disk. It gives `false` if the file system cannot do that.
pub(crate) fn sync(file: &File) -> io::Result<bool> {
    let result = file.sync_all();
    // On a Mac that asked for F_FULLFSYNC, which an SMB share lacks though it has plain fsync.
    #[cfg(target_vendor = "apple")]
    let result = result.or_else(|error| {
        if !is_unsupported(&error) {
            return Err(error);
        }
        // SAFETY: the descriptor is open for as long as `file` is borrowed.
        match unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    });
    match result {
        Err(error) if is_unsupported(&error) => Ok(false),
        other => other.map(|()| true),
    }
}

/// Waits until the names in a directory are on the disk. Windows cannot open a directory for that.
pub(super) fn sync_directory(dir: &Path) -> io::Result<()> {
    if cfg!(unix) {
        sync(&File::open(dir)?)?;
    }
    Ok(())
}

/// Waits until some files of a directory are on the disk, with their names and the directory's own.
pub(super) fn sync_files(dir: &Path, files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    for file in files {
        let opened = File::options().write(true).open(&file);
        opened.and_then(|opened| sync(&opened)).map_err(failed("sync", &file))?;
    }
    [dir, &dir.with_file_name(".")]
        .into_iter()
        .try_for_each(sync_directory)
        .map_err(failed("sync", dir))
}

/// A file with an exclusive lock that ends with it or with the process.
pub(super) struct Lock {
    file: File,
    /// False on a file system that has no locks.
    pub is_held: bool,
}

impl Lock {
    pub(super) fn take(journal: &Path, path: &Path) -> Result<Self> {
        // Windows locks only a file that is open for reading or writing, and not for appending.
        let file = writable().open(path).map_err(failed("create", path))?;
        match file.try_lock() {
            // The run that held it may have finished, and deleted the file, since it was opened.
            Ok(()) if path.exists() => Ok(Self { file, is_held: true }),
            Ok(()) | Err(TryLockError::WouldBlock) => {
                Err(Error::Locked { journal: journal.into() })
            }
            Err(TryLockError::Error(error)) if is_unsupported(&error) => {
                Ok(Self { file, is_held: false })
            }
            Err(TryLockError::Error(error)) => Err(failed("lock", path)(error)),
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child that the program forked meanwhile has the file open too.
    fn drop(&mut self) {
        self.file.unlock().ok();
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
        let _inherited = lock.file.try_clone().unwrap();
        assert!(matches!(take(), Err(Error::Locked { .. })));
        drop(lock);
        assert!(take().is_ok());
    }
}

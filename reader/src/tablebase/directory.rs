//! Opening the tables in a directory.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Tablebase;
use crate::{Error, ErrorKind, Result, Rules, Table};

impl Tablebase {
    /// Opens a directory's tables of standard Chomp, with the built-in ones behind them. `dir` may
    /// also be a single table's file.
    ///
    /// It reads the header of each `*.chomp` file; names otherwise mean nothing. A file that is
    /// damaged, unreadable or too new is [passed over](Tablebase::passed_over).
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// [`Error::Io`] if the directory cannot be read. If `dir` is one file, that and
    /// [`Error::Damaged`] for the file.
    #[cfg(feature = "mmap")]
    pub unsafe fn open(dir: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        unsafe { Self::open_rules(dir, Rules::Standard) }
    }

    /// Opens a directory's tables of the given rules, as [`Tablebase::open`] does.
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// As [`Tablebase::open`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open_rules(dir: impl AsRef<Path>, rules: Rules) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        Ok(Self::choose(unsafe { Self::open_all(dir) }?, rules))
    }

    /// Opens a directory's tables of the given rules for [positioned reads](Table::from_file),
    /// which are safe whatever happens to the files later. Otherwise it is `Tablebase::open_rules`.
    ///
    /// ```
    /// use chomptb_reader::{Grundy, Rules, Tablebase};
    ///
    /// let tables = Tablebase::from_dir("tables", Rules::Standard)?;
    /// assert_eq!(tables.grundy(&"3x4".parse()?)?, Grundy(9));
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::open_all_with`].
    pub fn from_dir(dir: impl AsRef<Path>, rules: Rules) -> Result<Self> {
        Ok(Self::choose(Self::open_all_with(dir, |file| Table::from_file(file))?, rules))
    }

    fn choose(mut all: Vec<Self>, rules: Rules) -> Self {
        match all.iter().position(|tables| tables.rules == rules) {
            Some(found) => all.swap_remove(found),
            None => Self { passed_over: all.swap_remove(0).passed_over, ..Self::new(rules) },
        }
    }

    /// Opens a tablebase for each of the rules that a directory has tables of. The first is always
    /// standard Chomp's.
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// As [`Tablebase::open`].
    #[cfg(feature = "mmap")]
    pub unsafe fn open_all(dir: impl AsRef<Path>) -> Result<Vec<Self>> {
        // SAFETY: the caller makes the same promise.
        Self::open_all_with(dir, |file| unsafe { Table::open(file) })
    }

    /// Opens a tablebase for each of the rules that a directory has tables of, with the caller's
    /// own way to open a file. The first is always standard Chomp's.
    ///
    /// # Errors
    /// [`Error::Io`] if the directory cannot be read. If `dir` is one file, what `open` gives.
    pub fn open_all_with(
        dir: impl AsRef<Path>,
        mut open: impl FnMut(&Path) -> Result<Table>,
    ) -> Result<Vec<Self>> {
        let (mut all, mut refused) = (vec![Self::builtin_for(Rules::Standard)], Vec::new());
        for file in table_files(dir.as_ref())? {
            match open(&file) {
                Ok(table) => {
                    let rules = &table.info().rules;
                    let at = all.iter().position(|t| t.rules == *rules).unwrap_or(all.len());
                    if at == all.len() {
                        all.push(Self::new(rules.clone()));
                    }
                    all[at].add(table)?;
                }
                // The caller asked for this very file, so there is nothing to go on with.
                Err(error) if file == dir.as_ref() && error.kind() != ErrorKind::NewerFormat => {
                    return Err(error);
                }
                Err(error) => refused.push(error),
            }
        }
        // A file that does not open might be for any rules.
        let refused: Arc<[Error]> = refused.into();
        all.iter_mut().for_each(|tables| tables.passed_over = refused.clone());
        Ok(all)
    }

    /// Why each file of the directory that did not open was passed over, in the order of their
    /// names. A program should show these as warnings.
    ///
    /// Such a file may be the very table that a lookup lacks. So a lookup that nothing else covers
    /// fails with the first of these, in place of [`Error::NotCovered`].
    pub fn passed_over(&self) -> &[Error] {
        &self.passed_over
    }

    /// Blames the lack of a table on a file that was passed over, if there was one.
    pub(crate) fn or_passed_over(&self, lack: Error) -> Error {
        match self.passed_over.first().filter(|_| lack.kind() == ErrorKind::NotCovered) {
            Some(Error::Damaged { file, reason }) => {
                Error::damaged(file, format!("{reason}; without it, {lack}"))
            }
            Some(Error::Io { file, error }) => {
                let error = io::Error::new(error.kind(), format!("{error}; without it, {lack}"));
                Error::Io { file: file.clone(), error }
            }
            Some(Error::NewerFormat { file, reason }) => {
                Error::NewerFormat { file: file.clone(), reason: reason.clone() }
            }
            Some(Error::MissingFeature { file, feature }) => {
                Error::MissingFeature { file: file.clone(), feature }
            }
            _ => lack,
        }
    }
}

/// The `*.chomp` files of a directory, by name, without hidden ones such as macOS's `._` files.
/// If `dir` is itself a file, that is the only one.
///
/// # Errors
/// [`Error::Io`] if it cannot be listed.
pub fn table_files(dir: &Path) -> Result<Vec<PathBuf>> {
    if dir.is_file() {
        return Ok(vec![dir.into()]);
    }
    let io = |error| Error::Io { file: dir.into(), error };
    let mut files = Vec::new();
    for entry in dir.read_dir().map_err(io)? {
        let entry = entry.map_err(io)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".chomp") && !name.starts_with('.') && !entry.path().is_dir() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

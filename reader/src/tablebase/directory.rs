//! Opening the tables in a directory.

use std::path::{Path, PathBuf};

use super::Tablebase;
use crate::{Error, Result, Rules, Table};

impl Tablebase {
    /// Opens a directory's tables of standard Chomp, with the built-in ones behind them. `dir` may
    /// also be a single table's file.
    ///
    /// It reads the header of each `*.chomp` file; names otherwise mean nothing. A file of a newer
    /// format is passed over, and reported by a lookup that nothing else covers.
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// [`Error::Io`] if the directory or a table cannot be read, and [`Error::Damaged`].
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
    pub unsafe fn open_rules(dir: impl AsRef<Path>, rules: Rules) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        let mut all = unsafe { Self::open_all(dir) }?;
        Ok(match all.iter().position(|tables| tables.rules == rules) {
            Some(found) => all.swap_remove(found),
            None => Self { newer: all.swap_remove(0).newer, ..Self::new(rules) },
        })
    }

    /// Opens a tablebase for each of the rules that a directory has tables of. The first is always
    /// standard Chomp's.
    ///
    /// # Safety
    /// As [`Table::open`], for each file.
    ///
    /// # Errors
    /// As [`Tablebase::open`].
    pub unsafe fn open_all(dir: impl AsRef<Path>) -> Result<Vec<Self>> {
        let (mut all, mut newer) = (vec![Self::builtin_for(Rules::Standard)], None);
        for file in table_files(dir.as_ref())? {
            // SAFETY: the caller makes the same promise.
            match unsafe { Table::open(file) } {
                Ok(table) => {
                    let rules = &table.info().rules;
                    let at = all.iter().position(|t| t.rules == *rules).unwrap_or(all.len());
                    if at == all.len() {
                        all.push(Self::new(rules.clone()));
                    }
                    all[at].add(table)?;
                }
                Err(Error::NewerFormat { file, reason }) => newer = Some((file, reason)),
                Err(error) => return Err(error),
            }
        }
        all.iter_mut().for_each(|tables| tables.newer.clone_from(&newer));
        Ok(all)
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

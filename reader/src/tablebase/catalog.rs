//! Finding and opening the tables in directories.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Tablebase;
use crate::{Error, ErrorKind, Result, Rules, Table};

/// The tables in any number of directories, whatever their games. The default has no directory,
/// and so gives only the built-in tables.
///
/// ```
/// use chomptb_reader::{Catalog, Grundy, Rules};
///
/// let tables = Catalog::from_dirs(&["tables", "examples"])?.tablebase(Rules::Standard);
/// assert_eq!(tables.grundy(&"3x4".parse()?)?, Grundy(9));
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    tables: Vec<Table>,
    /// Why each file that did not open was passed over. Such a file might be for any game.
    passed_over: Arc<[Error]>,
}

impl Catalog {
    /// Opens each directory as [`Tablebase::from_dir`] does.
    ///
    /// # Errors
    /// [`Error::Io`] if a directory cannot be read. Where a single file is named in place of one,
    /// that and [`Error::Damaged`] for the file.
    pub fn from_dirs(dirs: &[impl AsRef<Path>]) -> Result<Self> {
        Self::from_dirs_with(dirs, |file| Table::from_file(file))
    }

    /// As [`Catalog::from_dirs`], with the caller's own way to open a file, such as by mapping it.
    ///
    /// # Errors
    /// As [`Catalog::from_dirs`].
    pub fn from_dirs_with(
        dirs: &[impl AsRef<Path>],
        mut open: impl FnMut(&Path) -> Result<Table>,
    ) -> Result<Self> {
        let mut tables = Vec::new();
        let mut passed_over = Vec::new();
        let mut tried = HashSet::new();
        for dir in dirs.iter().map(AsRef::as_ref) {
            for file in Self::files(dir)?.into_iter().filter(|file| tried.insert(file.clone())) {
                match open(&file) {
                    Ok(table) => tables.push(table),
                    // The caller asked for this very file, so its fault is no mere warning.
                    Err(error) if file == dir && error.kind() != ErrorKind::NewerFormat => {
                        return Err(error);
                    }
                    Err(error) => passed_over.push(error),
                }
            }
        }
        Ok(Self { tables, passed_over: passed_over.into() })
    }

    /// The tables of one game, with any built-in ones behind them.
    pub fn tablebase(&self, rules: Rules) -> Tablebase {
        let mut tablebase = match rules {
            #[cfg(feature = "builtin")]
            Rules::Standard => Tablebase::builtin(),
            rules => Tablebase::new(rules),
        };
        tablebase.passed_over = self.passed_over.clone();
        for table in &self.tables {
            if table.info().rules == tablebase.rules {
                tablebase.insert(table.clone());
            }
        }
        tablebase
    }

    /// A tablebase for standard Chomp, and then one for each other game that has a table.
    pub fn games(&self) -> Vec<Tablebase> {
        let mut games = vec![self.tablebase(Rules::Standard)];
        for rules in self.tables.iter().map(|table| &table.info().rules) {
            if games.iter().all(|game| game.rules != *rules) {
                games.push(self.tablebase(rules.clone()));
            }
        }
        games
    }

    /// The `*.chomp` files of a directory, by name, without hidden ones such as macOS's `._` files.
    /// If `dir` is itself a file, that is the only one.
    ///
    /// # Errors
    /// [`Error::Io`] if it cannot be listed.
    pub fn files(dir: &Path) -> Result<Vec<PathBuf>> {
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
}

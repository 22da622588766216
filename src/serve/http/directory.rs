//! The server's directories of tables, which it keeps up with as files come, change and go.
//!
//! Files are read by position, so whatever happens to one, the table that was opened from it gives
//! its own values or an error.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use chomptb_reader::{Catalog, Error, Result, Table, Tablebase};

use crate::serve::api::Games;

/// The time between looks. Asking the system for events instead would miss changes on network
/// file systems, and behind symbolic links.
const INTERVAL: Duration = Duration::from_millis(300);

/// What changes when a file does.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
    /// A copy can keep the size and the date, but not these.
    #[cfg(unix)]
    inode_and_change: (u64, i64, i64),
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            len: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode_and_change: (file.ino(), file.ctime(), file.ctime_nsec()),
        }
    }
}

type Stamps = HashMap<PathBuf, Option<Stamp>>;

pub(crate) struct Directory {
    paths: Vec<PathBuf>,
    /// The files at the last look.
    seen: Stamps,
    /// Each table, with its file's stamp from before it was opened.
    opened: HashMap<PathBuf, (Option<Stamp>, Table)>,
    /// Whether the last look left nothing to try again.
    is_settled: bool,
}

impl Directory {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, seen: HashMap::new(), opened: HashMap::new(), is_settled: false }
    }

    /// The tables of each game that are there now, unless they are those of the last look.
    pub fn look(&mut self) -> Result<Option<Vec<Tablebase>>> {
        let mut present = self.paths.clone();
        present.retain(|path| path.try_exists().unwrap_or(true));
        let mut files = Vec::new();
        for path in &present {
            files.extend(Catalog::files(path)?);
        }
        let stamped = |file: PathBuf| (file.clone(), file.metadata().ok().map(Stamp::from));
        let before = std::mem::replace(&mut self.seen, files.into_iter().map(stamped).collect());
        if self.is_settled && self.seen == before {
            return Ok(None);
        }
        self.is_settled = false;
        self.opened.retain(|file, _| self.seen.contains_key(file));
        let all = Catalog::from_dirs_with(&present, |file| self.open(file, &before))?.games();
        self.is_settled = self.seen == before && all[0].passed_over().is_empty();
        Ok(Some(all))
    }

    fn open(&mut self, file: &Path, before: &Stamps) -> Result<Table> {
        let stamp = self.seen.get(file).copied().flatten();
        // While a file is overwritten in place, its header and its checksums may be of different
        // tables. So it is opened again only once it has stopped changing.
        let is_changing = before.get(file) != Some(&stamp);
        if let Some((_, table)) = self.opened.get(file).filter(|it| it.0 == stamp || is_changing) {
            return Ok(table.clone());
        }
        self.opened.remove(file);
        let table = Table::from_file(file)?;
        self.opened.insert(file.into(), (stamp, table.clone()));
        Ok(table)
    }

    /// Keeps the games' tables those of the directory, for ever. It reports each fault once.
    pub fn follow(mut self, games: &Games, warn: impl Fn(&str)) -> ! {
        let mut reported = HashSet::new();
        loop {
            std::thread::sleep(INTERVAL);
            let before = self.seen.clone();
            let faults = match self.look() {
                Ok(None) => continue,
                Ok(Some(all)) => {
                    let faults = all[0].passed_over().iter().map(Error::to_string).collect();
                    games.replace(all);
                    faults
                }
                Err(error) => HashSet::from([error.to_string()]),
            };
            // A copy that is under way is no fault.
            if self.seen == before {
                faults.difference(&reported).for_each(|fault| warn(fault));
                reported = faults;
            }
        }
    }
}

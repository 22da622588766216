//! The arguments that say which tables to read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chomptb_reader::{ErrorKind, Rules, Tablebase};

use super::note;

/// Where the tables are.
#[derive(clap::Args)]
pub struct Dir {
    /// The directory of tables, or to read just one, its file [default: ./tables]
    #[arg(long, global = true, env = "CHOMPTB_DIR", hide_env_values = true)]
    dir: Option<std::ffi::OsString>,
}

impl Dir {
    pub(super) fn named(&self) -> Option<&Path> {
        self.dir.as_deref().filter(|dir| !dir.is_empty()).map(Path::new)
    }

    pub(super) fn path(&self) -> PathBuf {
        self.named().unwrap_or(Path::new("tables")).into()
    }

    /// The directory to read, unless it is the default one and missing.
    pub(super) fn to_read(&self) -> Option<PathBuf> {
        Some(self.path()).filter(|path| self.named().is_some() || path.exists())
    }

    pub(super) fn open(&self, rules: Rules) -> Result<Tablebase> {
        let Some(dir) = self.to_read() else { return Ok(Tablebase::builtin_for(rules)) };
        // SAFETY: `generate` replaces tables by renaming, and the manual says not to edit them.
        Ok(unsafe { Tablebase::open_rules(dir, rules) }.inspect(warn)?)
    }
}

/// Names each file that was passed over.
pub(super) fn warn(tables: &Tablebase) {
    for error in tables.passed_over() {
        let remedy = match error.kind() {
            ErrorKind::Damaged => "; delete it, or copy or generate it again",
            _ => "",
        };
        note(format_args!("warning: passing over a file: {error}{remedy}"));
    }
}

/// Which game is meant.
#[derive(clap::Args)]
pub(super) struct RulesFlag {
    /// The game: standard (the default), bounded:K, skew:MU, crosses or weighted:FILE
    #[arg(long)]
    rules: Option<String>,
}

impl RulesFlag {
    pub fn given(&self) -> chomptb_reader::Result<Option<Rules>> {
        self.rules.as_deref().map(Rules::load).transpose()
    }

    pub fn load(&self) -> chomptb_reader::Result<Rules> {
        Ok(self.given()?.unwrap_or_default())
    }

    pub fn open(&self, dir: &Dir) -> Result<Tablebase> {
        dir.open(self.load()?)
    }
}

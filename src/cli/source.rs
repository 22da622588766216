//! The arguments that say which tables to read.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::{Catalog, ErrorKind, Rules, Tablebase};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::note;

/// Where the tables are: the directories of `--dir`, else of `CHOMPTB_DIR`, else `tables`.
pub struct Dir {
    /// Those that the user named, if any.
    named: Vec<PathBuf>,
}

impl Dir {
    /// Gives a command and all below it the flag. It is not one of clap's global flags, because
    /// those forget the values before a subcommand if there are more after it.
    pub(super) fn add_flag(command: Command) -> Command {
        let flag = Arg::new("dir")
            .long("dir")
            .value_name("DIR")
            .action(ArgAction::Append)
            .value_parser(value_parser!(OsString))
            .help(
                "A directory of tables, or one table's file. Repeat it to read several; \
                 `generate` writes to the first [env: CHOMPTB_DIR, a list as PATH is] \
                 [default: ./tables]",
            );
        command.arg(flag).mut_subcommands(Self::add_flag)
    }

    pub(super) fn is_named(&self) -> bool {
        !self.named.is_empty()
    }

    /// Every directory, whether or not it exists.
    pub(super) fn paths(&self) -> Vec<PathBuf> {
        if self.is_named() { self.named.clone() } else { vec!["tables".into()] }
    }

    /// The directory that new tables go in.
    pub(super) fn path(&self) -> PathBuf {
        self.paths().swap_remove(0)
    }

    /// The directories to read. The default one is left out if it is missing.
    pub(super) fn to_read(&self) -> Vec<PathBuf> {
        self.paths().into_iter().filter(|path| self.is_named() || path.exists()).collect()
    }

    pub(super) fn open(&self, rules: Rules) -> Result<Tablebase> {
        let tables = Catalog::from_dirs(&self.to_read())?.tablebase(rules);
        for error in tables.passed_over() {
            let remedy = match error.kind() {
                ErrorKind::Damaged => "; delete it, or copy or generate it again",
                _ => "",
            };
            note(format_args!("warning: passing over a file: {error}{remedy}"));
        }
        Ok(tables)
    }
}

impl clap::Args for Dir {
    fn augment_args(command: Command) -> Command {
        Self::add_flag(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::add_flag(command)
    }
}

impl clap::FromArgMatches for Dir {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let levels = std::iter::successors(Some(matches), |level| Some(level.subcommand()?.1));
        let flags = levels.filter_map(|level| level.get_many::<OsString>("dir")).flatten();
        let mut named: Vec<PathBuf> = flags.map(PathBuf::from).collect();
        if named.is_empty() {
            let listed = std::env::var_os("CHOMPTB_DIR").unwrap_or_default();
            named.extend(std::env::split_paths(&listed));
        }
        named.retain(|path| !path.as_os_str().is_empty());
        Ok(Self { named })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|dir| *self = dir)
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

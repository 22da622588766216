//! Options once checked, with their defaults filled in.

use std::path::PathBuf;

use chomptb_reader::internal::{MAX_VALUE_CELLS, Ranker};
use chomptb_reader::{BoxSize, Codec, Error, Kind, Rules};

use super::Options;
use crate::engine::Job;
use crate::error::Result;
use crate::journal::Home;

const MAX_THREADS: usize = 1024;

pub(super) struct Request<'a> {
    pub options: &'a Options,
    pub size: BoxSize,
    pub kinds: Vec<Kind>,
    pub threads: usize,
}

impl<'a> Request<'a> {
    pub fn new(size: BoxSize, options: &'a Options) -> Result<Self> {
        let (rules, mut kinds) = (&options.rules, options.kinds.clone());
        if kinds.is_empty() {
            kinds.extend(rules.kinds().iter().take(2));
        }
        kinds.sort_unstable();
        kinds.dedup();
        kinds.iter().try_for_each(|&kind| rules.check_kind(kind))?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let threads = options.threads.unwrap_or_else(cores);
        let counted = kinds.iter().find(|kind| matches!(kind, Kind::Grundy | Kind::Length));

        let fault = if let Some(kind) = counted.filter(|_| size.cells() > MAX_VALUE_CELLS) {
            format!(
                "{size} has {} cells, and the limit for {kind} is {MAX_VALUE_CELLS}; `--kinds outcome` has none",
                size.cells()
            )
        } else if let Rules::Weighted(grid) = rules
            && !grid.covers(size)
        {
            format!("the weights are {}x{}, which does not cover {size}", grid.rows(), grid.cols())
        } else if rules.with_game(|game| game.positions(size)) == 0 {
            format!("{size} holds no position of {rules}")
        } else if !(1..=MAX_THREADS).contains(&threads) {
            format!("the number of threads must be from 1 to {MAX_THREADS}")
        } else if options.codec == Codec::EliasFano {
            "elias-fano is for outcomes, which always use it; choose zstd or packed".into()
        } else {
            return Ok(Self { options, size: rules.stored_box(size), kinds, threads });
        };
        Err(Error::argument(fault).into())
    }

    pub fn file(&self, kind: Kind) -> PathBuf {
        self.options.dir.join(file_name(self.size, &self.options.rules, kind))
    }

    pub fn home(&self, kind: Kind) -> Home {
        Home::new(&self.file(kind), self.size, &self.options.rules, kind)
    }

    pub fn codec(&self, kind: Kind) -> Codec {
        if kind == Kind::Outcome { Codec::EliasFano } else { self.options.codec }
    }

    pub fn job<'j>(&'j self, kind: Kind, ranker: &'j Ranker) -> Job<'j> {
        Job { size: self.size, rules: &self.options.rules, kind, ranker }
    }
}

/// A table's name, in characters that every file system allows.
pub fn file_name(size: BoxSize, rules: &Rules, kind: Kind) -> String {
    if *rules == Rules::Standard {
        return format!("{size}.{kind}.chomp");
    }
    let mut rules = rules.to_string().replace(':', "-").replace(',', "_");
    if rules.len() > 64 {
        rules = format!("{}-{:08x}", &rules[..48], crc32fast::hash(rules.as_bytes()));
    }
    format!("{size}.{rules}.{kind}.chomp")
}

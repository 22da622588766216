//! Options once checked, with their defaults filled in.

use std::path::PathBuf;

use chomptb_reader::internal::{Header, MAX_VALUE_CELLS, Ranker};
use chomptb_reader::{BoxSize, Codec, Domain, Error, Kind, Rules, Table};

use super::journal::Journal;
use super::{Options, half};
use crate::engine::pages::choose_pages;
use crate::engine::{Job, largest_value, p_share};
use crate::error::Result;

const MAX_THREADS: usize = 1024;

pub(super) struct Request<'a> {
    pub options: &'a Options,
    /// As it is stored, which may be transposed.
    pub domain: Domain,
    pub kinds: Vec<Kind>,
    pub threads: usize,
}

impl<'a> Request<'a> {
    pub fn new(domain: &Domain, options: &'a Options) -> Result<Self> {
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
        let (size, stored) = match *domain {
            Domain::Box(size) => (size, Domain::Box(rules.stored_box(size))),
            Domain::Half(size) => (size, Domain::Half(rules.stored_box(size))),
            _ => return Err(Error::argument(format!("no table is written for {domain}")).into()),
        };

        let fault = if let Some(kind) = counted.filter(|_| size.cells() > MAX_VALUE_CELLS) {
            format!(
                "{size} has {} cells, and the limit for {kind} is {MAX_VALUE_CELLS}; `--kinds outcome` has none",
                size.cells()
            )
        } else if matches!(domain, Domain::Half(_)) && !rules.is_symmetric() {
            format!(
                "under {rules} rules a position and its conjugate differ, so a table needs both; leave out `--half`"
            )
        } else if let Rules::Weighted(grid) = rules
            && !grid.covers(size)
        {
            format!("the weights are {}x{}, which does not cover {size}", grid.rows(), grid.cols())
        } else if stored.positions(rules)? == 0 {
            format!("{size} holds no position of {rules}")
        } else if !(1..=MAX_THREADS).contains(&threads) {
            format!("the number of threads must be from 1 to {MAX_THREADS}")
        } else if options.codec == Codec::EliasFano {
            "elias-fano is for outcomes, which always use it; choose zstd or packed".into()
        } else {
            return Ok(Self { options, domain: stored, kinds, threads });
        };
        Err(Error::argument(fault).into())
    }

    /// The table of one kind.
    pub fn target(&self, kind: Kind) -> Result<Target> {
        let rules = &self.options.rules;
        let codec = if kind == Kind::Outcome { Codec::EliasFano } else { self.options.codec };
        let mut header = Header::for_domain(self.domain.clone(), rules.clone(), kind, codec)?;
        let solved = match self.domain {
            Domain::Half(_) => half::solved_box(&header),
            _ => header.info.size,
        };
        let ranker = Ranker::new(solved);
        let job = Job { rules, kind, ranker: &ranker };
        choose_pages(&mut header, p_share(&job));
        // A number's width must be chosen before any is known. It starts at the least that is
        // likely, and the run starts again if a value turns out not to fit.
        let surely_wide = *rules == Rules::Standard && largest_value(&job) > 320.0;
        header.value_bytes = if kind == Kind::Outcome { 0 } else { 1 + usize::from(surely_wide) };

        let file = self.options.dir.join(file_name(&self.domain, rules, kind));
        let journal = Journal::of(&file);
        let widened = |value_bytes| Header { value_bytes, ..header.clone() };
        let begun = [2, 4, 8].into_iter().map(widened).find(|wider| journal.is_for(wider));
        let kept = !self.options.force && file.exists();
        Ok(Target { header: begun.unwrap_or(header), solved, ranker, file, journal, kept })
    }
}

/// One table of a run.
pub(super) struct Target {
    /// As far as it is known at the start.
    pub header: Header,
    /// The box that the engine solves for it, and that box's ranks.
    pub solved: BoxSize,
    pub ranker: Ranker,
    pub file: PathBuf,
    pub journal: Journal,
    /// Whether the file is there, and stays.
    pub kept: bool,
}

impl Target {
    pub fn job(&self) -> Job<'_> {
        Job { rules: &self.header.info.rules, kind: self.header.info.kind, ranker: &self.ranker }
    }

    pub fn is_half(&self) -> bool {
        matches!(self.header.info.domain, Domain::Half(_))
    }

    /// Opens the file that is there, which must hold this very table.
    pub fn open_kept(&self) -> Result<Table> {
        // SAFETY: tables are replaced by renaming, and never changed in place.
        let table = unsafe { Table::open(&self.file) }?;
        let (found, wanted) = (table.info(), &self.header.info);
        if (&found.domain, &found.rules, found.kind) != (&wanted.domain, &wanted.rules, wanted.kind)
        {
            let reason =
                format!("it holds {} {} for {} rules", found.domain, found.kind, found.rules);
            return Err(Error::damaged(&self.file, reason).into());
        }
        Ok(table)
    }
}

/// A table's name, in characters that every file system allows.
fn file_name(domain: &Domain, rules: &Rules, kind: Kind) -> String {
    let domain = match domain {
        Domain::Half(size) => format!("{size}.half"),
        other => other.to_string().replace(':', "-"),
    };
    if *rules == Rules::Standard {
        return format!("{domain}.{kind}.chomp");
    }
    let mut rules = rules.to_string().replace(':', "-").replace(',', "_");
    if rules.len() > 64 {
        rules = format!("{}-{:08x}", &rules[..48], crc32fast::hash(rules.as_bytes()));
    }
    format!("{domain}.{rules}.{kind}.chomp")
}

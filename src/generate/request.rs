//! Options once checked, with their defaults filled in.

use std::path::PathBuf;

use chomptb_reader::raw::Header;
use chomptb_reader::{Codec, Domain, Error, Kind, MAX_VALUE_CELLS, Rules, Table};

use super::journal::Journal;
use super::machine::{MAX_THREADS, default_threads};
use super::{Options, half};
use crate::error::Result;
use chomptb_engine::table::lay_out;
use chomptb_engine::{Job, Space};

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
        let threads = options.threads.unwrap_or(default_threads());
        let counted = kinds.iter().find(|kind| kind.is_count());
        let (size, stored, most_cells) = match *domain {
            Domain::Box(size) => (Some(size), Domain::Box(rules.stored_box(size)), MAX_VALUE_CELLS),
            Domain::Half(size) => {
                (Some(size), Domain::Half(rules.stored_box(size)), MAX_VALUE_CELLS)
            }
            Domain::Cells(most) => {
                domain.diagrams()?;
                (None, Domain::Cells(most), chomptb_engine::MAX_VALUE_CELLS)
            }
            _ => return Err(Error::argument(format!("no table is written for {domain}")).into()),
        };
        let name = size.map_or_else(|| domain.to_string(), |size| size.to_string());

        let fault = if let Some(kind) = counted.filter(|_| domain.cells() > most_cells) {
            format!(
                "{name} has {} cells, and the limit for {kind} is {most_cells}; `--kinds outcome` has none",
                domain.cells()
            )
        } else if matches!(domain, Domain::Half(_)) && !rules.is_symmetric() {
            format!(
                "under {rules} rules a position and its conjugate differ, so a table needs both; leave out `--half`"
            )
        } else if matches!(rules, Rules::Weighted(_)) && size.is_none() {
            format!("weighted rules have tables of boxes, and none of {name}")
        } else if let Rules::Weighted(grid) = rules
            && size.is_some_and(|size| !grid.covers(size))
        {
            format!("the weights are {}x{}, which does not cover {name}", grid.rows(), grid.cols())
        } else if stored.positions(rules)? == 0 {
            format!("{name} holds no position of {rules}")
        } else if !(1..=MAX_THREADS).contains(&threads) {
            format!("the number of threads must be from 1 to {MAX_THREADS}")
        } else if options.codec == Some(Codec::EliasFano) {
            "elias-fano is for outcomes, which always use it; choose zstd or packed".into()
        } else {
            return Ok(Self { options, domain: stored, kinds, threads });
        };
        Err(Error::argument(fault).into())
    }

    /// The table of one kind.
    pub fn target(&self, kind: Kind) -> Result<Target> {
        let rules = &self.options.rules;
        let asked_codec = self.options.codec.filter(|_| kind != Kind::Outcome);
        let codec = asked_codec.unwrap_or(match kind {
            Kind::Outcome => Codec::EliasFano,
            // zstd would save about a tenth of these, and make a lookup many times slower.
            Kind::Grundy => Codec::Packed,
            _ => Codec::Zstd,
        });
        let mut header = Header::new(self.domain.clone(), rules.clone(), kind, codec)?;
        let space = Space::of(&match self.domain {
            Domain::Half(_) => half::solved_box(&header).into(),
            ref whole => whole.clone(),
        })?;
        lay_out(&mut header, &Job { rules, kind, ranker: &space });

        let file = self.options.dir.join(file_name(&self.domain, rules, kind));
        let journal = Journal::of(&file);
        let kept = !self.options.force && file.exists();
        let mut target = Target { header, asked_codec, space, file, journal, kept };
        if !kept {
            target.adopt_journal(self.options.force)?;
        }
        Ok(target)
    }
}

/// One table of a run.
pub(super) struct Target {
    /// As far as it is known at the start.
    pub header: Header,
    /// The codec that the options name, if they name one and it applies to this kind.
    pub asked_codec: Option<Codec>,
    /// The diagrams that the engine solves for it.
    space: Space,
    pub file: PathBuf,
    pub journal: Journal,
    /// Whether the file is there, and stays.
    pub kept: bool,
}

impl Target {
    /// Takes the codec and the width of numbers from any work in the journal. Work that cannot be
    /// resumed is an error, unless `force` allows deleting it.
    pub fn adopt_journal(&mut self, force: bool) -> Result<()> {
        match self.journal.header_to_resume(&self.header, self.asked_codec) {
            Err(crate::Error::OtherJournal { .. }) if force => {}
            other => self.header = other?,
        }
        Ok(())
    }

    pub fn job(&self) -> Job<'_> {
        Job { rules: &self.header.info.rules, kind: self.header.info.kind, ranker: &self.space }
    }

    pub fn is_half(&self) -> bool {
        matches!(self.header.info.domain, Domain::Half(_))
    }

    /// Opens the file that is there, which must hold this very table.
    pub fn open_kept(&self) -> Result<Table> {
        let table = Table::from_file(&self.file)?;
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

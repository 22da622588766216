//! The tables that a run is asked for, once its options are checked and their defaults filled in.

use std::path::PathBuf;

use chomptb_engine::table::lay_out;
use chomptb_engine::{Job, Space};
use chomptb_reader::raw::Header;
use chomptb_reader::{Codec, Domain, Error, Kind, MAX_VALUE_CELLS, Rules, Table};

use super::journal::Journal;
use super::machine::thread_count;
use super::{Options, half};
use crate::error::Result;

/// One table of a run.
pub(super) struct Target<'a> {
    pub options: &'a Options,
    pub threads: usize,
    /// As far as it is known at the start. Its box may be the transpose of the one asked for.
    pub header: Header,
    /// The diagrams that the engine solves for it.
    space: Space,
    pub file: PathBuf,
    pub journal: Journal,
    /// Whether the file is there, and stays.
    pub kept: bool,
}

/// A table for each kind, of which there is at least one.
pub(super) fn targets<'a>(domain: &Domain, options: &'a Options) -> Result<Vec<Target<'a>>> {
    let rules = &options.rules;
    let mut kinds = options.kinds.clone();
    if kinds.is_empty() {
        kinds.extend(rules.kinds().iter().take(2));
    }
    kinds.sort_unstable();
    kinds.dedup();
    kinds.iter().try_for_each(|&kind| rules.check_kind(kind))?;
    let threads = thread_count(options.threads)?;
    let counted = kinds.iter().find(|kind| kind.is_count());
    let (stored, most_cells) = match *domain {
        Domain::Box(size) => (Domain::Box(rules.stored_box(size)), MAX_VALUE_CELLS),
        Domain::Half(size) => (Domain::Half(rules.stored_box(size)), MAX_VALUE_CELLS),
        Domain::Cells(most) => (Domain::Cells(most), chomptb_engine::MAX_VALUE_CELLS),
        _ => return Err(Error::argument(format!("no table is written for {domain}")).into()),
    };
    // This refuses a domain of too many diagrams.
    let positions = stored.positions(rules)?;
    let size = domain.box_size();
    let name = size.map_or_else(|| domain.to_string(), |size| size.to_string());

    let cells = domain.cells();
    let fault = if let Some(kind) = counted.filter(|_| cells > most_cells) {
        format!(
            "{name} has {cells} cells, and the limit for {kind} is {most_cells}; `--kinds outcome` has none"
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
    } else if positions == 0 {
        format!("{name} holds no position of {rules}")
    } else if options.codec == Some(Codec::EliasFano) {
        "elias-fano is for outcomes, which always use it; choose zstd or packed".into()
    } else {
        return kinds.iter().map(|&kind| Target::new(&stored, kind, threads, options)).collect();
    };
    Err(Error::argument(fault).into())
}

impl<'a> Target<'a> {
    fn new(domain: &Domain, kind: Kind, threads: usize, options: &'a Options) -> Result<Self> {
        let rules = &options.rules;
        let codec = match kind {
            Kind::Outcome => Codec::EliasFano,
            // zstd would save about a tenth of these, and make a lookup many times slower.
            Kind::Grundy => options.codec.unwrap_or(Codec::Packed),
            _ => options.codec.unwrap_or(Codec::Zstd),
        };
        let mut header = Header::new(domain.clone(), rules.clone(), kind, codec)?;
        let space = match domain {
            Domain::Half(_) => Space::of(&half::solved_box(&header).into())?,
            whole => Space::of(whole)?,
        };
        lay_out(&mut header, &Job { rules, kind, ranker: &space });

        let file = options.dir.join(file_name(domain, rules, kind));
        let journal = Journal::of(&file);
        let kept = !options.force && file.exists();
        let mut target = Self { options, threads, header, space, file, journal, kept };
        if !kept {
            target.adopt_journal()?;
        }
        Ok(target)
    }

    /// The codec that the options name, if they name one and it applies to this kind.
    pub fn asked_codec(&self) -> Option<Codec> {
        self.options.codec.filter(|_| self.header.info.kind != Kind::Outcome)
    }

    /// Takes the codec and the width of numbers from any work in the journal. Work that cannot be
    /// resumed is an error, unless `force` allows deleting it.
    pub fn adopt_journal(&mut self) -> Result<()> {
        match self.journal.header_to_resume(&self.header, self.asked_codec()) {
            Err(crate::Error::OtherJournal { .. }) if self.options.force => {}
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
        let found = table.info();
        let wanted = &self.header.info;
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

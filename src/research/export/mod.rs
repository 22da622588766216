//! Positions, their values and masks of their winning moves, as data for learning agents.
//!
//! ```
//! use chomptb::answer::Solver;
//! use chomptb::reader::Tablebase;
//! use chomptb::research::Query;
//! use chomptb::research::export::{Export, ExportOptions, Format};
//! use chomptb::{Error, Monitor};
//!
//! let solver = Solver::without_solving(Tablebase::builtin());
//! let monitor = Monitor::default();
//! let mut options = ExportOptions::default();
//! options.sample = Some(100);
//! options.balanced = true;
//! let export = Export::new(&solver, "6x8".parse()?, &Query::default(), &options, &monitor)?;
//! let mut csv = Vec::new();
//! export.write(Format::Csv, &monitor, |bytes| Ok::<_, Error>(csv.extend(bytes)))?;
//! assert_eq!(csv.into_iter().filter(|&byte: &u8| byte == b'P').count(), 50);
//! # Ok::<(), Error>(())
//! ```

mod record;
mod sample;
mod split;

use chomptb_reader::walk::View;
use chomptb_reader::{Domain, Kind, Position};
use rayon::prelude::*;
use record::RecordLayout;
pub use sample::MAX_SAMPLE;
use sample::Sampler;
use split::Split;

use super::query::{Field, Pass, Query, Selection, cover};
use super::refuse;
use crate::Monitor;
use crate::answer::Solver;
use crate::error::{Error, Result};

/// The formats of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A NumPy file of one structured array.
    Npy,
    /// A header line, and a line for each position.
    Csv,
}

/// Which of the selected positions to export, and with what. The default is all, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Take this many different ones at random, from 1 to [`MAX_SAMPLE`], in random order.
    pub sample: Option<u64>,
    /// Make half of the sample P.
    pub balanced: bool,
    /// Put the positions in random order even if they are no sample. There can be [`MAX_SAMPLE`].
    pub shuffle: bool,
    /// Two or three shares, such as 80 and 20, or none. They add the field `split`, from 0. It
    /// depends only on the seed and the position, and is the same for conjugates.
    pub split: Vec<u32>,
    /// Add the mask `best`: the fastest wins, or the slowest losses. It needs lengths.
    pub best: bool,
    /// The seed of the sample, the order and the split.
    pub seed: u64,
}

/// Some positions of a box or of `cells:N`, ready to write. Each has the kinds of value that the
/// tables give for all of that region.
pub struct Export {
    selection: Selection,
    view: View,
    layout: RecordLayout,
    /// The ranks to write, or `None` for the whole selection in order.
    ranks: Option<Vec<u64>>,
    count: u64,
}

impl Export {
    /// Counts the positions of a region that a query keeps, and chooses the sample.
    ///
    /// # Errors
    /// As [`Solver::cover`], and `BadArgument` for a bad option or if there are too few positions.
    pub fn new(
        solver: &Solver,
        region: Domain,
        query: &Query,
        options: &ExportOptions,
        monitor: &Monitor,
    ) -> Result<Self> {
        let main_kind = solver.tables().rules().kinds()[0];
        if options.sample.is_some_and(|count| !(1..=MAX_SAMPLE).contains(&count)) {
            return refuse(format!("a sample has from 1 to {MAX_SAMPLE} positions"));
        }
        if options.balanced && options.sample.is_none() {
            return refuse("only a sample can be balanced");
        }
        if options.balanced && main_kind != Kind::Outcome {
            return refuse("weighted rules have no P-positions to balance a sample by");
        }
        let split = Split::new(&options.split, options.seed)?;

        let mut values = Vec::from_iter(options.best.then_some(Field::Value(Kind::Length)));
        if solver.options().is_some() {
            // Solving adds the values that are quick, as it does for one position.
            let solved = cover(solver, &region, &[])?;
            let kinds = solved.rules().kinds().iter();
            let covered = kinds.filter(|&&kind| View::table_for(&solved, &region, kind).is_ok());
            values.extend(covered.copied().map(Field::Value));
        }
        let selection = Selection::new(solver, region, query, &values, monitor)?;
        let view = View::upright(&selection.tables, selection.region.clone(), main_kind)?;
        let positions = selection.count(monitor)?;
        let count = options.sample.unwrap_or(positions);
        let mut ranks = None;
        if options.sample.is_some() || options.shuffle {
            let random = fastrand::Rng::with_seed(options.seed);
            let sampler =
                Sampler { selection: &selection, order: view.order(), positions, random, monitor };
            ranks = Some(sampler.choose(count, options.balanced)?);
        }
        let layout = RecordLayout::new(&selection, options.best, split);
        Ok(Self { selection, view, layout, ranks, count })
    }

    /// The least size of the file. Only a header adds to it, and in CSV numbers of several digits.
    pub fn least_bytes(&self, format: Format) -> u64 {
        self.count.saturating_mul(self.layout.least_bytes(format))
    }

    /// The size of a sample that is sure to fit in so many bytes, if the whole does not: a power of
    /// ten, or 0 if none fits.
    pub fn sample_within(&self, format: Format, room: u64) -> Option<u64> {
        // Half of the room is left for the header, and for digits.
        let most = (room / 2 / self.layout.least_bytes(format)).min(MAX_SAMPLE);
        let round = most.checked_ilog10().map_or(0, |digits| 10u64.pow(digits));
        (self.least_bytes(format) > room).then_some(round)
    }

    /// Passes the file to `out`: its header, and then pieces of a few megabytes that are each made
    /// on all threads.
    ///
    /// # Errors
    /// Those of `out` and of a damaged table, and [`Error::Interrupted`].
    pub fn write<E: From<Error>>(
        &self,
        format: Format,
        monitor: &Monitor,
        mut out: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        out(&self.layout.header(format, self.count))?;
        let per_piece = ((1 << 22) / self.layout.least_bytes(format)).max(1) as usize;
        let mut write = |ranks: &[u64]| out(&self.encode(ranks, format, monitor)?);
        let Some(ranks) = &self.ranks else {
            let pass = Pass::new(&self.selection, &[], monitor)?;
            return pass
                .hits()
                .try_for_each(|hits| hits?.ranks.chunks(per_piece).try_for_each(&mut write));
        };
        monitor.start(self.count);
        for ranks in ranks.chunks(per_piece) {
            write(ranks)?;
            monitor.advance(ranks.len() as u64);
        }
        Ok(())
    }

    fn encode(&self, ranks: &[u64], format: Format, monitor: &Monitor) -> Result<Vec<u8>> {
        let position = |&rank: &u64| {
            monitor.check()?;
            let mut rows = Vec::new();
            self.view.order().diagram(rank, &mut rows);
            Ok(Position::new(rows)?)
        };
        let encode =
            |ranks: &[u64]| self.layout.encode(&self.selection, format, ranks.iter().map(position));
        let tasks = ranks.par_chunks(ranks.len().div_ceil(64)).map(encode);
        Ok(tasks.collect::<Result<Vec<_>>>()?.concat())
    }
}

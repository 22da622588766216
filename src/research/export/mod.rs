//! Positions, their values and masks of their winning moves, as data for learning agents.
//!
//! ```
//! use chomptb::reader::Tablebase;
//! use chomptb::research::QUIET;
//! use chomptb::research::export::{Export, Format, Sample};
//!
//! let tables = Tablebase::builtin();
//! let mut sample = Sample::new(100);
//! (sample.balanced, sample.shuffled) = (true, true);
//! let export = Export::sample(&tables, "6x8".parse()?, sample, QUIET)?;
//! let csv = export.encode(Format::Csv, QUIET).collect::<Result<Vec<_>, _>>()?.concat();
//! assert_eq!(csv.iter().filter(|&&byte| byte == b'P').count(), 50);
//! # Ok::<(), chomptb::reader::Error>(())
//! ```

mod layout;
mod sample;

use chomptb_reader::raw::View;
use chomptb_reader::{Domain, Position, Result, Tablebase};
use layout::Layout;
use rayon::prelude::*;
pub use sample::{MAX_SAMPLE, Sample};

use super::Advance;

/// The formats of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A NumPy file of one structured array.
    Npy,
    /// A header line, and a line for each position.
    Csv,
}

/// Some positions of a box or of `cells:N`, ready to encode. Each has the kinds of value that the
/// tables give for all of that region.
pub struct Export<'a> {
    layout: Layout<'a>,
    view: View,
    /// The ranks of a sample, or `None` for every position.
    ranks: Option<Vec<u64>>,
    count: u64,
}

impl<'a> Export<'a> {
    /// Every position of a region, in its order.
    ///
    /// # Errors
    /// As [`View::upright`].
    pub fn all(tables: &'a Tablebase, region: Domain) -> Result<Self> {
        let view = View::upright(tables, region, tables.rules().kinds()[0])?;
        let count = view.region().positions(tables.rules())?;
        Ok(Self { layout: Layout::new(tables, view.region()), view, ranks: None, count })
    }

    /// Different positions of a region, at random.
    ///
    /// # Errors
    /// As [`View::upright`], and [`BadArgument`](chomptb_reader::Error::BadArgument) if the region
    /// has too few.
    pub fn sample(
        tables: &'a Tablebase,
        region: Domain,
        sample: Sample,
        advance: Advance,
    ) -> Result<Self> {
        let all = Self::all(tables, region)?;
        let ranks = sample.ranks(&all.view, all.count, advance)?;
        Ok(Self { ranks: Some(ranks), count: sample.count, ..all })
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

    /// The file, in pieces of a few megabytes that are each made on all threads.
    pub fn encode(
        &self,
        format: Format,
        advance: Advance,
    ) -> impl Iterator<Item = Result<Vec<u8>>> {
        const TASK: u64 = 64;
        let total = self.ranks.as_ref().map_or(self.view.order().places(), |_| self.count);
        let step = ((1 << 22) / (self.layout.cells() + 100)).max(1);
        let piece = move |first: u64| {
            let end = total.min(first + step);
            let task = |task: u64| {
                let indices = first + task * TASK..end.min(first + (task + 1) * TASK);
                let positions = indices.map(|index| {
                    position(
                        &self.view,
                        self.ranks.as_ref().map_or(index, |all| all[index as usize]),
                    )
                });
                self.layout.encode(format, positions)
            };
            let tasks = (0..(end - first).div_ceil(TASK)).into_par_iter();
            let bytes = tasks.map(task).collect::<Result<Vec<_>>>()?.concat();
            advance(end, total);
            Ok(bytes)
        };
        let header = self.layout.header(format, self.count);
        std::iter::once(Ok(header)).chain((0..total).step_by(step as usize).map(piece))
    }
}

/// The diagram at a rank in the view's region.
fn position(view: &View, rank: u64) -> Position {
    let mut rows = Vec::new();
    view.order().diagram(rank, &mut rows);
    Position::new(rows).expect("an index gives rows that are in order")
}

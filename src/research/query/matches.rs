//! Stepping through one piece of a walk: testing each position, and reading its fields.

use std::ops::{Range, RangeInclusive};

use chomptb_reader::raw::Ranker;
use chomptb_reader::walk::Scan;
use chomptb_reader::{Kind, Position, Rules};

use super::field::{corners, durfee};
use super::winning::BlockCounter;
use super::{Column, Selection};
use crate::error::Result;
use chomptb_engine::{Monitor, Run};

/// Where the walk gets a field.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Every position that it meets has this value.
    Constant(i64),
    /// The table that is walked has it.
    Stored,
    /// It is the outcome, and the table that is walked is of this kind.
    OutcomeOfStored(Kind),
    /// It is the outcome, and winning moves are counted anyway.
    OutcomeOfWinningMoves,
    /// It is looked up in this one of the pass's columns.
    Column(usize),
    WinningMoves,
    Cells,
    Corners,
    Durfee,
}

/// What is read of each position, and from where.
pub(super) struct Reading<'a> {
    pub selection: &'a Selection,
    pub monitor: &'a Monitor<'a>,
    /// The ranges that a position must be in, the cheapest first.
    pub tests: Vec<(Source, RangeInclusive<i64>)>,
    pub outputs: Vec<Source>,
    pub columns: Vec<Column<'a>>,
    /// The region's numbering, if the walk follows it and it is lexicographic.
    pub ranker: Option<Ranker>,
}

/// One thread's piece of a pass: it steps through the selected positions, and gives their fields.
pub(in crate::research) struct Matches<'a> {
    reading: &'a Reading<'a>,
    /// It stands at the current position.
    pub scan: Scan,
    /// The ranks that are left, if the selection lists them.
    listed: Option<&'a [u64]>,
    /// Whether a position that the scan meets can still fail.
    has_tests: bool,
    columns: Vec<Column<'a>>,
    blocks: Option<BlockCounter<'a>>,
    /// The counts of winning moves from the current place on, in a table by cells.
    section: &'a [Run],
    /// The last Durfee side that was found, and the ranks that share it.
    durfee: (i64, Range<u64>),
}

impl<'a> Matches<'a> {
    pub(super) fn new(
        reading: &'a Reading<'a>,
        scan: Scan,
        blocks: Option<BlockCounter<'a>>,
        section: &'a [Run],
    ) -> Self {
        let has_tests = !reading.tests.is_empty() || reading.selection.query.filters_rows();
        let columns = reading.columns.clone();
        Self { reading, scan, listed: None, has_tests, columns, blocks, section, durfee: (0, 0..0) }
    }

    /// Tries only these ranks.
    pub(super) fn among(self, ranks: &'a [u64]) -> Self {
        Self { listed: Some(ranks), ..self }
    }

    /// The number of fields that each position gives.
    pub fn outputs(&self) -> usize {
        self.reading.outputs.len()
    }

    /// Moves to the next selected position, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            match &mut self.listed {
                None if self.scan.advance()? => {}
                None | Some([]) => return Ok(false),
                Some(ranks) => {
                    self.scan.move_to(ranks[0]);
                    *ranks = &ranks[1..];
                }
            }
            if !self.has_tests || self.passes_tests()? {
                return Ok(true);
            }
        }
    }

    #[inline]
    fn passes_tests(&mut self) -> Result<bool> {
        let query = &self.reading.selection.query;
        if query.filters_rows() && !query.allows_rows(self.scan.rows()) {
            return Ok(false);
        }
        for (source, range) in &self.reading.tests {
            if !range.contains(&self.read(*source)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The position's value of one of the fields that the pass was made for.
    #[inline(always)]
    pub fn output(&mut self, index: usize) -> Result<i64> {
        self.read(self.reading.outputs[index])
    }

    #[inline(always)]
    fn read(&mut self, source: Source) -> Result<i64> {
        Ok(match source {
            Source::Constant(value) => value,
            Source::Stored => self.scan.stored(),
            Source::OutcomeOfStored(kind) => i64::from(!kind.is_p(self.scan.stored())),
            Source::OutcomeOfWinningMoves => self.winning_moves()?.min(1),
            Source::Column(index) => self.look_up(index)?,
            Source::WinningMoves => self.winning_moves()?,
            Source::Cells => self.scan.cells() as i64,
            Source::Corners => corners(self.scan.stored_rows()) as i64,
            Source::Durfee => self.durfee(),
        })
    }

    #[inline(always)]
    fn durfee(&mut self) -> i64 {
        let Some(ranker) = &self.reading.ranker else {
            return durfee(self.scan.stored_rows()) as i64;
        };
        if !self.durfee.1.contains(&self.scan.stored_rank()) {
            self.enter_durfee_run(ranker);
        }
        self.durfee.0
    }

    /// Diagrams that share the rows through their square, and have none longer than its side below,
    /// are one run of ranks.
    #[inline(never)]
    fn enter_durfee_run(&mut self, ranker: &Ranker) {
        let rows = self.scan.rows();
        let side = durfee(rows);
        let first = ranker.rank(rows[..side].iter().copied());
        self.durfee = (side as i64, first..first + ranker.size(ranker.rows() - side, side));
    }

    #[inline(never)]
    fn look_up(&mut self, column: usize) -> Result<i64> {
        self.reading.monitor.check()?;
        Ok(self.columns[column].get(self.scan.stored_rows())?)
    }

    #[inline(always)]
    fn winning_moves(&mut self) -> Result<i64> {
        if let Some(blocks) = &mut self.blocks
            && let Some(count) = blocks.get(self.scan.stored_rank())?
        {
            return Ok(count.into());
        }
        while let [run, later @ ..] = self.section {
            let place = self.scan.rank();
            if place < run.places.end {
                return Ok(run.get(place - run.places.start));
            }
            self.section = later;
        }
        self.look_up_moves()
    }

    #[inline(never)]
    fn look_up_moves(&mut self) -> Result<i64> {
        self.reading.monitor.check()?;
        let tables = &self.reading.selection.tables;
        let position = Position::new(self.scan.stored_rows())?;
        Ok(match *tables.rules() == Rules::Standard {
            // This spares building the positions that the moves leave.
            true => tables.winning_bites(&position)?.len(),
            false => tables.winning_moves(&position)?.len(),
        } as i64)
    }
}

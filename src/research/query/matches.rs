//! Stepping through one piece of a walk: testing each position, and reading its fields.

use std::ops::Range;
use std::sync::Arc;

use chomptb_engine::{Run, overlapping};
use chomptb_reader::raw::Ranker;
use chomptb_reader::walk::Scan;
use chomptb_reader::{Kind, Position};

use super::Column;
use super::field::{corners, durfee};
use super::pass::{Counting, Pass};
use super::winning::BlockCounter;
use crate::error::Result;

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

/// One thread's piece of a pass: it steps through the selected positions, and gives their fields.
pub(in crate::research) struct Matches<'a> {
    pub(super) pass: &'a Pass<'a>,
    /// It stands at the current position.
    pub scan: Scan,
    /// The ranks that are left, if the selection lists them.
    listed: Option<&'a [u64]>,
    has_tests: bool,
    columns: Vec<Column<'a>>,
    blocks: Option<BlockCounter<'a>>,
    /// In a table by cells: runs of counts of winning moves, and the run that was last read.
    section: Option<(Arc<[Run]>, usize)>,
    /// The last Durfee side that was found, and the ranks that share it.
    durfee: (i64, Range<u64>),
}

impl<'a> Matches<'a> {
    pub(super) fn new(pass: &'a Pass<'a>, scan: Scan, section: Option<Arc<[Run]>>) -> Self {
        let blocks = match (&pass.counting, pass.view.order().ranker()) {
            (Counting::Blocks(p_ranks), Some(ranker)) => Some(BlockCounter::new(ranker, p_ranks)),
            _ => None,
        };
        Self {
            pass,
            scan,
            listed: None,
            has_tests: pass.has_tests(),
            columns: pass.columns.clone(),
            blocks,
            section: section.map(|runs| (runs, 0)),
            durfee: (0, 0..0),
        }
    }

    /// Tries only these ranks.
    pub(super) fn among(self, ranks: &'a [u64]) -> Self {
        Self { listed: Some(ranks), ..self }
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
        let query = &self.pass.selection.query;
        if query.filters_rows() && !query.allows_rows(self.scan.rows()) {
            return Ok(false);
        }
        for (source, range) in &self.pass.tests {
            if !range.contains(&self.read(*source)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// In `cells:N`, with no tests: passes over some of the next positions that have as many cells.
    /// It visits their numbers of winning moves if those are counted, or else their stored numbers.
    #[inline(always)]
    pub(super) fn skip_in_layer(&mut self, mut visit: impl FnMut(i64)) {
        let Some((runs, _)) = &self.section else {
            return self.scan.take_stored_in_layer().iter().copied().for_each(visit);
        };
        let next = self.scan.rank() + 1;
        let rest = next..next + self.scan.remaining();
        for (run, offsets) in overlapping(&Vec::from_iter(&runs[..]), rest) {
            offsets.for_each(|offset| visit(run.get(offset)));
        }
        self.scan = self.scan.clone().within(next..next);
    }

    /// The position's value of one of the fields that the pass was made for, or 0 past the last.
    #[inline(always)]
    pub fn output(&mut self, index: usize) -> Result<i64> {
        let Some(&source) = self.pass.outputs.get(index) else { return Ok(0) };
        self.read(source)
    }

    #[inline(always)]
    pub(super) fn read(&mut self, source: Source) -> Result<i64> {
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
        let Some(ranker) = &self.pass.ranker else {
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
        self.pass.monitor.check()?;
        Ok(self.columns[column].get(self.scan.stored_rows())?)
    }

    #[inline(always)]
    fn winning_moves(&mut self) -> Result<i64> {
        if let Some(blocks) = &mut self.blocks
            && let Some(count) = blocks.get(self.scan.stored_rank())?
        {
            return Ok(count.into());
        }
        let Some((runs, current)) = &mut self.section else { return self.look_up_moves() };
        let place = self.scan.rank();
        while place >= runs[*current].places.end {
            *current += 1;
        }
        let run = &runs[*current];
        Ok(run.get(place - run.places.start))
    }

    #[inline(never)]
    fn look_up_moves(&mut self) -> Result<i64> {
        self.pass.monitor.check()?;
        let position = Position::new(self.scan.stored_rows())?;
        Ok(self.pass.selection.winning_moves(&position)?.len() as i64)
    }
}

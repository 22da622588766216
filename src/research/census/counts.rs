//! Counting a selection by box or by cells. Where a formula gives the number of positions, only the
//! P-positions are walked.

use chomptb_reader::raw::CellRanker;
use chomptb_reader::{BoxSize, Domain, Rules};

use crate::Monitor;
use crate::error::{Error, Result};
use crate::research::periods::ThreeRows;
use crate::research::query::{Counts, Field, Pass, Selection};

/// The counts by one field or two.
pub(super) fn by_fields(selection: &Selection, by: &[Field], monitor: &Monitor) -> Result<Counts> {
    let totals = match by == [Field::Cells, Field::OUTCOME] && selection.has_only(by) {
        true => positions_by_cells(&selection.region, selection.tables.rules())?,
        false => None,
    };
    let Some(totals) = totals else {
        return Pass::for_counts(selection, by, monitor)?.count_by_outputs();
    };
    let mut p_positions = selection.clone();
    let outcomes = p_positions.query.ranges.insert(Field::OUTCOME, 0..=0).unwrap_or(0..=1);
    let mut counts = Pass::for_counts(&p_positions, by, monitor)?.count_by_outputs()?;
    let allowed = selection.query.cells();
    for (cells, total) in (0..).zip(totals).filter(|(cells, _)| allowed.contains(cells)) {
        let p_positions = counts.get(&[cells as i64, 0]).unwrap_or(&0);
        counts.insert([cells as i64, 1], total - p_positions);
    }
    counts.retain(|key, count| outcomes.contains(&key[1]) && *count > 0);
    Ok(counts)
}

/// The number of positions with each number of cells from 0, if a formula gives it.
fn positions_by_cells(region: &Domain, rules: &Rules) -> Result<Option<Vec<u64>>> {
    let least = rules.with_game(|game| game.least().to_vec());
    if let Domain::Cells(cells) = *region {
        return Ok(Some(CellRanker::new(cells)?.containing(&least)));
    }
    let Some(size) = region.box_size().filter(|_| least == [1]) else { return Ok(None) };
    // The Gaussian binomial coefficient, a factor at a time. Only the steps between can wrap.
    let short = size.rows().min(size.cols()) as usize;
    let long = size.rows().max(size.cols()) as usize;
    let mut totals = vec![0u64; size.cells() as usize + 1];
    totals[0] = 1;
    for factor in 1..=short {
        for cells in (long + factor..totals.len()).rev() {
            totals[cells] = totals[cells].wrapping_sub(totals[cells - long - factor]);
        }
        for cells in factor..totals.len() {
            totals[cells] = totals[cells].wrapping_add(totals[cells - factor]);
        }
    }
    totals[0] = 0;
    Ok(Some(totals))
}

/// For each box inside another, by rows and then columns: a count of positions.
#[derive(Clone)]
pub(super) struct BoxCounts(Vec<Vec<u64>>);

impl BoxCounts {
    /// Counts the positions of a selection, whose region is `size`.
    pub fn walk(selection: &Selection, size: BoxSize, monitor: &Monitor) -> Result<Self> {
        let pass = Pass::for_counts(selection, &[], monitor)?;
        let spans = pass.tally(
            #[inline(always)]
            |matches, tally| {
                let rows = matches.scan.rows();
                let height = i64::from(rows.iter().map(|&len| u32::from(len > 0)).sum::<u32>());
                let width = i64::from(rows[0]);
                tally.add([height, width], 1);
                if matches.scan.is_pair() {
                    tally.add([width, height], 1);
                }
                Ok(())
            },
        )?;
        let is_transposed = pass.view.order().size() != size;
        Ok(Self::add_up(size, |rows, cols| {
            let span = if is_transposed { [cols, rows] } else { [rows, cols] };
            spans.get(&span.map(|side| side as i64)).copied().unwrap_or(0)
        }))
    }

    /// Counts the P-positions of three rows, with no table.
    pub fn search(three_rows: &ThreeRows, size: BoxSize, monitor: &Monitor) -> Result<Self> {
        let mut by_width = vec![0; size.cols() as usize + 1];
        three_rows.for_each::<Error>(size.cols(), monitor, &mut |first_rows| {
            first_rows.iter().filter(|&&p| p > 0).for_each(|&p| by_width[p as usize] += 1);
            Ok(())
        })?;
        // Each width has one P-position of under three rows: the poison, or the rows `n,n-1`.
        Ok(Self::add_up(size, |rows, cols| match rows {
            3 => by_width[cols] - 1,
            _ => (rows == cols.min(2)).into(),
        }))
    }

    /// Adds up the positions that `spanning` says are exactly as tall and as wide as each box.
    fn add_up(size: BoxSize, spanning: impl Fn(usize, usize) -> u64) -> Self {
        let mut inside = vec![vec![0; size.cols() as usize + 1]; size.rows() as usize + 1];
        for rows in 1..inside.len() {
            let mut this_tall = 0;
            for cols in 1..inside[rows].len() {
                this_tall += spanning(rows, cols);
                inside[rows][cols] = inside[rows - 1][cols] + this_tall;
            }
        }
        Self(inside)
    }

    pub fn get(&self, size: BoxSize) -> u64 {
        self.0[size.rows() as usize][size.cols() as usize]
    }
}

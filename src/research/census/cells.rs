//! Counts by the number of cells, and the sequences that they make.

use std::ops::Range;

use chomptb_reader::raw::{View, Want, next_diagram};
use chomptb_reader::{BoxSize, Domain, Rules, Tablebase};

use super::selection::{Counts, Measure, Selection};
use super::sift::sift;
use super::{box_of, layers, tally};
use crate::error::Result;
use crate::research::Advance;

/// A region's selected positions, by their cells and a measure.
pub(crate) struct ByCells {
    pub counts: Counts<u64>,
    /// The numbers of cells that were counted.
    pub cells: Range<u64>,
    /// The most cells for which the region has every diagram.
    pub complete: u64,
}

/// The terms of a sequence, and the index of the first.
pub(crate) type Sequence = (u64, Vec<u64>);

impl ByCells {
    pub fn new(
        tables: &Tablebase,
        region: &Domain,
        measure: Measure,
        selection: &Selection,
        advance: Advance,
    ) -> Result<Self> {
        let end = region.cells() + 1;
        let cells = match selection.shape.cells {
            Some(cells) => cells.clamp(1, end)..cells.saturating_add(1).min(end),
            None => 1..end,
        };
        let counts = match quickly(tables, region, measure, selection, &cells, advance)? {
            Some(counts) => counts,
            None => sift(tables, region, measure, selection, advance, cells_in)?,
        };
        Ok(Self { counts, cells, complete: complete_cells(region) })
    }

    /// Each value that the positions of so many cells have, with how many have it.
    fn with(&self, cells: u64) -> impl Iterator<Item = (i64, u64)> {
        let counts = self.counts.range((cells, i64::MIN)..=(cells, i64::MAX));
        counts.map(|(&(_, value), &count)| (value, count))
    }

    /// The number of positions with so many cells.
    pub fn positions(&self, cells: u64) -> u64 {
        self.with(cells).map(|(_, count)| count).sum()
    }

    /// The number of positions with so many cells and this value.
    pub fn get(&self, cells: u64, value: i64) -> u64 {
        self.counts.get(&(cells, value)).copied().unwrap_or(0)
    }

    fn whole_layers(&self) -> Range<u64> {
        self.cells.start..self.cells.end.min(self.complete + 1)
    }

    /// For each number of cells, the sum of its positions' values.
    pub fn totals(&self) -> Sequence {
        let total = |cells| self.with(cells).map(|(value, count)| value as u64 * count).sum();
        (self.cells.start, self.whole_layers().map(total).collect())
    }

    /// The triangle whose row `n` counts the positions of `n` cells with each value below `n`.
    pub fn triangle(&self) -> Sequence {
        let row = |cells: u64| (0..cells as i64).map(move |value| self.get(cells, value));
        let before = self.cells.start * (self.cells.start - 1) / 2;
        (before + 1, self.whole_layers().flat_map(row).collect())
    }
}

/// For each number of cells, the positions with the selected values, or if it selects none the
/// P-positions.
pub(crate) fn sequence(
    tables: &Tablebase,
    region: &Domain,
    selection: &Selection,
    advance: Advance,
) -> Result<Sequence> {
    let (measure, kept) = selection.values.clone().unwrap_or((Measure::OUTCOME, 0..=0));
    let selection = Selection { values: Some((measure, kept.clone())), ..selection.clone() };
    let counted = ByCells::new(tables, region, Measure::OUTCOME, &selection, advance)?;
    let terms = counted.whole_layers().map(|cells| counted.positions(cells));
    if measure != Measure::OUTCOME || !selection.keeps_all_shapes() {
        return Ok((counted.cells.start, terms.collect()));
    }
    // The OEIS has outcomes from 0 cells. The other player has then eaten the poison, and lost.
    let empty_wins = kept.contains(&1) && !matches!(tables.rules(), Rules::Skew(_));
    Ok((0, [empty_wins.into()].into_iter().chain(terms).collect()))
}

/// The most cells for which a region has every diagram.
pub(crate) fn complete_cells(region: &Domain) -> u64 {
    let Domain::Inside(outline) = region else {
        return region.extent().0.min(region.extent().1).into();
    };
    // The smallest diagram that passes the end of a row is a rectangle.
    let rows = (1..).zip(outline.rows().iter().chain([&0]));
    rows.map(|(row, &len)| row * (u64::from(len) + 1) - 1).min().unwrap_or(0)
}

fn cells_in(rows: &[u32]) -> u64 {
    rows.iter().map(|&len| u64::from(len)).sum()
}

/// The counts, if they can be had without looking at every position's rows.
fn quickly(
    tables: &Tablebase,
    region: &Domain,
    measure: Measure,
    selection: &Selection,
    cells: &Range<u64>,
    advance: Advance,
) -> Result<Option<Counts<u64>>> {
    // One measure must give both what is selected and what is counted.
    let (read, kept) = selection.values.clone().unwrap_or((measure, 0..=i64::MAX));
    let as_outcome = measure == Measure::OUTCOME && read.is_zero_on_p();
    if !selection.keeps_whole_layers() || !(read == measure || as_outcome) {
        return Ok(None);
    }
    let view = View::either_way(tables, region.clone(), read.kind())?;
    let by_layers =
        matches!((region, &view.table().info().domain), (Domain::Cells(_), Domain::Cells(_)))
            && (read != Measure::WinningMoves || *tables.rules() == Rules::Standard);
    let all = match box_of(region) {
        _ if by_layers => {
            layers::count(view.table(), cells.start as usize..cells.end as usize, read, advance)?
        }
        Some(size) if read == Measure::OUTCOME => outcomes_in_box(&view, size, advance)?,
        _ => return Ok(None),
    };
    let mut counts = Counts::new();
    for ((cells, value), count) in all {
        if selection.keeps_cells(cells) && kept.contains(&value) && count > 0 {
            *counts.entry((cells, if as_outcome { value.min(1) } else { value })).or_default() +=
                count;
        }
    }
    Ok(Some(counts))
}

/// It walks the P-positions, and works out how many positions there are.
fn outcomes_in_box(view: &View, size: BoxSize, advance: Advance) -> Result<Counts<u64>> {
    let (rules, bins) = (&view.table().info().rules, size.cells() as usize + 1);
    let lost = tally(view, Want::P, bins, advance, |scan| [cells_in(scan.rows()) as usize; 2])?;
    let mut positions = vec![0u64; bins];
    if let Rules::Skew(_) = rules {
        let mut rows = vec![0; size.rows() as usize];
        for _ in 0..size.count() {
            positions[cells_in(&rows) as usize] +=
                u64::from(rules.with_game(|game| game.is_position(&rows)));
            next_diagram(&mut rows);
        }
    } else {
        // The Gaussian binomial coefficient, a factor at a time; only the steps between can wrap.
        let (short, long) =
            (size.rows().min(size.cols()) as usize, size.rows().max(size.cols()) as usize);
        positions[0] = 1;
        for i in 1..=short {
            (long + i..bins).rev().for_each(|at| {
                positions[at] = positions[at].wrapping_sub(positions[at - long - i])
            });
            (i..bins).for_each(|at| positions[at] = positions[at].wrapping_add(positions[at - i]));
        }
    }
    let both =
        |(cells, (all, lost)): (u64, (u64, u64))| [((cells, 0), lost), ((cells, 1), all - lost)];
    Ok((0..).zip(positions.into_iter().zip(lost)).skip(1).flat_map(both).collect())
}

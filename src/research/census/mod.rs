//! Counting the positions of a box, or of `cells:N`.
//!
//! ```
//! use chomptb::reader::Tablebase;
//! use chomptb::research::QUIET;
//! use chomptb::research::census::{By, Census, Count, Selection};
//!
//! let tables = Tablebase::builtin();
//! let census = Census::new(&tables, "cells:3".parse()?, &[By::Cells], Selection::default())?;
//! let records = census.records(QUIET)?;
//! assert!(matches!(records[2], Count::Cells { cells: 3, positions: 3, p_positions: 1, .. }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod layers;
mod question;
mod selection;
mod sift;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cells::ByCells;
use chomptb_reader::raw::{Limits, Scan, View, Want};
use chomptb_reader::{BoxSize, Domain, Kind, Result, Tablebase};
pub use question::{By, Census, Count, Measured};
use rayon::prelude::*;
pub use selection::{Measure, Selection};
use sift::sift;

use super::Advance;

/// The box that a region is, however a file keeps it.
pub(crate) fn box_of(region: &Domain) -> Option<BoxSize> {
    if let Domain::Box(size) | Domain::Half(size) = region { Some(*size) } else { None }
}

/// Counts the wanted diagrams in `bins`, on all threads. `bin` gives a diagram's bin, and its
/// conjugate's.
fn tally(
    view: &View,
    want: Want,
    bins: usize,
    advance: Advance,
    bin: impl Fn(&mut Scan) -> [usize; 2] + Sync,
) -> Result<Vec<u64>> {
    let (shares, done) = (view.table().pages().count().min(1024), AtomicU64::new(0));
    let count = |mut counts: Vec<u64>, share: u64| {
        let mut scan = Scan::new(view, want, &Limits::default()).in_pairs().share(share, shares);
        while scan.advance()? {
            let [own, conjugate] = bin(&mut scan);
            counts.resize(counts.len().max(own + 1), 0);
            counts[own] += 1;
            if scan.is_pair() {
                counts.resize(counts.len().max(conjugate + 1), 0);
                counts[conjugate] += 1;
            }
        }
        advance(done.fetch_add(1, Relaxed), shares);
        Ok(counts)
    };
    let counted = (0..shares).into_par_iter().try_fold(Vec::new, count);
    counted.try_reduce(|| vec![0; bins], |all, more| Ok(sum(all, more)))
}

/// Adds two lists of counts, bin by bin.
fn sum(a: Vec<u64>, b: Vec<u64>) -> Vec<u64> {
    let (mut long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    long.iter_mut().zip(short).for_each(|(total, count)| *total += count);
    long
}

/// The number of P-positions in a view.
pub(crate) fn p_positions(view: &View, advance: Advance) -> Result<u64> {
    Ok(tally(view, Want::P, 1, advance, |_| [0; 2])?[0])
}

/// The counts of one box.
pub(crate) struct BoxCount {
    pub size: BoxSize,
    pub positions: u64,
    pub p_positions: u64,
}

impl BoxCount {
    pub fn density(&self) -> f64 {
        self.p_positions as f64 / self.positions.max(1) as f64
    }
}

/// The counts of every box inside `size`, by rows and then columns, from one pass.
pub(crate) fn by_box(
    tables: &Tablebase,
    size: BoxSize,
    selection: &Selection,
    advance: Advance,
) -> Result<Vec<BoxCount>> {
    let stride = size.cols() as usize + 1;
    let bins = (size.rows() as usize + 1) * stride;
    let span = |rows: &[u32]| (rows.partition_point(|&len| len > 0), rows[0] as usize);
    // Each bin first counts the positions that span exactly its box.
    let (mut kept, mut lost) = (vec![0; bins], vec![0; bins]);
    if selection.keeps_all() {
        let view = &View::either_way(tables, size, Kind::Outcome)?;
        lost = tally(view, Want::P, bins, advance, |scan| {
            let (height, width) = span(scan.rows());
            let (upright, turned) = (height * stride + width, width * stride + height);
            if view.size() == size { [upright, turned] } else { [turned, upright] }
        })?;
    } else {
        let counts = sift(tables, &size.into(), Measure::OUTCOME, selection, advance, span)?;
        for (((height, width), outcome), count) in counts {
            kept[height * stride + width] += count;
            lost[height * stride + width] += if outcome == 0 { count } else { 0 };
        }
    }
    let mut boxes = Vec::new();
    for (rows, cols) in
        (1..=size.rows()).flat_map(|rows| (1..=size.cols()).map(move |cols| (rows, cols)))
    {
        let (size, at) = (BoxSize::new(rows, cols)?, rows as usize * stride + cols as usize);
        for counts in [&mut kept, &mut lost] {
            counts[at] += counts[at - 1] + counts[at - stride] - counts[at - stride - 1];
        }
        let positions = match selection.keeps_all() {
            true => tables.rules().with_game(|game| game.positions(size)),
            false => kept[at],
        };
        boxes.push(BoxCount { size, positions, p_positions: lost[at] });
    }
    Ok(boxes)
}

/// The number of selected positions with each value of a measure that occurs.
pub(crate) fn by_value(
    tables: &Tablebase,
    region: &Domain,
    measure: Measure,
    selection: &Selection,
    advance: Advance,
) -> crate::error::Result<BTreeMap<i64, u64>> {
    let is_count = matches!(measure, Measure::Value(Kind::Grundy | Kind::Length));
    if is_count && selection.keeps_all() {
        let view = &View::either_way(tables, region.clone(), measure.kind())?;
        let counts = tally(view, Want::All, 0, advance, |scan| {
            [scan.stored().min(u16::MAX.into()) as usize; 2]
        })?;
        return Ok((0..).zip(counts).filter(|&(_, count)| count > 0).collect());
    }
    let mut counts = BTreeMap::new();
    for ((_, value), count) in ByCells::new(tables, region, measure, selection, advance)?.counts {
        *counts.entry(value).or_default() += count;
    }
    Ok(counts)
}

//! Counting a box's positions.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use chomptb_reader::internal::next_diagram;
use chomptb_reader::raw::{Limits, Scan, View, Want};
use chomptb_reader::{BoxSize, Kind, Result, Rules, Tablebase};
use rayon::prelude::*;

use super::Advance;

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
    let add = |a: Vec<u64>, b: Vec<u64>| {
        let (mut long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
        long.iter_mut().zip(short).for_each(|(total, count)| *total += count);
        Ok(long)
    };
    (0..shares).into_par_iter().try_fold(Vec::new, count).try_reduce(|| vec![0; bins], add)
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
pub(crate) fn by_box(tables: &Tablebase, size: BoxSize, advance: Advance) -> Result<Vec<BoxCount>> {
    let (view, stride) =
        (&View::either_way(tables, size, Kind::Outcome)?, size.cols() as usize + 1);
    let mut counts = tally(view, Want::P, (size.rows() as usize + 1) * stride, advance, |scan| {
        let rows = scan.rows();
        let (height, width) = (rows.partition_point(|&len| len > 0), rows[0] as usize);
        let (upright, turned) = (height * stride + width, width * stride + height);
        if view.size() == size { [upright, turned] } else { [turned, upright] }
    })?;
    let mut boxes = Vec::new();
    for (rows, cols) in
        (1..=size.rows()).flat_map(|rows| (1..=size.cols()).map(move |cols| (rows, cols)))
    {
        let (size, at) = (BoxSize::new(rows, cols)?, rows as usize * stride + cols as usize);
        counts[at] += counts[at - 1] + counts[at - stride] - counts[at - stride - 1];
        let positions = tables.rules().with_game(|game| game.positions(size));
        boxes.push(BoxCount { size, positions, p_positions: counts[at] });
    }
    Ok(boxes)
}

/// For each number of cells from 0: the positions and the P-positions.
pub(crate) fn by_cells(
    tables: &Tablebase,
    size: BoxSize,
    advance: Advance,
) -> Result<Vec<(u64, u64)>> {
    let (view, bins) = (&View::either_way(tables, size, Kind::Outcome)?, size.cells() as usize + 1);
    let cells = |rows: &[u32]| rows.iter().map(|&len| len as usize).sum::<usize>();
    let p_positions = tally(view, Want::P, bins, advance, |scan| [cells(scan.rows()); 2])?;
    let mut positions = vec![0u64; bins];
    if let Rules::Skew(_) = tables.rules() {
        let mut rows = vec![0; size.rows() as usize];
        for _ in 0..size.count() {
            positions[cells(&rows)] +=
                u64::from(tables.rules().with_game(|game| game.is_position(&rows)));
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
        positions[0] = 0;
    }
    Ok(positions.into_iter().zip(p_positions).collect())
}

/// The number of positions with each Grundy value, length or score that occurs.
pub(crate) fn by_value(
    tables: &Tablebase,
    size: BoxSize,
    kind: Kind,
    advance: Advance,
) -> Result<BTreeMap<i64, u64>> {
    let view = &View::either_way(tables, size, kind)?;
    if kind != Kind::Score {
        let counts = tally(view, Want::All, 0, advance, |scan| {
            [scan.stored().min(u16::MAX.into()) as usize; 2]
        })?;
        return Ok((0..).zip(counts).filter(|&(_, count)| count > 0).collect());
    }
    let (mut scan, mut counts) = (Scan::new(view, Want::All, &Limits::default()), BTreeMap::new());
    while scan.advance()? {
        *counts.entry(scan.stored()).or_default() += 1;
    }
    Ok(counts)
}

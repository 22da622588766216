//! The numbering of all diagrams with at most so many cells.

use std::ops::Range;

use crate::{Error, Result};

/// The most cells that a table by cells may have. One more would make over 2^62 diagrams.
const MAX_CELLS: u32 = 351;

/// Numbers the diagrams of at most so many cells: by their cells, and then in lexicographic order.
/// The empty diagram has place 0. A place does not depend on the limit, so a table starts every
/// larger one.
///
/// The diagrams of exactly `n` cells are **layer** `n`. Within a layer, those that share their
/// first rows are one run of places, ordered as their remaining rows are in their own layer.
#[derive(Clone, Debug)]
pub struct CellRanker {
    cells: usize,
    /// At `n * (cells + 2) + len`: the diagrams of exactly `n` cells with all rows below `len`.
    steps: Vec<u64>,
    /// The first place of each layer, and then the count.
    starts: Vec<u64>,
}

impl CellRanker {
    /// Builds the coefficients, about `cells * cells` of them.
    ///
    /// # Errors
    /// [`Error::BadBox`] if `cells` is 0 or over 351.
    pub fn new(cells: u32) -> Result<Self> {
        let refuse = |why: &str| Err(Error::BadBox { reason: format!("cells:{cells} {why}") });
        if cells == 0 {
            return refuse("has no position");
        }
        if cells > MAX_CELLS {
            return refuse(&format!("has more than 2^62 diagrams; the limit is cells:{MAX_CELLS}"));
        }
        let cells = cells as usize;
        let stride = cells + 2;
        let mut steps = vec![0; (cells + 1) * stride];
        let mut starts = vec![0, 1];
        steps[1..stride].fill(1);
        for n in 1..=cells {
            for first in 1..=cells {
                let rests = n.checked_sub(first).map_or(0, |rest| steps[rest * stride + first + 1]);
                steps[n * stride + first + 1] = steps[n * stride + first] + rests;
            }
            starts.push(starts[n] + steps[n * stride + cells + 1]);
        }
        Ok(Self { cells, steps, starts })
    }

    /// The most cells of a diagram.
    #[inline]
    pub fn cells(&self) -> u32 {
        self.cells as u32
    }

    /// The number of diagrams, the empty one included. Places are the numbers below it.
    #[inline]
    pub fn count(&self) -> u64 {
        self.starts[self.cells + 1]
    }

    /// The places of the diagrams of exactly `cells` cells.
    #[inline]
    pub fn layer(&self, cells: usize) -> Range<u64> {
        self.starts[cells]..self.starts[cells + 1]
    }

    /// The cells of the diagram at a place below the count.
    #[inline]
    pub fn cells_at(&self, place: u64) -> usize {
        self.starts.partition_point(|&start| start <= place) - 1
    }

    /// What a row of length `len` adds to the place, with `cells` cells in it and below it.
    #[inline]
    pub fn step(&self, cells: usize, len: usize) -> u64 {
        self.steps[cells * (self.cells + 2) + len]
    }

    /// The number of diagrams of exactly `cells` cells, in rows of at most `bound`.
    #[inline]
    pub fn size(&self, cells: usize, bound: usize) -> u64 {
        self.step(cells, bound.min(cells) + 1)
    }

    /// For each number of cells from 0: how many of the diagrams contain the rows `least`.
    pub fn containing(&self, least: &[u32]) -> Vec<u64> {
        let most = self.cells;
        if self.rank(least).is_none() {
            return vec![0; most + 1];
        }
        // Going up from the last row, `ways[n][bound]` counts the ways to put `n` cells in the rows
        // so far, with none longer than `bound`.
        let free = |n: usize| (0..=most).map(|bound| self.size(n, bound)).collect();
        let mut ways: Vec<Vec<u64>> = (0..=most).map(free).collect();
        for &shortest in least.iter().rev() {
            for n in (0..=most).rev() {
                let mut total = 0;
                for len in 0..=most {
                    if (shortest as usize..=n).contains(&len) {
                        total += ways[n - len][len];
                    }
                    ways[n][len] = total;
                }
            }
        }
        ways.iter().map(|by_bound| by_bound[most]).collect()
    }

    /// The place of a diagram, or `None` if it has too many cells. `rows` may end in zeros.
    #[inline]
    pub fn rank(&self, rows: &[u32]) -> Option<u64> {
        let cells: u64 = rows.iter().map(|&len| u64::from(len)).sum();
        let mut left = usize::try_from(cells).ok().filter(|&cells| cells <= self.cells)?;
        let mut place = self.starts[left];
        for &len in rows {
            place += self.step(left, len as usize);
            left -= len as usize;
        }
        Some(place)
    }

    /// Replaces `rows` by the diagram at a place below the count, with no zeros at its end.
    pub fn unrank(&self, place: u64, rows: &mut Vec<u32>) {
        let mut left = self.cells_at(place);
        let mut rest = place - self.starts[left];
        let mut len = left;
        rows.clear();
        // Rows only shorten, so stepping `len` down costs the diagram's width in all.
        while rest > 0 {
            len = len.min(left);
            while self.step(left, len) > rest {
                len -= 1;
            }
            rest -= self.step(left, len);
            left -= len;
            rows.push(len as u32);
        }
        rows.resize(rows.len() + left, 1);
    }

    /// Steps rows that end in no zero to the diagram at the next place.
    #[inline]
    pub fn next(rows: &mut Vec<u32>) {
        // The last row that can grow takes a cell from those below it, and the rest of them become
        // rows of 1. A single row has none below, and starts the next layer.
        let mut freed = rows.pop().unwrap_or(0) as usize;
        while let [.., above, last] = rows[..]
            && above == last
        {
            freed += last as usize;
            rows.pop();
        }
        match rows.last_mut() {
            Some(last) => (*last, freed) = (*last + 1, freed - 1),
            None => freed += 1,
        }
        rows.resize(rows.len() + freed, 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_dense_and_go_by_cells_and_then_rows() {
        let ranker = CellRanker::new(24).unwrap();
        let mut rows = Vec::new();
        let mut unranked = Vec::new();
        for place in 0..ranker.count() {
            assert_eq!(ranker.rank(&rows), Some(place));
            ranker.unrank(place, &mut unranked);
            assert_eq!(unranked, rows);
            let before = (rows.iter().sum::<u32>(), rows.clone());
            assert!(ranker.layer(before.0 as usize).contains(&place));
            CellRanker::next(&mut rows);
            assert!(rows.is_sorted_by(|a, b| a >= b) && !rows.contains(&0));
            assert!(before < (rows.iter().sum(), rows.clone()));
        }
        assert_eq!((ranker.rank(&rows), rows), (None, vec![1; 25]));
        assert_eq!(ranker.size(24, 24), 1575);
        assert_eq!(ranker.rank(&[2, 1, 0, 0]), Some(5));
    }

    #[test]
    fn the_limit_is_the_last_to_have_at_most_2_to_the_62_diagrams() {
        let ranker = CellRanker::new(MAX_CELLS).unwrap();
        let mut rows = Vec::new();
        let last_layer = ranker.size(MAX_CELLS as usize, usize::MAX);
        assert!(ranker.count() <= 1 << 62 && ranker.count() + last_layer > 1 << 62);
        ranker.unrank(ranker.count() - 1, &mut rows);
        assert_eq!(rows, [MAX_CELLS]);
        assert!([0, MAX_CELLS + 1, u32::MAX].iter().all(|&cells| CellRanker::new(cells).is_err()));
    }
}

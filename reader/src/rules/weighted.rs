//! Weighted Chomp, and the grids of weights that define it.

use std::sync::Arc;

use super::game::{Capabilities, Game, Visit, bites};
use crate::position::{trimmed, width};
use crate::{BoxSize, Error, Result};

const MAX_WEIGHTS: usize = 65_535;

/// A grid of whole numbers: the worth of each cell under [`Rules::Weighted`](crate::Rules).
///
/// It parses from CSV, with commas, semicolons, tabs or spaces between the cells; titles, a header
/// and a column of labels are left out. It has at most 65,535 cells, whose sizes add up to less
/// than 2^62, so that no total can overflow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Weights {
    cols: u32,
    /// For each row, the totals of its first 0, 1, …, `cols` cells.
    totals: Arc<[i64]>,
}

impl Weights {
    /// The grid with `cols` columns and these cells, row by row.
    ///
    /// # Errors
    /// [`Error::BadArgument`] if the cells fill no whole number of rows, or pass the limits.
    pub fn from_grid(cols: u32, cells: &[i64]) -> Result<Self> {
        if cells.is_empty() {
            return Err(Error::argument("there are no weights"));
        }
        if !cells.len().is_multiple_of(cols as usize) {
            return Err(Error::argument(format!("the weights do not fill rows of {cols}")));
        }
        if cells.len() > MAX_WEIGHTS {
            return Err(Error::argument(format!(
                "there are over {MAX_WEIGHTS} weights, the limit"
            )));
        }
        if cells.iter().map(|cell| u128::from(cell.unsigned_abs())).sum::<u128>() >= 1 << 62 {
            return Err(Error::argument(
                "the weights add up to 2^62 or more, which could overflow",
            ));
        }
        let mut totals = Vec::new();
        for row in cells.chunks(cols as usize) {
            totals.push(0);
            row.iter().for_each(|cell| totals.push(totals[totals.len() - 1] + cell));
        }
        Ok(Self { cols, totals: totals.into() })
    }

    /// The number of rows.
    pub fn rows(&self) -> u32 {
        self.row_totals().len() as u32
    }

    /// The number of columns.
    pub fn cols(&self) -> u32 {
        self.cols
    }

    /// The cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = i64> + '_ {
        self.row_totals().flat_map(|row| row.windows(2).map(|pair| pair[1] - pair[0]))
    }

    fn row_totals(&self) -> impl ExactSizeIterator<Item = &[i64]> {
        self.totals.chunks_exact(self.cols as usize + 1)
    }

    /// Whether every cell of the box has a weight.
    pub fn covers(&self, size: BoxSize) -> bool {
        size.rows() <= self.rows() && size.cols() <= self.cols
    }

    pub(super) fn encode(&self) -> Vec<i64> {
        std::iter::once(self.cols.into()).chain(self.cells()).collect()
    }

    /// The 64-bit FNV-1a hash of the encoded grid, which names it.
    pub(super) fn fingerprint(&self) -> u64 {
        let bytes = self.encode().into_iter().flat_map(i64::to_le_bytes);
        bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        })
    }
}

impl Game for Weights {
    fn capabilities(&self) -> Capabilities {
        Capabilities { all_bites: true, ..Capabilities::default() }
    }

    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut Visit<'_>) {
        bites(rows, u64::MAX, |_| 0, scratch, visit);
    }

    fn is_position(&self, rows: &[u32]) -> bool {
        width(rows) <= self.cols && trimmed(rows).len() <= self.rows() as usize
    }

    fn least(&self) -> &[u32] {
        &[]
    }

    fn requirement(&self) -> String {
        format!("it is larger than the {}x{} grid of weights", self.rows(), self.cols)
    }

    fn is_symmetric(&self) -> bool {
        false
    }

    fn weight(&self, rows: &[u32]) -> i64 {
        self.row_totals().zip(rows).map(|(totals, &len)| totals[len as usize]).sum()
    }
}

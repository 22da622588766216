//! Where a batch keeps its summaries. One array has three parts, in this order:
//!
//! 1. An entry for each of the shape's tails, which gathers its summary.
//! 2. The values of the **smaller** tails under the same head, layer by layer.
//! 3. For each `keep` below the bound, the **clipped** tails, layer by layer. A bite in the head
//!    that leaves rows `keep` long clips the tail to `keep`, and these entries join all such bites.

use chomptb_reader::raw::CellRanker;

use super::blocks::LayerShape;

/// The entries past a run's end that reading it may touch.
pub const OVERRUN: usize = 8;

#[derive(Default)]
pub struct BatchLayout {
    pub shape: LayerShape,
    /// Where each layer of smaller tails starts.
    pub smaller: Vec<u32>,
    /// Where each layer of clipped tails ends, at `keep * (cells + 1) + layer`.
    clipped: Vec<u32>,
    pub len: usize,
}

impl BatchLayout {
    pub fn set(&mut self, ranker: &CellRanker, shape: LayerShape) {
        let mut end = shape.size(ranker);
        self.smaller.clear();
        for layer in 0..shape.cells {
            self.smaller.push(end as u32);
            end += ranker.size(layer, shape.bound) as usize;
        }
        self.clipped.clear();
        for keep in 0..shape.bound {
            for layer in 0..=shape.cells {
                end += clipped_tails(ranker, shape, keep, layer);
                self.clipped.push(end as u32);
            }
        }
        self.shape = shape;
        self.len = end + OVERRUN;
    }

    /// The end of the tails that are clipped to `keep` and then have `layer` cells.
    #[inline(always)]
    pub fn clipped_end(&self, keep: usize, layer: usize) -> usize {
        self.clipped[keep * (self.shape.cells + 1) + layer] as usize
    }
}

/// How many tails of `layer` cells a shape's tails can be clipped to. A row loses at most
/// `bound - keep` cells, so losing many takes many first rows of `keep`: these are the layer's last.
#[inline]
pub fn clipped_tails(ranker: &CellRanker, shape: LayerShape, keep: usize, layer: usize) -> usize {
    let rows = ((shape.cells - layer) as u32).div_ceil((shape.bound - keep) as u32);
    layer.checked_sub(keep * rows as usize).map_or(0, |rest| ranker.size(rest, keep) as usize)
}

//! Cuts a section into blocks.

use std::cmp::Reverse;
use std::ops::Range;

use chomptb_reader::raw::CellRanker;

/// The tails of exactly `cells` cells, in rows of at most `bound`. Those of a smaller bound come
/// first among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayerShape {
    pub cells: usize,
    pub bound: usize,
}

impl LayerShape {
    pub fn size(self, ranker: &CellRanker) -> usize {
        ranker.size(self.cells, self.bound) as usize
    }
}

/// A head with every tail of a shape, which is one run of places.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: u64,
    pub head_rows: usize,
    pub shape: LayerShape,
}

impl Block {
    pub fn places(&self, ranker: &CellRanker) -> Range<u64> {
        self.start..self.start + ranker.size(self.shape.cells, self.shape.bound)
    }
}

/// The blocks that meet some places of one layer. A block's tails, with all the smaller ones that
/// they read, number at most `limit`.
///
/// Blocks with equal tail cells are together, from the greatest bound down, and among them so are
/// those that can share first rows.
pub fn meeting(ranker: &CellRanker, places: Range<u64>, limit: u64) -> Vec<Block> {
    if places.is_empty() {
        return Vec::new();
    }
    let greatest_bound = |cells: usize| {
        let tails = |bound| (0..=cells).map(|fewer| ranker.size(fewer, bound)).sum::<u64>();
        (2..=cells).take_while(|&bound| tails(bound) <= limit).last().unwrap_or(cells.min(1))
    };
    let cells = ranker.cells_at(places.start);
    let bounds: Vec<usize> = (0..=cells).map(greatest_bound).collect();
    let meets = |block: &Block| block.start < places.end && places.start < block.places(ranker).end;
    let shape = LayerShape { cells, bound: cells };
    let mut uncut = vec![Block { start: ranker.layer(cells).start, head_rows: 0, shape }];
    let mut blocks = Vec::new();
    while let Some(whole) = uncut.pop() {
        // The tails with short first rows stay as one block. Each longer first row joins the head.
        let cells = whole.shape.cells;
        let bound = whole.shape.bound.min(bounds[cells]);
        blocks.extend(Some(Block { shape: LayerShape { cells, bound }, ..whole }).filter(meets));
        let longer = (bound + 1..=whole.shape.bound).map(|len| Block {
            start: whole.start + ranker.step(cells, len),
            head_rows: whole.head_rows + 1,
            shape: LayerShape { cells: cells - len, bound: len.min(cells - len) },
        });
        uncut.extend(longer.filter(meets));
    }
    blocks.sort_unstable_by_key(|block| (Reverse(block.shape), block.head_rows, block.start));
    blocks
}

//! Cuts a section into blocks, and gathers the blocks that can be solved side by side.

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
    let bounds = (0..=cells).map(greatest_bound).collect();
    let mut cutter = Cutter { ranker, places, bounds, blocks: Vec::new() };
    let shape = LayerShape { cells, bound: cells };
    cutter.split(Block { start: ranker.layer(cells).start, head_rows: 0, shape });
    cutter.blocks.sort_by_key(|block| (Reverse(block.shape), block.head_rows));
    cutter.blocks
}

struct Cutter<'a> {
    ranker: &'a CellRanker,
    places: Range<u64>,
    /// For each number of cells in a tail, the greatest bound that its block may have.
    bounds: Vec<usize>,
    blocks: Vec<Block>,
}

impl Cutter<'_> {
    /// Keeps the tails with short first rows as one block, and moves each longer first row into
    /// the head.
    fn split(&mut self, whole: Block) {
        if !self.meets(whole) {
            return;
        }
        let cells = whole.shape.cells;
        let bound = whole.shape.bound.min(self.bounds[cells]);
        let short = Block { shape: LayerShape { cells, bound }, ..whole };
        if self.meets(short) {
            self.blocks.push(short);
        }
        for len in bound + 1..=whole.shape.bound {
            self.split(Block {
                start: whole.start + self.ranker.step(cells, len),
                head_rows: whole.head_rows + 1,
                shape: LayerShape { cells: cells - len, bound: len.min(cells - len) },
            });
        }
    }

    fn meets(&self, block: Block) -> bool {
        block.start < self.places.end && self.places.start < block.places(self.ranker).end
    }
}

/// Groups planned blocks into batches of at most `lanes`. The first of a batch has all the tails
/// that the others have.
pub fn batches(blocks: &[Block], lanes: usize) -> Vec<&[Block]> {
    let alike = blocks.chunk_by(|a, b| a.shape.cells == b.shape.cells);
    alike.flat_map(|blocks| blocks.chunks(lanes)).collect()
}

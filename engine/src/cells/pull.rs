//! Lists the runs of finished places that a batch reads.

use chomptb_reader::raw::CellRanker;

use super::blocks::{Block, LayerShape};
use super::cache::CHUNK;
use super::layout::{BatchLayout, clipped_tails};

/// A run of places in one chunk, whose values join the batch's entries from `to` on.
#[derive(Clone, Copy, Default)]
pub struct PullSource {
    pub place: u64,
    pub len: u32,
    pub to: u32,
    /// A bit for each block that reads it.
    pub lanes: u64,
}

/// The last `len` tails that are clipped to `keep` and then have `layer` cells.
struct Clipped {
    keep: usize,
    layer: usize,
    len: usize,
    to: usize,
}

pub struct Pull<'a> {
    ranker: &'a CellRanker,
    pub layout: BatchLayout,
    heads: Vec<Vec<u32>>,
    clipped: Vec<Clipped>,
    /// The shape that `clipped` is for.
    clipped_shape: Option<LayerShape>,
    /// For each number of cells, the first diagram with so many below the head's rows so far.
    firsts: Vec<u64>,
    sources: Vec<PullSource>,
}

impl<'a> Pull<'a> {
    pub fn new(ranker: &'a CellRanker) -> Self {
        let (layout, heads, clipped, firsts, sources) = Default::default();
        Self { ranker, layout, heads, clipped, clipped_shape: None, firsts, sources }
    }

    /// Lays a batch out.
    pub fn begin(&mut self, blocks: &[Block]) {
        self.layout.set(self.ranker, blocks[0].shape);
        self.clipped_shape = None;
        self.heads.resize(blocks.len(), Vec::new());
        for (head, block) in self.heads.iter_mut().zip(blocks) {
            self.ranker.unrank(block.start, head);
            head.truncate(block.head_rows);
        }
    }

    /// The sources of one block, but for those that it shares with a block before it.
    pub fn sources(&mut self, blocks: &[Block], lane: usize) -> &[PullSource] {
        let ranker = self.ranker;
        let shape = blocks[lane].shape;
        let own = 1 << lane;
        self.list_clipped(shape);
        let Self { heads, firsts, sources, .. } = self;
        let head = &heads[lane][..];
        let mut cells = shape.cells + head.iter().sum::<u32>() as usize;
        firsts.clear();
        firsts.extend((0..cells).map(|layer| ranker.layer(layer).start));
        sources.clear();

        for (row, &len) in head.iter().enumerate() {
            // The end of the run of diagrams whose rows from this one on have so many cells, and
            // are at most `keep` long. Those that start with most rows of `keep` come last in it.
            let end = |cells: usize, keep: usize| firsts[cells] + ranker.size(cells, keep);

            // A bite that keeps less than the bound cuts every later row of the head alike.
            let shares = |&other: &usize| {
                blocks[other].shape == shape
                    && heads[other].len() == head.len()
                    && heads[other][..row] == head[..row]
            };
            if !lane.checked_sub(1).is_some_and(|before| shares(&before)) {
                let lanes =
                    (lane..blocks.len()).take_while(shares).fold(0, |all, at| all | 1 << at);
                for &Clipped { keep, layer, len, to } in &self.clipped {
                    let end = end(layer + keep * (head.len() - row), keep);
                    push(sources, end - len as u64, len, to, lanes);
                }
            }

            // Any other bite spares the tail, and the rows from `spared` on. Those have `rest`
            // cells, and their first tail is at `offset` among such rows.
            let mut spared = head.len();
            let mut rest = shape.cells;
            let mut offset = 0;
            for keep in shape.bound..len as usize {
                while head[spared - 1] as usize <= keep {
                    spared -= 1;
                    rest += head[spared] as usize;
                    offset += ranker.step(rest, head[spared] as usize);
                }
                let run = end(rest + keep * (spared - row), keep) - ranker.size(rest, keep);
                push(sources, run + offset, shape.size(ranker), 0, own);
            }

            let len = len as usize;
            cells -= len;
            for below in 0..cells {
                firsts[below] = firsts[below + len] + ranker.step(below + len, len);
            }
        }
        for (layer, &to) in self.layout.smaller.iter().enumerate() {
            let len = ranker.size(layer, shape.bound) as usize;
            push(sources, firsts[layer], len, to as usize, own);
        }
        sources
    }

    fn list_clipped(&mut self, shape: LayerShape) {
        if self.clipped_shape.replace(shape) == Some(shape) {
            return;
        }
        self.clipped.clear();
        for keep in 0..shape.bound {
            for layer in 0..=shape.cells {
                let len = clipped_tails(self.ranker, shape, keep, layer);
                let to = self.layout.clipped_end(keep, layer) - len;
                self.clipped.extend((len > 0).then_some(Clipped { keep, layer, len, to }));
            }
        }
    }
}

/// Adds a run, cut where chunks end.
#[inline(always)]
fn push(sources: &mut Vec<PullSource>, mut place: u64, mut left: usize, mut to: usize, lanes: u64) {
    // Only the poison leads to the empty diagram, which is a layer and so a run by itself.
    while left > 0 && place > 0 {
        let len = left.min(CHUNK - place as usize % CHUNK);
        sources.push(PullSource { place, len: len as u32, to: to as u32, lanes });
        place += len as u64;
        left -= len;
        to += len;
    }
}

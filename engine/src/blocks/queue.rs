//! Handing a round's blocks to the threads, each as soon as its predecessors are solved.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::grid::{Grid, Part, Slot};
use crate::error::Result;

pub struct Queue {
    blocks: Vec<Part>,
    /// For each block, those that wait for it.
    successors: Vec<Vec<u32>>,
    /// The most blocks in a batch.
    lanes: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// For each block, how many of its predecessors are unsolved.
    waits: Vec<u32>,
    /// The blocks that can start, in groups that can share a batch, each in order of urgency.
    ready: Vec<BTreeSet<(u32, u32, u32)>>,
    /// The batches that are being solved.
    running: usize,
    failed: bool,
}

impl Queue {
    /// The queue of some sections' blocks, whose other predecessors are all finished.
    pub fn new(grid: &Grid, sections: &[usize], lanes: usize) -> Self {
        let mut blocks = Vec::new();
        let mut firsts = HashMap::new();
        for &section in sections {
            firsts.insert(section, blocks.len());
            let count = grid.blocks_in(section);
            blocks.extend((0..count).map(|block| grid.block(Slot { section, block })));
        }
        let in_round = |rank| {
            let Slot { section, block } = grid.locate(rank);
            firsts.get(&section).map(|first| first + block)
        };
        let predecessors: Vec<Vec<usize>> = blocks
            .par_iter()
            .map(|block| block.predecessors(grid.ranker).filter_map(in_round).collect())
            .collect();
        let mut successors = vec![Vec::new(); blocks.len()];
        for (block, before) in (0..).zip(&predecessors) {
            before.iter().for_each(|&before| successors[before].push(block));
        }
        let waits = predecessors.iter().map(|before| before.len() as u32).collect();
        let state = Mutex::new(State { waits, ..State::default() });
        let queue = Self { blocks, successors, lanes, state, changed: Condvar::new() };
        for block in (0..).zip(&predecessors).filter(|(_, before)| before.is_empty()) {
            queue.release(&mut queue.lock(), block.0);
        }
        queue
    }

    /// Solves batches until none is left, or one has failed in any thread. A batch has blocks with
    /// equally many tail rows, the largest first.
    pub fn work(&self, mut solve: impl FnMut(&[Part]) -> Result<()>) -> Result<()> {
        while let Some(mut batch) = self.take() {
            solve(&batch.blocks.iter().map(|&at| self.blocks[at as usize]).collect::<Vec<_>>())?;
            batch.solved = true;
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn release(&self, state: &mut State, block: u32) {
        let Part { shape, head_cells, .. } = self.blocks[block as usize];
        // Lanes are wasted on blocks of different bounds, and those with equally many cells share
        // the most sources. Without lanes, rank order keeps the most sources in the cache.
        let (group, urgency) = match self.lanes {
            1 => (0, (0, 0, block)),
            _ => (shape.tail as usize, (shape.bound, head_cells, block)),
        };
        state.ready.resize(state.ready.len().max(group + 1), BTreeSet::new());
        state.ready[group].insert(urgency);
    }

    fn take(&self) -> Option<Taken<'_>> {
        let idle = |state: &mut State| {
            !state.failed && state.running > 0 && state.ready.iter().all(BTreeSet::is_empty)
        };
        let state = self.changed.wait_while(self.lock(), idle);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        // A block only ever waits for those with as many tail rows or more. So if no batch is
        // full, the longest tails go first, and the other groups fill up meanwhile.
        let with = |least: usize| state.ready.iter().rposition(|group| group.len() >= least);
        let group = with(self.lanes).or(with(1)).filter(|_| !state.failed)?;
        let urgent = std::iter::from_fn(|| state.ready[group].pop_first()).take(self.lanes);
        let mut blocks: Vec<u32> = urgent.map(|(.., block)| block).collect();
        blocks.reverse();
        state.running += 1;
        Some(Taken { queue: self, blocks, solved: false })
    }
}

/// Blocks that a thread has taken. Dropping it tells the others, after an error or a panic too.
struct Taken<'a> {
    queue: &'a Queue,
    blocks: Vec<u32>,
    solved: bool,
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        let queue = self.queue;
        let mut state = self.queue.lock();
        state.running -= 1;
        state.failed |= !self.solved;
        for &next in self.blocks.iter().flat_map(|&block| &queue.successors[block as usize]) {
            state.waits[next as usize] -= 1;
            if state.waits[next as usize] == 0 {
                queue.release(&mut state, next);
            }
        }
        queue.changed.notify_all();
    }
}

//! Listing the moves that the recursion does not cover, and looking up what they leave.
//!
//! A move only shrinks a diagram, so what it leaves is earlier in the same block, or in a finished
//! one.

use chomptb_reader::{Capabilities, Game};

use super::kernel::Finished;
use super::moves::{SmallBites, deletions};
use crate::error::Result;
use crate::values::Run;

/// The runs that are remembered. It is prime, so that runs far apart seldom collide.
const RECENT: usize = 509;
/// The most places that are read back for one follower.
const READ_BACK: u64 = 1 << 11;

/// Short runs that a thread has read back, for moves that lead to no block in the cache.
pub struct ReadBack(Vec<Option<Run>>);

impl Default for ReadBack {
    fn default() -> Self {
        Self(vec![None; RECENT])
    }
}

impl ReadBack {
    #[cold]
    fn get(&mut self, rank: u64, finished: Finished) -> Result<i64> {
        let kept = &mut self.0[(rank / READ_BACK) as usize % RECENT];
        let run = match kept.take().filter(|run| run.places.contains(&rank)) {
            Some(run) => run,
            None => {
                let block = finished.cache.grid.whole_blocks(rank..rank + 1);
                let first = rank - rank % READ_BACK;
                finished
                    .source
                    .read_one(first.max(block.start)..block.end.min(first + READ_BACK))?
            }
        };
        let run = kept.insert(run);
        Ok(run.get(rank - run.places.start))
    }
}

/// Finds the followers of the diagrams of one block.
pub struct Followers<'a> {
    game: &'a dyn Game,
    capabilities: Capabilities,
    finished: Finished<'a>,
    read_back: &'a mut ReadBack,
    /// The run that was last found near each rank. Neighbours have neighbouring followers.
    recent: Vec<Option<&'a Run>>,
    small_bites: SmallBites,
    scratch: Vec<u32>,
    ranks: Vec<u64>,
    numbers: Vec<i64>,
}

impl<'a> Followers<'a> {
    pub fn new(game: &'a dyn Game, finished: Finished<'a>, read_back: &'a mut ReadBack) -> Self {
        Self {
            game,
            capabilities: game.capabilities(),
            finished,
            read_back,
            recent: vec![None; RECENT],
            small_bites: SmallBites::default(),
            scratch: Vec::new(),
            ranks: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// The number, plus the weight, of what each move leaves of the diagram `rows` of rank `own`.
    /// `earlier` has the numbers of the block's diagrams before this one.
    pub fn of_all_moves(&mut self, rows: &[u32], own: u64, earlier: &[i64]) -> Result<&[i64]> {
        let game = self.game;
        let ranker = self.finished.cache.grid.ranker;
        self.ranks.clear();
        self.numbers.clear();
        match self.capabilities.bite_limit {
            Some(limit) => {
                let drops = self.small_bites.drops(ranker, rows, limit, game.least());
                self.ranks.extend(drops.iter().map(|drop| own - drop));
            }
            None => game.moves(rows, &mut self.scratch, &mut |action, left| {
                self.numbers.push(game.weight(left));
                self.ranks.push(match action.as_bite() {
                    Some(bite) => ranker.after_bite(rows, own, bite),
                    None => ranker.rank(left.iter().copied()),
                });
            }),
        }
        self.look_up(own, earlier)
    }

    /// As [`of_all_moves`](Self::of_all_moves), for the moves that delete a row or a column.
    pub fn of_deletions(&mut self, rows: &[u32], own: u64, earlier: &[i64]) -> Result<&[i64]> {
        self.ranks.clear();
        self.numbers.clear();
        if self.capabilities.deletions {
            deletions(self.finished.cache.grid.ranker, rows, own, &mut self.ranks);
        }
        self.look_up(own, earlier)
    }

    /// Adds the number at each of `ranks` to its entry of `numbers`.
    #[inline(always)]
    fn look_up(&mut self, own: u64, earlier: &[i64]) -> Result<&[i64]> {
        let first = own - earlier.len() as u64;
        self.numbers.resize(self.ranks.len(), 0);
        for (&rank, number) in self.ranks.iter().zip(&mut self.numbers) {
            if rank >= first {
                *number += earlier[(rank - first) as usize];
                continue;
            }
            let recent = &mut self.recent[(rank >> 8) as usize % RECENT];
            if !recent.is_some_and(|run| run.places.contains(&rank)) {
                *recent = self.finished.cache.find(rank);
            }
            *number += match recent {
                Some(run) => run.get(rank - run.places.start),
                None => self.read_back.get(rank, self.finished)?,
            };
        }
        Ok(&self.numbers)
    }
}

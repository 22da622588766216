//! Any game and any kind, from each diagram's list of moves.

use chomptb_reader::Game;
use chomptb_reader::raw::{FILLER, Ranker};

use super::followers::{Followers, ReadBack};
use super::grid::Part;
use super::kernel::{BlockSolver, Finished};
use crate::error::Result;
use crate::job::Job;
use crate::values::Run;

/// The diagrams that are solved between two reports of progress.
const REPORTED: usize = 1 << 10;

pub struct Listed<'a> {
    job: &'a Job<'a, Ranker>,
    /// The numbers that the table stores, for the block so far.
    values: Vec<i64>,
    read_back: ReadBack,
}

impl<'a> Listed<'a> {
    pub fn new(job: &'a Job<Ranker>) -> Self {
        Self { job, values: Vec::new(), read_back: ReadBack::default() }
    }

    fn block(&mut self, game: &dyn Game, block: Part, finished: Finished) -> Result<()> {
        let ranker = self.job.ranker;
        let rule = self.job.rule();
        let mut followers = Followers::new(game, finished, &mut self.read_back);
        let mut rows = vec![0; ranker.rows()];
        ranker.unrank(block.first, &mut rows);
        self.values.clear();
        for rank in block.ranks(ranker) {
            // One diagram of a long board has thousands of moves, so a block can take seconds.
            finished.monitor.check()?;
            let mut value = FILLER;
            if game.is_position(&rows) {
                let numbers = followers.of_all_moves(&rows, rank, &self.values)?;
                value = game.weight(&rows) + (rule.value)(numbers);
            }
            self.values.push(value);
            if self.values.len().is_multiple_of(REPORTED) {
                finished.monitor.advance(REPORTED as u64);
            }
            ranker.next(&mut rows);
        }
        finished.monitor.advance((self.values.len() % REPORTED) as u64);
        finished.cache.put(Run::of_numbers(rule.form, block.first, &self.values));
        Ok(())
    }
}

impl BlockSolver for Listed<'_> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        self.job.rules.with_game(|game| self.block(game, blocks[0], finished))
    }
}

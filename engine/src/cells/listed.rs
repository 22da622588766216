//! Any game, from its list of moves. A move takes cells away, so what it leaves is finished.

use std::marker::PhantomData;

use chomptb_reader::raw::{CellRanker, FILLER};

use super::blocks::Block;
use super::cache::{CacheReader, Chunk};
use super::section::BlockSolver;
use crate::error::Result;
use crate::job::Job;
use crate::values::Run;

pub struct Listed<'a, C> {
    job: &'a Job<'a, CellRanker>,
    chunk: PhantomData<C>,
}

impl<'a, C> Listed<'a, C> {
    pub fn new(job: &'a Job<CellRanker>) -> Self {
        Self { job, chunk: PhantomData }
    }
}

impl<C: Chunk> BlockSolver for Listed<'_, C> {
    type Chunk = C;
    const LANES: usize = 1;

    fn solve(&mut self, blocks: &[Block], finished: CacheReader<C>) -> Result<Vec<Run>> {
        let (ranker, rule) = (self.job.ranker, self.job.rule());
        let (mut rows, mut scratch) = (Vec::new(), Vec::new());
        let (mut places, mut followers) = (Vec::new(), Vec::new());
        let mut values = vec![FILLER; blocks[0].shape.size(ranker)];
        ranker.unrank(blocks[0].start, &mut rows);
        self.job.rules.with_game(|game| {
            for value in &mut values {
                if game.is_position(&rows) {
                    game.moves(&rows, &mut scratch, &mut |_, left| {
                        places.extend(ranker.rank(left))
                    });
                    followers.clear();
                    for place in places.drain(..) {
                        let (chunk, offset) = finished.chunk(place)?;
                        followers.push(chunk.get(offset).into());
                    }
                    *value = (rule.value)(&followers);
                }
                CellRanker::next(&mut rows);
            }
            Ok(vec![Run::of_numbers(rule.form, blocks[0].start, &values)])
        })
    }
}

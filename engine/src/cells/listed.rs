//! Any game, from its list of moves. A move takes cells away, so what it leaves is finished.

use chomptb_reader::raw::{CellRanker, FILLER};

use super::blocks::Block;
use super::cache::{Cache, Read};
use super::section::BlockSolver;
use crate::error::Result;
use crate::job::Job;
use crate::values::Run;

pub struct Listed<'a>(pub &'a Job<'a, CellRanker>);

impl BlockSolver for Listed<'_> {
    fn solve(&mut self, blocks: &[Block], cache: &Cache, read: Read) -> Result<Vec<Run>> {
        let Job { ranker, rules, .. } = *self.0;
        let rule = self.0.rule();
        let mut rows = Vec::new();
        let mut scratch = Vec::new();
        let mut places = Vec::new();
        let mut followers = Vec::new();
        let mut values = vec![FILLER; blocks[0].shape.size(ranker)];
        ranker.unrank(blocks[0].start, &mut rows);
        rules.with_game(|game| {
            for value in &mut values {
                if game.is_position(&rows) {
                    game.moves(&rows, &mut scratch, &mut |_, left| {
                        places.extend(ranker.rank(left))
                    });
                    followers.clear();
                    for place in places.drain(..) {
                        let (chunk, offset) = cache.chunk(place, read)?;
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

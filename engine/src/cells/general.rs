//! Any rules, from their list of moves. A move takes cells away, so what it leaves is finished.

use std::marker::PhantomData;

use chomptb_reader::Rules;
use chomptb_reader::raw::{CellRanker, FILLER};

use super::Kernel;
use super::blocks::Block;
use super::cache::{Chunk, Finished};
use super::numbers::Number;
use crate::error::Result;
use crate::record::Record;

pub(super) struct General<'a, S, C> {
    ranker: &'a CellRanker,
    rules: &'a Rules,
    kind: PhantomData<(S, C)>,
}

impl<'a, S, C> General<'a, S, C> {
    pub fn new(ranker: &'a CellRanker, rules: &'a Rules) -> Self {
        Self { ranker, rules, kind: PhantomData }
    }
}

impl<S: Number, C: Chunk> Kernel for General<'_, S, C> {
    type Chunk = C;
    const LANES: usize = 1;

    fn solve(&mut self, blocks: &[Block], finished: Finished<C>) -> Result<Vec<Record>> {
        let (mut rows, mut scratch, mut followers) = (Vec::new(), Vec::new(), Vec::new());
        let mut values = vec![FILLER as u16; blocks[0].shape.size(self.ranker)];
        self.ranker.unrank(blocks[0].start, &mut rows);
        self.rules.with_game(|game| {
            for value in &mut values {
                if game.is_position(&rows) {
                    game.moves(&rows, &mut scratch, &mut |_, leaves| {
                        followers.extend(self.ranker.rank(leaves));
                    });
                    let mut summary = S::NONE;
                    for place in followers.drain(..) {
                        let (chunk, offset) = finished.chunk(place)?;
                        summary = summary.join(S::of(chunk.get(offset)));
                    }
                    *value = summary.value();
                }
                CellRanker::next(&mut rows);
            }
            Ok(vec![C::record(blocks[0].start, &values)])
        })
    }
}

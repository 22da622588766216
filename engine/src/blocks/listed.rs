//! Any game and any kind, from each diagram's list of moves. A move only shrinks a diagram, so what
//! it leaves is earlier in the same block, or in a finished one.

use chomptb_reader::raw::{FILLER, Game, Ranker};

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
    fetched: Fetched,
}

impl<'a> Listed<'a> {
    pub fn new(job: &'a Job<Ranker>) -> Self {
        Self { job, values: Vec::new(), fetched: Fetched(vec![None; RECENT]) }
    }

    fn block(&mut self, game: &dyn Game, block: Part, finished: Finished) -> Result<()> {
        let (ranker, rule) = (self.job.ranker, self.job.rule());
        let ranks = block.ranks(ranker);
        let mut rows = vec![0; ranker.rows()];
        ranker.unrank(ranks.start, &mut rows);
        let (mut scratch, mut followers) = (Vec::new(), Vec::new());
        // Neighbouring diagrams have neighbouring followers, so this remembers the run that was
        // last found near each rank.
        let mut recent: Vec<Option<&Run>> = vec![None; RECENT];
        self.values.clear();
        for own in ranks.clone() {
            // One diagram of a long board has thousands of moves, so a block can take seconds.
            let mut result = finished.monitor.check();
            let mut value = FILLER;
            if game.is_position(&rows) {
                followers.clear();
                game.moves(&rows, &mut scratch, &mut |action, leaves| {
                    let rank = match action.as_bite() {
                        Some(bite) => ranker.after_bite(&rows, own, bite),
                        None => ranker.rank(leaves.iter().copied()),
                    };
                    let stored = if let Some(offset) = rank.checked_sub(ranks.start) {
                        self.values[offset as usize]
                    } else {
                        let recent = &mut recent[(rank >> 8) as usize % RECENT];
                        let known = recent.filter(|run| run.places.contains(&rank));
                        *recent = known.or_else(|| finished.cache.find(rank));
                        match recent {
                            Some(run) => run.get(rank - run.places.start),
                            None => self.fetched.get(rank, finished).unwrap_or_else(|error| {
                                result = Err(error);
                                0
                            }),
                        }
                    };
                    followers.push(stored + game.weight(leaves));
                });
                value = (rule.value)(&followers, game.weight(&rows));
            }
            result?;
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

/// The runs that a thread remembers. It is prime, so that runs far apart seldom collide.
const RECENT: usize = 509;

/// Short runs that were read back, for moves other than bites that lead to no block in the cache.
struct Fetched(Vec<Option<Run>>);

impl Fetched {
    const RUN: u64 = 1 << 11;

    #[cold]
    fn get(&mut self, rank: u64, finished: Finished) -> Result<i64> {
        let kept = &mut self.0[(rank / Self::RUN) as usize % RECENT];
        let run = match kept.take().filter(|run| run.places.contains(&rank)) {
            Some(run) => run,
            None => {
                let block = finished.cache.grid.whole_blocks(rank..rank + 1);
                let first = rank - rank % Self::RUN;
                finished
                    .source
                    .read_one(first.max(block.start)..block.end.min(first + Self::RUN))?
            }
        };
        let run = kept.insert(run);
        Ok(run.get(rank - run.places.start))
    }
}

//! Any rules, from their list of moves. A move only shrinks a diagram, so what it leaves is
//! earlier in the same block, or in a finished one.

use chomptb_reader::Kind;
use chomptb_reader::raw::{FILLER, Game};

use super::grid::Part;
use super::{Finished, Kernel};
use crate::error::Result;
use crate::summary::{Best, Summary};
use crate::{Job, LossList, Record};

/// The diagrams that are solved between two reports of progress.
const REPORTED: usize = 1 << 10;

pub(super) struct General<'a> {
    job: &'a Job<'a>,
    /// The numbers that the table stores, for the block so far.
    values: Vec<i64>,
    /// The numbers of one diagram's followers; for scores, each plus the follower's weight.
    followers: Vec<i64>,
    seen: Vec<bool>,
    fetched: Fetched,
}

impl<'a> General<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let fetched = Fetched((0..RECENT).map(|_| None).collect());
        Self { job, values: Vec::new(), followers: Vec::new(), seen: Vec::new(), fetched }
    }

    fn block(&mut self, game: &dyn Game, block: Part, finished: Finished) -> Result<()> {
        let (job, ranks) = (self.job, block.ranks(self.job.ranker));
        let (mut rows, mut scratch) = (vec![0; job.rows()], Vec::new());
        job.ranker.unrank(ranks.start, &mut rows);
        // Neighbouring diagrams have neighbouring followers, so this remembers the record that was
        // last found near each rank.
        let mut recent: Vec<Option<&Record>> = vec![None; RECENT];
        self.values.clear();
        for own in ranks.clone() {
            // One diagram of a long board has thousands of moves, so a block can take minutes.
            let mut result = finished.watch.check();
            let mut value = FILLER;
            if game.is_position(&rows) {
                self.followers.clear();
                game.moves(&rows, &mut scratch, &mut |action, leaves| {
                    let rank = match action.as_bite() {
                        Some(bite) => job.ranker.after_bite(&rows, own, bite),
                        None => job.ranker.rank(leaves.iter().copied()),
                    };
                    let stored = if let Some(offset) = rank.checked_sub(ranks.start) {
                        self.values[offset as usize]
                    } else {
                        let recent = &mut recent[(rank >> 8) as usize % RECENT];
                        let known = recent.filter(|record| record.places.contains(&rank));
                        *recent = known.or_else(|| finished.shelf.find(rank));
                        match recent {
                            Some(record) => record.get(rank - record.places.start),
                            None => self.fetched.get(rank, finished).unwrap_or_else(|error| {
                                result = Err(error);
                                0
                            }),
                        }
                    };
                    let weight = if job.kind == Kind::Score { game.weight(leaves) } else { 0 };
                    self.followers.push(stored + weight);
                });
                value = self.settle(game, &rows);
            }
            result?;
            self.values.push(value);
            if self.values.len().is_multiple_of(REPORTED) {
                finished.watch.advance(REPORTED as u64);
            }
            job.ranker.next(&mut rows);
        }
        finished.watch.advance((self.values.len() % REPORTED) as u64);
        Ok(())
    }

    fn settle(&mut self, game: &dyn Game, rows: &[u32]) -> i64 {
        let followers = self.followers.iter().copied();
        match self.job.kind {
            Kind::Outcome => self.followers.contains(&0).into(),
            Kind::Grundy => {
                self.seen.clear();
                self.seen.resize(self.followers.len() + 1, false);
                followers
                    .for_each(|value| self.seen[(value as usize).min(self.followers.len())] = true);
                self.seen.iter().take_while(|&&seen| seen).count() as i64
            }
            Kind::Length => {
                let best = followers.map(|length| Best::of_length(length as u16));
                best.fold(Best::NONE, Best::join).settle().length().into()
            }
            _ => followers.max().map_or(0, |best| game.weight(rows) - best),
        }
    }
}

/// The records that a thread remembers. It is prime, so that runs far apart seldom collide.
const RECENT: usize = 509;

/// Short runs from the store, for moves other than bites that lead to no block on the shelf.
struct Fetched(Vec<Option<Record>>);

impl Fetched {
    const RUN: u64 = 1 << 11;

    #[cold]
    fn get(&mut self, rank: u64, finished: Finished) -> Result<i64> {
        let kept = &mut self.0[(rank / Self::RUN) as usize % RECENT];
        let record = match kept.take().filter(|record| record.places.contains(&rank)) {
            Some(record) => record,
            None => {
                let block = finished.shelf.grid.whole_blocks(rank..rank + 1);
                let first = rank - rank % Self::RUN;
                let cuts = [first.max(block.start), block.end.min(first + Self::RUN)];
                finished.store.read(&cuts)?.swap_remove(0)
            }
        };
        let record = kept.insert(record);
        Ok(record.get(rank - record.places.start))
    }
}

impl Kernel for General<'_> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        for &block in blocks {
            self.job.rules.with_game(|game| self.block(game, block, finished))?;
            finished.shelf.put(match self.job.kind {
                Kind::Outcome => {
                    let mut list = LossList::default();
                    let losses = (0..).zip(&self.values).filter(|(_, value)| **value == 0);
                    losses.for_each(|(offset, _)| list.push(offset));
                    Record::of_losses(block.ranks(self.job.ranker), &mut list)
                }
                Kind::Score => Record::of_scores(block.first, &self.values),
                _ => {
                    let counts: Vec<u16> = self.values.iter().map(|&value| value as u16).collect();
                    Record::of_counts(block.first, &counts)
                }
            });
        }
        Ok(())
    }
}

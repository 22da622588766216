//! Any rules, from their list of moves. A move only shrinks a diagram, so what it leaves is
//! earlier in the same block, or in an earlier wave.

use std::ops::Range;

use chomptb_reader::Kind;
use chomptb_reader::internal::{FILLER, Game, next_diagram};

use super::Kernel;
use super::plan::Block;
use crate::engine::Job;
use crate::engine::summary::{Best, Summary};
use crate::error::Result;
use crate::journal::Journal;
use crate::journal::record::{Draft, LossList, Losses, Numbers};

pub(super) struct General<'a> {
    job: &'a Job<'a>,
    /// The numbers that the table stores, for the block so far.
    values: Vec<i64>,
    /// The numbers of one diagram's followers; for scores, each plus the follower's weight.
    followers: Vec<i64>,
    seen: Vec<bool>,
    draft: Draft,
}

impl<'a> General<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            values: Vec::new(),
            followers: Vec::new(),
            seen: Vec::new(),
            draft: Draft::default(),
        }
    }

    fn block(&mut self, game: &dyn Game, slot: usize, journal: &Journal) {
        let (job, ranks) = (self.job, journal.slots.ranks(slot));
        let (mut rows, mut scratch) = (vec![0; job.rows()], Vec::new());
        job.ranker.unrank(ranks.start, &mut rows);
        let mut finished = Finished::new(job.kind, journal);
        self.values.clear();
        for own in ranks.clone() {
            let mut value = FILLER;
            if game.is_position(&rows) {
                self.followers.clear();
                game.moves(&rows, &mut scratch, &mut |action, leaves| {
                    let rank = match action.as_bite() {
                        Some(bite) => job.ranker.after_bite(&rows, own, bite),
                        None => job.ranker.rank(leaves.iter().copied()),
                    };
                    let stored = match rank.checked_sub(ranks.start) {
                        Some(offset) => self.values[offset as usize],
                        None => finished.get(rank),
                    };
                    let weight = if job.kind == Kind::Score { game.weight(leaves) } else { 0 };
                    self.followers.push(stored + weight);
                });
                value = self.settle(game, &rows);
            }
            self.values.push(value);
            next_diagram(&mut rows);
        }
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

/// Reads finished blocks. Neighbouring diagrams have neighbouring followers, so it remembers the
/// block that it last found near each rank.
struct Finished<'a> {
    kind: Kind,
    journal: &'a Journal,
    recent: Vec<Option<(Range<u64>, Record<'a>)>>,
}

#[derive(Clone, Copy)]
enum Record<'a> {
    Losses(Losses<'a>),
    Numbers(Numbers<'a>),
}

impl<'a> Finished<'a> {
    const RECENT: usize = 509;

    fn new(kind: Kind, journal: &'a Journal) -> Self {
        Self { kind, journal, recent: vec![None; Self::RECENT] }
    }

    #[inline]
    fn get(&mut self, rank: u64) -> i64 {
        let recent = &mut self.recent[(rank >> 8) as usize % Self::RECENT];
        let (ranks, record) = match recent {
            Some(known) if known.0.contains(&rank) => known,
            _ => {
                let slot = self.journal.slots.locate(rank).0;
                let record = match self.kind {
                    Kind::Outcome => Record::Losses(self.journal.losses(slot)),
                    _ => Record::Numbers(self.journal.numbers(slot)),
                };
                recent.insert((self.journal.slots.ranks(slot), record))
            }
        };
        let offset = rank - ranks.start;
        match record {
            Record::Numbers(numbers) => numbers.get(offset),
            Record::Losses(losses) => {
                let mut stored = 1;
                losses.for_each(offset..offset + 1, |_| stored = 0);
                stored
            }
        }
    }
}

impl Kernel for General<'_> {
    fn solve(&mut self, blocks: &[Block], journal: &Journal) -> Result<()> {
        for slot in blocks.iter().map(|block| block.slot as usize) {
            self.job.rules.with_game(|game| self.block(game, slot, journal));
            let record = match self.job.kind {
                Kind::Outcome => {
                    let mut list = LossList::default();
                    (0..)
                        .zip(&self.values)
                        .filter(|(_, v)| **v == 0)
                        .for_each(|(at, _)| list.push(at));
                    self.draft.losses(&mut list, self.values.len() as u64)
                }
                Kind::Score => self.draft.scores(&self.values),
                kind => {
                    let values: Vec<u16> = self.values.iter().map(|&value| value as u16).collect();
                    self.draft.values(kind, &values)
                }
            };
            journal.append(slot, record)?;
        }
        Ok(())
    }
}

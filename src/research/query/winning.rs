//! Counting each position's winning bites in standard Chomp, from the P-positions alone.
//!
//! Looking up every bite of every position is slow, as few bites win. So this works backwards: each
//! P-position adds 1 to the diagrams that can be bitten to it. It fills one **block** of ranks at a
//! time, the diagrams that share their first rows (the **head**) and differ in the rest (the
//! **tail**).

use std::ops::Range;

use chomptb_engine::{LossList, Monitor, Run, winning_moves};
use chomptb_reader::raw::{CellRanker, Ranker};
use chomptb_reader::{Kind, Result, Table};

use super::Selection;

/// The most diagrams in a block. Their counts then stay in the processor's cache.
const BLOCK_LIMIT: u64 = 1 << 19;

/// A block is filled once one in so many of its diagrams has been asked about. Until then, looking
/// up their bites is quicker.
const DIAGRAMS_PER_LOOKUP: u64 = 1 << 13;

/// The P-positions of a region, by their ranks in it.
pub(super) enum PRanks<'a> {
    /// An outcome table whose places are those ranks.
    Table(&'a Table),
    /// All of them, rising.
    Listed(Vec<u64>),
}

impl PRanks<'_> {
    /// Visits each one in a range, less the range's start.
    #[inline]
    fn for_each(
        &self,
        ranks: Range<u64>,
        scratch: &mut Vec<u64>,
        mut visit: impl FnMut(u64),
    ) -> Result<()> {
        let around: &[u64] = match self {
            Self::Table(table) => {
                decode_p_places(table, &ranks, scratch)?;
                scratch
            }
            Self::Listed(all) => all,
        };
        let from_start = &around[around.partition_point(|&rank| rank < ranks.start)..];
        let inside = from_start.iter().take_while(|&&rank| rank < ranks.end);
        inside.for_each(|rank| visit(rank - ranks.start));
        Ok(())
    }
}

/// Replaces `out` by the places of the P-positions on the pages that overlap some places.
fn decode_p_places(table: &Table, places: &Range<u64>, out: &mut Vec<u64>) -> Result<()> {
    let pages = table.pages();
    out.clear();
    (pages.page_of(places.start)..=pages.page_of(places.end - 1))
        .try_for_each(|page| pages.p_places(page, out))
}

/// Gives the counts in a box or an outline, to a walk whose ranks mostly rise.
pub(super) struct BlockCounter<'a> {
    ranker: &'a Ranker,
    p_ranks: &'a PRanks<'a>,
    /// The block that was last asked about.
    block: Range<u64>,
    head: Vec<u32>,
    /// How many more of its diagrams are left to lookups.
    lookups_left: u64,
    /// Its counts, or none if it is not filled. No two winning bites share a row, so a byte is enough.
    counts: Vec<u8>,
}

impl<'a> BlockCounter<'a> {
    pub fn new(ranker: &'a Ranker, p_ranks: &'a PRanks<'a>) -> Self {
        Self { ranker, p_ranks, block: 0..0, head: Vec::new(), lookups_left: 0, counts: Vec::new() }
    }

    /// The count of a rank, or `None` if it is quicker to look up the position's bites.
    #[inline(always)]
    pub fn get(&mut self, rank: u64) -> Result<Option<u8>> {
        match self.counts.get(rank.wrapping_sub(self.block.start) as usize) {
            Some(&count) => Ok(Some(count)),
            None => self.get_unfilled(rank),
        }
    }

    fn get_unfilled(&mut self, rank: u64) -> Result<Option<u8>> {
        if !self.block.contains(&rank) {
            self.enter_block(rank, BLOCK_LIMIT);
        }
        if self.lookups_left > 0 {
            self.lookups_left -= 1;
            return Ok(None);
        }
        self.fill()?;
        Ok(Some(self.counts[(rank - self.block.start) as usize]))
    }

    /// Moves to the largest block around a rank that has at most `limit` diagrams.
    fn enter_block(&mut self, rank: u64, limit: u64) {
        let ranker = self.ranker;
        self.head.clear();
        self.counts.clear();
        self.block = 0..ranker.count();
        while self.block.end - self.block.start > limit {
            let k = ranker.rows() - self.head.len();
            let start = self.block.start;
            let len = ranker.length_at(k, rank - start, self.head.last().copied());
            self.block = start + ranker.step(k, len)..start + ranker.step(k, len + 1);
            self.head.push(len as u32);
        }
        self.lookups_left = (self.block.end - self.block.start) / DIAGRAMS_PER_LOOKUP;
    }

    fn fill(&mut self) -> Result<()> {
        let ranker = self.ranker;
        let tail_rows = ranker.rows() - self.head.len();
        let bound = self.head.last().map_or(usize::MAX, |&len| len as usize);
        self.counts.resize((self.block.end - self.block.start) as usize, 0);
        let mut tails = Tails { ranker, counts: &mut self.counts };
        let mut scratch = Vec::new();

        // A bite in the head leads to another block, and cuts the tail's rows to `keep` cells.
        let mut sources = Vec::new();
        ranker.for_each_bite(&self.head, self.block.start, |_, keep, first| {
            sources.push((keep.min(bound), first));
        });
        for (keep, first) in sources {
            let source = first..first + ranker.size(tail_rows, keep);
            self.p_ranks.for_each(source, &mut scratch, |tail| {
                tails.counts[tail as usize] += 1;
                if keep < bound {
                    let cut_rows = leading_rows(ranker, tail_rows, keep, tail);
                    tails.add_longer(tail, tail_rows, cut_rows, keep, bound);
                }
            })?;
        }

        // A bite in the tail leads to this block, and leaves a whole run of equal rows.
        self.p_ranks.for_each(self.block.clone(), &mut scratch, |tail| {
            let mut k = tail_rows;
            let mut rest = tail;
            let mut above = bound;
            while k > 0 {
                let len = ranker.length_at(k, rest, u32::try_from(above).ok());
                let run = leading_rows(ranker, k, len, rest);
                tails.add_longer(tail, k, run, len, above);
                rest -= (0..run).map(|row| ranker.step(k - row, len)).sum::<u64>();
                k -= run;
                above = len;
            }
        })
    }
}

/// In the tail of `k` rows with this rank, none longer than `len`: how many rows are that long.
#[inline]
fn leading_rows(ranker: &Ranker, k: usize, len: usize, mut rank: u64) -> usize {
    let is_as_long = |&k: &usize| {
        let rest = (len <= ranker.cap(k)).then(|| rank.checked_sub(ranker.step(k, len))).flatten();
        rest.inspect(|&rest| rank = rest).is_some()
    };
    (1..=k).rev().take_while(is_as_long).count()
}

/// The counts of a block, by the rank of the tail.
struct Tails<'a> {
    ranker: &'a Ranker,
    counts: &'a mut [u8],
}

impl Tails<'_> {
    /// `tail` has `run` rows of `len` cells, from its `k`th last row. This adds 1 to each other tail
    /// that has those rows at least as long, and at most `longest`.
    fn add_longer(&mut self, tail: u64, k: usize, run: usize, len: usize, longest: usize) {
        if run == 0 {
            return;
        }
        let without_row = tail - self.ranker.step(k, len);
        for longer in len + 1..longest.min(self.ranker.cap(k)) + 1 {
            let tail = without_row + self.ranker.step(k, longer);
            self.counts[tail as usize] += 1;
            if run > 1 {
                self.add_longer(tail, k - 1, run - 1, len, longer);
            }
        }
    }
}

/// The counts in `cells:N`, as runs of places, a section at a time. The engine counts them as it
/// solves a table by cells.
pub(super) fn sections<'a>(
    selection: &'a Selection,
    ranker: &'a CellRanker,
    monitor: &'a Monitor,
) -> impl Iterator<Item = Result<Vec<Run>, crate::Error>> {
    let read = |places: Range<u64>| {
        let mut found = Vec::new();
        decode_p_places(selection.table(Kind::Outcome)?, &places, &mut found)?;
        found.retain(|place| places.contains(place));
        let mut list = LossList::default();
        list.extend(&found, places.start);
        Ok(Run::of_losses(places, &mut list))
    };
    let layers = selection.query.layers(ranker.cells().into()).map(|cells| cells as usize);
    winning_moves(ranker, layers, read, monitor).map(|section| Ok(section?))
}

#[cfg(test)]
mod tests {
    use chomptb_reader::{Position, Tablebase};

    use super::*;

    #[test]
    fn blocks_of_every_size_count_what_lookups_find() {
        let tables = Tablebase::builtin();
        for outline in ["6x7", "2x10", "10x3", "9,7,7,4,2,1,1", "1"] {
            let ranker = Ranker::inside(&outline.parse().unwrap()).unwrap();
            let count = |rank| {
                let mut rows = vec![0; ranker.rows()];
                ranker.unrank(rank, &mut rows);
                tables.winning_bites(&Position::new(rows).unwrap()).unwrap().len() as u8
            };
            let ranks = || 1..ranker.count();
            let expected: Vec<u8> = ranks().map(count).collect();
            let lost = ranks().zip(&expected).filter(|&(_, &count)| count == 0);
            let p_ranks = PRanks::Listed(lost.map(|(rank, _)| rank).collect());
            for limit in [1, 7, 60, 500, BLOCK_LIMIT] {
                let mut counter = BlockCounter::new(&ranker, &p_ranks);
                for (rank, &expected) in ranks().zip(&expected) {
                    if !counter.block.contains(&rank) {
                        counter.enter_block(rank, limit);
                    }
                    assert_eq!(counter.get(rank).unwrap(), Some(expected), "{outline} {rank}");
                }
            }
        }
    }
}

//! Counting the positions of a pass by a key.

use std::collections::{BTreeMap, HashMap};

use chomptb_reader::Domain;

use super::matches::Source;
use super::{Matches, Pass};
use crate::error::Result;

/// Two numbers that positions share.
pub(in crate::research) type Key = [i64; 2];

/// How many positions have each key. It leaves out the keys that none has.
pub(in crate::research) type Counts = BTreeMap<Key, u64>;

/// Counts keys. Neighbouring positions share few of them, so a small table with one slot for each
/// hash takes nearly all the work from the map behind it.
pub(in crate::research) struct Tally {
    recent: Box<[(Key, u64); Self::SLOTS]>,
    evicted: HashMap<Key, u64>,
}

impl Tally {
    const SLOTS: usize = 1 << 12;

    #[inline(always)]
    pub fn add(&mut self, [first, second]: Key, count: u64) {
        let slot = first.wrapping_mul(139).wrapping_add(second) as usize % Self::SLOTS;
        let (held, held_count) = &mut self.recent[slot];
        if (held[0] == first) & (held[1] == second) {
            *held_count += count;
        } else {
            self.replace(slot, first, second, count);
        }
    }

    #[cold]
    fn replace(&mut self, slot: usize, first: i64, second: i64, count: u64) {
        let (key, count) = std::mem::replace(&mut self.recent[slot], ([first, second], count));
        *self.evicted.entry(key).or_default() += count;
    }
}

impl Pass<'_> {
    /// Runs the pass. `add` counts the position that the walk stands at.
    pub fn tally(
        &self,
        add: impl Fn(&mut Matches, &mut Tally) -> Result<()> + Sync,
    ) -> Result<Counts> {
        let count_piece = |matches: &mut Matches| {
            let recent = Box::new([([0; 2], 0); Tally::SLOTS]);
            let mut tally = Tally { recent, evicted: HashMap::new() };
            while matches.advance()? {
                add(matches, &mut tally)?;
            }
            let all = tally.recent.iter().copied().chain(tally.evicted);
            Ok(all.filter(|&(_, count)| count > 0).collect::<Vec<_>>())
        };
        let mut counts = Counts::new();
        for piece in self.run(&count_piece) {
            piece?.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
        }
        Ok(counts)
    }

    /// The counts by the pass's first two outputs.
    pub fn count_by_outputs(&self) -> Result<Counts> {
        if let [Source::Cells, Source::Stored | Source::WinningMoves] = self.outputs[..]
            && !self.has_tests()
            && matches!(self.view.region(), Domain::Cells(_))
        {
            // A table by cells has long runs with equally many, so the walk need not stop at each.
            return self.tally(|matches, tally| {
                let cells = matches.output(0)?;
                tally.add([cells, matches.output(1)?], 1);
                matches.skip_in_layer(|value| tally.add([cells, value], 1));
                Ok(())
            });
        }
        self.tally(
            #[inline(always)]
            |matches, tally| {
                let key = [matches.output(0)?, matches.output(1)?];
                tally.add(key, 1 + u64::from(matches.scan.is_pair()));
                Ok(())
            },
        )
    }
}

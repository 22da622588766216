//! The journal: finished work, in the order in which it finished.
//!
//! It is a directory beside the table, with a `lock`, a `plan` that says what is being solved and
//! how, and a `part-N` for each process. The plan cuts the ranks into **slots**, which are blocks
//! or first rows, and a part is a series of records that each fill one slot.

mod home;
mod lock;
mod part;
pub(crate) mod record;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use home::Home;
use part::{Appender, Windows};
use record::{Losses, Numbers};

use crate::error::Result;
use crate::team::Team;

/// Where each slot starts, with an index for finding a rank's slot in a few steps.
pub(crate) struct Slots {
    /// The slots' first ranks, and then the number of ranks.
    starts: Vec<u64>,
    shift: u32,
    /// The slot of each multiple of `1 << shift`.
    index: Vec<u32>,
}

impl Slots {
    pub fn new(mut starts: Vec<u64>, ranks: u64) -> Self {
        let shift = (ranks / starts.len() as u64).ilog2() + 1;
        starts.push(ranks);
        let slot_of =
            |step: u64| starts.partition_point(|&start| start <= step << shift) as u32 - 1;
        let index = (0..=(ranks >> shift) + 1).map(slot_of).collect();
        Self { starts, shift, index }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn ranks(&self, slot: usize) -> Range<u64> {
        self.starts[slot]..self.starts[slot + 1]
    }

    #[inline]
    pub fn size(&self, slot: usize) -> u64 {
        self.starts[slot + 1] - self.starts[slot]
    }

    /// The slot that holds a rank, and the rank's offset in it.
    #[inline]
    pub fn locate(&self, rank: u64) -> (usize, u64) {
        let step = (rank >> self.shift) as usize;
        let (first, last) = (self.index[step] as usize, self.index[step + 1] as usize);
        let slot = first + self.starts[first + 1..last + 1].partition_point(|&start| start <= rank);
        (slot, rank - self.starts[slot])
    }

    /// Cuts a range of ranks into slots, and ranges of offsets in them.
    pub fn cut(&self, ranks: Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> + '_ {
        let slots = self.locate(ranks.start).0..self.len();
        slots.take_while(move |&slot| self.starts[slot] < ranks.end).map(move |slot| {
            let Range { start, end } = self.ranks(slot);
            (slot, ranks.start.max(start) - start..ranks.end.min(end) - start)
        })
    }
}

/// One process's view of a journal. It appends to its own part and maps all of them.
pub(crate) struct Journal {
    dir: PathBuf,
    pub slots: Slots,
    own: Appender,
    windows: Windows,
    /// For each slot, where its record lies in `windows`, or 0.
    places: Vec<u64>,
}

impl Journal {
    /// Opens a journal that the leader has prepared, and takes in its sound records. `seal` is the
    /// plan's checksum, which every record's checksum includes.
    pub fn join(dir: &Path, seal: u32, slots: Slots, team: &dyn Team) -> Result<Self> {
        let parts = team.gather(part::count(dir).map(|count| vec![count as u64]))?[0][0] as usize;
        let own = team.agree(Appender::open(dir, team.index(), seal))?;
        let places = vec![0; slots.len()];
        let mut journal = Self { dir: dir.into(), slots, own, windows: Windows::default(), places };

        // Each part is checked by one process, so that all come to the same view.
        let mut news = Vec::new();
        let checked = (team.index()..parts).step_by(team.size()).try_for_each(|part| {
            let end = part::scan(dir, part, seal, &mut news)?;
            if part == team.index() { journal.own.cut(end) } else { Ok(()) }
        });
        journal.take_in(team, checked.map(|()| news))?;
        Ok(journal)
    }

    /// Records a slot. It can be read after the next [`Journal::publish`].
    pub fn append(&self, slot: usize, record: &mut record::Draft) -> Result<()> {
        self.own.append(slot, record)
    }

    /// Lets every process read what any has appended, or stops them all if any `work` failed.
    pub fn publish(&mut self, team: &dyn Team, work: Result<()>) -> Result<()> {
        // Another machine is only sure to see what was synced before it opened the file.
        let news = work.and_then(|()| self.own.take_news(team.size() > 1));
        self.take_in(team, news)
    }

    fn take_in(&mut self, team: &dyn Team, news: Result<Vec<u64>>) -> Result<()> {
        let all = team.gather(news)?;
        let mapped = all.iter().flat_map(|news| part::batches(news)).try_for_each(|batch| {
            let base = self.windows.cover(&self.dir, batch.part, batch.bytes.clone())?;
            for (slot, offset) in batch.records() {
                if let Some(place) = self.places.get_mut(slot) {
                    *place = base + (offset - batch.bytes.start);
                }
            }
            Ok(())
        });
        team.agree(mapped)
    }

    pub fn has(&self, slot: usize) -> bool {
        self.places[slot] != 0
    }

    /// Starts fetching the beginning of a slot's record.
    #[inline]
    pub fn prefetch(&self, slot: usize) {
        self.windows.prefetch(self.places[slot]);
    }

    /// The record of a slot that it has, in an outcome run.
    #[inline]
    pub fn losses(&self, slot: usize) -> Losses<'_> {
        Losses::new(self.windows.payload(self.places[slot]), self.slots.size(slot))
    }

    /// The record of a slot that it has, in a run of any other kind.
    #[inline]
    pub fn numbers(&self, slot: usize) -> Numbers<'_> {
        Numbers::new(self.windows.payload(self.places[slot]))
    }
}

//! Where finished values go, and come back from.

use std::ops::Range;

use super::Workers;
use super::record::Record;
use crate::error::Result;

/// Holds the values of a domain by place, which for a box is the rank.
pub trait Store: Sync {
    /// The runs among `places` that it does not hold, in order.
    fn missing(&self, places: Range<u64>) -> Vec<Range<u64>>;

    /// Gives a record for each two neighbours in `cuts`, which rise. It must hold all between them.
    fn read(&self, cuts: &[u64]) -> Result<Vec<Record>>;

    /// Hints that places which it holds will be read soon. It may wait for a disk.
    fn fetch_ahead(&self, _places: Range<u64>) {}

    /// Keeps records, which are in order of place; what it holds already is passed over.
    ///
    /// Every process of a team calls it at once, with its own records or with none, and afterwards
    /// each can read what any gave.
    fn write(&mut self, records: &[&Record], workers: &Workers) -> Result<()>;

    /// How many of the first `count` places it holds.
    fn held(&self, count: u64) -> u64 {
        count - self.missing(0..count).iter().map(|run| run.end - run.start).sum::<u64>()
    }
}

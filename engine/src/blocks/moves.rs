//! The ranks that bounded bites and deletions leave, found without building the rows.

use chomptb_reader::raw::Ranker;

/// Lists the bites of at most so many cells, for diagrams that come in order of rank.
#[derive(Default)]
pub struct SmallBites {
    /// The diagram that was listed last.
    rows: Vec<u32>,
    /// By how much each of its bites lowers the rank, in order of the lowest row that it reaches.
    drops: Vec<u64>,
    /// For each row, where the bites that end in it start among `drops`.
    starts: Vec<usize>,
}

impl SmallBites {
    /// By how much each bite of at most `limit` cells, outside the diagram `least`, lowers the
    /// rank.
    #[inline(always)]
    pub fn drops(&mut self, ranker: &Ranker, rows: &[u32], limit: u64, least: &[u32]) -> &[u64] {
        // The bites that end in a row depend on no row past the next, so most are as they were.
        let unchanged = self.rows.iter().zip(rows).take_while(|(old, new)| old == new).count();
        let first = unchanged.saturating_sub(1);
        self.drops.truncate(self.starts.get(first).copied().unwrap_or(0));
        self.starts.truncate(first);
        self.rows.truncate(first);
        for last in first..rows.len() {
            self.rows.push(rows[last]);
            self.starts.push(self.drops.len());
            let below = rows.get(last + 1).copied().unwrap_or(0);
            for keep in below.max(u64::from(rows[last]).saturating_sub(limit) as u32)..rows[last] {
                // Each step up the column is a larger bite.
                let mut drop = 0;
                let mut eaten = 0;
                for (row, &len) in rows[..=last].iter().enumerate().rev() {
                    eaten += u64::from(len - keep);
                    if eaten > limit || least.get(row).is_some_and(|&spared| keep < spared) {
                        break;
                    }
                    let k = rows.len() - row;
                    drop += ranker.step(k, len as usize) - ranker.step(k, keep as usize);
                    self.drops.push(drop);
                }
            }
        }
        &self.drops
    }
}

/// Appends the ranks that are left by deleting a row or a column other than the first.
#[inline(always)]
pub fn deletions(ranker: &Ranker, rows: &[u32], own: u64, out: &mut Vec<u64>) {
    let step = |row: usize, len: u32| ranker.step(rows.len() - row, len as usize);
    let below = |row: usize| rows.get(row + 1).copied().unwrap_or(0);
    // Deleting a row gives it, and each row below it, the length of the next.
    let mut left = own;
    for row in (1..rows.len()).rev().filter(|&row| rows[row] > below(row)) {
        left -= step(row, rows[row]) - step(row, below(row));
        out.push(left);
    }
    // Deleting the column in which a row ends shortens that row and each row above it.
    let mut left = own;
    for (row, &len) in rows.iter().enumerate().take_while(|&(_, &len)| len > 1) {
        left -= step(row, len) - step(row, len - 1);
        if len > below(row) {
            out.push(left);
        }
    }
}

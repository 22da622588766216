//! Turning rising ranks into rows.

use std::ops::Range;
use std::sync::OnceLock;

use crate::index::{Part, Ranker, next_diagram};

/// The most rows of a small tail.
const TAIL_ROWS: usize = 24;

/// Unranks rising ranks of a box, or of the tails of a [`Part`], redoing only the rows that changed.
#[derive(Clone)]
pub(super) struct Rows {
    /// The rows, and then `TAIL_ROWS` spare numbers.
    lens: Vec<u32>,
    height: usize,
    /// The rows that the rank gives. The others stay as they are.
    free: Range<usize>,
    /// The cells at the start of each free row that belong to a frame.
    indent: u32,
    /// For each free row as far as `head`: the ranks that share the rows above it.
    runs: Vec<Range<u64>>,
    /// The rows above those that were copied from a small tail.
    head: usize,
    rank: u64,
}

impl Rows {
    pub fn new(height: usize) -> Self {
        let runs = vec![0..u64::MAX; height + 1];
        Self {
            lens: vec![0; height + TAIL_ROWS],
            height,
            free: 0..height,
            indent: 0,
            runs,
            head: 0,
            rank: 0,
        }
    }

    /// Starts again, at the first diagram of a part.
    pub fn enter(&mut self, part: &Part) {
        part.first_diagram(&mut self.lens[..self.height]);
        let first = (part.depth() + 1).min(self.height);
        self.free = first..first + part.tail_rows as usize;
        self.indent = part.depth() as u32;
        self.runs[first] = 0..u64::MAX;
        self.head = first;
        self.rank = 0;
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    pub fn free(&self) -> Range<usize> {
        self.free.clone()
    }

    /// The rank of a diagram that differs from these only in the free rows.
    pub fn rank_of(&self, ranker: &Ranker, rows: &[u32]) -> u64 {
        let step = |row: usize| {
            ranker.step(self.free.end - row, rows[row].saturating_sub(self.indent) as usize)
        };
        self.free().map(step).sum()
    }

    #[inline]
    pub fn of(&mut self, ranker: &Ranker, rank: u64) -> &[u32] {
        if rank != self.rank {
            self.rank = rank;
            let end = self.free.end;
            let indent = self.indent;
            let changed = self.runs[..=self.head].iter().rposition(|run| rank < run.end);
            let changed = changed.unwrap_or(0);
            let mut first = self.runs[changed].start;
            for row in changed..end {
                self.head = row;
                if row + 1 == end {
                    self.lens[row] = (rank - first) as u32 + indent;
                    break;
                }
                if let Some(tail) = small_tail(end - row, rank - first) {
                    let lens = tail.map(|len| u32::from(len) + indent);
                    // A copy of fixed length has no branch. It may only spill on to the spare numbers.
                    if end == self.height {
                        self.lens[row..][..TAIL_ROWS].copy_from_slice(&lens);
                    } else {
                        self.lens[row..end].copy_from_slice(&lens[..end - row]);
                    }
                    break;
                }
                let longest = row.checked_sub(1).map(|above| self.lens[above] - indent);
                let len = ranker.length_at(end - row, rank - first, longest);
                self.runs[row + 1] =
                    first + ranker.step(end - row, len)..first + ranker.step(end - row, len + 1);
                self.lens[row] = len as u32 + indent;
                first = self.runs[row + 1].start;
            }
        }
        &self.lens[..self.height]
    }
}

/// The tail of `k` rows with this rank, if both are small, and then numbers that mean nothing. It is
/// the same in every box. `k` is at least 2, so that each row fits a byte.
#[inline]
fn small_tail(k: usize, rank: u64) -> Option<&'static [u8; TAIL_ROWS]> {
    const RANKS: usize = 1 << 12;
    static TAILS: [OnceLock<Vec<u8>>; TAIL_ROWS + 1] = [const { OnceLock::new() }; TAIL_ROWS + 1];
    let list = || {
        let mut rows = vec![0; k];
        let mut tails = Vec::new();
        for _ in 0..RANKS {
            tails.extend(rows.iter().map(|&len| len as u8));
            next_diagram(&mut rows);
        }
        tails.extend([0; TAIL_ROWS]);
        tails
    };
    let tails = TAILS.get(k).filter(|_| rank < RANKS as u64)?.get_or_init(list);
    tails[k * rank as usize..].first_chunk()
}

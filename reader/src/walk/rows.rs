//! Turning rising ranks into rows.

use std::ops::Range;
use std::sync::OnceLock;

use crate::index::{Part, Ranker, next_diagram};

/// Unranks rising ranks of a box, or of the tails of a [`Part`], redoing only the rows that changed.
pub(super) struct Rows {
    lens: Vec<u32>,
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
        Self { lens: vec![0; height], free: 0..height, indent: 0, runs, head: 0, rank: 0 }
    }

    /// Starts again, at the first diagram of a part.
    pub fn enter(&mut self, part: &Part) {
        part.first_diagram(&mut self.lens);
        let first = (part.depth() + 1).min(self.lens.len());
        (self.free, self.indent) = (first..first + part.tail_rows as usize, part.depth() as u32);
        (self.runs[first], self.head, self.rank) = (0..u64::MAX, first, 0);
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.lens.len()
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
            let (end, indent) = (self.free.end, self.indent);
            let changed = self.runs[..=self.head].iter().rposition(|run| rank < run.end);
            let changed = changed.unwrap_or(0);
            let mut first = self.runs[changed].start;
            for row in changed..end {
                self.head = row;
                if let Some(tail) = small_tail(end - row, rank - first) {
                    let lens = self.lens[row..].iter_mut();
                    lens.zip(tail).for_each(|(len, &own)| *len = u32::from(own) + indent);
                    break;
                }
                let longest = row.checked_sub(1).map(|above| self.lens[above] - indent);
                let len = ranker.length_at(end - row, rank - first, longest);
                self.runs[row + 1] =
                    first + ranker.step(end - row, len)..first + ranker.step(end - row, len + 1);
                (self.lens[row], first) = (len as u32 + indent, self.runs[row + 1].start);
            }
        }
        &self.lens
    }
}

/// The tail of `k` rows with this rank, if both are small. It is the same in every box.
#[inline]
fn small_tail(k: usize, rank: u64) -> Option<&'static [u16]> {
    const RANKS: usize = 1 << 12;
    static TAILS: [OnceLock<Vec<u16>>; 25] = [const { OnceLock::new() }; 25];
    let list = || {
        let (mut rows, mut tails) = (vec![0; k], Vec::with_capacity(k * RANKS));
        for _ in 0..RANKS {
            tails.extend(rows.iter().map(|&len| len as u16));
            next_diagram(&mut rows);
        }
        tails
    };
    let tails = TAILS.get(k).filter(|_| rank < RANKS as u64)?.get_or_init(list);
    Some(&tails[k * rank as usize..][..k])
}

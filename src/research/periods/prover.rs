//! Deciding tails in rank order, each from those before it.
//!
//! `docs/method.md` gives the rule. `p` and `q` are the first two rows.

use chomptb_reader::BoxSize;
use chomptb_reader::raw::{Ranker, next_diagram};

use super::cycle::{Cycle, lcm};
use super::{Tail, Verdict};

/// What later tails need to know of one.
#[derive(Clone, Copy)]
struct Known {
    /// The `p` of its P-position whose `q` is the tail's first row, or 0.
    first_p: u32,
    /// The least `q`, up to the tail's first row, with no P-position for the tail clipped to it.
    gap: u32,
    /// The `k` for which `(k, k, the tail clipped to k)` is P.
    end: u32,
    /// 0 unless it is periodic.
    period: u32,
    starts_at: u32,
}

const NONE: u32 = u32::MAX;

pub(super) struct Prover {
    ranker: Ranker,
    /// By the tail's rank.
    known: Vec<Known>,
    /// The tail to decide next.
    next: Vec<u32>,
    cols: u32,
    /// Tails before this rank get no list of positions, which would take most of the time.
    first_listed: u64,
}

impl Prover {
    pub fn new(tails: BoxSize, first_listed: u64) -> Self {
        let next = vec![0; tails.rows() as usize];
        Self {
            ranker: Ranker::new(tails),
            known: Vec::new(),
            next,
            cols: tails.cols(),
            first_listed,
        }
    }

    fn clipped(&self, rows: &[u32], q: u32) -> Known {
        self.known[self.ranker.rank(rows.iter().map(|&len| len.min(q))) as usize]
    }

    /// Decides the next tail, given its `p` for each `q` from its first row.
    pub fn decide(&mut self, first_rows: &[u32]) -> Tail {
        let rows = self.next.clone();
        next_diagram(&mut self.next);
        let top = rows[0];
        let shorter = top.checked_sub(1).map(|q| self.clipped(&rows, q));
        let gap = shorter.map_or(NONE, |known| known.gap);
        // Only a second row shorter than this tail clips it to the same as that one.
        let end = shorter.map(|known| known.end).filter(|&end| end < top).unwrap_or(NONE);
        let found = || (top..).zip(first_rows.iter().copied());
        let missing = found().find(|&(_, p)| p == 0).map_or(self.cols + 1, |(q, _)| q).min(gap);
        let end = found().find(|&(q, p)| p == q && p > 0).map_or(NONE, |(q, _)| q).min(end);
        let gap = if missing <= top { missing } else { NONE };
        let cycle = if end == NONE { self.prove(&rows, first_rows, missing) } else { None };
        self.known.push(Known {
            first_p: first_rows[0],
            gap,
            end,
            period: cycle.as_ref().map_or(0, Cycle::period),
            starts_at: cycle.as_ref().map_or(0, |cycle| cycle.starts_at),
        });

        let otherwise = if end == NONE { Verdict::Undecided } else { Verdict::Finite };
        let mut tail =
            Tail::new(trimmed(rows.clone()), cycle, otherwise, missing.saturating_sub(1));
        if self.known.len() as u64 > self.first_listed {
            // The record lists the positions whose second row is less than `before`.
            let before = tail.starts_at.unwrap_or(if end == NONE { 0 } else { end + 1 });
            let listed = found().take_while(|&(q, _)| q < before).filter(|&(_, p)| p > 0);
            let all = Vec::from_iter(listed.map(|(q, p)| trimmed([&[p, q], &rows[..]].concat())));
            let has_all = all.len() == before.saturating_sub(top) as usize;
            tail.complete = has_all && tail.kind != Verdict::Undecided;
            tail.positions = Some(all);
        }
        tail
    }

    /// The cycle of the differences, if the second rows before `last` prove one.
    fn prove(&self, rows: &[u32], first_rows: &[u32], last: u32) -> Option<Cycle> {
        let top = rows[0];
        if last <= top {
            return None;
        }
        // From `settled` on, what the tails one bite away contribute repeats every `stride`.
        let mut settled = top;
        let mut stride = 1;
        self.ranker.for_each_bite(rows, self.known.len() as u64, |_, _, left| {
            let Known { end, period, starts_at, .. } = self.known[left as usize];
            if period == 0 {
                settled = settled.max(end.saturating_add(1));
            } else {
                settled = settled.max(starts_at);
                stride = lcm(stride, period);
            }
        });
        let span = last.checked_sub(settled).filter(|&span| span >= stride)?;

        // For each first row, the second row whose P-position has it.
        let mut second = vec![NONE; self.cols as usize + 1];
        (0..top).for_each(|q| second[self.clipped(rows, q).first_p as usize] = q);
        (top..last).zip(first_rows).for_each(|(q, &p)| second[p as usize] = q);
        let taken = |q: u32, difference: u32| {
            second.get((q + difference) as usize).is_some_and(|&by| by < q)
        };
        // A state that recurs goes on recurring, so it is enough to look back from the last one.
        let recurs =
            |&t: &u32| (0..=self.cols + t - last).all(|d| taken(last - t, d) == taken(last, d));
        let t = (stride..=span).step_by(stride as usize).find(recurs)?;
        Some(Cycle::new(top, &first_rows[..(last - top) as usize], t as usize))
    }
}

/// Rows without the zeros at their end, but at least one.
fn trimmed(mut rows: Vec<u32>) -> Vec<u32> {
    rows.truncate(rows.partition_point(|&len| len > 0).max(1));
    rows
}

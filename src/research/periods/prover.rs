//! Deciding tails in rank order, each from those before it.
//!
//! `docs/method.md` gives the rule. `p` and `q` are the first two rows.

use chomptb_reader::raw::{Cursor, Limits, Ranker, View, Want, next_diagram};
use chomptb_reader::{BoxSize, Error};

use crate::research::Advance;

/// The most tails, each of which is remembered in 20 bytes.
const MAX_TAILS: u64 = 1 << 27;

pub(super) enum Found {
    Finite,
    /// The differences of the first two rows, for one least period from the second row `starts_at`.
    Periodic {
        starts_at: u32,
        differences: Vec<u32>,
    },
    Undecided,
}

pub(super) struct Proof<'a> {
    /// Padded to the box's height less two.
    pub rows: &'a [u32],
    pub found: Found,
    /// The greatest second row up to which each has its P-position in the table.
    pub checked_to: u32,
    /// The first two rows of the P-positions: all that the table has of a finite list, or those
    /// before a period starts.
    pub positions: Vec<(u32, u32)>,
    /// Whether some of a finite list is too wide for the box.
    pub partial: bool,
}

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

/// The most first rows that are held at once. Tails are read in groups that fit, and each group
/// passes over the whole table, so a wide box gets more: three rows then take eight passes at most.
fn most_held(cols: u32) -> usize {
    ((cols as usize).pow(2) / 16).max(1 << 24)
}

/// Visits the first `count` tails of a box of three rows or more, in rank order.
pub(super) fn for_each<E: From<Error>>(
    view: &View,
    count: u64,
    advance: Advance,
    mut visit: impl FnMut(Proof) -> Result<(), E>,
) -> Result<(), E> {
    let (size, cols) = (view.size(), view.size().cols());
    let tails = BoxSize::new(size.rows() - 2, cols)?;
    if count > MAX_TAILS {
        return Err(Error::argument(format!(
            "{size} has over 2^27 tails, the limit; take fewer rows"
        ))
        .into());
    }
    let mut prover = Prover { ranker: Ranker::new(tails), known: Vec::new(), cols };
    let mut rows = vec![0; tails.rows() as usize];
    while (prover.known.len() as u64) < count {
        let group = Group::read(view, &prover.ranker, &rows, count, most_held(cols))?;
        for bounds in group.starts.windows(2) {
            visit(prover.decide(&rows, &group.first_rows[bounds[0]..bounds[1]]))?;
            next_diagram(&mut rows);
        }
        advance(prover.known.len() as u64, count);
    }
    Ok(())
}

/// For some consecutive tails, and each `q` from the tail's first row: the `p` that is P, or 0.
struct Group {
    first_rows: Vec<u32>,
    starts: Vec<usize>,
}

impl Group {
    fn read(
        view: &View,
        tails: &Ranker,
        first: &[u32],
        count: u64,
        most_held: usize,
    ) -> Result<Self, Error> {
        let (cols, first_rank) = (view.size().cols(), tails.rank(first.iter().copied()));
        let (mut starts, mut past, mut held) = (vec![0], first.to_vec(), 0);
        while held + 2 * starts.len() < most_held && first_rank + (starts.len() as u64) <= count {
            held += (cols + 1 - past[0]) as usize;
            starts.push(held);
            next_diagram(&mut past);
        }
        let mut first_rows = vec![0; held];
        let mut cursor = Cursor::new(view, Want::P, &Limits::default());
        if let [third] = *first {
            // Two rows have one P-position at most, so reading all is quicker than seeking each.
            cursor.seek(cursor.mark([third; 3]));
            while cursor.advance()? {
                if let &[p, q, r] = cursor.rows()
                    && (third..past[0]).contains(&r)
                {
                    first_rows[starts[(r - third) as usize] + (q - r) as usize] = p;
                }
            }
            return Ok(Self { first_rows, starts });
        }
        for (p, q) in (first[0]..=cols).flat_map(|p| (first[0]..=p).map(move |q| (p, q))) {
            let mark = |tail: &[u32]| cursor.mark([p, q].iter().chain(tail).copied());
            let (from, to) = (mark(first), if past[0] <= q { mark(&past) } else { mark(&[q + 1]) });
            cursor.seek(from);
            while cursor.advance_before(to)? {
                let tail = &cursor.rows()[2..];
                let start = starts[(tails.rank(tail.iter().copied()) - first_rank) as usize];
                first_rows[start + (q - tail[0]) as usize] = p;
            }
        }
        Ok(Self { first_rows, starts })
    }
}

struct Prover {
    ranker: Ranker,
    /// By the tail's rank.
    known: Vec<Known>,
    cols: u32,
}

impl Prover {
    fn clipped(&self, rows: &[u32], q: u32) -> Known {
        self.known[self.ranker.rank(rows.iter().map(|&len| len.min(q))) as usize]
    }

    /// Decides the next tail, given its `p` for each `q` from its first row.
    fn decide<'a>(&mut self, rows: &'a [u32], first_rows: &[u32]) -> Proof<'a> {
        let top = rows[0];
        let (gap, end) = top
            .checked_sub(1)
            .map(|q| self.clipped(rows, q))
            .map_or((NONE, NONE), |k| (k.gap, k.end));
        // Only a second row shorter than this tail clips it to the same as that one.
        let end = if end < top { end } else { NONE };
        let found = || (top..).zip(first_rows.iter().copied());
        let missing = found().find(|&(_, p)| p == 0).map_or(self.cols + 1, |(q, _)| q).min(gap);
        let end = found().find(|&(q, p)| p == q && p > 0).map_or(NONE, |(q, _)| q).min(end);
        let gap = if missing <= top { missing } else { NONE };
        let mut known = Known { first_p: first_rows[0], gap, end, period: 0, starts_at: 0 };

        let checked_to = missing.saturating_sub(1);
        let (verdict, before) = if end != NONE {
            (Found::Finite, end + 1)
        } else if let Some((starts_at, period)) = self.prove(rows, first_rows, missing) {
            (known.period, known.starts_at) = (period, starts_at);
            let differences =
                found().skip((starts_at - top) as usize).take(period as usize).map(|(q, p)| p - q);
            (Found::Periodic { starts_at, differences: differences.collect() }, starts_at)
        } else {
            (Found::Undecided, 0)
        };
        let positions: Vec<_> = found()
            .take_while(|&(q, _)| q < before)
            .filter(|&(_, p)| p > 0)
            .map(|(q, p)| (p, q))
            .collect();
        let partial = positions.len() < before.saturating_sub(top) as usize;
        self.known.push(known);
        Proof { rows, found: verdict, checked_to, positions, partial }
    }

    /// The start and the least period of the differences, if the rows before `last` prove them.
    fn prove(&self, rows: &[u32], first_rows: &[u32], last: u32) -> Option<(u32, u32)> {
        let top = rows[0];
        if last <= top {
            return None;
        }
        // From `settled` on, what the tails one bite away contribute repeats every `stride`.
        let (mut settled, mut stride) = (top, 1u32);
        self.ranker.for_each_bite(rows, self.known.len() as u64, |_, _, left| {
            let Known { end, period, starts_at, .. } = self.known[left as usize];
            match period {
                0 => settled = settled.max(end.saturating_add(1)),
                _ => {
                    (settled, stride) = (
                        settled.max(starts_at),
                        (stride / gcd(stride, period)).saturating_mul(period),
                    )
                }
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

        let difference = |q: u32| first_rows[(q - top) as usize] - q;
        let repeats = |&period: &u32| {
            (last - t..last - period).all(|q| difference(q) == difference(q + period))
        };
        let period = (1..=t).filter(|period| t.is_multiple_of(*period)).find(repeats)?;
        let differs = (top..last - t).rev().find(|&q| difference(q) != difference(q + period));
        Some((differs.map_or(top, |q| q + 1), period))
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use chomptb_reader::{Kind, Outcome, Position, Tablebase};

    use super::*;

    #[test]
    fn small_groups_hold_the_first_rows_that_lookups_find() {
        let tables = Tablebase::builtin();
        for (height, cols) in [(3, 10), (4, 9), (5, 6)] {
            let size = BoxSize::new(height, cols).unwrap();
            let view = View::upright(&tables, size, Kind::Outcome).unwrap();
            let tails = BoxSize::new(height - 2, cols).unwrap();
            let (ranker, mut tail, mut seen) =
                (Ranker::new(tails), vec![0; height as usize - 2], 0);
            while seen < tails.count() {
                let group = Group::read(&view, &ranker, &tail, tails.count(), 20).unwrap();
                for bounds in group.starts.windows(2) {
                    let is_p = |p, q| {
                        let position = Position::new([&[p, q], &tail[..]].concat()).unwrap();
                        tables.get::<Outcome>(&position).unwrap() == Outcome::P
                    };
                    let first_row = |q: u32| (q.max(1)..=cols).find(|&p| is_p(p, q)).unwrap_or(0);
                    let expected: Vec<_> = (tail[0]..=cols).map(first_row).collect();
                    assert_eq!(group.first_rows[bounds[0]..bounds[1]], expected, "{tail:?}");
                    next_diagram(&mut tail);
                    seen += 1;
                }
            }
        }
    }
}

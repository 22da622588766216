//! Reading a table's P-positions tail by tail. `p` and `q` are the first two rows.

use chomptb_reader::BoxSize;
use chomptb_reader::raw::{Cursor, Limits, Ranker, View, Want, next_diagram};

use crate::Monitor;
use crate::error::{Error, Result};

/// The most first rows that are held at once. Tails are read in groups that fit, and each group
/// passes over the whole table, so a wide box gets more: three rows then take eight passes at most.
fn most_held(cols: u32) -> usize {
    ((cols as usize).pow(2) / 16).max(1 << 24)
}

/// Visits the first `count` of the tails in rank order, with the `p` that is P, or 0, for each `q`
/// from the tail's first row.
pub(super) fn for_each<E: From<Error>>(
    view: &View,
    tails: BoxSize,
    count: u64,
    monitor: &Monitor,
    mut visit: impl FnMut(&[u32]) -> Result<(), E>,
) -> Result<(), E> {
    let ranker = Ranker::new(tails);
    let mut tail = vec![0; tails.rows() as usize];
    let mut visited = 0;
    monitor.start(count);
    while visited < count {
        let group = Group::read(view, &ranker, &tail, count, most_held(tails.cols()), monitor)?;
        for bounds in group.starts.windows(2) {
            monitor.check().map_err(Error::from)?;
            visit(&group.first_rows[bounds[0]..bounds[1]])?;
            next_diagram(&mut tail);
            visited += 1;
            if visited % 1024 == 0 {
                monitor.reach(visited);
            }
        }
    }
    monitor.reach(count);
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
        monitor: &Monitor,
    ) -> Result<Self> {
        let cols = view.size().cols();
        let first_rank = tails.rank(first.iter().copied());
        let mut starts = vec![0];
        let mut held = 0;
        // The first tail after the group.
        let mut past = first.to_vec();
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
                monitor.check()?;
                if let &[p, q, r] = cursor.rows()
                    && (third..past[0]).contains(&r)
                {
                    first_rows[starts[(r - third) as usize] + (q - r) as usize] = p;
                }
            }
            return Ok(Self { first_rows, starts });
        }
        for (p, q) in (first[0]..=cols).flat_map(|p| (first[0]..=p).map(move |q| (p, q))) {
            monitor.check()?;
            let mark = |tail: &[u32]| cursor.mark([p, q].iter().chain(tail).copied());
            let from = mark(first);
            let to = if past[0] <= q { mark(&past) } else { mark(&[q + 1]) };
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
                let group =
                    Group::read(&view, &ranker, &tail, tails.count(), 20, &Monitor::default())
                        .unwrap();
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

//! Reading a table's P-positions tail by tail. `p` and `q` are the first two rows.

use chomptb_reader::BoxSize;
use chomptb_reader::raw::{Ranker, next_diagram};
use chomptb_reader::walk::{Limits, Scan, View, Want};

use crate::Monitor;
use crate::error::{Error, Result};

/// The most first rows that are held at once. Tails are read in groups that fit, and each group
/// passes over the whole table, so a wide box gets more: three rows then take about ten passes at most.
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
        let cols = view.region().extent().1;
        let first_rank = tails.rank(first.iter().copied());
        // No later tail has more second rows than the first, and each start takes two numbers' room.
        let most_tails = most_held / (cols + 3 - first[0]) as usize;
        let (_, last) = tails.window(first_rank, (count - first_rank).min(most_tails as u64));
        let mut starts = vec![0];
        let mut tail = first.to_vec();
        while tail <= last {
            starts.push(starts[starts.len() - 1] + (cols + 1 - tail[0]) as usize);
            next_diagram(&mut tail);
        }

        let mut limits = Limits::default();
        limits.least = [&[first[0]; 2], first].concat();
        limits.most = Some([&[cols; 2], &last[..]].concat());
        let mut scan = Scan::new(view, Want::P, &limits);
        let mut first_rows = vec![0; starts[starts.len() - 1]];
        // Each write misses the cache. Made together, many wait for memory at once.
        const WRITES: usize = 1024;
        let mut writes = Vec::new();
        loop {
            monitor.check()?;
            while writes.len() < WRITES && scan.advance()? {
                let (head, tail) = scan.rows().split_at(2);
                let start = starts[(tails.rank(tail.iter().copied()) - first_rank) as usize];
                writes.push((start + (head[1] - tail[0]) as usize, head[0]));
            }
            if writes.is_empty() {
                break;
            }
            writes.drain(..).for_each(|(at, p)| first_rows[at] = p);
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

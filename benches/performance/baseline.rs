//! The definition alone: one thread goes through an array in rank order, and looks at each bite.

use chomptb::reader::raw::{Ranker, next_diagram};
use chomptb::reader::{BoxSize, Kind};

/// Solves a box, and prints its number of P-positions.
pub fn run(size: BoxSize, kind: Kind) {
    let (ranker, mut rows) = (Ranker::new(size), vec![0; size.rows() as usize]);
    let (mut values, mut followers) = (vec![1u16; size.count() as usize], Vec::new());
    let mut seen_at = vec![0; size.cells() as usize + 1];
    for rank in 1..size.count() {
        next_diagram(&mut rows);
        followers.clear();
        ranker.for_each_bite(&rows, rank, |_, _, left| {
            followers.extend((left > 0).then(|| values[left as usize]));
        });
        values[rank as usize] = match kind {
            Kind::Outcome => followers.contains(&0).into(),
            Kind::Grundy => {
                followers.iter().for_each(|&value| seen_at[usize::from(value)] = rank);
                seen_at.iter().take_while(|&&at| at == rank).count() as u16
            }
            _ => {
                let fastest_win = followers.iter().filter(|&length| length % 2 == 0).min();
                fastest_win.or_else(|| followers.iter().max()).map_or(0, |length| length + 1)
            }
        };
    }
    println!("{}", values.iter().filter(|&&value| kind.is_p(value.into())).count());
}

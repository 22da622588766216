//! The diagrams of a block that are no positions, as they lack a cell of the least one.
//!
//! In standard Chomp that is only the empty diagram. The recursion treats them as silent, so a bite
//! in the tail that leads to one adds nothing, and the table stores a filler for them.

use std::ops::Range;

use chomptb_reader::raw::Ranker;

use super::grid::Part;
use crate::job::Job;

/// The offsets in a block of the diagrams that are no positions.
pub fn fillers(job: &Job<Ranker>, block: Part) -> Vec<Range<usize>> {
    job.rules.with_game(|game| lacking(job.ranker, block, game.least()))
}

fn lacking(ranker: &Ranker, block: Part, least: &[u32]) -> Vec<Range<usize>> {
    let tail_rows = block.shape.tail as usize;
    let mut head = vec![0; least.len().min(ranker.rows() - tail_rows)];
    ranker.unrank(block.first, &mut head);
    if least.len() > ranker.rows() || head.iter().zip(least).any(|(len, needed)| len < needed) {
        return std::iter::once(0..block.shape.size(ranker) as usize).collect();
    }
    // Each group is the tails that are long enough in the rows so far and the same in them, as its
    // first offset and the bound on its next row.
    let mut groups = vec![(0, block.shape.bound as usize)];
    let mut found = Vec::new();
    for (k, &needed) in (1..=tail_rows).rev().zip(&least[head.len()..]) {
        let mut longer = Vec::new();
        for (first, bound) in groups {
            found.push(first..first + ranker.size(k, bound.min(needed as usize - 1)) as usize);
            let lens = needed as usize..=bound.min(ranker.cap(k));
            longer.extend(lens.map(|len| (first + ranker.step(k, len) as usize, len)));
        }
        groups = longer;
    }
    found
}

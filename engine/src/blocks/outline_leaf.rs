//! Leaves for when no compiled one serves, as in an outline whose last rows are short. Each
//! diagram's followers are listed once, when the run starts.

use chomptb_reader::raw::Ranker;

use super::recursion::Settle;
use crate::values::Join;

/// The most diagrams in a leaf and in the length after it: a rank must fit a byte.
const RANKS: usize = 256;
/// Larger leaves would join more followers than the recursion does.
const LEAF_RANKS: u64 = 64;

/// The leaf of the outline's last `k` rows.
pub struct OutlineLeaf {
    /// The greatest length of its first row, and its number of diagrams.
    pub bound: usize,
    size: usize,
    /// For each of those: where its bites lead. Then, for each diagram of the next length: where
    /// the bites in its first row lead. They go four at a time, the last repeated to fill up.
    followers: Vec<Vec<[u8; 4]>>,
}

impl OutlineLeaf {
    pub fn new(ranker: &Ranker, k: usize) -> Option<Self> {
        let fits = |&bound: &usize| {
            ranker.size(k, bound) <= LEAF_RANKS && ranker.size(k, bound + 1) <= RANKS as u64
        };
        let bound = (1..=ranker.cap(k)).take_while(fits).last()?;
        let size = ranker.size(k, bound) as usize;
        let above = ranker.rows() - k;
        // The tail is ranked as the last rows of a diagram whose other rows are full.
        let mut rows: Vec<u32> = (1..=ranker.rows()).rev().map(|k| ranker.cap(k) as u32).collect();
        rows[above..].fill(0);
        let mut followers = Vec::new();
        for rank in 0..ranker.size(k, bound + 1) as usize {
            let tail = &rows[above..];
            let mut list = Vec::new();
            for row in 0..if rank < size { k } else { 1 } {
                for keep in 0..tail[row] {
                    let left = tail.iter().enumerate().map(|(at, &len)| {
                        ranker.step(k - at, (if at < row { len } else { len.min(keep) }) as usize)
                    });
                    list.push(left.sum::<u64>() as u8);
                }
            }
            let four = |some: &[u8]| std::array::from_fn(|at| some[at.min(some.len() - 1)]);
            followers.push(list.chunks(4).map(four).collect());
            ranker.next(&mut rows);
        }
        Some(Self { bound, size, followers })
    }

    /// As [`leaf::solve`](super::leaf::solve).
    #[inline(never)]
    pub fn solve<S: Join>(&self, cells: &mut [S], carry: &mut [S], settler: &mut impl Settle<S>) {
        let gather = |summary: S, followers: &[[u8; 4]], cells: &[S]| {
            followers.iter().fold(summary, |summary, four| {
                let [a, b, c, d] = four.map(|rank| cells[usize::from(rank)]);
                summary.join_one(a.join_one(b).join_one(c.join_one(d)))
            })
        };
        for (rank, followers) in self.followers[..self.size.min(cells.len())].iter().enumerate() {
            cells[rank] = settler.settle(gather(cells[rank], followers, cells));
        }
        for (entry, followers) in carry.iter_mut().zip(&self.followers[self.size..]) {
            *entry = gather(S::NONE, followers, cells);
        }
    }
}

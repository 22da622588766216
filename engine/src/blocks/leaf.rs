//! The recursion's leaves: the smallest shapes, as straight-line code that the compiler writes out
//! from each diagram's list of followers.

use seq_macro::seq;

use super::recursion::Settle;
use crate::values::Join;

/// Whether a type of summary has these leaves. Every visitor downloads the browser's module, so
/// there only the 64 lanes of outcomes are worth their code.
pub const fn is_compiled<S>() -> bool {
    !cfg!(target_family = "wasm") || size_of::<S>() == 8
}

/// The greatest bound of a leaf with `k` rows, from 2.
#[inline(always)]
pub const fn bound(k: usize) -> usize {
    match k {
        2 => 8,
        3 => 5,
        4 => 4,
        5 => 3,
        6 | 7 => 2,
        _ => 0,
    }
}

/// Solves the first diagrams of `k` rows, from 2 to 7, as far as the leaf's bound or the end of
/// `cells`. Unless `carry` is empty, it is left as the first row's carry for the length after that
/// bound.
#[inline(always)]
pub fn solve<S: Join>(k: usize, cells: &mut [S], carry: &mut [S], settler: &mut impl Settle<S>) {
    match k {
        2 => Leaf::<2>::solve(cells, carry, settler),
        3 => Leaf::<3>::solve(cells, carry, settler),
        4 => Leaf::<4>::solve(cells, carry, settler),
        5 => Leaf::<5>::solve(cells, carry, settler),
        6 => Leaf::<6>::solve(cells, carry, settler),
        _ => Leaf::<7>::solve(cells, carry, settler),
    }
}

/// The most diagrams in a leaf and in the length after it.
const RANKS: usize = 128;

/// Up to 16 ranks, a byte each from the lowest, and then bytes of [`NO_RANK`]. As one number, it
/// lets the compiler drop the unused steps of [`gather`] at once.
type List = u128;
const NO_RANK: u8 = u8::MAX;

/// Keeps a list in rising order. The followers that were solved last are then joined last, so that
/// the processor need not wait for them, and diagrams share the joins of their first followers.
const fn insert(list: &mut List, rank: u8) {
    let mut ranks = list.to_le_bytes();
    let mut at = ranks.len() - 1;
    while at > 0 && ranks[at - 1] > rank {
        ranks[at] = ranks[at - 1];
        at -= 1;
    }
    ranks[at] = rank;
    *list = List::from_le_bytes(ranks);
}

struct Leaf<const K: usize>;

impl<const K: usize> Leaf<K> {
    const SIZE: usize = shorter_than(K, bound(K) + 1);
    const END: usize = shorter_than(K, bound(K) + 2);

    /// Where each diagram's bites lead: all of them in the leaf, and those in the first row past
    /// it.
    const FOLLOWERS: [List; RANKS] = {
        let mut lists = [List::from_le_bytes([NO_RANK; 16]); RANKS];
        let mut rows = [0; K];
        let mut rank = 0;
        while rank < Self::END {
            let mut keep = 0;
            while keep < rows[0] {
                let mut row = K;
                let mut left = rank;
                while row > 0 {
                    row -= 1;
                    if rows[row] > keep {
                        left -= shorter_than(K - row, rows[row]) - shorter_than(K - row, keep);
                        if rank < Self::SIZE || row == 0 {
                            insert(&mut lists[rank], left as u8);
                        }
                    }
                }
                keep += 1;
            }
            let mut row = K - 1;
            while row > 0 && rows[row] == rows[row - 1] {
                rows[row] = 0;
                row -= 1;
            }
            rows[row] += 1;
            rank += 1;
        }
        lists
    };

    #[inline(never)]
    #[allow(clippy::get_first, reason = "the loop is unrolled")]
    fn solve<S: Join>(cells: &mut [S], carry: &mut [S], settler: &mut impl Settle<S>) {
        seq!(RANK in 0..128 {
            if const { RANK < Self::SIZE } {
                let Some(&summary) = cells.get(RANK) else { return };
                let followers = gather(const { Self::FOLLOWERS[RANK] }, cells);
                cells[RANK] = settler.settle(followers.join_one(summary));
            } else if const { RANK < Self::END } {
                let Some(carry) = carry.get_mut(..Self::END - Self::SIZE) else { return };
                let tail = const { usize::saturating_sub(RANK, Self::SIZE) };
                carry[tail] = gather(const { Self::FOLLOWERS[RANK] }, cells);
            }
        });
    }
}

#[inline(always)]
#[allow(clippy::erasing_op, clippy::identity_op, reason = "the loop is unrolled")]
fn gather<S: Join>(list: List, values: &[S]) -> S {
    let mut summary = S::NONE;
    seq!(AT in 0..16 {
        match list.unbounded_shr(8 * AT) as u8 {
            NO_RANK => return summary,
            rank => summary = summary.join_one(values[usize::from(rank)]),
        }
    });
    summary
}

/// The number of diagrams with at most `k` rows, all shorter than `len`.
const fn shorter_than(k: usize, len: usize) -> usize {
    match k {
        0 => (len > 0) as usize,
        _ => shorter_than(k - 1, len) * (len + k - 1) / k,
    }
}

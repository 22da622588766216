//! Kernels on win/loss tables, which have a bit for each tail.

#![allow(
    clippy::identity_op,
    clippy::erasing_op,
    clippy::needless_range_loop,
    reason = "unrolled loops"
)]

use chomptb_reader::internal::Ranker;
use seq_macro::seq;

use crate::engine::keep_loop;
use crate::engine::summary::Lanes;

/// The words of each table that are transposed together.
pub(super) const TILE: usize = 8;
type Row = [u64; TILE];

/// Turns a tile of each of 64 tables into a word for each of the tile's tails.
#[inline(always)]
pub(super) fn transpose(row: impl Fn(usize) -> Row, cells: &mut [Lanes; 64 * TILE]) {
    // Six steps swap ever smaller blocks of bits; three at a time fit in registers.
    let mut half = [[0; TILE]; 64];
    for first in 0..8 {
        let rows = three_steps::<8>(seq!(AT in 0..8 { [#(row(first + 8 * AT),)*] }));
        seq!(AT in 0..8 { half[first + 8 * AT] = rows[AT]; });
        keep_loop();
    }
    for (group, &rows) in half.as_chunks().0.iter().enumerate() {
        let rows = three_steps::<1>(rows);
        seq!(WORD in 0..8 {
            cells.as_chunks_mut().0[8 * WORD + group] = rows.map(|row| Lanes(row[WORD]));
        });
        keep_loop();
    }
}

/// Swaps the off-diagonal blocks of 4, 2 and 1 rows, where a row stands for `SCALE` bits.
#[inline(always)]
fn three_steps<const SCALE: usize>(mut rows: [Row; 8]) -> [Row; 8] {
    seq!(STEP in 0..3 {
        let (apart, side) = (4 >> STEP, (4 >> STEP) * SCALE);
        seq!(AT in 0..8 {
            if AT & apart == 0 {
                for word in 0..TILE {
                    let differs = (rows[AT][word] >> side ^ rows[AT | apart][word]) & (u64::MAX / ((1 << side) + 1));
                    rows[AT][word] ^= differs << side;
                    rows[AT | apart][word] ^= differs;
                }
            }
        });
    });
    rows
}

/// [`widen`](super::recursion::widen) for entries of one bit. Bits past the end become garbage.
#[inline(always)]
pub(super) fn widen(ranker: &Ranker, bits: &mut [u64], k: usize, bound: usize) {
    let end = ranker.size(k, bound) as usize;
    let pair = |low: u64, high: u64, shift: usize| low >> shift | (high << 1) << (63 - shift);
    let word_at = |bits: &[u64], at: usize| pair(bits[at / 64], bits[at / 64 + 1], at % 64);
    let mut to = end;
    for rows in (0..k).rev() {
        let len = ranker.size(rows, bound) as usize;
        let (first, shift) = (to / 64, to % 64);
        bits[first] = bits[first] & !(u64::MAX << shift) | word_at(bits, end - len) << shift;
        let (from, words) = (end - len + 64 - shift, (shift + len - 1) / 64);
        if let Some(whole) = words.checked_sub(1) {
            let (old, new) = bits.split_at_mut(first + 1);
            let old = &old[from / 64..][..=whole];
            for ((new, &low), &high) in new[..whole].iter_mut().zip(old).zip(&old[1..]) {
                *new = pair(low, high, from % 64);
            }
            bits[first + words] = word_at(bits, from + 64 * whole);
        }
        to += len;
    }
}

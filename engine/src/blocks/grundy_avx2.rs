//! Pulling Grundy values with AVX2, where the compiler's own code takes half as long again.

use std::arch::x86_64::{
    __m256i, _mm256_broadcastsi128_si256, _mm256_or_si256, _mm256_set1_epi64x, _mm256_shuffle_epi8,
    _mm256_sllv_epi64, _mm256_unpackhi_epi64, _mm256_unpacklo_epi64, _mm256_xor_si256,
};

use bytemuck::cast;

use crate::values::Set;

/// Adds the values below 128 of some runs to the sets, and says whether it did. It declines without
/// AVX2, and with AVX-512, for which the compiler's code is the better.
pub fn insert<const WORDS: usize>(cells: &mut [Set<WORDS>], runs: &[&[u8]]) -> bool {
    let applies =
        WORDS == 2 && is_x86_feature_detected!("avx2") && !is_x86_feature_detected!("avx512f");
    if applies {
        // SAFETY: the processor has AVX2, as was just checked.
        unsafe { insert_sixteens(cells, runs) }
    }
    applies
}

#[target_feature(enable = "avx2")]
fn insert_sixteens<const WORDS: usize>(cells: &mut [Set<WORDS>], runs: &[&[u8]]) {
    let one = _mm256_set1_epi64x(1);
    let sixty_four = _mm256_set1_epi64x(64);
    // Each shuffle widens four of sixteen bytes to words, as an index with its top bit set gives 0.
    // The middle two are swapped, because unpacking below swaps them back.
    let shuffles: [__m256i; 4] =
        std::array::from_fn(|four| cast([0, 2, 1, 3].map(|at| !0xff | (4 * four + at) as u64)));
    for (index, cells) in cells.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let mut low_words = [_mm256_set1_epi64x(0); 4];
        let mut high_words = low_words;
        for run in runs {
            let bytes = _mm256_broadcastsi128_si256(cast(run.as_chunks::<16>().0[index]));
            for four in 0..4 {
                // A shift by 64 or more gives 0, so each value sets a bit in at most one word.
                let values = _mm256_shuffle_epi8(bytes, shuffles[four]);
                let low = _mm256_sllv_epi64(one, values);
                let high = _mm256_sllv_epi64(one, _mm256_xor_si256(values, sixty_four));
                low_words[four] = _mm256_or_si256(low_words[four], low);
                high_words[four] = _mm256_or_si256(high_words[four], high);
            }
        }
        for (four, cells) in cells.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let first_two = _mm256_unpacklo_epi64(low_words[four], high_words[four]);
            let last_two = _mm256_unpackhi_epi64(low_words[four], high_words[four]);
            let sets: [[u64; 2]; 4] = cast([first_two, last_two]);
            for (cell, set) in cells.iter_mut().zip(sets) {
                cell.0[0] |= set[0];
                cell.0[1] |= set[1];
            }
        }
    }
}

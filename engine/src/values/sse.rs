//! Summaries that fill one vector of SSE2, which every x86-64 processor has. These make the
//! recursion's leaves a quarter to a third quicker than the compiler's own code does.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Best, Set, Summary};

/// `WORDS` must be 2, here and in [`settle_set`].
#[inline(always)]
pub fn join_sets<const WORDS: usize>(a: Set<WORDS>, b: Set<WORDS>) -> Set<WORDS> {
    // SAFETY: it needs only SSE2.
    Set(cast(unsafe { _mm_or_si128(cast(a.0), cast(b.0)) }))
}

#[inline(always)]
pub fn settle_set<const WORDS: usize>(set: Set<WORDS>) -> Set<WORDS> {
    let set = cast(set.0);
    // SAFETY: these need only SSE2.
    unsafe {
        let sum = _mm_add_epi64(set, _mm_set_epi64x(0, 1));
        // The low word overflowed if its top bit went off.
        let carry = _mm_srli_epi64(_mm_andnot_si128(sum, set), 63);
        let sum = _mm_add_epi64(sum, _mm_slli_si128(carry, 8));
        Set(cast(_mm_andnot_si128(set, sum)))
    }
}

#[inline(always)]
pub fn join_lengths(a: [Best; 8], b: [Best; 8]) -> [Best; 8] {
    // SAFETY: these need only SSE2. It has no unsigned maximum, so `b` gains what `a` has over it.
    cast(unsafe { _mm_add_epi16(_mm_subs_epu16(cast(a), cast(b)), cast(b)) })
}

#[inline(always)]
pub fn settle_lengths(best: [Best; 8]) -> [Best; 8] {
    let best = cast(best);
    // SAFETY: these need only SSE2.
    unsafe {
        let inverted = _mm_xor_si128(best, _mm_set1_epi16(-1));
        let settled = _mm_add_epi16(inverted, _mm_srli_epi16(best, 15));
        let is_silent = _mm_cmpeq_epi16(best, cast([Best::SILENT; 8]));
        cast(_mm_andnot_si128(is_silent, settled))
    }
}

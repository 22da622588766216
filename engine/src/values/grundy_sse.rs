//! A set of two words as one vector, which makes the recursion's leaves a quarter quicker.

use std::arch::x86_64::{__m128i, _mm_add_epi64, _mm_andnot_si128, _mm_or_si128};
use std::arch::x86_64::{_mm_set_epi64x, _mm_slli_si128, _mm_srli_epi64};

use bytemuck::cast;

use super::grundy::Set;

#[inline(always)]
fn vector<const WORDS: usize>(set: Set<WORDS>) -> __m128i {
    cast(set.0)
}

#[inline(always)]
pub fn join<const WORDS: usize>(a: Set<WORDS>, b: Set<WORDS>) -> Set<WORDS> {
    // SAFETY: it needs only SSE2, which every x86-64 processor has.
    Set(cast(unsafe { _mm_or_si128(vector(a), vector(b)) }))
}

#[inline(always)]
pub fn settle<const WORDS: usize>(set: Set<WORDS>) -> Set<WORDS> {
    let set = vector(set);
    // SAFETY: these need only SSE2, which every x86-64 processor has.
    unsafe {
        let sum = _mm_add_epi64(set, _mm_set_epi64x(0, 1));
        // The low word overflowed if its top bit went off.
        let carry = _mm_srli_epi64(_mm_andnot_si128(sum, set), 63);
        let sum = _mm_add_epi64(sum, _mm_slli_si128(carry, 8));
        Set(cast(_mm_andnot_si128(set, sum)))
    }
}

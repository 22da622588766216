//! Helpers for the hot loops.

/// Runs a closure that is marked `#[inline(always)]`, compiled for the best vector instructions
/// that this processor has.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
))]
pub fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Ends a loop's body that is vector code already. Left alone, the compiler vectorises the loop
/// around it too, with gathers that are several times slower.
#[inline(always)]
pub fn keep_loop() {
    std::hint::black_box(());
}

/// The indices of a word's set bits, from the lowest.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        // Taking away one turns the lowest set bit off, and changes none above it.
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// Swaps the rows and columns of a square of 16-bit numbers.
#[inline(always)]
pub fn transpose<T: bytemuck::Pod>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    // The compiler would move the numbers one by one.
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{__m128i, _mm_unpackhi_epi16, _mm_unpacklo_epi16};
        let mut rows: [__m128i; 8] = bytemuck::cast(square);
        // A perfect shuffle rotates the six bits of each number's index by one.
        for _ in 0..3 {
            let old = rows;
            for at in 0..4 {
                // SAFETY: these need only SSE2, which every x86-64 processor has.
                unsafe {
                    rows[2 * at] = _mm_unpacklo_epi16(old[at], old[at + 4]);
                    rows[2 * at + 1] = _mm_unpackhi_epi16(old[at], old[at + 4]);
                }
            }
        }
        bytemuck::cast(rows)
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::array::from_fn(|row| std::array::from_fn(|column| square[column][row]))
}

/// Makes a buffer at least this long, with no spare capacity, as it counts against `--memory`.
pub fn make_room<S: Copy>(buffer: &mut Vec<S>, len: usize, filler: S) {
    if buffer.len() < len {
        buffer.reserve_exact(len - buffer.len());
        buffer.resize(len, filler);
    }
}

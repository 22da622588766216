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

/// Makes a buffer at least this long, with no spare capacity, as it counts against `--memory`.
pub fn make_room<S: Copy>(buffer: &mut Vec<S>, len: usize, filler: S) {
    if buffer.len() < len {
        buffer.reserve_exact(len - buffer.len());
        buffer.resize(len, filler);
    }
}

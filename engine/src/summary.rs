//! What a diagram gathers from its followers, for each kind of value.

use super::keep_loop;

/// The followers' values, as far as they matter. A value is kept as the summary of itself alone.
pub(super) trait Summary: Copy + Send {
    /// The summary of no follower.
    const NONE: Self;
    /// A summary that settles to `NONE`. The empty diagram gets it, as it is nobody's follower.
    const SILENT: Self;

    /// The summary of both sets of followers.
    fn join(self, other: Self) -> Self;

    /// The value of a diagram whose followers are all in this summary.
    fn settle(self) -> Self;
}

#[inline(always)]
pub(super) fn join<S: Summary>(into: &mut [S], from: &[S]) {
    let join_eight = |into: &mut [S; 8], from: &[S; 8]| {
        *into = std::array::from_fn(|at| into[at].join(from[at]))
    };
    let from = &from[..into.len()];
    // Joining twice changes nothing, so the last eight may overlap those before.
    let (Some(&(mut last)), Some(last_from)) = (into.last_chunk(), from.last_chunk()) else {
        return into.iter_mut().zip(from).for_each(|(into, &from)| *into = into.join(from));
    };
    join_eight(&mut last, last_from);
    for (into, from) in into.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        join_eight(into, from);
        keep_loop();
    }
    let end = into.len();
    into[end - 8..].copy_from_slice(&last);
}

/// Solves a single row, where each length can move to every shorter one.
#[inline(always)]
pub(super) fn chain<S: Summary>(cells: &mut [S]) {
    let mut shorter = S::NONE;
    for cell in cells {
        *cell = cell.join(shorter).settle();
        shorter = shorter.join(*cell);
    }
}

/// Outcomes in several blocks at once, a bit for each: whether some follower is a P-position.
pub(super) trait Lanes: Summary + Into<u64> {
    /// The first lanes of a full word.
    fn of(word: u64) -> Self;
}

macro_rules! lanes {
    ($($word:ty),*) => {$(
        impl Lanes for $word {
            #[inline(always)]
            fn of(word: u64) -> Self {
                word as Self
            }
        }

        impl Summary for $word {
            const NONE: Self = 0;
            const SILENT: Self = Self::MAX;

            #[inline(always)]
            fn join(self, other: Self) -> Self {
                self | other
            }

            #[inline(always)]
            fn settle(self) -> Self {
                !self
            }
        }
    )*};
}

lanes!(u16, u64);

/// The followers' Grundy values in a window of `64 * WORDS` numbers. A full set settles to an
/// empty one: the value lies past the window.
#[derive(Clone, Copy)]
pub(super) struct Set<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Summary for Set<WORDS> {
    const NONE: Self = Self([0; WORDS]);
    const SILENT: Self = Self([u64::MAX; WORDS]);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline(always)]
    fn settle(self) -> Self {
        // Adding one sets the lowest clear bit, and no other bit that was clear.
        let (mut settled, mut carry) = (self.0, true);
        for word in &mut settled {
            let sum;
            (sum, carry) = word.overflowing_add(carry.into());
            *word = sum & !*word;
        }
        Self(settled)
    }
}

/// The best follower's length, coded so that better is larger. Losses come first, from the
/// shortest at 1, and then wins, up to the shortest at 65,535.
#[derive(Clone, Copy, Default)]
pub(super) struct Best(pub u16);

impl Best {
    #[inline(always)]
    pub fn of_length(length: u16) -> Self {
        Self(if length & 1 == 0 { !(length / 2) } else { length / 2 + 1 })
    }

    #[inline(always)]
    pub fn length(self) -> u16 {
        if self.0 >= 1 << 15 { !self.0 << 1 } else { (self.0 << 1).wrapping_sub(1) }
    }
}

impl Summary for Best {
    const NONE: Self = Self(0);
    /// The code of 65,534, a length that only the whole box could have.
    const SILENT: Self = Self(1 << 15);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    fn settle(self) -> Self {
        if self.0 == Self::SILENT.0 { Self::NONE } else { Self(!self.0 + (self.0 >> 15)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_settles_to_the_next() {
        assert_eq!(Best::NONE.settle().length(), 0);
        for length in 0..65_534 {
            assert_eq!(Best::of_length(length).length(), length);
            assert_eq!(Best::of_length(length).settle().length(), length + 1);
        }
    }
}

//! Grundy values: the least number that no follower has.

use super::summary::{Join, Number, Summary};

pub fn value(followers: &[i64]) -> i64 {
    let mut floor = 0;
    loop {
        let found = Set::<2>::of_all(followers.iter().map(|value| value - floor)).number();
        if found < Set::<2>::WINDOW {
            return floor + found;
        }
        floor += Set::<2>::WINDOW;
    }
}

/// The followers' values in a **window** of `64 * WORDS` numbers, a bit for each. A full set
/// settles to an empty one, as the value lies past the window.
#[derive(Clone, Copy)]
pub struct Set<const WORDS: usize>(pub [u64; WORDS]);

impl<const WORDS: usize> Join for Set<WORDS> {
    const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn join_one(self, other: Self) -> Self {
        if WORDS == 2 { super::sse::join_sets(self, other) } else { self.join(other) }
    }
}

impl<const WORDS: usize> Summary for Set<WORDS> {
    const SILENT: Self = Self([u64::MAX; WORDS]);

    #[inline(always)]
    fn settle(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if WORDS == 2 {
            return super::sse::settle_set(self);
        }
        // Adding one sets the lowest clear bit, and no other bit that was clear.
        let mut settled = self.0;
        let mut carry = true;
        for word in &mut settled {
            let sum;
            (sum, carry) = word.overflowing_add(carry.into());
            *word = sum & !*word;
        }
        Self(settled)
    }
}

impl<const WORDS: usize> Number for Set<WORDS> {
    const WINDOW: i64 = 64 * WORDS as i64;

    /// A number outside the window gives the empty set.
    #[inline(always)]
    fn of(number: i64) -> Self {
        // A vector shift by 64 or more gives 0, so this test costs nothing.
        let bit = |at: u64| if at < 64 { 1 << at } else { 0 };
        Self(std::array::from_fn(|word| bit((number as u64).wrapping_sub(64 * word as u64))))
    }

    /// A full set gives the first number past the window.
    #[inline(always)]
    fn number(self) -> i64 {
        let present =
            |above, word: &u64| if *word == u64::MAX { 64 + above } else { word.trailing_ones() };
        self.0.iter().rev().fold(0, present).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_is_the_first_gap_in_any_window() {
        for gap in [0, 1, 63, 64, 127, 128, 129, 300] {
            let followers: Vec<i64> = (0..400).rev().filter(|&value| value != gap).collect();
            assert_eq!(value(&followers), gap);
        }
    }

    fn settles_to_its_first_gap<const WORDS: usize>() {
        let window = Set::<WORDS>::WINDOW;
        for gap in 0..=window {
            for most in [gap, window] {
                let set = Set::<WORDS>::of_all((0..most).filter(|&value| value != gap));
                assert_eq!(set.settle().0, Set::of(gap).0, "{gap} of {most}");
            }
        }
    }

    #[test]
    fn sets_of_both_widths_settle_to_their_first_gap() {
        settles_to_its_first_gap::<2>();
        settles_to_its_first_gap::<4>();
    }
}

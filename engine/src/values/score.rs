//! Scores: the least, over the moves, of the weight eaten less the follower's score.
//!
//! The weight eaten is the diagram's less the follower's. So the best move is to the follower whose
//! score and weight have the greatest sum, and the score is the diagram's weight less that sum.

use super::summary::{Join, Number};

pub fn value(followers: &[i64]) -> i64 {
    Greatest::of_all(followers.iter().copied()).number()
}

/// The greatest sum of a follower's score and weight.
#[derive(Clone, Copy, PartialEq)]
pub struct Greatest(i64);

impl Join for Greatest {
    const NONE: Self = Self(i64::MIN);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Number for Greatest {
    #[inline(always)]
    fn of(number: i64) -> Self {
        Self(number)
    }

    /// Only the empty diagram has no follower, and its score is 0.
    #[inline(always)]
    fn number(self) -> i64 {
        if self == Self::NONE { 0 } else { -self.0 }
    }
}

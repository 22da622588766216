//! Outcomes: a position is N, stored as 1, if some follower is P, stored as 0.

use super::summary::{Join, Number, Summary};

pub fn value(followers: &[i64]) -> i64 {
    followers.contains(&0).into()
}

/// The summaries of several diagrams at once. Each has one bit, its **lane**, which is set if some
/// follower is P.
pub trait Lanes: Summary + Into<u64> {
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

        impl Join for $word {
            const NONE: Self = 0;

            #[inline(always)]
            fn join(self, other: Self) -> Self {
                self | other
            }
        }

        impl Summary for $word {
            const SILENT: Self = Self::MAX;

            #[inline(always)]
            fn settle(self) -> Self {
                !self
            }
        }
    )*};
}

lanes!(u16, u64);

/// One diagram's summary, in the first lane.
impl Number for u16 {
    #[inline(always)]
    fn of(number: i64) -> Self {
        (number == 0).into()
    }

    #[inline(always)]
    fn number(self) -> i64 {
        self.into()
    }
}

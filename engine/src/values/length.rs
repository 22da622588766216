//! Lengths: one more than the shortest even length among the followers, or else than the longest.

use super::summary::{Join, Number, Summary};

pub fn value(followers: &[i64]) -> i64 {
    Best::of_all(followers.iter().copied()).number()
}

/// The best follower's length, coded so that better is larger. Odd lengths, which lose, count up
/// from 1. Even lengths, which win, count down from 65,535.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Best(u16);

// SAFETY: it is just a `u16`, which vector code may treat as plain bytes.
unsafe impl bytemuck::Zeroable for Best {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Best {}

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

impl Join for Best {
    const NONE: Self = Self(0);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Summary for Best {
    /// The code of 65,534, a length that only the whole box could have.
    const SILENT: Self = Self(1 << 15);

    #[inline(always)]
    fn settle(self) -> Self {
        if self.0 == Self::SILENT.0 { Self::NONE } else { Self(!self.0 + (self.0 >> 15)) }
    }
}

/// The summaries of eight diagrams side by side.
impl Join for [Best; 8] {
    const NONE: Self = [Best::NONE; 8];

    #[inline(always)]
    fn join(mut self, other: Self) -> Self {
        for lane in 0..8 {
            self[lane] = self[lane].join(other[lane]);
        }
        self
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn join_one(self, other: Self) -> Self {
        super::sse::join_lengths(self, other)
    }
}

impl Summary for [Best; 8] {
    const SILENT: Self = [Best::SILENT; 8];

    #[inline(always)]
    fn settle(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        return super::sse::settle_lengths(self);
        #[cfg(not(target_arch = "x86_64"))]
        self.map(Best::settle)
    }
}

impl Number for Best {
    #[inline(always)]
    fn of(number: i64) -> Self {
        Self::of_length(number as u16)
    }

    #[inline(always)]
    fn number(self) -> i64 {
        self.settle().length().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_settles_to_the_next() {
        assert_eq!(value(&[]), 0);
        for length in 0..65_534 {
            assert_eq!(value(&[length]), length + 1);
        }
    }

    #[test]
    fn eight_lanes_do_as_one() {
        for code in 0..=u16::MAX {
            let own = [1, 3, 5, 7, 99, 255, 4097, 40_001].map(|odd| Best(code.wrapping_mul(odd)));
            let other = own.map(|best| Best(best.0.swap_bytes()));
            for lane in 0..8 {
                assert_eq!(own.settle()[lane].0, own[lane].settle().0);
                assert_eq!(own.join_one(other)[lane].0, own[lane].join(other[lane]).0);
            }
        }
    }

    #[test]
    fn the_winner_hurries_and_the_loser_delays() {
        assert_eq!([value(&[9, 4, 2, 1]), value(&[3, 9, 1])], [3, 10]);
    }
}

//! Dividing positions into sets for training and testing.

use chomptb_reader::{Error, Position, Result};

/// Gives each position a part, by a hash of the seed and of the position either way up.
pub(super) struct Split {
    /// The running totals of the shares.
    ends: Vec<u128>,
    seed: u64,
}

impl Split {
    /// No shares give no split.
    pub fn new(shares: &[u32], seed: u64) -> Result<Option<Self>> {
        if ![0, 2, 3].contains(&shares.len()) || shares.contains(&0) {
            return Err(Error::argument("a split has two or three shares above 0, such as 80,20"));
        }
        let end = |count: usize| shares[..count].iter().map(|&share| u128::from(share)).sum();
        Ok((!shares.is_empty()).then(|| Self { ends: (1..=shares.len()).map(end).collect(), seed }))
    }

    /// The number of the position's part, from 0.
    pub fn part_of(&self, position: &Position) -> u8 {
        let conjugate = position.conjugate();
        let rows = position.rows().max(conjugate.rows());
        let hash = rows.iter().fold(mix(self.seed), |hash, &len| mix(hash ^ u64::from(len)));
        let point = (u128::from(hash) * self.ends[self.ends.len() - 1]) >> 64;
        self.ends.partition_point(|&end| end <= point) as u8
    }
}

/// A step of Steele, Lea and Flood's SplitMix64. It is spelt out, as a split must never change.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

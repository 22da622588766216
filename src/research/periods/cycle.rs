//! The repeating part of a tail's differences, and the arithmetic that both provers share.

/// The first row less the second, repeating for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Cycle {
    /// The least second row from which it holds.
    pub starts_at: u32,
    /// One least period, from `starts_at`.
    pub differences: Vec<u32>,
}

impl Cycle {
    /// The cycle of the `first_rows` that belong to the second rows from `from` on, given a proof
    /// that their last `proved` differences repeat for ever.
    pub fn new(from: u32, first_rows: &[u32], proved: usize) -> Self {
        let all: Vec<u32> = first_rows.iter().zip(from..).map(|(p, q)| p - q).collect();
        let lead_in = all.len() - proved;
        let last = &all[lead_in..];
        let period = (1..proved)
            .find(|&n| proved.is_multiple_of(n) && last[n..] == last[..proved - n])
            .unwrap_or(proved);
        let start = (0..lead_in).rfind(|&at| all[at] != all[at + period]).map_or(0, |at| at + 1);
        Self { starts_at: from + start as u32, differences: all[start..start + period].to_vec() }
    }

    pub fn period(&self) -> u32 {
        self.differences.len() as u32
    }

    /// The first row for each second row from `from` on, which is not before the start.
    pub fn first_rows(&self, from: u32) -> impl Iterator<Item = u32> {
        let phase = (from - self.starts_at) % self.period();
        self.differences.iter().cycle().skip(phase as usize).zip(from..).map(|(d, q)| q + d)
    }
}

/// The least common multiple, or `u32::MAX` if that is less.
pub(super) fn lcm(a: u32, b: u32) -> u32 {
    (a / gcd(a, b)).saturating_mul(b)
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

//! The Grundy values of Kayles.

use std::sync::LazyLock;

/// From 71 pins on the values repeat every 12 (Guy and Smith, 1956), so this many give them all.
const COMPUTED: usize = 84;
const PERIOD: usize = 12;

/// The ways to knock down one pin or two, as the pins left on each side.
pub(super) fn splits(pins: u32) -> impl Iterator<Item = (u32, u32)> {
    let leaving = |left: u32| (0..=left).map(move |before| (before, left - before));
    (1..=pins.min(2)).flat_map(move |taken| leaving(pins - taken))
}

pub(super) fn value(pins: u32) -> u32 {
    static VALUES: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let mut values: Vec<u32> = Vec::new();
        for pins in 0..COMPUTED as u32 {
            let left = splits(pins).map(|(a, b)| values[a as usize] ^ values[b as usize]);
            values.push(left.fold(0u32, |seen, value| seen | 1 << value).trailing_ones());
        }
        values
    });
    let pins = pins as usize;
    VALUES[pins.min(COMPUTED - PERIOD + pins % PERIOD)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_period_agrees_with_the_definition() {
        for pins in 0..500 {
            let seen: Vec<u32> = splits(pins).map(|(a, b)| value(a) ^ value(b)).collect();
            assert_eq!(Some(value(pins)), (0..).find(|g| !seen.contains(g)), "{pins} pins");
        }
    }
}

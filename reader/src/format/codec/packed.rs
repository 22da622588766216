//! Pages of numbers that need no decompression: runs of 64, each as a minimum and offsets of one
//! width. A page holds the runs' widths in bits, then their minimums, then their offsets.

use super::Unsigned;
use crate::format::word_at;

const RUN: usize = 64;

#[inline(always)]
pub(crate) fn encode<T: Unsigned>(values: &[T], value_bytes: usize, out: &mut Vec<u8>) {
    let start = out.len();
    let runs = values.len().div_ceil(RUN);
    out.resize(start + runs * (1 + value_bytes), 0);
    for (index, run) in values.chunks(RUN).enumerate() {
        let (min, max) = run.iter().fold((run[0], run[0]), |(lo, hi), &v| (lo.min(v), hi.max(v)));
        let mut padded = [min; RUN];
        padded[..run.len()].copy_from_slice(run);
        let (min, max): (u64, u64) = (min.into(), max.into());
        let width = (u64::BITS - (max - min).leading_zeros()) as usize;
        out[start + index] = width as u8;
        out[start + runs + index * value_bytes..][..value_bytes]
            .copy_from_slice(&min.to_le_bytes()[..value_bytes]);
        if width <= 8 {
            // Eight offsets fit in a word, and fill `width` whole bytes.
            let mut bytes = [0; RUN + 8];
            for (group, eight) in padded.as_chunks::<8>().0.iter().enumerate() {
                let word = eight.iter().rfold(0, |word, &v| word << width | (v.into() - min));
                bytes[group * width..][..8].copy_from_slice(&word.to_le_bytes());
            }
            out.extend_from_slice(&bytes[..8 * width]);
            continue;
        }
        let mut word = 0u128;
        let mut held = 0;
        for value in padded {
            word |= u128::from(value.into() - min) << held;
            held += width;
            if held >= 64 {
                out.extend((word as u64).to_le_bytes());
                word >>= 64;
                held -= 64;
            }
        }
    }
}

/// One run of a page.
struct Run<'a> {
    min: u64,
    width: usize,
    offsets: &'a [u8],
}

impl<'a> Run<'a> {
    #[inline]
    fn new(page: &'a [u8], count: usize, value_bytes: usize, index: usize) -> Option<Self> {
        let runs = count.div_ceil(RUN);
        let (widths, rest) = page.split_at_checked(runs)?;
        let (minimums, offsets) = rest.split_at_checked(runs * value_bytes)?;
        let skipped: usize = widths[..index].iter().map(|&width| usize::from(width)).sum();
        let width = usize::from(widths[index]);
        let min = word_at(minimums, index * value_bytes) & u64::MAX >> (64 - 8 * value_bytes);
        let offsets = offsets.get(8 * skipped..)?;
        (width <= 8 * value_bytes && offsets.len() >= 8 * width).then_some(Self {
            min,
            width,
            offsets,
        })
    }

    #[inline]
    fn get(&self, index: usize) -> u64 {
        let at = index * self.width / 8;
        let shift = index * self.width % 8;
        let mut bits = word_at(self.offsets, at) >> shift;
        if shift + self.width > 64 {
            bits |= word_at(self.offsets, at + 8) << (64 - shift);
        }
        self.min.wrapping_add(bits & self.mask())
    }

    #[inline]
    fn mask(&self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.width as u32)
    }

    /// Whether every number fits in so many bytes. The width alone nearly always shows that.
    #[inline]
    fn fits(&self, value_bytes: usize) -> bool {
        let room = (u64::MAX >> (64 - 8 * value_bytes)) - self.min;
        self.mask() <= room || (0..RUN).all(|at| self.get(at).wrapping_sub(self.min) <= room)
    }
}

/// Number `index` of a page of `count`.
#[inline]
pub(crate) fn get(page: &[u8], count: usize, value_bytes: usize, index: usize) -> Option<u64> {
    Some(Run::new(page, count, value_bytes, index / RUN)?.get(index % RUN))
}

/// Appends all `count` numbers.
#[inline(always)]
pub(crate) fn decode<T: Unsigned>(
    page: &[u8],
    count: usize,
    bytes: usize,
    out: &mut Vec<T>,
) -> Option<()> {
    for first in (0..count).step_by(RUN) {
        let run = Run::new(page, count, bytes, first / RUN).filter(|run| run.fits(bytes))?;
        let mut values = [T::default(); RUN];
        for (group, eight) in values.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let word = word_at(run.offsets, group * run.width);
            *eight = if run.width <= 8 {
                let offset = |at: usize| word >> (at * run.width) & ((1 << run.width) - 1);
                std::array::from_fn(|at| T::truncated(run.min.wrapping_add(offset(at))))
            } else {
                std::array::from_fn(|at| T::truncated(run.get(8 * group + at)))
            };
        }
        out.extend_from_slice(&values[..RUN.min(count - first)]);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::cases::Cases;

    #[test]
    fn a_number_past_its_width_is_malformed() {
        // One run of one bit each, in which the first offset is 1.
        let decoded = |min: u8| {
            let mut numbers = Vec::<u64>::new();
            decode(&[1, min, 1, 0, 0, 0, 0, 0, 0, 0], 2, 1, &mut numbers).map(|()| numbers)
        };
        assert_eq!([decoded(254), decoded(255)], [Some(vec![255, 254]), None]);
    }

    #[test]
    fn numbers_of_every_width_come_back() {
        let mut cases = Cases::new();
        for bits in 0..=64u32 {
            let bytes = bits.div_ceil(8).next_power_of_two() as usize;
            cases.check(4, vec(0..=u64::MAX.unbounded_shr(64 - bits), 1..300), |values| {
                let mut page = Vec::new();
                let mut decoded = Vec::<u64>::new();
                let count = values.len();
                encode(&values, bytes, &mut page);
                decode(&page, count, bytes, &mut decoded).unwrap();
                assert_eq!(decoded, values);
                assert!((0..count).all(|at| get(&page, count, bytes, at) == Some(values[at])));
            });
        }
    }
}

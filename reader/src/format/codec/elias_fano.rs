//! Outcome pages: the offsets of the P-positions, in Elias-Fano form or as a bitmap.
//!
//! An offset splits into low bits, stored plainly, and a bucket. The upper bits hold, for each
//! bucket in turn, a one for each of its offsets and then a zero.

use bitvec::prelude::{BitSlice, Lsb0};

use crate::format::word_at;

/// Where the parts of a page of `count` offsets lie, in bits from its start.
#[derive(Clone, Copy)]
struct PageLayout {
    count: usize,
    /// The low bits of each offset, and where those of the first start.
    low_bits: usize,
    lows: usize,
    /// The length of the page.
    bytes: usize,
}

/// The upper bits start after the 16-bit count.
const UPPER: usize = 16;

impl PageLayout {
    #[inline(always)]
    fn new(count: usize, page_bits: u32) -> Self {
        let low_bits = page_bits.saturating_sub(count.next_power_of_two().ilog2()) as usize;
        let lows = UPPER + count + (1 << page_bits >> low_bits);
        Self { count, low_bits, lows, bytes: (lows + count * low_bits).div_ceil(8) }
    }

    #[inline(always)]
    fn of(page: &[u8], page_bits: u32) -> Option<Self> {
        let layout = Self::new(u16::from_le_bytes(*page.first_chunk()?).into(), page_bits);
        (layout.bytes == page.len()).then_some(layout)
    }

    #[inline(always)]
    fn low(self, page: &[u8], index: usize) -> usize {
        let at = self.lows + index * self.low_bits;
        (word_at(page, at / 8) >> (at % 8)) as usize & ((1 << self.low_bits) - 1)
    }
}

#[inline(always)]
fn bitmap_bytes(page_bits: u32) -> usize {
    1 << page_bits >> 3
}

#[inline(always)]
pub(crate) fn encode(offsets: &[u32], page_bits: u32, out: &mut Vec<u8>) {
    if offsets.is_empty() {
        return;
    }
    let start = out.len();
    let layout = PageLayout::new(offsets.len(), page_bits);
    if layout.bytes >= bitmap_bytes(page_bits) || layout.count > u16::MAX.into() {
        out.resize(start + bitmap_bytes(page_bits), 0);
        let bitmap = BitSlice::<u8, Lsb0>::from_slice_mut(&mut out[start..]);
        offsets.iter().for_each(|&offset| bitmap.set(offset as usize, true));
        return;
    }
    // Both parts are built in a word that is stored whole after each offset, so that no branch
    // depends on where a word ends. The eight spare bytes take what is stored past the end.
    out.resize(start + layout.bytes + 8, 0);
    let page = &mut out[start..];
    let mut at = 0;
    let mut word = layout.count as u64;
    page[..8].copy_from_slice(&word.to_le_bytes());
    for (index, &offset) in offsets.iter().enumerate() {
        let bit = UPPER + index + (offset as usize >> layout.low_bits);
        word = std::hint::select_unpredictable(bit / 64 == at, word, 0) | 1 << (bit % 64);
        at = bit / 64;
        page[8 * at..][..8].copy_from_slice(&word.to_le_bytes());
    }
    let mut at = layout.lows / 8;
    let mut held = layout.lows % 8;
    let mut word = u64::from(page[at]);
    let mut put = |bits: u64, count: usize| {
        word |= bits << held;
        page[at..][..8].copy_from_slice(&word.to_le_bytes());
        held += count;
        at += held / 8;
        word >>= held & !7;
        held %= 8;
    };
    let low = |offset: u32| u64::from(offset & ((1 << layout.low_bits) - 1));
    let (pairs, odd) = offsets.as_chunks();
    for &[first, second] in pairs {
        put(low(first) | low(second) << layout.low_bits, 2 * layout.low_bits);
    }
    odd.iter().for_each(|&last| put(low(last), layout.low_bits));
    out.truncate(start + layout.bytes);
}

/// Whether the page holds `offset`.
#[inline]
pub(crate) fn contains(page: &[u8], page_bits: u32, offset: usize) -> Option<bool> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "bmi2,popcnt")]
        fn with_bit_instructions(page: &[u8], page_bits: u32, offset: usize) -> Option<bool> {
            let select = |word, n| std::arch::x86_64::_pdep_u64(1u64 << n, word).trailing_zeros();
            search(page, page_bits, offset, select)
        }
        // SAFETY: this processor has just been seen to have both features.
        return unsafe { with_bit_instructions(page, page_bits, offset) };
    }
    search(page, page_bits, offset, select)
}

/// The place of set bit number `n`, from 0.
fn select(word: u64, n: u32) -> u32 {
    (0..n).fold(word, |word, _| word & (word - 1)).trailing_zeros()
}

#[inline(always)]
fn search(
    page: &[u8],
    page_bits: u32,
    offset: usize,
    select: impl Fn(u64, u32) -> u32,
) -> Option<bool> {
    if page.is_empty() {
        return Some(false);
    }
    if page.len() == bitmap_bytes(page_bits) {
        return Some(page[offset / 8] >> (offset % 8) & 1 == 1);
    }
    let layout = PageLayout::of(page, page_bits)?;
    let bucket = offset >> layout.low_bits;
    let low = offset & ((1 << layout.low_bits) - 1);

    // Find the zero that ends the bucket. Past the page there are only zeros, so this stops.
    let mut at = UPPER / 8;
    let mut skip = bucket as u32;
    let zeros = loop {
        let zeros = !word_at(page, at);
        match skip.checked_sub(zeros.count_ones()) {
            Some(left) => (at, skip) = (at + 8, left),
            None => break zeros,
        }
    };
    let mut bit = at * 8 + select(zeros, skip) as usize;
    if bit >= layout.lows {
        return None;
    }
    // Each set bit just before that zero is an offset in the bucket. Going back, they fall.
    while bit > UPPER && page[(bit - 1) / 8] >> ((bit - 1) % 8) & 1 == 1 {
        bit -= 1;
        let found = layout.low(page, bit - UPPER - bucket);
        if found <= low {
            return Some(found == low);
        }
    }
    Some(false)
}

/// Appends the page's offsets, each plus `first`, and checks that they rise.
pub(crate) fn decode(page: &[u8], page_bits: u32, first: u64, out: &mut Vec<u64>) -> Option<()> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_bit_instructions(
            page: &[u8],
            bits: u32,
            first: u64,
            out: &mut Vec<u64>,
        ) -> Option<()> {
            decode_inlined(page, bits, first, out)
        }
        // SAFETY: this processor has just been seen to have all four features.
        return unsafe { with_bit_instructions(page, page_bits, first, out) };
    }
    decode_inlined(page, page_bits, first, out)
}

/// [`decode`], with whatever instructions its caller is compiled for.
#[inline(always)]
fn decode_inlined(page: &[u8], page_bits: u32, first: u64, out: &mut Vec<u64>) -> Option<()> {
    if page.is_empty() || page.len() == bitmap_bytes(page_bits) {
        let bitmap = BitSlice::<u8, Lsb0>::from_slice(page);
        out.extend(bitmap.iter_ones().map(|offset| first + offset as u64));
        return Some(());
    }
    let start = out.len();
    let layout = PageLayout::of(page, page_bits)?;

    // First the place of each one among the upper bits. They are taken eight at a time, needed or
    // not, as a branch for each would cost more than the waste.
    out.resize(start + layout.count + 8, 0);
    let ranks = &mut out[start..];
    let mut found = 0;
    for at in (UPPER..layout.lows).step_by(64) {
        let mut ones = word_at(page, at / 8) & u64::MAX >> (at + 64).saturating_sub(layout.lows);
        let end = found + ones.count_ones() as usize;
        for index in (found..end).step_by(8) {
            for rank in ranks.get_mut(index..index + 8)? {
                *rank = (at - UPPER) as u64 + u64::from(ones.trailing_zeros());
                ones &= ones.wrapping_sub(1);
            }
        }
        found = end;
    }
    out.truncate(start + layout.count);
    (found == layout.count).then_some(())?;

    // A one's bucket is the number of zeros before it.
    let ranks = &mut out[start..];
    let join =
        |one: u64, index: usize, low: u64| first + ((one - index as u64) << layout.low_bits | low);
    // One word of 57 bits or more has the low bits of four offsets, unless they are very sparse.
    let in_fours = if layout.low_bits <= 14 { layout.count / 4 * 4 } else { 0 };
    let shifts = [0, 1, 2, 3].map(|at| at * layout.low_bits);
    let mask = (1 << layout.low_bits) - 1;
    for (index, four) in (0..).step_by(4).zip(ranks[..in_fours].as_chunks_mut::<4>().0) {
        let bit = layout.lows + index * layout.low_bits;
        let lows = word_at(page, bit / 8) >> (bit % 8);
        *four = std::array::from_fn(|at| join(four[at], index + at, lows >> shifts[at] & mask));
    }
    for (index, rank) in ranks.iter_mut().enumerate().skip(in_fours) {
        *rank = join(*rank, index, layout.low(page, index) as u64);
    }
    let inside = ranks.last().is_none_or(|last| last - first < 1 << page_bits);
    let pairs = ranks.iter().zip(ranks.iter().skip(1));
    (inside && pairs.fold(true, |rising, (a, b)| rising & (a < b))).then_some(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::cases::Cases;

    #[test]
    fn pages_of_every_density_give_back_their_offsets() {
        let mut cases = Cases::new();
        let small = (6..13).flat_map(|bits| (0..bits + 2).map(move |gap| (bits, 1u32 << gap, 5)));
        let large = [30, 40_000, 120_000].map(|widest_gap| (20, widest_gap, 2));
        for (page_bits, widest_gap, count) in small.chain(large) {
            // Twice as many gaps as fill the page on average, so that most pages are filled.
            let most = (4usize << page_bits) / (widest_gap as usize + 1);
            cases.check(count, vec(1..=widest_gap, most / 3..=most), |gaps: Vec<u32>| {
                let ends = gaps.iter().scan(0, |end, gap| {
                    *end += gap;
                    Some(*end - 1)
                });
                let offsets: Vec<u32> = ends.take_while(|&at| at < 1 << page_bits).collect();
                check_page(&offsets, page_bits);
            });
        }
    }

    fn check_page(offsets: &[u32], page_bits: u32) {
        let mut page = Vec::new();
        let mut ranks = Vec::new();
        let mut inlined = Vec::new();
        encode(offsets, page_bits, &mut page);
        assert!(page.len() <= bitmap_bytes(page_bits));
        decode(&page, page_bits, 0, &mut ranks).unwrap();
        decode_inlined(&page, page_bits, 0, &mut inlined).unwrap();
        assert_eq!(inlined, ranks);
        assert!(ranks.iter().map(|&rank| rank as u32).eq(offsets.iter().copied()));
        for offset in 0..1 << page_bits {
            let expected = Some(offsets.binary_search(&(offset as u32)).is_ok());
            assert_eq!(contains(&page, page_bits, offset), expected);
            assert_eq!(search(&page, page_bits, offset, select), expected);
        }
    }
}

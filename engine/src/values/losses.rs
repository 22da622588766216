//! Lists of P-positions, at a little over two bytes each.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use chomptb_reader::raw::prefetch;

/// The length of a **segment**, whose offsets share their high bits.
/// An offset can pass a 32-bit `usize`, as in a browser.
const SEGMENT: u64 = 1 << 16;

/// The spare entries that [`LossCursor::visit_until`] needs at each end of a buffer.
pub const MARGIN: usize = SEGMENT as usize;

/// The offsets of a run's P-positions, as they are found.
#[derive(Clone, Default)]
pub struct LossList {
    ends: Vec<u32>,
    lows: Vec<u16>,
}

impl LossList {
    /// Adds an offset above all before it.
    #[inline(always)]
    pub fn push(&mut self, offset: u64) {
        self.start_segment_of(offset);
        self.push_in_segment(offset);
    }

    /// As [`push`](Self::push), for an offset in the segment that was last started.
    #[inline(always)]
    pub fn push_in_segment(&mut self, offset: u64) {
        self.lows.push(offset as u16);
    }

    /// Adds rising numbers, each less `first`.
    #[inline(always)]
    pub fn extend(&mut self, mut numbers: &[u64], first: u64) {
        while let Some(&lowest) = numbers.first() {
            self.start_segment_of(lowest - first);
            let end = first + (self.ends.len() as u64 + 1) * SEGMENT;
            let (segment, rest) = numbers.split_at(numbers.partition_point(|&n| n < end));
            self.lows.extend(segment.iter().map(|number| (number - first) as u16));
            numbers = rest;
        }
    }

    /// Ends the segments before that of `offset`.
    #[inline(always)]
    pub fn start_segment_of(&mut self, offset: u64) {
        while (self.ends.len() as u64) < offset / SEGMENT {
            self.ends.push(self.lows.len() as u32);
        }
    }

    /// Empties the list into the words that [`Losses`] reads, for a run of `size` places. They are
    /// one allocation, so that a pull waits for memory once.
    pub(super) fn take(&mut self, size: u64) -> Box<[u32]> {
        let segments = size.div_ceil(SEGMENT) as usize;
        self.ends.resize(segments, self.lows.len() as u32);
        let mut words = Vec::with_capacity(segments + self.lows.len().div_ceil(2));
        words.append(&mut self.ends);
        words.resize(segments + self.lows.len().div_ceil(2), 0);
        cast_slice_mut(&mut words[segments..])[..self.lows.len()].copy_from_slice(&self.lows);
        self.lows.clear();
        words.into()
    }
}

/// A run's P-positions: the low 16 bits of each offset, and where each segment ends among those.
#[derive(Clone, Copy)]
pub struct Losses<'a> {
    ends: &'a [u32],
    lows: &'a [u16],
}

impl<'a> Losses<'a> {
    #[inline(always)]
    pub(super) fn new(words: &'a [u32], size: u64) -> Self {
        let (ends, lows) = words.split_at(size.div_ceil(SEGMENT) as usize);
        Self { ends, lows: cast_slice(lows) }
    }

    /// The place among the lows where a segment starts.
    #[inline(always)]
    fn start(&self, segment: usize) -> usize {
        segment.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// A walk through the P-positions from `offset` on.
    #[inline(always)]
    pub fn cursor_at(self, offset: u64) -> LossCursor<'a> {
        let segment = (offset / SEGMENT) as usize;
        let mut at = self.start(segment);
        if offset as u16 > 0 {
            let lows = &self.lows[at..self.ends[segment] as usize];
            at += lows.partition_point(|&low| low < offset as u16);
        }
        LossCursor { losses: self, from: offset, segment, at }
    }

    /// Visits the P-positions among `offsets` in order, a segment at a time: its first offset, and
    /// what to add to that for each.
    #[inline(always)]
    pub fn for_each_segment(self, offsets: Range<u64>, mut visit: impl FnMut(u64, &[u16])) {
        let segments = offsets.start / SEGMENT..offsets.end.div_ceil(SEGMENT);
        for segment in segments.map(|segment| segment as usize) {
            let base = segment as u64 * SEGMENT;
            let lows = &self.lows[self.start(segment)..self.ends[segment] as usize];
            let before = |offset: u64| match offset.saturating_sub(base) {
                0 => 0,
                low @ ..=0xffff => lows.partition_point(|&own| own < low as u16),
                _ => lows.len(),
            };
            visit(base, &lows[before(offsets.start)..before(offsets.end)]);
        }
    }

    /// Visits the P-positions among `offsets`, in order.
    #[inline(always)]
    pub fn for_each(self, offsets: Range<u64>, mut visit: impl FnMut(u64)) {
        self.for_each_segment(offsets, |base, lows| {
            lows.iter().for_each(|&low| visit(base + u64::from(low)));
        });
    }

    /// Whether this offset is a P-position's.
    #[inline]
    pub fn contains(self, offset: u64) -> bool {
        let segment = (offset / SEGMENT) as usize;
        let lows = &self.lows[self.start(segment)..self.ends[segment] as usize];
        lows.binary_search(&(offset as u16)).is_ok()
    }
}

/// A place among a run's P-positions.
pub struct LossCursor<'a> {
    losses: Losses<'a>,
    from: u64,
    segment: usize,
    at: usize,
}

impl LossCursor<'_> {
    /// Starts fetching what comes next.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..5).for_each(|line| prefetch(cast_slice(self.losses.lows), 2 * self.at + 64 * line));
    }

    /// Visits the entry of each P-position before `end`, both counted from where the walk began.
    /// Unless that `is_final`, it may leave a few to a later call, which saves a loop of odd length.
    ///
    /// The entries of `padded` start at [`MARGIN`], and there are as many more past `end`. So any
    /// 16 bits are within bounds from a segment's start, and need no check.
    #[inline(always)]
    pub fn visit_until<T>(
        &mut self,
        end: usize,
        is_final: bool,
        padded: &mut [T],
        mut visit: impl FnMut(&mut T),
    ) {
        let end = self.from + end as u64;
        while self.segment as u64 * SEGMENT < end {
            let first = self.segment as u64 * SEGMENT;
            let start = (first + SEGMENT - self.from) as usize;
            let cells = padded[start..].first_chunk_mut::<MARGIN>().expect("it is padded");
            let is_wanted = |low: u16| u64::from(low) < end - first;
            let last = self.losses.ends[self.segment] as usize;
            let mut lows = &self.losses.lows[self.at..last];
            // Reading eight before visiting any keeps the loads from waiting on the visits' stores.
            while let Some((&eight, rest)) = lows.split_first_chunk::<8>()
                && is_wanted(eight[7])
            {
                eight.into_iter().for_each(|low| visit(&mut cells[usize::from(low)]));
                lows = rest;
            }
            if !is_final && !is_wanted(u16::MAX) {
                self.at = last - lows.len();
                return;
            }
            let rest = lows.iter().take_while(|&&low| is_wanted(low));
            rest.for_each(|&low| visit(&mut cells[usize::from(low)]));
            self.at = last;
            self.segment += 1;
        }
    }
}

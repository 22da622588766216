//! The payloads of records, in the coding that is quickest to pull from.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use chomptb_reader::Kind;
use chomptb_reader::internal::prefetch;

/// The bytes of a record before its payload.
pub(super) const HEAD: usize = 16;
/// The ranks whose P-positions share their high bits.
pub(crate) const SEGMENT: usize = 1 << 16;
/// The numbers that may be read past a record's last, so that vector loops need no ending.
pub(crate) const SLACK: usize = 32;

/// A record being made. It keeps its buffer from one to the next.
#[derive(Default)]
pub(crate) struct Draft {
    bytes: Vec<u8>,
}

impl Draft {
    fn start<T: Pod>(&mut self, fields: &[T]) {
        self.bytes.clear();
        self.bytes.resize(HEAD, 0);
        self.bytes.extend_from_slice(cast_slice(fields));
    }

    /// The record of a slot of `size` ranks with these P-positions. It empties the list.
    pub fn losses(&mut self, list: &mut LossList, size: u64) -> &mut Self {
        list.ends.resize(size.div_ceil(SEGMENT as u64) as usize, list.lows.len() as u32);
        self.start(&list.ends);
        self.bytes.extend_from_slice(cast_slice(&list.lows));
        list.ends.clear();
        list.lows.clear();
        self
    }

    /// The record of a slot with these Grundy values or lengths.
    #[inline(always)]
    pub fn values(&mut self, kind: Kind, values: &[u16]) -> &mut Self {
        let max = values.iter().copied().fold(0, u16::max);
        let telling = if kind == Kind::Length { 1 } else { u16::MAX };
        let count = |run: &[u16]| run.iter().map(|v| u16::from(v & telling == 0)).sum::<u16>();
        let p_positions = values.chunks(1 << 15).map(|run| i64::from(count(run))).sum();
        let width = if max > 255 { 2 } else { 1 };
        self.start(&[width, 0, max.into(), p_positions]);
        if width == 1 {
            self.bytes.extend(values.iter().map(|&value| value as u8));
        } else {
            self.bytes.extend_from_slice(cast_slice(values));
        }
        self.bytes.extend([0; 2 * SLACK]);
        self
    }

    /// The record of a slot with these scores.
    pub fn scores(&mut self, scores: &[i64]) -> &mut Self {
        let (min, max) = scores.iter().fold((0, 0), |(min, max), &s| (s.min(min), s.max(max)));
        self.start(&[8, min, max, 0]);
        self.bytes.extend_from_slice(cast_slice(scores));
        self
    }

    /// The whole record, with room for its head.
    pub(super) fn padded(&mut self) -> &mut [u8] {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        &mut self.bytes
    }
}

/// A slot's P-positions, as they are found.
#[derive(Clone, Default)]
pub(crate) struct LossList {
    ends: Vec<u32>,
    lows: Vec<u16>,
}

impl LossList {
    /// Adds an offset above all before it.
    #[inline(always)]
    pub fn push(&mut self, offset: u64) {
        while (self.ends.len() as u64) < offset / SEGMENT as u64 {
            self.ends.push(self.lows.len() as u32);
        }
        self.lows.push(offset as u16);
    }
}

/// An outcome record: where each segment's P-positions end, and the low 16 bits of their offsets.
#[derive(Clone, Copy)]
pub(crate) struct Losses<'a> {
    ends: &'a [u32],
    lows: &'a [u16],
}

impl<'a> Losses<'a> {
    #[inline]
    pub(super) fn new(payload: &'a [u8], size: u64) -> Self {
        let (ends, lows) = payload.split_at(4 * size.div_ceil(SEGMENT as u64) as usize);
        Self { ends: cast_slice(ends), lows: cast_slice(lows) }
    }

    pub fn count(&self) -> u64 {
        self.ends.last().map_or(0, |&end| end.into())
    }

    /// The place among the lows where a segment starts.
    #[inline(always)]
    fn start(&self, segment: usize) -> usize {
        segment.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    /// A walk through the P-positions from `offset` on.
    #[inline(always)]
    pub fn walk(self, offset: u64) -> Walk<'a> {
        let segment = (offset / SEGMENT as u64) as usize;
        let mut at = self.start(segment);
        if offset as u16 > 0 {
            let lows = &self.lows[at..self.ends[segment] as usize];
            at += lows.partition_point(|&low| low < offset as u16);
        }
        Walk { losses: self, from: offset as usize, segment, at }
    }

    /// Visits the P-positions among `offsets`, in order.
    #[inline(always)]
    pub fn for_each(&self, offsets: Range<u64>, mut visit: impl FnMut(u64)) {
        let first = (offsets.start / SEGMENT as u64) as usize;
        let mut start = self.start(first);
        if offsets.start as u16 > 0 {
            let lows = &self.lows[start..self.ends[first] as usize];
            start += lows.partition_point(|&low| low < offsets.start as u16);
        }
        for segment in first..offsets.end.div_ceil(SEGMENT as u64) as usize {
            let (base, end) = ((segment * SEGMENT) as u64, self.ends[segment] as usize);
            let mut lows = &self.lows[start..end];
            // Reading eight before visiting any keeps the loads from waiting on the visits' stores.
            while let Some((&eight, rest)) = lows.split_first_chunk::<8>()
                && base + u64::from(eight[7]) < offsets.end
            {
                eight.into_iter().for_each(|low| visit(base + u64::from(low)));
                lows = rest;
            }
            for &low in lows {
                if base + u64::from(low) >= offsets.end {
                    return;
                }
                visit(base + u64::from(low));
            }
            start = end;
        }
    }
}

/// A place among a record's P-positions.
pub(crate) struct Walk<'a> {
    losses: Losses<'a>,
    from: usize,
    segment: usize,
    at: usize,
}

impl Walk<'_> {
    /// Starts fetching what comes next.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..5).for_each(|line| prefetch(cast_slice(self.losses.lows), 2 * self.at + 64 * line));
    }

    /// Goes on as far as `cells` reach, whose first stands for the offset that the walk began at,
    /// and visits those that stand for P-positions.
    #[inline(always)]
    pub fn through<T>(&mut self, cells: &mut [T], mut visit: impl FnMut(&mut T)) {
        while self.segment * SEGMENT < self.from + cells.len() {
            let shift = (self.segment * SEGMENT).wrapping_sub(self.from);
            let (cell, end) = (
                |low: u16| shift.wrapping_add(low.into()),
                self.losses.ends[self.segment] as usize,
            );
            let mut lows = &self.losses.lows[self.at..end];
            // Reading eight before visiting any keeps the loads from waiting on the visits' stores.
            while let Some((&eight, rest)) = lows.split_first_chunk::<8>()
                && cell(eight[7]) < cells.len()
            {
                eight.into_iter().for_each(|low| visit(&mut cells[cell(low)]));
                lows = rest;
            }
            self.at = end - lows.len();
            for &low in lows {
                let Some(cell) = cells.get_mut(cell(low)) else { return };
                visit(cell);
                self.at += 1;
            }
            self.segment += 1;
        }
    }
}

/// A record of any other kind: the numbers' width and totals, and then the numbers.
#[derive(Clone, Copy)]
pub(crate) struct Numbers<'a> {
    pub min: i64,
    pub max: i64,
    pub p_positions: u64,
    pub run: Run<'a>,
}

/// A record's numbers, and perhaps slack.
#[derive(Clone, Copy)]
pub(crate) enum Run<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u16]),
    Scores(&'a [i64]),
}

impl<'a> Numbers<'a> {
    #[inline]
    pub(super) fn new(payload: &'a [u8]) -> Self {
        let (fields, bytes) = payload.split_at(32);
        let fields: &[i64] = cast_slice(fields);
        let run = match fields[0] {
            1 => Run::Narrow(bytes),
            2 => Run::Wide(cast_slice(bytes)),
            _ => Run::Scores(cast_slice(bytes)),
        };
        Self { min: fields[1], max: fields[2], p_positions: fields[3] as u64, run }
    }

    #[inline]
    pub fn get(&self, offset: u64) -> i64 {
        match self.run {
            Run::Narrow(values) => values[offset as usize].into(),
            Run::Wide(values) => values[offset as usize].into(),
            Run::Scores(values) => values[offset as usize],
        }
    }

    /// Appends the numbers at `offsets`.
    #[inline(always)]
    pub fn read(&self, offsets: Range<u64>, out: &mut Vec<i64>) {
        let offsets = offsets.start as usize..offsets.end as usize;
        match self.run {
            Run::Narrow(values) => out.extend(values[offsets].iter().map(|&v| i64::from(v))),
            Run::Wide(values) => out.extend(values[offsets].iter().map(|&v| i64::from(v))),
            Run::Scores(values) => out.extend_from_slice(&values[offsets]),
        }
    }
}

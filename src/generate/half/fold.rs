//! Picking a half table's diagrams out of a square's.
//!
//! The diagrams of one part of the half index keep their order in the square, with others between
//! them. Low down in a diagram, the pattern of which are kept repeats, and is worked out once.

use std::ops::Range;
use std::sync::OnceLock;

use chomptb_reader::Kind;
use chomptb_reader::raw::{Index, Part, Ranker, next_diagram};

use chomptb_engine::{LossList, Run, RunData};

/// The most ranks that one pattern spans, so that an offset in it fits 16 bits.
const SPAN: u64 = (1 << 16) - 1;

/// Some tails of a part: they start `k` rows from the box's last, have `rows` rows, and lie to the
/// right of a frame of `depth` hooks.
#[derive(Clone, Copy)]
struct Tails {
    k: usize,
    rows: usize,
    depth: usize,
}

/// How the first few of some tails lie among the square's ranks.
struct TailRanks {
    /// The longest row among them.
    bound: usize,
    /// Each one's rank, less that of the empty tail.
    offsets: Vec<u16>,
    /// For outcomes, the way back: at each offset, one more than its tail's number, or else 0.
    numbers: Vec<u16>,
}

pub(super) struct HalfSelector {
    index: Index,
    kind: Kind,
    ranker: Ranker,
    /// A slot for every value of [`Tails`], which is filled when it is first needed.
    patterns: Vec<OnceLock<Box<TailRanks>>>,
}

/// The values of one part that have been picked from one run so far.
struct Picked<'a> {
    run: &'a Run,
    places: Range<u64>,
    losses: LossList,
    counts: Vec<u16>,
}

impl HalfSelector {
    /// `ranker` is the solved box's.
    pub fn new(index: Index, kind: Kind, ranker: Ranker) -> Self {
        let patterns = std::iter::repeat_with(OnceLock::new).take((ranker.rows() + 1).pow(3));
        Self { index, kind, patterns: patterns.collect(), ranker }
    }

    /// The runs, by place, of those diagrams of a run that lie in the square and are kept.
    pub fn fold(&self, run: &Run) -> Vec<Run> {
        let mut folded = Vec::new();
        self.frame(run, &mut vec![0; self.ranker.rows()], 0, self.ranker.rows(), &mut folded);
        folded
    }

    /// Visits the parts within a frame of `depth` hooks, whose first row has at most `widest` cells.
    fn frame(&self, run: &Run, frame: &mut [u32], depth: usize, widest: usize, out: &mut Vec<Run>) {
        let ranker = &self.ranker;
        self.part(run, frame, out);
        for width in 1..=widest {
            let k = ranker.rows() - depth;
            let len = depth + width;
            let first = ranker.rank(frame[..depth].iter().copied()) + ranker.step(k, len);
            if first >= run.places.end || first + ranker.size(k - 1, len) <= run.places.start {
                continue;
            }
            frame[depth] += width as u32;
            // A single cell is not wide. It is the smallest hook, and comes up as a frame.
            if width > 1 {
                self.part(run, frame, out);
            }
            if !self.index.is_wide_only() {
                frame[depth + 1..len].iter_mut().for_each(|len| *len += 1);
                self.frame(run, frame, depth + 1, width - 1, out);
                frame[depth + 1..len].iter_mut().for_each(|len| *len -= 1);
            }
            frame[depth] -= width as u32;
        }
    }

    /// Picks what the run has of the part whose first diagram this is.
    fn part(&self, run: &Run, first: &[u32], out: &mut Vec<Run>) {
        let place = self.index.locate(first).and_then(|location| location.place());
        let part: Part =
            place.and_then(|at| self.index.parts(at..at + 1).next()).expect("it is kept");
        let k = self.ranker.rows().saturating_sub(part.depth() + 1);
        let tails = Tails { k, rows: part.tail_rows as usize, depth: part.depth() };
        let mut picked =
            Picked { run, places: 0..0, losses: LossList::default(), counts: Vec::new() };
        let rank = self.ranker.rank(first.iter().copied());
        self.pick(tails, part.width as usize, rank, part.places.start, &mut picked);
        if !picked.places.is_empty() {
            out.push(match self.kind.is_count() {
                true => Run::of_counts(picked.places.start, &picked.counts),
                false => Run::of_losses(picked.places, &mut picked.losses),
            });
        }
    }

    /// Picks the tails with this bound, of which the empty one has this rank and place.
    fn pick(&self, tails: Tails, bound: usize, rank: u64, place: u64, picked: &mut Picked) {
        let Tails { k, rows, depth } = tails;
        let ranker = &self.ranker;
        let side = ranker.rows() + 1;
        let slot = &self.patterns[(k * side + rows) * side + depth];
        let pattern = slot.get_or_init(|| Box::new(self.pattern(tails)));
        let ranks = picked.run.places.clone();
        let count = ranker.size(rows, bound.min(pattern.bound)) as usize;
        picked.take(pattern, count, rank, place);
        for len in (pattern.bound + 1..=bound).filter(|_| rows > 0) {
            let rank = rank + ranker.step(k, depth + len) - ranker.step(k, depth);
            if rank < ranks.end && rank + ranker.size(k - 1, depth + len) > ranks.start {
                let below = Tails { k: k - 1, rows: rows - 1, depth };
                self.pick(below, len, rank, place + ranker.step(rows, len), picked);
            }
        }
    }

    fn pattern(&self, Tails { k, rows, depth }: Tails) -> TailRanks {
        let ranker = &self.ranker;
        let fits = |bound: &usize| rows > 0 && ranker.size(k, depth + bound) <= SPAN;
        let bound = (1..=ranker.rows() - depth).take_while(fits).count();
        let mut tail = vec![0; rows.max(1)];
        let mut offsets = Vec::new();
        for _ in 0..ranker.size(rows, bound) {
            let adds = |(row, &len): (usize, &u32)| {
                ranker.step(k - row, depth + len as usize) - ranker.step(k - row, depth)
            };
            offsets.push(tail[..rows].iter().enumerate().map(adds).sum::<u64>() as u16);
            next_diagram(&mut tail);
        }
        let mut numbers = Vec::new();
        if self.kind == Kind::Outcome {
            numbers.resize(usize::from(offsets[offsets.len() - 1]) + 1, 0);
            for (number, &at) in (1..=u16::MAX).zip(&offsets) {
                numbers[usize::from(at)] = number;
            }
        }
        TailRanks { bound, offsets, numbers }
    }
}

impl Picked<'_> {
    /// Takes those of a pattern's first `count` tails that the run has.
    fn take(&mut self, pattern: &TailRanks, count: usize, rank: u64, place: u64) {
        let Range { start, end } = self.run.places;
        let before =
            |edge: u64| pattern.offsets[..count].partition_point(|&at| rank + u64::from(at) < edge);
        let is_inside = start <= rank && rank + u64::from(pattern.offsets[count - 1]) < end;
        let kept = if is_inside { 0..count } else { before(start)..before(end) };
        if kept.is_empty() {
            return;
        }
        let first =
            if self.places.is_empty() { place + kept.start as u64 } else { self.places.start };
        self.places = first..place + kept.end as u64;
        // The pattern may start before the run, though none of the kept tails does.
        let shift = rank.wrapping_sub(start);
        let offsets = &pattern.offsets[kept];
        let in_run = |&offset: &u16| shift.wrapping_add(offset.into());
        match &self.run.data {
            RunData::Narrow(counts, _) => {
                self.counts.extend(offsets.iter().map(|at| u16::from(counts[in_run(at) as usize])));
            }
            RunData::Wide(counts, _) => {
                self.counts.extend(offsets.iter().map(|at| counts[in_run(at) as usize]));
            }
            RunData::Scores(_) => unreachable!("weighted rules have no half tables"),
            RunData::Losses(_) => {
                let span = in_run(&offsets[0])..in_run(&offsets[offsets.len() - 1]) + 1;
                self.run.losses().for_each(span, |at| {
                    let number = u64::from(pattern.numbers[at.wrapping_sub(shift) as usize]);
                    if number > 0 {
                        self.losses.push(place + number - 1 - first);
                    }
                });
            }
        }
    }
}

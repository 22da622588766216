//! Turning rising places into rows.

use std::ops::Range;
use std::sync::OnceLock;

use super::bounds::Bounds;
use crate::index::{Index, Numbering, Part, Ranker, next_diagram};

/// The most rows of a small tail.
const TAIL_ROWS: usize = 24;

/// Gives the diagrams at rising places of an index. In a box, and in each [`Part`] of half a box,
/// it redoes only the rows that changed.
#[derive(Clone)]
pub(super) struct Rows {
    /// The rows of the diagram at `place`, and in a box then `TAIL_ROWS` spare numbers.
    lens: Vec<u32>,
    place: u64,
    pub height: usize,
    /// The places of the part, or of the whole index.
    pub places: Range<u64>,
    /// The rows that vary among those places.
    pub free: Range<usize>,
    /// The cells at the start of each free row that belong to the part's frame.
    indent: u32,
    /// For each free row as far as `head`: the places that share the rows above it.
    sharing: Vec<Range<u64>>,
    /// The rows above those that were copied from a small tail.
    head: usize,
}

impl Rows {
    pub fn new(height: usize, places: Range<u64>) -> Self {
        Self {
            lens: vec![0; height + TAIL_ROWS],
            place: 0,
            height,
            places,
            free: 0..height,
            indent: 0,
            sharing: vec![0..u64::MAX; height + 1],
            head: 0,
        }
    }

    /// Starts again, at the first diagram of a part.
    pub fn enter(&mut self, part: &Part) {
        part.first_diagram(&mut self.lens[..self.height]);
        self.place = part.places.start;
        self.places = part.places.clone();
        self.head = (part.depth() + 1).min(self.height);
        self.free = self.head..self.head + part.tail_rows as usize;
        self.indent = part.depth() as u32;
        self.sharing[self.head] = self.place..u64::MAX;
    }

    /// The diagram at one of [`Rows::places`], padded with zeros to the height.
    #[inline]
    pub fn at(&mut self, index: &Index, place: u64) -> &[u32] {
        if place != self.place {
            self.place = place;
            if let Some(ranker) = box_ranker(index) {
                self.redo_changed_rows(ranker);
            } else {
                index.diagram(place, &mut self.lens);
                self.lens.resize(self.height, 0);
            }
        }
        &self.lens[..self.height]
    }

    /// The next place that can be within some bounds, given that the last diagram is not.
    #[inline]
    pub fn skip(&self, index: &Index, bounds: &Bounds, scratch: &mut Vec<u32>) -> u64 {
        let Some(ranker) = box_ranker(index) else { return self.place + 1 };
        self.lens[..self.height].clone_into(scratch);
        if !bounds.skip(scratch, self.free.clone()) {
            return self.places.end;
        }
        let step = |row: usize| {
            ranker.step(self.free.end - row, scratch[row].saturating_sub(self.indent) as usize)
        };
        self.places.start + self.free.clone().map(step).sum::<u64>()
    }

    #[inline]
    fn redo_changed_rows(&mut self, ranker: &Ranker) {
        let Self { place, indent, free: Range { end, .. }, .. } = *self;
        let changed = self.sharing[..=self.head].iter().rposition(|places| place < places.end);
        let changed = changed.unwrap_or(0);
        let mut first = self.sharing[changed].start;
        for row in changed..end {
            self.head = row;
            if row + 1 == end {
                self.lens[row] = (place - first) as u32 + indent;
                break;
            }
            if let Some(tail) = small_tail(end - row, place - first) {
                let copy = |lens: &mut [u32]| {
                    lens.iter_mut().zip(tail).for_each(|(to, &len)| *to = u32::from(len) + indent);
                };
                // A copy of fixed length has no branch. It may only spill on to the spare numbers.
                if end == self.height {
                    copy(&mut self.lens[row..][..TAIL_ROWS]);
                } else {
                    copy(&mut self.lens[row..end]);
                }
                break;
            }
            let longest = row.checked_sub(1).map(|above| self.lens[above] - indent);
            let len = match end - row {
                // Two rows are ranked as a triangle is, and a root is quicker than a search.
                2 => (((8 * (place - first) + 1) as f64).sqrt() as usize - 1) / 2,
                k => ranker.length_at(k, place - first, longest),
            };
            self.sharing[row + 1] =
                first + ranker.step(end - row, len)..first + ranker.step(end - row, len + 1);
            self.lens[row] = len as u32 + indent;
            first = self.sharing[row + 1].start;
        }
    }
}

/// The coefficients of a box or half of one. Other domains' diagrams are unranked whole.
#[inline]
fn box_ranker(index: &Index) -> Option<&Ranker> {
    match index.numbering() {
        Numbering::Ranks(ranker) => index.domain().box_size().map(|_| ranker),
        Numbering::Half(half) => Some(half.ranker()),
        Numbering::Cells(_) => None,
    }
}

/// The tail of `k` rows with this rank, if both are small, and then numbers that mean nothing. It is
/// the same in every box. `k` is at least 2, so that each row fits a byte.
#[inline]
fn small_tail(k: usize, rank: u64) -> Option<&'static [u8; TAIL_ROWS]> {
    const RANKS: usize = 1 << 12;
    static TAILS: [OnceLock<Vec<u8>>; TAIL_ROWS + 1] = [const { OnceLock::new() }; TAIL_ROWS + 1];
    let list = || {
        let mut rows = vec![0; k];
        let mut tails = Vec::new();
        for _ in 0..RANKS {
            tails.extend(rows.iter().map(|&len| len as u8));
            next_diagram(&mut rows);
        }
        tails.extend([0; TAIL_ROWS]);
        tails
    };
    let tails = TAILS.get(k).filter(|_| rank < RANKS as u64)?.get_or_init(list);
    tails[k * rank as usize..].first_chunk()
}

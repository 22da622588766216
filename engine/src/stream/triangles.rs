//! Outcomes a **triangle** at a time: the diagrams that differ only in their last two rows.
//!
//! A triangle with bound `b` has a line for each length of the next-to-last row, from 0 to `b`. It
//! is cut into **planes** of 64 lengths of the last row. Plane `j` has a word for each line from
//! `64 j` on, and in it a bit for each length: set if the diagram has a winning bite. Few lines
//! have a P-position, and those without are passed over eight at a time.

use super::carry::{Carry, Leaf, SLACK};
use super::outcome::LayerOutcomes;
use crate::values::Run;
use crate::vector::{keep_loop, ones};

pub struct Triangles;

/// For a plane's first lines, the bits of last rows longer than the line's: there is no such
/// diagram.
static ABSENT: [[u64; 64]; 2] = {
    let mut words = [[0; 64]; 2];
    let mut line = 0;
    while line < 64 {
        words[0][line] = !1 << line;
        line += 1;
    }
    words
};

#[derive(Default)]
pub struct TriangleState {
    losses: LayerOutcomes,
    won: Scratch,
    /// For a triangle of several planes: a bit for each line that has had its P-position, and the
    /// length of that one's last row.
    taken: Vec<u64>,
    lasts: Vec<u32>,
}

/// A word for each line of a tile.
#[repr(align(64))]
struct Scratch([u64; 64]);

impl Default for Scratch {
    fn default() -> Self {
        Self([0; 64])
    }
}

/// The offset of a line's first diagram in its triangle.
#[inline(always)]
fn line_start(line: usize) -> u64 {
    (line * (line + 1) / 2) as u64
}

/// Where a plane starts among the words of a triangle.
#[inline(always)]
fn plane_start(plane: usize, bound: usize) -> usize {
    plane * (bound + 1) - 32 * plane * plane.saturating_sub(1)
}

/// Up to 64 lines of one plane.
struct Tile {
    /// Its first word in the triangle.
    start: usize,
    lines: usize,
    /// Whether it is the plane's first, in which the last row can be as long as the one above.
    on_diagonal: bool,
}

impl Tile {
    /// Finds the P-positions of its `open` lines, joins them into the carries, and visits each as
    /// its line and bit. `columns` has the last rows that lose below a shorter line, and gains
    /// more.
    #[inline(always)]
    fn solve(
        &self,
        carries: &mut [Carry<u64>],
        won: &mut [u64; 64],
        open: u64,
        columns: &mut u64,
        mut visit: impl FnMut(usize, usize),
    ) {
        // First join the carries, and note the lines that they leave a chance.
        // The bits are gathered in four words, as a vector holds them, and joined at the end.
        let mut chances = [0u64; 4];
        let mut bits = [1, 2, 4, 8];
        let groups = self.lines.div_ceil(SLACK);
        let absent = &ABSENT[usize::from(!self.on_diagonal)].as_chunks::<SLACK>().0[..groups];
        let words_of = |index: usize| -> &[[u64; SLACK]] {
            let carry = &carries[index.min(carries.len() - 1)];
            &carry.units[carry.at + self.start..].as_chunks().0[..groups]
        };
        // Finding the first few carries' words beforehand keeps their addresses in registers.
        let found = [words_of(0), words_of(1), words_of(2), words_of(3), words_of(4), words_of(5)];
        for (group, won) in won.as_chunks_mut::<SLACK>().0[..groups].iter_mut().enumerate() {
            let mut union = absent[group].map(|word| word | *columns);
            for index in 0..carries.len() {
                let words = found.get(index).copied().unwrap_or_else(|| words_of(index));
                union.iter_mut().zip(&words[group]).for_each(|(union, word)| *union |= word);
            }
            for four in union.as_chunks::<4>().0 {
                for at in 0..4 {
                    chances[at] |= if four[at] == u64::MAX { 0 } else { bits[at] };
                    bits[at] <<= 4;
                }
            }
            *won = union;
            keep_loop();
        }

        // Then go through those in order. Whether one has a P-position is too hard to foretell for
        // a branch, so each is treated as if it had, with a bit of 0 if it has none.
        let chances = chances[0] | chances[1] | chances[2] | chances[3];
        let mut losing = 0u64;
        for line in ones(chances & open & u64::MAX >> (64 - self.lines)) {
            let marked = won[line] | *columns;
            // Adding one sets the lowest clear bit, and no other bit that was clear.
            let bit = marked.wrapping_add(1) & !marked;
            // A bite to two equal rows is open to every longer last row too.
            let equal = bit & u64::from(self.on_diagonal) << line;
            *columns |= bit | equal.wrapping_neg();
            won[line] = bit;
            losing |= u64::from(bit != 0) << line;
        }
        for line in ones(losing) {
            for carry in &mut *carries {
                carry.units[carry.at + self.start + line] |= won[line];
            }
            visit(line, won[line].trailing_zeros() as usize);
        }
    }
}

impl Triangles {
    #[inline(always)]
    fn solve_with(carries: &mut [Carry<u64>], bound: usize, found: &mut TriangleState) {
        let losses = &mut found.losses;
        let mut columns = 0;
        if bound < 64 {
            let tile = Tile { start: 0, lines: bound + 1, on_diagonal: true };
            tile.solve(carries, &mut found.won.0, u64::MAX, &mut columns, |line, bit| {
                losses.list.push(losses.ranks + line_start(line) + bit as u64);
            });
        } else {
            let planes = bound / 64 + 1;
            found.taken.clear();
            found.taken.resize(planes, 0);
            found.lasts.resize(found.lasts.len().max(64 * planes), 0);
            let mut ended = false;
            for plane in 0..planes {
                columns = 0;
                for (band, taken) in found.taken.iter_mut().enumerate().skip(plane) {
                    let tile = Tile {
                        start: plane_start(plane, bound) + 64 * (band - plane),
                        lines: (bound + 1 - 64 * band).min(64),
                        on_diagonal: band == plane,
                    };
                    // A line has one P-position at most, so later planes pass over it.
                    tile.solve(carries, &mut found.won.0, !*taken, &mut columns, |line, bit| {
                        *taken |= 1 << line;
                        found.lasts[64 * band + line] = (64 * plane + bit) as u32;
                        ended |= (band, line) == (plane, bit);
                    });
                    if columns == u64::MAX {
                        break;
                    }
                }
                if ended {
                    break;
                }
            }
            for (band, &taken) in found.taken.iter().enumerate() {
                for line in ones(taken).map(|line| 64 * band + line) {
                    losses
                        .list
                        .push(losses.ranks + line_start(line) + u64::from(found.lasts[line]));
                }
            }
        }
        losses.ranks += line_start(bound + 1);
    }
}

impl Leaf for Triangles {
    const ROWS: usize = 2;
    type Unit = u64;
    type Output = TriangleState;

    #[inline(always)]
    fn units(&self, bound: usize) -> usize {
        plane_start(bound / 64 + 1, bound)
    }

    #[inline(always)]
    fn extend(&self, words: &mut [u64], bound: usize) {
        // Each plane gains a copy of its last line, so the later planes move up.
        let corner = words[self.units(bound) - 1] >> (bound % 64) & 1;
        for plane in (0..=bound / 64).rev() {
            let from = plane_start(plane, bound);
            let lines = bound + 1 - 64 * plane;
            if plane > 0 {
                words.copy_within(from..from + lines, from + plane);
            }
            words[from + plane + lines] = words[from + plane + lines - 1];
        }
        // The new line has one diagram more, which clips to the old corner.
        let last = &mut words[self.units(bound + 1) - 1];
        let bit = (bound + 1) % 64;
        *last = if bit == 0 { corner } else { *last | corner << bit };
    }

    fn insert(&self, words: &mut [u64], bound: usize, offset: u64, _: u16) {
        let line = ((8 * offset + 1).isqrt() as usize - 1) / 2;
        let last = (offset - line_start(line)) as usize;
        words[plane_start(last / 64, bound) + line - last / 64 * 64] |= 1 << (last % 64);
    }

    #[inline(always)]
    fn solve(&self, carries: &mut [Carry<u64>], bound: usize, found: &mut TriangleState) {
        // With their number known, the loops over the carries are unrolled.
        match carries.len() {
            2 => Self::solve_with(&mut carries[..2], bound, found),
            3 => Self::solve_with(&mut carries[..3], bound, found),
            4 => Self::solve_with(&mut carries[..4], bound, found),
            5 => Self::solve_with(&mut carries[..5], bound, found),
            6 => Self::solve_with(&mut carries[..6], bound, found),
            _ => Self::solve_with(carries, bound, found),
        }
    }

    fn skip_empty(found: &mut TriangleState) {
        found.losses.ranks += 1;
    }

    fn run(found: &mut TriangleState, first: u64) -> Run {
        found.losses.run(first)
    }
}

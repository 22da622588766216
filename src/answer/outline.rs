//! Outlines that hold several positions, so that one solution answers them all.

use chomptb_reader::{Domain, MAX_SIDE, Position, Rules};

/// Starting a solution costs about as much as solving this many diagrams.
const START: u64 = 4_000;

/// The most sub-positions for which Grundy values and lengths are solved unasked. It also bounds
/// the outlines that are solved in the hope of later use.
pub(super) const MODEST: u64 = 100_000_000;

/// The number of diagrams inside an outline, the empty one included; `u64::MAX` past 2^62.
pub(crate) fn diagrams(outline: &Position) -> u64 {
    match outline.is_empty() {
        true => 1,
        false => Domain::Inside(outline.clone()).diagrams().unwrap_or(u64::MAX),
    }
}

/// What solving a position on its own costs, in diagrams.
pub(crate) fn work(position: &Position) -> u64 {
    diagrams(position).saturating_add(START)
}

/// The least outline that holds `outline` and `position`. Where the rules allow, a tall position
/// is laid on its side first, so that tall and wide ones share an outline.
pub(crate) fn around(outline: &Position, position: &Position, rules: &Rules) -> Position {
    match position.height() > position.width() && rules.is_symmetric() {
        true => union(outline, &position.conjugate()),
        false => union(outline, position),
    }
}

/// The least outline that holds both.
pub(super) fn union(a: &Position, b: &Position) -> Position {
    let row = |position: &Position, at: usize| position.rows().get(at).copied().unwrap_or(0);
    let rows = (0..a.height().max(b.height()) as usize).map(|at| row(a, at).max(row(b, at)));
    Position::new(rows.collect::<Vec<_>>()).expect("the longer of two falling rows falls too")
}

/// Lengthens, by one part in `part`, each row of `after` that has grown since `before`.
fn rows_ahead(before: &Position, after: &Position, part: u32) -> Position {
    let mut rows = after.rows().to_vec();
    let mut below = 0;
    for (at, len) in rows.iter_mut().enumerate().rev() {
        let has_grown = before.rows().get(at).is_some_and(|was| was < len);
        *len = (*len + if has_grown { *len / part } else { 0 }).clamp(below, MAX_SIDE);
        below = *len;
    }
    Position::new(rows).expect("each row is at least as long as the one below")
}

/// Guesses what positions that come one at a time will need next.
///
/// Each position earns what solving it alone would cost, and a guess spends from that. So wrong
/// guesses at most double the work, and right ones grow geometrically.
#[derive(Default)]
pub(super) struct Trend {
    /// It holds the recent positions.
    outline: Position,
    credit: u64,
}

impl Trend {
    /// Counts a position that is asked for, whether or not it is solved already.
    pub fn earn(&mut self, work: u64) {
        self.credit = self.credit.saturating_add(work);
    }

    /// An outline that is worth solving in place of a position that must be solved, if any is.
    /// It has at most `limit` diagrams.
    pub fn guess(&mut self, position: &Position, rules: &Rules, limit: u64) -> Option<Position> {
        let before = std::mem::take(&mut self.outline);
        self.outline = around(&before, position, rules);
        let held = diagrams(&self.outline);
        if before.is_empty() || held > limit {
            self.outline = around(&Position::default(), position, rules);
            return None;
        }
        let after = &self.outline;
        let most = limit.min(self.credit).min(work(&self.outline) * 4);
        let columns = (before.conjugate(), after.conjugate());
        let ahead = [1, 2, 4, 8, 16, u32::MAX].into_iter().map(|part| {
            let taller = rows_ahead(&columns.0, &columns.1, part).conjugate();
            union(&rows_ahead(&before, after, part), &taller)
        });
        let mut sized = ahead.map(|guess| (diagrams(&guess), guess));
        let (size, guess) =
            sized.find(|(size, guess)| *size <= most && rules.check(guess.rows()).is_ok())?;
        self.credit -= size;
        Some(guess)
    }
}

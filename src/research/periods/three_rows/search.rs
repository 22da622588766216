//! Finding the P-positions `(p, q, r)` of three rows, for 64 second rows at once.
//!
//! For each `q` and `r` at most one `p` makes a P-position. It is the least `p >= q` from which no
//! bite leads to another, so the least that is not taken by
//!
//! - a shorter third row with this `q`,
//! - a shorter second row with this `r`, or
//! - a **diagonal** position `(p, a, a)` with `a < r`.
//!
//! Once `p = q`, every longer second row can be bitten to that position, and `r` has no more.
//!
//! Giving each `q` in turn its least free `p` pairs them just as giving each `p` in turn its least
//! free `q` does. The second way takes a few operations on a word with a bit for each `q`.

/// The second rows in a [`Batch`].
pub(super) const WIDTH: u32 = u64::BITS;

/// How far the search of one third row has come.
///
/// Its first rows fill a range that grows at both ends, but for a few holes near them. More holes
/// would only be slower.
#[derive(Debug, Default)]
pub(super) struct Row {
    pub third: u32,
    /// The `p` that makes `(p, r, r)` P, or 0 until the search starts.
    pub diagonal: u32,
    /// The `q` that makes `(q, q, r)` P, once it is found.
    pub end: Option<u32>,
    /// Below this, only diagonal positions have taken first rows.
    pub bottom: u32,
    /// From this on, no first row is taken.
    pub top: u32,
    /// The first rows between those two that are not taken, in order.
    pub holes: Vec<u32>,
    /// The second row from which `first_rows` are kept.
    pub kept_from: u32,
    pub first_rows: Vec<u32>,
}

/// [`WIDTH`] consecutive second rows, which the third rows visit in increasing order.
#[derive(Default)]
pub(super) struct Batch {
    /// The least of them.
    pub start: u32,
    /// For each `p`, a bit for each second row that may still take it.
    pub free: Vec<u64>,
    /// For each `p`, whether a third row so far has it on the diagonal.
    pub on_diagonal: Vec<bool>,
    /// No `p` below this is free.
    pub lowest: u32,
    /// Every `p` on the diagonal so far is below this.
    pub diagonal_top: u32,
    /// Room to list a row's holes.
    pub scratch: Vec<u32>,
}

impl Batch {
    /// Finds the P-positions of the next third row.
    pub fn visit(&mut self, row: &mut Row) {
        let past = self.start + WIDTH;
        if row.third >= past {
            return;
        }
        if row.end.is_none() {
            while self.free[self.lowest as usize] == 0 {
                self.lowest += 1;
            }
            if row.diagonal == 0 || row.kept_from < past || self.lowest < past {
                self.search_and_record(row);
            } else {
                // Most rows neither start nor end here, and nobody needs their first rows.
                self.search(row, u64::MAX, |_, _| u64::MAX);
            }
        }
        self.free[row.diagonal as usize] = 0;
        self.on_diagonal[row.diagonal as usize] = true;
        self.diagonal_top = self.diagonal_top.max(row.diagonal + 1);
    }

    fn search_and_record(&mut self, row: &mut Row) {
        let start = self.start;
        let skipped = row.third.saturating_sub(start);
        if row.diagonal == 0 {
            row.top = self.diagonal_top.max(self.lowest);
            row.bottom = row.top;
        }
        let mut first_rows = [0; WIDTH as usize + 1];
        let mut end = None;
        self.search(row, u64::MAX << skipped, |p, bit| {
            first_rows[bit.trailing_zeros() as usize] = p;
            if bit == 0 || p != start + bit.trailing_zeros() {
                return u64::MAX;
            }
            end = Some(p);
            bit - 1
        });
        row.end = end;
        if row.diagonal == 0 {
            row.diagonal = first_rows[skipped as usize];
        }
        let kept = row.kept_from.max(start)..end.map_or(start + WIDTH, |q| q + 1);
        row.first_rows.extend(kept.map(|q| first_rows[(q - start) as usize]));
    }

    /// Offers the row's free first rows, in order, until the `waiting` second rows each have one.
    ///
    /// `record` gets each `p` with the bit of the second row that took it, or 0, and returns the
    /// second rows that may go on.
    fn search(&mut self, row: &mut Row, mut waiting: u64, mut record: impl FnMut(u32, u64) -> u64) {
        let below = self.lowest.min(row.bottom)..row.bottom;
        // At most every `p` is a hole, so this is room enough.
        let holes = &mut self.scratch[..self.free.len()];
        let mut offer = |p: u32, free: &mut u64, waiting: &mut u64| {
            let able = *waiting & *free;
            let bit = able & able.wrapping_neg();
            *free ^= bit;
            *waiting = (*waiting ^ bit) & record(p, bit);
            able == 0
        };

        // These loops write each `p` and count it only if it stays, as a branch would often be
        // mispredicted.
        let mut listed = 0;
        let on_diagonal = &self.on_diagonal[below.start as usize..below.end as usize];
        for (p, &taken) in (below.start..).zip(on_diagonal) {
            holes[listed] = p;
            listed += usize::from(!taken);
        }
        let mut count = 0;
        for at in 0..listed {
            let p = holes[at];
            holes[count] = p;
            count += usize::from(offer(p, &mut self.free[p as usize], &mut waiting));
        }
        for &p in &row.holes {
            holes[count] = p;
            count += usize::from(offer(p, &mut self.free[p as usize], &mut waiting));
        }
        let mut top = row.top as usize;
        while waiting != 0 {
            holes[count] = top as u32;
            count += usize::from(offer(top as u32, &mut self.free[top], &mut waiting));
            top += 1;
        }
        row.bottom = below.start;
        row.top = top as u32;
        row.holes.clear();
        row.holes.extend_from_slice(&holes[..count]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Chomp leaves a row only a few holes, so this gives it batches in which little is free.
    #[test]
    fn each_second_row_gets_its_least_free_first_row_among_many_holes() {
        const VALUES: usize = 4000;
        let mut state = 1u64;
        let mut random = || {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            state
        };
        let on_diagonal: Vec<bool> = (0..VALUES).map(|p| p < 300 && random() % 2 == 0).collect();
        let mut taken = on_diagonal.clone();
        let mut row = Row { bottom: 300, top: 300, ..Row::default() };
        let mut most_holes = 0;
        for lowest in (0..300).rev().step_by(30) {
            let mut free = vec![0; VALUES];
            for p in (lowest..VALUES).filter(|&p| !on_diagonal[p] && p % 3 != lowest % 7) {
                free[p] = random() & random() & random() & random() & random();
            }
            let expected = std::array::from_fn(|q| {
                let p = (0..VALUES).find(|&p| !taken[p] && free[p] >> q & 1 == 1).unwrap();
                taken[p] = true;
                p as u32
            });
            let mut batch = Batch {
                free,
                on_diagonal: on_diagonal.clone(),
                lowest: lowest as u32,
                scratch: vec![0; VALUES],
                ..Batch::default()
            };
            let mut found = [0; WIDTH as usize];
            batch.search(&mut row, u64::MAX, |p, bit| {
                if bit != 0 {
                    found[bit.trailing_zeros() as usize] = p;
                }
                u64::MAX
            });
            assert_eq!(found, expected);
            most_holes = most_holes.max(row.holes.len());
        }
        assert!(most_holes > 64, "{most_holes} would fit in a word");
    }
}

//! Seeing a period in the terms of a sequence, and writing it as a formula.

/// A period is reported only if it runs this many times, over at least this many terms.
const LEAST_REPEATS: usize = 3;
const LEAST_TERMS: usize = 8;

/// How a sequence was seen to repeat. It is an observation, not a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// The number of terms after which the differences repeat.
    pub period: i64,
    /// The index from which that holds.
    pub starts_at: i64,
    /// What the terms gain in a period: 0 if they repeat themselves.
    pub step: i64,
    /// The number of whole periods that were seen.
    pub repeats: i64,
    /// The last index that has a term.
    pub ends_at: i64,
    /// The terms of the first period.
    first_terms: Vec<i64>,
}

impl Repeat {
    /// The terms as a formula in their index, such as `k + [1,5,5,1][k mod 4]`.
    pub(super) fn formula(&self, index: char) -> String {
        let Self { period, step, .. } = *self;
        let is_whole_slope = step % period == 0;
        let (scale, unit) = match is_whole_slope {
            true => (step / period, index.to_string()),
            false => (step, format!("floor({index}/{period})")),
        };
        let mut offsets = vec![String::new(); period as usize];
        for (at, term) in (self.starts_at..).zip(&self.first_terms) {
            let growth = scale * if is_whole_slope { at } else { at.div_euclid(period) };
            offsets[at.rem_euclid(period) as usize] = (term - growth).to_string();
        }
        let offset = match period {
            1 => offsets.concat(),
            _ => format!("[{}][{index} mod {period}]", offsets.join(",")),
        };
        let growth = match scale {
            0 => return offset,
            1 => unit,
            -1 => format!("-{unit}"),
            _ if is_whole_slope => format!("{scale}{unit}"),
            _ => format!("{scale}*{unit}"),
        };
        match offset.strip_prefix('-') {
            Some(amount) => format!("{growth} - {amount}"),
            None if offset == "0" => growth,
            None => format!("{growth} + {offset}"),
        }
    }
}

/// Gathers terms by rising index. It keeps the last run that has no gap.
#[derive(Default)]
pub(super) struct Terms {
    first_index: Option<i64>,
    run: Vec<i64>,
    last_index: i64,
}

impl Terms {
    pub fn push(&mut self, index: i64, term: i64) {
        self.first_index.get_or_insert(index);
        if index != self.last_index + 1 {
            self.run.clear();
        }
        self.run.push(term);
        self.last_index = index;
    }

    pub fn is_empty(&self) -> bool {
        self.run.is_empty()
    }

    /// The period that goes back furthest from the last term, if that is over half of the way to
    /// the first.
    pub fn repeat(&self) -> Option<Repeat> {
        let range = (self.last_index + 1 - self.first_index?) as usize;
        let backwards: Vec<i64> =
            self.run.windows(2).rev().map(|pair| pair[1].wrapping_sub(pair[0])).collect();
        // By Knuth, Morris and Pratt: a prefix's least period is its length less its longest border.
        let mut borders = vec![0; backwards.len()];
        for at in 1..backwards.len() {
            let mut len = borders[at - 1];
            while len > 0 && backwards[at] != backwards[len] {
                len = borders[len - 1];
            }
            borders[at] = len + usize::from(backwards[at] == backwards[len]);
        }
        let periods = borders.iter().enumerate().map(|(at, border)| (at + 1 - border, at + 2));
        let is_telling = |&(period, terms): &(usize, usize)| {
            terms >= LEAST_TERMS.max(LEAST_REPEATS * period) && 2 * terms >= range
        };
        let (period, terms) = periods.rev().find(is_telling)?;
        let seen = &self.run[self.run.len() - terms..];
        Some(Repeat {
            period: period as i64,
            starts_at: self.last_index + 1 - terms as i64,
            step: seen[period].wrapping_sub(seen[0]),
            repeats: (terms / period) as i64,
            ends_at: self.last_index,
            first_terms: seen[..period].into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The formula, start and repeats of terms from index 0, of which -9 is a gap.
    fn seen(numbers: &[i64]) -> Option<(String, i64, i64)> {
        let mut terms = Terms::default();
        (0..)
            .zip(numbers)
            .filter(|&(_, &term)| term != -9)
            .for_each(|(at, &term)| terms.push(at, term));
        terms.repeat().map(|repeat| (repeat.formula('n'), repeat.starts_at, repeat.repeats))
    }

    #[test]
    fn a_period_needs_three_repeats_and_eight_terms_over_half_of_the_range() {
        assert_eq!(seen(&[9, 1, 2, 1, 2, 1, 2, 1, 2]), Some(("[2,1][n mod 2]".into(), 1, 4)));
        assert_eq!(seen(&[9, 1, 2, 1, 2, 1, 2, 1]), None);
        assert_eq!(seen(&[1, 2, 4, 1, 2, 4, 1, 2]), None);
        assert_eq!(seen(&[1, 2, 4, 1, 2, 4, 1, 2, 4]), Some(("[1,2,4][n mod 3]".into(), 0, 3)));
        let late = [3, 1, 4, 1, 5, 9, 2, 6, 5, 7, 7, 7, 7, 7, 7, 7, 7];
        assert_eq!([seen(&late), seen(&late[1..])], [None, Some(("7".into(), 8, 8))]);
        assert_eq!(seen(&[7, 7, 7, 7, 7, -9, 7, 7, 7, 7]), None);
        assert_eq!(seen(&[]), None);
    }

    #[test]
    fn formulas_give_the_terms() {
        let formula = |term: fn(i64) -> i64| seen(&Vec::from_iter((0..12).map(term))).unwrap().0;
        assert_eq!(formula(|n| 2 * n - 3), "2n - 3");
        assert_eq!(formula(|n| n), "n");
        assert_eq!(formula(|n| 20 - n), "-n + 20");
        assert_eq!(formula(|n| 3 * n / 2), "3*floor(n/2) + [0,1][n mod 2]");
    }
}

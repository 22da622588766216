//! Values along a family of positions.

mod pattern;

use chomptb_reader::{Error, Kind, Position, Result, Tablebase};
use pattern::Pattern;
pub(crate) use pattern::Variable;

/// The most pairs of values.
const MAX_MEMBERS: usize = 100_000_000;

/// A pattern and the values of its variables. A **series** is the members along the last variable.
pub(crate) struct Family {
    pattern: Pattern,
    pub variables: Vec<Variable>,
}

impl Family {
    pub fn new(text: &str, variables: Vec<Variable>) -> Result<Self> {
        if variables.len() > 2 || (variables.len() == 2 && variables[0].name == variables[1].name) {
            return Err(Error::argument("a family has one variable, or two different ones"));
        }
        if variables.iter().map(|variable| variable.values.clone().count()).product::<usize>()
            > MAX_MEMBERS
        {
            return Err(Error::argument(format!("a family has a limit of {MAX_MEMBERS} members")));
        }
        Ok(Self { pattern: Pattern::parse(text, &variables)?, variables })
    }

    /// What tells the series apart: the first variable's values if there are two, or else `None`.
    pub fn series(&self) -> Vec<Option<i64>> {
        match &self.variables[..] {
            [outer, _] => outer.values.clone().map(Some).collect(),
            _ => vec![None],
        }
    }

    /// The last variable's values that give a position, each with it.
    pub fn members(&self, series: Option<i64>) -> impl Iterator<Item = Result<(i64, Position)>> {
        self.variables[self.variables.len() - 1].values.clone().filter_map(move |value| {
            let member = self.pattern.member(series.map_or([value, 0], |outer| [outer, value]));
            member.transpose().map(|member| Ok((value, member?)))
        })
    }

    /// Checks that tables cover every member, or else names a box that would. It gives the number
    /// of values that make no position, and whether Grundy values are known throughout.
    pub fn survey(&self, tables: &Tablebase, kind: Kind) -> Result<(usize, bool)> {
        let (mut members, mut all_grundy, mut short, mut long) = (0, true, 0, 0);
        for member in self.series().into_iter().flat_map(|series| self.members(series)) {
            let (_, position) = member?;
            members += 1;
            all_grundy = all_grundy && tables.table_for(&position, Kind::Grundy).is_ok();
            match tables.table_for(&position, kind) {
                Err(Error::NotCovered { rows, cols, .. }) => {
                    (short, long) = (short.max(rows.min(cols)), long.max(rows.max(cols)))
                }
                other => _ = other?,
            }
        }
        if long > 0 {
            return Err(Error::not_covered(short, long, kind, tables.rules()));
        }
        if members == 0 {
            return Err(Error::argument("no member is a position: rows must not grow downwards"));
        }
        let all: usize =
            self.variables.iter().map(|variable| variable.values.clone().count()).product();
        Ok((all - members, all_grundy))
    }
}

/// A repeat that was seen at the end of a sequence. It is an observation, not a proof.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Repeat {
    pub period: usize,
    /// The index from which it holds.
    pub start: usize,
    /// What the values gain in a period: 0 if they repeat, and not just their differences.
    pub step: i64,
}

/// The least period of the values, or else of their differences, that covers at least the last
/// half of the sequence and runs at least three times.
pub(crate) fn repeat(values: &[i64]) -> Option<Repeat> {
    let differences: Vec<i64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (period, start) = ending_period(values).or_else(|| ending_period(&differences))?;
    Some(Repeat { period, start, step: values[start + period] - values[start] })
}

fn ending_period(values: &[i64]) -> Option<(usize, usize)> {
    // The longest border of each suffix, by Knuth, Morris and Pratt, gives its least period.
    let reversed: Vec<i64> = values.iter().rev().copied().collect();
    let mut border = vec![0; reversed.len()];
    for at in 1..reversed.len() {
        let mut len = border[at - 1];
        while len > 0 && reversed[at] != reversed[len] {
            len = border[len - 1];
        }
        border[at] = len + usize::from(reversed[at] == reversed[len]);
    }
    let suffixes = (1..).zip(border).map(|(len, border)| (len - border, len));
    let telling = suffixes.filter(|&(period, len)| len >= 3 * period && 2 * len >= values.len());
    telling.last().map(|(period, len)| (period, values.len() - len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_are_found_only_when_seen_often_enough() {
        assert_eq!(repeat(&[9, 1, 2, 1, 2, 1, 2]), Some(Repeat { period: 2, start: 1, step: 0 }));
        assert_eq!(repeat(&[0, 1, 3, 4, 6, 7, 9]), Some(Repeat { period: 2, start: 0, step: 3 }));
        assert_eq!(repeat(&[1, 2, 1, 2]), None);
        assert_eq!(repeat(&[3, 1, 4, 1, 5, 9, 2, 6, 6, 6]), None);
        assert_eq!(repeat(&[]), None);
    }
}

//! Values along a family of positions.
//!
//! ```
//! use chomptb::answer::{SolveOptions, Solver};
//! use chomptb::reader::Tablebase;
//! use chomptb::research::family::{Family, Found, Query};
//!
//! let solver = Solver::new(Tablebase::builtin(), SolveOptions::default());
//! let family = Family::new("n,1^(n-2)", vec!["n=14..17".parse()?])?;
//! let mut values = Vec::new();
//! family.study(&solver, Query::default())?.run(|found| {
//!     if let Found::Member(member) = found {
//!         values.push(member.number);
//!     }
//!     Ok::<_, chomptb::Error>(())
//! })?;
//! assert_eq!(values, [13 ^ 12, 14 ^ 13, 15 ^ 14, 16 ^ 15]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod pattern;
mod study;

use chomptb_reader::{Error, Position, Result, Rules};
use pattern::Pattern;
pub use pattern::Variable;
pub use study::{Found, Member, Query, Study};

use crate::answer::Solver;

/// The most pairs of values.
const MAX_MEMBERS: usize = 100_000_000;

/// A pattern and the values of its variables. A **series** is the members along the last variable.
pub struct Family {
    pattern: Pattern,
    variables: Vec<Variable>,
}

impl Family {
    /// The family of a pattern such as `2n+1,n^3,1^(m-1)`, in one variable or two.
    ///
    /// # Errors
    /// [`Error::BadArgument`] for a bad pattern, or past 100 million members.
    pub fn new(text: &str, variables: Vec<Variable>) -> Result<Self> {
        if !(1..=2).contains(&variables.len())
            || (variables.len() == 2 && variables[0].name == variables[1].name)
        {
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
    fn series(&self) -> Vec<Option<i64>> {
        match &self.variables[..] {
            [outer, _] => outer.values.clone().map(Some).collect(),
            _ => vec![None],
        }
    }

    /// The number of pairs of values.
    fn len(&self) -> usize {
        self.variables.iter().map(|variable| variable.values.clone().count()).product()
    }

    /// The last variable's values that give a position of these rules, each with it.
    fn members(
        &self,
        series: Option<i64>,
        rules: &Rules,
    ) -> impl Iterator<Item = Result<(i64, Position)>> {
        self.variables[self.variables.len() - 1].values.clone().filter_map(move |value| {
            let member = self.pattern.member(series.map_or([value, 0], |outer| [outer, value]));
            let member = member.map(|member| member.filter(|m| rules.check(m.rows()).is_ok()));
            member.transpose().map(|member| Ok((value, member?)))
        })
    }

    fn positions(&self, rules: &Rules) -> impl Iterator<Item = Result<Position>> {
        let members = self.series().into_iter().flat_map(|series| self.members(series, rules));
        members.map(|member| Ok(member?.1))
    }

    /// Checks that every member is covered or can be solved. Where it is cheaper, it solves one
    /// outline around them all.
    ///
    /// # Errors
    /// As [`Solver::cover`], and [`Error::BadArgument`] if no member is a position.
    pub fn study<'a>(
        &'a self,
        solver: &'a Solver,
        query: Query,
    ) -> Result<Study<'a>, crate::Error> {
        Study::new(self, solver, query)
    }
}

/// A repeat that was seen at the end of a sequence. It is an observation, not a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// The length of what repeats.
    pub period: usize,
    /// The index from which it holds.
    pub start: usize,
    /// What the values gain in a period: 0 if they repeat, and not just their differences.
    pub step: i64,
}

/// The least period of the values, or else of their differences, that covers at least the last
/// half of the sequence and runs at least three times.
fn repeat(values: &[i64]) -> Option<Repeat> {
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

//! Values along a family of positions.
//!
//! ```
//! use chomptb::Monitor;
//! use chomptb::answer::{SolveOptions, Solver};
//! use chomptb::reader::Tablebase;
//! use chomptb::research::family::{Family, Finding, Question};
//!
//! let solver = Solver::new(Tablebase::builtin(), SolveOptions::default());
//! let monitor = Monitor::default();
//! let family = Family::new("n,1^(n-2)", &["n=14..17"])?;
//! let mut values = Vec::new();
//! family.study(&solver, Question::default(), &monitor)?.run(&monitor, |finding| {
//!     if let Finding::Member(member) = finding {
//!         values.push(member.number);
//!     }
//!     Ok::<_, chomptb::Error>(())
//! })?;
//! assert_eq!(values, [13 ^ 12, 14 ^ 13, 15 ^ 14, 16 ^ 15]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cover;
mod finding;
mod pattern;
mod repeat;
mod study;

use std::ops::Range;

use chomptb_reader::{MAX_SIDE, Position, Result, Rules};
pub use finding::{Finding, Member, Repetition};
use pattern::{Choice, LIMIT, MAX_VARIABLES, Pattern, Run, Variable};
pub use repeat::Repeat;
pub use study::{Question, Study};

use super::refuse;

/// The most choices of all the variables, and of all but the last.
const MAX_CHOICES: u64 = 100_000_000;
const MAX_SERIES: u64 = 10_000_000;

/// A pattern and the values of its variables. A **series** is the members along the last variable.
pub struct Family {
    pattern: Pattern,
    variables: Vec<Variable>,
    /// The number of ways to choose the variables.
    choices: u64,
}

impl Family {
    /// The family of a pattern such as `2n+1,n^3,1^(m-1)`. It has one to four variables, such as
    /// `n=2..500`, and a bound may be linear in earlier ones, as in `m=1..2n`.
    ///
    /// # Errors
    /// `BadArgument` for bad text, or past 100 million members or 10 million series.
    pub fn new(pattern: &str, ranges: &[impl AsRef<str>]) -> Result<Self, crate::Error> {
        if !(1..=MAX_VARIABLES).contains(&ranges.len()) {
            return refuse(format!("a family has from 1 to {MAX_VARIABLES} variables"));
        }
        let mut variables = Vec::new();
        for range in ranges {
            variables.push(Variable::parse(range.as_ref(), &variables)?);
        }
        let pattern = Pattern::parse(pattern, &variables)?;
        let mut family = Self { pattern, variables, choices: 0 };
        // Counting the outer variables first keeps a huge family from taking long to refuse.
        for (depth, variable) in family.variables.iter().enumerate() {
            let limit = if depth + 1 == ranges.len() { MAX_CHOICES } else { MAX_SERIES };
            let mut choices = 0;
            for earlier in family.choices_of(depth) {
                let values = variable.values(&earlier);
                if values.start().abs().max(values.end().abs()) > LIMIT {
                    return refuse(format!("{} goes past the limit of {LIMIT}", variable.name));
                }
                choices += values.count() as u64;
                if choices > limit {
                    let limits = format!("{MAX_CHOICES} members in {MAX_SERIES} series");
                    return refuse(format!("a family has a limit of {limits}"));
                }
            }
            family.choices = choices;
        }
        Ok(family)
    }

    /// The variables' letters, in order.
    pub fn names(&self) -> Vec<char> {
        self.variables.iter().map(|variable| variable.name).collect()
    }

    /// Values of the first variables in words, such as `a=3, k=4`.
    pub fn label(&self, values: &[i64]) -> String {
        let named =
            self.names().into_iter().zip(values).map(|(name, value)| format!("{name}={value}"));
        named.collect::<Vec<_>>().join(", ")
    }

    /// Replaces `runs` by those of the member at these values, and says whether it is a position.
    fn member(&self, values: &Choice, rules: &Rules, runs: &mut Vec<Run>) -> Result<bool> {
        Ok(self.pattern.member(values, runs)
            && (*rules == Rules::Standard || rules.check(position(runs)?.rows()).is_ok()))
    }

    /// Each way to choose the first `count` variables, in order.
    fn choices_of(&self, count: usize) -> impl Iterator<Item = Choice> {
        self.extend(Choice::default(), 0..count)
    }

    /// Each way to choose some variables, given those before them.
    fn extend(&self, earlier: Choice, some: Range<usize>) -> Box<dyn Iterator<Item = Choice> + '_> {
        let Some(last) = some.clone().last() else { return Box::new(std::iter::once(earlier)) };
        Box::new(self.extend(earlier, some.start..last).flat_map(move |mut choice| {
            self.variables[last].values(&choice).map(move |value| {
                choice[last] = value;
                choice
            })
        }))
    }
}

/// The position that has these runs of rows.
fn position(runs: &[Run]) -> Result<Position> {
    // One past the limit is enough to be refused.
    let capped = |number: i64| number.min(i64::from(MAX_SIDE) + 1);
    let mut rows = Vec::new();
    for &(len, times) in runs {
        rows.resize(capped(rows.len() as i64 + times) as usize, capped(len) as u32);
    }
    Position::new(rows)
}

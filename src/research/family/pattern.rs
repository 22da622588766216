//! Patterns of positions, whose rows and repeats are linear in one or two variables.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::{Chars, FromStr};

use chomptb_reader::raw::MAX_SIDE;
use chomptb_reader::{Error, Position, Result};

/// The greatest size of a variable, and of any number in a pattern.
const LIMIT: i64 = 1_000_000;
const MAX_TEXT: usize = 1000;

/// A variable and its values, from `n=2..500`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its letter.
    pub name: char,
    /// Its values.
    pub values: RangeInclusive<i64>,
}

impl FromStr for Variable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = || {
            let (name, range) = text.split_once('=')?;
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let bound = |text: &str| {
                text.trim().parse().ok().filter(|bound| (-LIMIT..=LIMIT).contains(bound))
            };
            let values = bound(first)?..=bound(last.trim_start_matches('='))?;
            let name = name.trim().parse().ok().filter(char::is_ascii_alphabetic)?;
            (!values.is_empty()).then_some(Self { name, values })
        };
        parsed().ok_or_else(|| {
            Error::argument(format!(
                "write a letter and a rising range, such as n=2..500, up to {LIMIT}"
            ))
        })
    }
}

/// A constant, and a coefficient for each variable.
type Linear = [i64; 3];

/// Runs of equal rows, each as a length and a number of rows.
pub(crate) struct Pattern(Vec<(Linear, Linear)>);

impl Pattern {
    pub fn parse(text: &str, variables: &[Variable]) -> Result<Self> {
        if text.len() > MAX_TEXT {
            return Err(Error::argument(format!("a family has a limit of {MAX_TEXT} characters")));
        }
        let mut parser = Parser { rest: text.chars().peekable(), variables };
        let runs = parser.runs().and_then(|runs| match parser.peek() {
            None => Ok(runs),
            Some(other) => Err(format!("{other:?} is unexpected")),
        });
        let runs = runs.map_err(|why| Error::argument(format!("bad family {text:?}: {why}")))?;
        let unused = |&(index, _): &(usize, _)| {
            runs.iter().all(|(len, times)| len[index] == 0 && times[index] == 0)
        };
        match (1..).zip(variables).find(unused) {
            Some((_, variable)) => {
                Err(Error::argument(format!("the family does not use {}", variable.name)))
            }
            None => Ok(Self(runs)),
        }
    }

    /// The member at these values; `None` if its rows are negative, out of order or all empty.
    pub fn member(&self, [x, y]: [i64; 2]) -> Result<Option<Position>> {
        let at = |[constant, a, b]: Linear| constant + a * x + b * y;
        let runs = || {
            self.0.iter().map(|&(len, times)| (at(len), at(times))).filter(|&(_, times)| times != 0)
        };
        if runs().any(|(len, times)| len < 0 || times < 0)
            || !runs().is_sorted_by(|a, b| a.0 >= b.0)
        {
            return Ok(None);
        }
        let mut rows = Vec::new();
        for (len, times) in runs().filter(|&(len, _)| len > 0) {
            // One past the limit is enough to be refused.
            let capped = |number: i64| number.min(i64::from(MAX_SIDE) + 1);
            rows.resize(capped(rows.len() as i64 + times) as usize, capped(len) as u32);
        }
        Position::new(rows).map(|position| (!position.is_empty()).then_some(position))
    }
}

struct Parser<'a> {
    rest: Peekable<Chars<'a>>,
    variables: &'a [Variable],
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<char> {
        while self.rest.next_if(|c| c.is_whitespace()).is_some() {}
        self.rest.peek().copied()
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.rest.next().is_some()
    }

    fn variable(&self, name: char) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    fn runs(&mut self) -> Result<Vec<(Linear, Linear)>, String> {
        let mut runs = Vec::new();
        loop {
            let first = self.sum()?;
            runs.push(if self.eat('x') || self.eat('×') {
                (self.sum()?, first)
            } else {
                (first, if self.eat('^') { self.product()? } else { [1, 0, 0] })
            });
            if !self.eat(',') {
                return Ok(runs);
            }
        }
    }

    fn sum(&mut self) -> Result<Linear, String> {
        let mut total = [0; 3];
        let mut sign = if self.eat('-') { -1 } else { 1 };
        loop {
            let term = self.product()?;
            total = bounded(std::array::from_fn(|at| total[at] + sign * term[at]))?;
            sign = match () {
                () if self.eat('+') => 1,
                () if self.eat('-') => -1,
                () => return Ok(total),
            };
        }
    }

    fn product(&mut self) -> Result<Linear, String> {
        let mut product = self.atom()?;
        // `2n` is a product, but `2 n` is two rows with no comma.
        while self.rest.peek().copied().is_some_and(|c| c == '(' || self.variable(c).is_some())
            || self.eat('*')
        {
            product = match (product, self.atom()?) {
                ([scale, 0, 0], other) | (other, [scale, 0, 0]) => {
                    bounded(other.map(|part| part * scale))?
                }
                _ => return Err("it is not linear".into()),
            };
        }
        Ok(product)
    }

    fn atom(&mut self) -> Result<Linear, String> {
        let first = self.peek().ok_or("it ends too soon")?;
        self.rest.next();
        if first == '(' {
            let inside = self.sum()?;
            return if self.eat(')') {
                Ok(inside)
            } else {
                Err("a bracket is not closed; brackets hold one sum".into())
            };
        }
        if let Some(index) = self.variable(first) {
            return Ok(std::array::from_fn(|at| i64::from(at == index + 1)));
        }
        if !first.is_ascii_digit() {
            let hint = if first.is_alphabetic() { "has no --for" } else { "is unexpected" };
            return Err(format!("{first:?} {hint}"));
        }
        let digits: String = [first]
            .into_iter()
            .chain(std::iter::from_fn(|| self.rest.next_if(char::is_ascii_digit)))
            .collect();
        bounded([digits.parse().unwrap_or(i64::MAX), 0, 0])
    }
}

fn bounded(linear: Linear) -> Result<Linear, String> {
    let small = linear.iter().all(|part| part.abs() <= LIMIT);
    if small { Ok(linear) } else { Err(format!("a number in it is past the limit of {LIMIT}")) }
}

//! Patterns of positions, whose rows and repeats are linear in a few variables.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use chomptb_reader::{Error, Result};

/// The greatest size of a variable, and of any number in a pattern.
pub(super) const LIMIT: i64 = 1_000_000;
const MAX_TEXT: usize = 1000;
pub(super) const MAX_VARIABLES: usize = 4;

/// A value for each variable. Those that are not chosen yet have no effect.
pub(super) type Choice = [i64; MAX_VARIABLES];

/// A constant, and a coefficient for each variable.
type Linear = [i64; 1 + MAX_VARIABLES];

fn constant(number: i64) -> Linear {
    std::array::from_fn(|at| if at == 0 { number } else { 0 })
}

fn is_constant(linear: &Linear) -> bool {
    linear[1..].iter().all(|&coefficient| coefficient == 0)
}

fn evaluate(linear: &Linear, values: &Choice) -> i64 {
    linear[0] + linear[1..].iter().zip(values).map(|(scale, value)| scale * value).sum::<i64>()
}

/// Parses all of some text, which `what` names in errors.
fn parse<'a, T>(
    what: &str,
    text: &'a str,
    variables: &'a [Variable],
    rule: impl FnOnce(&mut Parser<'a>) -> Result<T, String>,
) -> Result<T> {
    if text.len() > MAX_TEXT {
        return Err(Error::argument(format!("a {what} has a limit of {MAX_TEXT} characters")));
    }
    let mut parser = Parser { rest: text.chars().peekable(), variables };
    let parsed = rule(&mut parser).and_then(|parsed| match parser.peek() {
        None => Ok(parsed),
        Some(other) => Err(format!("{other:?} is unexpected")),
    });
    parsed.map_err(|why| Error::argument(format!("bad {what} {text:?}: {why}")))
}

/// A variable, whose bounds are linear in the variables before it.
pub(super) struct Variable {
    pub name: char,
    first: Linear,
    last: Linear,
}

impl Variable {
    /// Parses text such as `n=2..500` or `c=1..b`.
    pub fn parse(text: &str, earlier: &[Variable]) -> Result<Self> {
        let refuse = || {
            Error::argument(format!(
                "{text:?} is no variable; write a letter and a rising range, such as n=2..500"
            ))
        };
        let (name, range) = text.split_once('=').ok_or_else(refuse)?;
        let name = name.trim().parse().ok().filter(char::is_ascii_alphabetic).ok_or_else(refuse)?;
        if earlier.iter().any(|variable| variable.name == name) {
            return Err(Error::argument(format!("{name} has two ranges")));
        }
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        if first.trim().is_empty() || last.trim().is_empty() {
            return Err(refuse());
        }
        let first = parse("bound", first, earlier, Parser::sum)?;
        let last = parse("bound", last.trim_start_matches('='), earlier, Parser::sum)?;
        if is_constant(&first) && is_constant(&last) && first[0] > last[0] {
            return Err(refuse());
        }
        Ok(Self { name, first, last })
    }

    /// Its values, given those of the variables before it.
    pub fn values(&self, earlier: &Choice) -> RangeInclusive<i64> {
        evaluate(&self.first, earlier)..=evaluate(&self.last, earlier)
    }
}

/// A length, and how many rows have it.
pub(super) type Run = (i64, i64);

/// Runs of equal rows, each as a length and a number of rows.
pub(super) struct Pattern(Vec<(Linear, Linear)>);

impl Pattern {
    pub fn parse(text: &str, variables: &[Variable]) -> Result<Self> {
        let runs = parse("family", text, variables, Parser::runs)?;
        let uses = |index: usize| {
            runs.iter().any(|(len, times)| len[index] != 0 || times[index] != 0)
                || variables.iter().any(|later| later.first[index] != 0 || later.last[index] != 0)
        };
        if let Some((_, unused)) = (1..).zip(variables).find(|&(index, _)| !uses(index)) {
            return Err(Error::argument(format!("the family does not use {}", unused.name)));
        }
        Ok(Self(runs))
    }

    /// Replaces `runs` by those of the member at these values, without the empty ones. It gives
    /// `false` if the rows are negative, out of order or all empty.
    pub fn member(&self, values: &Choice, runs: &mut Vec<Run>) -> bool {
        runs.clear();
        let all =
            self.0.iter().map(|(len, times)| (evaluate(len, values), evaluate(times, values)));
        runs.extend(all.filter(|&(_, times)| times != 0));
        let is_diagram = runs.iter().all(|&(len, times)| len >= 0 && times > 0)
            && runs.is_sorted_by(|above, below| above.0 >= below.0);
        runs.retain(|&(len, _)| len > 0);
        is_diagram && !runs.is_empty()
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
            let (first, is_one_term) = self.terms()?;
            runs.push(if self.eat('x') || self.eat('×') {
                (self.sum()?, first)
            } else if !self.eat('^') {
                (first, constant(1))
            } else if is_one_term {
                (first, self.product()?)
            } else {
                let remedy = "to repeat a sum, put it in brackets, as in (n+1)^2";
                return Err(format!("^ repeats a row and is no power; {remedy}"));
            });
            if !self.eat(',') {
                return Ok(runs);
            }
        }
    }

    fn sum(&mut self) -> Result<Linear, String> {
        Ok(self.terms()?.0)
    }

    /// A sum, and whether it is a single term with no sign.
    fn terms(&mut self) -> Result<(Linear, bool), String> {
        let mut total = constant(0);
        let mut sign = if self.eat('-') { -1 } else { 1 };
        let mut is_one_term = sign == 1;
        loop {
            let term = self.product()?;
            total = bounded(std::array::from_fn(|at| total[at] + sign * term[at]))?;
            sign = match () {
                () if self.eat('+') => 1,
                () if self.eat('-') => -1,
                () => return Ok((total, is_one_term)),
            };
            is_one_term = false;
        }
    }

    fn product(&mut self) -> Result<Linear, String> {
        let mut product = self.atom()?;
        // `2n` is a product, but `2 n` is two rows with no comma.
        while self.rest.peek().copied().is_some_and(|c| c == '(' || self.variable(c).is_some())
            || self.eat('*')
        {
            product = match (product, self.atom()?) {
                (scale, other) | (other, scale) if is_constant(&scale) => {
                    bounded(other.map(|part| part * scale[0]))?
                }
                _ => return Err("it is not linear".into()),
            };
        }
        Ok(product)
    }

    fn atom(&mut self) -> Result<Linear, String> {
        let first = self.peek().ok_or("it ends too soon")?;
        if first.is_ascii_digit() {
            let digits = std::iter::from_fn(|| self.rest.next_if(char::is_ascii_digit));
            return bounded(constant(String::from_iter(digits).parse().unwrap_or(i64::MAX)));
        }
        self.rest.next();
        if first == '(' {
            let inside = self.sum()?;
            let unclosed = || "a bracket is not closed; brackets hold one sum".into();
            return self.eat(')').then_some(inside).ok_or_else(unclosed);
        }
        match self.variable(first) {
            Some(index) => Ok(std::array::from_fn(|at| i64::from(at == index + 1))),
            None if first.is_alphabetic() => {
                Err(format!("{first:?} needs a --for, which comes before any bound that uses it"))
            }
            None => Err(format!("{first:?} is unexpected")),
        }
    }
}

fn bounded(linear: Linear) -> Result<Linear, String> {
    let small = linear.iter().all(|part| part.abs() <= LIMIT);
    if small { Ok(linear) } else { Err(format!("a number in it is past the limit of {LIMIT}")) }
}

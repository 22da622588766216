//! Walking through a family's members, with their values.

use std::ops::RangeInclusive;

use chomptb_reader::{Kind, Outcome};

use super::cover::Coverage;
use super::repeat::Terms;
use super::{Family, Finding, Member, Repetition, position};
use crate::answer::Solver;
use crate::error::{Error, Result};
use chomptb_engine::Monitor;

/// What to ask of a family. Start from the default, and set what differs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Question {
    /// The value to find repeats in. `None` means the Grundy value if it is known throughout, and
    /// otherwise the outcome, or the score under weighted rules.
    pub value: Option<Kind>,
    /// Look for the smallest member that has the other outcome.
    pub expect: Option<Outcome>,
    /// Keep only the first member of each series that has this outcome.
    pub first: Option<Outcome>,
    /// Have records say how the values repeat, in place of the members. With `first`, they say how
    /// the last variable depends on the one before it.
    pub repeats: bool,
}

/// A family whose members are all covered, or can be solved.
pub struct Study<'a> {
    pub(in crate::research) family: &'a Family,
    pub(in crate::research) question: Question,
    pub(super) solver: &'a Solver,
    kind: Kind,
    coverage: Coverage<'a>,
}

impl Family {
    /// Checks that every member is covered or can be solved. Where it is cheaper, it solves one
    /// outline around them all.
    ///
    /// # Errors
    /// As [`Solver::cover`], and `BadArgument` if no member is a position.
    pub fn study<'a>(
        &'a self,
        solver: &'a Solver,
        question: Question,
        monitor: &Monitor,
    ) -> Result<Study<'a>> {
        let rules = solver.tables().rules();
        let needed = question.value.unwrap_or(rules.kinds()[0]);
        rules.check_kind(needed)?;
        if question.expect.or(question.first).is_some() {
            rules.check_kind(Kind::Outcome)?;
        }
        if question.first.is_some() && question.repeats && self.variables.len() < 2 {
            let reason = "a law of first members needs two variables or more";
            return Err(chomptb_reader::Error::argument(reason).into());
        }
        let coverage = Coverage::new(self, solver, question, needed, monitor)?;
        let kind =
            question.value.unwrap_or(if coverage.has_grundy { Kind::Grundy } else { needed });
        Ok(Study { family: self, question, solver, kind, coverage })
    }
}

impl Study<'_> {
    /// The family that is studied.
    pub fn family(&self) -> &Family {
        self.family
    }

    /// The kind of value in which it looks for repeats.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// How many choices of the variables give no position.
    pub fn passed_over(&self) -> u64 {
        self.family.choices - self.coverage.members
    }

    /// Visits what it finds. It gives the member with fewest cells that goes against
    /// [`Question::expect`], if there is one.
    ///
    /// # Errors
    /// As [`Solver::cover`], those of a damaged table, and those of `visit`.
    pub fn run<E: From<Error>>(
        &self,
        monitor: &Monitor,
        visit: impl FnMut(Finding) -> Result<(), E>,
    ) -> Result<Option<Member>, E> {
        monitor.start(self.family.choices);
        let mut walk = Walk { study: self, monitor, visit, counterexample: None };
        let is_law = self.question.first.is_some() && self.question.repeats;
        let fixed = self.family.variables.len() - 1 - usize::from(is_law);
        self.family.for_each_range(fixed, &mut Vec::new(), &mut |values, range| match is_law {
            true => walk.law(values, range),
            false => walk.series(values, range).map(drop),
        })?;
        Ok(walk.counterexample)
    }

    fn member(&self, variables: &[i64]) -> Result<Option<Member>> {
        let mut runs = Vec::new();
        if !self.family.member(variables, self.solver.tables().rules(), &mut runs)? {
            return Ok(None);
        }
        let position = position(&runs)?;
        let values = self.coverage.tables(&position)?.values(&position)?;
        let number =
            values.number(self.kind).expect("every member is covered for the study's kind");
        Ok(Some(Member { variables: variables.into(), position, values, number }))
    }
}

/// A study under way.
struct Walk<'a, V> {
    study: &'a Study<'a>,
    monitor: &'a Monitor<'a>,
    visit: V,
    counterexample: Option<Member>,
}

impl<E: From<Error>, V: FnMut(Finding) -> Result<(), E>> Walk<'_, V> {
    /// Goes along the last variable. It gives that variable's value at the first member with the
    /// outcome that is sought, if one is.
    fn series(&mut self, fixed: &[i64], mut range: RangeInclusive<i64>) -> Result<Option<i64>, E> {
        let Question { expect, first, .. } = self.study.question;
        let mut terms = Terms::default();
        while let Some(value) = range.next() {
            self.monitor.check().map_err(Error::from)?;
            self.monitor.advance(1);
            let Some(member) = self.study.member(&[fixed, &[value]].concat())? else { continue };
            let is_smaller = |other: &Member| member.position.cells() < other.position.cells();
            if expect.is_some()
                && expect != member.values.outcome
                && self.counterexample.as_ref().is_none_or(is_smaller)
            {
                self.counterexample = Some(member.clone());
            }
            if first.is_none() {
                terms.push(value, member.number);
                (self.visit)(Finding::Member(member))?;
            } else if first == member.values.outcome {
                (self.visit)(Finding::Member(member))?;
                self.monitor.advance(range.count() as u64);
                return Ok(Some(value));
            }
        }
        if first.is_some() {
            (self.visit)(Finding::Missing(fixed.into()))?;
        } else if !terms.is_empty() {
            self.report(fixed, &terms, Vec::new())?;
        }
        Ok(None)
    }

    /// Goes along the variable before the last, and finds how the first members repeat.
    fn law(&mut self, fixed: &[i64], range: RangeInclusive<i64>) -> Result<(), E> {
        let last = &self.study.family.variables[fixed.len() + 1];
        let mut terms = Terms::default();
        let mut missing = Vec::new();
        for index in range {
            let values = [fixed, &[index]].concat();
            match self.series(&values, last.values(&values).map_err(Error::from)?)? {
                Some(first) => terms.push(index, first),
                None => missing.push(index),
            }
        }
        self.report(fixed, &terms, missing)
    }

    fn report(&mut self, fixed: &[i64], terms: &Terms, missing: Vec<i64>) -> Result<(), E> {
        let repetition = Repetition { variables: fixed.into(), repeat: terms.repeat(), missing };
        (self.visit)(Finding::Repetition(repetition))
    }
}

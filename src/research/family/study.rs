//! Walking through a family's members, with their values.

use std::borrow::Cow;

use chomptb_reader::{Kind, Outcome, Tablebase};

use super::pattern::Choice;
use super::repeat::Terms;
use super::{Family, Finding, Member, Repetition, position};
use crate::Monitor;
use crate::answer::Solver;
use crate::error::{Error, Result};
use crate::research::refuse;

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

impl Question {
    /// Whether it asks how the last variable depends on the one before it.
    pub(crate) fn is_law(&self) -> bool {
        self.first.is_some() && self.repeats
    }
}

/// A family whose members are all covered, or can be solved.
pub struct Study<'a> {
    pub(crate) family: &'a Family,
    pub(crate) question: Question,
    /// The kind of value in which it looks for repeats.
    pub(crate) kind: Kind,
    pub(super) solver: &'a Solver,
    /// The number of choices of the variables that give a position.
    pub(super) members: u64,
    /// Tables that cover every member, unless each is left to the solver in its turn.
    pub(super) whole: Option<Cow<'a, Tablebase>>,
    /// The kinds that the solver is asked for.
    pub(super) solved_kinds: Vec<Kind>,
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
        let kind = question.value.unwrap_or(rules.kinds()[0]);
        rules.check_kind(kind)?;
        if question.expect.or(question.first).is_some() {
            rules.check_kind(Kind::Outcome)?;
        }
        if question.is_law() && self.variables.len() < 2 {
            return refuse("a law of first members needs two variables or more");
        }
        let solved_kinds = Vec::new();
        let mut study =
            Study { family: self, question, kind, solver, members: 0, whole: None, solved_kinds };
        if study.cover(monitor)? && question.value.is_none() {
            study.kind = Kind::Grundy;
        }
        Ok(study)
    }
}

impl Study<'_> {
    /// How many choices of the variables give no position.
    pub fn passed_over(&self) -> u64 {
        self.family.choices - self.members
    }

    /// The number of variables that stay fixed along a [`Repetition`].
    pub(super) fn fixed_variables(&self) -> usize {
        self.family.variables.len() - 1 - usize::from(self.question.is_law())
    }

    /// Visits what it finds. It gives the member with fewest cells that goes against
    /// [`Question::expect`], if there is one.
    ///
    /// # Errors
    /// As [`Solver::cover`], those of a damaged table, and those of `visit`.
    pub fn run<E: From<Error>>(
        &self,
        monitor: &Monitor,
        mut visit: impl FnMut(Finding) -> Result<(), E>,
    ) -> Result<Option<Member>, E> {
        let Self { family, question, .. } = self;
        let fixed = self.fixed_variables();
        let last = family.variables.len() - 1;
        let mut counterexample = None;
        monitor.start(family.choices);
        for outer in family.choices_of(fixed) {
            let mut terms = Terms::default();
            let mut missing = Vec::new();
            // Only a law has more than one series here.
            'series: for mut choice in family.extend(outer, fixed..last) {
                let mut values = family.variables[last].values(&choice);
                while let Some(value) = values.next() {
                    choice[last] = value;
                    let Some(member) = self.member(&choice, monitor)? else { continue };
                    self.keep_counterexample(&member, &mut counterexample);
                    if question.first.is_none() {
                        terms.push(value, member.number);
                        visit(Finding::Member(member))?;
                    } else if question.first == member.values.outcome {
                        terms.push(choice[fixed], value);
                        visit(Finding::Member(member))?;
                        monitor.advance(values.count() as u64);
                        continue 'series;
                    }
                }
                if question.first.is_some() {
                    missing.push(choice[fixed]);
                    visit(Finding::Missing(choice[..last].into()))?;
                }
            }
            if question.is_law() || (question.first.is_none() && !terms.is_empty()) {
                let variables = outer[..fixed].into();
                visit(Finding::Repetition(Repetition {
                    variables,
                    repeat: terms.repeat(),
                    missing,
                }))?;
            }
        }
        Ok(counterexample)
    }

    fn keep_counterexample(&self, member: &Member, smallest: &mut Option<Member>) {
        let is_wrong = self.question.expect.is_some_and(|it| Some(it) != member.values.outcome);
        let is_smaller = |other: &Member| member.position.cells() < other.position.cells();
        if is_wrong && smallest.as_ref().is_none_or(is_smaller) {
            *smallest = Some(member.clone());
        }
    }

    fn member(&self, choice: &Choice, monitor: &Monitor) -> Result<Option<Member>> {
        monitor.check()?;
        monitor.advance(1);
        let mut runs = Vec::new();
        if !self.family.member(choice, self.solver.tables().rules(), &mut runs)? {
            return Ok(None);
        }
        let position = position(&runs)?;
        let values = match &self.whole {
            Some(tables) => tables.values(&position)?,
            None => self.solver.cover(&position, &self.solved_kinds)?.values(&position)?,
        };
        let number = values.number(self.kind).expect("every member has the study's kind");
        let variables = choice[..self.family.variables.len()].into();
        Ok(Some(Member { variables, position, values, number }))
    }
}

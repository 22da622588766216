//! What a study of a family finds, and its records.

use chomptb_reader::{Position, Values};

use super::{Repeat, Study};
use crate::answer::records::{Record, ValueFields, fields, record};

/// A position of a family.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The value of each variable.
    pub variables: Vec<i64>,
    /// The position.
    pub position: Position,
    /// Its values.
    pub values: Values,
    /// Its value of the study's kind; an outcome is 0 for P and 1 for N.
    pub number: i64,
}

/// How a series' values repeat, or how the first members of neighbouring series do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Repetition {
    /// The values of the variables that stay fixed along it.
    pub variables: Vec<i64>,
    /// What was seen, if anything.
    pub repeat: Option<Repeat>,
    /// Of first members: each value of the next variable that has none in range.
    pub missing: Vec<i64>,
}

/// What a study finds, in order.
#[derive(Clone, Debug)]
pub enum Finding {
    /// A member. With [`Question::first`](super::Question::first), a series has at most one.
    Member(Member),
    /// A series with no first member, by the values of all the variables but the last.
    Missing(Vec<i64>),
    /// It follows the members that it describes.
    Repetition(Repetition),
}

impl Study<'_> {
    /// The fields of the records.
    pub fn columns(&self) -> Vec<String> {
        let record = match self.question.repeats {
            true => self.repetition_record(&Repetition::default()),
            false => self.member_record(&[], None),
        };
        record.into_iter().map(|(name, _)| name).collect()
    }

    /// The record of a finding, if it is of the sort that the question asks for. Each ends with
    /// [`passed_over`](Study::passed_over).
    pub fn record(&self, finding: &Finding) -> Option<Record> {
        match (finding, self.question.repeats) {
            (Finding::Member(member), false) => {
                Some(self.member_record(&member.variables, Some(member)))
            }
            (Finding::Missing(variables), false) => Some(self.member_record(variables, None)),
            (Finding::Repetition(repetition), true) => Some(self.repetition_record(repetition)),
            _ => None,
        }
    }

    /// A line on how something repeats, and another if some series have no first member.
    pub fn describe(&self, repetition: &Repetition) -> String {
        let names = self.family.names();
        let index = names[repetition.variables.len()];
        let last = names[names.len() - 1];
        let mut label = self.family.label(&repetition.variables);
        if !label.is_empty() {
            label += ": ";
        }
        let mut text = label.clone();
        if self.question.first.is_none() {
            text += &format!("{}: ", self.kind);
        }
        let Repetition { repeat, missing, .. } = repetition;
        text += &match repeat {
            None => "no period seen".into(),
            Some(repeat @ Repeat { period, starts_at, step, repeats, ends_at, .. }) => {
                let claim = match self.question.first {
                    Some(_) => format!("{last} = {}", repeat.formula(index)),
                    None if *step == 0 => format!("the values have period {period}"),
                    None => {
                        format!("the differences, which add up to {step}, have period {period}")
                    }
                };
                let is_cut_short = missing.last().is_some_and(|missing| missing > ends_at);
                let end =
                    if is_cut_short { format!(" to {index}={ends_at}") } else { String::new() };
                format!(
                    "{claim} from {index}={starts_at}{end} (observed over {repeats} repeats, not proved)"
                )
            }
        };
        if let Some((first, wanted)) = missing.first().zip(self.question.first) {
            text += &format!("\n{label}no {last} in range is {wanted} for {index}={first}");
            if missing.len() > 1 {
                text += &format!(" and {} more", missing.len() - 1);
            }
        }
        text
    }

    /// A record of the first `count` variables, in which those past `values` are null.
    fn variables_record(&self, count: usize, values: &[i64]) -> Record {
        let names = self.family.names().into_iter().take(count).enumerate();
        names.map(|(at, name)| (name.into(), values.get(at).copied().into())).collect()
    }

    fn member_record(&self, variables: &[i64], member: Option<&Member>) -> Record {
        let rules = self.solver.tables().rules();
        let mut all = self.variables_record(usize::MAX, variables);
        all.insert("position".into(), member.map(|member| member.position.rows()).into());
        all.extend(fields(&ValueFields::new(rules, &[], |kind| member?.values.number(kind))));
        all.insert("passed_over".into(), self.passed_over().into());
        all
    }

    fn repetition_record(&self, repetition: &Repetition) -> Record {
        let is_law = self.question.is_law();
        let fixed = self.fixed_variables();
        let repeat = repetition.repeat.as_ref();
        let mut all = self.variables_record(fixed, &repetition.variables);
        all.extend(record([
            ("kind", if is_law { "first" } else { self.kind.name() }.into()),
            ("period", repeat.map(|repeat| repeat.period).into()),
            ("starts_at", repeat.map(|repeat| repeat.starts_at).into()),
            ("step", repeat.map(|repeat| repeat.step).into()),
            ("repeats", repeat.map(|repeat| repeat.repeats).into()),
        ]));
        if is_law {
            let law = repeat.map(|repeat| repeat.formula(self.family.names()[fixed]));
            all.extend(record([("law", law.into()), ("missing", repetition.missing[..].into())]));
        }
        all.insert("passed_over".into(), self.passed_over().into());
        all
    }
}

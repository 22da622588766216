//! What a study of a family finds, and its records.

use chomptb_reader::{Position, Values};
use serde::Serialize;

use super::{Repeat, Study};
use crate::answer::records::{Record, ValueFields, fields};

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
#[derive(Clone, Debug)]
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
            true => self.repetition_record(&Repetition {
                variables: Vec::new(),
                repeat: None,
                missing: Vec::new(),
            }),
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
            text += &format!("{}: ", self.kind());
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
        let mut record = self.variables_record(usize::MAX, variables);
        record.extend(fields(&MemberFields {
            position: member.map(|member| member.position.rows()),
            values: ValueFields::new(self.solver.tables().rules(), &[], |kind| {
                member?.values.number(kind)
            }),
            passed_over: self.passed_over(),
        }));
        record
    }

    fn repetition_record(&self, repetition: &Repetition) -> Record {
        let names = self.family.names();
        let is_law = self.question.first.is_some();
        let fixed = names.len() - 1 - usize::from(is_law);
        let repeat = repetition.repeat.as_ref();
        let mut record = self.variables_record(fixed, &repetition.variables);
        record.extend(fields(&RepetitionFields {
            kind: if is_law { "first".into() } else { self.kind().to_string() },
            period: repeat.map(|repeat| repeat.period),
            starts_at: repeat.map(|repeat| repeat.starts_at),
            step: repeat.map(|repeat| repeat.step),
            repeats: repeat.map(|repeat| repeat.repeats),
            law: is_law.then(|| repeat.map(|repeat| repeat.formula(names[fixed]))),
            missing: is_law.then_some(&repetition.missing),
            passed_over: self.passed_over(),
        }));
        record
    }
}

/// What follows the variables in the record of a [`Member`], or of a series that has none.
#[derive(Serialize)]
struct MemberFields<'a> {
    position: Option<&'a [u32]>,
    #[serde(flatten)]
    values: ValueFields,
    passed_over: u64,
}

/// What follows the variables in the record of a [`Repetition`].
#[derive(Serialize)]
struct RepetitionFields<'a> {
    kind: String,
    period: Option<i64>,
    starts_at: Option<i64>,
    step: Option<i64>,
    repeats: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    law: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<&'a [i64]>,
    passed_over: u64,
}

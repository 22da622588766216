//! A position's values, as one field for each kind.

use std::fmt;

use chomptb_reader::{Kind, Rules};
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The values in a record. A field is null where no table gives its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueFields {
    /// In the order of [`Kind::ALL`]: `None` if the record has no such field.
    numbers: [Option<Option<i64>>; Kind::ALL.len()],
}

impl ValueFields {
    /// The kinds that have a field: those that were asked for, or else those of standard Chomp and
    /// of these rules.
    pub fn kinds(rules: &Rules, asked: &[Kind]) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |kind| match asked {
            [] => Rules::Standard.kinds().contains(kind) || rules.kinds().contains(kind),
            _ => asked.contains(kind),
        })
    }

    /// The fields of [`ValueFields::kinds`], given the number of each. An outcome is 0 for P.
    pub fn new(rules: &Rules, asked: &[Kind], mut number: impl FnMut(Kind) -> Option<i64>) -> Self {
        let mut numbers = [None; Kind::ALL.len()];
        for kind in Self::kinds(rules, asked) {
            numbers[kind as usize] = Some(number(kind));
        }
        Self { numbers }
    }

    /// The number of one kind, if the record has it.
    pub fn get(&self, kind: Kind) -> Option<i64> {
        self.numbers[kind as usize].flatten()
    }

    fn iter(&self) -> impl Iterator<Item = (Kind, Option<i64>)> {
        Kind::ALL.into_iter().zip(self.numbers).filter_map(|(kind, field)| Some((kind, field?)))
    }

    /// The letter that stands for a number, if its kind is written as letters.
    pub fn letter(kind: Kind, number: i64) -> Option<&'static str> {
        (kind == Kind::Outcome).then_some(if number == 0 { "P" } else { "N" })
    }
}

impl Serialize for ValueFields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (kind, number) in self.iter() {
            match number.and_then(|number| Self::letter(kind, number)) {
                Some(letter) => map.serialize_entry(kind.name(), letter)?,
                None => map.serialize_entry(kind.name(), &number)?,
            }
            if let Some(number) = number.filter(|&number| may_be_rounded(number)) {
                map.serialize_entry(&format!("{kind}_text"), &number.to_string())?;
            }
        }
        map.end()
    }
}

/// The values that are known, such as `N, grundy 9, length 7`.
impl fmt::Display for ValueFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let known = self.iter().filter_map(|(kind, number)| Some((kind, number?)));
        for (index, (kind, number)) in known.enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            match Self::letter(kind, number) {
                Some(letter) => f.write_str(letter)?,
                None => write!(f, "{kind} {number}")?,
            }
        }
        Ok(())
    }
}

/// Whether JavaScript, which reads numbers as doubles, might round this one.
pub(crate) fn may_be_rounded(number: i64) -> bool {
    number.unsigned_abs() >= 1 << 53
}

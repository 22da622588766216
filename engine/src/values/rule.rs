//! All that the engine knows of each kind of value. A new kind needs only an entry here.

use chomptb_reader::Kind;

use super::{grundy, length, outcome, score};

/// How one kind of value is found and held.
#[derive(Clone, Copy)]
pub struct Rule {
    /// A diagram's number, less its weight, from each follower's number plus that follower's
    /// weight. Only weighted games have weights other than 0.
    pub value: fn(followers: &[i64]) -> i64,
    pub form: Form,
    /// A faster way than calling `value` for each diagram, if the kind has one.
    pub kernel: Option<Kernel>,
}

/// How a run holds the numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Zeros and ones, as a list of the zeros.
    Losses,
    /// Numbers from 0 to 65,535.
    Counts,
    /// Any 64-bit numbers.
    Scores,
}

/// The summaries that every method has vector code for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kernel {
    Outcomes,
    Grundy,
    Lengths,
}

impl Rule {
    pub fn of(kind: Kind) -> Self {
        let rule = |value, form, kernel| Self { value, form, kernel };
        match kind {
            Kind::Outcome => rule(outcome::value, Form::Losses, Some(Kernel::Outcomes)),
            Kind::Grundy => rule(grundy::value, Form::Counts, Some(Kernel::Grundy)),
            Kind::Length => rule(length::value, Form::Counts, Some(Kernel::Lengths)),
            Kind::Score => rule(score::value, Form::Scores, None),
            // `Kind` is not exhaustive outside its crate, so the compiler cannot point here.
            _ => unimplemented!("the engine has no rule for {kind}"),
        }
    }
}

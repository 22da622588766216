//! The values that the engine works with, and the rule that each kind follows.

mod builder;
mod grundy;
mod length;
mod losses;
mod outcome;
mod rule;
mod run;
mod score;
#[cfg(target_arch = "x86_64")]
mod sse;
mod summary;

pub(crate) use builder::Numbers;
pub use builder::RunBuilder;
pub(crate) use grundy::Set;
pub(crate) use length::Best;
pub use losses::LossList;
pub(crate) use losses::MARGIN;
pub(crate) use outcome::Lanes;
pub use rule::Rule;
pub(crate) use rule::{Form, Kernel};
pub use run::{Run, RunData, overlapping};
pub(crate) use run::{SLACK, bounds};
pub(crate) use score::Greatest;
pub(crate) use summary::{Join, Number, Summary, chain, join};

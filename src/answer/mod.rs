//! Answers for one position: from tables where they cover it, and otherwise by solving inside it.
//!
//! A position's values depend only on its **sub-positions**, the diagrams that fit inside it. A
//! hook or a staircase has far fewer of them than the box around it.
//!
//! ```
//! use chomptb::answer::{self, SolveOptions};
//! use chomptb::reader::{Grundy, Rules};
//!
//! let position = "30,2,1^20".parse()?;
//! let tables = answer::solve(&position, &Rules::Standard, &[], &SolveOptions::default())?;
//! assert_eq!(tables.grundy(&position)?, Grundy(13));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For many positions, keep a [`Solver`]. Solving reads no file and no clock.

pub(crate) mod advice;
pub mod batch;
mod cost;
pub(crate) mod history;
pub(crate) mod opponent;
mod options;
pub(crate) mod outline;
pub(crate) mod puzzle;
pub(crate) mod records;
mod run;
mod solutions;
mod solver;

use chomptb_reader::{Kind, Position, Rules, Tablebase};
pub use cost::Cost;
#[cfg(feature = "cli")]
pub(crate) use cost::duration;
pub use options::SolveOptions;
pub use solver::Solver;

pub use crate::error::Excess;
use crate::error::Result;

/// Solves a position from nothing, and gives tables in memory that answer for it and for all
/// inside it. `kinds` is as for [`Solver::cover`].
///
/// # Errors
/// As [`Solver::cover`].
pub fn solve(
    position: &Position,
    rules: &Rules,
    kinds: &[Kind],
    options: &SolveOptions,
) -> Result<Tablebase> {
    let solver = Solver::new(Tablebase::new(rules.clone()), options.clone());
    Ok(solver.cover(position, kinds)?.into_owned())
}

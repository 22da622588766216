//! Byrnes's dichotomy, with proofs. A **tail** is the rows below the first two. Above each, the
//! P-positions are finite in number, or the difference of their first two rows is eventually
//! periodic.
//!
//! ```
//! use chomptb::{Monitor, answer::Solver, reader::Tablebase, research::periods};
//!
//! let solver = Solver::without_solving(Tablebase::builtin());
//! let tail = periods::of_tail(&solver, "3x10".parse()?, &"3".parse()?, &Monitor::default())?;
//! assert_eq!(tail.kind, periods::Verdict::Finite);
//! assert_eq!(tail.positions.unwrap(), [[6, 3, 3], [7, 4, 3], [5, 5, 3]]);
//! # Ok::<(), chomptb::Error>(())
//! ```

mod cycle;
mod prover;
mod table;
mod three_rows;

use std::ops::Range;

use chomptb_reader::walk::View;
use chomptb_reader::{BoxSize, Kind, Position, Rank, Rules};
use cycle::Cycle;
use prover::Prover;
use serde::Serialize;
pub(crate) use three_rows::ThreeRows;
pub use three_rows::{MAX_THIRD_ROW, ThirdRow, third_rows, third_rows_seconds};

use super::refuse;
use crate::Monitor;
use crate::answer::Solver;
use crate::error::{Error, Result};

/// The most tails, each of which is remembered in 20 bytes.
const MAX_TAILS: u64 = 1 << 27;

/// What is proved of a tail's P-positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// There are finitely many.
    Finite,
    /// The differences of their first two rows repeat for ever.
    Periodic,
    /// The box is too narrow to tell.
    Undecided,
}

/// The record of one tail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tail {
    /// Its rows, or a single 0 if it has none.
    pub tail: Vec<u32>,
    /// What is proved.
    pub kind: Verdict,
    /// The least period.
    pub period: Option<u32>,
    /// The least second row from which the period holds.
    pub starts_at: Option<u32>,
    /// The greatest second row up to which each has its P-position in the table.
    pub checked_to: u32,
    /// The first row less the second, for one period from `starts_at`.
    pub differences: Vec<u32>,
    /// The P-positions: all that the table has of a finite list, or those before a period starts.
    /// A [`ThirdRow`] has no such field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions: Option<Vec<Vec<u32>>>,
    /// Whether `positions` and the period give every P-position. It is false if some of a finite
    /// list is too wide for the box, or the tail is undecided.
    pub complete: bool,
}

impl Tail {
    /// A complete record with no positions. `otherwise` is the verdict if there is no cycle.
    fn new(tail: Vec<u32>, cycle: Option<Cycle>, otherwise: Verdict, checked_to: u32) -> Self {
        Self {
            tail,
            kind: if cycle.is_some() { Verdict::Periodic } else { otherwise },
            period: cycle.as_ref().map(Cycle::period),
            starts_at: cycle.as_ref().map(|cycle| cycle.starts_at),
            checked_to,
            differences: cycle.map(|cycle| cycle.differences).unwrap_or_default(),
            positions: None,
            complete: true,
        }
    }
}

/// The box that the tails of `size` lie in.
fn tails(solver: &Solver, size: BoxSize) -> Result<BoxSize> {
    if size.rows() < 3 {
        return refuse("periods need a box of three rows or more");
    }
    if *solver.tables().rules() != Rules::Standard {
        return refuse("periods are proved only for standard rules");
    }
    Ok(BoxSize::new(size.rows() - 2, size.cols())?)
}

/// Decides the tails of a box in rank order, to the end of `listed`. Only those in that range get
/// their `positions` and `complete`.
fn prove<E: From<Error>>(
    solver: &Solver,
    size: BoxSize,
    listed: Range<u64>,
    monitor: &Monitor,
    visit: &mut dyn FnMut(Tail) -> Result<(), E>,
) -> Result<(), E> {
    if listed.end > MAX_TAILS {
        refuse::<()>(format!("{size} has over 2^27 tails, the limit; take fewer rows"))?;
    }
    let tails = tails(solver, size)?;
    let mut prover = Prover::new(tails, listed.start);
    let decide = &mut |first_rows: &[u32]| visit(prover.decide(first_rows));
    if let Some(three_rows) = ThreeRows::instead_of_solving(solver, size) {
        return three_rows.for_each(listed.end as u32 - 1, monitor, decide);
    }
    let tables = solver.cover(&size.rectangle(), &[Kind::Outcome])?;
    let view = View::upright(&tables, size, Kind::Outcome).map_err(Error::from)?;
    table::for_each(&view, tails, listed.end, monitor, decide)
}

/// Visits every tail of a box, in rank order.
///
/// # Errors
/// Those of `visit` and [`Solver::cover`]; and a bad argument for under three rows, over 2^27
/// tails, or rules other than standard.
pub fn for_each<E: From<Error>>(
    solver: &Solver,
    size: BoxSize,
    monitor: &Monitor,
    mut visit: impl FnMut(Tail) -> Result<(), E>,
) -> Result<(), E> {
    prove(solver, size, 0..tails(solver, size)?.count(), monitor, &mut visit)
}

/// One tail. Its proof rests on those of the tails before it in rank order, which are made too.
///
/// # Errors
/// As [`for_each`], and a bad argument if the box has no room for the tail.
pub fn of_tail(solver: &Solver, size: BoxSize, tail: &Position, monitor: &Monitor) -> Result<Tail> {
    let Ok(Rank(rank)) = tails(solver, size)?.rank(tail) else {
        let least = format!("{}x{}", tail.height() + 2, tail.width());
        return refuse(format!("that tail needs a box of at least {least}, not {size}"));
    };
    let mut last = None;
    prove::<Error>(solver, size, rank..rank + 1, monitor, &mut |tail| {
        last = Some(tail);
        Ok(())
    })?;
    Ok(last.expect("the tail is the last one visited"))
}

/// In a box of three rows, the third rows whose period is above 1, as far as the first that is
/// undecided. This is OEIS A147983.
///
/// # Errors
/// As [`for_each`], and a bad argument for more than three rows.
pub fn above_one(solver: &Solver, size: BoxSize, monitor: &Monitor) -> Result<Vec<u32>> {
    let count = tails(solver, size)?.count();
    if size.rows() != 3 {
        return refuse("tails are one sequence only in a box of three rows");
    }
    let mut terms = Vec::new();
    let mut decided = true;
    prove::<Error>(solver, size, count..count, monitor, &mut |tail| {
        decided &= tail.kind != Verdict::Undecided;
        terms.extend((decided && tail.period > Some(1)).then_some(tail.tail[0]));
        Ok(())
    })?;
    Ok(terms)
}

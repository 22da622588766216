//! Byrnes's dichotomy, with proofs. A **tail** is the rows below the first two. Above each, the
//! P-positions are finite in number, or the difference of their first two rows is eventually
//! periodic.
//!
//! ```
//! use chomptb::reader::Tablebase;
//! use chomptb::research::{QUIET, periods};
//!
//! let tail = periods::of_tail(&Tablebase::builtin(), "3x10".parse()?, &"3".parse()?, QUIET)?;
//! assert_eq!(tail.kind, periods::Verdict::Finite);
//! assert_eq!(tail.positions, [[6, 3, 3], [7, 4, 3], [5, 5, 3]]);
//! # Ok::<(), chomptb::reader::Error>(())
//! ```

mod prover;

use chomptb_reader::raw::View;
use chomptb_reader::{BoxSize, Error, Kind, Position, Result, Rules, Tablebase};
use prover::{Found, Proof};
use serde::Serialize;

use super::Advance;

/// What a table proves of a tail's P-positions.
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
    pub period: Option<usize>,
    /// The least second row from which the period holds.
    pub starts_at: Option<u32>,
    /// The greatest second row up to which each has its P-position in the table.
    pub checked_to: u32,
    /// The first row less the second, for one period from `starts_at`.
    pub differences: Vec<u32>,
    /// The P-positions: all that the table has of a finite list, or those before a period starts.
    pub positions: Vec<Vec<u32>>,
    /// Whether some of a finite list is too wide for the box.
    #[serde(skip)]
    pub partial: bool,
}

impl Tail {
    fn new(proof: Proof) -> Self {
        let (kind, starts_at, differences) = match proof.found {
            Found::Finite => (Verdict::Finite, None, Vec::new()),
            Found::Periodic { starts_at, differences } => {
                (Verdict::Periodic, Some(starts_at), differences)
            }
            Found::Undecided => (Verdict::Undecided, None, Vec::new()),
        };
        let position = |&(p, q): &(u32, u32)| trimmed([&[p, q], proof.rows].concat());
        Self {
            tail: trimmed(proof.rows.to_vec()),
            kind,
            period: starts_at.map(|_| differences.len()),
            starts_at,
            checked_to: proof.checked_to,
            differences,
            positions: proof.positions.iter().map(position).collect(),
            partial: proof.partial,
        }
    }
}

/// Rows without the zeros at their end, but at least one.
fn trimmed(mut rows: Vec<u32>) -> Vec<u32> {
    rows.truncate(rows.partition_point(|&len| len > 0).max(1));
    rows
}

/// The box that the tails of `size` lie in.
fn tails(tables: &Tablebase, size: BoxSize) -> Result<BoxSize> {
    if size.rows() < 3 {
        return Err(Error::argument("periods need a box of three rows or more"));
    }
    if *tables.rules() != Rules::Standard {
        return Err(Error::argument("periods are proved only for standard rules"));
    }
    BoxSize::new(size.rows() - 2, size.cols())
}

/// Visits every tail of a box, in rank order.
///
/// # Errors
/// Those of `visit`; [`Error::BadArgument`] for under three rows, over 2^27 tails, or rules other
/// than standard; and [`Error::NotCovered`].
pub fn for_each<E: From<Error>>(
    tables: &Tablebase,
    size: BoxSize,
    advance: Advance,
    mut visit: impl FnMut(Tail) -> Result<(), E>,
) -> Result<(), E> {
    let count = tails(tables, size)?.count();
    let view = View::upright(tables, size, Kind::Outcome)?;
    prover::for_each(&view, count, advance, |proof| visit(Tail::new(proof)))
}

/// One tail. Its proof rests on those of the tails before it in rank order, which are made too.
///
/// # Errors
/// As [`for_each`], and [`Error::BadArgument`] if the box has no room for the tail.
pub fn of_tail(
    tables: &Tablebase,
    size: BoxSize,
    tail: &Position,
    advance: Advance,
) -> Result<Tail> {
    let rank = tails(tables, size)?.rank(tail).map_err(|_| {
        let (rows, cols) = (tail.height() + 2, tail.width());
        Error::argument(format!("that tail needs a box of at least {rows}x{cols}, not {size}"))
    })?;
    let view = View::upright(tables, size, Kind::Outcome)?;
    let (mut seen, mut last) = (0, None);
    prover::for_each::<Error>(&view, rank.0 + 1, advance, |proof| {
        last = (seen == rank.0).then(|| Tail::new(proof));
        seen += 1;
        Ok(())
    })?;
    Ok(last.expect("the tail is the last one visited"))
}

/// In a box of three rows, the third rows whose period is above 1, as far as the first that is
/// undecided. This is OEIS A147983.
///
/// # Errors
/// As [`for_each`], and [`Error::BadArgument`] for more than three rows.
pub fn above_one(tables: &Tablebase, size: BoxSize, advance: Advance) -> Result<Vec<u32>> {
    let count = tails(tables, size)?.count();
    if size.rows() != 3 {
        return Err(Error::argument("tails are one sequence only in a box of three rows"));
    }
    let view = View::upright(tables, size, Kind::Outcome)?;
    let (mut terms, mut decided) = (Vec::new(), true);
    prover::for_each::<Error>(&view, count, advance, |proof| {
        match proof.found {
            Found::Undecided => decided = false,
            Found::Periodic { differences, .. } if decided && differences.len() > 1 => {
                terms.push(proof.rows[0]);
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(terms)
}

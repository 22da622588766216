//! Summaries, which let the fast methods find a value without listing a diagram's followers.

use crate::vector::keep_loop;

/// What is gathered of a diagram's followers, in any order and in any groups.
pub trait Join: Copy + Send {
    /// That of no follower.
    const NONE: Self;

    /// That of both sets of followers.
    fn join(self, other: Self) -> Self;

    /// The same, for code that takes one summary at a time. Unlike `join`, it may be vector code that
    /// the compiler cannot widen to several summaries.
    #[inline(always)]
    fn join_one(self, other: Self) -> Self {
        self.join(other)
    }
}

/// The values of some followers, as far as they decide a diagram's value. That value is kept as the
/// summary of the one diagram, ready to be joined into others.
pub trait Summary: Join {
    /// A summary that settles to `NONE`. A diagram that is no position gets it, so that it adds
    /// nothing to those that contain it.
    const SILENT: Self;

    /// The value of a diagram whose followers are all in this summary.
    fn settle(self) -> Self;
}

/// A summary for one diagram at a time, which converts to and from a table's numbers.
pub trait Number: Join {
    /// The least number that it cannot give. A diagram with no less takes another pass, in which
    /// all numbers are smaller by this much.
    const WINDOW: i64 = i64::MAX;

    /// The summary of one follower that has this number.
    fn of(number: i64) -> Self;

    /// The number of a diagram whose followers are all in this summary.
    fn number(self) -> i64;

    /// The summary of followers that have these numbers.
    #[inline(always)]
    fn of_all(numbers: impl Iterator<Item = i64>) -> Self {
        numbers.map(Self::of).fold(Self::NONE, Self::join)
    }
}

/// Joins each entry of `from` into the entry of `into` at the same index. Joining twice must
/// change nothing, which holds for every summary of values.
#[inline(always)]
pub fn join<S: Join>(into: &mut [S], from: &[S]) {
    let join_eight = |into: &mut [S; 8], from: &[S; 8]| {
        *into = std::array::from_fn(|at| into[at].join(from[at]));
    };
    let from = &from[..into.len()];
    // The last eight may overlap those before.
    let (Some(&(mut last)), Some(last_from)) = (into.last_chunk(), from.last_chunk()) else {
        return into.iter_mut().zip(from).for_each(|(into, &from)| *into = into.join(from));
    };
    join_eight(&mut last, last_from);
    for (into, from) in into.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        join_eight(into, from);
        keep_loop();
    }
    let end = into.len();
    into[end - 8..].copy_from_slice(&last);
}

/// Solves a single row, where each length can move to every shorter one.
#[inline(always)]
pub fn chain<S: Join>(cells: &mut [S], mut settle: impl FnMut(S) -> S) {
    let mut shorter = S::NONE;
    for cell in cells {
        *cell = settle(cell.join_one(shorter));
        shorter = shorter.join_one(*cell);
    }
}

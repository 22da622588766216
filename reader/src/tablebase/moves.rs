//! Judging a position's moves.

use super::Tablebase;
use crate::error::gather;
use crate::value::Merit;
use crate::{Bite, Kind, Move, Position, Result, Rules, Table, Values};

/// A move, with the position that it leaves and the values for the player who faces that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Follower {
    /// The move.
    pub action: Move,
    /// The position after it.
    pub leaves: Position,
    /// The values of `leaves`.
    pub values: Values,
}

impl Tablebase {
    /// The bites that leave a P-position, by row and then column. It costs a lookup a cell.
    /// Under weighted rules, which have no winner, they are the bites that get the best score.
    ///
    /// ```
    /// use chomptb_reader::{Bite, Tablebase};
    ///
    /// let bites = Tablebase::builtin().winning_bites(&"8x10".parse()?)?;
    /// assert_eq!(bites, [Bite::new(4, 9), Bite::new(5, 6)]);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::values`].
    pub fn winning_bites(&self, position: &Position) -> Result<Vec<Bite>> {
        if self.rules != Rules::Standard {
            let moves = self.winning_moves(position)?;
            return Ok(moves.iter().filter_map(|(action, _)| action.as_bite()).collect());
        }
        let table = self.table_for(position, Kind::Outcome)?;
        let mut bites = Vec::new();
        let mut failure = None;
        let small = table.small_outcomes(position.rows());
        table.index().for_each_bite(position.rows(), |bite, left| {
            let is_p = match left.place().filter(|&place| place < small.len() as u64) {
                Some(place) => Ok(small[place as usize]),
                None => table.number(Kind::Outcome, left).map(|outcome| outcome == 0),
            };
            match is_p {
                Ok(is_p) => bites.extend(is_p.then_some(bite)),
                Err(error) => failure = Some(error),
            }
        });
        failure.map_or(Ok(()), Err)?;
        bites.sort_unstable();
        Ok(bites)
    }

    /// As [`Tablebase::winning_bites`], for moves of every sort, each with what it leaves.
    ///
    /// # Errors
    /// As [`Tablebase::values`].
    pub fn winning_moves(&self, position: &Position) -> Result<Vec<(Move, Position)>> {
        if self.rules == Rules::Standard {
            let bites = self.winning_bites(position)?.into_iter();
            return Ok(bites.map(|bite| (Move::Bite(bite), position.without(bite))).collect());
        }
        let table = self.table_for(position, self.rules.kinds()[0])?;
        let kind = table.info().kind;
        // Where there are scores, the best moves are those that get the position's own.
        let own_score = kind.is_signed().then(|| self.number(kind, position)).transpose()?;
        let best_cost =
            own_score.map(|score| i128::from(score) - i128::from(self.weight(position.rows())));
        let mut moves = Vec::new();
        self.for_each_stored(table, position, |action, leaves, stored| {
            let (loses, cost) = self.merit(kind, leaves, stored);
            if !loses && best_cost.is_none_or(|best| cost == best) {
                moves.push((action, Position::from_sorted(leaves)));
            }
        })?;
        moves.sort_unstable();
        Ok(moves)
    }

    /// The best move, with what it leaves. Where lengths are known it is the fastest win or the
    /// slowest loss; otherwise it is the first winning move, or the one that eats least. Ties go by
    /// row, then column. A position with no move gives `None`. It costs a lookup a cell.
    ///
    /// ```
    /// use chomptb_reader::Tablebase;
    ///
    /// let (action, leaves) = Tablebase::builtin().best_move(&"3x4".parse()?)?.unwrap();
    /// assert_eq!(format!("{action} leaves {leaves}"), "bite (2,3) leaves 4,2,2");
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::values`].
    pub fn best_move(&self, position: &Position) -> Result<Option<(Move, Position)>> {
        let table = self.judge(position)?;
        let mut best = None;
        let mut rows = Vec::new();
        self.for_each_stored(table, position, |action, leaves, stored| {
            let merit = self.merit(table.info().kind, leaves, stored);
            if best.is_none_or(|best| (merit, action) < best) {
                best = Some((merit, action));
                leaves.clone_into(&mut rows);
            }
        })?;
        Ok(best.map(|(_, action)| (action, Position::from_sorted(&rows))))
    }

    /// Every move with its values, best first by the rule of [`Tablebase::best_move`].
    ///
    /// ```
    /// use chomptb_reader::{Outcome, Tablebase};
    ///
    /// let moves = Tablebase::builtin().moves(&"2x2".parse()?)?;
    /// let left: Vec<_> = moves.iter().filter_map(|follower| follower.values.outcome).collect();
    /// assert_eq!(left, [Outcome::P, Outcome::N, Outcome::N]);
    /// # Ok::<(), chomptb_reader::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Tablebase::values`].
    pub fn moves(&self, position: &Position) -> Result<Vec<Follower>> {
        let kind = self.judge(position)?.info().kind;
        let valued = |(action, leaves): (Move, Position)| {
            Ok(Follower { action, values: self.values(&leaves)?, leaves })
        };
        let mut moves: Vec<Follower> = gather(self.rules.moves(position)?.into_iter().map(valued))?;
        moves.sort_by_cached_key(|Follower { leaves, values, .. }| {
            let stored = values.number(kind).expect("a table covers all inside a position");
            self.merit(kind, leaves.rows(), stored)
        });
        Ok(moves)
    }

    /// The table that tells moves apart best.
    fn judge(&self, position: &Position) -> Result<&Table> {
        let by_length = self.table_for(position, Kind::Length);
        by_length.or_else(|_| self.table_for(position, self.rules.kinds()[0]))
    }

    fn weight(&self, rows: &[u32]) -> i64 {
        self.rules.with_game(|game| game.weight(rows))
    }

    fn merit(&self, kind: Kind, leaves: &[u32], stored: i64) -> Merit {
        kind.merit(leaves, stored, self.weight(leaves))
    }

    /// Visits each move with the rows that it leaves and the number that `table` stores for them.
    pub(crate) fn for_each_stored(
        &self,
        table: &Table,
        position: &Position,
        mut visit: impl FnMut(Move, &[u32], i64),
    ) -> Result<()> {
        let mut failure = None;
        let mut look_up = |action, leaves: &[u32]| {
            let location = table.locate(leaves, table.info().kind);
            match location.and_then(|location| table.pages().get(location)) {
                Ok(stored) => visit(action, leaves, stored),
                Err(error) => failure = Some(error),
            }
        };
        self.rules.with_game(|game| game.moves(position.rows(), &mut Vec::new(), &mut look_up));
        failure.map_or(Ok(()), Err)
    }
}

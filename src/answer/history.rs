//! A game as it was played: its moves, its result, and the move that decided it.

use chomptb_reader::{Error, Kind, Move, Position, Result, Rules, Tablebase};

use super::records::MoveRecord;

/// A player, by who moved first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Player {
    First,
    Second,
}

impl Player {
    /// Who moves when so many moves have been made.
    pub fn after(moves: usize) -> Self {
        if moves.is_multiple_of(2) { Self::First } else { Self::Second }
    }
}

/// The last move that changed who would win with best play.
#[derive(serde::Serialize)]
pub(crate) struct Slip {
    /// Its number, from 1.
    pub turn: usize,
    /// Who would have won until then; `None` for a draw.
    pub winner: Option<Player>,
    /// A move that would have kept that result.
    pub better: MoveRecord,
}

/// A start, and legal moves from it.
pub(crate) struct History {
    rules: Rules,
    /// The start, and then what each move left.
    positions: Vec<Position>,
    actions: Vec<Move>,
}

impl History {
    pub fn new(rules: &Rules, start: Position) -> Result<Self> {
        rules.check(start.rows())?;
        Ok(Self { rules: rules.clone(), positions: vec![start], actions: Vec::new() })
    }

    /// The position after so many moves.
    pub fn position(&self, moves: usize) -> &Position {
        &self.positions[moves]
    }

    pub fn now(&self) -> &Position {
        self.position(self.actions.len())
    }

    #[cfg(feature = "cli")]
    pub fn actions(&self) -> &[Move] {
        &self.actions
    }

    /// Makes a move for whoever is to move.
    pub fn play(&mut self, action: Move) -> Result<()> {
        let leaves = self.rules.with_game(|game| game.leaves(self.now().rows(), action));
        let leaves = leaves.ok_or_else(|| {
            let number = self.actions.len() + 1;
            let now = self.now().label();
            Error::argument(format!("move {number} is not legal: nobody can {action} in {now}"))
        })?;
        self.positions.push(Position::new(leaves)?);
        self.actions.push(action);
        Ok(())
    }

    /// Takes back all but so many moves.
    #[cfg(feature = "cli")]
    pub fn truncate(&mut self, moves: usize) {
        self.positions.truncate(moves + 1);
        self.actions.truncate(moves);
    }

    pub fn is_over(&self) -> bool {
        let mut is_over = true;
        for_each_move(&self.rules, self.now(), &mut |_, _| is_over = false);
        is_over
    }

    /// Whether the result goes by the weights eaten, and not by who moves last.
    pub fn is_scored(&self) -> bool {
        self.rules.kinds() == [Kind::Score]
    }

    /// The weight that a player has eaten.
    pub fn eaten(&self, player: Player) -> i64 {
        let own = (0..self.actions.len()).filter(|&at| Player::after(at) == player);
        own.map(|at| self.weight_of(at)).sum()
    }

    /// The weight that the move after so many others ate.
    fn weight_of(&self, at: usize) -> i64 {
        let before = self.position(at).rows();
        let after = self.position(at + 1).rows();
        self.rules.with_game(|game| game.weight(before) - game.weight(after))
    }

    /// The winner of a game that is over; `None` for a draw.
    pub fn winner(&self) -> Option<Player> {
        match self.is_scored() {
            true => lighter(self.eaten(Player::First) - self.eaten(Player::Second)),
            false => Some(Player::after(self.actions.len() + 1)),
        }
    }

    /// The move that decided a game that is over, unless best play gives the same result throughout.
    ///
    /// Under weights, a move can be worse than the best and leave the result as it was, so it is
    /// results that are compared, and not moves.
    pub fn slip(&self, tables: &Tablebase) -> Result<Option<Slip>> {
        let mut excess = 0;
        // All are looked up before any error is given, so that a remote table's pages are asked
        // for together.
        let winners: Vec<Result<Option<Player>>> = (0..self.actions.len())
            .map(|at| {
                let position = self.position(at);
                if !self.is_scored() {
                    let mover_loses = tables.outcome(position)?.is_p();
                    return Ok(Some(Player::after(at + usize::from(mover_loses))));
                }
                let sign = if Player::after(at) == Player::First { 1 } else { -1 };
                let winner = lighter(excess + sign * tables.score(position)?.0);
                excess += sign * self.weight_of(at);
                Ok(winner)
            })
            .collect();
        let winners = winners.into_iter().collect::<Result<Vec<_>>>()?;
        let end = self.winner();
        let Some(after) = winners.iter().rposition(|&winner| winner != end) else {
            return Ok(None);
        };
        let better = tables.winning_moves(self.position(after))?.into_iter().next();
        let better = better.map(|(action, leaves)| MoveRecord::new(&self.rules, action, leaves));
        Ok(better.map(|better| Slip { turn: after + 1, winner: winners[after], better }))
    }
}

/// Visits each move with the rows that it leaves. Unlike [`Rules::moves`], it copies none of them.
pub(super) fn for_each_move(rules: &Rules, from: &Position, visit: &mut dyn FnMut(Move, &[u32])) {
    rules.with_game(|game| game.moves(from.rows(), &mut Vec::new(), visit));
}

/// Who has eaten less, given the first player's total less the second's.
fn lighter(excess: i64) -> Option<Player> {
    match excess {
        ..0 => Some(Player::First),
        0 => None,
        1.. => Some(Player::Second),
    }
}

#[cfg(test)]
mod tests {
    use chomptb_reader::Bite;

    use super::*;
    use crate::answer::{SolveOptions, solve};

    /// The winner with best play, from the rules alone.
    fn winner_by_search(history: &mut History) -> Option<Player> {
        let made = history.actions.len();
        let moves = history.rules.moves(history.now()).unwrap();
        let results = moves.into_iter().map(|(action, _)| {
            history.play(action).unwrap();
            let winner = winner_by_search(history);
            history.positions.pop();
            history.actions.pop();
            winner
        });
        let best = results.max_by_key(|w| (*w == Some(Player::after(made)), w.is_none()));
        best.unwrap_or_else(|| history.winner())
    }

    #[test]
    fn the_slip_is_the_last_move_that_changed_the_result() {
        let weighted = |grid: &str| Rules::Weighted(grid.parse().unwrap());
        let (start, mut random): (Position, _) =
            ("3x3".parse().unwrap(), fastrand::Rng::with_seed(1));
        let mut slips = 0;
        let mut draws = 0;
        for rules in [
            Rules::Standard,
            Rules::Crosses,
            weighted("1,2,3,4\n4,5,6,1\n2,9,1,3"),
            weighted("0,1,1\n1,-1,0\n1,0,1"),
        ] {
            let tables = solve(&start, &rules, &[], &SolveOptions::default()).unwrap();
            for _ in 0..40 {
                let (mut history, mut winners) =
                    (History::new(&rules, start.clone()).unwrap(), vec![]);
                while let Some((action, _)) = random.choice(rules.moves(history.now()).unwrap()) {
                    winners.push(winner_by_search(&mut history));
                    history.play(action).unwrap();
                }
                assert!(history.is_over());
                let slip = history.slip(&tables).unwrap();
                let expected = winners.iter().rposition(|&winner| winner != history.winner());
                assert_eq!(
                    slip.as_ref().map(|slip| slip.turn - 1),
                    expected,
                    "{:?}",
                    history.actions
                );
                draws += usize::from(history.winner().is_none());
                let Some(slip) = slip else { continue };
                history.positions.truncate(slip.turn);
                history.actions.truncate(slip.turn - 1);
                history.play(slip.better.action).unwrap();
                assert_eq!(winner_by_search(&mut history), slip.winner);
                slips += 1;
            }
        }
        assert!(slips > 50 && draws > 0, "{slips} slips and {draws} draws");
    }

    #[test]
    fn crosses_allows_deleting_any_line_but_the_first() {
        let leaves = |action| {
            let mut history = History::new(&Rules::Crosses, "4,4,4,2".parse().unwrap()).unwrap();
            history.play(action).ok().map(|()| history.now().to_string())
        };
        let rows = [1, 2, 3, 4, 5].map(|row| leaves(Move::DeleteRow(row)).unwrap_or_default());
        assert_eq!(rows, ["", "4,4,2", "4,4,2", "4,4,4", ""]);
        let cols = [1, 2, 3, 4, 5].map(|col| leaves(Move::DeleteColumn(col)).unwrap_or_default());
        assert_eq!(cols, ["", "3,3,3,1", "3,3,3,2", "3,3,3,2", ""]);
    }

    #[test]
    fn a_move_that_the_rules_forbid_is_refused() {
        let mut history = History::new(&Rules::Bounded(2), "2x3".parse().unwrap()).unwrap();
        history.play(Move::Bite(Bite::new(2, 3))).unwrap();
        let error = history.play(Move::Bite(Bite::new(1, 2))).unwrap_err();
        assert_eq!(error.to_string(), "move 2 is not legal: nobody can bite (1,2) in 3,2");
    }
}

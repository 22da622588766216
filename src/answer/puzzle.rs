//! Puzzles: positions in which one move wins, and every other loses.

use chomptb_reader::{BoxSize, Position, Rank, Tablebase};

use super::{Solver, outline};
use crate::error::Result;

/// Suitable diagrams are common, so this many tries fail only in a game that has next to none.
const TRIES: usize = 300;

/// How large a puzzle is, and whether a simple strategy may solve it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Difficulty {
    #[default]
    Easy,
    Medium,
    Hard,
}

impl Difficulty {
    /// A random puzzle, unless these rules have none that the solver can answer.
    pub fn puzzle(self, solver: &Solver, random: &mut fastrand::Rng) -> Result<Option<Position>> {
        let rules = solver.tables().rules();
        let kinds = &rules.kinds()[..1];
        let mut sizes = self.boxes().into_iter();
        let Some(size) = sizes.find(|size| solver.cost(&size.rectangle(), kinds).is_ok()) else {
            return Ok(None);
        };
        let tables = solver.cover(&size.rectangle(), kinds)?;
        let least = Position::new(rules.with_game(|game| game.least().to_vec()))?;
        let mut fallback = None;
        for _ in 0..TRIES {
            let position = outline::union(&size.unrank(Rank(random.u64(..size.count())))?, &least);
            let Some(leaves) = only_win(&tables, &position)? else { continue };
            if 2 * position.cells() > size.cells() && self.allows(&leaves) {
                return Ok(Some(position));
            }
            // A small table may have nothing harder.
            fallback = Some(position);
        }
        Ok(fallback)
    }

    /// The box that its puzzles lie in.
    pub fn size(self) -> BoxSize {
        let (rows, cols) = match self {
            Self::Easy => (3, 6),
            Self::Medium => (4, 6),
            Self::Hard => (6, 9),
        };
        BoxSize::new(rows, cols).expect("it is within the limits")
    }

    /// That box, and then the smaller ones, for games with small tables.
    fn boxes(self) -> Vec<BoxSize> {
        let (rows, cols) = (self.size().rows(), self.size().cols());
        let sides =
            (1..=rows).rev().flat_map(|rows| (1..=cols).rev().map(move |cols| (rows, cols)));
        let mut boxes: Vec<_> = sides.flat_map(|(rows, cols)| BoxSize::new(rows, cols)).collect();
        boxes.sort_by_key(|size| std::cmp::Reverse(size.count()));
        boxes
    }

    /// Past easy, the win may not leave two rows, two columns or a mirror image, as the page's
    /// lessons teach those.
    fn allows(self, leaves: &Position) -> bool {
        let is_taught = leaves.height().min(leaves.width()) <= 2 || *leaves == leaves.conjugate();
        self == Self::Easy || !is_taught
    }
}

/// What the winning move leaves, if there is just one, and it is not the only move or the last.
fn only_win(tables: &Tablebase, position: &Position) -> Result<Option<Position>> {
    let rules = tables.rules();
    let winning = tables.winning_moves(position)?;
    let Ok([(_, leaves)]) = <[_; 1]>::try_from(winning) else { return Ok(None) };
    let is_open = rules.moves(position)?.len() > 1 && !rules.moves(&leaves)?.is_empty();
    Ok(is_open.then_some(leaves))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use chomptb_reader::Rules;

    use super::*;
    use crate::answer::SolveOptions;

    #[test]
    fn a_puzzle_has_one_winning_move_and_grows_with_its_difficulty() {
        for rules in ["standard", "crosses", "bounded:2", "skew:2,1"] {
            let rules: Rules = rules.parse().unwrap();
            let solver = Solver::new(Tablebase::new(rules.clone()), SolveOptions::default());
            for (difficulty, cells) in [
                (Difficulty::Easy, 10..=18),
                (Difficulty::Medium, 13..=24),
                (Difficulty::Hard, 28..=54),
            ] {
                let puzzle = |seed| difficulty.puzzle(&solver, &mut fastrand::Rng::with_seed(seed));
                let puzzles: HashSet<_> =
                    (0..20).map(|seed| puzzle(seed).unwrap().unwrap()).collect();
                assert!(puzzles.len() >= 3, "{rules} has only {puzzles:?}");
                for position in puzzles {
                    let tables = solver.cover(&position, &[]).unwrap();
                    let moves = rules.moves(&position).unwrap().into_iter();
                    let wins = moves.filter(|(_, leaves)| tables.outcome(leaves).unwrap().is_p());
                    assert_eq!(wins.count(), 1, "{position} under {rules}");
                    assert!(cells.contains(&position.cells()), "{position} under {rules}");
                }
            }
        }
    }

    #[test]
    fn there_are_at_least_twenty_easy_puzzles() {
        let solver = Solver::without_solving(Tablebase::builtin());
        let puzzle = |seed| Difficulty::Easy.puzzle(&solver, &mut fastrand::Rng::with_seed(seed));
        let puzzles: HashSet<_> = (0..200).map(|seed| puzzle(seed).unwrap().unwrap()).collect();
        assert!(puzzles.len() >= 20, "{puzzles:?}");
    }

    #[test]
    fn a_game_without_tables_has_no_puzzle() {
        let solver = Solver::without_solving(Tablebase::new(Rules::Crosses));
        assert_eq!(Difficulty::Hard.puzzle(&solver, &mut fastrand::Rng::new()).unwrap(), None);
    }
}

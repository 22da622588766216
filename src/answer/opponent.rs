//! The opponent of `play` and of the web page.

use chomptb_reader::{Move, Position, Result, Tablebase};

use super::history::for_each_move;

/// How well the opponent plays. Short of perfect, it mixes best moves with random ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    /// Any legal move
    Random,
    /// The best move 4 times in 10
    Easy,
    /// The best move 7 times in 10
    Medium,
    /// The best move 9 times in 10
    Hard,
    /// The fastest win, or the slowest loss
    #[default]
    Perfect,
}

impl Level {
    /// The move and what it leaves, unless the game is over.
    pub fn reply(
        self,
        tables: &Tablebase,
        position: &Position,
        random: &mut fastrand::Rng,
    ) -> Result<Option<(Move, Position)>> {
        let in_ten = match self {
            Self::Random => 0,
            Self::Easy => 4,
            Self::Medium => 7,
            Self::Hard => 9,
            Self::Perfect => 10,
        };
        let best = tables.best_move(position)?;
        if random.u8(..10) < in_ten {
            return Ok(best);
        }
        let mut actions = Vec::new();
        for_each_move(tables.rules(), position, &mut |action, _| actions.push(action));
        actions.sort_unstable();
        let Some(action) = random.choice(actions) else { return Ok(None) };
        let leaves = tables.rules().with_game(|game| game.leaves(position.rows(), action));
        Ok(Some((action, Position::new(leaves.expect("the rules listed it"))?)))
    }
}

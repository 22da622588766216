//! The opponent of `play` and of the web page.

use chomptb_reader::{Move, Position, Result, Rules, Tablebase};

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
        Ok(if random.u8(..10) < in_ten {
            best
        } else {
            random_move(tables.rules(), position, random)?
        })
    }
}

/// Any legal move. It lists the moves twice, so that it copies the rows of only the one it picks.
fn random_move(
    rules: &Rules,
    position: &Position,
    random: &mut fastrand::Rng,
) -> Result<Option<(Move, Position)>> {
    let for_each_move = |visit: &mut dyn FnMut(Move, &[u32])| {
        rules.with_game(|game| game.moves(position.rows(), &mut Vec::new(), visit));
    };
    let mut actions = Vec::new();
    for_each_move(&mut |action, _| actions.push(action));
    actions.sort_unstable();
    let Some(chosen) = random.choice(actions) else { return Ok(None) };
    let mut leaves = Vec::new();
    for_each_move(&mut |action, rows| {
        if action == chosen {
            rows.clone_into(&mut leaves);
        }
    });
    Ok(Some((chosen, Position::new(leaves)?)))
}

//! `play`: a game against the table, in the terminal.

use std::io::{self, BufRead, Read, Write};

use anyhow::Result;
use chomptb_reader::{Bite, Kind, Move, Position, Tablebase};

use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Dir, bad_argument, board};
use crate::answer::opponent::Level;

const MAX_CELLS: u64 = 10_000;

/// Play against the table
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  chomptb play\n  chomptb play 5,4,3,2,1 --level easy --second")]
pub(super) struct Play {
    /// The starting position
    #[arg(default_value = "4x7", allow_negative_numbers = true)]
    position: Vec<String>,
    /// How well the table plays
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// Let the table move first
    #[arg(long)]
    second: bool,
    /// The seed of the table's random moves
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
}

/// A position that the player faced, and the move that they made.
struct Turn {
    faced: Position,
    action: Move,
    leaves: Position,
    /// The table's total less the player's, before the move, under weighted rules.
    lead: i64,
}

enum Reply {
    Move(Move, Position),
    Undo,
    Quit,
}

impl Play {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let mut position: Position = self.position.join(" ").parse()?;
        solver.cost(&position, &[])?;
        if position.cells() > MAX_CELLS {
            return Err(bad_argument(format!("a game has a limit of {MAX_CELLS} cells")));
        }
        // Every later position is inside the first.
        let tables = solver.cover(&position, &[])?;
        let mut random = self.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
        let weight =
            |position: &Position| tables.rules().with_game(|game| game.weight(position.rows()));
        let (mut out, mut turns, mut yours, mut lead) =
            (io::stdout(), Vec::<Turn>::new(), !self.second, 0);
        writeln!(out, "Type a bite as its row and column, such as `2 3`; or hint, undo or quit.")?;
        while !tables.rules().moves(&position)?.is_empty() {
            if !yours {
                if let Some((action, leaves)) = self.level.reply(&tables, &position, &mut random)? {
                    writeln!(out, "I {action}, which leaves {}.", board::brief(&leaves))?;
                    lead += weight(&position) - weight(&leaves);
                    position = leaves;
                }
                yours = true;
                continue;
            }
            match ask(&tables, &position)? {
                Reply::Quit => return Ok(()),
                Reply::Undo => match turns.pop() {
                    Some(turn) => (position, lead) = (turn.faced, turn.lead),
                    None => writeln!(out, "There is nothing to undo.")?,
                },
                Reply::Move(action, leaves) => {
                    writeln!(out, "You {action}, which leaves {}.", board::brief(&leaves))?;
                    turns.push(Turn {
                        faced: position.clone(),
                        action,
                        leaves: leaves.clone(),
                        lead,
                    });
                    lead -= weight(&position) - weight(&leaves);
                    (position, yours) = (leaves, false);
                }
            }
        }
        let lost = if tables.rules().kinds() == [Kind::Score] {
            writeln!(out, "Your total less mine is {}; lower wins.", -lead)?;
            if lead == 0 {
                return Ok(writeln!(out, "It is a draw.")?);
            }
            lead < 0
        } else {
            yours
        };
        writeln!(out, "{}", if lost { "I win." } else { "You win." })?;
        if lost { explain(&tables, &turns) } else { Ok(()) }
    }
}

/// Names the player's last move that passed over a winning one.
fn explain(tables: &Tablebase, turns: &[Turn]) -> Result<()> {
    for turn in turns.iter().rev() {
        let winning = tables.winning_moves(&turn.faced)?;
        if let Some((better, leaves)) =
            winning.first().filter(|_| winning.iter().all(|m| m.1 != turn.leaves))
        {
            let (faced, leaves) = (board::brief(&turn.faced), board::brief(leaves));
            let text = format!(
                "The slip was {} from {faced}: {better} would have left {leaves}.",
                turn.action
            );
            return Ok(writeln!(io::stdout(), "{text}")?);
        }
    }
    Ok(writeln!(io::stdout(), "You never had a winning move.")?)
}

fn ask(tables: &Tablebase, position: &Position) -> Result<Reply> {
    let mut out = io::stdout();
    write!(out, "{}", board::draw(position, tables.rules(), &[]))?;
    loop {
        write!(out, "> ")?;
        out.flush()?;
        let mut line = Vec::new();
        if io::stdin().lock().take(1 << 10).read_until(b'\n', &mut line)? == 0 {
            writeln!(out)?;
            return Ok(Reply::Quit);
        }
        if line.len() == 1 << 10 {
            return Err(bad_argument("that line is too long to be a move"));
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        let words: Vec<&str> = line
            .split(|c: char| c.is_whitespace() || "(),;:".contains(c))
            .filter(|w| !w.is_empty())
            .collect();
        let wanted = match words[..] {
            ["quit" | "q" | "exit"] => return Ok(Reply::Quit),
            ["undo" | "u"] => return Ok(Reply::Undo),
            ["hint" | "h"] => {
                let hopeless = tables.winning_moves(position)?.is_empty();
                if let Some((action, leaves)) = tables.best_move(position)? {
                    let opening =
                        if hopeless { "Nothing wins against best play. Try" } else { "Try" };
                    writeln!(out, "{opening} {action}, which leaves {}.", board::brief(&leaves))?;
                }
                continue;
            }
            ["row", row] => row.parse().ok().map(Move::DeleteRow),
            ["col" | "column", col] => col.parse().ok().map(Move::DeleteColumn),
            [row, col] => row
                .parse()
                .ok()
                .zip(col.parse().ok())
                .map(|(row, col)| Move::Bite(Bite::new(row, col))),
            _ => None,
        };
        let Some(wanted) = wanted else {
            writeln!(out, "Type a row and a column, such as `2 3`; or hint, undo or quit.")?;
            continue;
        };
        let mut moves = tables.rules().moves(position)?;
        if let Some(at) = moves.iter().position(|(action, _)| *action == wanted) {
            return Ok(Reply::Move(wanted, moves.swap_remove(at).1));
        }
        let others = moves.iter().filter(|(action, _)| action.as_bite().is_none());
        let others: String = others.map(|(action, _)| format!(" You can {action}.")).collect();
        writeln!(out, "You cannot {wanted} here.{others}")?;
    }
}

//! `play`: a game against the table, in the terminal.

use std::io::{self, BufRead, Read, Write};

use anyhow::Result;
use chomptb_reader::{Bite, Move, Position, Tablebase};

use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Dir, bad_argument, board};
use crate::answer::history::{History, Player, Slip};
use crate::answer::opponent::Level;
use crate::answer::records::MoveRecord;

const MAX_CELLS: u64 = 10_000;
const PROMPT: &str = "Type a bite as its row and column, such as `2 3`; or hint, undo or quit.";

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

impl Play {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let position: Position = self.position.join(" ").parse()?;
        solver.cost(&position, &[])?;
        if position.cells() > MAX_CELLS {
            return Err(bad_argument(format!("a game has a limit of {MAX_CELLS} cells")));
        }
        // Every later position is inside the first.
        let tables = solver.cover(&position, &[])?;
        let mut random = self.seed.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed);
        let mut out = io::stdout();
        let mut history = History::new(tables.rules(), position)?;
        let you = Player::after(self.second.into());
        let me = Player::after((!self.second).into());
        writeln!(out, "{PROMPT}")?;
        while !history.is_over() {
            if Player::after(history.actions().len()) == you {
                if !take_turn(&tables, &mut history)? {
                    return Ok(());
                }
            } else if let Some((action, leaves)) =
                self.level.reply(&tables, history.now(), &mut random)?
            {
                writeln!(out, "I {action}, which leaves {leaves:#}.")?;
                history.play(action)?;
            }
        }
        if history.is_scored() {
            let excess = history.eaten(you) - history.eaten(me);
            writeln!(out, "Your total less mine is {excess}; lower wins.")?;
        }
        match history.winner() {
            None => Ok(writeln!(out, "It is a draw.")?),
            Some(winner) if winner == you => Ok(writeln!(out, "You win.")?),
            Some(_) => Ok(writeln!(out, "I win.\n{}", review(&tables, &history)?)?),
        }
    }
}

/// Names the move with which the player lost the game.
fn review(tables: &Tablebase, history: &History) -> Result<String> {
    let Some(Slip { turn, better, .. }) = history.slip(tables)? else {
        return Ok("You never had a winning move.".into());
    };
    let slip = history.actions()[turn - 1];
    let faced = history.position(turn - 1);
    let MoveRecord { action, leaves, .. } = better;
    Ok(format!("The slip was {slip} from {faced:#}: {action} would have left {leaves:#}."))
}

/// Asks until the player has moved or taken a move back. It gives `false` if they quit instead.
fn take_turn(tables: &Tablebase, history: &mut History) -> Result<bool> {
    let mut out = io::stdout();
    let position = &history.now().clone();
    write!(out, "{}", board::draw(position, tables.rules(), &[]))?;
    loop {
        write!(out, "> ")?;
        out.flush()?;
        let mut line = Vec::new();
        if io::stdin().lock().take(1 << 10).read_until(b'\n', &mut line)? == 0 {
            writeln!(out)?;
            return Ok(false);
        }
        if line.len() == 1 << 10 {
            return Err(bad_argument("that line is too long to be a move"));
        }
        let line =
            String::from_utf8_lossy(&line).to_lowercase().replace(['(', ')', ',', ';', ':'], " ");
        let words: Vec<&str> = line.split_whitespace().collect();
        match (&words[..], parse_move(&words)) {
            (["quit" | "q" | "exit"], _) => return Ok(false),
            (["undo" | "u"], _) => {
                match history.actions().len().checked_sub(2) {
                    Some(earlier) => history.truncate(earlier),
                    None => writeln!(out, "There is nothing to undo.")?,
                }
                return Ok(true);
            }
            (["hint" | "h"], _) => {
                if tables.winning_moves(position)?.is_empty() {
                    write!(out, "Nothing wins against best play. ")?;
                }
                if let Some((action, leaves)) = tables.best_move(position)? {
                    writeln!(out, "Try {action}, which leaves {leaves:#}.")?;
                }
            }
            (_, Some(action)) => {
                if history.play(action).is_ok() {
                    writeln!(out, "You {action}, which leaves {:#}.", history.now())?;
                    return Ok(true);
                }
                let moves = tables.rules().moves(position)?;
                let others = moves.iter().filter(|(other, _)| other.as_bite().is_none());
                let others: String =
                    others.map(|(other, _)| format!(" You can {other}.")).collect();
                writeln!(out, "You cannot {action} here.{others}")?;
            }
            (_, None) => writeln!(out, "{PROMPT}")?,
        }
    }
}

fn parse_move(words: &[&str]) -> Option<Move> {
    match words {
        ["row", row] => row.parse().ok().map(Move::DeleteRow),
        ["col" | "column", col] => col.parse().ok().map(Move::DeleteColumn),
        [row, col] => Some(Move::Bite(Bite::new(row.parse().ok()?, col.parse().ok()?))),
        _ => None,
    }
}

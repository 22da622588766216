//! `play`: a game against the table, in the terminal.

use std::io::{self, BufRead, Read, Write};

use anyhow::Result;
use chomptb_reader::{Bite, Move, Position, Tablebase};

use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Dir, bad_argument, board};
use crate::answer::history::{History, Player, Slip};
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

enum Reply {
    Move(Move, Position),
    Undo,
    Quit,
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
        writeln!(out, "Type a bite as its row and column, such as `2 3`; or hint, undo or quit.")?;
        while !history.is_over() {
            let made = history.actions().len();
            if Player::after(made) == me {
                if let Some((action, leaves)) =
                    self.level.reply(&tables, history.now(), &mut random)?
                {
                    writeln!(out, "I {action}, which leaves {leaves:#}.")?;
                    history.play(action)?;
                }
                continue;
            }
            match ask(&tables, history.now())? {
                Reply::Quit => return Ok(()),
                Reply::Undo => match made.checked_sub(2) {
                    Some(earlier) => history.truncate(earlier),
                    None => writeln!(out, "There is nothing to undo.")?,
                },
                Reply::Move(action, leaves) => {
                    writeln!(out, "You {action}, which leaves {leaves:#}.")?;
                    history.play(action)?;
                }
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
    let Some(Slip { after, better: (better, leaves), .. }) = history.slip(tables)? else {
        return Ok("You never had a winning move.".into());
    };
    let slip = history.actions()[after];
    let faced = history.position(after);
    Ok(format!("The slip was {slip} from {faced:#}: {better} would have left {leaves:#}."))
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
                    writeln!(out, "{opening} {action}, which leaves {leaves:#}.")?;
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

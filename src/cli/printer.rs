//! The answers of `probe` and `solve`, as text, JSON or CSV.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::{Error, Kind, Move, Outcome, Position, Tablebase, Values};
use serde_json::Value;

use super::output::{self, Format, Sheet, json_line};
use super::{bad_argument, board};
use crate::answer::probed::move_fields;
use crate::answer::records::{self, has_other_moves, record};
use crate::answer::{Ply, Solver, main_line};

/// What to print besides a position's values and winning moves.
#[derive(clap::Args, Clone, Copy)]
pub(super) struct Extras {
    /// List every move with the values that it leaves, best first
    #[arg(long)]
    moves: bool,
    /// Give the main line: best play by both sides to the end of the game
    #[arg(long)]
    line: bool,
}

/// The most rows that `--moves` or `--line` prints for one position, in all.
const MAX_MOVE_ROWS: u64 = 1 << 24;

/// How the answers of `probe` and `solve` are printed.
pub(super) struct Printer {
    format: Format,
    extras: Extras,
}

impl Printer {
    pub fn new(format: Format, extras: Extras) -> Result<Self> {
        if extras.moves && format == Format::Csv {
            return Err(bad_argument("--moves has no CSV form; use --format json"));
        }
        Ok(Self { format, extras })
    }

    pub fn print_all(&self, solver: &Solver, positions: &[Position], kinds: &[Kind]) -> Result<()> {
        let answer = |position| self.answer(solver, position, kinds, None);
        let answers = positions.iter().map(answer).collect::<Result<Vec<_>, _>>()?;
        let mut sheet = self.sheet(solver.tables())?;
        answers.into_iter().try_for_each(|answer| answer.print(&mut sheet))?;
        sheet.finish()
    }

    pub fn sheet(&self, tables: &Tablebase) -> Result<Sheet> {
        let mut columns =
            vec!["line", "position", "outcome", "grundy", "length", "winning_bites", "error"];
        columns.extend(extra_column(tables));
        columns.extend(self.extras.line.then_some("main_line"));
        // Only CSV goes through the sheet's columns.
        Ok(Sheet::new(
            if self.format == Format::Csv { Format::Csv } else { Format::Json },
            &columns,
        )?)
    }

    pub fn answer(
        &self,
        solver: &Solver,
        position: &Position,
        kinds: &[Kind],
        line: Option<u64>,
    ) -> Result<Answer, crate::Error> {
        let Extras { moves, line: has_line } = self.extras;
        // There is a move for each cell, and the main line is never longer than that.
        if (moves || has_line) && position.cells() * u64::from(position.height()) > MAX_MOVE_ROWS {
            solver.cost(position, kinds)?;
            let flag = if moves { "--moves would" } else { "--line could" };
            let reason = format!("{flag} print over 2^24 rows; probe the conjugate");
            return Err(Error::argument(reason).into());
        }
        let tables = &*solver.cover(position, kinds)?;
        let values = tables.values(position)?;
        Ok(match self.format {
            Format::Json => {
                let mut fields =
                    line.map(|line| record([("line", line.into())])).unwrap_or_default();
                fields.extend(records::probe(tables, position, moves)?);
                if has_line {
                    records::add_main_line(&mut fields, tables, position)?;
                }
                Answer::Json(fields)
            }
            Format::Csv => {
                let mut cells = cells(tables, position, values, line.unwrap_or(1))?;
                if has_line {
                    let plies = main_line(tables, position).map(|ply| Ok(named(ply?.action)));
                    cells.push(plies.collect::<Result<_, Error>>()?);
                }
                Answer::Cells(cells)
            }
            Format::Text => Answer::Text(self.text(tables, position, values, line)?),
        })
    }

    pub fn failed(&self, tables: &Tablebase, line: u64, error: &str) -> Answer {
        match self.format {
            Format::Json => Answer::Json(record([("line", line.into()), ("error", error.into())])),
            Format::Text => Answer::Text(format!("line {line}: error: {error}\n")),
            Format::Csv => {
                let added = extra_column(tables).iter().len() + usize::from(self.extras.line);
                let mut cells = vec![Value::Null; 7 + added];
                (cells[0], cells[6]) = (line.into(), error.into());
                Answer::Cells(cells)
            }
        }
    }

    fn text(
        &self,
        tables: &Tablebase,
        position: &Position,
        values: Values,
        line: Option<u64>,
    ) -> Result<String, Error> {
        let winning = tables.winning_moves(position)?;
        let told = |(action, leaves): &(Move, Position)| {
            format!("{action} leaves {}", board::brief(leaves))
        };
        let best = if values.score.is_some() { "best" } else { "winning" };
        let mut text = format!("{}: {}", board::brief(position), board::values(values));
        if let Some(line) = line {
            text = format!("line {line}: {text}");
            text.extend(winning.iter().map(|action| format!("; {best} {}", told(action))));
            text += "\n";
        } else {
            let starred: Vec<_> =
                winning.iter().filter_map(|(action, _)| action.as_bite()).collect();
            text = board::draw(position, tables.rules(), &starred) + &text;
            text += match values.outcome {
                Some(Outcome::P) => "\nThe player to move loses.\n",
                Some(_) => "\nThe player to move wins.\n",
                None => "\n",
            };
            text.extend(winning.iter().map(|action| format!("* {best} {}\n", told(action))));
        }
        if self.extras.moves {
            text +=
                "Moves, best first, with the values for the player who faces what they leave:\n";
            for follower in tables.moves(position)? {
                let values = board::values(follower.values);
                text += &format!("  {}: {values}\n", told(&(follower.action, follower.leaves)));
            }
        }
        if self.extras.line {
            text += "Main line, with the values for the player who faces what each move leaves:\n";
            for (number, ply) in (1u64..).zip(main_line(tables, position)) {
                let Ply { action, leaves, values } = ply?;
                text += &format!(
                    "  {number}. {}: {}\n",
                    told(&(action, leaves)),
                    board::values(values)
                );
            }
        }
        Ok(text)
    }
}

/// One position's output, made whole before any of it is printed.
pub(super) enum Answer {
    Text(String),
    Json(records::Record),
    Cells(Vec<Value>),
}

impl Answer {
    pub fn print(self, sheet: &mut output::Sheet) -> std::io::Result<()> {
        match self {
            Self::Text(text) => sheet.out.write_all(text.as_bytes()),
            Self::Json(record) => json_line(&mut sheet.out, &record),
            Self::Cells(cells) => sheet.row(cells),
        }
    }
}

/// The CSV column that these rules add.
fn extra_column(tables: &Tablebase) -> Option<&'static str> {
    let scored = tables.rules().kinds() == [Kind::Score];
    scored.then_some("score").or(has_other_moves(tables.rules()).then_some("winning_moves"))
}

fn cells(
    tables: &Tablebase,
    position: &Position,
    values: Values,
    line: u64,
) -> Result<Vec<Value>, Error> {
    let winning = tables.winning_moves(position)?;
    let winning = || winning.iter().map(|&(action, _)| action);
    let mut cells = vec![
        line.into(),
        position.rows().into(),
        values.outcome.map(|outcome| outcome.to_string()).into(),
        values.grundy.map(|grundy| grundy.0).into(),
        values.length.map(|length| length.0).into(),
        winning().filter(|action| action.as_bite().is_some()).map(named).collect(),
        Value::Null,
    ];
    cells.extend(extra_column(tables).map(|_| {
        values.score.map_or_else(|| winning().map(named).collect(), |score| Value::from(score.0))
    }));
    Ok(cells)
}

/// A move as a word of a CSV cell.
fn named(action: Move) -> String {
    match move_fields(action) {
        (_, Some(row), Some(col)) => format!("{row}:{col}"),
        (_, Some(row), None) => format!("row:{row}"),
        (_, None, col) => format!("col:{}", col.unwrap_or(0)),
    }
}

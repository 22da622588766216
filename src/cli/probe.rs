//! `probe`: the values of one position, or of a batch.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::{Error, ErrorKind, Kind, Move, Outcome, Position, Tablebase, Values};
use serde_json::Value;

use super::batch::Batch;
use super::output::{self, Format, Sheet, json_line};
use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Dir, Reported, bad_argument, board, failure_code};
use crate::answer::Solver;
use crate::answer::records::{self, has_other_moves, record};

/// Look up a position's values and winning bites
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb probe 5,3,2
  chomptb probe 3x4 --moves
  chomptb probe --batch positions.csv --format csv
  chomptb probe 30,2,1^20 --solve")]
pub(super) struct Probe {
    /// Row lengths, longest first: 5,3,2 or 5 3 2 or 5,2^2,1 or 3x4 or cols:3,3,2,1,1
    #[arg(
        required_unless_present = "batch",
        conflicts_with = "batch",
        allow_negative_numbers = true
    )]
    position: Vec<String>,
    /// Read one position a line from a file, or from stdin if it is -
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// List every move with the values that it leaves, best first
    #[arg(long)]
    moves: bool,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// The most rows that `--moves` prints for one position, in all.
const MAX_MOVE_ROWS: u64 = 1 << 24;

/// Advice takes far longer than a lookup, so only this many lines of a batch get it.
const MAX_ADVISED: u32 = 20;

impl Probe {
    pub fn run(&self, dir: &Dir, advise: &dyn Fn(&Error) -> String) -> Result<()> {
        let printer = Printer::new(self.format, self.moves)?;
        let Some(file) = &self.batch else {
            let position: Position = self.position.join(" ").parse()?;
            return printer.print_one(&self.solve.solver(self.rules.open(dir)?)?, &position, &[]);
        };
        let (solver, mut batch) = (self.solve.solver(self.rules.open(dir)?)?, Batch::open(file)?);
        let (mut sheet, mut failure, mut advised) = (printer.sheet(solver.tables())?, None, 0);
        // Flushing before each wait lets another program converse with this one through pipes.
        while let Some((line, position)) = batch.next(&mut || sheet.out.flush())? {
            // Solving may be long, or be interrupted, so the answers before it go out first.
            if solver.options().is_some()
                && position.as_ref().is_ok_and(|p| !solver.is_stored(p, &[]))
            {
                sheet.out.flush()?;
            }
            let answer = position.map_err(Into::into);
            let answer =
                answer.and_then(|position| printer.answer(&solver, &position, &[], Some(line)));
            let answer = answer.unwrap_or_else(|error| {
                failure.get_or_insert(failure_code(&error));
                let message = match &error {
                    crate::Error::Table(error)
                        if error.kind() == ErrorKind::NotCovered && advised < MAX_ADVISED =>
                    {
                        advised += 1;
                        advise(error)
                    }
                    other => other.to_string(),
                };
                printer.failed(solver.tables(), line, &message)
            });
            answer.print(&mut sheet)?;
        }
        sheet.finish()?;
        failure.map_or(Ok(()), |code| Err(Reported(code).into()))
    }
}

/// How the answers of `probe` and `solve` are printed.
pub(super) struct Printer {
    format: Format,
    moves: bool,
}

impl Printer {
    pub fn new(format: Format, moves: bool) -> Result<Self> {
        if moves && format == Format::Csv {
            return Err(bad_argument("--moves has no CSV form; use --format json"));
        }
        Ok(Self { format, moves })
    }

    pub fn print_one(&self, solver: &Solver, position: &Position, kinds: &[Kind]) -> Result<()> {
        let answer = self.answer(solver, position, kinds, None)?;
        let mut sheet = self.sheet(solver.tables())?;
        answer.print(&mut sheet)?;
        sheet.finish()
    }

    fn sheet(&self, tables: &Tablebase) -> Result<Sheet> {
        let mut columns =
            vec!["line", "position", "outcome", "grundy", "length", "winning_bites", "error"];
        columns.extend(extra_column(tables));
        // Only CSV goes through the sheet's columns.
        Ok(Sheet::new(
            if self.format == Format::Csv { Format::Csv } else { Format::Json },
            &columns,
        )?)
    }

    fn answer(
        &self,
        solver: &Solver,
        position: &Position,
        kinds: &[Kind],
        line: Option<u64>,
    ) -> Result<Answer, crate::Error> {
        if self.moves && position.cells() * u64::from(position.height()) > MAX_MOVE_ROWS {
            solver.cost(position, kinds)?;
            let reason = "--moves would print over 2^24 rows; probe the conjugate";
            return Err(Error::argument(reason).into());
        }
        let tables = &*solver.cover(position, kinds)?;
        let values = tables.values(position)?;
        Ok(match self.format {
            Format::Json => {
                let mut fields =
                    line.map(|line| record([("line", line.into())])).unwrap_or_default();
                fields.extend(records::probe(tables, position, self.moves)?);
                Answer::Json(fields)
            }
            Format::Csv => Answer::Cells(cells(tables, position, values, line.unwrap_or(1))?),
            Format::Text => Answer::Text(self.text(tables, position, values, line)?),
        })
    }

    fn failed(&self, tables: &Tablebase, line: u64, error: &str) -> Answer {
        match self.format {
            Format::Json => Answer::Json(record([("line", line.into()), ("error", error.into())])),
            Format::Text => Answer::Text(format!("line {line}: error: {error}\n")),
            Format::Csv => {
                let mut cells = vec![Value::Null; 7 + extra_column(tables).iter().len()];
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
        if self.moves {
            text +=
                "Moves, best first, with the values for the player who faces what they leave:\n";
            for follower in tables.moves(position)? {
                let values = board::values(follower.values);
                text += &format!("  {}: {values}\n", told(&(follower.action, follower.leaves)));
            }
        }
        Ok(text)
    }
}

/// One position's output, made whole before any of it is printed.
enum Answer {
    Text(String),
    Json(records::Record),
    Cells(Vec<Value>),
}

impl Answer {
    fn print(self, sheet: &mut output::Sheet) -> std::io::Result<()> {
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
    let named = |(action, _): &(Move, Position)| match records::move_fields(*action) {
        (_, Some(row), Some(col)) => format!("{row}:{col}"),
        (_, Some(row), None) => format!("row:{row}"),
        (_, None, col) => format!("col:{}", col.unwrap_or(0)),
    };
    let bites = winning.iter().filter(|(action, _)| action.as_bite().is_some());
    Ok(vec![
        line.into(),
        position.rows().into(),
        values.outcome.map(|outcome| outcome.to_string()).into(),
        values.grundy.map(|grundy| grundy.0).into(),
        values.length.map(|length| length.0).into(),
        bites.map(named).collect(),
        Value::Null,
        values.score.map_or_else(|| winning.iter().map(named).collect(), |score| score.0.into()),
    ])
}

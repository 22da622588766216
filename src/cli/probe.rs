//! `probe`: the values of one position, or of a batch.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chomptb_reader::{Error, ErrorKind};

use super::batch::{self, Conversing};
use super::output::Format;
use super::printer::{Extras, Printer};
use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Dir, Reported, arguments, failure_code, is_closed_pipe, note};
use crate::answer::Solver;
use crate::answer::batch::{Batch, Entry};

/// Look up a position's values and winning bites
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb probe 5,3,2
  chomptb probe 3x4 --moves
  chomptb probe 3x4 --line
  chomptb probe --batch positions.csv --format csv
  chomptb probe --batch results.csv --columns a,b,c
  chomptb probe 30,2,1^20 --solve")]
pub(super) struct Probe {
    /// Row lengths, longest first: 5,3,2 or 5 3 2 or 5,2^2,1 or 3x4 or cols:3,3,2,1,1
    #[arg(
        required_unless_present = "batch",
        conflicts_with = "batch",
        allow_negative_numbers = true
    )]
    position: Vec<String>,
    /// Read positions from a file, or from stdin if it is -: one a line, CSV, JSON Lines or a list
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// The batch's columns that hold the rows, or the one that holds the position, by name or number
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "position")]
    columns: Vec<String>,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Advice takes far longer than a lookup, so only this many lines of a batch get it.
const MAX_ADVISED: u32 = 20;

impl Probe {
    pub fn run(&self, dir: &Dir, advise: &dyn Fn(&Error) -> String) -> Result<()> {
        let printer = Printer::new(self.format, self.extras)?;
        let Some(file) = &self.batch else {
            let positions = arguments::positions(&self.position)?;
            return printer.print_all(&self.solve.solver(self.rules.open(dir)?)?, &positions, &[]);
        };
        let (solver, mut failure) = (self.solve.solver(self.rules.open(dir)?)?, None);
        match (self.answer_batch(file, &solver, &printer, advise, &mut failure), failure) {
            (Err(error), _) if !is_closed_pipe(&error) => Err(error),
            (_, Some(code)) => Err(Reported(code).into()),
            (ended, None) => ended,
        }
    }

    /// Prints a record for each position. `failure` gets the exit code of the first that fails.
    fn answer_batch(
        &self,
        file: &Path,
        solver: &Solver,
        printer: &Printer,
        advise: &dyn Fn(&Error) -> String,
        failure: &mut Option<u8>,
    ) -> Result<()> {
        let input = batch::open(file)?;
        let (sheet, unsent) = (RefCell::new(printer.sheet(solver.tables())?), Cell::new(None));
        let name = if file.as_os_str() == "-" { Path::new("the input") } else { file };
        let mut batch = Batch::new(Conversing { input, answers: &sheet, unsent: &unsent }, name)
            .with_columns(&self.columns);
        let mut advised = 0;
        for entry in &mut batch {
            let (line, position) = match entry {
                Ok(Entry::Position { line, position }) => (line, position),
                Ok(Entry::Note(text)) => {
                    note(text);
                    continue;
                }
                Err(error) => return Err(unsent.take().map_or(error.into(), Into::into)),
            };
            let mut sheet = sheet.borrow_mut();
            // Solving may be long, or be interrupted, so the answers before it go out first.
            if solver.options().is_some()
                && position.as_ref().is_ok_and(|p| !solver.is_stored(p, &[]))
            {
                sheet.out.flush()?;
            }
            let answer = position.map_err(Into::into);
            let answer =
                answer.and_then(|position| printer.answer(solver, &position, &[], Some(line)));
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
        drop(batch);
        sheet.into_inner().finish()
    }
}

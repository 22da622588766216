//! `probe --batch`: a record for each position in a file or a pipe.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::output::Format;
use super::printer::{Printer, look_up};
use super::{Advise, Reported, exit_code, is_closed_pipe, note, uncovered};
use crate::answer::Solver;
use crate::answer::batch::{Batch, Entry};
use crate::answer::records::RecordOptions;

/// Advice takes far longer than a lookup, so only this many lines get it.
const MAX_ADVISED: usize = 20;

pub(super) struct BatchCommand<'a> {
    pub file: &'a Path,
    pub columns: &'a [String],
    pub solver: &'a Solver,
    pub options: &'a RecordOptions,
    pub format: Format,
    pub advise: Advise<'a>,
}

impl BatchCommand<'_> {
    pub fn run(&self) -> Result<()> {
        let mut first_failure = None;
        match (self.answer_all(&mut first_failure), first_failure) {
            (Err(error), _) if !is_closed_pipe(&error) => Err(error),
            (_, Some(code)) => Err(Reported(code).into()),
            (ended, None) => ended,
        }
    }

    /// Prints a record for each position, and notes the exit code of the first that fails.
    fn answer_all(&self, first_failure: &mut Option<u8>) -> Result<()> {
        let Self { file, solver, options, .. } = *self;
        let (input, name): (Box<dyn Read>, &Path) = if file.as_os_str() == "-" {
            (Box::new(io::stdin()), Path::new("the input"))
        } else {
            let context = || format!("cannot read {}", file.display());
            (Box::new(File::open(file).with_context(context)?), file)
        };
        let printer = RefCell::new(Printer::new(self.format, solver.tables().rules(), options)?);
        let input = FlushBeforeRead { input, printer: &printer };
        let mut advice_left = 0..MAX_ADVISED;
        for entry in Batch::new(input, name).with_columns(self.columns) {
            let (line, position) = match entry {
                Ok(Entry::Position { line, position }) => (line, position),
                Ok(Entry::Note(text)) => {
                    note(text);
                    continue;
                }
                Err(error) => {
                    // If it was really the output that failed, this fails too, with the true cause.
                    printer.borrow_mut().flush()?;
                    return Err(error.into());
                }
            };
            let mut printer = printer.borrow_mut();
            // Solving may be long, or be interrupted, so the answers before it go out first.
            let is_stored = |position| solver.is_stored(position, &options.kinds);
            if solver.options().is_some() && !position.as_ref().is_ok_and(is_stored) {
                printer.flush()?;
            }
            let position = position.map_err(Into::into);
            match position.and_then(|position| look_up(solver, position, options)) {
                Ok(mut record) => {
                    record.line = Some(line);
                    printer.print(&record)?;
                }
                Err(error) => {
                    first_failure.get_or_insert(exit_code(&error));
                    let advised = uncovered(&error).filter(|_| advice_left.next().is_some());
                    printer.print_error(
                        line,
                        &advised.map_or_else(|| error.to_string(), self.advise),
                    )?;
                }
            }
        }
        Ok(printer.into_inner().flush()?)
    }
}

/// Sends the answers so far before each read, as that may wait. This lets another program converse
/// with this one through pipes, and still costs a file only one write a buffer.
struct FlushBeforeRead<'a> {
    input: Box<dyn Read>,
    printer: &'a RefCell<Printer>,
}

impl Read for FlushBeforeRead<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.printer.borrow_mut().flush()?;
        self.input.read(bytes)
    }
}

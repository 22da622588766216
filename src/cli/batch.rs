//! `probe --batch`: a record for each position in a file or a pipe.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use chomptb_reader::{Error, ErrorKind};

use super::output::Format;
use super::printer::{Printer, look_up};
use super::{Reported, failure_code, is_closed_pipe, note};
use crate::answer::Solver;
use crate::answer::batch::{Batch, Entry};
use crate::answer::records::RecordOptions;

/// Advice takes far longer than a lookup, so only this many lines get it.
const MAX_ADVISED: u32 = 20;

pub(super) struct BatchCommand<'a> {
    pub file: &'a Path,
    pub columns: &'a [String],
    pub solver: &'a Solver,
    pub options: &'a RecordOptions,
    pub format: Format,
    /// Gives the message for a position that no table covers.
    pub advise: &'a dyn Fn(&Error) -> String,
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
        let flush_error = Cell::new(None);
        let input = FlushBeforeRead { input, printer: &printer, flush_error: &flush_error };
        let mut advised = 0;
        for entry in Batch::new(input, name).with_columns(self.columns) {
            let (line, position) = match entry {
                Ok(Entry::Position { line, position }) => (line, position),
                Ok(Entry::Note(text)) => {
                    note(text);
                    continue;
                }
                Err(error) => return Err(flush_error.take().map_or(error.into(), Into::into)),
            };
            let mut printer = printer.borrow_mut();
            // Solving may be long, or be interrupted, so the answers before it go out first.
            let is_stored = |position| solver.is_stored(position, &options.kinds);
            if solver.options().is_some() && !position.as_ref().is_ok_and(is_stored) {
                printer.flush()?;
            }
            let position = position.map_err(Into::into);
            match position.and_then(|position| look_up(solver, position, &options.kinds, options)) {
                Ok(mut record) => {
                    record.line = Some(line);
                    printer.print(&record)?;
                }
                Err(error) => {
                    first_failure.get_or_insert(failure_code(&error));
                    printer.print_error(line, &self.message(&error, &mut advised))?;
                }
            }
        }
        Ok(printer.into_inner().flush()?)
    }

    fn message(&self, error: &crate::Error, advised: &mut u32) -> String {
        match error {
            crate::Error::Table(error)
                if error.kind() == ErrorKind::NotCovered && *advised < MAX_ADVISED =>
            {
                *advised += 1;
                (self.advise)(error)
            }
            other => other.to_string(),
        }
    }
}

/// Sends the answers so far before each read, as that may wait. This lets another program converse
/// with this one through pipes, and still costs a file only one write a buffer.
struct FlushBeforeRead<'a> {
    input: Box<dyn Read>,
    printer: &'a RefCell<Printer>,
    /// It is kept apart, so that it is not reported as a fault of the input.
    flush_error: &'a Cell<Option<io::Error>>,
}

impl Read for FlushBeforeRead<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Err(error) = self.printer.borrow_mut().flush() {
            self.flush_error.set(Some(error));
            return Err(io::ErrorKind::Other.into());
        }
        self.input.read(bytes)
    }
}

//! The input of a batch, from a file or a pipe.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::output::Sheet;

pub(super) fn open(file: &Path) -> Result<Box<dyn Read>> {
    if file.as_os_str() == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(file).with_context(|| format!("cannot read {}", file.display()))?))
}

/// Sends the answers so far before each read, as that may wait. This lets another program converse
/// with this one through pipes, and still costs a file only one write a buffer.
pub(super) struct Conversing<'a> {
    pub input: Box<dyn Read>,
    pub answers: &'a RefCell<Sheet>,
    /// Why the answers could not be sent, which is no fault of the input.
    pub unsent: &'a Cell<Option<io::Error>>,
}

impl Read for Conversing<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Err(error) = self.answers.borrow_mut().out.flush() {
            self.unsent.set(Some(error));
            return Err(io::ErrorKind::Other.into());
        }
        self.input.read(bytes)
    }
}

//! Reading a batch: one position a line, as editors and spreadsheets save it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chomptb_reader::raw::{MAX_TEXT, starts_like_position, without_comment};
use chomptb_reader::{Error, Position};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{bad_argument, note};

/// Past this, the input is taken to have no lines at all, and is given up.
const ENDLESS: usize = 256 * MAX_TEXT;

pub(super) struct Batch {
    file: PathBuf,
    input: BufReader<Box<dyn Read>>,
    text: Vec<u8>,
    line: u64,
    /// Whether the last line ended in a carriage return, which a line feed may follow.
    after_return: bool,
    /// Whether titles and headers are over.
    begun: bool,
}

impl Batch {
    pub fn open(file: &Path) -> Result<Self> {
        let raw: Box<dyn Read> = match file.as_os_str() == "-" {
            true => Box::new(io::stdin()),
            false => Box::new(
                File::open(file).with_context(|| format!("cannot read {}", file.display()))?,
            ),
        };
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw);
        let input = BufReader::with_capacity(1 << 16, Box::new(decoded) as Box<dyn Read>);
        Ok(Self {
            file: file.into(),
            input,
            text: Vec::new(),
            line: 0,
            after_return: false,
            begun: false,
        })
    }

    /// The next line that is meant as a position, with its number. `waiting` is called before
    /// each read that may block.
    pub fn next(
        &mut self,
        waiting: &mut dyn FnMut() -> io::Result<()>,
    ) -> Result<Option<(u64, Result<Position, Error>)>> {
        while self.read_line(waiting)? {
            self.line += 1;
            if self.text.len() > MAX_TEXT {
                return Ok(Some((
                    self.line,
                    Err(Error::position("the line is longer than the limit of 1 MiB")),
                )));
            }
            let line = String::from_utf8_lossy(&self.text);
            let text = without_comment(&line);
            if text.chars().all(|c| c.is_whitespace() || ",;\"\u{feff}".contains(c)) {
                continue;
            }
            if !self.begun && text.contains(char::is_alphabetic) && !starts_like_position(text) {
                let start: String = text.chars().take(60).collect();
                note(format_args!("line {}: skipped {start:?} as a title or header", self.line));
                continue;
            }
            self.begun = true;
            return Ok(Some((self.line, text.parse())));
        }
        Ok(None)
    }

    /// Reads a line into `text`, keeping only enough of a long one to show that it is too long.
    fn read_line(&mut self, waiting: &mut dyn FnMut() -> io::Result<()>) -> Result<bool> {
        self.text.clear();
        let mut seen = 0;
        while seen < ENDLESS {
            if self.input.buffer().is_empty() {
                waiting()?;
            }
            let bytes = self
                .input
                .fill_buf()
                .with_context(|| format!("cannot read {}", self.file.display()))?;
            let Some(&first) = bytes.first() else { return Ok(seen > 0) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let len = end.unwrap_or(bytes.len());
            self.text.extend_from_slice(&bytes[..len.min(MAX_TEXT + 1 - self.text.len())]);
            self.after_return = bytes.get(len) == Some(&b'\r');
            self.input.consume(len + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
            seen += len;
        }
        Err(bad_argument(format!("line {} does not end; the limit is 1 MiB", self.line + 1)))
    }
}

//! Records as text, JSON or CSV, and progress bars.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::Result;
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::answer::records::fields;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// For reading
    #[default]
    Text,
    /// One object a line
    Json,
    /// With a header line
    Csv,
}

/// The formats of a command whose output can be one sequence.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum SequenceFormat {
    /// For reading
    #[default]
    Text,
    /// One object a line
    Json,
    /// With a header line
    Csv,
    /// An index and a term a line, as the OEIS takes them
    Bfile,
}

impl SequenceFormat {
    /// The format of records, unless this is a b-file.
    pub fn records(self) -> Option<Format> {
        match self {
            Self::Text => Some(Format::Text),
            Self::Json => Some(Format::Json),
            Self::Csv => Some(Format::Csv),
            Self::Bfile => None,
        }
    }
}

/// The standard output.
pub(super) struct Stdout {
    lock: StdoutLock<'static>,
    is_for_check: bool,
}

impl Stdout {
    /// The result of a write; but for a check, a closed pipe gives `success`.
    fn ignore_closed_pipe<T>(&self, result: io::Result<T>, success: T) -> io::Result<T> {
        match result {
            Err(error) if self.is_for_check && error.kind() == io::ErrorKind::BrokenPipe => {
                Ok(success)
            }
            result => result,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.lock.write(bytes);
        self.ignore_closed_pipe(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.lock.flush();
        self.ignore_closed_pipe(flushed, ())
    }
}

pub(super) type Out = BufWriter<Stdout>;

/// The output of a command that ends quietly if its pipe is closed.
pub(super) fn stdout() -> Out {
    BufWriter::with_capacity(1 << 16, Stdout { lock: io::stdout().lock(), is_for_check: false })
}

/// The output of a command whose exit code is a verdict. If its pipe is closed, the rest is dropped
/// and the command goes on, so that an unfinished check never looks like a success.
pub(super) fn stdout_of_check() -> Out {
    let mut out = stdout();
    out.get_mut().is_for_check = true;
    out
}

pub(super) fn json_line(out: &mut impl Write, record: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, record)?;
    out.write_all(b"\n")
}

/// Prints the terms of a sequence as a b-file.
pub(super) fn bfile(first: u64, terms: impl IntoIterator<Item = u64>) -> Result<()> {
    let mut out = stdout();
    (first..).zip(terms).try_for_each(|(index, term)| writeln!(out, "{index} {term}"))?;
    Ok(out.flush()?)
}

/// A stream of records with the same columns.
pub(super) struct Sheet {
    pub out: Out,
    format: Format,
    columns: Vec<String>,
}

impl Sheet {
    /// Prints the header, if the format has one.
    pub fn new(format: Format, columns: &[&str]) -> io::Result<Self> {
        Self::on(stdout(), format, columns)
    }

    /// As [`Sheet::new`], on this output. With no columns, it takes those of its first record.
    pub fn on(out: Out, format: Format, columns: &[&str]) -> io::Result<Self> {
        let mut sheet = Self { out, format, columns: Vec::new() };
        sheet.start(columns.iter().map(ToString::to_string).collect())?;
        Ok(sheet)
    }

    fn start(&mut self, columns: Vec<String>) -> io::Result<()> {
        self.columns = columns.clone();
        if self.format == Format::Json || columns.is_empty() {
            return Ok(());
        }
        self.row(columns.into_iter().map(Value::from))
    }

    /// Prints a struct whose fields are the columns.
    pub fn print(&mut self, record: &impl Serialize) -> Result<()> {
        let fields = fields(record);
        if self.columns.is_empty() {
            self.start(fields.keys().cloned().collect())?;
        }
        Ok(self.row(fields.into_values())?)
    }

    /// Prints a record, given its cells in the order of the columns.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Value>) -> io::Result<()> {
        self.write(&mut cells.into_iter())
    }

    fn write(&mut self, cells: &mut dyn Iterator<Item = Value>) -> io::Result<()> {
        let cells = self.columns.iter().zip(cells);
        match self.format {
            Format::Json => serde_json::Serializer::new(&mut self.out).collect_map(cells)?,
            Format::Csv => {
                let cells: Vec<String> = cells.map(|(name, cell)| csv_cell(name, &cell)).collect();
                self.out.write_all(cells.join(",").as_bytes())?;
            }
            Format::Text => {
                let padded = |(name, cell): (&String, Value)| {
                    let width = if name.ends_with("positions") { 16 } else { name.len().max(8) };
                    format!("{:width$}  ", flat(&cell, ",", " "))
                };
                self.out.write_all(cells.map(padded).collect::<String>().trim_end().as_bytes())?;
            }
        }
        self.out.write_all(b"\n")
    }

    pub fn finish(mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

/// A value as plain text: `within` goes between numbers, and `between` between lists of them.
fn flat(value: &Value, within: &str, between: &str) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator =
                if items.first().is_some_and(Value::is_array) { between } else { within };
            items.iter().map(|item| flat(item, within, between)).collect::<Vec<_>>().join(separator)
        }
        other => other.to_string(),
    }
}

fn csv_cell(column: &str, value: &Value) -> String {
    let mut text = flat(value, " ", ";");
    // The empty diagram must not read back as a cell that was left blank.
    if column == "position" && value.is_array() && text.is_empty() {
        text.push('0');
    }
    // A spreadsheet would run it as a formula.
    if value.is_string() && text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        text.insert(0, '\'');
    }
    if text.contains([',', '"', '\n', '\r']) {
        text = format!("\"{}\"", text.replace('"', "\"\""));
    }
    text
}

/// A bar on stderr, if that is a terminal, which goes when it is dropped.
pub(super) fn bar(what: impl Into<String>, total: u64) -> ProgressBar {
    let rate = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        write!(out, "{:.1} M/s", state.per_sec() / 1e6).ok();
    };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {rate}  {eta} left");
    let style = style.expect("the template is valid").with_key("rate", rate);
    ProgressBar::new(total)
        .with_style(style)
        .with_message(what.into())
        .with_finish(ProgressFinish::AndClear)
}

/// A bar for a command that prints as it goes, hidden if its lines would run through the bar.
pub(super) fn bar_beside_output(what: &str, total: u64) -> ProgressBar {
    if io::IsTerminal::is_terminal(&io::stdout()) {
        ProgressBar::hidden()
    } else {
        bar(what, total)
    }
}

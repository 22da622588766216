//! Telling a header from a title, and reading the lines below one.

use chomptb_reader::{Error, Position, Result};

use super::cells::{Cells, SEPARATORS, separator_of};
use super::columns::{Columns, Reason, is_column_name, is_no_row, shown};
use super::lines::{is_data, is_number, starts_like_position, without_comment};

/// The labels that spreadsheets give a line that sums up the others.
const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "count"];

/// A line above the first position, with the columns that it has if it is their header.
pub(super) struct Header {
    pub line: u64,
    pub text: String,
    pub names: Vec<String>,
    /// `None` if it lacks a column that was asked for.
    pub columns: Option<Columns>,
    /// How many names there are, without the empty ones at the end.
    width: usize,
    cells: Cells,
    /// Whether all the names are of rows, in order, or the one name is of the position.
    reads_all: bool,
    /// Whether a line has shown what separates the cells.
    knows_separator: bool,
}

impl Header {
    /// Takes a line as names. `asked` are those that the caller wants to read, if any.
    pub fn new(line: u64, text: &str, asked: &[String]) -> Self {
        let header = Self::split(line, text, separator_of(text), asked);
        // A single name may have spaces in it.
        if header.is_spaced() && (header.columns.is_none() || header.width == 1) {
            let single = Self::split(line, text, SEPARATORS[0], asked);
            if single.reason().is_some_and(|reason| reason != Reason::Remaining) {
                return single;
            }
        }
        header
    }

    fn split(line: u64, text: &str, separator: char, asked: &[String]) -> Self {
        let mut cells = Cells::new(separator);
        cells.split(text);
        let names: Vec<String> = cells.iter().map(Into::into).collect();
        let width = cells.filled();
        let columns = Columns::choose(&names, asked);
        let mut header = Self {
            line,
            text: text.into(),
            names,
            columns,
            width,
            cells,
            reads_all: false,
            knows_separator: true,
        };
        let named = width - usize::from(header.trails_off());
        header.reads_all = header.columns.as_ref().is_some_and(|Columns { reason, read }| {
            *reason != Reason::Rectangle && read.iter().copied().eq(0..named)
        });
        header
    }

    /// Stands in for a header where columns are asked for by number.
    pub fn absent(columns: Columns) -> Self {
        let empty = Self::split(0, "", ' ', &[]);
        let columns = Some(columns);
        Self { names: Vec::new(), columns, reads_all: false, knows_separator: false, ..empty }
    }

    fn reason(&self) -> Option<Reason> {
        self.columns.as_ref().map(|columns| columns.reason)
    }

    fn is_spaced(&self) -> bool {
        self.cells.separator == ' '
    }

    /// Whether the names end as in `r1,r2,...`, and so do not say how many columns there are.
    fn trails_off(&self) -> bool {
        self.names[..self.width].last().is_some_and(|last| last == "..." || last == "…")
    }

    /// Refuses a header that leaves its columns in doubt.
    pub fn check(&self, columns: &Columns) -> Result<(), &'static str> {
        match columns.reason {
            Reason::Asked => Ok(()),
            _ if (self.is_spaced() || columns.reason == Reason::Remaining)
                && !self.has_only_column_names() =>
            {
                Err(
                    "if this is a title, start it with #; as a header, it does not say which columns are rows",
                )
            }
            _ if self.trails_off() && !self.reads_all => {
                Err("the names do not say how many columns are rows")
            }
            _ => columns.check(&self.names),
        }
    }

    /// Whether this is plainly a header, whatever is below it.
    pub fn is_certain(&self) -> bool {
        let is_line_of_names = numbers_columns(&self.names) || !is_data(&self.text);
        is_line_of_names
            && match self.reason() {
                None => false,
                Some(Reason::Asked) => true,
                _ if self.is_spaced() => false,
                Some(Reason::Remaining) => self.name_count() > 1 && self.has_only_column_names(),
                Some(_) => true,
            }
    }

    /// Whether this is a header and no title, given the first position below it.
    pub fn heads(&mut self, first: &str) -> bool {
        self.cells.split(without_comment(first));
        let filled = self.cells.filled();
        if self.columns.is_none() || self.width < 2 {
            false
        } else if self.is_spaced() {
            let fits = (self.columns_needed()..self.width).contains(&filled);
            (filled == self.width && self.cells.iter().all(is_number))
                || (self.has_only_column_names() && (fits || filled == self.width))
        } else {
            // A spreadsheet pads a title with empty cells, so it is no header to longer lines.
            let is_prose = self.names.iter().any(|name| name.contains(' ') || is_number(name));
            let is_past = filled > self.names.len()
                || (is_prose && self.cells.iter().skip(self.width).any(is_number));
            self.drops_a_name() || !(is_past || (is_prose && self.name_count() == 1))
        }
    }

    /// As [`Header::heads`] for a comment, which is where NumPy writes a header. It counts only if
    /// it plainly names each cell.
    pub fn heads_from_comment(&mut self, first: &str) -> bool {
        self.heads(first)
            && self.cells.filled() == self.width
            && self.has_only_column_names()
            && self.columns.as_ref().is_some_and(|c| c.read.len() > 1 || c.reason == Reason::Asked)
    }

    /// Whether a line that starts with a word is a record with a label, and no further title.
    pub fn has_labelled(&mut self, line: &str) -> bool {
        self.cells.split(line);
        self.drops_a_name()
            && self.cells.filled() == self.width
            && self.cells.iter().any(starts_like_position)
            && self.heads(line)
    }

    /// Whether a line ends inside a quoted cell that may be a note of several lines.
    pub fn is_unfinished(&mut self, line: &str) -> bool {
        !self.reads_all
            && line.contains('"')
            && !self.cells.split(without_comment(line))
            && !self.cells.split(line)
    }

    /// The position on a line below this header.
    pub fn position(&mut self, line: &str) -> Result<Position> {
        // A `#` may start a comment, or be part of a note before the columns that are read.
        let bare = without_comment(line);
        let whole = if bare.len() < line.len() { self.read(line).ok() } else { None };
        whole.map_or_else(|| self.read(bare), Ok)
    }

    fn read(&mut self, line: &str) -> Result<Position> {
        if !self.knows_separator {
            self.cells = Cells::new(separator_of(line));
        }
        self.cells.split(line);
        let Some(columns) = &self.columns else { return line.parse() };
        let found = self.cells.count();
        let is_one_column = self.reads_all && self.width == 1 && columns.reason != Reason::Numbered;
        if columns.reason == Reason::Asked && found < self.columns_needed() {
            let needed = self.columns_needed();
            return Err(Error::position(format!("the line has {found} of the {needed} columns")));
        }
        self.knows_separator = true;
        // With no column to leave out, a line may be in any notation, as if it had no header.
        let filled = self.cells.filled();
        let fits = filled <= self.width || is_one_column || self.trails_off();
        if self.reads_all && fits && !self.cells.get(0).is_empty() {
            return line.parse();
        }
        let names = self.names.len();
        if names > 0 && filled > names {
            let advice = "name each column, and quote a cell that has the separator in it";
            let why = format!("the line has {filled} cells, and the header {names}; {advice}");
            return Err(Error::position(why));
        }
        // Only the first cell that is not read can be the line's label.
        let label = (0..found).find(|at| !columns.read.contains(at)).map(|at| self.cells.get(at));
        if let Some(label) = label.filter(|label| is_summary(label)) {
            let why = format!("{} labels a summary of the other lines; delete it", shown(label));
            return Err(Error::position(why));
        }
        columns.position(|at| self.cells.get(at))
    }

    fn columns_needed(&self) -> usize {
        self.columns.iter().flat_map(|columns| &columns.read).max().map_or(0, |last| last + 1)
    }

    fn name_count(&self) -> usize {
        self.names.iter().filter(|name| !name.is_empty()).count()
    }

    fn has_only_column_names(&self) -> bool {
        self.names.iter().all(|name| is_column_name(name))
    }

    fn drops_a_name(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty() && is_no_row(name))
    }
}

fn is_summary(label: &str) -> bool {
    let label = label.strip_suffix(':').unwrap_or(label);
    SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(label))
}

/// Whether the numbers among some names count up as those of columns do: from 0, as in pandas, or
/// from 1 after a named label. Rows never grow like that.
fn numbers_columns(names: &[String]) -> bool {
    let numbers = names.iter().filter(|name| is_number(name));
    let count_from = |first: u32| numbers.clone().zip(first..).all(|(a, b)| *a == b.to_string());
    let has_label = !names[0].is_empty() && is_no_row(&names[0]);
    numbers.clone().count() > 1 && (count_from(0) || (has_label && count_from(1)))
}

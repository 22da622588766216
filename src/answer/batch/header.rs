//! Telling headers from titles and from mistyped positions, and reading the lines below one.

use chomptb_reader::raw::{is_missing_number, starts_like_position, without_comment};
use chomptb_reader::{Error, Position, Result};

use super::cells::{Cells, SEPARATORS, separator_of};
use super::columns::{Columns, Reason, is_column_name, is_no_row};

/// A line above the first position, with the columns that it has if it is their header.
pub(super) struct Header {
    pub line: u64,
    pub text: String,
    pub names: Vec<String>,
    pub columns: Option<Columns>,
    /// How many names there are, without the empty ones at the end.
    width: usize,
    cells: Cells,
    /// Whether all the names are of rows, in order, or the one name is of the position.
    reads_all: bool,
}

impl Header {
    /// Takes a line as names. `asked` are those that the caller wants to read, if any.
    pub fn new(line: u64, text: &str, asked: &[String]) -> Self {
        let mut header = Self::split(line, text, Cells::new(separator_of(text)), asked);
        // A single name may have spaces in it.
        if header.cells.separator() == ' ' && (header.columns.is_none() || header.width == 1) {
            let single = Self::split(line, text, Cells::new(SEPARATORS[0]), asked);
            if single.columns.as_ref().is_some_and(|columns| columns.reason != Reason::Remaining) {
                header = single;
            }
        }
        header
    }

    fn split(line: u64, text: &str, mut cells: Cells, asked: &[String]) -> Self {
        cells.split(text);
        let names: Vec<String> = cells.iter().map(Into::into).collect();
        let (width, columns) = (cells.filled(), Columns::choose(&names, asked));
        // Names that trail off, as in `r1,r2,...`, do not say how many columns there are.
        let trails_off = names[..width].last().is_some_and(|last| last == "..." || last == "…");
        let columns = columns.filter(|_| !trails_off || !asked.is_empty());
        let reads_all = columns.as_ref().is_some_and(|Columns { reason, read }| {
            *reason != Reason::Rectangle && read.iter().copied().eq(0..width)
        });
        Self { line, text: text.into(), names, columns, width, cells, reads_all }
    }

    /// Stands in for a header where columns are asked for by number, given the first position.
    pub fn absent(columns: Columns, first: &str) -> Self {
        let (cells, columns) = (Cells::new(separator_of(first)), Some(columns));
        let (text, names) = Default::default();
        Self { line: 0, text, names, columns, width: 0, cells, reads_all: false }
    }

    pub fn reason(&self) -> Option<Reason> {
        self.columns.as_ref().map(|columns| columns.reason)
    }

    /// Whether this is plainly a header, whatever is below it.
    pub fn is_certain(&self) -> bool {
        let is_line_of_names = numbers_columns(&self.names) || !is_data(&self.text);
        is_line_of_names
            && match self.reason() {
                None => false,
                Some(Reason::Asked) => true,
                _ if self.cells.separator() == ' ' => false,
                Some(Reason::Remaining) => self.width > 1 && self.has_only_column_names(),
                Some(_) => true,
            }
    }

    /// Whether this is a header and no title, given the first position below it.
    pub fn heads(&mut self, first: &str) -> bool {
        self.cells.split(without_comment(first));
        let filled = self.cells.filled();
        if self.columns.is_none() || self.width < 2 {
            false
        } else if self.cells.separator() == ' ' {
            self.has_only_column_names() && filled >= self.columns_needed() && filled <= self.width
        } else {
            // A spreadsheet pads a title with empty cells, so it is no header to longer lines.
            let is_prose = self.names.iter().any(|name| name.contains(' ') || is_number(name));
            let is_past = filled > self.names.len()
                || (is_prose && self.cells.iter().skip(self.width).any(is_number));
            let is_lone = self.names.iter().filter(|name| !name.is_empty()).count() == 1;
            self.drops_a_name() || !(is_past || (is_prose && is_lone))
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
        self.cells.split(line);
        let (filled, names) = (self.cells.filled(), self.names.len());
        let is_ragged = match self.reason() {
            Some(Reason::Remaining) => names == self.width,
            Some(Reason::Numbered) => false,
            _ => self.width == 1,
        };
        // With no column to leave out, a line may be in any notation, as if it had no header.
        if self.reads_all && (is_ragged || filled <= self.width) && !self.cells.get(0).is_empty() {
            return line.parse();
        }
        if names > 0 && filled > names {
            let advice = "quote a cell that has the separator in it";
            let why = format!("the line has {filled} cells, and the header {names}; {advice}");
            return Err(Error::position(why));
        }
        match &self.columns {
            Some(columns) => columns.position(|at| self.cells.get(at)),
            None => line.parse(),
        }
    }

    fn columns_needed(&self) -> usize {
        self.columns.iter().flat_map(|columns| &columns.read).max().map_or(0, |last| last + 1)
    }

    fn has_only_column_names(&self) -> bool {
        self.names.iter().all(|name| is_column_name(name))
    }

    fn drops_a_name(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty() && is_no_row(name))
    }
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

/// Whether the numbers among some names count up as those of columns do: from 0, as in pandas, or
/// from 1 after a named label. Rows never grow like that.
fn numbers_columns(names: &[String]) -> bool {
    let numbers = names.iter().filter(|name| is_number(name));
    let count_from = |first: u32| numbers.clone().zip(first..).all(|(a, b)| *a == b.to_string());
    let has_label = !names[0].is_empty() && is_no_row(&names[0]);
    numbers.clone().count() > 1 && (count_from(0) || (has_label && count_from(1)))
}

/// Whether a line was meant as a position, rightly or not, and so is no title.
pub(super) fn is_data(line: &str) -> bool {
    if starts_like_position(line) || !line.contains(char::is_alphabetic) {
        // The name `#` is no comment, nor a spreadsheet's error.
        return !line.strip_prefix('#').is_some_and(|rest| rest.starts_with(SEPARATORS));
    }
    let mut cells = Cells::new(separator_of(line));
    cells.split(line);
    let words: Vec<&str> = cells.iter().filter(|c| !c.is_empty() && !is_number(c)).collect();
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    is_missing_number(cells.get(0))
        || (numbers > words.len() && !words.iter().any(|word| word.contains(' ')))
}

/// The part of a line that may be a header: all but its comment. A `#` that ends a cell is a name.
pub(super) fn without_remark(line: &str) -> &str {
    let bare = without_comment(line);
    if line[bare.len()..].trim_start_matches('#').starts_with(&SEPARATORS[..3]) {
        line
    } else {
        bare
    }
}

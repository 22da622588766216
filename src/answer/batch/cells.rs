//! Splitting a line of CSV.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

/// What may separate a header's names. The space stands for any run of white space.
pub(super) const SEPARATORS: [char; 4] = [',', ';', '\t', ' '];

/// The cells of the last line that was split. It keeps its buffers and its parser for the next.
pub(super) struct Cells {
    separator: char,
    parser: Box<csv_core::Reader>,
    bytes: Vec<u8>,
    /// Where each cell ends in `bytes`.
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(separator: char) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator as u8).terminator(Terminator::Any(b'\n'));
        Self { separator, parser: builder.build().into(), bytes: Vec::new(), ends: Vec::new() }
    }

    pub fn separator(&self) -> char {
        self.separator
    }

    /// Splits a line, and tells whether it ended outside quotes.
    pub fn split(&mut self, line: &str) -> bool {
        let mut line = match self.separator {
            ' ' => line.split_whitespace().collect::<Vec<_>>().join(" "),
            // People type a space after a comma, and CSV then takes no quote as one.
            _ => line.replace(", \"", ",\"").replace("; \"", ";\""),
        };
        line.push('\n');
        self.parser.reset();
        self.ends.clear();
        self.bytes.resize(line.len(), 0);
        let (mut input, mut end) = (line.as_bytes(), 0);
        loop {
            let (result, read, written) = self.parser.read_field(input, &mut self.bytes[end..]);
            (input, end) = (&input[read..], end + written);
            self.ends.push(end);
            match result {
                ReadFieldResult::Field { record_end: false } => {}
                ReadFieldResult::Field { record_end: true } => return true,
                // The parser passes over an empty line, and waits for more.
                _ => return line.len() == 1,
            }
        }
    }

    /// A cell without its quotes and spaces. Those past the end of the line are empty.
    pub fn get(&self, at: usize) -> &str {
        let Some(&end) = self.ends.get(at) else { return "" };
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        // Only ASCII was taken out of the line, so each cell is still UTF-8.
        str::from_utf8(&self.bytes[start..end]).unwrap_or("\u{fffd}").trim()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|at| self.get(at))
    }

    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        (0..self.ends.len()).rfind(|&at| !self.get(at).is_empty()).map_or(0, |last| last + 1)
    }
}

/// The separator that comes most often outside quotes, or a space if there is none.
pub(super) fn separator_of(line: &str) -> char {
    let count = |c: char| line.split('"').step_by(2).flat_map(|part| part.matches(c)).count();
    let used = SEPARATORS[..3].iter().copied().rev().max_by_key(|&c| count(c));
    used.filter(|&c| count(c) > 0).unwrap_or(' ')
}

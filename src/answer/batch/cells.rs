//! Splitting a line of CSV.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

/// What may separate a header's names. The space stands for any run of white space.
pub(super) const SEPARATORS: [char; 4] = [',', ';', '\t', ' '];

/// The cells of the last line that was split. It keeps its buffers and its parser for the next.
pub(super) struct Cells {
    pub separator: char,
    parser: Box<csv_core::Reader>,
    /// The cells without their quotes, with one byte after each.
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(separator: char) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator as u8).terminator(Terminator::Any(b'\n'));
        Self { separator, parser: builder.build().into(), text: String::new(), ends: Vec::new() }
    }

    /// Splits a line, and tells whether it ended outside quotes.
    pub fn split(&mut self, line: &str) -> bool {
        self.text.clear();
        self.ends.clear();
        if self.separator == ' ' {
            self.text.extend(line.split_whitespace().flat_map(|word| [word, " "]));
            self.text.pop();
        } else {
            self.text.push_str(line);
        }
        if line.contains('"') {
            return self.split_quoted();
        }
        let separator = self.separator as u8;
        let bytes = self.text.bytes().enumerate();
        self.ends.extend(bytes.filter(|&(_, byte)| byte == separator).map(|(at, _)| at));
        self.ends.push(self.text.len());
        true
    }

    fn split_quoted(&mut self) -> bool {
        // People type a space after a comma, and CSV would then take the quote as plain text.
        let line = match self.separator {
            ' ' => self.text.clone(),
            _ => self.text.replace(", \"", ",\"").replace("; \"", ";\""),
        } + "\n";
        let mut input = line.as_bytes();
        let mut cell = vec![0; input.len()];
        self.text.clear();
        self.parser.reset();
        loop {
            let (result, read, written) = self.parser.read_field(input, &mut cell);
            input = &input[read..];
            self.text.push_str(&String::from_utf8_lossy(&cell[..written]));
            self.ends.push(self.text.len());
            self.text.push(' ');
            if result != (ReadFieldResult::Field { record_end: false }) {
                return result == ReadFieldResult::Field { record_end: true };
            }
        }
    }

    /// A cell without its quotes and spaces. Those past the end of the line are empty.
    #[inline]
    pub fn get(&self, at: usize) -> &str {
        let Some(&end) = self.ends.get(at) else { return "" };
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        self.text[start..end].trim()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|at| self.get(at))
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        (0..self.count()).rfind(|&at| !self.get(at).is_empty()).map_or(0, |last| last + 1)
    }
}

/// The separator that comes most often outside quotes, or a space if there is none.
pub(super) fn separator_of(line: &str) -> char {
    let count = |c: char| line.split('"').step_by(2).flat_map(|part| part.matches(c)).count();
    let used = SEPARATORS[..3].iter().copied().rev().max_by_key(|&c| count(c));
    used.filter(|&c| count(c) > 0).unwrap_or(' ')
}

//! Reading a grid of weights, as spreadsheets and scripts save one.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::Weights;
use crate::error::quoted;
use crate::text::{cells_of, is_missing, whole_number, without_comment};
use crate::{Error, Result};

const MAX_BYTES: usize = 1 << 20;

/// The last word of a header's cell that stands above the labels of the rows.
const CORNERS: &str = "row rows id idx index ix key no nr num number name label line note notes";

impl Weights {
    pub(super) fn read(file: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(file)
            .and_then(|opened| opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::Io { file: file.into(), error })?;
        // This follows a byte-order mark. A title in another encoding is harmless, and a bad byte
        // among the numbers is still refused.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let parsed = if bytes.len() > MAX_BYTES {
            Err(Error::argument("it is larger than the limit of 1 MiB"))
        } else if text.contains('\0') {
            Err(Error::argument("it is not UTF-8 text; save it as CSV UTF-8"))
        } else {
            text.parse()
        };
        parsed.map_err(|error| Error::argument(format!("{}: {error}", file.display())))
    }
}

impl FromStr for Weights {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut header: Option<Row<'_>> = None;
        let mut rows = Vec::new();
        for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
            // Text that was pasted from Markdown is between two such lines.
            if text.starts_with("```") {
                continue;
            }
            let row = Row::new(line, without_comment(text))?;
            match rows.is_empty() && row.is_heading() {
                _ if row.cells.is_empty() => {}
                true => header = Some(row),
                false => rows.push(row),
            }
        }
        let width = rows.first().map_or(0, |row| row.cells.len());
        if rows.len() > 1 && rows[0].may_number_columns(header.as_ref()) {
            let why = "this row counts from 0, so it may be a header; if it is one, delete it, \
                       and if it is weights, put a name above each column, such as a,b,c";
            return Err(Error::argument(format!("line {}: {why}", rows[0].line)));
        }
        let names = header.as_ref().map_or(&[][..], |header| &header.cells);
        let first = usize::from(width > 1 && has_labels(names, &rows));
        let stray = (first..names.len()).find(|&col| names_labels(names[col]));
        if let Some((header, col)) = header.as_ref().filter(|it| !it.is_spaced).zip(stray) {
            let why = "this column has labels; put it first, with a weight under each other name";
            return Err(refuse(header.line, col, why));
        }
        let mut grid = Vec::new();
        for row in &rows {
            for (col, cell) in row.cells.iter().enumerate().take(width).skip(first) {
                grid.push(weight(cell).map_err(|why| refuse(row.line, col, &why))?);
            }
            if row.cells.len() != width {
                let found = row.cells.len() - first;
                let wanted = width - first;
                let why = format!("this row has {found} weights, and the first {wanted}");
                return Err(refuse(row.line, row.cells.len().min(width), &why));
            }
        }
        Self::from_grid((width - first) as u32, &grid)
    }
}

/// A line's cells, without the empty ones at its end.
struct Row<'a> {
    line: usize,
    cells: Vec<&'a str>,
    /// Whether only spaces separate the cells, as they do the words of a title.
    is_spaced: bool,
}

impl<'a> Row<'a> {
    fn new(line: usize, text: &'a str) -> Result<Self> {
        let mut cells: Vec<&str> = match cells_of(text) {
            Ok(cells) => cells.collect(),
            // A title may have any punctuation.
            Err(_) if is_word(text) && text.contains(' ') => vec![text],
            Err(why) => return Err(refuse(line, 0, why)),
        };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
        let is_spaced = cells.len() == 1;
        if is_spaced {
            cells = cells[0].split_whitespace().map(|word| word.trim_matches('"')).collect();
        }
        Ok(Self { line, cells, is_spaced })
    }

    /// Whether this is `0,1,2`, which pandas writes as a header, with no other header above it.
    fn may_number_columns(&self, above: Option<&Self>) -> bool {
        let is_header =
            |row: &Self| row.cells.len() == self.cells.len() && row.is_spaced == self.is_spaced;
        let counts = self.cells.iter().zip(0..).all(|(cell, at)| cell.parse::<u32>() == Ok(at));
        self.cells.len() > 1 && counts && !above.is_some_and(is_header)
    }

    /// Whether this is a title or a header. The test is strict for a line with numbers, so that a
    /// mistyped row of weights is refused and not dropped.
    fn is_heading(&self) -> bool {
        let Some((&first, rest)) = self.cells.split_first() else { return false };
        let numbers = rest.iter().filter(|cell| whole_number(cell).is_ok()).count();
        self.cells.iter().all(|cell| cell.is_empty() || is_word(cell))
            || (self.is_spaced
                && is_word(first)
                && first.len() > 3
                && numbers <= self.cells.len() / 2)
            || (is_corner(first) && count_up(rest.iter().copied()))
    }
}

/// Whether the first column labels the rows.
fn has_labels(header: &[&str], rows: &[Row<'_>]) -> bool {
    let width = rows[0].cells.len();
    let firsts = rows.iter().map(|row| row.cells[0]);
    let by_header = match header {
        [corner, names @ ..] if header.len() == width => is_corner(corner) && !names.contains(&""),
        // R, and pandas when it prints, leave out the corner.
        names if names.len() + 1 == width => {
            let is_numbered = |name: &&str| name.ends_with(|c: char| c.is_ascii_digit());
            names.iter().all(is_numbered) && names.len() > 1 && count_up(firsts.clone())
        }
        _ => false,
    };
    by_header || (rows.len() > 1 && firsts.clone().all(is_word))
}

/// Whether a header's first cell is one that stands above the labels of rows, such as `row\col`.
fn is_corner(cell: &str) -> bool {
    let name = cell.split(['\\', '/']).next().unwrap_or("");
    let last_word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    // pandas and readr call a column that had no name `Unnamed: 0` and `...1`.
    last_word.is_none_or(names_labels) || name.starts_with("Unnamed") || name.starts_with("...")
}

fn names_labels(word: &str) -> bool {
    CORNERS.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn is_word(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_alphabetic() || c == '\u{fffd}') && !is_missing(cell)
}

/// Whether there are cells, and they count up from 0 or 1.
fn count_up<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let counts_from =
        |start: i128| cells.clone().zip(start..).all(|(cell, at)| whole_number(cell) == Ok(at));
    cells.clone().next().is_some() && (counts_from(0) || counts_from(1))
}

fn weight(cell: &str) -> Result<i64, String> {
    let refused = || format!("{} is no 64-bit whole number", quoted(cell));
    match whole_number(cell) {
        Ok(value) => i64::try_from(value).map_err(|_| refused()),
        Err(_) if cell.is_empty() => Err("the weight is missing".into()),
        Err(why) if cell.contains('.') => Err(why),
        Err(_) => Err(refused()),
    }
}

fn refuse(line: usize, col: usize, why: &str) -> Error {
    Error::argument(format!("line {line}, column {}: {why}", col + 1))
}

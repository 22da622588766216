//! Positions as people type them.

use std::str::FromStr;

use super::{MAX_SIDE, Position, check, trimmed};
use crate::error::quoted;
use crate::{Error, Result};

/// The longest text of one position, in bytes.
pub const MAX_TEXT: usize = 1 << 20;

const SEPARATORS: [char; 3] = [',', ';', '\t'];
const WRAPPERS: [(char, char); 7] =
    [('(', ')'), ('[', ']'), ('{', '}'), ('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_TEXT {
            return Err(Error::position("the text is longer than the limit of 1 MiB"));
        }
        let text = unwrap(text);
        if let Some(list) = after(text, "cols:") {
            let heights = numbers(list, "column")?;
            check(trimmed(&heights), "column")?;
            Ok(Self::from_sorted(&heights).conjugate())
        } else if let Some(list) = after(text, "counts:") {
            from_counts(&numbers(list, "count")?)
        } else if let Some(sides) = parse_rectangle(text) {
            let (rows, cols) = sides.map_err(Error::position)?;
            Self::new(vec![cols; rows as usize])
        } else {
            Self::new(numbers(text, "row")?)
        }
    }
}

/// Whether a line that does not parse was probably meant as a position, rather than as a title.
pub fn starts_like_position(text: &str) -> bool {
    let opens = |c: char| padding(c) || "+-−.".contains(c) || WRAPPERS.iter().any(|w| w.0 == c);
    let text = text.trim_start_matches(opens);
    text.starts_with(|c: char| c.is_numeric() || c == '#')
        || after(text, "cols:").or(after(text, "counts:")).is_some()
}

/// A line without its `#` comment. A spreadsheet's error, such as `#REF!` or `#N/A`, is no comment:
/// it stands for a number, and must be refused rather than dropped.
pub fn without_comment(line: &str) -> &str {
    let Some((before, comment)) = line.split_once('#') else { return line };
    let cell = comment.split(SEPARATORS).next().unwrap_or("").trim_end().trim_end_matches('"');
    let is_error = (cell.ends_with(['!', '?']) || cell.contains('/'))
        && cell.contains(char::is_uppercase)
        && !cell.contains(|c: char| c.is_lowercase() || c.is_whitespace());
    if is_error { line } else { before }
}

/// Reads `ROWSxCOLS`, or gives `None` if the text is not of that form.
pub(crate) fn parse_rectangle(text: &str) -> Option<Result<(u32, u32), String>> {
    let (rows, cols) = text.split_once(['x', 'X', '×'])?;
    if !rows.trim_end().ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let side = |side: &str| match number(side.trim())? {
        0 => Err(format!("{} has a side of 0", quoted(text))),
        len => Ok(len),
    };
    Some(side(rows).and_then(|rows| Ok((rows, side(cols)?))))
}

fn padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || SEPARATORS.contains(&c)
}

/// Strips spaces, the empty cells that a spreadsheet adds, and brackets or quotes around it all.
pub(crate) fn unwrap(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches('\u{feff}').trim_start().trim_end_matches(padding);
        let inside = WRAPPERS.iter().find_map(|&(open, close)| {
            text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close))
        });
        match inside {
            Some(inside) => text = inside,
            None => return text,
        }
    }
}

fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then(|| unwrap(rest))
}

/// Splits a line into cells, each without its spaces and quotes, at the one separator it uses.
pub(crate) fn cells_of(line: &str) -> Result<impl Iterator<Item = &str>, &'static str> {
    if line.contains(',') && line.contains(';') {
        return Err("it mixes commas and semicolons");
    }
    let separator = SEPARATORS.into_iter().find(|&c| line.contains(c)).unwrap_or(',');
    Ok(line.split(separator).map(|cell| {
        let cell = cell.trim();
        let bare = |quote: char| cell.strip_prefix(quote)?.strip_suffix(quote);
        bare('"').or(bare('\'')).unwrap_or(cell).trim()
    }))
}

/// Reads a list with its repeats written out. `item` names what the numbers are.
fn numbers(text: &str, item: &str) -> Result<Vec<u32>> {
    if text.contains(['\n', '\r']) {
        return Err(Error::position("it runs over several lines"));
    }
    let (mut list, mut gap) = (Vec::new(), None);
    for cell in cells_of(text).map_err(Error::position)? {
        if cell.is_empty() {
            gap.get_or_insert(list.len() + 1);
        } else if let Some(at) = gap {
            return Err(Error::position(format!("{item} {at} is missing")));
        }
        let joined = cell.split('^').map(str::trim).collect::<Vec<_>>().join("^");
        for word in joined.split_whitespace() {
            let (value, times) = word.split_once('^').unwrap_or((word, "1"));
            if value.is_empty() || times.is_empty() {
                return Err(Error::position(format!("{} is no repeat like 2^3", quoted(word))));
            }
            let value = number(value).map_err(Error::position)?;
            let total = list.len() + number(times).map_err(Error::position)? as usize;
            if total > MAX_SIDE as usize {
                let reason = format!("it has more than {MAX_SIDE} {item}s, the limit");
                return Err(Error::position(reason));
            }
            list.resize(total, value);
        }
    }
    if list.is_empty() {
        return Err(Error::position("it is empty; give row lengths, such as 5,3,2"));
    }
    Ok(list)
}

fn number(word: &str) -> Result<u32, String> {
    // Data frames write whole numbers as `5.0` once a column has a gap.
    let digits = word.strip_suffix(".0").unwrap_or(word);
    let whole = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    if whole(digits) {
        let value = digits.parse().ok().filter(|&value| value <= MAX_SIDE);
        value.ok_or_else(|| format!("{} is past the limit of {MAX_SIDE} a side", quoted(word)))
    } else if digits.strip_prefix(['-', '−']).is_some_and(whole) {
        Err(format!("{} is negative", quoted(word)))
    } else {
        Err(format!("{} is not a whole number", quoted(word)))
    }
}

/// `counts` are the numbers of columns of each height, from the greatest height down to 1.
fn from_counts(counts: &[u32]) -> Result<Position> {
    let running = counts.iter().scan(0u32, |total, &count| {
        *total = total.saturating_add(count);
        Some(*total)
    });
    let mut rows: Vec<u32> = running.collect();
    rows.reverse();
    Position::new(rows)
}

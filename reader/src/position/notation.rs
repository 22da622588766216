//! Positions as people type them.

use std::borrow::Cow;
use std::str::FromStr;

use super::{MAX_SIDE, Position, check, trimmed};
use crate::error::quoted;
use crate::text::{SEPARATORS, cells_of, whole_number};
use crate::{Error, Result};

/// The longest text of one position, in bytes.
const MAX_TEXT: usize = 1 << 20;

/// What follows the cause in the message for text that is in no notation.
const EXAMPLE: &str = "write row lengths such as 5,3,2, or a rectangle such as 3x4";

const WRAPPERS: [(char, char); 8] = [
    ('(', ')'),
    ('[', ']'),
    ('{', '}'),
    ('"', '"'),
    ('\'', '\''),
    ('“', '”'),
    ('‘', '’'),
    ('$', '$'),
];

/// What TeX has in place of the plain notation.
const TEX: [(&str, &str); 10] = [
    (r"\times", "x"),
    (r"\left", ""),
    (r"\right", ""),
    (r"\(", ""),
    (r"\)", ""),
    (r"\{", "{"),
    (r"\}", "}"),
    (r"\,", " "),
    (r"\;", " "),
    (r"\ ", " "),
];

impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_TEXT {
            return Err(Error::position("the text is longer than the limit of 1 MiB"));
        }
        if let Some(rows) = plain_rows(text) {
            return Self::new(rows);
        }
        if starts_with_empty_cell(text) {
            return Err(Error::position("row 1 is missing"));
        }
        let text = without_typesetting(text);
        let text = unwrap(&text);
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

/// A fast path for the commonest text: numbers with no leading zeros, and one comma or one space
/// between each two. It gives `None` for all else, which the general code reads or refuses.
fn plain_rows(text: &str) -> Option<Vec<u32>> {
    let separator = text.bytes().find(|byte| matches!(byte, b',' | b' ')).unwrap_or(b',');
    let mut rows = Vec::with_capacity(text.len().div_ceil(2).min(32));
    for digits in text.as_bytes().split(|&byte| byte == separator) {
        if matches!(digits, [] | [b'0', _, ..]) || digits.len() > 5 {
            return None;
        }
        let append = |value: u32, &byte: &u8| Some(10 * value + char::from(byte).to_digit(10)?);
        rows.push(digits.iter().try_fold(0, append)?);
    }
    (rows.len() <= MAX_SIDE as usize).then_some(rows)
}

/// Whether the text is separated by tabs and starts with one. Elsewhere a leading tab only indents.
fn starts_with_empty_cell(text: &str) -> bool {
    let (indent, rest) = text.split_at(text.len() - text.trim_start().len());
    indent.contains('\t') && rest.trim_end().contains('\t') && !rest.contains([',', ';'])
}

/// Writes TeX's commands, and the exponents of `2^{2}` and `2²`, in the plain notation.
fn without_typesetting(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains(['\\', '{']) {
        return text.into();
    }
    let text = TEX.iter().fold(text.to_owned(), |text, (tex, plain)| text.replace(tex, plain));
    let mut pieces = text.split("^{");
    let mut unbraced = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        match piece.split_once('}') {
            // The space keeps `2^{2}1` from being 21 rows.
            Some((times, rest)) if times.trim().parse::<u32>().is_ok() => {
                unbraced.extend(["^", times, " ", rest]);
            }
            _ => unbraced.extend(["^{", piece]),
        }
    }
    let mut plain = String::new();
    let mut was_raised = false;
    for c in unbraced.chars() {
        let raised = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().zip('0'..='9').find(|&(raised, _)| raised == c);
        match (was_raised, raised) {
            (false, Some(_)) => plain.push('^'),
            (true, None) => plain.push(' '),
            _ => {}
        }
        plain.push(raised.map_or(c, |(_, digit)| digit));
        was_raised = raised.is_some();
    }
    plain.into()
}

/// Writes a partition as a sum, `5+3+2`, with commas. The sign in `5e+00` stays.
fn without_pluses(text: &str) -> Cow<'_, str> {
    if !text.contains('+') || text.contains(SEPARATORS) || text.ends_with('+') {
        return text.into();
    }
    let before = std::iter::once(' ').chain(text.chars());
    let plain = |(before, c)| if c == '+' && !matches!(before, 'e' | 'E') { ',' } else { c };
    before.zip(text.chars()).map(plain).collect()
}

/// Reads `ROWSxCOLS`, or gives `None` if the text is not of that form.
pub(crate) fn parse_rectangle(text: &str) -> Option<Result<(u32, u32), String>> {
    let (rows, cols) = text.split_once(['x', 'X', '×'])?;
    if !rows.trim_end().ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if cols.trim().is_empty() {
        return Some(Err(format!("{} lacks its columns, as in 3x4", quoted(text))));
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

/// Reads a list with its repeats written out. `item` names what the numbers are.
fn numbers(text: &str, item: &str) -> Result<Vec<u32>> {
    if text.contains(['\n', '\r']) {
        return Err(Error::position("it runs over several lines"));
    }
    let text = without_pluses(text);
    let has_separator = text.contains(SEPARATORS);
    let mut list = Vec::new();
    let mut gap = None;
    let mut first_digits = None;
    for cell in cells_of(&text).map_err(Error::position)? {
        if cell.is_empty() {
            gap.get_or_insert(list.len() + 1);
        } else if let Some(at) = gap {
            return Err(Error::position(format!("{item} {at} is missing")));
        }
        let joined = cell.split('^').map(str::trim).collect::<Vec<_>>().join("^");
        for (index, word) in joined.split_whitespace().enumerate() {
            let (value, times) = word.split_once('^').unwrap_or((word, "1"));
            if value.is_empty() || times.is_empty() {
                return Err(Error::position(format!("{} is no repeat like 2^3", quoted(word))));
            }
            // `2,000` may mean 2000, unless all the numbers are padded with zeros.
            if *first_digits.get_or_insert(value.len()) < 3 && value == "000" {
                return Err(Error::position("write thousands without a separator, as in 1000"));
            }
            let value = number(value).map_err(Error::position)?;
            if index > 0 && has_separator {
                let reason = "it mixes spaces with other separators, as two positions would";
                return Err(Error::position(format!("{reason}; {EXAMPLE}")));
            }
            let total = list.len() + number(times).map_err(Error::position)? as usize;
            if total > MAX_SIDE as usize {
                let reason = format!("it has more than {MAX_SIDE} {item}s, the limit");
                return Err(Error::position(reason));
            }
            list.resize(total, value);
        }
    }
    if list.is_empty() {
        return Err(Error::position(format!("it is empty; {EXAMPLE}")));
    }
    Ok(list)
}

fn number(word: &str) -> Result<u32, String> {
    let value = whole_number(word).map_err(|why| match why.contains(';') {
        true => why,
        false => format!("{why}; {EXAMPLE}"),
    })?;
    if word.starts_with('+') {
        Err(format!("{} has a sign; separate rows by commas or by +, not both", quoted(word)))
    } else if value < 0 {
        Err(format!("{} is negative", quoted(word)))
    } else {
        let value = u32::try_from(value).ok().filter(|&value| value <= MAX_SIDE);
        value.ok_or_else(|| format!("{} is past the limit of {MAX_SIDE} a side", quoted(word)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_reads_what_the_general_code_does() {
        let pieces = ["0", "1", "7", "000", "99999", ",", " ", "x"];
        let mut fast = 0;
        for code in 0..8usize.pow(5) {
            let text: String = (0..5).map(|place| pieces[code >> (3 * place) & 7]).collect();
            if let Some(rows) = plain_rows(&text) {
                assert_eq!(numbers(&text, "row").unwrap(), rows, "{text}");
                fast += 1;
            }
        }
        assert!(fast > 500, "{fast}");
    }
}

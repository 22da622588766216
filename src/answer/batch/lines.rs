//! Telling what a line of a batch is: a position, a title, a comment or a picture.

use chomptb_reader::text::is_missing;
pub(super) use chomptb_reader::text::without_comment;

use super::cells::{Cells, SEPARATORS, separator_of};

/// As [`without_comment`] for a header, where a cell that ends in `#` is a column's name.
pub(super) fn header_text(line: &str) -> &str {
    let bare = without_comment(line);
    let is_name = line[bare.len()..].trim_start_matches('#').starts_with(&SEPARATORS[..3]);
    if is_name { line } else { bare }
}

/// Whether a line has only empty cells, or is the fence around text that was pasted from Markdown.
pub(super) fn is_blank(line: &str) -> bool {
    line.starts_with("```")
        || line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\u{feff}'))
}

/// Whether text starts as a position does, after any quotes, brackets or other marks.
pub(super) fn starts_like_position(text: &str) -> bool {
    let text = text.replacen(r"\left", "", 1).to_lowercase();
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"#*=<".contains(c));
    text.starts_with(|c: char| c.is_numeric() || c == '#')
        || text.starts_with("cols:")
        || text.starts_with("counts:")
}

pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

/// Whether a line was meant as a position, rightly or not, and so is no title or header.
pub(super) fn is_data(line: &str) -> bool {
    if starts_like_position(line) || !line.contains(char::is_alphabetic) {
        // A first cell of `#` is the name of a column of line numbers.
        return !line.strip_prefix('#').is_some_and(|rest| rest.starts_with(SEPARATORS));
    }
    let mut cells = Cells::new(separator_of(line));
    cells.split(line);
    let words: Vec<&str> = cells.iter().filter(|c| !c.is_empty() && !is_number(c)).collect();
    let numbers = cells.iter().filter(|cell| is_number(cell)).count();
    // A program's log has lines such as `a=5, b=3` or `rows=[5, 3]`.
    let has_fields = line.matches('=').count() > 1 || line.contains("=[") || line.contains("=(");
    is_missing(cells.get(0))
        || (has_fields && line.contains(char::is_numeric) && !line.starts_with('='))
        || (numbers > words.len() && !words.iter().any(|word| word.contains(' ')))
}

/// Whether a line is the top row of a drawing of a board, such as `X # # #`.
pub(super) fn is_picture(line: &str) -> bool {
    let marks = line.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace());
    let is_mark = |c: char| "#XxOoP*.□■".contains(c) || c.is_whitespace();
    marks.starts_with(['X', 'x', 'O', 'o', 'P', '□', '■'])
        && marks.chars().all(is_mark)
        && marks.trim_end().chars().count() > 1
}

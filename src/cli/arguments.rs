//! Telling whether the words of a command line are one position, or several.

use chomptb_reader::{Error, Position, Result};

/// Reads `5,4 3,2` as two positions, and `5 3 2`, `5, 3, 2` or `[5 3 2]` as one.
pub(super) fn positions(words: &[String]) -> Result<Vec<Position>> {
    let mut texts: Vec<String> = Vec::new();
    for word in words {
        match texts.last_mut() {
            Some(text) if continues(text, word) => text.extend([" ", word]),
            _ => texts.push(word.clone()),
        }
    }
    let (rows, whole): (Vec<&String>, Vec<&String>) = texts.iter().partition(|text| is_row(text));
    match (rows.first(), whole.first()) {
        (_, None) => Ok(vec![texts.join(" ").parse()?]),
        (None, _) => texts.iter().map(|text| text.parse()).collect(),
        (Some(row), Some(whole)) => Err(Error::position(format!(
            "{row:?} may be a row of {whole:?}, or another position; join rows by commas, as in \
             5,3,2, and write a position of one row as 5,0"
        ))),
    }
}

/// Whether the shell cut one position between this text and the next word.
fn continues(text: &str, word: &str) -> bool {
    const JOINERS: [char; 8] = [',', ';', '+', '^', ':', 'x', 'X', '×'];
    let opened = text.matches(['(', '[', '{']).count();
    opened > text.matches([')', ']', '}']).count()
        || text.ends_with(JOINERS)
        || word.starts_with(JOINERS)
        || (text.contains(':') && !text.contains([',', ';']) && is_row(word))
}

/// Whether text is one number or one repeat, or a word that is in no notation.
fn is_row(text: &str) -> bool {
    let text = text.trim().replace("^{", "^").replace("e+", "e").replace("E+", "E");
    !text.contains([',', ';', ' ', '+', ':', 'x', 'X', '×', '(', '[', '{'])
}

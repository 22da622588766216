//! Lines of numbers, as spreadsheets and scripts write them. Files of weights and batches of
//! positions follow these same rules.

use crate::error::quoted;

pub(crate) const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// Whether a cell is what a program writes for a missing number, such as `NaN`. A line with one
/// must be refused, not skipped as a title.
pub fn is_missing(cell: &str) -> bool {
    let names = "nan na n/a <na> none null nil inf infinity missing";
    names.split(' ').any(|name| name.eq_ignore_ascii_case(cell))
}

/// A line without its `#` comment. A spreadsheet's error, such as `#REF!` or `#N/A`, is no comment:
/// it stands for a number, and must be refused rather than dropped.
pub fn without_comment(line: &str) -> &str {
    let Some(start) = line.bytes().position(|byte| byte == b'#') else { return line };
    let ends_cell = |c: char| c == '#' || SEPARATORS.contains(&c);
    let cell = line[start + 1..].split(ends_cell).next().unwrap_or("");
    let word = cell.split([' ', '"']).next().unwrap_or("").trim_end();
    let is_error = (word.ends_with(['!', '?']) || word.contains('/'))
        && word.contains(char::is_uppercase)
        && !cell.contains(char::is_lowercase);
    if is_error { line } else { &line[..start] }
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

/// Reads a whole number exactly, also as floats are written: `5.`, `5.0` or `5.000e+00`. A number
/// too large for the result saturates.
pub(crate) fn whole_number(word: &str) -> Result<i128, String> {
    if let Ok(plain) = word.parse::<u32>() {
        return Ok(plain.into());
    }
    let not_whole = || format!("{} is not a whole number", quoted(word));
    let (sign, unsigned) = match word.strip_prefix(['-', '−']) {
        Some(rest) => (-1, rest),
        None => (1, word.strip_prefix('+').unwrap_or(word)),
    };
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, power)) => (mantissa, Some(power.parse::<i16>().map_err(|_| not_whole())?)),
        None => (unsigned, None),
    };
    let (units, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [units, decimals].concat();
    if units.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(not_whole());
    }
    if exponent.is_none() && decimals == "000" && units.len() <= 3 && !units.starts_with('0') {
        let word = quoted(word);
        return Err(format!("{word} may be {units} or {units}000; write it without the point"));
    }
    let end = (units.len() as isize + isize::from(exponent.unwrap_or(0))).max(0) as usize;
    let (kept, fraction) = digits.split_at(end.min(digits.len()));
    if fraction.bytes().any(|digit| digit != b'0') {
        return Err(not_whole());
    }
    // Spreadsheets and `%g` cut a long number to six figures, such as 1.23457E+11.
    if end > kept.len() && kept.trim_matches('0').len() >= 5 {
        return Err(format!("{} has lost its last digits; save it in full", quoted(word)));
    }
    let zeros = std::iter::repeat_n(b'0', (end - kept.len()).min(40));
    let append =
        |value: i128, digit: u8| value.saturating_mul(10).saturating_add(i128::from(digit - b'0'));
    Ok(sign * kept.bytes().chain(zeros).fold(0, append))
}

#[test]
fn an_error_of_a_spreadsheet_is_no_comment() {
    for line in ["5 #REF! 3", "#N/A 2 3 # a note", "1,\"#NAME?\",2", "#DIV/0!;3"] {
        assert_eq!(without_comment(line), line);
    }
    for comment in ["#TODO", "# WHY?", "#really?", "#1/2", "#P/N unsure"] {
        assert_eq!(without_comment(&format!("3,1 {comment}")), "3,1 ");
    }
}
